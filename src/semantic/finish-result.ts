import { periodKey } from "../core/column-traits.ts";
import type { Cell, ColumnTraits, ColumnType, ResultSet } from "../core/result-set.ts";
import type { Shape } from "../facts/shape.ts";
import type { PlannedQuery } from "./plan-query.ts";
import type { PlannedTraits } from "./plan/traits.ts";

/** The decimal digits that survive in a double. What lies beyond them is the dust of float arithmetic. */
const FLOAT_DIGITS = 15;

const SPELLINGS: Record<ColumnType, (cell: string | number | boolean) => Cell> = {
  string: String,
  // PostgreSQL pads a quotient to 16 or more decimals.
  number: (cell) => (typeof cell === "string" && /\.\d{12,}$/.test(cell) ? cell.replace(/\.?0+$/, "") : cell),
  boolean: (cell) => (cell === 0 || cell === 1 ? cell === 1 : cell),
  date: (cell) => cell,
  timestamp: (cell) =>
    String(cell)
      .replace(/(?<=\d) (?=\d)/, "T")
      .replace(/(\.\d*?)0+$/, "$1")
      .replace(/\.$/, ""),
};

/** Gives the rows of `planned.sql` their names, types and formats, and says whether `limit` cut them. */
export function finishResult(planned: PlannedQuery, raw: ResultSet): { result: ResultSet; cut: boolean; shape: Shape } {
  const { columns, spec } = planned;
  const kept = withinLimit(planned, raw.rows);
  const rows = kept.map((row) =>
    columns.map(({ type, role }, at) => {
      const cell = row[at] ?? null;
      const isComputedFloat = role === "measure" && typeof cell === "number" && !Number.isInteger(cell);
      return cell === null ? null : SPELLINGS[type](isComputedFloat ? Number(cell.toPrecision(FLOAT_DIGITS)) : cell);
    }),
  );
  const result = {
    columns: columns.map(({ name }) => name),
    types: columns.map(({ type }) => type),
    formats: columns.map(({ format }) => format),
    ...(columns.some(({ label }) => label) && { labels: columns.map(({ label }) => label ?? null) }),
    ...(columns.some(({ traits }) => traits) && {
      traits: columns.map(({ traits }) => (traits ? withDates(traits, kept) : null)),
    }),
    rows,
  };
  const cut = raw.rows.length > rows.length;
  const isWhole = !cut && !JSON.stringify(spec.filters ?? []).includes('"predicate":"top_n"');
  return { result, cut, shape: isWhole ? { ...planned.shape, cut: null } : planned.shape };
}

function withinLimit({ spec: { limit = Infinity }, isLimitByCurrency }: PlannedQuery, rows: ResultSet["rows"]) {
  return isLimitByCurrency ? rows.filter((row) => Number(row.at(-1)) <= limit) : rows.slice(0, limit);
}

function withDates({ balance, ...traits }: PlannedTraits, rows: ResultSet["rows"]): ColumnTraits {
  if (!balance) return traits;
  const dates = rows.flatMap((row) => {
    const [date, other] = new Set(balance.datedBy.map((column) => row[column]));
    return typeof date === "string" && other === undefined ? [[periodKey(balance.by, row), date] as const] : [];
  });
  return { ...traits, balance: { by: balance.by, dates: Object.fromEntries(dates) } };
}
