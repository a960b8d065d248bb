import type { Decimal } from "decimal.js";
import type { Panel } from "../../agent/job-events.ts";
import { formatIn } from "../../core/column-traits.ts";
import { exactOf, formatCell, formatNumber } from "../../core/format-value.ts";
import type { Cell, ResultSet, ValueFormat } from "../../core/result-set.ts";

/** How a panel's rows stand to those of the period before. */
export type Comparison = NonNullable<Panel["previous"]>;

/** `up 12.5%`, or the difference itself where a percentage would mislead. */
export function changeInWords(now: Decimal, before: Decimal, format: ValueFormat | null): string {
  if (now.eq(before)) return "unchanged";
  const [direction, size] = [now.gt(before) ? "up" : "down", now.minus(before).abs()];
  if (format?.style === "percent") return `${direction} ${formatNumber(size.times(100))} points`;
  const isRelative = before.gt(0) && now.gte(0);
  return `${direction} ${isRelative ? formatNumber(size.div(before), { style: "percent" }) : formatNumber(size, format)}`;
}

export function cellOf(result: ResultSet, row: readonly Cell[] | undefined, column: string) {
  const index = result.columns.indexOf(column);
  const [cell, format] = [row?.[index] ?? null, formatIn(result, index, row ?? [])];
  return { cell, format, amount: exactOf(cell), text: formatCell(cell, result.types[index] ?? "string", format) };
}

/** A result with each figure's previous value and change beside it. What either period lacks stays empty. */
export function besidePrevious(
  result: ResultSet,
  before: ResultSet,
  { keys, figures, hasEveryRow, isUneven }: Comparison,
): ResultSet {
  const keyOf = (set: ResultSet, row: readonly Cell[]) => JSON.stringify(keys.map((key) => cellOf(set, row, key).cell));
  const earlier = new Map(before.rows.map((row) => [keyOf(before, row), row]));
  const present = new Set(result.rows.map((row) => keyOf(result, row)));
  const vanished = before.rows
    .filter((row) => hasEveryRow && !present.has(keyOf(before, row)))
    .map((row) => result.columns.map((name) => (keys.includes(name) ? cellOf(before, row, name).cell : null)));
  const columns = result.columns.flatMap((name, index) => {
    const [type, format] = [result.types[index] ?? "string", result.formats?.[index] ?? null];
    const own = {
      name,
      type,
      format,
      currency: result.traits?.[index]?.currency,
      of: (row: readonly Cell[]) => row[index] ?? null,
    };
    if (!figures.includes(name)) return [own];
    const was = (row: readonly Cell[]) => cellOf(before, earlier.get(keyOf(result, row)), name);
    const change = (row: readonly Cell[]) => {
      const [now, then] = [exactOf(own.of(row)), was(row).amount];
      if (then && !now) return "now missing";
      return now && then && changeInWords(now, then, formatIn(result, index, row));
    };
    return [
      own,
      { ...own, name: "Before", of: (row: readonly Cell[]) => was(row).cell },
      ...(isUneven ? [] : [{ name: "Change", type: "string" as const, format: null, currency: undefined, of: change }]),
    ];
  });
  return {
    columns: columns.map(({ name }) => name),
    types: columns.map(({ type }) => type),
    formats: columns.map(({ format }) => format),
    ...(result.traits && {
      traits: columns.map(({ currency }) =>
        currency === undefined
          ? null
          : { currency: columns.findIndex(({ name }) => name === result.columns[currency]) },
      ),
    }),
    rows: [...result.rows, ...vanished].map((row) => columns.map(({ of }) => of(row))),
  };
}
