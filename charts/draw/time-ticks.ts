import type { DateTime } from "luxon";
import { formatPeriod } from "../../src/core/format-value.ts";
import { formatFiscal } from "../../src/core/fiscal-year.ts";
import type { Grain } from "../../src/core/result-set.ts";
import { clockAt, DAY_MS, HOUR_MS, rulerFor } from "../calendar.ts";
import { smallestStep, type TimeAxis } from "../chart.ts";

export interface Tick {
  /** In the axis's own units. */
  readonly value: number;
  readonly label: string;
  /** A second line, given on the first tick and where it changes: the year under a month. */
  readonly context?: string;
}

type Patterns = readonly [label: string, context?: string];

const PATTERNS: Record<Grain, Patterns> = {
  hour: ["HH:mm", "d LLL yyyy"],
  day: ["d LLL", "yyyy"],
  week: ["d LLL", "yyyy"],
  month: ["LLL", "yyyy"],
  quarter: ["'Q'q", "yyyy"],
  year: ["yyyy"],
};

const DATE_PARTS: Readonly<Record<string, Intl.DateTimeFormatOptions>> = {
  "d LLL yyyy": { day: "numeric", month: "short", year: "numeric" },
  "d LLL": { day: "numeric", month: "short" },
  LLL: { month: "short" },
};

const CLOCK_STEPS_MS = [
  ...[1, 10, 100].flatMap((count) => [count, count * 5]),
  ...[1, 2, 5, 15, 30].flatMap((count) => [count * 1_000, count * 60_000]),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
].sort((a, b) => a - b);
const DAY_STEPS = [1, 2, 3, 7, 14];
const MONTH_STEPS = [1, 2, 3, 6, ...[1, 2, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000].map((years) => years * 12)];
const MOST_TICKS = 16;

/** Ways to mark the axis, the most detailed first. The last is just its two ends. */
export function* timeTicks({ positions, grain, fiscal, language }: TimeAxis): Generator<Tick[]> {
  const times = [...new Set(positions)];
  const [start = 0, end = 0] = [times[0], times.at(-1)];
  const { measure } = rulerFor(grain);
  const format = (time: number, pattern: string) =>
    fiscal
      ? formatFiscal(clockAt(time), pattern.replace("yyyy", "'FY'yyyy"), fiscal)
      : inLanguage(clockAt(time), pattern, language);
  const ticksAt = (chosen: readonly number[], [label, context]: Patterns): Tick[] =>
    chosen
      .map((time) => ({
        value: measure(time),
        label: format(time, label),
        context: context && format(time, context),
      }))
      .map((tick, index, all) => (tick.context === all[index - 1]?.context ? { ...tick, context: undefined } : tick));

  if (grain && times.length <= MOST_TICKS) yield ticksAt(times, PATTERNS[grain]);
  if (grain && fiscal) {
    // Round months of the calendar start no fiscal period.
    for (let every = 2; every <= times.length; every *= 2)
      yield ticksAt(
        times.filter((_, at) => at % every === 0),
        PATTERNS[grain],
      );
    return;
  }

  const finest = smallestStep(times);
  for (const step of [...CLOCK_STEPS_MS, ...DAY_STEPS.map((days) => days * DAY_MS)]) {
    if (step < finest) continue;
    // Days count from the first one, so that weekly ticks fall on the data's own weekday.
    const origin = step < DAY_MS ? 0 : Math.ceil(start / DAY_MS) * DAY_MS;
    const chosen = multiplesWithin(start - origin, end - origin, step).map((offset) => origin + offset);
    if (chosen.length > 1) yield ticksAt(chosen, step < DAY_MS ? clockPatterns(chosen) : PATTERNS.day);
  }

  const calendar = rulerFor("month");
  for (const months of MONTH_STEPS) {
    const isPeriodic = grain === "quarter" || grain === "year";
    if (isPeriodic && months % rulerFor(grain).period !== 0) continue;
    const chosen = multiplesWithin(calendar.measure(start), calendar.measure(end), months)
      .map(calendar.timeAt)
      .filter((time) => time >= start);
    if (chosen.length > 1) yield ticksAt(chosen, PATTERNS[months >= 12 ? "year" : isPeriodic ? grain : "month"]);
  }
  yield ticksAt([...new Set([start, end])], grain ? PATTERNS[grain] : clockPatterns([start, end]));
}

function inLanguage(time: DateTime, pattern: string, language: string | undefined): string {
  if (!language) return time.toFormat(pattern);
  if (pattern === PATTERNS.quarter[0])
    return formatPeriod(time, { style: "period", grain: "quarter" }, language).slice(0, 2);
  const options = DATE_PARTS[pattern];
  return options
    ? time.toLocaleString(options, { locale: language, outputCalendar: "gregory" })
    : time.toFormat(pattern);
}

function clockPatterns(times: readonly number[]): Patterns {
  if (times.every((time) => time % 60_000 === 0)) return PATTERNS.hour;
  return [times.every((time) => time % 1_000 === 0) ? "HH:mm:ss" : "HH:mm:ss.SSS", PATTERNS.hour[1]];
}

function multiplesWithin(start: number, end: number, step: number): number[] {
  const first = Math.ceil(start / step);
  const length = Math.floor(end / step) - first + 1;
  return length > MOST_TICKS ? [] : Array.from({ length }, (_, index) => (first + index) * step);
}
