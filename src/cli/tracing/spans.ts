import type { Attributes } from "@opentelemetry/api";
import { withoutItem } from "../../agent/deep/map-rows.ts";
import { settlementOf, stageOf } from "../../agent/deep/settlement.ts";
import type { RunEvent, ToolReplied } from "../../agent/events.ts";
import { metersOf } from "../../agent/meters.ts";
import { commandNow, eventsOf, type RunState, since } from "../../agent/run-state.ts";
import { parseModelId } from "../../models/model-id.ts";
import type { Usage } from "../../models/model.ts";
import type { Command, Run } from "../../runs/command.ts";
import { parentOf } from "../../runs/job.ts";

/** Something that is over, as a span will show it. Times are ISO instants. */
export interface Finished {
  readonly name: string;
  /** Makes this the span of that run, with an id that every process can work out. */
  readonly isRun?: string;
  /** The run whose span is the parent. Without it, the admission's is. */
  readonly under?: string;
  /** It is a call to another service. */
  readonly remote?: boolean;
  readonly from: string;
  readonly to: string;
  /** A code, never a text. */
  readonly error?: string;
  readonly attributes: Attributes;
  /** Whatever a person, a model or a database wrote. Sent only where that is allowed. */
  readonly content?: Readonly<Record<string, string | undefined>>;
  readonly moments?: readonly { readonly name: string; readonly at: string }[];
}

type Traced = Pick<Run, "id" | "command">;
type ModelCalled = Extract<RunEvent, { type: "model-called" }>;

const MOMENTS: ReadonlySet<RunEvent["type"]> = new Set([
  "started",
  "handed-back",
  "parked",
  "prompted",
  "decided",
  "trimmed",
  "nudged",
  "warned",
]);
const ENDS_A_CALL: ReadonlySet<RunEvent["type"]> = new Set([
  "model-replied",
  "model-failed",
  "reservation-withdrawn",
  "handed-back",
  "started",
  "ended",
]);

/**
 * What a run's latest event brought to an end. Spans are read off the record rather than held open, so one that began
 * in a worker that died is still ended, by whoever records what came next.
 */
export function finishedBy(run: Traced, state: RunState): Finished[] {
  const event = state.events.at(-1);
  if (!event) return [];
  const called = callEndedBy(event, state.events.slice(0, -1));
  return [
    ...(called ? [modelSpan(run, called, event, stageOf(state) ?? "answer")] : []),
    ...(event.type === "tool-replied" ? [toolSpan(run, event, state)] : []),
    ...(event.type === "ended" ? [runSpan(run, event, state)] : []),
  ];
}

function callEndedBy(event: RunEvent, earlier: readonly RunEvent[]): ModelCalled | null {
  if (!ENDS_A_CALL.has(event.type) || event.type === "reservation-withdrawn") return null;
  const last = earlier.findLast(({ type }) => type === "model-called" || ENDS_A_CALL.has(type));
  return last?.type === "model-called" ? last : null;
}

/** Where OpenTelemetry's conventions have another name for a provider. */
const PROVIDER_NAMES: Readonly<Partial<Record<string, string>>> = {
  bedrock: "aws.bedrock",
  vertex: "gcp.vertex_ai",
  azure: "azure.ai.openai",
  gemini: "gcp.gemini",
};

function modelSpan({ id, command }: Traced, called: ModelCalled, outcome: RunEvent, stage: string): Finished {
  const { provider, name } = called.model ? parseModelId(called.model) : { provider: undefined, name: "" };
  const replied = outcome.type === "model-replied" ? outcome : null;
  const failed = outcome.type === "model-failed" ? outcome : null;
  return {
    name: `chat ${name}`.trim(),
    under: id,
    remote: true,
    from: called.at,
    to: outcome.at,
    error: replied ? undefined : (failed?.code ?? "INTERRUPTED"),
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": provider && (PROVIDER_NAMES[provider] ?? provider),
      "gen_ai.request.model": name,
      "gen_ai.response.finish_reasons": replied ? [replied.stop] : undefined,
      ...(replied && tokensOf(replied.usage)),
      "footnote.cost_usd": costOf(command, ((replied ?? failed)?.charge ?? called.reserved).usd),
      "footnote.stage": stage,
      "footnote.economy": called.economy,
    },
    content: { "footnote.model.text": replied?.content?.turn.text, "footnote.message": failed?.message },
  };
}

