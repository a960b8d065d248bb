import type { Stop } from "../src/agent/next-step.ts";
import { makeOffer } from "../src/approvals/make-offer.ts";
import { workOnHandOver } from "../src/approvals/work-on-hand-over.ts";
import { noteIn, proposeNote } from "../src/knowledge/notes/propose-note.ts";
import { examplesFor } from "../src/knowledge/verified/examples.ts";
import { replayVerified } from "../src/knowledge/verified/replay.ts";
import type { Queues } from "../src/queue/queues.ts";
import { answerQuestion } from "../src/runs/answer-question.ts";
import { leadSteps } from "../src/runs/deep/lead-steps.ts";
import { workOnStep } from "../src/runs/deep/work-on-step.ts";
import { workOnDirectCall } from "../src/runs/direct-call.ts";
import { executeRun, type Executor } from "../src/runs/execute-run.ts";
import { withBrief } from "../src/runs/with-source.ts";
import { isChat } from "../src/runs/place.ts";
import type { Services } from "../src/runs/services.ts";
import type { Brief, Sitting } from "../src/runs/context.ts";
import { errandOf } from "../src/schedules/schedule.ts";
import { tileTools } from "../src/schedules/tiles/tools.ts";
import { workOnErrand } from "../src/schedules/work-on-errand.ts";

/** Serves a lane of questions or of hand-overs. A question mostly waits for the model, so one process can hold many. */
export function startRunWorker(
  queues: Queues,
  executor: Omit<Executor, "work">,
  options: { lane: string; concurrency: number },
) {
  return queues.work(options.lane, (runId) => executeRun(runId, { ...executor, work }), options);
}

/** Does whatever a run was admitted for. */
async function work(sitting: Sitting, services: Services): Promise<Stop> {
  const { command } = sitting.run;
  const { step } = command;
  const examples = (brief: Brief) => examplesFor(brief, services);
  if (step) return withBrief({ ...sitting, examples }, services, (brief) => workOnStep(step, brief, services));
  if (command.handOver) return workOnHandOver(command.handOver, sitting, services);
  const { direct } = command;
  if (direct) return withBrief(sitting, services, (brief) => workOnDirectCall(direct, brief));
  const errand = errandOf(command);
  const note = errand ? null : noteIn(command.question);
  if (note !== null) return proposeNote(note, sitting, services);
  const done = errand && (await workOnErrand(errand, sitting, services));
  if (done) return done;

  // The tile tools only put a button before the reader, so they need someone who can press it.
  const attended = !errand && isChat(command.place) ? { ...sitting, moreTools: tileTools(sitting) } : sitting;
  return withBrief({ ...attended, examples }, services, async (brief) => {
    const stop = await answer(brief, services);
    if (stop.reason === "awaiting-steps") return stop;
    await makeOffer(brief, stop, services);
    return stop;
  });
}

/** A run is deep from its admission, or from a switch. */
async function answer(brief: Brief, services: Services): Promise<Stop> {
  if (brief.bench.task.workflow === "deep") return leadSteps(brief, services);
  const stop = (await replayVerified(brief, services)) ?? (await answerQuestion(brief, services));
  return stop.reason === "switched" ? leadSteps(brief, services) : stop;
}
