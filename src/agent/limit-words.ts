import type { Limit } from "./events.ts";
import type { Ceilings, AgentCommand } from "./command.ts";
import { workflowOf } from "./workflows.ts";

/** Each limit as the end of "I stopped early because …", for the reader and the model alike. */
const REASONS: Record<Limit, (ceilings: Ceilings) => string> = {
  turns: ({ turns }) => `the run reached its limit of ${turns} turns`,
  statements: ({ statements }) => `the run reached its limit of ${statements} statements`,
  deadline: ({ deadlineMs }) => `the run reached its time limit of ${deadlineMs / 1_000} s`,
  "database-time": ({ databaseMs }) => `the run reached its limit of ${databaseMs / 1_000} s of database time`,
  cost: ({ usd }) => `the run reached its cost budget of ${amount(usd)}`,
  "user-daily": ({ userDailyUsd = 0 }) => `your daily budget of ${amount(userDailyUsd)} is used up until midnight`,
  "workspace-daily": ({ workspaceDailyUsd = 0 }) =>
    `the workspace's daily budget of ${amount(workspaceDailyUsd)} is used up until midnight`,
  tokens: ({ tokens }) => `the run reached its budget of ${tokens.toLocaleString("en-US")} tokens`,
  repairs: () => "three statements in a row failed",
  "no-progress": () => "the latest steps found nothing new",
};

export function reasonFor(limit: Limit, ceilings: Ceilings): string {
  return REASONS[limit](ceilings);
}

export function reportNow(limit: Limit, command: AgentCommand): string {
  const { ceilings, stage } = command;
  const { closing } = workflowOf(command);
  if (stage === "plan" || stage === "verify")
    return `Finish now: ${reasonFor(limit, ceilings)}. In this turn, call ${closing}.`;
  return (
    `Report now: ${reasonFor(limit, ceilings)}. No further statement will run. ` +
    `In this turn, call ${closing} with what is established, ` +
    "naming what is missing in notAnswered. If you have read nothing of use, decline."
  );
}

export function isLimit(reason: string): reason is Limit {
  return Object.hasOwn(REASONS, reason);
}

function amount(usd: number): string {
  return `$${Number(usd.toFixed(2)) === usd ? usd.toFixed(2) : usd}`;
}
