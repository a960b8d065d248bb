import type OpenAI from "openai";
import { isRecord } from "../../core/json.ts";
import type { DriverSettings } from "../driver.ts";
import type { AssistantTurn, ModelRequest, TranscriptEntry } from "../model.ts";
import { toolSchema } from "../tool-schema.ts";
import { rawOf, replayable } from "../turn.ts";
import { forGemini, geminiSchema } from "./gemini.ts";

type Message = OpenAI.ChatCompletionMessageParam;

/** Where servers disagree. */
export interface Dialect {
  readonly limitField: "max_tokens" | "max_completion_tokens";
  readonly streamOptions: boolean;
}

/** What this driver keeps as a turn's raw form. */
export interface Kept {
  /** Absent when the turn had nothing to say. */
  readonly message?: OpenAI.ChatCompletionAssistantMessageParam | undefined;
  /** The input that the server counted for this turn. */
  readonly promptTokens?: number | undefined;
}

export function keptOf(turn: AssistantTurn): Kept {
  const raw = rawOf(turn, "compatible");
  return isRecord(raw) ? raw : {};
}

export function chatBody(
  request: ModelRequest,
  { provider, name: model, effort }: DriverSettings,
  dialect: Dialect,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const isGemini = provider === "gemini" || /gemini/i.test(model);
  const schemaOf = isGemini ? geminiSchema : toolSchema;
  const messages = messagesOf(request.system, request.transcript);
  const tools = request.tools.map(({ name, description, inputSchema }): OpenAI.ChatCompletionFunctionTool => ({
    type: "function",
    function: { name, description, parameters: schemaOf(inputSchema) },
  }));
  return {
    model,
    stream: true,
    [dialect.limitField]: request.maxOutputTokens,
    ...(dialect.streamOptions && { stream_options: { include_usage: true } }),
    ...(effort && { reasoning_effort: effort as OpenAI.ReasoningEffort }),
    ...(tools.length > 0 && { tools }),
    messages: isGemini ? messages.map(forGemini) : messages,
  };
}

function messagesOf(system: string, transcript: readonly TranscriptEntry[]): Message[] {
  const messages: Message[] = system ? [{ role: "system", content: system }] : [];
  for (const entry of replayable(transcript)) {
    const last = messages.at(-1);
    if (entry.role === "assistant") messages.push(keptOf(entry).message ?? rebuild(entry));
    else if (entry.role === "tool") messages.push({ role: "tool", tool_call_id: entry.callId, content: entry.text });
    // Many chat templates refuse two user messages in a row.
    else if (last?.role === "user" && typeof last.content === "string") last.content += `\n\n${entry.text}`;
    else messages.push({ role: "user", content: entry.text });
  }
  return messages;
}

export function rebuild({ text, calls }: Pick<AssistantTurn, "text" | "calls">) {
  const toolCalls = calls.map(
    ({ id, name, input }) => ({ id, type: "function", function: { name, arguments: JSON.stringify(input) } }) as const,
  );
  return { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls: toolCalls }) } as const;
}
