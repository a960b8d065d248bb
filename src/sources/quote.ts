import type { Cell } from "../core/result-set.ts";
import { ENGINES } from "../engines/engines.ts";
import type { Dialect } from "./source.ts";
import { enquote } from "../engines/token.ts";

/** Any name as one identifier, in either dialect. */
export function quoteIdentifier(name: string): string {
  return enquote(name, '"');
}

/** Any value as one operand. No statement can hold a NUL, so text with one is left for the guard to refuse. */
export function quoteLiteral(dialect: Dialect, value: Cell | bigint): string {
  const { spelling } = ENGINES[dialect];
  if (value === null) return "NULL";
  if (typeof value === "string") return spelling.text(value);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  if (typeof value === "number" && !Number.isFinite(value)) return spelling.nonFinite(value);
  // After a minus sign, a bare negative number would start a comment.
  return value < 0 ? `(${value})` : String(value);
}
