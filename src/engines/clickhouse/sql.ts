import { DateTime } from "luxon";
import type { Grain } from "../../core/result-set.ts";
import { instantOf, type WallTime, wallTimeOf, WEEKDAYS } from "../../core/wall-time.ts";
import { type DatePart, type SqlWriter, STANDARD_SQL, timeText, type Typed } from "../sql-writer.ts";
import { enquote } from "../token.ts";
import { plainType, WALL_ZONE } from "./types.ts";

const PARTS: Record<DatePart, string> = {
  hour: "toHour",
  day_of_week: "toDayOfWeek",
  day_of_month: "toDayOfMonth",
  month: "toMonth",
  quarter: "toQuarter",
  year: "toYear",
};

const STARTS: Record<Grain, (local: string, weekday: number) => string> = {
  hour: (local) => `toStartOfHour(${local})`,
  day: (local) => `toDate32(${local})`,
  week: (local, weekday) => `subtractDays(toDate32(${local}), (toDayOfWeek(${local}) + ${7 - weekday}) % 7)`,
  month: (local) => `toStartOfMonth(toDate32(${local}))`,
  quarter: (local) => `toStartOfQuarter(toDate32(${local}))`,
  year: (local) => `toStartOfYear(toDate32(${local}))`,
};

const escaped = (text: string, mark: string) => enquote(text.replaceAll("\\", "\\\\"), mark);
const quote = (text: string) => escaped(text, "'");
const typeOf = ({ physical }: Typed) => plainType(physical ?? "");
const isDate = (value: Typed) => /^date(?:32)?$/.test(typeOf(value));
const isInstant = (value: Typed) => typeOf(value).startsWith("datetime");
const instant = (sql: string, zone: string) => `toDateTime64(${sql}, 6, ${quote(zone)})`;
const notTrue = (condition: string) => `(ifNull(${condition}, 0) = 0)`;
const settled = (sql: string) => `round(${sql}, 9)`;

const [FIRST_TIME, LAST_TIME] = [DateTime.utc(1900), DateTime.utc(2299, 12, 31)];
const inRange = (time: WallTime) => (time < FIRST_TIME ? FIRST_TIME : time > LAST_TIME ? LAST_TIME : time);

/** Every DateTime is an instant, so only text is read in the source's zone. Days are Date32, as a Date wraps before 1970. */
export const CLICKHOUSE_SQL: SqlWriter = {
  ...STANDARD_SQL,
  quoteName: (name) => escaped(name, '"'),
  quoteText: quote,
  nonFinite: (value) => (Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "(-inf)"),
  cast: (sql, type) => (type === "text" ? `toString(${sql})` : `toFloat64(${sql})`),
  unionDistinct: "UNION DISTINCT",
  notTrue,
  matches(sql, text, position, operand) {
    const pattern = `${position === "start" ? "" : "%"}${text.replace(/[\\%_]/g, "\\$&")}${position === "end" ? "" : "%"}`;
    return `${sql} LIKE ${operand(pattern)}`;
  },
  fold: (name) => name,
  // Widened directly, a Float32's 1.1 becomes 1.100000023841858.
  exact: (column) => (typeOf(column) === "float32" ? `toFloat64(toString(${column.sql}))` : column.sql),
  text: (value) => (typeOf(value) === "string" ? value.sql : `toString(${value.sql})`),
  lower: (sql) => `lowerUTF8(${sql})`,
  // A sum of 64-bit integers wraps round without a word. One of decimals does not, and floats stay floats.
  summed: (input) => `(${input}) + toDecimal128(0, 0)`,
  // A quotient of decimals is cut to the dividend's scale.
  fractional: (sql) => `toFloat64(${sql})`,
  // Floats round half to even, and are cut when cast straight to a decimal.
  round: (sql, decimals) => `round(toDecimal128(toString(round(${sql}, 12)), 12), ${decimals})`,
  percentile: (input, fraction) => `quantileExactInclusive(${fraction})(toFloat64(${input}))`,
  settled,
  same: (a, b) => `${a} IS NOT DISTINCT FROM ${b}`,
  amongEvenNull: (keys, columns, from) =>
    STANDARD_SQL.among([`toString(tuple(${keys.join(", ")}))`], [`toString(tuple(${columns.join(", ")}))`], from),
  absent: (keys, table, columns) => notTrue(STANDARD_SQL.among(keys, columns, table)),

  local(time, { timeZone, sourceTimeZone }) {
    if (time.type === "date") return `toDate32(${time.sql}${isDate(time) ? "" : `, ${quote(timeZone)}`})`;
    if (isDate(time)) return instant(time.sql, WALL_ZONE);
    const inZone = (zone: string) => `toTimeZone(${instant(time.sql, sourceTimeZone)}, ${quote(zone)})`;
    if (timeZone === "UTC") return inZone(WALL_ZONE);
    return `addSeconds(${inZone(WALL_ZONE)}, timeZoneOffset(${inZone(timeZone)}))`;
  },
  bound(time, operator, wall, zones) {
    const compare = (left: string, right: string) => [`${left} ${operator} ${right}`];
    const text = (moment: WallTime, type: "date" | "timestamp") => quote(timeText(inRange(moment), type));
    const local = CLICKHOUSE_SQL.local(time, zones, { from: null, to: null });
    if (time.type === "date" && !isInstant(time))
      return compare(isDate(time) ? time.sql : local, `toDate32(${text(wall, "date")})`);
    if (isDate(time)) return compare(local, text(wall, "timestamp"));
    const utc = wallTimeOf(instantOf(wall, zones.timeZone), "UTC");
    const stored = isInstant(time) ? time.sql : instant(time.sql, zones.sourceTimeZone);
    return compare(stored, instant(text(utc, "timestamp"), "UTC"));
  },
  truncate: (local, grain, weekStart) => STARTS[grain](local, WEEKDAYS[weekStart]),
  extract: (local, part) => `toInt32(${PARTS[part]}(${local}))`,
  elapsed: (local, unit) => `toInt64(${unit === "day" ? `toDate32(${local})` : instant(local, WALL_ZONE)})`,
  monthStart: (local, months) => `addMonths(${STARTS.month(local, 0)}, ${months})`,
  moveBack: (local, { unit, count }, type) =>
    `subtract${unit === "day" ? "Days" : "Months"}(${type === "date" ? `toDate32(${local})` : instant(local, WALL_ZONE)}, ${count})`,
  days: (first, last) => [
    'SELECT addDays("first", arrayJoin(range(greatest(ifNull(toInt32("last") - toInt32("first") + 1, 0), 0)))) AS "day"',
    `FROM (SELECT toDate32(${first}) AS "first", toDate32(${last}) AS "last")`,
  ],
};
