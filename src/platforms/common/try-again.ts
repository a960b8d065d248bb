import { setTimeout as sleep } from "node:timers/promises";
import type { Sent, SendFault } from "../../messages/platform.ts";

const USUAL_WAIT_MS = 500;
const LONGEST_WAIT_MS = 5_000;
/** A timer can fire just before the pause that it waits for is over. */
const TIMER_MARGIN_MS = 20;

/** Repeats a call after each of the waits, for as long as its outcome is worth another try. */
export async function tryAgain<Outcome>(
  waitsMs: readonly number[],
  call: () => Promise<Outcome>,
  isPassing: (outcome: Outcome) => boolean,
): Promise<Outcome> {
  let outcome = await call();
  for (const waitMs of waitsMs) {
    if (!isPassing(outcome)) break;
    await sleep(waitMs);
    outcome = await call();
  }
  return outcome;
}

/** No worker stands behind a reply to something that a person just did, so it gets one more try here. */
export async function tryTwice<Value>(
  call: () => Promise<Sent<Value>>,
  isPassing = ({ code }: SendFault) => code === "RETRY",
): Promise<Sent<Value>> {
  const sent = await call();
  if (sent.ok || !isPassing(sent)) return sent;
  await sleep(Math.min(sent.retryAfterMs ?? USUAL_WAIT_MS, LONGEST_WAIT_MS) + TIMER_MARGIN_MS);
  return call();
}
