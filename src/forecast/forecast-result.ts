import type { DateTime } from "luxon";
import { Exact, formatPeriod } from "../core/format-value.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import type { Cell, ResultSet } from "../core/result-set.ts";
import { countOf } from "../core/text.ts";
import { FORECAST_PHRASES } from "../facts/forecast-phrases.ts";
import type { Evidence, Shape } from "../facts/shape.ts";
import { wallClock } from "../facts/time-columns.ts";
import type { Writer } from "../facts/writer.ts";
import { historyOf, SEASONS } from "./history.ts";
import { type Estimate, historyNeeded, LIKELY, predict } from "./predict.ts";

export interface ForecastRequest {
  readonly column?: string | undefined;
  /** How many periods, counted from the end of the current one. */
  readonly periods: number;
  /** How many to pass over first. */
  readonly after?: number | undefined;
}

export interface Forecasted {
  readonly result: ResultSet;
  readonly shape: Shape;
  readonly reading: string;
  readonly warnings: readonly string[];
  readonly notes: readonly string[];
}

/** A method that missed by more than this on the past says nothing worth deciding on. */
const WORST_ERROR = 0.4;
/** History that ends more periods ago than this has stopped, and is not merely late. */
const LATEST_LOAD = { day: 7, other: 2 };
/** The chart shows this many periods of history for each one ahead, and at least so many. */
const ACTUALS = { each: 4, least: 24 };

/** Estimates the next periods of a result that is one amount over time. A refusal is fit to show to the asker. */
export function forecastResult(evidence: Evidence, request: ForecastRequest, w: Writer): Outcome<Forecasted> {
  const found = historyOf(evidence, request.column);
  if (!found.ok) return found;
  const { axis, period, column, amounts, first, filled, isZeroWhenAbsent } = found.value;
  const { grain } = period;
  const startOf = (index: number) => first.plus({ [grain]: index });
  const known = amounts.length;
  const behind = Math.floor(
    wallClock(evidence.today)
      .diff(startOf(known - 1), grain)
      .as(grain),
  );
  const hasStopped = behind > LATEST_LOAD[grain === "day" ? grain : "other"];
  const from = hasStopped ? 0 : Math.max(0, behind + (request.after ?? 0));
  const steps = from + request.periods;
  if (known < historyNeeded(steps)) {
    return refuse(
      "HISTORY_TOO_SHORT",
      `The history is too short to forecast: looking ${countOf(steps, grain)} ahead takes ${historyNeeded(steps)} whole ` +
        `${grain}s of it, and there ${known === 1 ? "is" : "are"} ${known}. Ask for a nearer time, or by a shorter period.`,
    );
  }

  const prediction = predict(amounts, SEASONS[grain], steps, LIKELY);
  const { method, error, triedSeasons } = prediction;
  if (error > WORST_ERROR) {
    const missed = Number.isFinite(error) ? `by ${Math.round(error * 100)}% on average` : "entirely";
    return refuse(
      "HISTORY_TOO_ERRATIC",
      `The history is too erratic to forecast by ${grain}: tried on the past, the best method missed ${missed}. ` +
        "A longer period or a wider group may be steadier.",
    );
  }

  const cellsOf = (estimate: Estimate) => rounded(estimate, amounts.every(Number.isInteger));
  const cellAt = (index: number): Cell => startOf(index).toISODate();
  const adds = isZeroWhenAbsent && column.adds;
  const say = w.from(FORECAST_PHRASES);
  const { format, label: measure } = column;
  const shown = Math.max(ACTUALS.least, ACTUALS.each * steps);
  const named = (index: number) => w.period(startOf(index), period);
  const english = (start: DateTime) => formatPeriod(start, period);
  return accept({
    result: {
      columns: [axis.name, "forecast", "low", "high"],
      labels: [axis.label, ...say.columns],
      types: ["date", "number", "number", "number"],
      formats: [period, format, format, format],
      rows: prediction.steps.map((estimate, at) => [cellAt(known + at), ...cellsOf(estimate)]),
      forecast: {
        measure,
        level: LIKELY.level,
        actuals: amounts.map((amount, at) => [cellAt(at), filled.includes(at) ? null : amount] as const).slice(-shown),
      },
    },
    shape: {
      columns: [{ role: "label" }, ...say.columns.map(() => ({ role: "measure", amount: "level" }) as const)],
      filters: evidence.shape.filters,
      period: null,
      cut: null,
      grouped: true,
      forecast: {
        measure,
        method,
        level: LIKELY.level,
        error,
        from,
        ...(adds && request.periods > 1 && { total: cellsOf(prediction.total(from)) }),
      },
    },
    reading: `Forecast from ${countOf(known, grain)} of history, ${english(first)} to ${english(startOf(known - 1))}.`,
    warnings: hasStopped ? [w.paragraph(say.stopped(named(known - 1)))] : [],
    notes: [
      ...(!triedSeasons && SEASONS[grain] > 1 ? [w.paragraph(say.noSeason)] : []),
      ...(filled.length > 0
        ? [
            w.paragraph(
              say.filled(
                w.list(
                  filled.map((at) => named(at)),
                  3,
                ),
              ),
            ),
          ]
        : []),
    ],
  });
}

/** To two digits of the interval's reach, since more would claim a precision that is not there. */
export function rounded({ value, low, high }: Estimate, isWhole: boolean): [string, string, string] {
  const reach = Math.max((high - low) / 2, Math.abs(value) * 1e-6, Number.EPSILON);
  const unit = new Exact(10).pow(Math.max(isWhole ? 0 : -Infinity, Math.floor(Math.log10(reach)) - 1));
  const cell = (amount: number) => new Exact(amount).toNearest(unit).toFixed();
  return [cell(value), cell(low), cell(high)];
}
