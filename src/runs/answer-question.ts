import { modelSpeaker } from "../agent/call-model.ts";
import { runLoop } from "../agent/loop.ts";
import type { Stop } from "../agent/next-step.ts";
import { openingsFor } from "../agent/opening.ts";
import { type Prefix, prefixFor } from "../agent/prefix.ts";
import { DEFAULT_WORKFLOW, workflowOf } from "../agent/workflows.ts";
import { loadPrefix, storePrefix } from "../ledger/prefixes.ts";
import { tryPlainQuestion } from "./plain-question.ts";
import type { Services } from "./services.ts";
import type { Brief } from "./context.ts";

const NO_MODEL: Stop = {
  reason: "declined",
  message:
    "I have no language model, and this source has no defined metrics to read the question with. Set " +
    "ANTHROPIC_API_KEY or OPENAI_API_KEY, or draft a semantic model with “footnote init”.",
};

/** Drives a run, new or resumed, until it stops: with the plain-question reader if it can, and else with the model. */
export async function answerQuestion(brief: Brief, services: Services): Promise<Stop> {
  const plain = brief.bench.task.workflow === DEFAULT_WORKFLOW ? await tryPlainQuestion(brief) : null;
  return plain ?? askModel(brief, services);
}

export async function askModel(brief: Brief, services: Services): Promise<Stop> {
  const { run, journal, session, stage, shareSpent } = brief.sitting;
  if (!run.command.model) return NO_MODEL;
  const { briefing, awaitsBriefing } = journal.state();
  const speaker = awaitsBriefing ? null : briefing?.speaker;
  const prefix =
    speaker?.kind === "model" ? await loadPrefix<Prefix>(session, speaker.prefix) : await briefModel(brief);
  const speak = modelSpeaker({ open: (choice) => services.model(choice), prefix, stage, shareSpent });
  const stop = await runLoop(brief.bench, speak, brief.tools);
  // A deep run is no single transcript, so the caller takes it from here.
  return stop.reason === "switched" && brief.bench.task.workflow !== "deep" ? askModel(brief, services) : stop;
}

async function briefModel(brief: Brief): Promise<Prefix> {
  const { sitting, bench, tools, terms } = brief;
  const { run, session, journal } = sitting;
  const { command } = run;
  const prefix = prefixFor(workflowOf(bench.task), bench.subject, tools);
  const [hash, history, remarks, examples] = await Promise.all([
    storePrefix(session, prefix),
    brief.history(),
    sitting.remarks(command),
    sitting.examples?.(brief),
  ]);
  const { nextResult, results, switched, briefing } = journal.state();
  const firstResult = Math.max(history.nextResult, nextResult);
  const askerName = command.asker.name ?? null;
  const inHand = command.handOver ? [...results.values()] : [];
  await journal.record({
    type: "briefed",
    speaker: { kind: "model", prefix: hash },
    ...terms,
    firstResult,
    earlier: history.earlier,
    usedPrivateHistory: history.usedPrivate || (switched !== null && briefing?.usedPrivateHistory === true),
    hadContext: history.exchanges.length + remarks.length > 0,
    content: openingsFor(bench.task, bench.subject, {
      askerName,
      history: history.exchanges,
      remarks,
      examples,
      firstResult,
      inHand,
      assignment: brief.assignment,
    }),
  });
  return prefix;
}
