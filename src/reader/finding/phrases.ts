import type { Grain } from "../../core/result-set.ts";
import type { End } from "../../facts/fact.ts";
import type { Translations } from "../../facts/phrases.ts";

/** The reader's captions and assumptions. */
interface FindingPhrases {
  readonly units: Readonly<Record<Grain | "day_of_week" | "hour_of_day", string>>;
  fiscal(unit: string): string;
  readonly by: (measures: string, axes: string) => string;
  shareOf(measures: string): string;
  ranking(end: End, members: string, measures: string): string;

  /** `question` is null where it cannot be quoted. */
  followUp(question: string | null): string;
  readonly latestYear: string;
  /** Why a view that was asked for cannot be drawn. */
  readonly undrawn: Readonly<Record<"one" | "parts" | "line" | "many" | "change", string>> & {
    slices(most: number): string;
  };
  allDates(date: string | null): string;
  readonly calendar: string;
  /** `when` is an `earlier`. */
  sameDays(when: string): string;
  ratio(name: string, top: string, bottom: string): string;
  namesakes(members: string): string;
  readonly rankedOverall: string;
  readonly edges: string;
  readonly weekdays: string;
  incomplete(period: string, isRunning: boolean): string;
  noShare(members: string): string;
  countsRows(sums: string): string;
}

const en: FindingPhrases = {
  units: {
    hour: "hour",
    day: "day",
    week: "week",
    month: "month",
    quarter: "quarter",
    year: "year",
    day_of_week: "day of the week",
    hour_of_day: "hour of the day",
  },
  fiscal: (unit) => `fiscal ${unit}`,
  by: (measures, axes) => `${measures} by ${axes}`,
  shareOf: (measures) => `share of ${measures}`,
  ranking: (end, members, measures) => `${end === "highest" ? "top" : "bottom"} ${members} by ${measures}`,
  followUp: (question) => `Read as a follow-up${question ? `: ${question}` : ", keeping what it did not change"}.`,
  latestYear: "No year was given, so the period is the latest that has begun.",
  undrawn: {
    one: "One row makes no chart. Break it down first, as in “by month”.",
    parts: "A pie shows all the parts of one total, and these figures are not that.",
    line: "A line shows change over time, and these rows are not periods.",
    many: "These rows are too many, or too unlike, for that chart.",
    change: "A change is shown as a waterfall or a table. For another view, break it down first, as in “by month”.",
    slices: (most) => `A pie takes up to ${most} parts, none of them negative.`,
  },
  allDates: (date) =>
    date ? `All dates are included, going by ${date}.` : "No period was given, so nothing is left out by date.",
  calendar: "The period is a calendar one. Say “fiscal” for the fiscal one.",
  sameDays: (when) =>
    `It is compared with the same days ${when}. Today is not over, while the day that it is set against is.`,
  ratio: (name, top, bottom) => `${name} is ${top} divided by ${bottom}.`,
  namesakes: (members) => `${members} with the same name are counted together.`,
  rankedOverall: "They are ranked over the whole period.",
  edges: "A period in which the data begins or ends may be incomplete.",
  weekdays: "Days are numbered from Monday to Sunday.",
  incomplete: (period, isRunning) => `${period} ${isRunning ? "is not over" : "may be incomplete"}.`,
  noShare: (members) => `Nothing is recorded for ${members}, so it has no share.`,
  countsRows: (sums) => `This counts rows, and a row may stand for several. For a sum, ask for ${sums}.`,
};

