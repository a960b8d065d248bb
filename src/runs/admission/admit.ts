import { isConfidential } from "../../access/audience.ts";
import { cappedBy, rightsOf } from "../../access/rights.ts";
import type { RunEvent } from "../../agent/events.ts";
import { ceilingsFor, DEFAULT_WORKFLOW } from "../../agent/workflows.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { shorten } from "../../core/text.ts";
import { forceEnd } from "../../ledger/events.ts";
import { NO_PRECEDENTS, type Precedents, precedentsOf } from "../../ledger/precedents.ts";
import { insertRun, isWaiting, type NewRun, runIdByKey } from "../../ledger/runs.ts";
import { type Session, takeTurn } from "../../ledger/session.ts";
import { AGENT_READ_LIMITS } from "../../sources/source.ts";
import { attachmentFileId, storeBytes } from "../attachments/attachment.ts";
import { type Command, newRunId } from "../command.ts";
import { dataTeamFor } from "../data-team.ts";
import { SHARED_QUEUE } from "../enqueue.ts";
import { askerKey, type Place, threadKey, workspaceKey } from "../place.ts";
import type { Services } from "../services.ts";
import { noteOrQuestion, toStored } from "../stored-command.ts";
import { noteIn } from "./leading-words.ts";
import { opensThread, type Question } from "./question.ts";
import { LONGEST_QUESTION, type Screened, screenQuestion } from "./screen-question.ts";
import { screenWorkflow } from "./workflow-access.ts";

/** A refused question is a run too, ended at once, so that its explanation is also delivered exactly once. */
export type Admission =
  | { readonly outcome: "created" | "existing"; readonly runId: string }
  | { readonly outcome: "refused"; readonly runId: string; readonly code: string; readonly message: string };

/** Commits a run and its frozen command, then enqueues it. The platform may be acknowledged afterwards. */
export async function admit(question: Question, services: Services): Promise<Admission> {
  const admitted =
    (await admitAsFirst(question, services)) ??
    (await services.ledger.transaction((transaction) => admitIn(transaction, question, services)));
  admitted.announce();
  return admitted.admission;
}

/**
 * Most questions open a thread, and nothing that came before bears on them. One statement checks that and admits. Null
 * where something does.
 */
async function admitAsFirst(question: Question, services: Services) {
  const { ledger, settings } = services;
  if (!opensThread(question) || question.attachments?.length) return null;
  const { screened, command, admitted } = await prepare(question, NO_PRECEDENTS, ledger, services);
  if (!screened.ok) return admitted(await ledger.transaction((own) => record(question, command, screened, own)), 0);
  const run = newRun(question, command);
  const created = await insertRun(ledger, run, {
    channel: question.place.channel,
    most: settings.budget.waitingQuestions,
  });
  if (created) return admitted({ outcome: "created", runId: run.id }, created.unfinished);
  const runId = await runIdByKey(ledger, run.admissionKey);
  return runId === null ? null : admitted({ outcome: "existing", runId }, 0);
}

/** Admits as part of a larger transaction. Call `announce` once that is committed. */
export async function admitIn(transaction: Session, question: Question, services: Services) {
  const { place, asker } = question;
  // One person's questions are admitted one at a time, so that a burst cannot slip past the count.
  await takeTurn(transaction, askerKey(place, asker));
  const keys = { asker: askerKey(place, asker), thread: threadKey(place), channel: place.channel };
  const precedents = await precedentsOf(transaction, keys);
  const { screened, command, admitted } = await prepare(question, precedents, transaction, services);
  return admitted(await record(question, command, screened, transaction), precedents.unfinished);
}

async function prepare(question: Question, precedents: Precedents, session: Session, services: Services) {
  const { place, origin, queue = SHARED_QUEUE } = question;
  const span = services.tracer?.admitting();
  // Schedules have a limit of their own, and several may well share a slot.
  const waiting = origin.kind === "slot" ? 0 : precedents.unfinished;
  const asked = await screenQuestion(question, { ...precedents, unfinished: waiting }, session, services);
  const screened = screenWorkflow(asked, question, services);
  const command = { ...freeze(question, screened, services), trace: span?.context };
  function announce(admission: Admission, unfinished: number): void {
    const { outcome, runId } = admission;
    const traceId = outcome === "existing" ? undefined : span?.context.traceId;
    if (traceId) span?.end({ ...admission, command });
    services.log.info({ runId, outcome, platform: place.platform, traceId }, "Question received");
    services.observer?.admitted(outcome, place.platform);
    if (outcome === "refused") services.enqueue.delivery(runId, place, "first");
    if (outcome !== "created") return;
    // Each further question of a burst queues behind everybody else's first.
    services.enqueue.admitted({ id: runId, queue }, place, unfinished + 1, () => isWaiting(services.ledger, runId));
    if (precedents.prompting) services.enqueue.run(precedents.prompting, `before-${runId}`);
  }
  return {
    screened,
    command,
    admitted: (admission: Admission, unfinished: number) => ({
      admission,
      announce: () => announce(admission, unfinished),
    }),
  };
}

