import { randomBytes } from "node:crypto";
import OpenAI from "openai";
import { countOf } from "../../core/text.ts";
import {
  clientOptions,
  type Driver,
  type DriverSettings,
  isWhole,
  NO_KEY,
  ProviderError,
  type Transport,
} from "../driver.ts";
import { readFailure } from "../failure.ts";
import type { AssistantTurn, ModelRequest } from "../model.ts";
import { estimateTokens, estimateUsage, usageWith, visibleTexts } from "../tokens.ts";
import { keepRaw, readCalls, voidTurn } from "../turn.ts";
import { joinChunks, type Received } from "./chunks.ts";
import { chatBody, type Dialect, type Kept, keptOf, rebuild } from "./request.ts";

/** No tokenizer packs prompts like ours this tightly. */
const MAX_CHARACTERS_PER_TOKEN = 5;
const SMALLEST_WINDOW_TOKENS = 2048;
const WINDOW_TOLERANCE = 0.015;

export function compatibleDriver(settings: DriverSettings): Driver {
  // The older field comes first: a server that does not know the newer one ignores it, and the output has no limit.
  let learned: Dialect = { limitField: "max_tokens", streamOptions: true };

  async function receive(request: ModelRequest, transport: Transport, dialect: Dialect): Promise<Received> {
    try {
      const client = new OpenAI({ ...clientOptions(settings), ...NO_KEY, fetch: transport.fetch });
      const { data: chunks, response } = await client.chat.completions
        .create(chatBody(request, settings, dialect), { signal: transport.signal })
        .withResponse();
      learned = dialect;
      return await joinChunks(isWhole(response) ? [await response.json()] : chunks, (written) =>
        transport.noteUsage(usageWith(request, estimateTokens(written))),
      );
    } catch (error) {
      const other = adapt(dialect, error);
      if (!other) throw error;
      return receive(request, transport, other);
    }
  }

  return async (request, transport) => {
    const received = await receive(request, transport, learned);
    const { usage } = received;
    if (usage && wasSilentlyCut(request, usage.inputTokens)) {
      transport.noteUsage(usage);
      const message = `the server read only ${countOf(usage.inputTokens, "token")} of it`;
      throw new ProviderError({ code: "context_length_exceeded", message });
    }
    const turn = turnOf(received);
    return { turn, usage: usage ?? estimateUsage(request, turn) };
  };
}

function adapt(dialect: Dialect, error: unknown): Dialect | undefined {
  const { status, message } = readFailure(error);
  if (status !== 400 && status !== 422) return undefined;
  if (dialect.limitField === "max_tokens" && /(unsupported|not supported).*max_completion_tokens/is.test(message)) {
    return { ...dialect, limitField: "max_completion_tokens" };
  }
  return dialect.streamOptions && message.includes("stream_options") ? { ...dialect, streamOptions: false } : undefined;
}

function turnOf(received: Received): AssistantTurn {
  const { refusal, finishReason, reasoning, reasoning_content } = received;
  const text = withoutThinking(received.content);
  if (refusal || finishReason.startsWith("content_filter")) return voidTurn("refused", refusal || text);
  // Gemini's word for a call that it could not parse, and left out.
  if (/MALFORMED_FUNCTION_CALL/i.test(finishReason)) return voidTurn("discarded", "");

  const stop = finishReason === "length" ? "truncated" : "complete";
  const wireCalls = received.calls.map(({ id, name, json }, index) => {
    const isUnique = id !== "" && received.calls.findIndex((other) => other.id === id) === index;
    return { id: isUnique ? id : inventId(), name: name || "unnamed", json };
  });
  const calls = readCalls(wireCalls, stop);

  const plain = rebuild({ text, calls });
  const message = {
    ...plain,
    tool_calls: plain.tool_calls?.map((call, index) => ({ ...call, extra_content: received.calls[index]?.extra })),
    ...(reasoning && { reasoning }),
    ...(reasoning_content && { reasoning_content }),
  };
  const kept: Kept = { ...((text || calls.length > 0) && { message }), promptTokens: received.usage?.inputTokens };
  return { role: "assistant", text, calls, stop, raw: keepRaw("compatible", kept) };
}

// The opening tag is missing where the chat template wrote it, and the closing one where the output ran out.
function withoutThinking(content: string): string {
  const end = content.indexOf("</think>");
  if (end >= 0) return content.slice(end + "</think>".length).trim();
  return content.trimStart().startsWith("<think>") ? "" : content.trim();
}

// Mistral's chat template takes exactly nine letters and digits.
function inventId(): string {
  return randomBytes(5).toString("hex").slice(0, 9);
}

/**
 * Whether the server dropped part of the prompt without saying so, as Ollama does. A low count alone proves little,
 * since gateways miscount. It must also sit at a usual window size, or have shrunk while the transcript grew.
 */
function wasSilentlyCut(request: ModelRequest, promptTokens: number): boolean {
  const characters = visibleTexts(request).join("").replace(/\s+/g, " ").length;
  if (promptTokens < SMALLEST_WINDOW_TOKENS / 2 || promptTokens * MAX_CHARACTERS_PER_TOKEN >= characters) return false;

  const window = Math.max(SMALLEST_WINDOW_TOKENS, 2 ** Math.round(Math.log2(promptTokens)));
  if (Math.abs(promptTokens - window) <= window * WINDOW_TOLERANCE) return true;

  const previous = request.transcript.findLast((entry) => entry.role === "assistant");
  return previous !== undefined && promptTokens < (keptOf(previous).promptTokens ?? 0);
}
