import { z } from "zod";
import { isRecord, parseJson } from "../../core/json.ts";
import { endedEarly, ProviderError } from "../driver.ts";
import type { Usage } from "../model.ts";

const text = z.string().nullish();
const count = z.number().int().nonnegative().nullish().catch(undefined);

const fragmentSchema = z.object({
  index: count,
  id: text,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});

const deltaSchema = z
  .object({
    content: z.union([
      text,
      z.array(z.object({ text })).transform((parts) => parts.map((it) => it.text ?? "").join("")),
    ]),
    refusal: text,
    reasoning: text.catch(undefined),
    reasoning_content: text.catch(undefined),
    tool_calls: z.array(fragmentSchema).nullish(),
  })
  .partial();

const chunkSchema = z.object({
  error: z.unknown().optional(),
  choices: z
    .array(z.object({ delta: deltaSchema.nullish(), message: deltaSchema.nullish(), finish_reason: text }))
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
    })
    .nullish(),
});

const TEXT_FIELDS = ["content", "refusal", "reasoning", "reasoning_content"] as const;

interface PartialCall {
  readonly index: number | undefined;
  id: string;
  name: string;
  json: string;
  /** Gemini signs its calls here, and wants the signature back. */
  extra?: unknown;
}

export interface Received extends Record<(typeof TEXT_FIELDS)[number], string> {
  readonly calls: PartialCall[];
  finishReason: string;
  usage?: Usage;
}

type Chunks = AsyncIterable<unknown> | Iterable<unknown>;

/**
 * Joins a stream's chunks into one message. A whole response reads as a stream of one chunk. If it breaks, `onBreak` is
 * given what was written before that.
 */
export async function joinChunks(chunks: Chunks, onBreak: (written: string) => void): Promise<Received> {
  const received: Received = {
    content: "",
    refusal: "",
    reasoning: "",
    reasoning_content: "",
    calls: [],
    finishReason: "",
  };
  try {
    await fill(received, chunks);
    return received;
  } catch (error) {
    const written = [...TEXT_FIELDS.map((field) => received[field]), ...received.calls.map(({ json }) => json)].join(
      "",
    );
    if (written !== "") onBreak(written);
    throw error;
  }
}

async function fill(received: Received, chunks: Chunks): Promise<void> {
  for await (const chunk of chunks) {
    const { error, choices, usage } = chunkSchema.parse(chunk);
    if (error) throw new ProviderError(error);
    const choice = choices?.[0];
    const delta = choice?.delta ?? choice?.message;
    for (const field of TEXT_FIELDS) received[field] += delta?.[field] ?? "";
    for (const fragment of delta?.tool_calls ?? []) addFragment(received.calls, fragment);
    received.finishReason =
      choice?.finish_reason || (choice?.message && !choice.delta ? "stop" : received.finishReason);
    if (usage?.prompt_tokens) {
      received.usage = {
        inputTokens: usage.prompt_tokens,
        cachedTokens: usage.prompt_tokens_details?.cached_tokens ?? 0,
        cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
        // Gemini bills its thinking as output, and counts it in the total alone.
        outputTokens: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - usage.prompt_tokens),
      };
    }
  }
  if (["", "error", "abort"].includes(received.finishReason)) throw endedEarly();
}

function addFragment(calls: PartialCall[], fragment: z.infer<typeof fragmentSchema>): void {
  const index = fragment.index ?? undefined;
  const name = fragment.function?.name ?? "";
  const given = fragment.function?.arguments ?? "";
  const json = typeof given === "string" ? given : JSON.stringify(given);

  let call = calls.findLast((it) => index === undefined || it.index === index);
  // Some servers give every call the same index, or none: a name then starts the next call.
  const isNext = (open: PartialCall) =>
    (fragment.id && open.id && fragment.id !== open.id) ||
    (json !== "" && isRecord(parseJson(open.json))) ||
    name !== open.name;
  if (!call || (name && call.name && isNext(call))) {
    call = { index, id: "", name: "", json: "" };
    calls.push(call);
  }
  call.id ||= fragment.id ?? "";
  call.name ||= name;
  call.json += json;
  call.extra ??= fragment.extra_content;
}
