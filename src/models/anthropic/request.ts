import type Anthropic from "@anthropic-ai/sdk";
import type { DriverSettings } from "../driver.ts";
import { makersId } from "../model-id.ts";
import type { AssistantTurn, ModelRequest, TranscriptEntry } from "../model.ts";
import { toolSchema } from "../tool-schema.ts";
import { rawOf, replayable } from "../turn.ts";

type UserBlock = Anthropic.TextBlockParam | Anthropic.ToolResultBlockParam;
type Message = { role: "user"; content: UserBlock[] } | { role: "assistant"; content: Anthropic.ContentBlockParam[] };

const WITHOUT_EFFORT = /^anthropic:claude-(3|haiku-4|sonnet-4-[05]|opus-4-[01]|\w+-4-2025)/;

export function messagesBody(request: ModelRequest, settings: DriverSettings): Anthropic.MessageCreateParamsStreaming {
  // Bedrock refuses `strict`, whatever its value. Version 0.1 sent it, and a run that it began is bound to those tools.
  const wasStrictSent = request.transcript.some((it) => it.role === "assistant" && it.raw?.driver === "anthropic");
  const tools: Anthropic.Tool[] = request.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: toolSchema(inputSchema),
    ...(wasStrictSent && { strict: false }),
  }));
  const system: Anthropic.TextBlockParam[] = request.system.trim() ? [{ type: "text", text: request.system }] : [];
  const messages = messagesOf(request.transcript);

  // The cache is searched only 20 blocks back from a breakpoint, and one turn of parallel calls can add more. So the
  // place where the previous request ended keeps its breakpoint.
  const lastTwoAsks = messages.filter((message) => message.role === "user").slice(-2);
  for (const block of [system.at(-1) ?? tools.at(-1), ...lastTwoAsks.map(({ content }) => content.at(-1))]) {
    if (block) block.cache_control = { type: "ephemeral" };
  }

  const effort = WITHOUT_EFFORT.test(makersId(settings.id)) ? undefined : settings.effort;
  return {
    model: settings.name,
    max_tokens: request.maxOutputTokens,
    stream: true,
    ...(effort && { output_config: { effort: effort as Anthropic.OutputConfig["effort"] } }),
    ...(tools.length > 0 && { tools }),
    ...(system.length > 0 && { system }),
    messages,
  };
}

function messagesOf(transcript: readonly TranscriptEntry[]): Message[] {
  const messages: Message[] = [];
  for (const entry of replayable(transcript)) {
    const last = messages.at(-1);
    if (entry.role === "assistant") messages.push({ role: "assistant", content: assistantBlocks(entry) });
    else if (last?.role === "user") last.content.push(userBlock(entry));
    else messages.push({ role: "user", content: [userBlock(entry)] });
  }
  return messages;
}

function userBlock(entry: Exclude<TranscriptEntry, AssistantTurn>): UserBlock {
  if (entry.role === "user") return { type: "text", text: entry.text };
  return { type: "tool_result", tool_use_id: safeId(entry.callId), content: entry.text, is_error: entry.isError };
}

function assistantBlocks(turn: AssistantTurn): Anthropic.ContentBlockParam[] {
  const raw = rawOf(turn, "messages") ?? rawOf(turn, "anthropic");
  if (Array.isArray(raw) && raw.length > 0) return raw as Anthropic.ContentBlockParam[];
  return [
    ...(turn.text ? [{ type: "text", text: turn.text } as const] : []),
    ...turn.calls.map(({ id, name, input }) => ({ type: "tool_use", id: safeId(id), name, input }) as const),
  ];
}

// Other providers' ids hold dots and colons, which this one refuses.
function safeId(id: string): string {
  return id.replace(/[^\w-]/g, "_");
}
