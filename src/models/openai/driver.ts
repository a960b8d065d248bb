import OpenAI from "openai";
import {
  clientOptions,
  endedEarly,
  isWhole,
  NO_KEY,
  ProviderError,
  type Driver,
  type DriverSettings,
  type Transport,
} from "../driver.ts";
import { readFailure } from "../failure.ts";
import type { AssistantTurn, ModelRequest, Usage } from "../model.ts";
import { estimateUsage } from "../tokens.ts";
import { keepRaw, readCalls, voidTurn } from "../turn.ts";
import { responsesBody } from "./request.ts";

type Reply = OpenAI.Responses.Response;
type Item = OpenAI.Responses.ResponseOutputItem;

const WITHOUT_REASONING = /^(ft:)?gpt-[34]/;
const REASONING_REFUSED = /encrypted content is not supported/i;

export function openaiDriver(
  settings: DriverSettings,
  connect = (fetch: Transport["fetch"]) => new OpenAI({ ...clientOptions(settings), ...NO_KEY, fetch }),
): Driver {
  let reasons = !WITHOUT_REASONING.test(settings.name);

  async function send(request: ModelRequest, transport: Transport) {
    const create = () =>
      connect(transport.fetch)
        .responses.create(responsesBody(request, settings, reasons), { signal: transport.signal })
        .withResponse();
    return create().catch((error: unknown) => {
      // The name of a deployment on Azure need not say what its model is.
      if (!REASONING_REFUSED.test(readFailure(error).message)) throw error;
      reasons = false;
      return create();
    });
  }

  return async (request, transport) => {
    const { data: events, response } = await send(request, transport);
    const reply = isWhole(response) ? ((await response.json()) as Reply) : await readStream(events);
    const usage = reply.usage && usageOf(reply.usage);
    if (usage) transport.noteUsage(usage);
    const isFinished = [undefined, "completed", "incomplete"].includes(reply.status);
    if (reply.error || !isFinished || !Array.isArray(reply.output)) throw new ProviderError(reply);
    const turn = turnOf(reply, settings);
    return { turn, usage: usage ?? estimateUsage(request, turn) };
  };
}

async function readStream(events: AsyncIterable<OpenAI.Responses.ResponseStreamEvent>): Promise<Reply> {
  const done: Item[] = [];
  for await (const event of events) {
    if (event.type === "error") throw new ProviderError(event);
    if (event.type === "response.output_item.done") done.push(event.item);
    if (
      event.type === "response.completed" ||
      event.type === "response.incomplete" ||
      event.type === "response.failed"
    ) {
      // An item that was cut off may appear only in the last event, and some gateways leave that event's list empty.
      const listed = event.response.output ?? [];
      return { ...event.response, output: [...done, ...listed.slice(done.length)] };
    }
  }
  throw endedEarly();
}

function turnOf({ output, status, incomplete_details: details }: Reply, { provider }: DriverSettings): AssistantTurn {
  const parts = output.flatMap((item) => (item.type === "message" ? item.content : []));
  const text = parts.map((part) => (part.type === "output_text" ? part.text : "")).join("");
  const refusal = parts.find((part) => part.type === "refusal");
  if (refusal || details?.reason === "content_filter") return voidTurn("refused", refusal?.refusal ?? text);

  const stop = status === "incomplete" ? "truncated" : "complete";
  const wireCalls = output.flatMap((item) =>
    item.type === "function_call" ? [{ id: item.call_id, name: item.name, json: item.arguments }] : [],
  );
  const calls = readCalls(wireCalls, stop);
  const items = output.map((item): Item => {
    const isDefective = item.type === "function_call" && calls.some(({ id, defect }) => defect && id === item.call_id);
    return isDefective ? { ...item, arguments: "{}", status: "completed" } : item;
  });
  // Reasoning is refused on replay without the item that followed it, or without its encrypted content. In the second
  // case the ids of the other items would still point at it, so the turn is rebuilt instead.
  while (items.at(-1)?.type === "reasoning") items.pop();
  const canReplay = items.every((item) => item.type !== "reasoning" || item.encrypted_content);
  return { role: "assistant", text, calls, stop, ...(canReplay && { raw: keepRaw(provider, items) }) };
}

function usageOf(usage: OpenAI.Responses.ResponseUsage): Usage {
  const details: { cached_tokens?: number; cache_write_tokens?: number } | undefined = usage.input_tokens_details;
  return {
    inputTokens: usage.input_tokens,
    cachedTokens: details?.cached_tokens ?? 0,
    cacheWriteTokens: details?.cache_write_tokens ?? 0,
    outputTokens: usage.output_tokens,
  };
}
