// An asker's reply to a question that Footnote put to them. It is the one message in a channel that needs no mention.
import { withMeaning } from "../agent/conclude.ts";
import type { Choice } from "../agent/events.ts";
import { commandNow } from "../agent/run-state.ts";
import { latestRunIn, runIdByKey } from "../ledger/runs.ts";
import { keepMemo } from "../ledger/teams-memos.ts";
import type { Overheard } from "../messages/platform.ts";
import { ALONE } from "../reader/meaning/weigh.ts";
import { readQuestion } from "../reader/read-question.ts";
import { completions, optionNamed, soundsWhole } from "../reader/replies.ts";
import { keysOf } from "../reader/text/words.ts";
import { messageKey } from "../runs/admission/admit.ts";
import { opensThread, type Question } from "../runs/admission/question.ts";
import { attachmentsAfter } from "../runs/attachments/attachments-after.ts";
import { declineAwaiting, isAskedByModel } from "../runs/open-question.ts";
import { threadKey } from "../runs/place.ts";
import { type Services, withCurrent } from "../runs/services.ts";
import { runFrom, type StoredCommand } from "../runs/stored-command.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { submit } from "./submit.ts";

/** Of the messages that address Footnote, only so short a one is taken for a reply. The model sees the thread anyway. */
const LONGEST_REPLY = 3;

type Meant = Pick<Question, "text" | "source" | "forModel"> & Pick<Choice, "settles">;

/** Admits an overheard message if it is such a reply. Of any other, nothing is stored. */
export async function takeReply(heard: Overheard, services: Services, queue: string): Promise<void> {
  const { ledger } = services;
  const asked = await awaitingIn(heard.place, heard.authorId, services);
  if (!asked || (!isAskedByModel(asked.state) && !asked.state.ending?.choices?.length)) return;

  const { place, person, messageId, text, attachments } = await heard.read();
  const meant =
    choiceIn(text, asked) ?? (isAskedByModel(asked.state) ? forModel(text, asked) : forReader(text, asked, services));
  // A copy that comes late must not be taken for the reply to the next question.
  if (!meant || (await runIdByKey(ledger, messageKey(place, messageId)))) return;
  // Of two messages that arrive together, only one is the reply.
  if ((await keepMemo(ledger, `reply ${asked.run.id}`, messageId, asked.run.id)) !== messageId) return;
  const question = { origin: { kind: "message", messageId }, text, attachments, place, asker: person, queue } as const;
  await withCurrent(services, (current) => submit(continuing(question, meant, asked), current));
}

/** What was said to Footnote itself: a reply where it can be nothing else, and otherwise as it is. */
export async function asReply(question: Question, services: Services): Promise<Question> {
  const { text, place, asker } = question;
  const asked = opensThread(question) ? null : await awaitingIn(place, asker.id, services);
  if (!asked) return question;
  const model = services.sources.get(asked.run.command.source)?.model ?? null;
  const isReply = isAskedByModel(asked.state) && keysOf(text).length <= LONGEST_REPLY && !soundsWhole(text, model);
  const meant = choiceIn(text, asked) ?? (isReply ? forModel(text, asked) : null);
  return meant ? continuing(question, meant, asked) : question;
}

async function awaitingIn(place: Overheard["place"], askerId: string, { ledger }: Services) {
  const latest = await latestRunIn<StoredCommand>(ledger, threadKey(place));
  return declineAwaiting(ledger, latest && runFrom(latest), askerId);
}

function continuing(question: Question, meant: Meant, { run, state }: StoredRun): Question {
  const { workflow } = commandNow(run.command, state);
  const attachments = question.attachments?.length ? question.attachments : attachmentsAfter({ run, state }, meant);
  return { ...question, ...meant, attachments, workflow, source: meant.source ?? run.command.source ?? undefined };
}

/** Part of a label will do for a source or a time. Whether it is a new question instead, only a reader can tell. */
function choiceIn(reply: string, { state }: StoredRun): Meant | null {
  const choices = state.ending?.choices ?? [];
  const isOfQuestions = isAskedByModel(state) || choices.some(({ label, question }) => label === question);
  const choice =
    choices.find(({ label }) => keysOf(label).join() === keysOf(reply).join()) ??
    (isOfQuestions ? undefined : optionNamed(reply, choices));
  return choice ? { text: choice.question, source: choice.source, settles: choice.settles } : null;
}

function forModel(reply: string, { run, state }: StoredRun): Meant | null {
  if (!/[\p{L}\p{N}]/u.test(reply)) return null;
  const text = state.decline?.reason === "ambiguous" ? withMeaning(run.command.question, reply) : reply;
  return { text, forModel: true };
}

/** No values are read here, so of the replies that name one, only those among the options are heard. */
function forReader(reply: string, { run, state }: StoredRun, services: Services): Meant | null {
  const { unsettled, choices = [] } = state.ending ?? {};
  const model = services.sources.get(run.command.source)?.model;
  if (!unsettled || !model) return null;
  const context = { ...services.settings, ...ALONE, model, values: new Map(), now: new Date(services.now()) };
  const settles =
    optionNamed(reply, choices) ?? completions(unsettled, reply).find((each) => readQuestion(each, context).ok);
  return settles ? { text: reply } : null;
}
