import { checkChart } from "../../../charts/check-chart.ts";
import { LIMITS } from "../../../charts/limits.ts";
import type { ChartSpec } from "../../../charts/spec.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { shorten } from "../../core/text.ts";
import type { SavedQuery } from "../schedule/schedule.ts";

/** The saved chart under today's caption, or null where today's rows do not make one. */
export function panelChart(
  saved: SavedQuery["chart"],
  result: ResultSet,
  { caption, keys }: { caption: string; keys: readonly string[] },
): ChartSpec | null {
  const shape = saved === "auto" ? shapeFor(result, keys) : saved;
  const chart = shape && { ...shape, caption: shorten(caption, LIMITS.caption) };
  return chart && checkChart(chart, result).ok ? chart : null;
}

function shapeFor({ columns, formats }: ResultSet, keys: readonly string[]): Omit<ChartSpec, "caption"> | null {
  const [x, series, third] = keys;
  const figure = columns.find((column) => !keys.includes(column));
  if (!x || !figure || third) return null;
  const isTrend = formats?.[columns.indexOf(x)]?.style === "period";
  return series && !isTrend ? null : { type: !isTrend ? "bar" : series ? "line" : "headline", x, y: [figure], series };
}
