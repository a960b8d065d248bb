import { Info } from "luxon";

const MOST_REMEMBERED = 10_000;

const remembered = new Map<string, number>();

/** How many milliseconds a zone's clocks are ahead of UTC. Asking Intl costs more than all the rest of planning. */
export function offsetAt(timeZone: string, instant: number): number {
  const key = `${timeZone} ${instant}`;
  const offset = remembered.get(key) ?? Math.round(Info.normalizeZone(timeZone).offset(instant) * 60_000);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(key, offset);
  return offset;
}
