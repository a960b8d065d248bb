import { parseDate } from "./dates.ts";
import { parseNumber } from "./numbers.ts";

/** What stands in for a number or a date that is not there. In a column of text these stay, as NA may be a region. */
const MISSING =
  /^(?:n[/.]?a\.?|nan|null|none|nil|tb[acd]|unknown|missing|k\. ?a\.|\\N|[+-]?inf(?:inity)?|\?+|\.+|\p{Sc}? *[-–—]+ *\p{Sc}?|#[A-Z/0 _]+[!?]?)$/iu;

export type Kind = "missing" | "number" | "date" | "boolean" | "text";

export function kindOf(cell: string): Kind {
  if (cell === "" || MISSING.test(cell)) return "missing";
  if (parseDate(cell)) return "date";
  if (parseNumber(cell)) return "number";
  return /^(?:true|false)$/i.test(cell) ? "boolean" : "text";
}

export const isFigure = (cell: string) => ["number", "date"].includes(kindOf(cell));
