import { Exact } from "../../src/core/format-value.ts";
import type { Cell, ResultSet } from "../../src/core/result-set.ts";
import type { ChartData } from "../chart.ts";
import { labelOf, numberText } from "../labels.ts";
import { wordsIn } from "../words.ts";
import { subtitleOf } from "./annotate.ts";
import { valuesAt } from "./build-panels.ts";
import { columnOf } from "./find-columns.ts";
import { placeInOrder } from "./place-rows.ts";

/** The one picture of a forecast, so that no chart spec can pass an estimate off as a fact or hide its interval. */
export function forecastOf(
  result: ResultSet,
  { measure, level, actuals }: NonNullable<ResultSet["forecast"]>,
  language?: string,
): ChartData & { subtitle: string } {
  const rows: Cell[][] = [
    ...actuals.map(([period, amount]) => [period, null, null, null, amount]),
    ...result.rows.map((row) => [...row, null]),
  ];
  const whole = { ...result, rows, formats: [...(result.formats ?? []), result.formats?.[1] ?? null] };
  const column = (index: number) => columnOf(whole, index, language);
  const [x, actual] = [column(0), { ...column(4), label: labelOf(measure) }];
  const placement = placeInOrder(x, Infinity);
  const valuesOf = (index: number) => valuesAt(placement, column(index));
  const say = wordsIn(language);
  const series = [
    { name: say.actual, values: valuesOf(4) },
    { name: say.forecast, values: valuesOf(1) },
  ];
  const share = numberText(new Exact(level), { style: "percent", language });
  const chart: ChartData = {
    type: "line",
    ...(language && { language }),
    x: placement.x,
    panels: [{ name: actual.label, format: actual.format, series }],
    band: { name: language ? `${say.interval} (${share})` : `${share} interval`, low: valuesOf(2), high: valuesOf(3) },
    isForecast: true,
  };
  return { ...chart, subtitle: subtitleOf(chart, { x, y: [actual], series: undefined, others: [] }) };
}
