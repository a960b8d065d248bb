import type { Stop } from "../agent/next-step.ts";
import { overdueDeliveries } from "../ledger/deliveries.ts";
import { type IdleRun, idleRuns } from "../ledger/ownership.ts";
import { runsPastWaiting } from "../ledger/runs.ts";
import { runsWithStraySteps } from "../ledger/steps.ts";
import { closeSteps } from "./close-steps.ts";
import { baseLane, SHARED_LANE } from "./doorbell.ts";
import { endRun, WAITED_TOO_LONG } from "./end-run.ts";
import type { PlatformName } from "./place.ts";
import type { Services } from "./services.ts";
import { readRun, runsFrom } from "./stored-command.ts";

const MOST_AT_ONCE = 500;
/** Anything younger is probably in the queue already. */
const GRACE_MS = 2_000;
/** Rings within one such span are merged, so a backlog does not breed jobs. */
const RING_SPAN_MS = 10_000;
/** What is not rung for in this time is left to the next sweep. */
const RINGING_MS = 1_000;
/** A command sweeps its own lane, so a run idle there for this long has lost its command. */
const ABANDONED_AFTER_MS = 10_000;

const ABANDONED: Stop = {
  reason: "stopped",
  message: "The command that asked this question exited before its answer.",
};

/** A sweep rings for whatever the ledger says is unfinished and unattended. Any number of processes may sweep at once. */
export function createSweep(services: Services, ownLane: string): () => Promise<void> {
  const { ledger, doorbell } = services;
  const rung = new Set<string>();
  let span = 0;

  /** One at a time, and once in a span: ringing a whole backlog at every sweep would crowd out the work on it. */
  async function ringFor<Item>(
    items: readonly Item[],
    keyOf: (item: Item) => string,
    ring: (item: Item) => void,
  ): Promise<void> {
    const deadline = performance.now() + RINGING_MS;
    for (const item of items.filter((each) => !rung.has(keyOf(each)))) {
      if (performance.now() > deadline) return;
      rung.add(keyOf(item));
      ring(item);
      await doorbell.quiet();
    }
  }

  return async () => {
    const present = Math.floor(services.now() / RING_SPAN_MS);
    if (present !== span) rung.clear();
    span = present;

    for (const run of await runsFrom(runsPastWaiting(ledger, MOST_AT_ONCE)))
      await endRun(run, WAITED_TOO_LONG, services);
    for (const run of await runsFrom(runsWithStraySteps(ledger, MOST_AT_ONCE))) await closeSteps(run, services);
    const idle = await idleRuns(ledger, MOST_AT_ONCE);
    const isOurs = ({ lane }: IdleRun) => [SHARED_LANE, ownLane].includes(baseLane(lane));
    for (const run of idle.filter((each) => !isOurs(each))) await closeIfAbandoned(run, services);
    await ringFor(
      idle.filter((run) => isOurs(run) && run.idleMs > GRACE_MS),
      ({ id, epoch }) => `${id} ${epoch}`,
      (run) => doorbell.run(run, `swept-${run.epoch}-${span}`, run.turn),
    );
    await ringFor(
      await overdueDeliveries<PlatformName>(ledger, GRACE_MS, MOST_AT_ONCE),
      ({ id }) => id,
      (owed) => doorbell.delivery(owed.id, owed, "final", `swept-${span}`),
    );
  };
}

async function closeIfAbandoned({ id, idleMs }: IdleRun, services: Services): Promise<void> {
  const abandoned = idleMs - services.ledger.blindMs(ABANDONED_AFTER_MS) > ABANDONED_AFTER_MS;
  const run = abandoned ? await readRun(services.ledger, id) : null;
  if (run) await endRun(run, ABANDONED, services);
}
