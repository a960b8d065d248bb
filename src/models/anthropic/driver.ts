import Anthropic from "@anthropic-ai/sdk";
import {
  clientOptions,
  type Driver,
  type DriverSettings,
  endedEarly,
  isWhole,
  NO_KEY,
  ProviderError,
  type Transport,
} from "../driver.ts";
import type { AssistantTurn, StopReason, Usage } from "../model.ts";
import { estimateTokens } from "../tokens.ts";
import { keepRaw, readCalls, voidTurn } from "../turn.ts";
import { messagesBody } from "./request.ts";

/** A tool's input stays text until the turn has ended: the SDK's own accumulator would parse half of it. */
interface Part {
  readonly block: Anthropic.ContentBlock;
  json: string;
}

interface Received extends Pick<Anthropic.Message, "stop_reason" | "stop_details"> {
  readonly parts: readonly Part[];
  readonly usage: Usage;
}

type Counts = Partial<Anthropic.MessageDeltaUsage>;

const STOPS: Record<Anthropic.StopReason, StopReason> = {
  end_turn: "complete",
  stop_sequence: "complete",
  tool_use: "complete",
  max_tokens: "truncated",
  model_context_window_exceeded: "truncated",
  pause_turn: "paused",
  refusal: "refused",
  schema_enforcement_failed: "discarded",
};

/** Options for Anthropic's SDK, and for its SDK for each cloud. */
export function claudeOptions(settings: DriverSettings) {
  return { ...clientOptions(settings), streamIdleTimeout: null, openTelemetry: false } as const;
}

type Connect = (fetch: Transport["fetch"]) => { readonly messages: Pick<Anthropic.Messages, "create"> };

export function anthropicDriver(
  settings: DriverSettings,
  connect: Connect = (fetch) => new Anthropic({ ...claudeOptions(settings), ...NO_KEY, fetch }),
): Driver {
  return async (request, transport) => {
    const { data: events, response } = await connect(transport.fetch)
      .messages.create(messagesBody(request, settings), { signal: transport.signal })
      .withResponse();
    const received = isWhole(response) ? await readWhole(response) : await readStream(events, transport);
    return { turn: turnOf(received), usage: received.usage };
  };
}

async function readWhole(response: Response): Promise<Received> {
  const message = (await response.json()) as Anthropic.Message;
  if (!Array.isArray(message.content)) throw new ProviderError(message);
  return { ...message, parts: message.content.map((block) => ({ block, json: "" })), usage: usageOf(message.usage) };
}

async function readStream(
  events: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  transport: Transport,
): Promise<Received> {
  const parts = new Map<number, Part>();
  let counts: Counts = {};
  let ending: Anthropic.RawMessageDeltaEvent.Delta | undefined;
  try {
    for await (const event of events) {
      if (event.type === "message_start") counts = event.message.usage;
      else if (event.type === "content_block_start") parts.set(event.index, { block: event.content_block, json: "" });
      else if (event.type === "content_block_delta") extend(parts.get(event.index), event.delta);
      else if (event.type === "message_delta") {
        ending = event.delta;
        counts = {
          ...counts,
          ...Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, it]) => it !== null)),
        };
      } else if (event.type === "message_stop" && ending) {
        return { ...ending, parts: [...parts.values()], usage: usageOf(counts) };
      }
    }
    throw endedEarly();
  } catch (error) {
    // Output is counted only at the end of a stream, yet what came before the break is billed.
    const usage = usageOf(counts);
    const written = [...parts.values()].map(({ block, json }) => (block.type === "text" ? block.text : json)).join("");
    const outputTokens = Math.max(usage.outputTokens, estimateTokens(written));
    if (usage.inputTokens > 0) transport.noteUsage({ ...usage, outputTokens });
    throw error;
  }
}

function extend(part: Part | undefined, delta: Anthropic.RawContentBlockDelta): void {
  if (!part) return;
  const { block } = part;
  if (delta.type === "input_json_delta") part.json += delta.partial_json;
  else if (delta.type === "text_delta" && block.type === "text") block.text += delta.text;
  else if (delta.type === "thinking_delta" && block.type === "thinking") block.thinking += delta.thinking;
  else if (delta.type === "signature_delta" && block.type === "thinking") block.signature = delta.signature;
}

function turnOf({ parts, stop_reason: reason, stop_details: details }: Received): AssistantTurn {
  // A reason newer than this table may well mean that the calls must not run.
  const stop = STOPS[reason ?? "end_turn"] ?? "discarded";
  const text = parts.map(({ block }) => (block.type === "text" ? block.text : "")).join("");
  if (stop === "refused") return voidTurn(stop, details?.explanation ?? text);
  if (stop === "discarded") return voidTurn(stop, "");

  const wireCalls = parts.flatMap(({ block, json }) =>
    block.type === "tool_use" ? [{ ...block, json: json || JSON.stringify(block.input ?? {}) }] : [],
  );
  const calls = readCalls(wireCalls, stop);
  const blocks = parts
    .map(({ block }) => block)
    .filter(canBeSentBack)
    .map((block) =>
      block.type === "tool_use" ? { ...block, input: calls.find(({ id }) => id === block.id)?.input } : block,
    );
  // A finished message may not end in thinking.
  while (stop !== "paused" && blocks.at(-1)?.type.endsWith("thinking")) blocks.pop();
  return { role: "assistant", text, calls, stop, raw: keepRaw("messages", blocks) };
}

function canBeSentBack(block: Anthropic.ContentBlock): boolean {
  if (block.type === "text") return block.text.trim() !== "";
  return block.type !== "thinking" || Boolean(block.signature);
}

function usageOf(counts: Counts | undefined): Usage {
  const cachedTokens = counts?.cache_read_input_tokens ?? 0;
  const cacheWriteTokens = counts?.cache_creation_input_tokens ?? 0;
  const inputTokens = (counts?.input_tokens ?? 0) + cachedTokens + cacheWriteTokens;
  return { inputTokens, cachedTokens, cacheWriteTokens, outputTokens: counts?.output_tokens ?? 0 };
}
