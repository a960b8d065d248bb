// The one message in a channel that needs no mention: an asker's reply to a question that Footnote put to them.
import { isDiverted } from "../access/audience.ts";
import { withMeaning } from "../agent/conclude.ts";
import type { Choice } from "../agent/events.ts";
import { commandNow, type RunState } from "../agent/run-state.ts";
import { latestRunIn, runIdByKey } from "../ledger/runs.ts";
import { keepMemo } from "../ledger/teams-memos.ts";
import type { Overheard } from "../messages/platform.ts";
import { messageKey } from "../runs/admission/admit.ts";
import type { Question } from "../runs/admission/question.ts";
import { attachmentsAfter } from "../runs/attachments/attachments-after.ts";
import type { Command } from "../runs/command.ts";
import { threadKey } from "../runs/place.ts";
import { type Services, withCurrent } from "../runs/services.ts";
import { runFrom, type StoredCommand } from "../runs/stored-command.ts";
import { loadState } from "../runs/stored-run.ts";
import { submit } from "./submit.ts";

const QUESTION_MARK = /[?？؟]/;
const WORD = /[\p{L}\p{N}]+/gu;
/** Shorter words, such as "by" and "in", say nothing about which option is meant. */
const TELLING_LETTERS = 3;

/** Admits the message if it is such a reply. Of any other, nothing is stored. */
export async function takeReply(heard: Overheard, services: Services, queue: string): Promise<void> {
  const { ledger } = services;
  const latest = await latestRunIn<StoredCommand>(ledger, threadKey(heard.place));
  const run = latest && runFrom(latest);
  if (run?.status !== "declined" || run.withdrawn || run.command.asker.id !== heard.authorId) return;
  const state = await loadState(ledger, run.id, "facts");
  if (isDiverted(state.ending?.audience, run.command.place)) return;
  if (!isOpenQuestion(state) && !state.ending?.choices?.length) return;

  const { place, person, messageId, text, attachments = [] } = await heard.read();
  const meant = meaningOf(text, run.command, state);
  // A copy that comes late must not be taken for the reply to the next question.
  if (!meant || (await runIdByKey(ledger, messageKey(place, messageId)))) return;
  // Of two messages that arrive together, only one is the reply.
  if ((await keepMemo(ledger, `reply ${run.id}`, messageId, run.id)) !== messageId) return;
  const { workflow } = commandNow(run.command, state);
  const source = meant.source ?? run.command.source ?? undefined;
  const question: Question = {
    ...meant,
    attachments: attachments.length > 0 ? attachments : attachmentsAfter({ run, state }, meant),
    origin: { kind: "message", messageId },
    place,
    asker: person,
    workflow,
    source,
    queue,
  };
  await withCurrent(services, (current) => submit(question, current));
}

/** A model asked, so a reply in any words can be understood. */
function isOpenQuestion({ decline }: RunState): boolean {
  return decline !== null && (decline.reason === "ambiguous" || QUESTION_MARK.test(decline.message));
}

/** The question that the reply amounts to, or null where it answers nothing. */
function meaningOf(
  reply: string,
  asked: Command,
  state: RunState,
): (Pick<Question, "text" | "source" | "forModel"> & Pick<Choice, "settles">) | null {
  const choices = state.ending?.choices ?? [];
  const words = wordsOf(reply);
  const isOpen = isOpenQuestion(state);
  const choice = choices.find(({ label }) => wordsOf(label).join() === words.join());
  const meant = words.length === 0 ? undefined : (choice ?? (isOpen ? undefined : onlyChoiceWith(words, choices)));
  if (meant) return { text: meant.question, source: meant.source, settles: meant.settles };
  if (!isOpen || words.length === 0) return null;
  // The reader would take a bare "2024" for a follow-up to the thread's last answer.
  const text = state.decline?.reason === "ambiguous" ? withMeaning(asked.question, reply) : reply;
  return { text, forModel: true };
}

function onlyChoiceWith(words: readonly string[], choices: readonly Choice[]): Choice | undefined {
  const [only, other] = choices.filter(({ label }) => words.every((word) => wordsOf(label).includes(word)));
  return !other && words.some(({ length }) => length >= TELLING_LETTERS) ? only : undefined;
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}
