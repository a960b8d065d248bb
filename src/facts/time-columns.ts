import { DateTime } from "luxon";
import { clockAt, DAY_MS, rulerFor } from "../../charts/calendar.ts";
import { stepsBetween } from "../../charts/chart.ts";
import { readTimes } from "../../charts/check/read-times.ts";
import { humanise } from "../../charts/labels.ts";
import type { PeriodFormat } from "../core/format-value.ts";
import type { Cell, Grain, ResultSet } from "../core/result-set.ts";

/** A column whose cells each stand for one period. */
export interface TimeColumn {
  readonly index: number;
  readonly format: PeriodFormat;
  /** One for each row. */
  readonly starts: readonly (DateTime | null)[];
}

const GRAINS: readonly Grain[] = ["year", "quarter", "month", "week", "day", "hour"];
const UNIT = /\b(hour|day|week|month|quarter|year)\b/gi;
const TRUNCATION = /(?:date_trunc\s*\(\s*'|'start of )(hour|day|week|month|quarter|year)'/gi;
/** A fact about a row, such as its latest order, or a period of some other calendar. */
const NO_AXIS = /\b(?:first|last|latest|earliest|min|max|since|end|ending|fiscal|fy)\b/i;
const YEAR = /year|jahr|\b(?:ann[ée]e|a[ñn]i?o)\b/i;
const PART_OF_YEAR =
  /\b(?:quarter|month|week|day|quartal|monat|woche|tag|trimestre|mois|semaine|jour|m[eê]s|semana|d[ií]a)\b/i;
const QUARTER = /^(?:(\d{4})[- ]?Q([1-4])|Q([1-4])[- ](\d{4}))$/i;

/** Those whose grain a spec stated or is plain from the cells, the column's name or the statement. */
export function timeColumnsOf(result: ResultSet, sql: string): TimeColumn[] {
  const { columns, types, formats, rows } = result;
  return columns.flatMap((name, index): TimeColumn[] => {
    const [type = "string", format = null] = [types[index], formats?.[index]];
    if (!types.some((other, at) => at !== index && other === "number")) return [];
    const cellsOf = () => rows.map((row) => row[index] ?? null);
    if (format?.style === "period")
      return [{ index, format, starts: mapOnce(cellsOf(), (cell) => wallClock(String(cell))) }];
    // Most columns are ruled out by their first value.
    const first = rows.find((row) => row[index] !== null)?.[index] ?? null;
    if (!readTimes({ name, type, format, cells: [withoutOffset(first)] })) return [];

    const [words, cells] = [humanise(name), cellsOf()];
    const walls = mapOnce(cells, withoutOffset);
    const times = NO_AXIS.test(words) ? null : readTimes({ name, type, format, cells: walls });
    if (!times?.grain) return [];
    const isSpelled = !cells.some((cell) => /^\d{4}-\d\d-\d\d/.test(String(cell)));
    const isLoneYear =
      YEAR.test(words) && !columns.some((other) => other !== name && PART_OF_YEAR.test(humanise(other)));
    const spelled = times.grain !== "year" || isLoneYear ? times.grain : null;
    const grain = isSpelled
      ? spelled
      : plainGrain(
          times.positions.filter((time) => time !== null),
          words,
          sql,
        );
    const starts = mapOnce(times.positions, clockAt);
    return grain ? [{ index, format: { style: "period", grain }, starts }] : [];
  });
}

/** Periods were cut on the session's clock, which an offset only names. */
function withoutOffset(cell: Cell): Cell {
  return typeof cell === "string" ? cell.replace(/(?<=:\d\d)(?:Z|[+-][\d:]+)$/, "") : cell;
}

/** A staged result has few periods among its many rows, and making a DateTime is slow. */
function mapOnce<Key, Value>(keys: readonly (Key | null)[], map: (key: Key) => Value): (Value | null)[] {
  const values = new Map([...new Set(keys)].map((key) => [key, key === null ? null : map(key)]));
  return keys.map((key) => values.get(key) ?? null);
}

/** A date, a timestamp or the start of a period such as `2025-Q3`, as a clock on the wall showed it, whatever its offset. */
export function wallClock(text: string): DateTime {
  const [, year, quarter, leadingQuarter, trailingYear] = QUARTER.exec(text) ?? [];
  if (year ?? trailingYear)
    return DateTime.utc(Number(year ?? trailingYear), Number(quarter ?? leadingQuarter) * 3 - 2, { locale: "en-US" });
  return DateTime.fromISO(text.slice(0, 19).replace(" ", "T").replace("/", "-"), { zone: "utc", locale: "en-US" });
}

function plainGrain(times: readonly number[], name: string, sql: string): Grain | null {
  const sorted = [...new Set(times)].sort((a, b) => a - b);
  const fits = (grain: Grain) => {
    const { measure, timeAt, period } = rulerFor(grain);
    const origin = grain === "week" ? Math.floor((sorted[0] ?? 0) / DAY_MS) * DAY_MS : 0;
    return sorted.every((time) => timeAt(measure(time)) === time && (measure(time) - origin) % period === 0);
  };
  const isStep = (grain: Grain) => {
    const { measure, period } = rulerFor(grain);
    const steps = stepsBetween(sorted.map(measure));
    return steps.length > 1 && steps.filter((step) => step === period).length * 2 >= steps.length;
  };
  const only = (text: string, pattern: RegExp) => {
    const [unit, other] = new Set([...text.matchAll(pattern)].map(([, found]) => found?.toLowerCase()));
    return GRAINS.find((grain) => grain === unit && other === undefined && fits(grain));
  };
  return GRAINS.find((grain) => fits(grain) && isStep(grain)) ?? only(name, UNIT) ?? only(sql, TRUNCATION) ?? null;
}
