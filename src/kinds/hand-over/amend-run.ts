import { isConfidential } from "../../access/audience.ts";
import { predatesAnyPolicies } from "../../access/history.ts";
import { cappedBy, rightsOf } from "../../access/rights.ts";
import { readsCovered } from "../../agent/conclude.ts";
import type { HandOverEvent } from "../../agent/hand-over-events.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { accept, type Outcome, type Refusal, refuse } from "../../core/refusal.ts";
import { annotateRun, lockRun } from "../../ledger/annotations.ts";
import { insertRun } from "../../ledger/runs.ts";
import type { Session } from "../../ledger/session.ts";
import { answerOf } from "../../runs/answer.ts";
import { type Command, newRunId } from "../../runs/command.ts";
import { baseQueue, handOverQueue } from "../../runs/enqueue.ts";
import { awaitsAutoRun, grantOf, outcomeOf } from "../../runs/grant-state.ts";
import type { HandOverJob } from "../../runs/job.ts";
import { askerKey, workspaceKey } from "../../runs/place.ts";
import { viewerOf } from "../../runs/reading/viewer.ts";
import type { Config, Services } from "../../runs/services.ts";
import { toStored } from "../../runs/stored-command.ts";
import { asPastRun, loadRun, loadState, type StoredRun } from "../../runs/stored-run.ts";
import { HAND_OVER_LIMITS } from "../../sources/source.ts";

export interface Amendment {
  /** The id that a hand-over gets, if the event starts one. */
  readonly handOver: string;
  /** The run as it stands, with nobody else able to add to it. */
  readonly stored: StoredRun;
  /** Its files go to the asker alone, by its own audience or by what has changed since. */
  readonly confidential: boolean;
  /** False once retention has dropped them. */
  readonly hasRows: boolean;
}

/**
 * Decides something about a run that has ended, and records it, all under the run's lock: of any number who try at
 * once, each sees what those before them did. An approval or a download is admitted in the same transaction.
 */
export async function amendRun(
  loaded: StoredRun,
  { services, queue, shared = false }: { services: Services; queue: string; shared?: boolean },
  decide: (amendment: Amendment) => HandOverEvent | Refusal,
): Promise<Outcome<null>> {
  const { run } = loaded;
  if (run.state !== "ended") return refuse("NOT_ENDED", "That run has not ended yet.");
  const handOver = newRunId();
  const confidential = isConfidentialNow(loaded, shared, services);
  const hasRows = Boolean(answerOf(loaded.state).shown?.result);
  const done = await services.ledger.transaction(async (transaction) => {
    await lockRun(transaction, run.id);
    const stored = { run, state: await loadState(transaction, run.id, "facts") };
    if (eventsOf(stored.state, "retracted").length + eventsOf(stored.state, "erased").length > 0)
      return refuse("WITHDRAWN", "An admin has taken that answer back.");
    const event = decide({ handOver, stored, confidential, hasRows });
    if ("ok" in event) return event;
    await annotateRun(transaction, run.id, { ...event, at: new Date(services.now()).toISOString() });
    const starts = event.type === "approved" || event.type === "download-asked";
    const started = starts ? await admitHandOver(transaction, event, { stored, confidential, queue }, services) : null;
    return accept({ started, type: event.type, seq: stored.state.events.length + 1 });
  });
  if (!done.ok) return done;
  const { started, type, seq } = done.value;
  services.log.info({ runId: run.id, event: type, handOver: started?.id }, "Run amended");
  services.enqueue.delivery(run.id, run.command.place, "final", `amended-${seq}`);
  if (started) services.enqueue.run(started, "admitted");
  return accept(null);
}

/** Since the answer, its channel may have been shared, its source made private, or a policy added. */
function isConfidentialNow(stored: StoredRun, shared: boolean, services: Config): boolean {
  const { place, asker, source, consented = false } = stored.run.command;
  const settings = services.sources.get(source)?.settings;
  if (!settings || stored.state.ending?.audience === "asker") return true;
  const unvetted = predatesAnyPolicies(viewerOf(asker, source, services), asPastRun(stored));
  // Consent was to posting a digest, and not the rows behind it.
  const isRestricted = consented && readsCovered(stored.run.command, stored.state);
  const here = { ...place, shared: place.shared || shared };
  const isOtherConfidential = stored.state.otherSources.some((use) => {
    const other = services.sources.get(use.source)?.settings;
    return !other || isConfidential({ ...other, private: other.private || unvetted || use.covered }, here);
  });
  return (
    isOtherConfidential || isConfidential({ ...settings, private: settings.private || unvetted || isRestricted }, here)
  );
}

/** A hand-over is a run, so it is owned, resumed, stopped and delivered like one. It holds no thread up. */
async function admitHandOver(
  transaction: Session,
  event: Extract<HandOverEvent, { type: "approved" | "download-asked" }>,
  { stored: parent, confidential, ...from }: Pick<Amendment, "stored" | "confidential"> & { queue: string },
  services: Services<"settings" | "versionTag" | "now">,
): Promise<{ id: string; queue: string }> {
  const id = event.handOver;
  const { rows, queue, recipientId } =
    event.type === "approved"
      ? { rows: "full" as const, queue: handOverQueue(from.queue) }
      : { rows: "download" as const, queue: from.queue, recipientId: event.by.id };
  const asked = parent.run.command;
  const { place, asker, ceilings } = asked;
  const command: Command = {
    ...asked,
    job: { kind: "hand-over", of: parent.run.id, rows, recipientId, at: new Date(services.now()).toISOString() },
    rights: cappedBy(asked.cap, rightsOf(asker, services.settings.groups)),
    confidential,
    consented: undefined,
    versionTag: services.versionTag,
    autoRun: false,
    ceilings: { ...ceilings, deadlineMs: ceilings.deadlineMs + HAND_OVER_LIMITS.timeoutMs },
  };
  const attempt = rows === "full" ? 0 : eventsOf(parent.state, "download-asked").length;
  const created = await insertRun(transaction, {
    id,
    admissionKey: JSON.stringify(["grant", parent.run.id, rows, attempt]),
    thread: JSON.stringify(["hand-over", id]),
    workspace: workspaceKey(place),
    asker: askerKey(place, asker),
    source: asked.source,
    queue,
    command: toStored(command),
    patienceMs: command.ceilings.deadlineMs,
    deliverTo: place.platform,
  });
  if (!created) throw new Error(`The grant of ${parent.run.id} has been used.`);
  return { id, queue };
}

const DONE_BEFORE = refuse("ALREADY_DONE", "It is on the ledger already.");

// These two are steps of a delivery, which the sweeper sees to its end, so a crash can lose neither. Both are safe to repeat.

/** Starts the hand-over that the gate let through. */
export async function startAutoRun(stored: StoredRun, services: Services): Promise<void> {
  if (!awaitsAutoRun(grantOf(stored.state))) return;
  await amendRun(stored, { services, queue: baseQueue(stored.run.queue) }, ({ stored: { state }, handOver }) =>
    awaitsAutoRun(grantOf(state)) ? { type: "approved", by: null, handOver } : DONE_BEFORE,
  );
}

/** Tells the run that a hand-over came from what came of it. */
export async function reportBack(
  { of }: HandOverJob,
  { run }: StoredRun,
  result: { done: boolean; outcome: string },
  services: Services,
): Promise<void> {
  const parent = await loadRun(services.ledger, of);
  if (!parent) return;
  await amendRun(parent, { services, queue: baseQueue(run.queue) }, ({ stored: { state } }) =>
    outcomeOf(state, run.id) ? DONE_BEFORE : { type: "handed-over", handOver: run.id, ...result },
  );
}