function toolSpan({ id }: Traced, replied: ToolReplied & { at: string }, { events }: RunState): Finished {
  const before = { events: events.slice(0, -1) };
  const began = before.events.findLast(({ type }) => /^(started|(model|reader|tool)-replied)$/.test(type));
  const [statement] = eventsOf(since(before, "tool-replied"), "read-started").slice(-1);
  const call = before.events.flatMap(callsIn).findLast((each) => each.id === replied.content?.callId);
  const read = replied.effect?.kind === "read" ? replied.effect.read : undefined;
  const [sent] = eventsOf(since(before, "tool-replied"), "call-started");
  // A name that no tool has is the model's own text.
  const tool = replied.code === "TOOL_UNKNOWN" ? "unknown" : replied.tool;
  return {
    name: `execute_tool ${tool}`,
    under: id,
    remote: sent && true,
    from: began?.at ?? replied.at,
    to: replied.at,
    error: replied.code ?? undefined,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool,
      "footnote.outcome": replied.code ?? "ok",
      "footnote.mcp_server": sent?.call.server,
      "footnote.approved": sent && sent.call.approvedBy !== undefined,
      "footnote.result": replied.name?.split(".").at(-1),
      "footnote.database_ms": replied.databaseMs,
      "db.response.returned_rows": read?.rowCount,
    },
    content: {
      "gen_ai.tool.call.arguments": call && JSON.stringify(call.input),
      "footnote.approved_by": sent?.call.approvedBy?.id,
      "gen_ai.tool.call.result": replied.content?.text,
      "db.query.text": statement?.expanded ?? statement?.sql,
    },
  };
}

function callsIn(event: RunEvent) {
  if (event.type === "model-replied") return event.content?.turn.calls ?? [];
  return event.type === "reader-replied" ? (event.content?.calls ?? []) : [];
}

function runSpan({ id, command }: Traced, ended: Extract<RunEvent, { type: "ended" }>, state: RunState): Finished {
  const { turns, statements, databaseMs, spent } = metersOf(state);
  const { job } = command;
  const step = job.kind === "step" ? job.stepId : undefined;
  const handOver = job.kind === "hand-over";
  const agent = step ? "step" : commandNow(command, state).workflow;
  const settled = step ? settlementOf(step, command, state) : null;
  const starts = eventsOf(state, "started");
  return {
    name: handOver ? "hand-over" : `invoke_agent ${agent}`,
    isRun: id,
    under: parentOf(job) ?? undefined,
    from: starts[0]?.at ?? ended.at,
    to: ended.at,
    error: ended.status === "failed" ? ended.stopReason : undefined,
    attributes: {
      ...(!handOver && { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent }),
      "footnote.step": step && withoutItem(step),
      "footnote.outcome": settled?.outcome,
      "footnote.attempts": settled?.attempts,
      "footnote.status": ended.status,
      "footnote.stop_reason": ended.stopReason,
      "footnote.limit": ended.limit,
      "footnote.starts": starts.length,
      "footnote.model_calls": turns,
      "footnote.statements": statements,
      "footnote.database_ms": databaseMs,
      // Not under the names that the calls use, or a sum over the trace would count everything twice.
      "footnote.total_tokens": spent.tokens,
      "footnote.total_cost_usd": costOf(command, spent.usd),
    },
    content: {
      "footnote.step.id": step,
      "footnote.question": command.question,
      "footnote.answer": state.report?.claims.map(({ text }) => text).join(" "),
      "footnote.message": ended.message,
    },
    moments: state.events.filter(({ type }) => MOMENTS.has(type)).map(({ type, at }) => ({ name: type, at })),
  };
}

function tokensOf({ inputTokens, outputTokens, cachedTokens, cacheWriteTokens }: Usage): Attributes {
  return {
    "gen_ai.usage.input_tokens": inputTokens,
    "gen_ai.usage.output_tokens": outputTokens,
    "gen_ai.usage.cache_read.input_tokens": cachedTokens,
    "gen_ai.usage.cache_creation.input_tokens": cacheWriteTokens,
  };
}

function costOf({ model }: Command, usd: number): number | undefined {
  return model?.prices ? usd : undefined;
}
