import fc from "fast-check";
import { DateTime } from "luxon";
import type { Cell, ResultSet } from "../../src/core/result-set.ts";
import type { PlannedQuery } from "../../src/semantic/plan-query.ts";
import { spanOf } from "../../src/reader/meaning/dates.ts";
import type { Reading } from "../../src/reader/reading.ts";
import { wallTimeOf } from "../../src/semantic/spec/periods.ts";

const LABELS = [
  ["Germany", "France", "Online", "Area 51", "42", "2024", "3.5 mm", "50% off", "$100", "Q3", "May", "Total", "東京"],
  ["{Revenue}", "a}b", "{", "[x]", 'say "hi"', "a, b", "(open", "shut)", "a=b", "It's", "'x'", "St. Louis", "No. 1"],
  [
    "Highest",
    "Lowest",
    "Most",
    "Other",
    "None",
    "Up",
    "A",
    "first",
    "rose 20%",
    "twice",
    "null",
    "Revenue",
    "<!channel>",
    "line\nbreak",
    " padded ",
    "",
    "x".repeat(300),
    null,
  ],
].flat();

const amounts = fc.oneof(
  fc.constant(fc.integer({ min: 1, max: 1_000_000 })),
  fc.constant(fc.integer({ min: 0, max: 2 })),
  fc.constant(fc.option(fc.integer({ min: -50, max: 50 }), { freq: 4 })),
  fc.constant(fc.constantFrom<Cell>("12345678901234567890.12", "0.0001", 0, 7.25, null, "NaN")),
);

const labels = fc.oneof(
  { weight: 8, arbitrary: fc.shuffledSubarray(LABELS, { maxLength: 5 }) },
  { weight: 1, arbitrary: fc.constant(Array.from({ length: 500 }, (_, at) => `Item ${at}`)) },
);

/** Results with the columns, the order and the limit that the planned query would give, and awkward cells. */
export function awkwardResults(reading: Reading, { columns, spec }: PlannedQuery, now: Date): fc.Arbitrary<ResultSet> {
  const { groups, figures, ranking, time } = reading;
  return fc.tuple(labels, labels, amounts, fc.nat(14), fc.nat(2)).chain(([first, second, amount, periods, lag]) => {
    const members = groups.map(({ column, identity }, at) =>
      (at === 0 ? first : second)
        .slice(0, groups.length > 1 || time ? 9 : 500)
        .map((label, id) => ({ [column]: label, ...(identity && { [identity]: id }) })),
    );
    const times = time ? [timesOf(reading, now, periods, lag).map((cell) => ({ [time.column]: cell }))] : [];
    const keys = [...times, ...members].reduce<Record<string, Cell>[]>(
      (all, axis) => all.flatMap((before) => axis.map((each) => ({ ...before, ...each }))),
      [{}],
    );
    const size = keys.length * figures.length * 2;
    return fc.array(amount, { minLength: size, maxLength: size }).map((cells) => {
      const pool = [...cells];
      const rows = keys.map((key) => ({ ...key }));
      for (const { column, earlier, change, share } of figures) {
        for (const row of rows) {
          const [value = null, before = null] = pool.splice(0, 2);
          row[column] = value;
          if (earlier && change)
            Object.assign(row, {
              [earlier]: before,
              [change]: quotient(Number(value) - Number(before), before, value),
            });
        }
        const peers = (row: Record<string, Cell>) =>
          rows.filter((other) => !time || other[time.column] === row[time.column]);
        if (share)
          for (const row of rows)
            row[share] = quotient(
              Number(row[column]),
              peers(row).reduce((sum, other) => sum + Number(other[column]), 0),
              row[column],
            );
      }
      const score = (row: Record<string, Cell>) => {
        const value = row[figures[0]?.column ?? ""];
        return value === null || value === "NaN"
          ? Number.MAX_VALUE
          : Number(value) * (ranking?.direction === "lowest" ? 1 : -1);
      };
      const sorted = time && !ranking?.ofTime ? rows : rows.toSorted((a, b) => score(a) - score(b));
      return {
        columns: columns.map(({ name }) => name),
        types: columns.map(({ type }) => type),
        formats: columns.map(({ format }) => format),
        rows: sorted.slice(0, spec.limit).map((row) => columns.map(({ name }) => row[name] ?? null)),
      };
    });
  });
}

function quotient(above: number, below: Cell, needed: Cell | undefined): Cell {
  const value = above / Number(below);
  return needed !== null && Number.isFinite(value) ? value : null;
}

/** The last `count` periods of the dates asked for, stopping `lag` short of their end. */
function timesOf({ time, period }: Reading, now: Date, count: number, lag: number): Cell[] {
  if (!time?.grain) return Array.from({ length: Math.min(count, 7) }, (_, at) => at + 1);
  const { grain } = time;
  const calendar = { now: wallTimeOf(now.getTime(), "UTC"), timeZone: "UTC", weekStart: "monday" } as const;
  const span = spanOf(period, calendar);
  const end = DateTime.min(calendar.now, span?.to?.minus({ second: 1 }) ?? calendar.now).startOf(grain);
  return Array.from({ length: count }, (_, at) => end.minus({ [grain]: count - 1 - at + lag }))
    .filter((start) => !span?.from || start.plus({ [grain]: 1 }) > span.from)
    .filter((start) => period?.kind !== "each" || period.names.includes(String(start.year)))
    .map((start) => start.toFormat(grain === "hour" ? "yyyy-MM-dd'T'HH:mm:ss" : "yyyy-MM-dd"));
}
