import type { Random } from "../../src/sample/random.ts";
import { ASKER, COLLEAGUE } from "../support/teams-server/tenant.ts";

/** How the model behaves when it is asked, and what the asker goes on to do. */
export type Manner = "plain" | "chart" | "endless" | "spendthrift" | Sequel;

export const SEQUELS = ["hand-over", "consent", "digest"] as const;
export type Sequel = (typeof SEQUELS)[number];

/** What the asker presses. */
export const BUTTONS: Partial<Record<Manner, string>> = {
  "hand-over": "Run in full",
  consent: "Approve",
  digest: "Confirm",
};

export interface Question {
  readonly number: number;
  readonly text: string;
  readonly atMs: number;
  readonly platform: "slack" | "teams";
  readonly user: string;
  readonly channel: string;
  /** The number of the question that began its thread, which may be its own. */
  readonly thread: number;
  readonly manner: Manner;
  /** How long after the first each further copy of its event is sent. */
  readonly copiesAfterMs: readonly number[];
}

export const ASKERS = Array.from({ length: 20 }, (_, index) => `U0ASKER${index}`);
export const TEAMS_ASKERS = [ASKER, COLLEAGUE];
export const CHANNELS = ["C0SALES", "C0FINANCE", "C0SUPPORT"];

const MANNERS = [
  { manner: "plain", weight: 77 },
  { manner: "chart", weight: 15 },
  { manner: "endless", weight: 3 },
  { manner: "spendthrift", weight: 5 },
] as const;

/** Every question has rows of its own, so an answer shows which question it belongs to. */
export const takingsSql = (count: number) => `
  create table takings as
  select ticket, side || ' ' || ticket as stall, ticket + base as amount
  from generate_series(1, ${count}) as ticket, (values ('North', 9000.25), ('South', 4000.75)) as sides (side, base);`;

export const questionIn = (text: string) => Number([...text.matchAll(/takings of ticket (\d+)/g)].at(-1)?.[1]);
export const questionAnsweredBy = (reading: string) => Number(/North (\d+)/.exec(reading)?.[1]) || null;

export const oneOf = <Item>(items: readonly Item[], random: Random) => items[random.between(0, items.length - 1)];

export function planQuestions(count: number, spanMs: number, random: Random): Question[] {
  const questions: Question[] = [];
  // Few enough that nobody meets the limit on schedules.
  const sequelEvery = Math.max(3, Math.round(count / 100));
  for (let number = 1; number <= count; number++) {
    // However short the run, it has one of each. Sequels come round in turn on each platform.
    const round = number > MANNERS.length && number % sequelEvery === 0 ? number / sequelEvery : null;
    const manner = round ? SEQUELS[round % SEQUELS.length] : (MANNERS[number - 1] ?? random.pick(MANNERS)).manner;
    // A new question would end a wait for consent, and the one who overspends is in Slack.
    const open = questions.slice(-8).filter((each) => !BUTTONS[each.manner]);
    const follows =
      !round && manner !== "spendthrift" && open.length > 0 && random.chance(0.25) ? oneOf(open, random) : null;
    const isTeams = round ? round % 2 === 0 : manner !== "spendthrift" && random.chance(0.25);
    const platform = follows?.platform ?? (isTeams ? "teams" : "slack");
    const askers = platform === "teams" ? TEAMS_ASKERS.map(({ id }) => id) : ASKERS.slice(1);
    const copies = random.chance(0.3) ? random.between(1, 2) : 0;
    questions.push({
      number,
      text: `${manner === "digest" ? "every day at 11am: " : ""}What were the takings of ticket ${number}?`,
      atMs: (spanMs * (number - random.fraction())) / count,
      platform,
      // One person does all the overspending, and so meets the daily cap.
      user: manner === "spendthrift" ? ASKERS[0] : oneOf(askers, random),
      channel: follows?.channel ?? oneOf(CHANNELS, random),
      thread: follows?.thread ?? number,
      manner,
      copiesAfterMs: Array.from({ length: copies }, () => (random.chance(0.5) ? 0 : random.between(1, 5_000))),
    });
  }
  return questions;
}
