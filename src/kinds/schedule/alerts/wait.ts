import { type DataAge, shortOf } from "../../../semantic/freshness/data-age.ts";
import type { AlertMemory } from "../schedule.ts";
import type { Judgement } from "./judge.ts";

const HOUR_MS = 3_600_000;
/** A load that is a little late is not worth a message. */
const SILENT_FOR_MS = 3 * HOUR_MS;
const RECHECKS = { everyMs: HOUR_MS, forMs: 24 * HOUR_MS };

/** A judgement without the periods whose data may not all have arrived. Null where that leaves none. */
export function arrivedPart(judgement: Judgement): Judgement | null {
  const { freshness = [] } = judgement.read;
  if (freshness.some(({ measured, status }) => measured && status === "unknown")) return null;
  const verdicts = [...judgement.earlier, judgement.latest].filter(({ period }) => !shortOf(period.to, freshness));
  const latest = verdicts.at(-1);
  return latest ? { ...judgement, latest, earlier: verdicts.slice(0, -1) } : null;
}

/** Where a wait stands now. Absent where the data is no later than expected, and the next check will do. */
export function waitOf(
  ages: readonly DataAge[],
  remembered: AlertMemory | null,
  now: string,
  asked: boolean,
): AlertMemory["waiting"] {
  if (ages.every(({ measured, status }) => !measured || status === "fresh")) return undefined;
  const { since = now, told = false } = remembered?.waiting ?? {};
  return { since, told: told || asked || Date.parse(now) - Date.parse(since) >= SILENT_FOR_MS };
}

/** When a waiting alert looks again, ahead of its timing. */
export function recheckAt(memory: AlertMemory | null, now: number): number {
  const isRecent = memory?.waiting && now - Date.parse(memory.waiting.since) < RECHECKS.forMs;
  return isRecent ? now + RECHECKS.everyMs : Infinity;
}
