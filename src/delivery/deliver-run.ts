import { abilitiesOf } from "../core/abilities.ts";
import { backOffMs } from "../core/back-off.ts";
import { accept, refuse } from "../core/refusal.ts";
import {
  type DeliveryRow,
  extendDelivery,
  type LeasedDelivery,
  leaseDelivery,
  releaseDelivery,
  reopenDelivery,
  saveDelivery,
} from "../ledger/deliveries.ts";
import { LedgerOutage, patient } from "../ledger/outage.ts";
import { findRun } from "../ledger/runs.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Outbox, SendFault, Sent } from "../messages/platform.ts";
import type { Job } from "../runs/job.ts";
import type { Services } from "../runs/services.ts";
import { loadRun, type StoredRun } from "../runs/stored-run.ts";
import { clearUp, deleteStrays } from "./clear-up.ts";
import { type Deliverable, type Delivery, isAwaited, type Round, tell, upcast } from "./round.ts";
import { sendProgress } from "./send-progress.ts";
import { sendWithdrawal } from "./send-withdrawal.ts";

const BACK_OFF = { firstMs: 500, longestMs: 60_000 };
const THROWS_BEFORE_GIVING_UP = 3;
const GIVE_UP_AFTER_MS = 24 * 3_600_000;
/** How late a call with no known outcome is taken to be able to arrive. */
const LATEST_ARRIVAL_LEASES = 2;

export interface Sender {
  readonly services: Services;
  readonly outbox: Outbox;
  readonly leaseMs: number;
  readonly kindOf: (job: Job) => Deliverable;
}

type Reached = Partial<Pick<DeliveryRow<Delivery>, "deliveredSeq" | "settled" | "problem">> & {
  readonly waitMs?: number;
};

/**
 * Brings a run's message up to date, going round again for as long as the run moves on meanwhile. Only the holder of
 * the lease sends, so an older state never overwrites a newer. Returns how long to wait before another try, or 0.
 */
export async function deliverRun(runId: string, sender: Sender): Promise<number> {
  const { ledger } = sender.services;
  for (;;) {
    const lease = await leaseDelivery<Delivery>(ledger, runId, sender.leaseMs);
    const stored = lease && (await loadRun(ledger, runId));
    if (!lease || !stored) return 0;

    const reached = await goRound(lease, stored, sender);
    if (!reached) continue;
    const { settled, waitMs = 0 } = reached;
    if (settled) return 0;
    // Whoever enqueued it while the lease was held has gone away, trusting its holder to look again.
    const latest = await findRun(ledger, runId);
    const movedOn = latest && latest.lastSeq > stored.run.lastSeq;
    const comesLater = waitMs > 0 || !abilitiesOf(stored.run.command.place).answersInPlace;
    if (!movedOn || (comesLater && latest.state !== "ended")) return waitMs;
  }
}

/**
 * Sends the last word of a run that this worker has just ended, without reading it back. `heard` is whether the worker
 * marked the question, if it knows. Null once nothing more is owed, and else how soon `deliverRun` is due.
 */
export async function deliverEnded(
  stored: StoredRun,
  heard: boolean | undefined,
  sender: Sender,
): Promise<number | null> {
  const lease = await leaseDelivery<Delivery>(sender.services.ledger, stored.run.id, sender.leaseMs, stored.run);
  if (!lease) return 0;
  const progress = { ...lease.progress, heard: lease.progress.heard || heard };
  const reached = await goRound({ ...lease, progress }, stored, sender);
  return reached?.settled ? null : (reached?.waitMs ?? 0);
}

/** Shows the progress of a run that this worker owns, without reading it back. Null once it is current, and else how long to wait. */
export async function deliverLive(stored: StoredRun, sender: Sender): Promise<number | null> {
  const { ledger, enqueue } = sender.services;
  const { id, epoch, command } = stored.run;
  const lease = await leaseDelivery<Delivery>(ledger, id, sender.leaseMs, stored.run);
  if (!lease) return 0;
  const reached = await goRound(lease, stored, sender);
  // The job of whoever stopped the run meanwhile has gone away, trusting the holder of the lease to look again.
  if ((await findRun(ledger, id))?.epoch !== epoch)
    enqueue.delivery(id, command.place, "final", `after-${lease.epoch}`);
  return reached ? (reached.waitMs ?? null) : 0;
}

/** Does one round and gives up the lease. Null where the round must be done again. */
async function goRound(lease: LeasedDelivery<Delivery>, stored: StoredRun, sender: Sender): Promise<Reached | null> {
  const { progress, ...reached } = await holding(lease, stored, sender);
  const session = patient(sender.services.ledger, AbortSignal.timeout(Math.ceil(sender.leaseMs)));
  const release = await releaseDelivery(session, { ...lease, ...reached, progress }, reached.waitMs ?? 0);
  // A worker that stalled and was overtaken may just have sent something stale.
  if (release === "lost") await reopenDelivery(session, lease.id);
  return release === "released" ? reached : null;
}

