import { CONVENTIONS, type Notation } from "./conventions.ts";
import type { Reading } from "./numbers.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const MONTH = MONTHS.flatMap((name) => [name, name.slice(0, 3)]).join("|");
const TIME =
  /(?<lead>,? |T)\d{1,2}:\d\d(?<seconds>:\d\d)?(?<part>\.\d{1,9})?(?<half> ?[AP]M)?(?<zone> ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?$/i;

const year = (digits = "") => (digits.length === 4 ? "%Y" : "%y");
const month = (name = "") => (name.length === 3 ? "%b" : "%B");

/** Each gives a format for `strptime`, in which %1 and %2 are the day and the month in an order not yet known. */
const DAYS: readonly (readonly [RegExp, (parts: readonly string[]) => string])[] = [
  [/^\d{4}([-/.])\d\d?\1\d\d?$/, ([by]) => `%Y${by}%m${by}%d`],
  [/^(?:19|20)\d\d-\d\d$/, () => "%Y-%m"],
  [/^\d\d?([-/])\d\d?\1(\d{4}|\d\d)$/, ([by, digits]) => `%1${by}%2${by}${year(digits)}`],
  // With a short year, 1.2.10 is more likely a version.
  [/^(?:\d\d?\.\d\d?\.(\d{4})|\d\d\.\d\d\.\d\d)$/, ([digits]) => `%1.%2.${year(digits)}`],
  [
    new RegExp(String.raw`^\d\d?([ \-/])(${MONTH})(,? |[\-/])(\d{4}|\d\d)$`, "i"),
    ([by, name, then, digits]) => `%d${by}${month(name)}${then}${year(digits)}`,
  ],
  [new RegExp(String.raw`^(${MONTH}) \d\d?(,?) \d{4}$`, "i"), ([name, comma]) => `${month(name)} %d${comma} %Y`],
  [new RegExp(String.raw`^(${MONTH})([ \-])\d{4}$`, "i"), ([name, by]) => `${month(name)}${by}%Y`],
];

export interface WrittenDate {
  readonly text: string;
  readonly format: string;
  readonly type: "DATE" | "TIMESTAMP" | "TIMESTAMPTZ";
}

export function parseDate(text: string): WrittenDate | null {
  const { lead, seconds, part, half, zone } = TIME.exec(text)?.groups ?? {};
  const day = text.replace(TIME, "");
  const [format] = DAYS.flatMap(([pattern, formatOf]) => {
    const match = pattern.exec(day);
    return match ? formatOf(match.slice(1)) : [];
  });
  if (format === undefined) return null;
  if (lead === undefined) return { text, format, type: "DATE" };
  const time = [
    half ? "%I:%M" : "%H:%M",
    seconds && ":%S",
    part && ".%n",
    half?.replace(/\w+/, "%p"),
    zone?.replace(/[+-].+/, "%z"),
  ];
  return { text, format: format + lead + time.join(""), type: zone ? "TIMESTAMPTZ" : "TIMESTAMP" };
}

/** Only its heading tells a day such as 20241130 from a number. None unless all of `texts` are such days. */
export function compactDates(texts: readonly string[], heading: string): WrittenDate[] {
  const areDays =
    /(?:date|datum|fecha|\bday)$/i.test(heading) && texts.every((text) => /^(?:19|20)\d\d[01]\d[0-3]\d$/.test(text));
  return areDays ? texts.map((text) => ({ text, format: "%Y%m%d", type: "DATE" })) : [];
}

export const hasOpenOrder = ({ format }: WrittenDate) => format.startsWith("%1");

/** The readings that may fit a column of such dates. Each gives NULL for a value that it does not fit. */
export function dateReadings(dates: readonly WrittenDate[]): Reading[] {
  const types = new Set(dates.map(({ type }) => type));
  if (types.has("TIMESTAMPTZ") && types.size > 1) return [];
  const [type = "DATE"] = [...types].filter((each) => each !== "DATE");
  // Short years are tried first, since %Y would take 24 for the year 24.
  const formats = [...new Set(dates.map(({ format }) => format))].sort(
    (a, b) => Number(b.includes("%y")) - Number(a.includes("%y")),
  );
  const isIso = formats.every((format) => /^%Y-%m-%d(?:[ T]%H:%M:%S(?:\.%n)?(?:Z|%z)?)?$/.test(format));
  return CONVENTIONS.dates.slice(0, dates.some(hasOpenOrder) ? 2 : 1).map((convention) => ({
    convention,
    sql(column) {
      if (isIso) return `TRY_CAST(${column} AS ${type})`;
      const [first, second] = convention === "day-first" ? ["%d", "%m"] : ["%m", "%d"];
      const tries = formats.map(
        (format) => `CAST(try_strptime(${column}, '${format.replace("%1", first).replace("%2", second)}') AS ${type})`,
      );
      return `coalesce(${tries.join(", ")})`;
    },
  }));
}

/** `03/04/2024` is `3 April` if the day is first. */
export function dateMeaning(text: string, convention: Notation): string {
  const [first = 0, second = 0] = text.split(/\D/).map(Number);
  return convention === "day-first" ? `${first} ${MONTHS[second - 1]}` : `${MONTHS[first - 1]} ${second}`;
}
