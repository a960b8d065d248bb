import type { SlackMessage } from "../support/slack-server/workspace.ts";
import type { Provider } from "./provider.ts";
import { type Question, questionAnsweredBy, questionIn } from "./questions.ts";

export interface Evidence {
  readonly questions: readonly Question[];
  /** Footnote's messages in each thread, by the number of its first question. */
  readonly threads: ReadonlyMap<number, readonly SlackMessage[]>;
  readonly bills: Provider["bills"];
  readonly budget: { readonly runUsd: number; readonly userDailyUsd: number };
  readonly runs: readonly LedgerRun[];
}

interface LedgerRun {
  readonly command: { readonly question: string };
  readonly status: string | null;
  readonly settled: boolean;
  readonly usd: number;
  readonly calls: number;
  readonly starts: number;
  readonly ending: { readonly stopReason: string } | null;
}

export const LEDGER_RUNS = `
  select command, status, settled, spent_usd as usd,
    (select count(*)::integer from footnote.events where run_id = id and type = 'model-called') as calls,
    (select count(*)::integer from footnote.events where run_id = id and type = 'started') as starts,
    (select facts from footnote.events where run_id = id and type = 'ended') as ending
  from footnote.runs join footnote.deliveries on run_id = id`;

const ROUNDING_USD = 1e-9;

const isProgress = ({ buttons }: SlackMessage) => buttons.some(({ label }) => label === "Stop");

/** Judges by what people would see in Slack and what the provider would bill, and only then by the ledger. */
export function judge({ questions, threads, bills, budget, runs }: Evidence) {
  const runsOf = ({ number }: Question) => runs.filter(({ command }) => questionIn(command.question) === number);
  const billed = (some: readonly Question[]) => sum(some.map(({ number }) => bills.get(number).usd));
  const tallies = [...threads].map(([thread, messages]) =>
    tally(questions.filter((question) => question.thread === thread).length, messages),
  );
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
  const answerable = questions.filter(({ manner }) => manner === "plain" || manner === "chart");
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
      "over budget": overRun.length + daily.filter((usd) => usd > budget.userDailyUsd + ROUNDING_USD).length,
      "model calls off the ledger": sum(questions.map((question) => Math.max(0, unrecorded(question)))),
    },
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
function tally(asked: number, messages: readonly SlackMessage[]) {
  const lastWords = messages.filter((message) => !isProgress(message));
  const named = lastWords.flatMap(({ reading }) => questionAnsweredBy(reading) ?? []);
  const repeats = named.length - new Set(named).size;
  const served = lastWords.length - repeats;
  return { lost: Math.max(0, asked - served), twice: repeats + Math.max(0, served - asked) };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
