import type { Place } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";

/** Each takes a call to the platform, and someone is waiting. */
const MOST_LOOKED_UP = 20;

/** Tells whether anyone may read a channel, asking once for each. Where that is not known, it is taken to be private. */
export function openChannels({ surroundings }: Services<"surroundings">): (place: Place) => Promise<boolean> {
  const known = new Map<string, Promise<boolean>>();
  const isOpen = async (place: Place) => (await surroundings?.locate(place, null))?.open === true;
  return async (place) => {
    if (!known.has(place.channel) && known.size < MOST_LOOKED_UP) known.set(place.channel, isOpen(place));
    return known.get(place.channel) ?? false;
  };
}
