import type { Cell } from "../core/result-set.ts";
import type { Engine } from "../engines/engine.ts";

const MOST_ROWS = 5_000;
/** Real data has a few orphans, which are no news. */
export const MOST_MATCH = 0.9;

/** How a join fared on some rows whose keys are not null. */
export interface Match {
  readonly tried: number;
  readonly found: number;
  /** Those that found nothing and have spaces around them. */
  readonly padded: number;
}

/** What follows FROM, and the join's columns in it. */
interface End {
  readonly table: string;
  readonly keys: readonly string[];
}

/** Tries a join on the first rows of its many side. Only counts come back. */
export function matchSql({ sql }: Engine, from: End, to: End): string {
  const named = ({ keys, table }: End) =>
    `SELECT ${keys.map((key, at) => `${key} AS k${at}`).join(", ")} FROM ${table}`;
  const tried = `${named(from)} WHERE ${from.keys.map((key) => `${key} IS NOT NULL`).join(" AND ")} LIMIT ${MOST_ROWS}`;
  const on = from.keys.map((_, at) => `target.k${at} = tried.k${at}`).join(" AND ");
  const text = sql.cast("tried.k0", "text");
  const padded = `count(CASE WHEN target.k0 IS NULL AND ${text} <> trim(${text}) THEN 1 END)`;
  return `SELECT count(*), count(target.k0), ${padded} FROM (${tried}) AS tried LEFT JOIN (${named(to)}) AS target ON ${on}`;
}

export function matchOf([row = []]: readonly (readonly Cell[])[]): Match {
  const [tried = 0, found = 0, padded = 0] = row.map(Number);
  return { tried, found, padded };
}

/** Sentences on a join that finds too little, or null for a sound one. */
export function shortfallOf({ tried, found, padded }: Match): string | null {
  if (found >= MOST_MATCH * tried) return null;
  const [some, all] = [found, tried].map((count) => count.toLocaleString("en-US"));
  const spaces = 2 * padded > tried - found ? " Keys that fail have spaces around them." : "";
  return `${found === 0 ? "none" : `only ${some}`} of the ${all} keys that were tried ${found > 1 ? "match" : "matches"} a row.${spaces}`;
}
