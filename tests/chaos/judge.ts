import type { Seen } from "./chat.ts";
import type { Provider } from "./provider.ts";
import { type Question, questionAnsweredBy, questionIn } from "./questions.ts";
import type { Source } from "./source.ts";

export interface Evidence {
  readonly questions: readonly Question[];
  /** Footnote's messages in each thread, by the number of its first question. */
  readonly threads: ReadonlyMap<number, readonly Seen[]>;
  /** When the source was away. */
  readonly outages: Source["outages"];
  readonly bills: Provider["bills"];
  readonly budget: { readonly runUsd: number; readonly userDailyUsd: number };
  readonly runs: readonly LedgerRun[];
}

interface LedgerRun {
  readonly command: { readonly question: string };
  readonly admittedAt: Date;
  readonly endedAt: Date | null;
  readonly status: string | null;
  readonly settled: boolean;
  readonly usd: number;
  readonly calls: number;
  readonly starts: number;
  readonly ending: { readonly stopReason: string } | null;
}

export const LEDGER_RUNS = `
  select command, status, settled, spent_usd as usd, admitted_at as "admittedAt", ended_at as "endedAt",
    (select count(*)::integer from footnote.events where run_id = id and type = 'model-called') as calls,
    (select count(*)::integer from footnote.events where run_id = id and type = 'started') as starts,
    (select facts from footnote.events where run_id = id and type = 'ended') as ending
  from footnote.runs join footnote.deliveries on run_id = id`;

const ROUNDING_USD = 1e-9;

/** A connection that died with the source is found out by the next statement, and a failure may be shared for a moment. */
const OUTAGE_ECHO_MS = 1_000;

const isProgress = ({ buttons }: Seen) => buttons.some(({ label }) => label === "Stop");
/** Teams cannot be searched for a post, so this one line may be doubled there. */
const isNotice = (message: Seen) => "conversation" in message && message.reading.trim() === "My reply follows.";
/** A file, or in Teams the word that one was sent to a personal chat. */
export const isAboutFile = (message: Seen) =>
  "files" in message && message.files ? true : message.reading.includes("Teams takes files only");

/** Judges by what people would see in chat and what the provider would bill, and only then by the ledger. */
export function judge({ questions, threads, outages, bills, budget, runs }: Evidence) {
  const runsOf = ({ number }: Question) => runs.filter(({ command }) => questionIn(command.question) === number);
  const billed = (some: readonly Question[]) => sum(some.map(({ number }) => bills.get(number).usd));
  const tallies = [...threads].map(([thread, messages]) => ({
    thread,
    readings: messages.map(({ reading }) => reading.slice(0, 200)),
    ...tally(questions.filter((question) => question.thread === thread).length, messages),
  }));
  const overRun = questions.filter(
    (question) =>
      Math.max(billed([question]), ...runsOf(question).map(({ usd }) => usd)) > budget.runUsd + ROUNDING_USD,
  );
  const daily = [...new Set(questions.map(({ user }) => user))].map((asker) =>
    billed(questions.filter(({ user }) => user === asker)),
  );
  const unrecorded = (question: Question) =>
    bills.get(question.number).calls - sum(runsOf(question).map((run) => run.calls));

  const messages = [...threads.values()].flat();
  const blamesSource = ({ ending }: LedgerRun) => ending?.stopReason === "source-error";
  const metOutage = ({ admittedAt, endedAt }: LedgerRun) =>
    outages.some(({ from, until }) => endedAt.getTime() >= from && admittedAt.getTime() <= until + OUTAGE_ECHO_MS);
  const answerable = questions.filter(
    (question) => ["plain", "chart"].includes(question.manner) && !runsOf(question).some(blamesSource),
  );
  const led = new Set(messages.map(({ reading }) => Number(/^North (\d+) led with/.exec(reading)?.[1])));
  const endings: Record<string, number> = {};
  for (const { status, ending } of runs.filter((run) => run.ending)) {
    const name = `${status} (${ending.stopReason})`;
    endings[name] = (endings[name] ?? 0) + 1;
  }

  return {
    breaches: {
      lost: sum(tallies.map(({ lost }) => lost)),
      "answered twice": sum(tallies.map(({ twice }) => twice)),
      "progress messages left behind": messages.filter(isProgress).length,
      "left running": runs.filter(({ status, settled }) => status === null || !settled).length,
      "blamed a source that was up": runs.filter((run) => blamesSource(run) && !metOutage(run)).length,
      "over budget": overRun.length + daily.filter((usd) => usd > budget.userDailyUsd + ROUNDING_USD).length,
      "model calls off the ledger": sum(questions.map((question) => Math.max(0, unrecorded(question)))),
    },
    details: tallies.filter(({ lost, twice }) => lost + twice > 0).map((each) => JSON.stringify(each)),
    doubledNotices: messages.filter(isNotice).length,
    answerable: answerable.length,
    answered: answerable.filter(({ number }) => led.has(number)).length,
    charts: messages.filter(({ images }) => images.length > 0).length,
    endings,
    resumed: runs.filter(({ starts }) => starts > 1).length,
    spending: {
      billed: billed(questions),
      ledger: sum(runs.map(({ usd }) => usd)),
      dearestRun: Math.max(...questions.map((question) => billed([question]))),
      dearestPerson: Math.max(...daily),
    },
  };
}

/** A message of failure does not name its question, so those can only be counted. */
function tally(asked: number, messages: readonly Seen[]) {
  const lastWords = messages.filter((message) => ![isProgress, isNotice, isAboutFile].some((is) => is(message)));
  const named = lastWords.flatMap(({ reading }) => questionAnsweredBy(reading) ?? []);
  const repeats = named.length - new Set(named).size;
  const served = lastWords.length - repeats;
  return { lost: Math.max(0, asked - served), twice: repeats + Math.max(0, served - asked) };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
