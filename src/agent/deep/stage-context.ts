import { ownMeters } from "../meters.ts";
import { applyEvent, eventsOf, foldRun, type RunState, since } from "../run-state.ts";
import type { Ceilings } from "../command.ts";
import type { Journal, AgentContext } from "../context.ts";

/** Keeps the worst case of one call, which is what a killed worker costs, from taking all of a small grant. */
const OUTPUT_SHARE = 0.25;

/**
 * The context of the stage that has begun. To the loop it is a run of its own, which has the results so far and whatever
 * the earlier stages have left of `command.ceilings`.
 */
export function stageContext<Run extends AgentContext>(run: Run, command: Run["command"]): Run {
  const whole = run.journal.state();
  const { events } = since(whole, "stage-began");
  const before = ownMeters({ ...whole, events: whole.events.slice(0, whole.events.length - events.length) });
  const ceilings: Ceilings = {
    ...command.ceilings,
    outputShare: OUTPUT_SHARE,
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
