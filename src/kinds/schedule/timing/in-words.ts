import { DateTime, Info } from "luxon";
import { listOf } from "../../../core/text.ts";
import type { Timing } from "../schedule.ts";

const DAY_NAMES = Info.weekdays("long", { locale: "en-US" });
const ORDINALS = new Intl.PluralRules("en-US", { type: "ordinal" });
const SUFFIXES: Partial<Record<Intl.LDMLPluralRule, string>> = { one: "st", two: "nd", few: "rd" };

/** `every weekday at 09:00 (Europe/Berlin)`. */
export function timingInWords({ days, times, zone }: Timing): string {
  const hours = 24 / times.length;
  const isInterval = times.length > 3 && times.every((time, index) => time === index * hours * 60);
  if (isInterval && daysInWords(days) === "every day")
    return `every ${hours === 1 ? "hour" : `${hours} hours`} from 00:00 (${zone})`;
  const clocks = times.map((time) => DateTime.utc(2000).plus({ minutes: time }).toISOTime()?.slice(0, 5) ?? "");
  return `${daysInWords(days)} at ${listOf(clocks)} (${zone})`;
}

function daysInWords(days: Timing["days"]): string {
  if ("monthDay" in days) {
    const { monthDay } = days;
    const day = monthDay === "last" ? "last day" : `${monthDay}${SUFFIXES[ORDINALS.select(monthDay)] ?? "th"}`;
    return `on the ${day} of the month`;
  }
  if (days.weekdays.length === 7) return "every day";
  if (days.weekdays.join() === "1,2,3,4,5") return "every weekday";
  return `every ${listOf(days.weekdays.map((day) => DAY_NAMES[day - 1] ?? ""))}`;
}

export function slotInWords(slot: number, zone: string): string {
  return DateTime.fromMillis(slot, { zone, locale: "en-US" }).toFormat("ccc d LLL yyyy, HH:mm");
}
