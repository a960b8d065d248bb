import { formatCell } from "../../core/format-value.ts";
import type { ResultSet, UnfinishedPeriod } from "../../core/result-set.ts";
import { listOf } from "../../core/text.ts";
import type { WallTime } from "../spec/periods.ts";
import { type DataAge, latestInWords, shortOf, wallFrom, wallText } from "./data-age.ts";
import type { Extent } from "./extent.ts";
import type { Period } from "../../facts/shape.ts";
import { timeColumnsOf } from "../../facts/time-columns.ts";

const MOST_NAMED = 3;

/** The periods of a result that have begun, and that the clock or the data has not seen to their end. */
export function unfinishedIn(
  result: ResultSet,
  sql: string,
  now: WallTime,
  ages: readonly DataAge[],
): UnfinishedPeriod[] {
  if (!/\bgroup\s+by\b/i.test(sql) && !result.formats?.some((format) => format?.style === "period")) return [];
  return timeColumnsOf(result, sql).flatMap(({ index: column, format, starts }) => {
    const periods = new Map(starts.map((from, row) => [result.rows[row]?.[column] ?? null, from]));
    return [...periods].flatMap(([cell, from]): UnfinishedPeriod[] => {
      if (!from?.isValid || from > now) return [];
      const to = from.plus({ [format.grain]: 1 });
      const cause = to > now ? "clock" : shortOf(to, ages) && "data";
      return cause ? [{ column, cell, label: formatCell(wallText(from), "timestamp", format), cause }] : [];
    });
  });
}

/** The periods of a result of which the dates that were asked for keep only a part. */
export function cutByFilter(result: ResultSet, sql: string, period: Period | null): UnfinishedPeriod[] {
  const axis = period && timeColumnsOf(result, sql).find(({ index }) => index === period.column);
  if (!period || !axis) return [];
  const { index: column, format, starts } = axis;
  const periods = new Map(starts.map((from, row) => [result.rows[row]?.[column] ?? null, from]));
  return [...periods].flatMap(([cell, from]): UnfinishedPeriod[] => {
    if (!from?.isValid) return [];
    const isCut =
      (period.from !== null && from < wallFrom(period.from)) ||
      (period.to !== null && from.plus({ [format.grain]: 1 }) > wallFrom(period.to));
    return isCut ? [{ column, cell, label: formatCell(wallText(from), "timestamp", format), cause: "filter" }] : [];
  });
}

/** A sentence for each cause but a filter, which the plan's own notes name. */
export function unfinishedNotes(
  periods: readonly UnfinishedPeriod[],
  now: WallTime,
  ages: readonly DataAge[],
): string[] {
  const [cut, age] = [namedWith("data", periods), shortOf(now, ages)];
  return [
    ...(cut && age ? [`${cut.text} may be incomplete: the data reaches only to ${latestInWords(age)}.`] : []),
    ...runningNotes(periods),
  ];
}

/** The sentence for those that the clock has not seen to their end, if there are any. */
export function runningNotes(periods: readonly UnfinishedPeriod[]): string[] {
  const running = namedWith("clock", periods);
  return running
    ? [`${running.text} ${running.isOne ? "is not over, so its" : "are not over, so their"} figures are incomplete.`]
    : [];
}

function namedWith(cause: UnfinishedPeriod["cause"], periods: readonly UnfinishedPeriod[]) {
  const labels = [
    ...new Set(periods.filter((each) => each.cause === cause).map(({ label }) => label.replace(/^week/, "the week"))),
  ];
  const text = listOf(labels.length > MOST_NAMED ? [...labels.slice(0, MOST_NAMED - 1), "others"] : labels);
  return labels.length > 0 ? { text: text.replace(/^t/, "T"), isOne: labels.length === 1 } : null;
}

/** The same, of figures that are for one stretch of time and have no row for each period. */
export function stretchNotes(extent: Extent, now: WallTime, ages: readonly DataAge[]): string[] {
  if (!extent.from || !extent.to) return [];
  const [from, to] = [wallFrom(extent.from), wallFrom(extent.to)];
  if (from > now) return [];
  if (to > now) return ["The period is not over, so its figures are incomplete."];
  const age = shortOf(to, ages);
  return age?.status === "fresh"
    ? [`The period may be incomplete: the data reaches only to ${latestInWords(age)}.`]
    : [];
}
