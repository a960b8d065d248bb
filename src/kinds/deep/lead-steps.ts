import { leastCallOf, REPORT_RESERVE } from "../../agent/budget.ts";
import { waitedMs } from "../../agent/calls.ts";
import { audienceFor } from "../../agent/conclude.ts";
import type { AgentContext, Journal } from "../../agent/context.ts";
import { nextWave } from "../../agent/deep/grants.ts";
import { isOnlyAbout } from "../../agent/deep/items.ts";
import { mapRows, rowsHandedOn } from "../../agent/deep/map-rows.ts";
import { planOf, planState, type Unit, unitsOf } from "../../agent/deep/plan-state.ts";
import { settlementOf, stageOf } from "../../agent/deep/settlement.ts";
import { stageTools } from "../../agent/deep/stage-tools.ts";
import type { Charge } from "../../agent/events.ts";
import type { Stop } from "../../agent/next-step.ts";
import { prefixFor } from "../../agent/prefix.ts";
import { commandNow, eventsOf, firstStartOf, type RunState } from "../../agent/run-state.ts";
import { DEEP_STAGES } from "../../agent/workflows/deep.ts";
import { insertSteps, stepRunsOf } from "../../ledger/steps.ts";
import { estimateInputTokens } from "../../models/prices.ts";
import { type Command, newRunId, type Run } from "../../runs/command.ts";
import type { RunContext, RunWithSource, Wait } from "../../runs/context.ts";
import { endRun } from "../../runs/end-run.ts";
import { RIGHTS_CHANGED } from "../../runs/reading/with-source.ts";
import { runsFrom, toStored } from "../../runs/stored-command.ts";
import { loadState } from "../../runs/stored-run.ts";
import { reportOnSteps } from "./report-on-steps.ts";
import { runStage } from "./run-stage.ts";

/** The end of a deep run's time that is kept for its report. */
const REPORT_MS = 180_000;
/** A step that has not ended this long after its deadline has no worker, or one that is stuck. */
const GRACE_MS = 10_000;

const ASSIGNMENT_TOKENS = 1_500;
/** One call that fills the cache, a few that read it, room to reserve the next, and what is kept to report and verify. */
const CALLS_RESERVED = 4;

/**
 * Takes a deep run as far as it can go now: plans it, takes in the steps that have ended and sends out those that are
 * ready. It waits while any is out, and otherwise reports.
 */
export async function leadSteps(run: RunWithSource): Promise<Stop | Wait> {
  const { journal, session, services } = run;
  if (!planOf(journal.state())) {
    const stop = await plan(run);
    if (!planOf(journal.state())) return stop;
  }

  const { closeAt } = stepTimes(run.command, journal.state());
  if (services.now() >= closeAt) {
    for (const step of await runsFrom(stepRunsOf(session, run.id)))
      if (step.state !== "ended") await endRun(step, { reason: "deadline" }, services);
  }
  const steps = await runsFrom(stepRunsOf(session, run.id));
  for (const unit of unitsOf(journal.state())) {
    const step = steps.find(({ id }) => id === unit.granted?.runId);
    if (step?.state === "ended" && !unit.settled) await settleStep(unit, step, run);
  }
  const settled = eventsOf(journal.state(), "step-settled");
  if (settled.some(({ fault }) => fault?.reason === "rights-changed")) return RIGHTS_CHANGED;

  await mapReadySteps(journal);
  await sendOut(run, steps);
  if (planState(journal.state()).every((step) => step.isOver)) return reportOnSteps(run);
  return { on: "steps", key: run.id, until: new Date(closeAt).toISOString() };
}

async function plan(run: RunWithSource): Promise<Stop> {
  const { journal, command } = run;
  if (!stageOf(journal.state())) await journal.record({ type: "stage-began", stage: "plan" });
  const { usd, tokens } = command.ceilings;
  const ceilings = { usd: usd * (1 - REPORT_RESERVE), tokens: Math.floor(tokens * (1 - REPORT_RESERVE)) };
  return runStage(run, { stage: "plan", ceilings });
}

