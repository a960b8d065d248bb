import { setTimeout as sleep } from "node:timers/promises";
import type { Random } from "../../src/sample/random.ts";
import type { Chats } from "./chat.ts";
import { BUTTONS, type Question } from "./questions.ts";
import type { Site } from "./site.ts";

const LOOK_EVERY_MS = 100;
const LOOKS_TO_A_PRESS = 30;
const MOST_PRESSES = 20;
const LONGEST_THOUGHT_MS = 1_500;

/** Makes today's slot, which passed just before the schedule was made, its next one. */
const FALL_DUE = `
  update footnote.schedules set next_at = next_at - interval '1 day'
  where next_at > now() and strpos(body::text, 'ticket ' || $1 || '?') > 0 returning id`;

/** Asks each question at its time, with its copies, and presses what its answer asks to have pressed, often twice. */
export function startPeople(
  questions: readonly Question[],
  site: Site,
  chats: Chats,
  random: Random,
  signal: AbortSignal,
) {
  const counts = { copies: 0, presses: 0 };
  /** When each question's button was first pressed. */
  const pressed = new Map<number, number>();
  /** For each file offered in Teams, how often Allow was pressed before it was shown. */
  const allowed = new Map<string, number>();
  const doing = new Set<Promise<unknown>>();
  const pause = (ms: number) => sleep(ms, undefined, { signal });

  function start(act: Promise<unknown>) {
    const done = act.catch((error) => signal.aborted || Promise.reject(error)).finally(() => doing.delete(done));
    doing.add(done);
  }

  async function ask() {
    const startedAt = Date.now();
    for (const question of questions) {
      await pause(Math.max(0, startedAt + question.atMs - Date.now()));
      const send = chats[question.platform].ask(question);
      start(send());
      for (const [at, afterMs] of question.copiesAfterMs.entries()) start(pause(afterMs).then(() => send(at + 1)));
      counts.copies += question.copiesAfterMs.length;
    }
  }

  async function press(question: Question, send: () => Promise<void>) {
    const [thoughtMs, times] = [random.between(0, LONGEST_THOUGHT_MS), random.between(1, 2)];
    pressed.set(question.number, Infinity);
    await pause(thoughtMs);
    pressed.set(question.number, Date.now());
    counts.presses += times;
    await Promise.all(Array.from({ length: times }, () => send()));
    if (question.manner !== "digest") return;
    while (!(await site.query(FALL_DUE, [question.number]).then(Boolean, () => false))) await pause(500);
  }

  /** Presses until the file is shown, and then once more. */
  async function allow(offer: ReturnType<Chats["fileOffers"]>[number]) {
    allowed.set(offer.name, 0);
    for (let looks = 0; !offer.isShown(); looks++) {
      if (looks === LOOKS_TO_A_PRESS * MOST_PRESSES) return;
      if (looks % LOOKS_TO_A_PRESS === 0)
        await offer.allow(() => void allowed.set(offer.name, allowed.get(offer.name) + 1));
      // A bot that died just after the upload leaves the file saved and not shown.
      if (looks > LOOKS_TO_A_PRESS && offer.isSaved()) break;
      await pause(LOOK_EVERY_MS);
    }
    if (offer.isShown()) await offer.allow();
  }

  function look() {
    for (const question of questions.filter(({ number, manner }) => BUTTONS[manner] && !pressed.has(number))) {
      const [chat, label] = [chats[question.platform], BUTTONS[question.manner]];
      const message = chat.thread(question).find(({ buttons }) => buttons.some((button) => button.label === label));
      if (message) start(press(question, chat.press(question, message, label)));
    }
    for (const offer of chats.fileOffers()) if (!allowed.has(offer.name)) start(allow(offer));
  }
  const looking = setInterval(look, LOOK_EVERY_MS);
  return { counts, pressed, allowed, asked: ask(), isBusy: () => doing.size > 0, leave: () => clearInterval(looking) };
}