export const FINDING_PHRASES: Translations<FindingPhrases> = {
  en,
  de: {
    units: {
      hour: "Stunde",
      day: "Tag",
      week: "Woche",
      month: "Monat",
      quarter: "Quartal",
      year: "Jahr",
      day_of_week: "Wochentag",
      hour_of_day: "Uhrzeit",
    },
    fiscal: (unit) => `Geschäfts${unit.toLowerCase()}`,
    by: (measures, axes) => `${measures} nach ${axes}`,
    shareOf: (measures) => `Anteil an ${measures}`,
    ranking: (end, members, measures) =>
      `${members}: ${end === "highest" ? "höchste" : "niedrigste"} Werte für ${measures}`,
    followUp: (question) => `Als Anschlussfrage gelesen${question ? `: ${question}` : "; alles Übrige bleibt gleich"}.`,
    latestYear: "Ohne Jahresangabe gilt der jüngste Zeitraum, der begonnen hat.",
    undrawn: {
      one: "Eine einzelne Zeile ergibt kein Diagramm. Zuerst aufschlüsseln, etwa mit „by month“.",
      parts: "Ein Kreisdiagramm zeigt alle Teile einer Summe, und das sind diese Werte nicht.",
      line: "Eine Linie zeigt einen Verlauf, und diese Zeilen sind keine Zeiträume.",
      many: "Für dieses Diagramm sind die Zeilen zu viele oder zu verschieden.",
      change: "Eine Veränderung erscheint als Wasserfall oder Tabelle. Für eine andere Ansicht zuerst aufschlüsseln.",
      slices: (most) => `Ein Kreisdiagramm fasst bis zu ${most} Teile, keiner davon negativ.`,
    },
    allDates: (date) =>
      date
        ? `Der gesamte Zeitraum ist enthalten, nach ${date}.`
        : "Ohne Zeitangabe wird nichts nach Datum ausgeschlossen.",
    calendar: "Es gilt der Kalenderzeitraum. Für das Geschäftsjahr „fiscal“ angeben.",
    sameDays: (when) =>
      `Verglichen wird mit denselben Tagen ${when}. Der heutige Tag läuft noch, der Vergleichstag ist vollständig.`,
    ratio: (name, top, bottom) => `${name} ist ${top} geteilt durch ${bottom}.`,
    namesakes: (members) => `${members}: Gleichnamige werden zusammengezählt.`,
    rankedOverall: "Die Rangfolge gilt für den gesamten Zeitraum.",
    edges: "Ein Zeitraum, in dem die Daten beginnen oder enden, kann unvollständig sein.",
    weekdays: "Die Tage sind von Montag bis Sonntag nummeriert.",
    incomplete: (period, isRunning) =>
      `Der Zeitraum ${period} ${isRunning ? "läuft noch" : "kann unvollständig sein"}.`,
    noShare: (members) => `Für ${members} ist nichts erfasst, daher gibt es keinen Anteil.`,
    countsRows: (sums) => `Gezählt werden Zeilen, und eine Zeile kann für mehrere stehen. Als Summe gibt es ${sums}.`,
  },
  fr: {
    units: {
      hour: "heure",
      day: "jour",
      week: "semaine",
      month: "mois",
      quarter: "trimestre",
      year: "année",
      day_of_week: "jour de la semaine",
      hour_of_day: "heure de la journée",
    },
    fiscal: (unit) => `${unit} d’exercice`,
    by: (measures, axes) => `${measures} par ${axes}`,
    shareOf: (measures) => `part de ${measures}`,
    ranking: (end, members, measures) =>
      `${members} : valeurs les plus ${end === "highest" ? "élevées" : "basses"} de ${measures}`,
    followUp: (question) => `Lu comme une question de suivi${question ? ` : ${question}` : ", sans changer le reste"}.`,
    latestYear: "Sans année indiquée, la période est la dernière qui a commencé.",
    undrawn: {
      one: "Une seule ligne ne fait pas un graphique. Ventilez d’abord, par exemple avec « by month ».",
      parts: "Un camembert montre toutes les parts d’un total, ce que ces valeurs ne sont pas.",
      line: "Une courbe montre une évolution, et ces lignes ne sont pas des périodes.",
      many: "Ces lignes sont trop nombreuses ou trop disparates pour ce graphique.",
      change: "Une variation s’affiche en cascade ou en tableau. Pour une autre vue, ventilez d’abord.",
      slices: (most) => `Un camembert admet jusqu’à ${most} parts, dont aucune négative.`,
    },
    allDates: (date) =>
      date
        ? `Toutes les dates sont incluses, selon ${date}.`
        : "Aucune période n’est indiquée : rien n’est exclu par date.",
    calendar: "La période est calendaire. Précisez « fiscal » pour l’exercice.",
    sameDays: (when) =>
      `La comparaison porte sur les mêmes jours ${when}. La journée en cours n’est pas finie, contrairement à celle de référence.`,
    ratio: (name, top, bottom) => `${name} : ${top} divisé par ${bottom}.`,
    namesakes: (members) => `${members} : les homonymes sont comptés ensemble.`,
    rankedOverall: "Le classement porte sur toute la période.",
    edges: "Une période où les données commencent ou s’arrêtent peut être incomplète.",
    weekdays: "Les jours sont numérotés du lundi au dimanche.",
    incomplete: (period, isRunning) =>
      `La période ${period} ${isRunning ? "n’est pas terminée" : "peut être incomplète"}.`,
    noShare: (members) => `Rien n’est enregistré pour ${members} : il n’y a donc pas de part.`,
    countsRows: (sums) =>
      `Ce sont les lignes qui sont comptées, et une ligne peut en valoir plusieurs. Pour une somme, demandez ${sums}.`,
  },
  es: {
    units: {
      hour: "hora",
      day: "día",
      week: "semana",
      month: "mes",
      quarter: "trimestre",
      year: "año",
      day_of_week: "día de la semana",
      hour_of_day: "hora del día",
    },
    fiscal: (unit) => `${unit} fiscal`,
    by: (measures, axes) => `${measures} por ${axes}`,
    shareOf: (measures) => `cuota de ${measures}`,
    ranking: (end, members, measures) =>
      `${members}: valores más ${end === "highest" ? "altos" : "bajos"} de ${measures}`,
    followUp: (question) => `Se leyó como continuación${question ? `: ${question}` : ", sin cambiar lo demás"}.`,
    latestYear: "Sin año indicado, el periodo es el último que ha empezado.",
    undrawn: {
      one: "Una sola fila no da un gráfico. Desglose primero, por ejemplo con «by month».",
      parts: "Un gráfico circular muestra todas las partes de un total, y estas cifras no lo son.",
      line: "Una línea muestra una evolución, y estas filas no son periodos.",
      many: "Estas filas son demasiadas o demasiado dispares para ese gráfico.",
      change: "Un cambio se muestra en cascada o en tabla. Para otra vista, desglose primero.",
      slices: (most) => `Un gráfico circular admite hasta ${most} partes, ninguna negativa.`,
    },
    allDates: (date) =>
      date
        ? `Se incluyen todas las fechas, según ${date}.`
        : "No se indicó un periodo, así que nada se excluye por fecha.",
    calendar: "El periodo es natural. Indique «fiscal» para el ejercicio fiscal.",
    sameDays: (when) => `Se compara con los mismos días ${when}. El día de hoy no ha terminado, y el de referencia sí.`,
    ratio: (name, top, bottom) => `${name} es ${top} dividido entre ${bottom}.`,
    namesakes: (members) => `${members}: los homónimos se cuentan juntos.`,
    rankedOverall: "La clasificación abarca todo el periodo.",
    edges: "Un periodo en el que empiezan o terminan los datos puede estar incompleto.",
    weekdays: "Los días se numeran de lunes a domingo.",
    incomplete: (period, isRunning) =>
      `El periodo ${period} ${isRunning ? "no ha terminado" : "puede estar incompleto"}.`,
    noShare: (members) => `No hay nada registrado para ${members}, así que no hay cuota.`,
    countsRows: (sums) => `Se cuentan filas, y una fila puede valer por varios. Para una suma, pida ${sums}.`,
  },
  pt: {
    units: {
      hour: "hora",
      day: "dia",
      week: "semana",
      month: "mês",
      quarter: "trimestre",
      year: "ano",
      day_of_week: "dia da semana",
      hour_of_day: "hora do dia",
    },
    fiscal: (unit) => `${unit} fiscal`,
    by: (measures, axes) => `${measures} por ${axes}`,
    shareOf: (measures) => `participação em ${measures}`,
    ranking: (end, members, measures) =>
      `${members}: valores mais ${end === "highest" ? "altos" : "baixos"} de ${measures}`,
    followUp: (question) => `Lida como continuação${question ? `: ${question}` : ", sem mudar o restante"}.`,
    latestYear: "Sem ano indicado, o período é o último que já começou.",
    undrawn: {
      one: "Uma só linha não forma um gráfico. Detalhe primeiro, por exemplo com “by month”.",
      parts: "Um gráfico de pizza mostra todas as partes de um total, e estes valores não são isso.",
      line: "Uma linha mostra uma evolução, e estas linhas não são períodos.",
      many: "As linhas são muitas ou muito diferentes para esse gráfico.",
      change: "Uma variação aparece em cascata ou em tabela. Para outra vista, detalhe primeiro.",
      slices: (most) => `Um gráfico de pizza aceita até ${most} partes, nenhuma negativa.`,
    },
    allDates: (date) =>
      date
        ? `Todas as datas estão incluídas, segundo ${date}.`
        : "Nenhum período foi indicado, por isso nada é excluído por data.",
    calendar: "O período é o do calendário. Indique “fiscal” para o exercício fiscal.",
    sameDays: (when) => `A comparação é com os mesmos dias ${when}. O dia de hoje não terminou, e o de referência sim.`,
    ratio: (name, top, bottom) => `${name} é ${top} dividido por ${bottom}.`,
    namesakes: (members) => `${members}: os homônimos são contados juntos.`,
    rankedOverall: "A classificação abrange todo o período.",
    edges: "Um período em que os dados começam ou terminam pode estar incompleto.",
    weekdays: "Os dias são numerados de segunda a domingo.",
    incomplete: (period, isRunning) => `O período ${period} ${isRunning ? "não terminou" : "pode estar incompleto"}.`,
    noShare: (members) => `Não há nada registrado para ${members}, por isso não há participação.`,
    countsRows: (sums) => `São contadas linhas, e uma linha pode valer por vários. Para uma soma, peça ${sums}.`,
  },
  // The question was in English, and no signs can give these cautions.
  symbols: {
    ...en,
    by: (measures, axes) => `${measures} · ${axes}`,
    shareOf: (measures) => `${measures} (%)`,
    ranking: (end, members, measures) => `${measures} (${end === "highest" ? "max" : "min"}) · ${members}`,
    ratio: (name, top, bottom) => `${name} = ${top} ÷ ${bottom}`,
  },
};
