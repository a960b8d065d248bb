import { DateTime } from "luxon";
import { SetupError } from "../core/setup-error.ts";
import { inert } from "../platforms/terminal/render.ts";

export interface DayOptions {
  readonly since?: string;
  readonly until?: string;
}

/** From the start of the day `--since` to the end of the day `--until`, on the clocks of the settings' zone. */
export function spanOf({ since, until }: DayOptions, zone: string): { from?: Date; until?: Date } {
  function dayOf(flag: string, text: string): DateTime {
    const day = DateTime.fromFormat(text, "yyyy-MM-dd", { zone });
    if (!day.isValid) throw new SetupError(`${flag} takes a day as YYYY-MM-DD, and ${inert(text)} is not one.`);
    return day;
  }
  const from = since === undefined ? undefined : dayOf("--since", since).toJSDate();
  const end = until === undefined ? undefined : dayOf("--until", until).plus({ days: 1 }).toJSDate();
  if (from && end && from >= end) throw new SetupError("--since is later than --until. Swap them.");
  return { from, until: end };
}
