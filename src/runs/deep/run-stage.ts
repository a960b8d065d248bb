import { stageBench } from "../../agent/deep/stage-context.ts";
import { type Demands, stageTools } from "../../agent/deep/stage-tools.ts";
import type { Stop } from "../../agent/next-step.ts";
import type { Ceilings, DeepStage, Task } from "../../agent/command.ts";
import { askModel } from "../answer-question.ts";
import type { Services } from "../services.ts";
import type { Brief } from "../context.ts";
import type { ThreadHistory } from "../thread-history.ts";
import { shareSpentBy } from "./share-spent.ts";

export interface StageOrders extends Demands {
  readonly stage: DeepStage;
  /** For this stage and the run's earlier ones together. */
  readonly ceilings: Partial<Ceilings>;
  /** What the model is told besides the question. Only the planner has none, and sees the thread instead. */
  readonly assignment?: string;
  /** Results of other runs that it may cite, each with the run that holds it. */
  readonly earlier?: ThreadHistory["earlier"];
  readonly firstResult?: number;
  readonly items?: Task["items"];
}

/** Drives the stage that has begun, new or resumed, with the loop and the briefing of any other run. */
export function runStage(brief: Brief, orders: StageOrders, services: Services): Promise<Stop> {
  const { stage, assignment, items, earlier = {}, firstResult = 1 } = orders;
  const { task } = brief.bench;
  const { briefing, nextResult } = brief.sitting.journal.state();
  const bench = stageBench(brief.bench, { ...task, stage, items, ceilings: { ...task.ceilings, ...orders.ceilings } });
  const seesThread = assignment === undefined;

  async function history(): Promise<ThreadHistory> {
    const none = { exchanges: [], earlier, usedPrivate: false, latest: null, nextResult: firstResult };
    const seen = seesThread ? await brief.history() : none;
    return {
      ...seen,
      usedPrivate: seen.usedPrivate || briefing?.usedPrivateHistory === true,
      nextResult: Math.max(seen.nextResult, nextResult),
    };
  }
  const sitting = {
    ...brief.sitting,
    journal: bench.journal,
    stage,
    shareSpent: () => shareSpentBy(brief.sitting),
    ...(!seesThread && { remarks: async () => [] }),
    ...(stage !== "step" && { examples: undefined }),
  };
  const tools = stageTools(stage, bench.subject, orders);
  return askModel({ ...brief, sitting, bench, tools, history, assignment }, services);
}
