import type { Outcome } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";

/** Why a metric or a dimension cannot be computed as dbt means it. The message is a sentence. */
class Unsupported extends Error {}

export function unsupported(reason: string): never {
  throw new Unsupported(reason);
}

/** What `read` gives, or its reason for giving nothing. */
export function orReason<Value extends object>(read: () => Value): Value | string {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unsupported) return error.message;
    throw error;
  }
}

export const quoted = (sql: string) => `“${shorten(sql.replace(/\s+/g, " "), 80)}”`;

export function sqlOrUnsupported<Value>(parsed: Outcome<Value>, sql: string): Value {
  return parsed.ok
    ? parsed.value
    : unsupported(`Its SQL ${quoted(sql)} cannot be used. ${parsed.message.split(/(?<=\.) /)[0]}`);
}
