import type { Chats, Seen } from "./chat.ts";
import { isAboutFile } from "./judge.ts";
import { BUTTONS, type Question, questionAnsweredBy, questionIn, type Sequel } from "./questions.ts";

interface Evidence {
  readonly questions: readonly Question[];
  readonly chats: Chats;
  /** When each question's button was pressed. */
  readonly pressed: ReadonlyMap<number, number>;
  /** How often Allow was pressed for each file before Teams showed it. */
  readonly allowed: ReadonlyMap<string, number>;
  readonly calls: readonly { readonly input: unknown; readonly at: number }[];
}

/** How many times each thing happened, against the least and the most that would be right. */
type Count = readonly [what: string, times: number, least: number, most: number];

/** Judges what follows a press: a file, a call to another system, or a digest. */
export function judgeSequels({ questions, chats, pressed, allowed, calls }: Evidence) {
  const COUNTS: Record<Sequel, (question: Question, thread: readonly Seen[], presses: number) => Count[]> = {
    "hand-over"({ number, platform }, thread, presses) {
      const files = chats[platform].files().filter((text) => text.includes(`"South ${number}"`)).length;
      const hasFailed = thread.some(({ reading }) =>
        /approved running it in full\.[^\n]*(is unavailable|cannot be read|cut off)/.test(reading),
      );
      // Each Allow opens an upload of its own, and a bot that died in one cannot know how far it got.
      const tries = [...allowed].find(([name]) => name.includes(`ticket-${number}.`))?.[1] ?? 1;
      const owed = hasFailed ? 0 : presses;
      return [
        ["files", files, owed, owed * tries],
        ["messages about a file", thread.filter(isAboutFile).length, owed, owed],
      ];
    },
    consent({ number }, thread, presses) {
      const made = calls.filter(({ input }) => JSON.stringify(input).includes(`"Ticket ${number}"`));
      const isToldMade = thread.some(({ reading }) => /I called .* approval\./.test(reading));
      return [
        ["calls", made.length, isToldMade ? 1 : 0, presses],
        ["calls before consent", made.filter(({ at }) => at < pressed.get(number)).length, 0, 0],
      ];
    },
    digest(question, _thread, presses) {
      // One that failed is reported to its creator instead.
      const isIts = ({ reading }: Seen) => (questionIn(reading) || questionAnsweredBy(reading)) === question.number;
      return [["digests", chats[question.platform].elsewhere(question).filter(isIts).length, presses, presses]];
    },
  };

  const details: string[] = [];
  const breaches = { "files, calls or digests lost": 0, "files, calls or digests doubled": 0 };
  const completed = { "hand-over": 0, consent: 0, digest: 0 };
  for (const question of questions.filter(({ manner }) => BUTTONS[manner])) {
    const { number, manner, platform } = question;
    const thread = chats[platform].thread(question);
    const counts = COUNTS[manner](question, thread, Number(pressed.has(number)));
    const unspent = thread.filter(({ buttons }) => buttons.some(({ label }) => label === BUTTONS[manner]));
    if (counts[0][1] > 0) completed[manner]++;
    for (const [what, times, least, most] of [...counts, ["buttons left to press", unspent.length, 0, 0]]) {
      if (times >= least && times <= most) continue;
      breaches[times < least ? "files, calls or digests lost" : "files, calls or digests doubled"]++;
      const readings = JSON.stringify(thread.map(({ reading }) => reading));
      details.push(`Question ${number} in ${platform} has ${times} ${what}: ${readings}`);
    }
  }
  return { breaches, completed, details };
}
