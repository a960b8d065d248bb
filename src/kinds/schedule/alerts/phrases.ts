import type { Translations } from "../../../facts/phrases.ts";

/** `eased` is a change that has not gone on, and has not been made good either. */
export type News = "alert" | "holds" | "eased" | "recovered" | "missing" | "back" | "quiet";

/** What an alert says of itself. Its title is the condition as its creator confirmed it, which is English. */
interface AlertPhrases {
  /** `move` is the kind of change that it watches for. */
  readonly leads: Record<News, (title: string, move: "drop" | "rise" | "change") => string>;
  setOff(title: string, periods: string): string;
  waiting(title: string, period: string): string;
  readonly arrived: string;
  /** `clause` sets the figure against the one from before the alert, and starts with its comma. */
  standing(clause: string): string;
}

const unjoined = (clause: string) => clause.replace(/^,? /, "");

export const ALERT_PHRASES: Translations<AlertPhrases> = {
  en: {
    leads: {
      alert: (title) => `Alert: ${title}.`,
      recovered: (title) => `Recovered: “${title}” no longer holds.`,
      eased: (title, move) => `“${title}”: there was no further ${move} of that size.`,
      missing: (title) => `Missing data: “${title}” cannot be judged.`,
      holds: (title) => `“${title}” still holds.`,
      back: (title) => `The data is back, and “${title}” does not hold.`,
      quiet: (title) => `“${title}” does not hold.`,
    },
    setOff: (title, periods) => `Alert: “${title}” was set off for ${periods}.`,
    waiting: (title, period) => `Waiting for data: “${title}” will be judged for ${period} once it has all arrived.`,
    arrived: "The late data has arrived.",
    standing: (clause) => `That is ${unjoined(clause)}, before the alert.`,
  },
  de: {
    leads: {
      alert: (title) => `Alarm: ${title}.`,
      recovered: (title) => `Entwarnung: „${title}“ trifft nicht mehr zu.`,
      eased: (title) => `„${title}“: Es gab keine weitere Veränderung dieser Art und Größe.`,
      missing: (title) => `Fehlende Daten: „${title}“ lässt sich nicht prüfen.`,
      holds: (title) => `„${title}“ trifft weiterhin zu.`,
      back: (title) => `Die Daten sind wieder da, und „${title}“ trifft nicht zu.`,
      quiet: (title) => `„${title}“ trifft nicht zu.`,
    },
    setOff: (title, periods) => `Alarm: „${title}“ wurde für ${periods} ausgelöst.`,
    waiting: (title, period) =>
      `Warten auf Daten: „${title}“ wird für ${period} geprüft, sobald alle eingetroffen sind.`,
    arrived: "Die verspäteten Daten sind eingetroffen.",
    standing: (clause) => `Das ist ${unjoined(clause)}, dem Stand vor dem Alarm.`,
  },
  fr: {
    leads: {
      alert: (title) => `Alerte : ${title}.`,
      recovered: (title) => `Fin d’alerte : « ${title} » n’est plus vrai.`,
      eased: (title) => `« ${title} » : pas de nouvelle variation de ce type et de cette ampleur.`,
      missing: (title) => `Données manquantes : « ${title} » ne peut pas être vérifié.`,
      holds: (title) => `« ${title} » est toujours vrai.`,
      back: (title) => `Les données sont de retour, et « ${title} » n’est pas vrai.`,
      quiet: (title) => `« ${title} » n’est pas vrai.`,
    },
    setOff: (title, periods) => `Alerte : « ${title} » s’est déclenché pour ${periods}.`,
    waiting: (title, period) =>
      `En attente de données : « ${title} » sera vérifié pour ${period} une fois toutes reçues.`,
    arrived: "Les données en retard sont arrivées.",
    standing: (clause) => `La valeur est ${unjoined(clause)}, avant l’alerte.`,
  },
  es: {
    leads: {
      alert: (title) => `Alerta: ${title}.`,
      recovered: (title) => `Recuperado: «${title}» ya no se cumple.`,
      eased: (title) => `«${title}»: no hubo otro cambio de ese tipo y tamaño.`,
      missing: (title) => `Faltan datos: «${title}» no se puede comprobar.`,
      holds: (title) => `«${title}» se sigue cumpliendo.`,
      back: (title) => `Vuelve a haber datos, y «${title}» no se cumple.`,
      quiet: (title) => `«${title}» no se cumple.`,
    },
    setOff: (title, periods) => `Alerta: «${title}» se activó para ${periods}.`,
    waiting: (title, period) => `A la espera de datos: «${title}» se comprobará para ${period} cuando lleguen todos.`,
    arrived: "Han llegado los datos atrasados.",
    standing: (clause) => `Es decir, ${unjoined(clause)}, antes de la alerta.`,
  },
  pt: {
    leads: {
      alert: (title) => `Alerta: ${title}.`,
      recovered: (title) => `Recuperado: “${title}” já não se verifica.`,
      eased: (title) => `“${title}”: não houve outra variação desse tipo e tamanho.`,
      missing: (title) => `Dados em falta: não é possível avaliar “${title}”.`,
      holds: (title) => `“${title}” continua a se verificar.`,
      back: (title) => `Os dados voltaram, e “${title}” não se verifica.`,
      quiet: (title) => `“${title}” não se verifica.`,
    },
    setOff: (title, periods) => `Alerta: “${title}” foi acionado para ${periods}.`,
    waiting: (title, period) => `Aguardando dados: “${title}” será avaliado para ${period} quando todos chegarem.`,
    arrived: "Os dados atrasados chegaram.",
    standing: (clause) => `Ou seja, ${unjoined(clause)}, antes do alerta.`,
  },
  symbols: {
    leads: {
      alert: (title) => `🔔 ${title}`,
      recovered: (title) => `🔔 → 🔕 ${title}`,
      eased: (title) => `🔕 ${title}`,
      missing: (title) => `∅ ${title}`,
      holds: (title) => `🔔 → 🔔 ${title}`,
      back: (title) => `∅ → 🔕 ${title}`,
      quiet: (title) => `🔕 ${title}`,
    },
    setOff: (title, periods) => `🔔 ${title} (${periods})`,
    waiting: (title, period) => `⏳ ${title} (${period})`,
    arrived: "⏳ → ✓",
    standing: unjoined,
  },
};
