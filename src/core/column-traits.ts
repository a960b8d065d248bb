import { formatCell } from "./format-value.ts";
import type { Cell, ResultSet, ValueFormat } from "./result-set.ts";

type Row = readonly Cell[];

export const periodKey = (by: readonly number[], row: Row) => JSON.stringify(by.map((column) => row[column] ?? null));

/** The day at which a cell's balance stands, as `2026-09-30`. Null for anything else, and for an average. */
export function balanceDate({ traits }: ResultSet, column: number, row: Row): string | null {
  const balance = traits?.[column]?.balance;
  return balance?.dates[periodKey(balance.by, row)] ?? null;
}

/** Money in the currency that a value of the data names, or with no symbol where that is not an ISO 4217 code. */
export function moneyIn(code: Cell | undefined): ValueFormat {
  const currency = String(code).trim().toUpperCase();
  return /^[A-Z]{3}$/.test(currency) ? { style: "currency", currency } : { style: "currency" };
}

/** How one cell is shown: by its column's format, and in its own row's currency. */
export function formatIn({ formats, traits }: ResultSet, column: number, row: Row): ValueFormat | null {
  const [format = null, currency] = [formats?.[column], traits?.[column]?.currency];
  return currency !== undefined && format?.style === "currency" ? moneyIn(row[currency]) : format;
}

/** For those who see only rows: a sentence for each column of balances, with the latest date at which they stand. */
export function balanceNotes({ columns, traits = [] }: ResultSet): string[] {
  return traits.flatMap((trait, column) => {
    const [latest, earlier] = [...new Set(Object.values(trait?.balance?.dates ?? {}))].sort().reverse();
    if (!latest) return [];
    const day = formatCell(latest, "date", { style: "period", grain: "day" });
    return `${columns[column]} is at ${earlier ? `one date in each period, and last at ${day}` : day}.`;
  });
}
