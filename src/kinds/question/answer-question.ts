import { modelSpeaker } from "../../agent/call-model.ts";
import type { ShareSpent } from "../../agent/choose-model.ts";
import { fewValues } from "../../agent/few-values.ts";
import { runLoop } from "../../agent/loop.ts";
import type { Stop } from "../../agent/next-step.ts";
import { openingsFor } from "../../agent/opening.ts";
import { recordUse } from "../../agent/other-sources.ts";
import { type Prefix, prefixFor } from "../../agent/prefix.ts";
import { commandNow } from "../../agent/run-state.ts";
import { toolsOf } from "../../agent/tools/index.ts";
import type { Tool } from "../../agent/tools/tool.ts";
import { DEFAULT_WORKFLOW, workflowOf } from "../../agent/workflows.ts";
import { loadPrefix, storePrefix } from "../../ledger/prefixes.ts";
import { type ExternalTools, withExternalTools } from "../tools/external-tools.ts";
import { tryPlainQuestion } from "./plain-question.ts";
import type { RunWithSource } from "../../runs/context.ts";

const NO_MODEL: Stop = {
  reason: "declined",
  message:
    "I have no language model, and this source has no defined metrics to read the question with. Set " +
    "ANTHROPIC_API_KEY or OPENAI_API_KEY, or draft a semantic model with “footnote init”.",
};

/** How one kind of work, or one stage of a deep run, has the model asked. */
export interface AskOptions {
  readonly shareSpent?: ShareSpent;
  /** In place of those of its workflow. */
  readonly tools?: readonly Tool[];
  /** Offered besides those of the default workflow. */
  readonly moreTools?: readonly Tool[];
  /** Other systems' tools are offered too. */
  readonly external?: boolean;
  /** What a stage is told besides the question. */
  readonly assignment?: string;
  /** Passages that show the model how similar questions were answered. */
  readonly examples?: (run: RunWithSource) => Promise<readonly string[]>;
}

/** Drives a run, new or resumed, until it stops: with the plain-question reader if it can, and else with the model. */
export async function answerQuestion(run: RunWithSource, options: AskOptions): Promise<Stop> {
  const plain = run.command.workflow === DEFAULT_WORKFLOW ? await tryPlainQuestion(run) : null;
  return plain ?? askModel(run, options);
}

export async function askModel(run: RunWithSource, options: AskOptions = {}): Promise<Stop> {
  if (!run.command.model) return NO_MODEL;
  const stop = await (options.external
    ? withExternalTools(run, (external) => converse(run, options, external))
    : converse(run, options));
  if (stop.reason !== "switched") return stop;
  const switched = afterSwitch(run);
  // A deep run is no single transcript, so the caller takes it from here.
  return switched.command.workflow === "deep" ? stop : askModel(switched, options);
}

async function converse(run: RunWithSource, options: AskOptions, external?: ExternalTools): Promise<Stop> {
  const { command, journal, session, services } = run;
  const { shareSpent, moreTools = [] } = options;
  const own = options.tools ?? [...toolsOf(run), ...(command.workflow === DEFAULT_WORKFLOW ? moreTools : [])];
  const tools = external?.extend(own) ?? own;
  const { briefing, awaitsBriefing } = journal.state();
  const speaker = awaitsBriefing ? null : briefing?.speaker;
  const prefix =
    speaker?.kind === "model"
      ? await loadPrefix<Prefix>(session, speaker.prefix)
      : await briefModel(run, tools, options, external);
  const speak = modelSpeaker({ open: (choice) => services.model(choice), prefix, shareSpent });
  return runLoop(run, speak, tools);
}

/** The context under the workflow and ceilings that the model has switched to, if it has. */
export function afterSwitch(run: RunWithSource): RunWithSource {
  return { ...run, command: commandNow(run.command, run.journal.state()) };
}

async function briefModel(
  run: RunWithSource,
  tools: readonly Tool[],
  options: AskOptions,
  external?: ExternalTools,
): Promise<Prefix> {
  const { command, session, journal, terms } = run;
  const outside = await external?.briefing();
  const prefix = prefixFor(workflowOf(command), run, tools, outside);
  // A planner runs nothing, but must know what its steps can.
  const hasWorkspace = tools.some(({ name }) => name === "combine") || command.stage === "plan";
  const [hash, history, remarks, examples, values, files] = await Promise.all([
    // An erasure may since have dropped what the claim saw, so only a briefing that follows at once relies on it.
    storePrefix(session, prefix, command.stage || journal.state().briefing ? [] : run.storedPrefixes),
    run.history(),
    run.remarks(),
    options.examples?.(run),
    run.semantics && tools.some(({ name }) => name === "run_query")
      ? fewValues(run.semantics, command.question)
      : undefined,
    hasWorkspace ? run.files() : [],
  ]);
  // The model may repeat what it is shown, and that must then not be quoted elsewhere either.
  for (const source of history.cleared ?? []) await recordUse(source, false, run);
  const { nextResult, results, switched, briefing } = journal.state();
  const firstResult = Math.max(history.nextResult, nextResult);
  const askerName = command.asker.name ?? null;
  const inHand = command.job.kind === "hand-over" ? [...results.values()] : [];
  await journal.record(
    {
      type: "briefed",
      speaker: { kind: "model", prefix: hash },
      ...terms,
      firstResult,
      earlier: history.earlier,
      usedPrivateHistory:
        history.usedPrivate ||
        files.some(({ isPrivate }) => isPrivate) ||
        (switched !== null && briefing?.usedPrivateHistory === true),
      hadContext: history.exchanges.length + remarks.length > 0,
      content: openingsFor(run, {
        askerName,
        history: history.exchanges,
        remarks,
        examples: [...(outside?.notes ?? []), ...(examples ?? [])],
        values,
        held: hasWorkspace ? history.held : [],
        files: files.map(({ read }) => read),
        firstResult,
        inHand,
        assignment: options.assignment,
      }),
    },
    "with-next",
  );
  return prefix;
}
