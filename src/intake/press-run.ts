import { visibilityOf } from "../access/history.ts";
import type { Choice } from "../agent/events.ts";
import type { ProposalDecision } from "../agent/job-events.ts";
import { commandNow } from "../agent/run-state.ts";
import { withdrawalNote } from "../delivery/send-withdrawal.ts";
import { pointAt } from "../kinds/board/answer-meant.ts";
import { pin } from "../kinds/board/tile-list.ts";
import { amendRun } from "../kinds/hand-over/amend-run.ts";
import { switchAutoRun } from "../kinds/hand-over/auto-run-switch.ts";
import {
  approve,
  type Decision,
  dismiss,
  download,
  hasASay,
  isAskerOrAdmin,
  restore,
  share,
} from "../kinds/hand-over/decisions.ts";
import { offerView } from "../kinds/hand-over/offer-parts.ts";
import { workMessage } from "../kinds/question/work-message.ts";
import { decide } from "../kinds/schedule/decide.ts";
import { cameToNothing, PRESETS, presetsMessage } from "../kinds/schedule/proposal-message.ts";
import { sequel } from "../kinds/sequel.ts";
import { decidePrompt, undoDenial } from "../kinds/tools/decide-prompt.ts";
import { verifyMessage } from "../kinds/verified/verified-messages.ts";
import type { Action, ButtonKind, Press } from "../messages/buttons.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Pressed } from "../messages/platform.ts";
import { askDataTeam } from "../oversight/ask-data-team.ts";
import { more } from "../oversight/more.ts";
import { askToRetract, retractNow } from "../oversight/retraction.ts";
import { comment, thumbDown, thumbUp } from "../oversight/thumbs.ts";
import { type Admission, admit } from "../runs/admission/admit.ts";
import type { Question } from "../runs/admission/question.ts";
import { attachmentsAfter } from "../runs/attachments/attachments-after.ts";
import { endRun } from "../runs/end-run.ts";
import type { Job } from "../runs/job.ts";
import { threadKey } from "../runs/place.ts";
import { viewerOf } from "../runs/reading/viewer.ts";
import type { Services } from "../runs/services.ts";
import { asPastRun, loadRun, type StoredRun } from "../runs/stored-run.ts";
import { submit } from "./submit.ts";

export const UNKNOWN = plainMessage("That button no longer leads anywhere. Ask the question again.");
const NOT_YOURS = plainMessage("That answer was made with access that you do not have now. Ask the question yourself.");

type Handler = (press: Press) => Message | null | Promise<Message | null>;

const HANDLERS: Record<ButtonKind<"run">, Handler> = {
  work: showWork,
  stop,
  up: ifSeen(thumbUp),
  down: ifSeen(thumbDown),
  comment: ifSeen(comment),
  more: ifSeen(more),
  "ask-team": ifSeen(askDataTeam),
  retract: askToRetract,
  "retract-now": retractNow,
  choose: (press) => follow(press.stored.state.ending?.choices?.[press.action.index ?? -1], press),
  "ask-model": (press) => follow({ question: press.stored.run.command.question, forModel: true }, press),
  download: deciding(download),
  approve: deciding(approve),
  dismiss: deciding(dismiss),
  restore: deciding(restore),
  share: deciding(share),
  review,
  "approve-call": decidePrompt("approved"),
  "deny-call": decidePrompt("denied"),
  "undo-denial": undoDenial,
  "send-form": decidePrompt("submitted"),
  "decline-form": decidePrompt("declined"),
  schedule: ifSeen(async ({ stored, place, person, services }) => {
    await pointAt(stored.run.id, place, person, services.ledger);
    return presetsMessage(stored);
  }),
  "schedule-at": scheduleAt,
  confirm: settling("confirmed"),
  consent: settling("consented"),
  cancel: settling("cancelled"),
  pin: ({ stored, person, services }) => pin(stored, person, services),
  verify: ({ stored, person, services }) => verifyMessage(stored, { person }, services),
  "verify-alone": ({ stored, person, services }) => verifyMessage(stored, { person, standsAlone: true }, services),
  "auto-on": ({ stored, person, services }) => switchAutoRun(true, stored.run.command.place, person, services),
  "auto-off": ({ stored, person, services }) => switchAutoRun(false, stored.run.command.place, person, services),
};

/** Carries out a press of a button that names a run. */
export async function pressRun(
  action: Action<ButtonKind<"run">>,
  pressed: Pressed,
  services: Services,
  queue: string,
): Promise<Message | null> {
  const stored = await loadRun(services.ledger, action.id);
  if (!stored || !belongsHere(pressed, stored)) return UNKNOWN;
  if (stored.run.withdrawn) return withdrawalNote(stored);
  return HANDLERS[action.kind]({ ...pressed, action, stored, services, queue });
}