async function holding(lease: LeasedDelivery<Delivery>, stored: StoredRun, sender: Sender) {
  const { services, outbox, leaseMs } = sender;
  const log = services.log.child({ runId: lease.id });
  let progress = upcast(lease.progress, stored);
  const note = (change: Delivery) => void (progress = { ...progress, ...change });
  const save = (change: Delivery) => {
    note(change);
    return saveDelivery(services.ledger, lease, progress);
  };
  if (lease.takenOver) note({ unsureAt: services.now(), heard: stored.run.state === "ended" || progress.heard });
  const extend = () => extendDelivery(services.ledger, lease, leaseMs).catch((err: unknown) => log.debug({ err }));
  const kind = sender.kindOf(stored.run.command.job);
  const round = {
    stored,
    kind,
    services,
    outbox,
    log,
    note,
    save,
    delivery: () => progress,
    now: () => services.now(),
  };
  const heartbeat = setInterval(() => void extend(), leaseMs / 3);
  const since = Date.now();
  try {
    const reached = await send(round, lease, sender).catch((error: unknown) => afterThrow(error, round));
    if (stored.run.state === "ended") {
      const outcome = reached.settled ? (reached.problem ? "refused" : "delivered") : "retried";
      services.observer?.sent(outcome, stored.run.command.place.platform);
      services.tracer?.delivered(stored.run, { since, outcome });
    } else if (progress.faults || progress.showing !== lease.progress.showing) {
      services.tracer?.delivered(stored.run, { since, outcome: progress.faults ? "retried" : "delivered" });
    }
    return { ...reached, progress };
  } finally {
    clearInterval(heartbeat);
  }
}

async function send(round: Round, lease: LeasedDelivery<Delivery>, { leaseMs }: Sender): Promise<Reached> {
  const { run } = round.stored;
  if (run.state !== "ended") {
    const shown = await sendProgress(round);
    if (!shown.ok) return afterFault(shown, round);
    round.note({ faults: 0 });
    return shown.value > 0 ? { waitMs: shown.value } : { deliveredSeq: run.lastSeq };
  }

  const sent = lease.deliveredSeq < run.lastSeq ? await sendOutcome(round) : accept(lease.problem);
  if (!sent.ok) return afterFault(sent, round);
  // A call that arrives late could double a post or undo an edit, so all is gone over once more when none can.
  const unsureMs = () => (round.delivery().unsureAt ?? 0) + LATEST_ARRIVAL_LEASES * leaseMs - round.now();
  const delivered = unsureMs() > 0 ? {} : { deliveredSeq: run.lastSeq, problem: sent.value };
  const cleared = await clearUp(round);
  const done = cleared.ok && unsureMs() <= 0 ? await deleteStrays(round) : cleared;
  if (!done.ok) return { ...delivered, ...afterFault(done, round) };
  round.note({ faults: 0 });
  if (unsureMs() > 0) return { ...delivered, waitMs: Math.max(1, unsureMs()) };
  if (sent.value) round.log.warn({ problem: sent.value }, "The answer did not reach its thread");
  else round.log.info("Answer delivered");
  return { deliveredSeq: run.lastSeq, settled: true, problem: sent.value };
}

async function sendOutcome(round: Round): Promise<Sent<string | null>> {
  const { run, state } = round.stored;
  if (run.withdrawn) return sendWithdrawal(round);
  // With its question gone, a first reply would stand alone in the channel.
  if (state.ending?.stopReason === "question-deleted" && round.delivery().posts?.thread === undefined)
    return accept(null);
  return round.kind.deliver(run.command.job, round);
}

function afterFault(fault: SendFault, round: Round): Reached {
  const { run } = round.stored;
  const { faults = 0 } = round.delivery();
  round.note({ faults: faults + 1 });
  const owedSince = Date.parse(round.stored.state.events.at(-1)?.at ?? "");
  if (run.endedAt && round.now() - owedSince > GIVE_UP_AFTER_MS) {
    return { settled: true, problem: `Not delivered after a day of trying: ${fault.message}` };
  }
  const waitMs = backOffMs(BACK_OFF, faults, fault.retryAfterMs);
  round.log[run.endedAt ? "warn" : "debug"]({ reason: fault.message, waitMs }, "Delivery will be tried again");
  return { waitMs: Math.max(1, waitMs) };
}

/** A fault of Footnote's own will not pass by waiting, and must not leave the asker waiting for ever. */
async function afterThrow(err: unknown, round: Round): Promise<Reached> {
  if (err instanceof LedgerOutage) throw err;
  const { run } = round.stored;
  round.log.error({ err }, "The message could not be made");
  const message = `Something went wrong inside Footnote as it wrote this up. The log has the details under ${run.id}.`;
  const { faults = 0 } = round.delivery();
  if (run.state !== "ended" || faults < THROWS_BEFORE_GIVING_UP) return afterFault(refuse("RETRY", message), round);
  const told = isAwaited(round) ? await tell(round, "thread", run.command.place, plainMessage(message)) : accept(null);
  const done = told.ok || told.code === "REFUSED" ? await clearUp(round) : told;
  if (!done.ok) return afterFault(done, round);
  return { settled: true, problem: message };
}
