import { accept, type Outcome } from "../../src/core/refusal.ts";
import type { ResultSet } from "../../src/core/result-set.ts";
import { countOf } from "../../src/core/text.ts";
import { type ChartData, type ChartRefusalCode, placeCount, type Value } from "../chart.ts";
import { placeLabel } from "../labels.ts";
import { LIMITS } from "../limits.ts";
import { subtitleOf } from "./annotate.ts";
import { type ChartColumns, type Column, mismatch, quoted } from "./find-columns.ts";
import { markUnfinished } from "./mark-unfinished.ts";
import { placeInOrder } from "./place-rows.ts";

/** Follows the name of an unfinished period, for which a heatmap has no room to say more. */
export const FOOTMARK = "*";

/** A series for each row of cells. */
export function heatmapOf(
  columns: ChartColumns,
  result: ResultSet,
): Outcome<ChartData & { subtitle: string }, ChartRefusalCode> {
  const {
    x,
    y: [amounts],
    series,
  } = columns;
  if (!amounts || !series) return mismatch("A heatmap needs x for its columns, series for its rows, and one y.");
  const [across, down] = [sideOf(x, result), sideOf(series, result)];
  const tooLong = [across, down].find(({ labels }) => labels.length > LIMITS.cells);
  if (tooLong) {
    return mismatch(
      `${quoted(tooLong.name)} has ${countOf(tooLong.labels.length, "value")}, and a heatmap has at most ${LIMITS.cells} ` +
        "each way. Query again with longer periods or fewer members, or present a table.",
    );
  }
  const cells = new Map(amounts.cells.map((cell, row) => [`${down.places[row]} ${across.places[row]}`, cell]));
  if (cells.size < amounts.cells.length)
    return mismatch(
      `A pair of ${quoted(x.name)} and ${quoted(series.name)} repeats. Query again, grouped by just those two columns.`,
    );

  const rows = down.labels.map((name, row) => ({
    name,
    values: across.labels.map((_, place): Value => {
      const cell = cells.get(`${row} ${place}`) ?? null;
      return typeof cell === "boolean" ? null : cell;
    }),
  }));
  const chart: ChartData = {
    type: "heatmap",
    ...(x.language && { language: x.language }),
    x: { kind: "category", name: x.label, labels: across.labels },
    panels: [{ name: amounts.label, format: amounts.format, series: rows }],
  };
  return accept({ ...chart, subtitle: subtitleOf(chart, columns) });
}

function sideOf(column: Column, result: ResultSet) {
  const placement = placeInOrder(column, LIMITS.cells);
  const { x, unfinished = [] } = markUnfinished(placement, column, result);
  const labelAt = (place: number) => placeLabel(x, place) + (unfinished.includes(place) ? FOOTMARK : "");
  const labels = Array.from({ length: placeCount(x) }, (_, place) => labelAt(place));
  return { name: column.name, labels, places: placement.places };
}
