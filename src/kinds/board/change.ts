import type { Decimal } from "decimal.js";
import type { Panel } from "../../agent/job-events.ts";
import { formatIn } from "../../core/column-traits.ts";
import { exactOf } from "../../core/format-value.ts";
import type { Cell, ResultSet, ValueFormat } from "../../core/result-set.ts";
import type { Writer } from "../../facts/writer.ts";
import { PANEL_PHRASES } from "./phrases.ts";

/** How a panel's rows stand to those of the period before. */
export type Comparison = NonNullable<Panel["previous"]>;

/** `, up 12.5% from 80 for Feb 2025`, or with the difference itself where a percentage would mislead. */
export function changeClause(
  w: Writer,
  now: Decimal,
  before: Decimal,
  format: ValueFormat | null,
  from: string,
): string {
  const { direction, relative, absolute } = w.movement(before, now, format);
  return direction ? w.say.moved(direction, relative ?? absolute, from) : w.say.unchanged(from);
}

export function cellOf(result: ResultSet, row: readonly Cell[] | undefined, column: string) {
  const index = result.columns.indexOf(column);
  const [cell, format] = [row?.[index] ?? null, formatIn(result, index, row ?? [])];
  return { cell, format, amount: exactOf(cell) };
}

/** A result with each figure's previous value and change beside it. What either period lacks stays empty. */
export function besidePrevious(
  result: ResultSet,
  before: ResultSet,
  { keys, figures, hasEveryRow, isUneven }: Comparison,
  w: Writer,
): ResultSet {
  const say = w.from(PANEL_PHRASES);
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
      if (!now || !then) return then && say.gone;
      const { direction, relative, absolute } = w.movement(then, now, formatIn(result, index, row), true);
      return direction ? say.moved(direction, relative ?? absolute) : say.unchanged;
    };
    return [
      own,
      { ...own, name: say.headings[0], of: (row: readonly Cell[]) => was(row).cell },
      ...(isUneven
        ? []
        : [{ name: say.headings[1], type: "string" as const, format: null, currency: undefined, of: change }]),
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
