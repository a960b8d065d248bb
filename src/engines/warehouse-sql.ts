import { instantOf, wallTimeOf } from "../core/wall-time.ts";
import type { ProfileCount } from "./engine.ts";
import { type DatePart, type SqlWriter, type StoredTime, timeText, type Zones } from "./sql-writer.ts";

export type Storage = "instant" | "wall" | "date" | "unknown";

/** How a warehouse spells the few things from which its handling of zones is built. Zones come quoted. */
export interface TimeSpellings {
  quote(this: void, text: string): string;
  storageOf(time: StoredTime): Storage;
  /** The name of its timestamp without a zone. */
  readonly wallType: string;
  /** An instant as a wall time. */
  shown(instant: string, zone: string): string;
  moved(wall: string, from: string, to: string): string;
  /** A value of any type of time, or ISO text, as one that casts to the session's wall time. */
  inSession(value: string): string;
  isInstant(value: string): string;
  /** A literal for an instant, from its wall time in UTC. */
  instant(utc: string): string;
}

/** A column of a known type is compared as stored, so that the warehouse can skip the partitions outside the period. */
export function timeSql(spell: TimeSpellings): Pick<SqlWriter, "local" | "bound"> {
  const { quote, wallType } = spell;

  function local(time: StoredTime, { timeZone, sourceTimeZone }: Zones): string {
    const storage = spell.storageOf(time);
    const isLiteral = /^'[\d-]+'$/.test(time.sql);
    const value = storage === "unknown" && !isLiteral ? spell.inSession(time.sql) : time.sql;
    const own = storage === "instant" ? spell.shown(value, quote(timeZone)) : value;
    if (time.type === "date") return storage === "date" ? own : `CAST(${own} AS DATE)`;
    if (storage === "instant") return own;
    const wall = storage === "wall" ? own : `CAST(${own} AS ${wallType})`;
    if (storage === "date" || timeZone === sourceTimeZone) return wall;
    const stored = storage === "wall" ? wall : `CAST(${time.sql} AS ${wallType})`;
    const moved = spell.moved(stored, quote(sourceTimeZone), quote(timeZone));
    return storage === "wall" ? moved : `CASE WHEN ${spell.isInstant(time.sql)} THEN ${wall} ELSE ${moved} END`;
  }

  return {
    local,
    bound(time, operator, given, zones) {
      const storage = spell.storageOf(time);
      const wall = time.type === "date" ? given.startOf("day") : given;
      const instant = instantOf(wall, zones.timeZone);
      const typed = (at: typeof wall, type: StoredTime["type"]) =>
        `CAST('${timeText(at, type)}' AS ${type === "date" ? "DATE" : wallType})`;
      const compare = (literal: string, value = time.sql) => [`${value} ${operator} ${literal}`];
      if (storage === "instant") return compare(spell.instant(timeText(wallTimeOf(instant, "UTC"), "timestamp")));
      if (storage !== "wall") return compare(typed(wall, time.type), local(time, zones));
      const isMoved = time.type === "timestamp" && zones.timeZone !== zones.sourceTimeZone;
      return compare(typed(isMoved ? wallTimeOf(instant, zones.sourceTimeZone) : wall, "timestamp"));
    },
  };
}

export const dateOf = (local: string): string => `CAST(${local} AS DATE)`;

export const partName = (part: Exclude<DatePart, "day_of_week">): string =>
  part === "day_of_month" ? "DAY" : part.toUpperCase();

/** Both warehouses read a backslash in a string as an escape. */
export function escaped(text: string, quote: string): string {
  const body = text.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`);
  return quote + body.replaceAll("\n", "\\n").replaceAll("\r", "\\r") + quote;
}

const CONTROLS: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

export function unescaped(text: string): string {
  return text.replace(/\\([0-7]{3}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g, (_, body: string) => {
    if (body.length === 1) return CONTROLS[body] ?? body;
    const codePoint = /^\d/.test(body) ? Number.parseInt(body, 8) : Number.parseInt(body.slice(1), 16);
    return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : "\ufffd";
  });
}

/** `matches` tests the whole of the column's text against a pattern. */
export function profileCountsOf(
  column: string,
  type: string | null | undefined,
  matches: (pattern: string) => string,
): Partial<Record<ProfileCount, string>> {
  if (!type) return {};
  const where = (condition: string) => `COUNT(CASE WHEN ${condition} THEN 1 END)`;
  const distinct = `COUNT(DISTINCT ${column})`;
  if (type === "number") return { distinct, zeros: where(`${column} = 0`), negatives: where(`${column} < 0`) };
  if (type !== "string") return { distinct };
  const [date, number] = [matches("[0-9]{4}-[0-9]{2}-[0-9]{2}.*"), matches("-?[0-9]+([.][0-9]+)?")];
  return {
    distinct,
    empty: where(`TRIM(${column}) = ''`),
    like_email: where(matches("[^@ ]+@[^@ ]+[.][^@ ]+")),
    like_phone: where(`${matches("[+(0-9][-0-9 ().]{5,22}[0-9]")} AND NOT ${date} AND NOT ${number}`),
    like_number: where(number),
    like_date: where(date),
  };
}
