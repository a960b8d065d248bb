import type { Filter } from "../../../facts/sql/filters.ts";
import { boundsOf, monthsOf, overlap, parsePeriod, type Period } from "../text/periods.ts";
import { wordsOfName } from "../text/vocabulary.ts";
import type { Column } from "./columns.ts";

/** When each row is, by one column of dates or by several such as `year` and `month`. */
export interface Timeline {
  readonly columns: readonly Column[];
  readonly periods: readonly (Period | null)[];
  /** The rows are about these times. Otherwise the time is a fact about the row, such as a date of birth. */
  readonly isAxis: boolean;
}

const ATTRIBUTE = /\b(?:first|last|latest|earliest|min|max|birth|hire|hired|signup|joined|since|updated|end|due)\b/;
const PARTS: readonly (readonly [RegExp, number, (value: number) => Period])[] = [
  [/\bmonth(?: num| number)?$/, 12, (month) => ({ months: monthsOf(month, 1) })],
  [/\b(?:quarter|qtr)$/, 4, (quarter) => ({ months: monthsOf(quarter, 3) })],
  [/\bhour(?: of day)?$/, 23, (hour) => ({ hour })],
];

export function timelinesOf(columns: readonly Column[]): Timeline[] {
  const singles = columns.flatMap((column) => {
    const periods = column.labels ? periodsOf(column) : null;
    const isAxis = !ATTRIBUTE.test(wordsOfName(column.name).join(" ")) && !column.origin.traits.includes("extreme");
    return periods ? [{ columns: [column], periods, isAxis }] : [];
  });
  const sample = (timeline: Timeline) => timeline.periods.find(Boolean);
  const years = singles.find((each) => each.isAxis && sample(each)?.year && !sample(each)?.months);
  const months = singles.find((each) => each.isAxis && sample(each)?.months && !sample(each)?.year);
  if (!years || !months) return singles;
  const periods = months.periods.map((period, row) => period && { ...period, year: years.periods[row]?.year });
  const merged = { columns: [...years.columns, ...months.columns], periods, isAxis: true };
  return [merged, ...singles.filter((each) => each !== years && each !== months)];
}

function periodsOf({ name, cells, format }: Column): (Period | null)[] | null {
  const words = wordsOfName(name).join(" ");
  if (/\b(?:id|code|zip|sku)$/.test(words)) return null;
  const part = PARTS.find(([pattern]) => pattern.test(words));
  const periods: (Period | null)[] = [];
  for (const cell of cells) {
    const text = String(cell).trim();
    const period = part && /^\d\d?$/.test(text) && Number(text) <= part[1] ? part[2](Number(text)) : parsePeriod(text);
    if (!period && cell !== null && !isTotalLabel(cell)) return null;
    periods.push(period);
  }
  if (!periods.some(Boolean)) return null;
  const all = (test: (period: Period) => boolean) => periods.every((period) => !period || test(period));
  const grain = format?.style === "period" ? format.grain : /\b(?:year|quarter|month)\b/.exec(words)?.[0];
  const startsMonths = (cells.length > 1 || grain !== undefined) && all(({ day, hour }) => day === 1 && !hour);
  if (!startsMonths || grain === "day" || grain === "week" || grain === "hour") return periods;
  const startsYears = (format?.style === "period" && format.fiscal) || all(({ months }) => months?.[0] === 1);
  const length = grain === "year" && startsYears ? 12 : grain === "quarter" ? 3 : 1;
  return periods.map((period) => {
    const first = period?.months?.[0] ?? 1;
    return period && { year: period.year, months: [first, first + length - 1] };
  });
}

export function isTotalLabel(cell: unknown): boolean {
  return typeof cell === "string" && /^\(?(?:(?:grand |sub ?)?totals?|overall|all(?: \w+s)?)\)?$/i.test(cell);
}

/** The rows in this period, or null where the timeline cannot tell. */
export function rowsDuring({ periods }: Timeline, period: Period): Set<number> | null {
  const sample = periods.find(Boolean);
  if (!sample || overlap(sample, period) === null) return null;
  const rows = new Set<number>();
  for (const [row, own] of periods.entries()) if (own && overlap(own, period)) rows.add(row);
  return rows;
}

export function periodOfFilter({ text, column, operator }: Filter): Period | null {
  const isAmount = /^\d+$/.test(text) && !/year|date/.test(column) && !["=", "==", "in", "between"].includes(operator);
  return isAmount || operator === "limit" ? null : parsePeriod(text.replace(/-?%$/, ""));
}

/** The first and last hour that a statement's dates let through, as `boundsOf` counts them. */
export function spanOf(filters: readonly Filter[]): readonly [number, number] {
  const [firsts, lasts]: [number[], number[]] = [[], []];
  for (const filter of filters) {
    const period = periodOfFilter(filter);
    if (!period?.year || ["<>", "!="].includes(filter.operator)) continue;
    const [first, last] = boundsOf(period);
    if (!filter.operator.startsWith("<")) firsts.push(first);
    if (!filter.operator.startsWith(">")) lasts.push(filter.operator === "<" ? first - 1 : last);
  }
  const span = [
    firsts.length > 0 ? Math.min(...firsts) : -Infinity,
    lasts.length > 0 ? Math.max(...lasts) : Infinity,
  ] as const;
  return span[0] <= span[1] ? span : [-Infinity, Infinity];
}