/** A map with no rows is over at once, which may make a later one ready. */
async function mapReadySteps(journal: Journal): Promise<void> {
  for (;;) {
    const state = journal.state();
    const step = planState(state).find((each) => each.isReady && each.step.forEach && !each.mapping)?.step;
    if (!step?.forEach) return;
    const { step: source, column } = step.forEach;
    const found = unitsOf(state).flatMap((unit) =>
      unit.step.id === source && unit.settled ? rowsHandedOn(unit.settled, column, state) : [],
    );
    await journal.record({ type: "step-mapped", step: step.id, ...mapRows(step.id, found, step.forEach) });
  }
}

/** The grant is recorded first, so a worker that is cut off here leaves steps to be added and never steps unpaid for. */
async function sendOut(run: RunWithSource, existing: readonly Run[]): Promise<void> {
  const { journal, session, services } = run;
  const wave = nextWave(run.command.ceilings, journal.state(), leastGrant(run));
  for (const { id } of wave.units)
    await journal.record({ type: "step-granted", step: id, runId: newRunId(), grant: wave.grant });

  const state = journal.state();
  const startBy = new Date(stepTimes(run.command, state).until);
  const at = new Date(services.now()).toISOString();
  const owed = eventsOf(state, "step-granted").filter(({ runId }) => !existing.some(({ id }) => id === runId));
  if (owed.length === 0) return;
  const { usd, tokens } = run.command.ceilings;
  const steps = owed.map(({ step, runId, grant }) => {
    const command: Command = {
      ...run.command,
      workflow: "deep",
      ceilings: { ...run.command.ceilings, ...grant },
      rights: state.briefing?.rights ?? run.command.rights,
      // Its goal may come from private history that only the planner saw.
      confidential: audienceFor(run.command, state) === "asker",
      versionTag: existing[0]?.command.versionTag ?? services.versionTag,
      job: { kind: "step", stepId: step, of: run.id, at, until: startBy.toISOString(), budget: { usd, tokens } },
    };
    return { id: runId, command: toStored(command), startBy };
  });
  await insertSteps(session, run, steps);
  // Like a burst of questions, a wave queues behind everybody else's first.
  steps.forEach(({ id }, index) => services.enqueue.run({ id, queue: run.queue }, "admitted", index + 1));
}

/** When the steps must stop, and when their run ends those that have not. In milliseconds since 1970. */
function stepTimes(command: Command, state: RunState): { until: number; closeAt: number } {
  const startedAt = firstStartOf(state) ?? Date.parse(command.now);
  const until = startedAt + waitedMs(state, startedAt) + commandNow(command, state).ceilings.deadlineMs - REPORT_MS;
  return { until, closeAt: until + GRACE_MS };
}

/** Copies what a step found onto its run's record. The settlement comes last, so a crash before it repeats nothing. */
async function settleStep(unit: Unit, step: Run, { journal, session }: RunContext): Promise<void> {
  const state = await loadState(session, step.id, "all");
  const settlement = settlementOf(unit.id, step.command, state);
  for (const use of state.otherSources) await journal.record({ type: "source-used", ...use });
  for (const name of settlement.evidence.filter((each) => !journal.state().results.has(each))) {
    const { read, result } = state.results.get(name) ?? {};
    if (!read || !result) continue;
    const item = unit.item !== null && isOnlyAbout(unit.item, { read, result }) ? unit.item : undefined;
    await journal.record({ type: "gathered", read: { ...read, item }, content: { result } });
  }
  await journal.record({ type: "step-settled", ...settlement });
}

/** The least with which a step can do its work, for this source's prompt at this model's prices. */
function leastGrant(run: AgentContext): Charge {
  const model = run.command.profile?.stages.step ?? run.command.model;
  if (!model) return { usd: 0, tokens: 0 };
  const prefix = prefixFor(DEEP_STAGES.step, run, stageTools("step", run, {}));
  const { usd, tokens } = leastCallOf(estimateInputTokens({ ...prefix, transcript: [] }) + ASSIGNMENT_TOKENS, model);
  // Only one of the two is a limit.
  return model.prices ? { usd: usd * CALLS_RESERVED, tokens: 0 } : { usd: 0, tokens: tokens * CALLS_RESERVED };
}