/** An id can be forged, so it counts only where the run's own message could be: its thread, or its asker's chat. */
function belongsHere({ place, person }: Pressed, { run }: StoredRun): boolean {
  const asked = run.command.place;
  if (place.platform !== asked.platform || place.workspace !== asked.workspace) return false;
  return (
    [threadKey(asked), run.thread].includes(threadKey(place)) || (place.direct && person.id === run.command.asker.id)
  );
}

function visibilityFor({ person, stored, services }: Press) {
  return visibilityOf(viewerOf(person, stored.run.command.source, services), asPastRun(stored));
}

function ifSeen(handler: Handler): Handler {
  return (press) => (visibilityFor(press) === "nothing" ? NOT_YOURS : handler(press));
}

function showWork(press: Press): Message {
  const visibility = visibilityFor(press);
  return visibility === "nothing" ? NOT_YOURS : workMessage(press.stored, visibility);
}

function deciding(decision: Decision): Handler {
  return async ({ person, place, stored, services, queue }) => {
    const amended = await amendRun(stored, { services, queue, shared: place.shared }, (amendment) =>
      decision(person, amendment, services),
    );
    return amended.ok ? null : plainMessage(amended.message);
  };
}

function settling(decision: ProposalDecision): Handler {
  return async ({ stored, person, services }) => {
    const decided = await decide(stored, decision, person, services);
    return decided.ok ? null : plainMessage(decided.message);
  };
}

/** Asks for a schedule of the answer, which is shown back for confirmation like any other. */
async function scheduleAt(press: Press): Promise<Message | null> {
  const preset = PRESETS[press.action.index ?? -1];
  if (!preset) return UNKNOWN;
  if (visibilityFor(press) === "nothing") return NOT_YOURS;
  const request = { kind: "digest", timing: preset.timing, subject: "this" } as const;
  const job: Job = { kind: "proposal", request, of: press.stored.run.id };
  const { services } = press;
  const ask = (buttonId: string) =>
    admit({ ...sequel({ ...press, buttonId }), text: `${preset.timing}: this`, job }, services);
  // Each press that follows a lapsed proposal is keyed by it, so a double click still makes only one.
  let admission = await ask(press.buttonId);
  while (admission.outcome === "existing") {
    const earlier = await loadRun(services.ledger, admission.runId);
    if (!earlier || !cameToNothing(earlier, services.now())) break;
    admission = await ask(`${press.buttonId} after ${admission.runId}`);
  }
  return replyTo(admission);
}

/** Shows an offer to someone who has a say in it, where the thread may not see it. */
function review(press: Press): Message {
  const { person, stored, services } = press;
  if (!hasASay(person, stored, services))
    return plainMessage("Only the person who asked, or someone who may approve it, can review this.");
  const showSql = visibilityFor(press) === "all" || !viewerOf(person, stored.run.command.source, services).bound;
  if (!showSql && visibilityFor(press) === "nothing")
    return plainMessage("A policy limits what you may see here, so someone else must review this.");
  const { parts, buttons } = offerView(stored, { showSql });
  if (parts.length === 0) return UNKNOWN;
  return { summary: "What would be run in full", parts: [...parts, { kind: "buttons", buttons }] };
}

async function stop({ person, stored, services }: Press): Promise<Message | null> {
  const { run } = stored;
  if (
    !isAskerOrAdmin(person, stored, services.settings) &&
    !(run.command.job.kind === "hand-over" && hasASay(person, stored, services))
  ) {
    return plainMessage("Only the person who asked, or an admin, can stop this.");
  }
  const message = `Stopped by ${person.name ?? person.id}.`;
  const stopped = await endRun(run, { reason: "stopped", message, by: person.id }, services);
  return stopped || run.status === "cancelled" ? null : plainMessage("That run had already ended.");
}

/** Continues the thread with another question, as the person who pressed. */
async function follow(choice: (Omit<Choice, "label"> & Pick<Question, "forModel">) | undefined, press: Press) {
  if (!choice) return UNKNOWN;
  if (visibilityFor(press) === "nothing") return NOT_YOURS;
  const { question: text, source, forModel } = choice;
  const { workflow } = commandNow(press.stored.run.command, press.stored.state);
  const attachments = attachmentsAfter(press.stored, choice);
  return replyTo(
    await submit(
      { ...sequel(press), text, attachments, workflow, forModel, ...(source && { source }) },
      press.services,
    ),
  );
}

function replyTo({ outcome }: Admission): Message | null {
  return outcome === "existing" ? plainMessage("You have chosen that already. To have it again, ask in words.") : null;
}
