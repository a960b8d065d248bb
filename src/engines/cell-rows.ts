import { accept, type Outcome } from "../core/refusal.ts";
import type { Cell, ColumnType, ResultSet } from "../core/result-set.ts";
import { createBatch } from "./batch.ts";
import type { ReadCode, ReadLimits, Sink } from "./driver.ts";
import { meterRows } from "./read-refusals.ts";

/** A result whose rows are still arriving. Leaving `chunks` early stops the fetching. */
export interface Rows {
  readonly columns: readonly string[];
  readonly types: readonly ColumnType[];
  readonly chunks: AsyncIterable<readonly (readonly Cell[])[]>;
}

const sizeOf = (cell: Cell) => Buffer.byteLength(String(cell ?? ""));

export async function collectRows(result: Rows, limits: ReadLimits): Promise<Outcome<ResultSet, ReadCode>> {
  const rows: (readonly Cell[])[] = [];
  const outcome = await streamRows(result, limits, async (batch) => void rows.push(...batch.rows));
  return outcome.ok ? accept(toResultSet(result, rows)) : outcome;
}

/** The last batch may be empty. */
export async function streamRows(result: Rows, limits: ReadLimits, sink: Sink): Promise<Outcome<null, ReadCode>> {
  const meter = meterRows(limits);
  const batch = createBatch<readonly Cell[]>();
  for await (const chunk of result.chunks) {
    for (const row of chunk) {
      const sizes = row.map(sizeOf);
      const refusal = meter(sizes);
      if (refusal) return refusal;
      batch.add(row, sizes);
      if (batch.isFull()) await sink(toResultSet(result, batch.take()));
    }
  }
  await sink(toResultSet(result, batch.take()));
  return accept(null);
}

const ORDINARY_TIME = /^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:[+-]\d\d:\d\d)?)?$/;

/** A date column that holds `infinity` or a year BC is text. */
function toResultSet({ columns, types }: Rows, rows: ResultSet["rows"]): ResultSet {
  const isOdd = (at: number) => rows.some((row) => row[at] !== null && !ORDINARY_TIME.test(String(row[at])));
  const shown = types.map((type, at) => ((type === "date" || type === "timestamp") && isOdd(at) ? "string" : type));
  return { columns, types: shown, rows };
}

/** An integer as a number where that is exact, and otherwise as its digits. */
export const integerCell = (digits: string): Cell => (Number.isSafeInteger(Number(digits)) ? Number(digits) : digits);

export const floatCell = (value: number): Cell => (Number.isFinite(value) ? value || 0 : String(value));
