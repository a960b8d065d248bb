import { waitedMs } from "../../agent/calls.ts";
import type { AgentCommand, Ceilings, DeepStage } from "../../agent/command.ts";
import type { AgentContext, Journal } from "../../agent/context.ts";
import { type Demands, stageTools } from "../../agent/deep/stage-tools.ts";
import type { Charge } from "../../agent/events.ts";
import { ownMeters } from "../../agent/meters.ts";
import type { Stop } from "../../agent/next-step.ts";
import { applyEvent, eventsOf, foldRun, type RunState, since } from "../../agent/run-state.ts";
import { factsWithSteps } from "../../ledger/steps.ts";
import type { RunContext, RunWithSource } from "../../runs/context.ts";
import type { ThreadHistory } from "../../runs/thread-history.ts";
import { askModel } from "../question/answer-question.ts";
import { examplesFor } from "../verified/examples.ts";

/** Keeps the worst case of one call, which is what a killed worker costs, from taking all of a small grant. */
const OUTPUT_SHARE = 0.25;

export interface StageOrders extends Demands {
  readonly stage: DeepStage;
  /** For this stage and the run's earlier ones together. */
  readonly ceilings: Partial<Ceilings>;
  /** What the model is told besides the question. Only the planner has none, and sees the thread instead. */
  readonly assignment?: string;
  /** Results of other runs that it may cite, each with the run that holds it. */
  readonly earlier?: ThreadHistory["earlier"];
  /** Those of them that its assignment does not show. */
  readonly held?: ThreadHistory["held"];
  readonly firstResult?: number;
  readonly items?: AgentCommand["items"];
}

/** Drives the stage that has begun, new or resumed, with the loop and the briefing of any other run. */
export function runStage(run: RunWithSource, orders: StageOrders): Promise<Stop> {
  const { stage, assignment, items, earlier = {}, held = [], firstResult = 1 } = orders;
  const { command } = run;
  const { briefing, nextResult } = run.journal.state();
  const seesThread = assignment === undefined;

  async function history(): Promise<ThreadHistory> {
    const none = {
      exchanges: [],
      earlier,
      held,
      usedPrivate: false,
      latest: null,
      defined: [],
      nextResult: firstResult,
    };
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
  const ofStep = stage === "step" && { external: true, examples: examplesFor };
  return askModel(staged, { tools, assignment, shareSpent: () => shareSpentBy(run), ...ofStep });
}

/** How much of its budget the whole of a deep run has spent. Calls in flight are left out: most of what they hold comes back. */
async function shareSpentBy({ id, command, session }: RunContext): Promise<number> {
  const unit = command.model?.prices ? "usd" : "tokens";
  const step = command.job.kind === "step" ? command.job : null;
  const calls = await factsWithSteps<{ charge: Charge }>(session, step?.of ?? id, ["model-replied", "model-failed"]);
  return calls.reduce((total, { charge }) => total + charge[unit], 0) / (step?.budget ?? command.ceilings)[unit];
}

/**
 * The context of the stage that has begun. To the loop it is a run of its own, which has the results so far and whatever
 * the earlier stages have left of `command.ceilings`.
 */
function stageContext<Run extends AgentContext>(run: Run, command: Run["command"]): Run {
  const whole = run.journal.state();
  const { events } = since(whole, "stage-began");
  const before = ownMeters({ ...whole, events: whole.events.slice(0, whole.events.length - events.length) });
  const ceilings: Ceilings = {
    ...command.ceilings,
    outputShare: OUTPUT_SHARE,
    deadlineMs: command.ceilings.deadlineMs + waitedMs(whole, run.now()),
    usd: command.ceilings.usd - before.spent.usd,
    tokens: command.ceilings.tokens - before.spent.tokens,
    statements: command.stage === "step" ? command.ceilings.statements - before.statements : 0,
    databaseMs: command.ceilings.databaseMs - before.databaseMs,
  };
  const start: RunState = { ...foldRun(eventsOf(whole, "started").slice(0, 1)), results: whole.results };
  return {
    ...run,
    command: { ...command, ceilings },
    journal: viewOf(run.journal, events.reduce(applyEvent, start)),
    async dailyRoom() {
      const room = await run.dailyRoom();
      return room && { ...room, usd: room.usd - before.spent.usd, atBestUsd: room.atBestUsd - before.spent.usd };
    },
  };
}

function viewOf(journal: Journal, start: RunState): Journal {
  let state = start;
  return {
    state: () => state,
    async record(body) {
      await journal.record(body);
      state = journal.state().events.slice(-1).reduce(applyEvent, state);
    },
  };
}
