import { createHash } from "node:crypto";
import type OpenAI from "openai";
import type { Provider } from "../../config/model-providers.ts";
import type { DriverSettings } from "../driver.ts";
import type { ModelRequest, TranscriptEntry } from "../model.ts";
import { toolSchema } from "../tool-schema.ts";
import { rawOf, replayable } from "../turn.ts";

type Item = OpenAI.Responses.ResponseInputItem;

const MIN_OUTPUT_TOKENS = 16;

export function responsesBody(
  request: ModelRequest,
  { provider, name: model, effort }: DriverSettings,
  reasons: boolean,
): OpenAI.Responses.ResponseCreateParamsStreaming {
  const tools = request.tools.map(({ name, description, inputSchema }): OpenAI.Responses.FunctionTool => ({
    type: "function",
    name,
    description,
    parameters: toolSchema(inputSchema),
    // Left out, the service makes the schema strict, and every optional field required.
    strict: false,
  }));
  const prefixHash = createHash("sha256")
    .update(JSON.stringify([tools, request.system]))
    .digest("hex");
  return {
    model,
    stream: true,
    store: false,
    max_output_tokens: Math.max(request.maxOutputTokens, MIN_OUTPUT_TOKENS),
    prompt_cache_key: `footnote-${prefixHash.slice(0, 32)}`,
    ...(reasons && { include: ["reasoning.encrypted_content"] }),
    ...(reasons && effort && { reasoning: { effort: effort as OpenAI.ReasoningEffort } }),
    ...(tools.length > 0 && { tools }),
    ...(request.system && { instructions: request.system }),
    input: replayable(request.transcript).flatMap((entry) => itemsOf(entry, provider)),
  };
}

function itemsOf(entry: TranscriptEntry, provider: Provider): Item[] {
  if (entry.role === "user") return [{ role: "user", content: entry.text }];
  if (entry.role === "tool") return [{ type: "function_call_output", call_id: entry.callId, output: entry.text }];
  // Neither OpenAI nor Azure can read reasoning that the other encrypted.
  const raw = rawOf(entry, provider);
  if (Array.isArray(raw) && raw.length > 0) return raw as Item[];
  const calls = entry.calls.map(({ id, name, input }): Item => ({
    type: "function_call",
    call_id: id,
    name,
    arguments: JSON.stringify(input),
  }));
  return entry.text ? [{ role: "assistant", content: entry.text }, ...calls] : calls;
}
