// `npm run chaos`. Exits with 1 if a promise was broken.
import { Command, InvalidArgumentError, Option } from "commander";
import { interruption, withLifetime } from "../../src/cli/lifetime.ts";
import { prepareSites } from "./prepare-sites.ts";
import { type ChaosReport, runChaos } from "./run-chaos.ts";

const BACKENDS = ["postgres", "redis"];

const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

const { seed, count, backend, logs } = new Command("npm run chaos --")
  .description("Sends questions to two bots and three workers while it breaks them, and judges the outcome.")
  .option("--seed <number>", "fixes the questions and the faults", wholeNumber(0, 1_000_000_000), 1)
  .option("--count <number>", "questions for each backend", wholeNumber(1, 2_000), 500)
  .addOption(new Option("--backend <name>", "only this queue backend").choices(BACKENDS))
  .option("--logs <folder>", "keeps the log of every process there")
  .parse()
  .opts();

function linesOf(report: ChaosReport): string[] {
  const { sent, spending, budget } = report;
  const counted = (counts: object) =>
    Object.entries(counts)
      .map(([name, times]) => `${times} ${name}`)
      .join(", ");
  const usd = (amount: number) => `$${amount.toFixed(3)}`;
  return [
    `Sent      ${counted(sent)}, in ${report.seconds} s`,
    `Faults    ${counted(report.faults)}`,
    `Failed    ${report.failedSlackCalls} Slack calls, ${report.failedModelCalls} model calls`,
    `Answered  ${report.answered} of the ${report.answerable} that the model would answer, ${report.charts} with a chart`,
    `Pressed   ${counted(report.completed)} came to pass; ${report.doubledNotices} doubled notices in Teams`,
    `Runs      ${counted(report.endings)}; ${report.resumed} resumed`,
    `Spent     ${usd(spending.billed)} billed, ${usd(spending.ledger)} on the ledger; at most ` +
      `${usd(spending.dearestRun)} of $${budget.runUsd} by a run, ${usd(spending.dearestPerson)} of $${budget.userDailyUsd} by a person`,
    `Verdict   ${counted(report.breaches)}`,
    ...report.details,
  ];
}

await withLifetime(async (lifetime) => {
  const stopping = new AbortController();
  void interruption(lifetime).then(() => stopping.abort());
  await prepareSites(lifetime);

  for (const each of backend ? [backend] : BACKENDS) {
    console.log(`\nThe ${each} queue, seed ${seed}`);
    const report = await runChaos({ backend: each, seed, count, logs, signal: stopping.signal }).catch((error) => {
      if (!stopping.signal.aborted) throw error;
    });
    if (!report || Object.values(report.breaches).some((times) => times > 0)) process.exitCode = 1;
    if (!report) return console.log("Interrupted.");
    console.log(linesOf(report).join("\n"));
  }
});
