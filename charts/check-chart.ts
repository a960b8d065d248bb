import { isEnglish } from "../src/core/format-value.ts";
import { accept, type Outcome, refuse } from "../src/core/refusal.ts";
import type { ResultSet } from "../src/core/result-set.ts";
import { countOf, shorten } from "../src/core/text.ts";
import type { Chart, ChartData, ChartRefusalCode, ChartType } from "./chart.ts";
import { altText } from "./check/alt-text.ts";
import { notesOn, subtitleOf } from "./check/annotate.ts";
import { buildPanels } from "./check/build-panels.ts";
import { type ChartColumns, type Column, findColumns, mismatch, refuseUnlessNumeric } from "./check/find-columns.ts";
import { forecastOf } from "./check/forecast.ts";
import { guidesOf } from "./check/guides.ts";
import { FOOTMARK, heatmapOf } from "./check/heatmap.ts";
import { markUnfinished, unfinishedNote } from "./check/mark-unfinished.ts";
import { PLACE_ROWS, type Placement } from "./check/place-rows.ts";
import { SHAPE_PROBLEMS } from "./check/shape-rules.ts";
import { bridgeOf, funnelOf, stepsAsRows } from "./check/steps.ts";
import { waterfallOf } from "./check/waterfall.ts";
import { labelOf, oneLine } from "./labels.ts";
import { LIMITS } from "./limits.ts";
import type { ChartSpec } from "./spec.ts";

export type { Chart } from "./chart.ts";

const TAKES_A_TARGET: readonly ChartType[] = ["bar", "stacked-bar", "line", "area", "headline"];

/**
 * Checks a spec against the result that it names, and gives exactly what will be drawn. No row is merged, added up or
 * left out unsaid: what cannot be drawn faithfully is refused, in words that tell a model what to do instead.
 *
 * `tag` names the language of its numbers, dates and own words. A refusal may quote column names and cells, which are untrusted.
 */
export function checkChart(spec: ChartSpec, result: ResultSet, tag = "en"): Outcome<Chart, ChartRefusalCode> {
  const language = isEnglish(tag) ? undefined : tag;
  if (result.forecast) return accept(titled(forecastOf(result, result.forecast, language), spec, []));
  const { type } = spec;
  const areColumnsSteps = (type === "funnel" || type === "bridge") && (!spec.x || result.rows.length === 1);
  const found = (areColumnsSteps ? stepsAsRows : findColumns)(spec, result, language);
  if (!found.ok) return found;
  const refusal = refuseColumns(spec, found.value);
  if (refusal) return refusal;

  const columns = type === "scatter" ? withoutNullX(found.value) : found.value;
  if (columns.y.flatMap(({ cells }) => cells.filter((cell) => cell !== null)).length < 2) {
    return refuse(
      "CHART_TOO_FEW_ROWS",
      "A chart needs two values, and too many of these are null. Present this result without a chart.",
    );
  }
  const unfinished = unfinishedNote(result, [columns.x, columns.series ?? [], columns.others].flat(), language);
  if (type === "heatmap") {
    const heatmap = heatmapOf(columns, result);
    const notes = unfinished.map((note) => `${FOOTMARK} ${note}`);
    return heatmap.ok ? accept(titled(heatmap.value, spec, notes)) : heatmap;
  }
  if (type === "waterfall" || type === "bridge" || type === "funnel") {
    const steps = { waterfall: waterfallOf, bridge: bridgeOf, funnel: funnelOf }[type](columns);
    return steps.ok ? accept(titled(steps.value, spec, unfinished)) : steps;
  }
  const placement = PLACE_ROWS[type](columns);
  if (!placement.ok) return placement;
  const panels = buildPanels(type, columns, placement.value);
  if (!panels.ok) return panels;
  const guides = guidesOf(spec, columns, placement.value, panels.value);
  if (!guides.ok) return guides;

  const names = type === "scatter" ? pointNames(columns, placement.value) : undefined;
  const data: ChartData = {
    type,
    ...(language && { language }),
    ...markUnfinished(placement.value, columns.x, result),
    panels: panels.value,
    ...guides.value,
    ...(names && { pointNames: names }),
  };
  const problem = SHAPE_PROBLEMS[type](data);
  if (problem) return mismatch(problem);

  const notes = [...unfinished, ...notesOn(type, data, columns, result.rows.length)];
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
  if (spec.target !== undefined && !TAKES_A_TARGET.includes(spec.type)) {
    return mismatch(`A ${spec.type} chart has no target line. Drop target, or use bar or line.`);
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
