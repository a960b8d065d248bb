import type { Stop } from "../src/agent/next-step.ts";
import { makeOffer } from "../src/kinds/hand-over/make-offer.ts";
import { workOnHandOver } from "../src/kinds/hand-over/work-on-hand-over.ts";
import { noteIn, proposeNote } from "../src/kinds/note/propose-note.ts";
import { examplesFor } from "../src/kinds/verified/examples.ts";
import { replayVerified } from "../src/kinds/verified/replay.ts";
import type { Queues } from "../src/queue/queues.ts";
import { afterSwitch, answerQuestion } from "../src/kinds/question/answer-question.ts";
import { leadSteps } from "../src/kinds/deep/lead-steps.ts";
import { workOnStep } from "../src/kinds/deep/work-on-step.ts";
import { workOnDirectCall } from "../src/kinds/direct/direct-call.ts";
import { executeRun, type Executor } from "../src/runs/execute-run.ts";
import { withSource } from "../src/runs/reading/with-source.ts";
import { isChat } from "../src/runs/place.ts";
import { isWait, type RunContext, type RunWithSource, type Wait } from "../src/runs/context.ts";
import { errandOf } from "../src/kinds/schedule/schedule.ts";
import { tileTools } from "../src/kinds/board/tools.ts";
import { workOnErrand } from "../src/kinds/schedule/work-on-slot.ts";

/** Serves a lane of questions or of hand-overs. A question mostly waits for the model, so one process can hold many. */
export function startRunWorker(
  queues: Queues,
  executor: Omit<Executor, "work">,
  options: { lane: string; concurrency: number },
) {
  return queues.work(options.lane, (runId) => executeRun(runId, { ...executor, work }), options);
}

/** Does whatever a run was admitted for. */
async function work(run: RunContext): Promise<Stop | Wait> {
  const { command } = run;
  const { step, direct } = command;
  if (step) return withSource(run, (opened) => workOnStep(step, opened, examplesFor));
  if (command.handOver) return workOnHandOver(command.handOver, run);
  if (direct) return withSource(run, (opened) => workOnDirectCall(direct, opened));
  const errand = errandOf(command);
  const note = errand ? null : noteIn(command.question);
  if (note !== null) return proposeNote(note, run);
  const done = errand && (await workOnErrand(errand, run));
  if (done) return done;

  return withSource(run, async (opened) => {
    const outcome = await answer(opened);
    if (!isWait(outcome)) await makeOffer(afterSwitch(opened), outcome);
    return outcome;
  });
}

/** A run is deep from its admission, or from a switch. */
async function answer(run: RunWithSource): Promise<Stop | Wait> {
  const { command } = run;
  if (command.workflow === "deep") return leadSteps(run);
  // The tile tools only put a button before the reader, so they need someone who can press it.
  const moreTools = !command.errand && isChat(command.place) ? tileTools(run) : [];
  const stop = (await replayVerified(run)) ?? (await answerQuestion(run, { moreTools, examples: examplesFor }));
  return stop.reason === "switched" ? leadSteps(afterSwitch(run)) : stop;
}
