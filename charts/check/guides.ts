import { accept, type Outcome } from "../../src/core/refusal.ts";
import type { Cell } from "../../src/core/result-set.ts";
import { type ChartData, type ChartRefusalCode, type Panel, placeCount, type Series } from "../chart.ts";
import type { ChartSpec } from "../spec.ts";
import { wordsIn } from "../words.ts";
import { unitOf, valuesAt } from "./build-panels.ts";
import { type ChartColumns, mismatch, quoted, refuseUnlessNumeric } from "./find-columns.ts";
import type { Placement } from "./place-rows.ts";

/** What a chart's values are read against: its target, or the limits of an alert. */
export function guidesOf(
  { target, limits }: ChartSpec,
  columns: ChartColumns,
  placement: Placement,
  panels: readonly Panel[],
): Outcome<Pick<ChartData, "guides" | "band">, ChartRefusalCode> {
  const say = wordsIn(columns.x.language);
  const guide = (name: string, cells: readonly Cell[]): Series => {
    const [only, other] = new Set(cells);
    // A level that never varies also runs through the periods that have no row.
    const values = valuesAt(placement, { cells }, (row) => cells[row] !== null);
    return { name, values: other === undefined && typeof only === "string" ? values.fill(only) : values };
  };
  if (limits) {
    const [low, high] = [limits.rows.map((row) => row.low), limits.rows.map((row) => row.high)];
    if (limits.as === "usual")
      return accept({ band: { name: say.usual, low: guide("", low).values, high: guide("", high).values } });
    const sides = [low, high].filter((cells) => cells.some((cell) => cell !== null));
    return accept({ guides: sides.map((cells) => guide(say.threshold, cells)) });
  }
  if (target === undefined) return accept({});
  if (panels.length > 1) return mismatch("The y columns need several scales, and a target belongs to one. Keep one y.");
  const {
    target: column,
    y: [measure],
  } = columns;
  if (!column) {
    const values = Array.from({ length: placeCount(placement.x) }, () => target);
    return accept({ guides: [{ name: say.target, values }] });
  }

  const refusal = refuseUnlessNumeric(column, columns.others);
  if (refusal) return refusal;
  if (column.cells.every((cell) => cell === null)) return mismatch(`${quoted(column.name)} is all null. Drop target.`);
  if (measure && unitOf(column) !== unitOf(measure) && ![column, measure].some((each) => unitOf(each) === "number"))
    return mismatch(`${quoted(column.name)} and ${quoted(measure.name)} are in different units. Drop target.`);
  const cells = column.cells.map((cell) => (cell === null ? null : String(cell)));
  const drawn = guide(column.label, cells);
  if (cells.some((cell, row) => cell !== null && cell !== drawn.values[placement.places[row] ?? 0]))
    return mismatch(
      `${quoted(column.name)} differs between the series, and a target is one line. Drop series or target.`,
    );
  return accept({ guides: [drawn] });
}
