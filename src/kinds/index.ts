import type { Stop } from "../agent/next-step.ts";
import type { Deliverable } from "../delivery/round.ts";
import { sendAnswer } from "../delivery/send-answer.ts";
import type { RunContext, Wait } from "../runs/context.ts";
import type { Job } from "../runs/job.ts";
import { withSource } from "../runs/reading/with-source.ts";
import { boardMessage } from "./board/panels-message.ts";
import { runBoard } from "./board/run-board.ts";
import { workOnStep } from "./deep/work-on-step.ts";
import { workOnDirectCall } from "./direct/direct-call.ts";
import { reportBack } from "./hand-over/amend-run.ts";
import { sendHandOver } from "./hand-over/send-hand-over.ts";
import { workOnHandOver } from "./hand-over/work-on-hand-over.ts";
import { noteMessage } from "./note/note-messages.ts";
import { proposeNote } from "./note/propose-note.ts";
import { answer, questionMessage, sendQuestion, workOnQuestion } from "./question/question.ts";
import { propose } from "./schedule/propose.ts";
import { sendSlot, slotMessage } from "./schedule/send-slot.ts";
import { workOnSlot } from "./schedule/work-on-slot.ts";

/** All that differs between kinds of run. */
export interface RunKind<Its extends Job> extends Deliverable<Its> {
  /** Does what the run was admitted for, from wherever its record stands. */
  work(job: Its, run: RunContext): Promise<Stop | Wait>;
}

const asAnswer = {
  message: (_job, stored, view) => questionMessage(stored, view),
  deliver: (_job, round) => sendAnswer(round),
} satisfies Partial<Deliverable>;

const KINDS: { readonly [Its in Job as Its["kind"]]: RunKind<Its> } = {
  question: {
    ...asAnswer,
    traits: { progress: true, inHistory: true, countsAsQuestion: true },
    work: (_job, run) => workOnQuestion(run),
    deliver: (_job, round) => sendQuestion(round),
  },
  step: {
    ...asAnswer,
    traits: { progress: false, inHistory: false, countsAsQuestion: false },
    work: (job, run) => withSource(run, (opened) => workOnStep(job, opened)),
  },
  "hand-over": {
    ...asAnswer,
    // Its progress shows on the message that offered it.
    traits: { progress: false, inHistory: true, countsAsQuestion: false },
    work: workOnHandOver,
    deliver: sendHandOver,
    withdrawn: (job, { stored, services }) =>
      reportBack(job, stored, { done: false, outcome: `It was ${stored.run.withdrawn}.` }, services),
  },
  board: {
    ...asAnswer,
    traits: { progress: true, inHistory: false, countsAsQuestion: false },
    work: (_job, run) => withSource(run, (opened) => runBoard(opened)),
    message: (_job, stored, view) => boardMessage(stored, view),
  },
  proposal: {
    ...asAnswer,
    traits: { progress: true, inHistory: false, countsAsQuestion: false },
    work: (job, run) => withSource(run, async (opened) => (await propose(job, opened)) ?? answer(opened)),
  },
  slot: {
    traits: { progress: false, inHistory: false, countsAsQuestion: false },
    work: workOnSlot,
    message: slotMessage,
    deliver: sendSlot,
  },
  note: {
    ...asAnswer,
    traits: { progress: true, inHistory: false, countsAsQuestion: false },
    work: (job, run) => proposeNote(job.text, run),
    message: (job, stored, view) => noteMessage(job, stored) ?? questionMessage(stored, view),
  },
  direct: {
    ...asAnswer,
    traits: { progress: false, inHistory: true, countsAsQuestion: false },
    work: (job, run) => withSource(run, (opened) => workOnDirectCall(job.call, opened)),
  },
};

export function kindOf(job: Job): RunKind<Job> {
  return KINDS[job.kind];
}
