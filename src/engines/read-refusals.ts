import { type Refusal, refuse } from "../core/refusal.ts";
import { countOf, shorten } from "../core/text.ts";
import type { ReadLimits } from "./driver.ts";

/** How long a read waits for another session's lock. */
export const LOCK_WAIT_MS = 2_000;

/** An engine's message can quote a whole cell. */
const MAX_ENGINE_MESSAGE = 1_000;

function tooManyRows(limits: ReadLimits): Refusal<"TOO_MANY_ROWS"> {
  return refuse(
    "TOO_MANY_ROWS",
    `The result has more than ${countOf(limits.rows, "row")}, so none of it was kept. ` +
      "Aggregate in SQL, filter, or group more coarsely. Use ORDER BY with LIMIT only where a top list is wanted.",
  );
}

export function resultTooLarge(limits: ReadLimits): Refusal<"RESULT_TOO_LARGE"> {
  return refuse(
    "RESULT_TOO_LARGE",
    `The result has more than ${countOf(limits.bytes, "byte")}, so none of it was kept. ` +
      "Select fewer columns, leave out long text and binary values, or aggregate in SQL.",
  );
}

export function timedOut(limits: ReadLimits): Refusal<"STATEMENT_TIMEOUT"> {
  return refuse(
    "STATEMENT_TIMEOUT",
    `The statement was stopped at its limit of ${limits.timeoutMs / 1000} s. ` +
      "Check that every join has its condition, filter earlier, or ask for a shorter period.",
  );
}

export function lockedOut(): Refusal<"STATEMENT_TIMEOUT"> {
  return refuse(
    "STATEMENT_TIMEOUT",
    `Another session has locked the data, and the statement gave up after ${LOCK_WAIT_MS / 1000} s. ` +
      "Nothing is wrong with it: ask again once that session's work is done.",
  );
}

export function cancelled(): Refusal<"CANCELLED"> {
  return refuse("CANCELLED", "The statement was cancelled before it finished.");
}

export function databaseError(...parts: readonly (string | undefined)[]): Refusal<"DATABASE_ERROR"> {
  const lines = parts.flatMap((part) => (part ? shorten(part, MAX_ENGINE_MESSAGE) : []));
  return refuse("DATABASE_ERROR", lines.join("\n"));
}

export function unavailable(source: string, cause: string, remedy: string): Refusal<"SOURCE_UNAVAILABLE"> {
  return refuse("SOURCE_UNAVAILABLE", `The source "${source}" is unavailable: ${cause}. ${remedy}`);
}

/** Counts rows as they arrive, by the bytes of each cell's text, and refuses the first one past a limit. */
export function meterRows(limits: ReadLimits) {
  let rows = 0;
  let bytes = 0;
  return (cellBytes: readonly number[]): Refusal<"TOO_MANY_ROWS" | "RESULT_TOO_LARGE"> | null => {
    // An empty cell still takes memory, so it counts as one byte.
    for (const size of cellBytes) bytes += Math.max(1, size);
    if (++rows > limits.rows) return tooManyRows(limits);
    return bytes > limits.bytes ? resultTooLarge(limits) : null;
  };
}
