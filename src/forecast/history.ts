import type { DateTime } from "luxon";
import { Exact, type PeriodFormat } from "../core/format-value.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import type { Grain } from "../core/result-set.ts";
import { countOf } from "../core/text.ts";
import { orRefusal } from "../facts/fact.ts";
import { withOpenEnd } from "../facts/kinds/series.ts";
import { findMeasure } from "../facts/select.ts";
import type { Evidence } from "../facts/shape.ts";
import { amountOf, type Column, formatOf, inTimeOrder, tableOf } from "../facts/table.ts";

/** After how many periods a pattern may repeat. */
export const SEASONS: Record<Grain, number> = { hour: 24, day: 7, week: 52, month: 12, quarter: 4, year: 1 };

/** One amount for each period from `first` on, with no gap. */
export interface History {
  readonly axis: Column;
  readonly period: PeriodFormat;
  readonly column: Column;
  readonly first: DateTime;
  readonly amounts: readonly number[];
  /** The indexes of the periods that had no value, and took that of the one before. */
  readonly filled: readonly number[];
  /** It is a sum or a count, so a period with no rows had none of it. */
  readonly isZeroWhenAbsent: boolean;
}

/** Only the latest periods are used: older ones say little, and cost time. */
const LONGEST = 400;
const MOST_FILLED = 0.1;

const unfit = (message: string) => refuse("NOT_A_TIME_SERIES", message);

/** The whole periods of a result that is one amount over time. */
export function historyOf(evidence: Evidence, name?: string): Outcome<History> {
  const table = tableOf(evidence);
  const { axis, shape } = table;
  const period = axis?.period;
  if (!axis || !period || period.grain === "hour" || shape.forecast)
    return unfit("A forecast needs one row for each day, week, month, quarter or year that has passed.");
  if (shape.cut) return unfit("A limit left periods out of the history. Read it again without one.");
  if (shape.filters.some(({ ofGroups }) => ofGroups))
    return unfit("A filter on the amounts left periods out of the history. Read it again without that.");
  const measure = orRefusal(() => findMeasure(table, name));
  if (!measure.ok) return measure;
  const rows = inTimeOrder(table.rows, axis).filter(({ isTotal }) => !isTotal);
  const formats = new Set(rows.map((row) => JSON.stringify(formatOf(row, measure.value))));
  if (formats.size > 1 || new Set(rows.map((row) => row.cells[axis.index])).size < rows.length)
    return unfit(
      "A forecast is of one series, and this has several rows for a period. Pick one group, or one currency.",
    );

  const column = { ...measure.value, format: rows[0] ? formatOf(rows[0], measure.value) : null };
  const points = rows.map((row) => ({ row, value: amountOf(row, column) ?? new Exact(NaN) }));
  const whole = withOpenEnd(table, axis, points).flatMap(({ row, value }) => {
    const start = row.starts[axis.index];
    const isOver = start && (start.plus({ [period.grain]: 1 }).toISODate() ?? "") <= evidence.today;
    return isOver && !row.partial && value.isFinite() ? { start, amount: value.toNumber() } : [];
  });
  const isZeroWhenAbsent = (column.amount === "total" || column.amount === "count") && !column.balance;
  // With no row after it, the data may stop inside its last period, and a sudden low there would drag every estimate down.
  const mayStop =
    !shape.reaches &&
    !shape.period?.to &&
    period.grain !== "day" &&
    whole.at(-1)?.start === rows.at(-1)?.starts[axis.index];
  const [latest = 0, ...before] = whole
    .slice(-4)
    .map(({ amount }) => amount)
    .toReversed();
  if (isZeroWhenAbsent && mayStop && before.length > 0 && latest < Math.min(...before)) whole.pop();
  // Zeros before anything happened are no history.
  const [origin, last] = [whole.find(({ amount }) => amount !== 0)?.start, whole.at(-1)?.start];
  if (!origin || !last) return refuse("HISTORY_TOO_SHORT", "There is no history to forecast from.");
  const indexOf = (start: DateTime) => Math.round(start.diff(origin, period.grain).as(period.grain));
  const recorded = new Map(whole.map(({ start, amount }) => [indexOf(start), amount]));
  const skipped = Math.max(0, indexOf(last) + 1 - LONGEST);

  const [amounts, filled]: [number[], number[]] = [[], []];
  for (let at = 0; at <= indexOf(last) - skipped; at++) {
    const amount = recorded.get(skipped + at) ?? (isZeroWhenAbsent && !shape.skipsPeriods ? 0 : undefined);
    if (amount === undefined) filled.push(at);
    amounts.push(amount ?? amounts.at(-1) ?? whole.find(({ start }) => indexOf(start) > skipped)?.amount ?? 0);
  }
  if (filled.length > amounts.length * MOST_FILLED) {
    const gaps = `${filled.length} of its ${countOf(amounts.length, period.grain)} have no value`;
    return refuse("HISTORY_TOO_ERRATIC", `The history has too many gaps: ${gaps}. A longer period may have none.`);
  }
  return accept({
    axis,
    period,
    column,
    first: origin.plus({ [period.grain]: skipped }),
    amounts,
    filled,
    isZeroWhenAbsent,
  });
}
