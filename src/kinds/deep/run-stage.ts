import type { AgentCommand, Ceilings, DeepStage } from "../../agent/command.ts";
import { stageContext } from "../../agent/deep/stage-context.ts";
import { type Demands, stageTools } from "../../agent/deep/stage-tools.ts";
import type { Charge } from "../../agent/events.ts";
import type { Stop } from "../../agent/next-step.ts";
import { factsWithSteps } from "../../ledger/steps.ts";
import type { RunContext, RunWithSource } from "../../runs/context.ts";
import type { ThreadHistory } from "../../runs/thread-history.ts";
import { askModel, type AskOptions } from "../question/answer-question.ts";

export interface StageOrders extends Demands, Pick<AskOptions, "examples"> {
  readonly stage: DeepStage;
  /** For this stage and the run's earlier ones together. */
  readonly ceilings: Partial<Ceilings>;
  /** What the model is told besides the question. Only the planner has none, and sees the thread instead. */
  readonly assignment?: string;
  /** Results of other runs that it may cite, each with the run that holds it. */
  readonly earlier?: ThreadHistory["earlier"];
  readonly firstResult?: number;
  readonly items?: AgentCommand["items"];
}

/** Drives the stage that has begun, new or resumed, with the loop and the briefing of any other run. */
export function runStage(run: RunWithSource, orders: StageOrders): Promise<Stop> {
  const { stage, assignment, examples, items, earlier = {}, firstResult = 1 } = orders;
  const { command } = run;
  const { briefing, nextResult } = run.journal.state();
  const seesThread = assignment === undefined;

  async function history(): Promise<ThreadHistory> {
    const none = { exchanges: [], earlier, usedPrivate: false, latest: null, nextResult: firstResult };
    const seen = seesThread ? await run.history() : none;
    return {
      ...seen,
      usedPrivate: seen.usedPrivate || briefing?.usedPrivateHistory === true,
      nextResult: Math.max(seen.nextResult, nextResult),
    };
  }
  const ceilings = { ...command.ceilings, ...orders.ceilings };
  const remarks = async () => (seesThread ? run.remarks() : []);
  const staged = stageContext({ ...run, history, remarks }, { ...command, stage, items, ceilings });
  const tools = stageTools(stage, run, orders);
  return askModel(staged, { tools, assignment, examples, shareSpent: () => shareSpentBy(run) });
}

/** How much of its budget the whole of a deep run has spent. Calls in flight are left out: most of what they hold comes back. */
async function shareSpentBy({ id, command, session }: RunContext): Promise<number> {
  const unit = command.model?.prices ? "usd" : "tokens";
  const step = command.job.kind === "step" ? command.job : null;
  const calls = await factsWithSteps<{ charge: Charge }>(session, step?.of ?? id, ["model-replied", "model-failed"]);
  return calls.reduce((total, { charge }) => total + charge[unit], 0) / (step?.budget ?? command.ceilings)[unit];
}
