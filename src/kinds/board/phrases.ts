import type { Direction, Translations } from "../../facts/phrases.ts";

/** The wording of tiles and digests. */
interface PanelPhrases {
  through(first: string, last: string): string;
  /** These two follow a title and its colon. */
  readonly nothing: string;
  readonly notArrived: string;
  was(period: string, amount: string): string;

  // Beside a table's figures.
  readonly headings: readonly [before: string, change: string];
  moved(direction: Direction, by: string): string;
  readonly unchanged: string;
  readonly gone: string;
}

export const PANEL_PHRASES: Translations<PanelPhrases> = {
  en: {
    through: (first, last) => `${first} to ${last}`,
    nothing: "nothing is recorded",
    notArrived: "no data has arrived yet",
    was: (period, amount) => `For ${period} it was ${amount}`,
    headings: ["Before", "Change"],
    moved: (direction, by) => `${direction} ${by}`,
    unchanged: "unchanged",
    gone: "now missing",
  },
  de: {
    through: (first, last) => `${first} bis ${last}`,
    nothing: "nichts erfasst",
    notArrived: "noch keine Daten eingetroffen",
    was: (period, amount) => `Für ${period} lag der Wert bei ${amount}`,
    headings: ["Zuvor", "Veränderung"],
    moved: (direction, by) => `${direction === "up" ? "plus" : "minus"} ${by}`,
    unchanged: "unverändert",
    gone: "fehlt jetzt",
  },
  fr: {
    through: (first, last) => `${first} – ${last}`,
    nothing: "rien n’est enregistré",
    notArrived: "aucune donnée n’est encore arrivée",
    was: (period, amount) => `Pour ${period}, la valeur était de ${amount}`,
    headings: ["Avant", "Variation"],
    moved: (direction, by) => `${direction === "up" ? "hausse" : "baisse"} de ${by}`,
    unchanged: "stable",
    gone: "absent désormais",
  },
  es: {
    through: (first, last) => `${first} – ${last}`,
    nothing: "no hay nada registrado",
    notArrived: "aún no han llegado datos",
    was: (period, amount) => `Para ${period}, el valor fue ${amount}`,
    headings: ["Antes", "Cambio"],
    moved: (direction, by) => `${direction === "up" ? "sube" : "baja"} ${by}`,
    unchanged: "sin cambios",
    gone: "ahora falta",
  },
  pt: {
    through: (first, last) => `${first} – ${last}`,
    nothing: "não há nada registrado",
    notArrived: "ainda não chegaram dados",
    was: (period, amount) => `Para ${period}, o valor foi ${amount}`,
    headings: ["Antes", "Variação"],
    moved: (direction, by) => `${direction === "up" ? "alta" : "queda"} de ${by}`,
    unchanged: "sem alteração",
    gone: "agora ausente",
  },
  symbols: {
    through: (first, last) => `${first} – ${last}`,
    nothing: "∅",
    notArrived: "⏳",
    was: (period, amount) => `| ${amount} (${period})`,
    headings: ["←", "Δ"],
    moved: (direction, by) => `${direction === "up" ? "▲" : "▼"} ${by}`,
    unchanged: "=",
    gone: "∅",
  },
};
