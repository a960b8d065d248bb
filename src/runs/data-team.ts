import type { Settings } from "../config/settings.ts";
import { abilitiesOf } from "../core/abilities.ts";
import type { Place } from "./place.ts";

/** The channel that hears of trouble with what was asked in a place. A console's user has nobody to hear it. */
export function dataTeamFor({ platform }: Place, { oversight }: Settings): string | undefined {
  return abilitiesOf({ platform }).channels ? oversight.channel : undefined;
}
