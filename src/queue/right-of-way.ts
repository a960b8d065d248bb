import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

/** This many at once means that they arrive faster than they are dealt with. */
const BACKED_UP = 3;
/** Jobs are slowed and never stopped, so a flood that goes on still gets its answers. */
const LONGEST_PAUSE_MS = 300;
const LOOK_EVERY_MS = 5;
/** More than a process can answer. Admission alone keeps up with it, but only for as long as few jobs start. */
const FLOOD = { events: 20, withinMs: 200 };

/**
 * A platform wants each event acknowledged within seconds, whereas a job can wait. So where one process does both, new
 * jobs start slowly for as long as events flood in or back up.
 */
export interface RightOfWay {
  goFirst<Value>(work: () => Promise<Value>): Promise<Value>;
  /** Resolves when a job may start, in order of arrival. */
  giveWay(): Promise<void>;
}

export function createRightOfWay(): RightOfWay {
  let inHand = 0;
  let arrivals: readonly number[] = [];
  let last = Promise.resolve();
  const isBackedUp = () =>
    inHand >= BACKED_UP || performance.now() - (arrivals.at(-FLOOD.events) ?? -Infinity) < FLOOD.withinMs;

  async function pause(): Promise<void> {
    const until = performance.now() + LONGEST_PAUSE_MS;
    // Events that are waiting to be read are counted only after a turn of the event loop.
    await nextTurn();
    while (isBackedUp() && performance.now() < until) await sleep(LOOK_EVERY_MS);
  }

  return {
    async goFirst(work) {
      inHand += 1;
      arrivals = [...arrivals, performance.now()].slice(-FLOOD.events);
      try {
        return await work();
      } finally {
        inHand -= 1;
      }
    },
    giveWay: () => (last = last.then(pause)),
  };
}
