import { LRUCache } from "lru-cache";
import { memoise } from "../core/memoise.ts";
import type { AssistantTurn, ModelRequest, ToolDefinition, TranscriptEntry, Usage } from "./model.ts";

const MESSAGE_OVERHEAD_TOKENS = 8;
/** Providers add instructions of their own to a request that has tools. */
const TOOL_PREAMBLE_TOKENS = 400;
const PIECE = / ?[A-Z]?[a-z]{1,5}| ?[A-Z]{1,3}|\d{1,2}|\s{1,8}|[!-/:-@[-`{-~]{1,2}|[^]/y;

// The prefix is most of a request, and the same for every question on a source.
const systemTokens = new LRUCache<string, number>({ max: 50, memoMethod: (system) => estimateTokens(system) });
const toolTokens = memoise((tool: ToolDefinition) => estimateTokens(JSON.stringify(tool)));

/**
 * An estimate that leans high, for checking a budget before a call. It counts what tokenizers split on, since
 * a table of figures costs about twice as much as prose of the same length.
 */
export function estimateInputTokens(request: Omit<ModelRequest, "maxOutputTokens">): number {
  const preamble = request.tools.length > 0 ? TOOL_PREAMBLE_TOKENS : 0;
  const { system, tools, transcript } = request;
  return [
    systemTokens.memo(system),
    ...tools.map(toolTokens),
    ...transcript.map((entry) => estimateTokens(visibleText(entry)) + hiddenTokens(entry)),
  ].reduce((sum, tokens) => sum + tokens + MESSAGE_OVERHEAD_TOKENS, preamble);
}

/** For a server that reports no usage, so that a run on it is still bounded. */
export function estimateUsage(request: ModelRequest, turn: AssistantTurn): Usage {
  return usageWith(request, estimateTokens(visibleText(turn)) + hiddenTokens(turn));
}

/** The input is estimated, and none of it is taken to be cached. */
export function usageWith(request: ModelRequest, outputTokens: number): Usage {
  return { inputTokens: estimateInputTokens(request), cachedTokens: 0, cacheWriteTokens: 0, outputTokens };
}

export function estimateTokens(text: string): number {
  let pieces = 0;
  while (PIECE.test(text)) pieces += 1;
  return pieces;
}

/** Everything in a request that the model reads as text. */
export function visibleTexts({ system, tools, transcript }: Omit<ModelRequest, "maxOutputTokens">): string[] {
  return [system, ...tools.map((tool) => JSON.stringify(tool)), ...transcript.map(visibleText)];
}

function visibleText(entry: TranscriptEntry): string {
  if (entry.role !== "assistant") return entry.text;
  return entry.text + entry.calls.map(({ name, input }) => name + JSON.stringify(input)).join("");
}

// Replayed reasoning is billed as input, and its encrypted form is the only sign of its length.
function hiddenTokens(entry: TranscriptEntry): number {
  if (entry.role !== "assistant" || typeof entry.raw?.content !== "string") return 0;
  return Math.ceil(Math.max(0, entry.raw.content.length - visibleText(entry).length) / 4);
}
