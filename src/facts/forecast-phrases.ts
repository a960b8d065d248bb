import type { Translations } from "./phrases.ts";
import type { ForecastMethod } from "./shape.ts";

/** The wording of an estimate. No sentence of it may read as something that happened. */
interface ForecastPhrases {
  readonly columns: readonly [estimate: string, low: string, high: string];
  title(subject: string): string;
  estimate(subject: string, amount: string, level: string, low: string, high: string): string;
  /** The last period, after the total. */
  alone(when: string, amount: string, low: string, high: string): string;
  /** A pattern repeats each week, or else each year. */
  readonly methods: Record<ForecastMethod, (isWeekly: boolean) => string>;
  tested(method: string, error: string): string;

  // Notes.
  stopped(period: string): string;
  readonly noSeason: string;
  filled(periods: string): string;

  // Of an alert for what is unusual.
  usual(low: string, high: string): string;
  readonly tooShort: string;
}

export const FORECAST_PHRASES: Translations<ForecastPhrases> = {
  en: {
    columns: ["Forecast", "Low", "High"],
    title: (subject) => `Forecast of ${subject}`,
    estimate: (subject, amount, level, low, high) =>
      `The forecast of ${subject} is about ${amount}, with an ${level} chance of ${low} to ${high}`,
    alone: (when, amount, low, high) =>
      `For ${when.replace(/^week/, "the week")} alone it is about ${amount} (${low} to ${high})`,
    methods: {
      level: () => "the recent level",
      trend: () => "the trend",
      "seasonal-naive": (isWeekly) =>
        isWeekly ? "the same day of the week before" : "the same period of the year before",
      "seasonal-level": (isWeekly) => `the recent level with a ${isWeekly ? "weekly pattern" : "yearly pattern"}`,
      "seasonal-trend": (isWeekly) => `the trend with a ${isWeekly ? "weekly pattern" : "yearly pattern"}`,
    },
    tested: (method, error) =>
      `The method carries forward ${method}. Tried on the past, it was off by ${error} on average`,
    stopped: (period) => `The data's last whole period is ${period}, so the forecast starts there and not today`,
    noSeason: "The history is too short to test a seasonal pattern, so the forecast has none",
    filled: (periods) => `For want of a value, the period before stood in for ${periods}`,
    usual: (low, high) => `The usual range for it is ${low} to ${high}`,
    tooShort: "There is too little history to say what is usual",
  },
  de: {
    columns: ["Prognose", "Untergrenze", "Obergrenze"],
    title: (subject) => `Prognose: ${subject}`,
    estimate: (subject, amount, level, low, high) =>
      `Prognose für ${subject}: etwa ${amount}, mit ${level} Wahrscheinlichkeit zwischen ${low} und ${high}`,
    alone: (when, amount, low, high) => `Allein für ${when}: etwa ${amount} (${low} bis ${high})`,
    methods: {
      level: () => "jüngstes Niveau",
      trend: () => "Trend",
      "seasonal-naive": (isWeekly) => (isWeekly ? "derselbe Tag der Vorwoche" : "derselbe Zeitraum des Vorjahres"),
      "seasonal-level": (isWeekly) => `jüngstes Niveau mit ${isWeekly ? "Wochenmuster" : "Jahresmuster"}`,
      "seasonal-trend": (isWeekly) => `Trend mit ${isWeekly ? "Wochenmuster" : "Jahresmuster"}`,
    },
    tested: (method, error) =>
      `Methode: ${method}. An der Vergangenheit erprobt, lag sie im Mittel um ${error} daneben`,
    stopped: (period) => `Der letzte volle Zeitraum der Daten ist ${period}; die Prognose beginnt dort und nicht heute`,
    noSeason: "Der Verlauf ist zu kurz, um ein saisonales Muster zu prüfen; die Prognose enthält keines",
    filled: (periods) => `Mangels Wert wurde für ${periods} der Zeitraum davor verwendet`,
    usual: (low, high) => `Üblich sind dafür ${low} bis ${high}`,
    tooShort: "Der Verlauf ist zu kurz, um zu sagen, was üblich ist",
  },
  fr: {
    columns: ["Prévision", "Borne basse", "Borne haute"],
    title: (subject) => `Prévision : ${subject}`,
    estimate: (subject, amount, level, low, high) =>
      `Prévision pour ${subject} : environ ${amount}, avec ${level} de chances entre ${low} et ${high}`,
    alone: (when, amount, low, high) => `Pour la seule période ${when} : environ ${amount} (de ${low} à ${high})`,
    methods: {
      level: () => "niveau récent",
      trend: () => "tendance",
      "seasonal-naive": (isWeekly) =>
        isWeekly ? "même jour de la semaine précédente" : "même période de l’année précédente",
      "seasonal-level": (isWeekly) => `niveau récent avec saisonnalité ${isWeekly ? "hebdomadaire" : "annuelle"}`,
      "seasonal-trend": (isWeekly) => `tendance avec saisonnalité ${isWeekly ? "hebdomadaire" : "annuelle"}`,
    },
    tested: (method, error) => `Méthode : ${method}. Testée sur le passé, elle s’est trompée de ${error} en moyenne`,
    stopped: (period) =>
      `La dernière période complète des données est ${period} ; la prévision part de là, et non d’aujourd’hui`,
    noSeason: "L’historique est trop court pour tester une saisonnalité ; la prévision n’en a pas",
    filled: (periods) => `Faute de valeur, la période précédente a servi pour ${periods}`,
    usual: (low, high) => `La plage habituelle va de ${low} à ${high}`,
    tooShort: "L’historique est trop court pour dire ce qui est habituel",
  },
  es: {
    columns: ["Previsión", "Mínimo", "Máximo"],
    title: (subject) => `Previsión: ${subject}`,
    estimate: (subject, amount, level, low, high) =>
      `Previsión de ${subject}: alrededor de ${amount}, con un ${level} de probabilidad entre ${low} y ${high}`,
    alone: (when, amount, low, high) => `Solo para ${when}: alrededor de ${amount} (de ${low} a ${high})`,
    methods: {
      level: () => "nivel reciente",
      trend: () => "tendencia",
      "seasonal-naive": (isWeekly) => (isWeekly ? "mismo día de la semana anterior" : "mismo periodo del año anterior"),
      "seasonal-level": (isWeekly) => `nivel reciente con patrón ${isWeekly ? "semanal" : "anual"}`,
      "seasonal-trend": (isWeekly) => `tendencia con patrón ${isWeekly ? "semanal" : "anual"}`,
    },
    tested: (method, error) => `Método: ${method}. Probado con el pasado, se desvió un ${error} de media`,
    stopped: (period) =>
      `El último periodo completo de los datos es ${period}, así que la previsión parte de ahí y no de hoy`,
    noSeason: "El historial es demasiado corto para probar un patrón estacional, así que la previsión no lo tiene",
    filled: (periods) => `A falta de valor, se usó el periodo anterior para ${periods}`,
    usual: (low, high) => `El rango habitual va de ${low} a ${high}`,
    tooShort: "El historial es demasiado corto para saber qué es lo habitual",
  },
  pt: {
    columns: ["Previsão", "Mínimo", "Máximo"],
    title: (subject) => `Previsão: ${subject}`,
    estimate: (subject, amount, level, low, high) =>
      `Previsão de ${subject}: cerca de ${amount}, com ${level} de probabilidade entre ${low} e ${high}`,
    alone: (when, amount, low, high) => `Só para ${when}: cerca de ${amount} (de ${low} a ${high})`,
    methods: {
      level: () => "nível recente",
      trend: () => "tendência",
      "seasonal-naive": (isWeekly) => (isWeekly ? "mesmo dia da semana anterior" : "mesmo período do ano anterior"),
      "seasonal-level": (isWeekly) => `nível recente com padrão ${isWeekly ? "semanal" : "anual"}`,
      "seasonal-trend": (isWeekly) => `tendência com padrão ${isWeekly ? "semanal" : "anual"}`,
    },
    tested: (method, error) => `Método: ${method}. Testado no passado, errou ${error} em média`,
    stopped: (period) => `O último período completo dos dados é ${period}, por isso a previsão parte daí e não de hoje`,
    noSeason: "O histórico é curto demais para testar um padrão sazonal, por isso a previsão não tem nenhum",
    filled: (periods) => `Por falta de valor, usou-se o período anterior para ${periods}`,
    usual: (low, high) => `A faixa habitual vai de ${low} a ${high}`,
    tooShort: "O histórico é curto demais para dizer o que é habitual",
  },
  symbols: {
    columns: ["≈", "≥", "≤"],
    title: (subject) => `≈ ${subject}`,
    estimate: (subject, amount, level, low, high) => `${subject} ≈ ${amount} (${level}: ${low} – ${high})`,
    alone: (when, amount, low, high) => `${when} ≈ ${amount} (${low} – ${high})`,
    methods: {
      level: () => "→",
      trend: () => "↗",
      "seasonal-naive": (isWeekly) => (isWeekly ? "= −7 d" : "= −1 a"),
      "seasonal-level": (isWeekly) => `→ ∿ ${isWeekly ? "7 d" : "1 a"}`,
      "seasonal-trend": (isWeekly) => `↗ ∿ ${isWeekly ? "7 d" : "1 a"}`,
    },
    tested: (method, error) => `${method} ± ${error}`,
    stopped: (period) => `⚠ ≤ ${period}`,
    noSeason: "∿ ∅",
    filled: (periods) => `∅ ${periods}`,
    usual: (low, high) => `≈ ${low} – ${high}`,
    tooShort: "≈ ∅",
  },
};
