import { accept, type Outcome } from "../../src/core/refusal.ts";
import { countOf } from "../../src/core/text.ts";
import { type ChartRefusalCode, type ChartType, type Panel, placeCount, type Series, type Value } from "../chart.ts";
import { placeLabel } from "../labels.ts";
import { LIMITS } from "../limits.ts";
import { measuresOf } from "./annotate.ts";
import { categoriesOf } from "./categories.ts";
import { type ChartColumns, type Column, mismatch, quoted } from "./find-columns.ts";
import type { Placement } from "./place-rows.ts";

/** A measure this many times smaller than another would lie flat along its axis. */
const SCALE_RATIO = 12;
const KEY_NAME = /(?:^|[_ ])(?:id|key|code|sku)$/i;

export function buildPanels(
  type: ChartType,
  columns: ChartColumns,
  placement: Placement,
): Outcome<Panel[], ChartRefusalCode> {
  const split = columns.series ? categoriesOf(columns.series) : undefined;
  if (columns.series && split && split.labels.length > LIMITS.series) {
    return mismatch(
      `${quoted(columns.series.name)} has ${countOf(split.labels.length, "value")}, and a chart shows at most ` +
        `${LIMITS.series} series. Query again for the largest, with the rest grouped as "Other", or present a table.`,
    );
  }
  const repeated = firstRepeat(placement.places.map((place, row) => `${place} ${split?.places[row]}`));
  if (repeated !== undefined) return refuseRepeat(columns, placement, repeated);

  const groups = groupMeasures(columns.y, type === "stacked-bar");
  if (groups.length > 1 && type === "stacked-bar") {
    return mismatch("The y columns are in different units, so they cannot be stacked. Use a bar or line chart.");
  }
  if (groups.length > LIMITS.panels) {
    return mismatch(
      `The y columns need ${groups.length} different scales, and a chart has at most ${LIMITS.panels} panels. ` +
        "Chart the ones that matter most, or present a table.",
    );
  }
  const seriesFrom = (column: Column): Series[] =>
    (split?.labels ?? [column.label]).map((name, index) => ({
      name,
      values: valuesAt(placement, column, (row) => !split || split.places[row] === index),
    }));
  return accept(
    groups.map((group) => ({
      name: measuresOf(group),
      format: group[0]?.format ?? null,
      series: group.flatMap(seriesFrom),
    })),
  );
}

export function valuesAt(
  { x, places }: Placement,
  column: Pick<Column, "cells">,
  belongs = (_row: number) => true,
): Value[] {
  const values = Array.from<unknown, Value>({ length: placeCount(x) }, () => null);
  for (const [row, place] of places.entries()) {
    const cell = column.cells[row];
    if (belongs(row) && (typeof cell === "number" || typeof cell === "string")) values[place] = cell;
  }
  return values;
}

function firstRepeat(keys: readonly string[]): number | undefined {
  const seen = new Set<string>();
  for (const [row, key] of keys.entries()) {
    if (seen.has(key)) return row;
    seen.add(key);
  }
  return undefined;
}

function refuseRepeat({ x, series, others }: ChartColumns, placement: Placement, row: number) {
  const repeat = `More than one row has ${quoted(x.name)} = ${quoted(placeLabel(placement.x, placement.places[row] ?? 0))}`;
  if (series) {
    return mismatch(
      `${repeat} and ${quoted(series.name)} = ${quoted(String(series.cells[row]))}. ` +
        "Query again, grouped by just those two columns.",
    );
  }
  const key = others.find(({ name, cells }) => KEY_NAME.test(name) && new Set(cells).size === cells.length);
  if (key && x.type === "string" && placement.places.length < 2 * new Set(placement.places).size) {
    return mismatch(
      `${repeat}, and a chart never adds rows up. If they are namesakes, keep them apart: query again with ` +
        `${quoted(key.name)} in the label, as in "Name (17)". If x is a category, query one row for each.`,
    );
  }
  const splitter = others.find(
    ({ type, cells }) =>
      type !== "number" &&
      new Set(cells).size <= LIMITS.series &&
      firstRepeat(cells.map((cell, index) => JSON.stringify([placement.places[index], cell]))) === undefined,
  );
  const remedy = splitter ? `Set series to ${quoted(splitter.name)}` : "Set series to a column that tells them apart";
  return mismatch(`${repeat}, and a chart never adds rows up. ${remedy}, or query again with one row for each x.`);
}

/** The parts of a stack may be of any size, but never of different units. */
function groupMeasures(measures: readonly Column[], anySize: boolean): Column[][] {
  const groups: Column[][] = [];
  for (const measure of measures) {
    const fits = (other: Column): boolean => unitOf(other) === unitOf(measure) && (anySize || alike(other, measure));
    const group = groups.find((members) => members.every(fits));
    if (group) group.push(measure);
    else groups.push([measure]);
  }
  return groups;
}

export function unitOf({ format }: Column): string {
  return format?.style === "currency" ? `currency ${format.currency}` : (format?.style ?? "number");
}

function alike(a: Column, b: Column): boolean {
  const sizes = [a, b].map(({ cells }) =>
    cells.reduce<number>((most, cell) => Math.max(most, Math.abs(Number(cell))), 0),
  );
  return sizes.includes(0) || Math.max(...sizes) <= Math.min(...sizes) * SCALE_RATIO;
}