function newRun(question: Question, command: Command): NewRun {
  const { place, queue = SHARED_QUEUE } = question;
  const id = newRunId();
  return {
    id,
    admissionKey: keyOf(question),
    // A slot holds no thread up. It joins the one under its message, once there is one.
    thread: command.unattended ? JSON.stringify(["slot", id]) : threadKey(place),
    workspace: workspaceKey(place),
    asker: askerKey(place, question.asker),
    source: command.source,
    queue,
    command: toStored(command),
    patienceMs: command.ceilings.deadlineMs,
    deliverTo: abilitiesOf(place).messages ? place.platform : null,
  };
}

async function record(question: Question, command: Command, screened: Screened, session: Session): Promise<Admission> {
  const { place } = question;
  const run = newRun(question, command);
  const { id: runId, admissionKey } = run;
  const created = await insertRun(session, run);
  if (!created) return { outcome: "existing", runId: (await runIdByKey(session, admissionKey)) ?? runId };
  for (const [index, { name, data }] of (question.attachments ?? []).entries())
    if (data) await storeBytes(session, { id: attachmentFileId(runId, index), runId, name }, data);
  if (screened.ok) return { outcome: "created", runId };

  const { code, message, choices } = screened;
  // The choices name sources, which is not for another organisation to read.
  const audience = place.shared && choices ? "asker" : "thread";
  const ending = { status: "declined", stopReason: "refused", audience, shortfalls: [] } as const;
  const event: RunEvent = { type: "ended", at: command.now, ...ending, message, choices };
  await forceEnd(session, runId, ending.status, event);
  return { outcome: "refused", runId, code, message };
}

export function messageKey(place: Pick<Place, "platform" | "workspace" | "channel">, messageId: string): string {
  return JSON.stringify(["message", place.platform, place.workspace, place.channel, messageId]);
}

function keyOf({ origin, place, asker }: Question): string {
  switch (origin.kind) {
    case "message":
      return messageKey(place, origin.messageId);
    case "press":
      return JSON.stringify([origin.kind, origin.runId, origin.button, asker.id]);
    case "slot":
      return JSON.stringify([origin.kind, origin.scheduleId, origin.slot]);
    case "request":
      return JSON.stringify([origin.kind, place.platform, origin.id]);
  }
}

function freeze(
  question: Question,
  screened: Screened,
  services: Services<"settings" | "versionTag" | "now">,
): Command {
  const { settings } = services;
  const { place, asker, origin, attachments = [] } = question;
  const workflow = screened.ok ? screened.value.workflow : (question.workflow ?? DEFAULT_WORKFLOW);
  const source = screened.ok ? screened.value.source : null;
  const profile = screened.ok ? screened.value.profile : null;
  const statementMs = source ? source.statementSeconds * 1_000 : AGENT_READ_LIMITS.timeoutMs;
  const now = new Date(services.now()).toISOString();
  const text = screened.ok ? screened.value.question : shorten(question.text, LONGEST_QUESTION);
  const command: Command = {
    version: 1,
    job: question.job ?? noteOrQuestion(noteIn(text)),
    question: text,
    place,
    messageId: origin.kind === "message" ? origin.messageId : null,
    asker,
    ...(attachments.length > 0 && { attachments: attachments.map(({ data: _data, ...rest }) => rest) }),
    rights: cappedBy(question.cap, rightsOf(asker, settings.groups)),
    cap: question.cap,
    source: source?.name ?? null,
    ...(source && question.text.toLowerCase().includes(`in ${source.name.toLowerCase()}:`) && { namesSource: true }),
    madeUp: source?.madeUp ?? false,
    plain: !profile || (settings.plainQuestions && !question.forModel),
    forModel: question.forModel || undefined,
    autoRun: screened.ok && screened.value.autoRun,
    confidential: source !== null && isConfidential(source, place),
    workflow,
    model: profile?.base ?? null,
    ...(profile && { profile: { name: profile.name, stages: profile.stages, economy: profile.economy } }),
    ceilings: ceilingsFor(workflow, settings.budget, statementMs),
    timeZone: settings.timeZone,
    now,
    ...(dataTeamFor(place, settings) && { dataTeam: true }),
    withoutVerified: question.withoutVerified,
    versionTag: services.versionTag,
  };
  if (origin.kind !== "slot") return command;
  const readers = { usual: {}, channel: { consented: true, confidential: false }, creator: { confidential: true } };
  return { ...command, ...readers[origin.readers], autoRun: false, now: origin.slot, unattended: { at: now } };
}
