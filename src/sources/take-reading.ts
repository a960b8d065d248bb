import { accept, type Outcome } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { shorten } from "../core/text.ts";
import { ENGINES } from "../engines/engines.ts";
import type { Dialect, ReadCode } from "./source.ts";
import { MOST_READING_ROWS, type Reading, type ReadingKind, type Recipe } from "../engines/reading.ts";

const LONGEST_CAUSE = 200;

export function recipeFor(dialect: Dialect, kind: ReadingKind): Recipe {
  return ENGINES[dialect].readings[kind];
}

/** `read` goes to the engine past the guard, and is only ever given a recipe's own statements. */
export async function takeReading(
  dialect: Dialect,
  kind: ReadingKind,
  read: (sql: string) => Promise<Outcome<ResultSet, ReadCode>>,
): Promise<Outcome<Reading, ReadCode>> {
  const recipe = recipeFor(dialect, kind);
  if ("unavailable" in recipe) return unavailable(kind, recipe.unavailable);
  const result = await read(recipe.sql);
  if (!result.ok) {
    if (result.code !== "DATABASE_ERROR") return result;
    const remedy = recipe.remedy ?? "Check the role's grants.";
    return unavailable(kind, `The database said: ${shorten(result.message, LONGEST_CAUSE)}. ${remedy}`);
  }

  const gaps: string[] = [];
  if (recipe.seesAll) {
    const seesAll = await read(recipe.seesAll.sql);
    if (!seesAll.ok) return seesAll;
    if (!seesAll.value.rows[0]?.[0]) gaps.push(recipe.seesAll.otherwise);
  }
  const { rows } = result.value;
  if (rows.length > MOST_READING_ROWS) {
    gaps.push(`The ${kind} reading has only its first ${MOST_READING_ROWS} rows; there are more.`);
  }
  return accept({ result: { ...result.value, rows: rows.slice(0, MOST_READING_ROWS) }, available: true, gaps });
}

function unavailable(kind: ReadingKind, why: string) {
  const result = { columns: [], types: [], rows: [] };
  return accept({ result, available: false, gaps: [`The ${kind} reading is not available. ${why}`] });
}
