import { DateTime } from "luxon";
import type { Settings } from "../config/settings.ts";
import { WEEKDAYS } from "../core/wall-time.ts";

type Calendar = Pick<Settings, "timeZone" | "weekStart">;

export interface Week {
  readonly from: DateTime;
  readonly until: DateTime;
}

/** The week that holds a day (`YYYY-MM-DD`) or an instant, by the settings' zone and first day. */
export function weekOf(when: string | number, { timeZone: zone, weekStart }: Calendar): Week {
  const time = typeof when === "string" ? DateTime.fromISO(when, { zone }) : DateTime.fromMillis(when, { zone });
  const from = time.minus({ days: (time.weekday - WEEKDAYS[weekStart] + 7) % 7 }).startOf("day");
  return { from, until: from.plus({ weeks: 1 }).startOf("day") };
}

/** The latest week that is over. */
export function lastWeek(now: number, calendar: Calendar): Week {
  return weekOf(weekOf(now, calendar).from.toMillis() - 1, calendar);
}

export function dayOf(time: DateTime): string {
  return time.toFormat("yyyy-MM-dd");
}
