import type { Stop } from "../agent/next-step.ts";
import type { PlatformName } from "../core/abilities.ts";
import { forgetConsoleBefore } from "../ledger/console.ts";
import { dropDecisionsBefore } from "../ledger/decisions.ts";
import { overdueDeliveries } from "../ledger/deliveries.ts";
import { dropDeleted } from "../ledger/deletions.ts";
import { dropFiles } from "../ledger/files.ts";
import { type IdleRun, idleRuns } from "../ledger/ownership.ts";
import { dropContent, dropPrefixes } from "../ledger/retention.ts";
import { runsPastWaiting } from "../ledger/runs.ts";
import { runsWithStraySteps } from "../ledger/steps.ts";
import { dropMemosBefore } from "../ledger/teams-memos.ts";
import { closeSteps } from "./close-steps.ts";
import { endRun, WAITED_TOO_LONG } from "./end-run.ts";
import { baseQueue, SHARED_QUEUE } from "./enqueue.ts";
import type { CoreServices, Services } from "./services.ts";
import { readRun, runsFrom } from "./stored-command.ts";

const MOST_AT_ONCE = 500;
/** Anything younger is probably in the queue already. */
const GRACE_MS = 2_000;
/** Jobs within one such span are merged, so a backlog does not breed jobs. */
const RING_SPAN_MS = 10_000;
/** What is not enqueued in this time is left to the next sweep. */
const RINGING_MS = 1_000;
/** A command sweeps its own queue, so a run idle there for this long has lost its command. */
const ABANDONED_AFTER_MS = 10_000;

const DAY_MS = 86_400_000;
/** Leaves the rest of a large backlog to the next pass, so that one pass never holds a shutdown up for long. */
const MOST_BATCHES = 25;

const ABANDONED: Stop = {
  reason: "stopped",
  message: "The command that asked this question exited before its answer.",
};

/** A sweep enqueues whatever the ledger says is unfinished and unattended. Any number of processes may sweep at once. */
export function createSweep(services: CoreServices, ownQueue: string): () => Promise<void> {
  const { ledger, enqueue } = services;
  const enqueued = new Set<string>();
  let span = 0;

  /** One at a time, and once in a span: enqueueing a whole backlog at every sweep would crowd out the work on it. */
  async function ringFor<Item>(
    items: readonly Item[],
    keyOf: (item: Item) => string,
    add: (item: Item) => void,
  ): Promise<void> {
    const deadline = performance.now() + RINGING_MS;
    for (const item of items.filter((each) => !enqueued.has(keyOf(each)))) {
      if (performance.now() > deadline) return;
      enqueued.add(keyOf(item));
      add(item);
      await enqueue.flush();
    }
  }

  return async () => {
    const present = Math.floor(services.now() / RING_SPAN_MS);
    if (present !== span) enqueued.clear();
    span = present;

    for (const run of await runsFrom(runsPastWaiting(ledger, MOST_AT_ONCE)))
      await endRun(run, WAITED_TOO_LONG, services);
    for (const run of await runsFrom(runsWithStraySteps(ledger, MOST_AT_ONCE))) await closeSteps(run, services);
    const idle = await idleRuns(ledger, MOST_AT_ONCE);
    const isOurs = ({ queue }: IdleRun) => [SHARED_QUEUE, ownQueue].includes(baseQueue(queue));
    for (const run of idle.filter((each) => !isOurs(each))) await closeIfAbandoned(run, services);
    await ringFor(
      idle.filter((run) => isOurs(run) && run.idleMs > GRACE_MS),
      ({ id, epoch }) => `${id} ${epoch}`,
      (run) => enqueue.run(run, `swept-${run.epoch}-${span}`, run.turn),
    );
    await ringFor(
      await overdueDeliveries<PlatformName>(ledger, GRACE_MS, MOST_AT_ONCE),
      ({ id }) => id,
      (owed) => enqueue.delivery(owed.id, owed, "final", `swept-${span}`),
    );
  };
}

async function closeIfAbandoned({ id, idleMs }: IdleRun, services: CoreServices): Promise<void> {
  const abandoned = idleMs - services.ledger.blindMs(ABANDONED_AFTER_MS) > ABANDONED_AFTER_MS;
  const run = abandoned ? await readRun(services.ledger, id) : null;
  if (run) await endRun(run, ABANDONED, services);
}

/** Drops the rows and transcripts of old runs. Who asked what, what ran, what was said and what it cost all stay. */
export async function applyRetention(services: Services<"settings" | "ledger" | "now">): Promise<void> {
  const { ledger, settings } = services;
  const cutoff = new Date(services.now() - settings.retentionDays * DAY_MS);
  let batches = 1;
  while ((await dropContent(ledger, cutoff)) && batches < MOST_BATCHES) batches++;
  await dropPrefixes(ledger, cutoff);
  await dropFiles(ledger, cutoff);
  await dropDecisionsBefore(ledger, cutoff);
  await dropDeleted(ledger);
  await dropMemosBefore(ledger, cutoff);
  await forgetConsoleBefore(ledger, cutoff);
}
