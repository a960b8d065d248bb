import { isEnglish } from "../src/core/format-value.ts";
import { accept, type Outcome, refuse } from "../src/core/refusal.ts";
import type { ResultSet } from "../src/core/result-set.ts";
import { countOf, shorten } from "../src/core/text.ts";
import type { Chart, ChartData, ChartRefusalCode } from "./chart.ts";
import { altText } from "./check/alt-text.ts";
import { notesOn, subtitleOf } from "./check/annotate.ts";
import { buildPanels } from "./check/build-panels.ts";
import { type ChartColumns, type Column, findColumns, mismatch, refuseUnlessNumeric } from "./check/find-columns.ts";
import { markUnfinished, unfinishedNote } from "./check/mark-unfinished.ts";
import { PLACE_ROWS, type Placement } from "./check/place-rows.ts";
import { SHAPE_PROBLEMS } from "./check/shape-rules.ts";
import { waterfallOf } from "./check/waterfall.ts";
import { labelOf, oneLine } from "./labels.ts";
import { LIMITS } from "./limits.ts";
import type { ChartSpec } from "./spec.ts";

export type { Chart } from "./chart.ts";

/**
 * Checks a spec against the result that it names, and gives exactly what will be drawn. No row is merged, added up or
 * left out unsaid: what cannot be drawn faithfully is refused, in words that tell a model what to do instead.
 *
 * `tag` names the language of its numbers, dates and own words. A refusal may quote column names and cells, which are untrusted.
 */
export function checkChart(spec: ChartSpec, result: ResultSet, tag = "en"): Outcome<Chart, ChartRefusalCode> {
  const language = isEnglish(tag) ? undefined : tag;
  const found = findColumns(spec, result, language);
  if (!found.ok) return found;
  const refusal = refuseColumns(spec, found.value);
  if (refusal) return refusal;

  const columns = spec.type === "scatter" ? withoutNullX(found.value) : found.value;
  if (columns.y.flatMap(({ cells }) => cells.filter((cell) => cell !== null)).length < 2) {
    return refuse(
      "CHART_TOO_FEW_ROWS",
      "A chart needs two values, and too many of these are null. Present this result without a chart.",
    );
  }
  if (spec.type === "waterfall") {
    const bridged = waterfallOf(columns);
    return bridged.ok ? accept(titled(bridged.value, spec, [])) : bridged;
  }
  const placement = PLACE_ROWS[spec.type](columns);
  if (!placement.ok) return placement;
  const panels = buildPanels(spec.type, columns, placement.value);
  if (!panels.ok) return panels;

  const names = spec.type === "scatter" ? pointNames(columns, placement.value) : undefined;
  const data: ChartData = {
    type: spec.type,
    ...(language && { language }),
    ...markUnfinished(placement.value, columns.x, result),
    panels: panels.value,
    ...(names && { pointNames: names }),
  };
  const problem = SHAPE_PROBLEMS[spec.type](data);
  if (problem) return mismatch(problem);

  const notes = [
    ...unfinishedNote(result, [columns.x, ...(columns.series ? [columns.series] : []), ...columns.others], language),
    ...notesOn(data, columns, result.rows.length),
  ];
  return accept(titled({ ...data, subtitle: subtitleOf(data, columns) }, spec, notes));
}

function titled(data: ChartData & Pick<Chart, "subtitle">, { caption }: ChartSpec, notes: readonly string[]): Chart {
  const chart = { ...data, title: oneLine(caption) || shorten(data.subtitle, 200), notes };
  return { ...chart, alt: altText(chart) };
}

function refuseColumns(spec: ChartSpec, { x, y, series, others }: ChartColumns) {
  if (x.cells.length < 2) {
    return refuse(
      "CHART_TOO_FEW_ROWS",
      `A chart needs two rows, and this result has ${countOf(x.cells.length, "row")}. Present it without a chart.`,
    );
  }
  if (spec.type === "pie" && (y.length > 1 || series)) {
    return mismatch("A pie takes one y column and no series. Use bar or stacked-bar for several.");
  }
  if (series && y.length > 1) {
    return mismatch("With series, give exactly one y column. Drop series, or keep only the y that matters most.");
  }
  return y.map((column) => refuseUnlessNumeric(column, [x, ...others])).find((refusal) => refusal !== undefined);
}

/** The chart's notes say how many points this leaves out. */
function withoutNullX({ x, y, series, others }: ChartColumns): ChartColumns {
  const kept = (column: Column): Column => ({
    ...column,
    cells: column.cells.filter((_, row) => x.cells[row] !== null),
  });
  return { x: kept(x), y: y.map(kept), series: series && kept(series), others: others.map(kept) };
}

function pointNames({ others }: ChartColumns, { places }: Placement): string[] | undefined {
  if (places.length > LIMITS.namedPoints) return undefined;
  const names = others.find(({ type, cells }) => type === "string" && new Set(cells).size === cells.length);
  return names && places.map((_, place) => labelOf(names.cells[places.indexOf(place)] ?? null));
}
