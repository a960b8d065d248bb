// Totals that only their figures give away: "World" above the countries, or "Q1" below three months.
import type { DuckDBConnection } from "@duckdb/node-api";
import { countOf } from "../core/text.ts";
import type { Conventions } from "./conventions.ts";
import { FileFault, quoted } from "./file-fault.ts";
import type { SettledColumn } from "./settle.ts";
import { countIn, rowsOf, STAGING } from "./staging.ts";

/** A longer table is a list of records, and no report. */
const MOST_ROWS = 10_000;
/** Fewer or smaller figures add up by chance. */
const [FEWEST_RECORDS, LEAST_TOTAL] = [3, 100];
const NAMES_NOTHING = /^$|^(?:all|overall|combined|alle)\b|^\*/i;

interface Figure {
  readonly id: string;
  readonly label: string;
  readonly value: number;
}

/** Deletes them where their labels or `given` agree, and otherwise throws the question. */
export async function dropUnnamedTotals(
  connection: DuckDBConnection,
  columns: readonly SettledColumn[],
  given: Conventions,
): Promise<string[]> {
  const amounts = columns.filter(({ kind }) => kind === "number");
  if (amounts.length === 0 || (await countIn(connection, STAGING)) > MOST_ROWS) return [];
  const labels = columns.filter(({ kind }) => kind === "text").map(({ id }) => id);
  const rows = await rowsOf(
    connection,
    `SELECT rowid, concat_ws(' ', NULL, ${labels.join(", ") || "NULL"}) FROM ${STAGING} ORDER BY rowid`,
  );
  // One column at a time, since a table may have a thousand.
  for (const { heading, sql } of amounts) {
    const cells = await rowsOf(connection, `SELECT ${sql} FROM ${STAGING} ORDER BY rowid`);
    const figures = rows
      .map(([id, label], at) => ({ id: id ?? "", label: label ?? "", value: Number(cells[at]?.[0]) }))
      .filter(({ value }) => value);
    const below = totalsBelow(figures);
    const totals = below ?? totalsBelow(figures.toReversed())?.toReversed();
    const [first] = totals ?? [];
    if (!totals || !first) continue;

    const row = first.label ? quoted(first.label) : "with no label";
    const finding = `Under ${quoted(heading)}, the row ${row} is the sum of rows ${below ? "above" : "below"} it`;
    const more = totals.length > 1 ? `, and so ${totals.length > 2 ? "are" : "is"} ${totals.length - 1} more` : "";
    const arePlain = labels.length > 0 && totals.every(({ label }) => NAMES_NOTHING.test(label));
    const choice = given.totals ?? (arePlain ? "drop" : null);
    if (choice === "keep") return [`${finding}${more}. Kept every row as a record.`];
    if (choice === null) {
      const options = [
        { convention: "drop", meaning: "A total: leave it out" },
        { convention: "keep", meaning: "A record: keep it" },
      ] as const;
      throw new FileFault(`${finding}${more}. It could be a total or a record.`, { topic: "totals", options });
    }
    await connection.run(`DELETE FROM ${STAGING} WHERE rowid IN (${totals.map(({ id }) => id).join(", ")})`);
    return [`${finding}${more}. Left out ${countOf(totals.length, "row")} of totals.`];
  }
  return [];
}

/** The totals, if all of the figures fall into blocks that each end with their own, and perhaps one for all. */
function totalsBelow(figures: readonly Figure[]): Figure[] | null {
  const sumOf = (some: readonly Figure[]) => some.reduce((sum, { value }) => sum + value, 0);
  const isNear = (a: number, b: number) => Math.abs(a - b) < 0.011;
  const totals: Figure[] = [];
  let block = { count: 0, sum: 0 };
  let records = 0;
  for (const figure of figures) {
    const isOfAll = figure === figures.at(-1) && block.count === 0 && isNear(figure.value, sumOf(totals));
    const isTotal = isOfAll || (block.count > 1 && isNear(figure.value, block.sum));
    if (isTotal) totals.push(figure);
    else records++;
    block = isTotal ? { count: 0, sum: 0 } : { count: block.count + 1, sum: block.sum + figure.value };
  }
  const isTelling = records >= FEWEST_RECORDS && totals.some(({ value }) => Math.abs(value) >= LEAST_TOTAL);
  return block.count === 0 && isTelling ? totals : null;
}
