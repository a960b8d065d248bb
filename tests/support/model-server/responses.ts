import { openaiError } from "./openai-errors.ts";
import {
  API_KEY,
  type Conversation,
  demand,
  demandOnly,
  digest,
  type Json,
  meterAutomatically,
  type Output,
  piecesOf,
  type Protocol,
  textOf,
} from "./protocol.ts";

export const responses: Protocol = {
  provider: "openai",

  read(body, headers) {
    demand(headers.authorization === `Bearer ${API_KEY}`, "Incorrect API key provided.", "bad-key");
    demandOnly(
      body,
      "model input instructions tools tool_choice stream store include reasoning max_output_tokens prompt_cache_key",
    );
    demand(/^(gpt-|o\d)/.test(body.model), `The model '${body.model}' does not exist.`, "not-found");
    demand(body.store === false, "store must be false, or the service keeps the conversation.");
    demand(body.max_output_tokens >= 16, "max_output_tokens is below the minimum of 16.");
    demand((body.prompt_cache_key ?? "").length <= 64, "prompt_cache_key is too long.");
    demand(["auto", "none"].includes(body.tool_choice ?? "auto"), "tool_choice must not be forced.");
    demand(!body.model.startsWith("gpt-4") || !body.reasoning, "Unsupported parameter: 'reasoning.effort'.");
    const tools = (body.tools ?? []).map(({ type, name, description, parameters, strict }: Json) => {
      demand(
        type === "function" && strict === false,
        `${name}: without strict:false, optional fields become required.`,
      );
      return { name, description, inputSchema: parameters };
    });
    checkItems(body.input, body.model);
    return { system: body.instructions ?? "", tools, entries: entriesOf(body.input) };
  },

  meter: (body, cache) =>
    meterAutomatically(body.model, [body.tools ?? [], body.instructions ?? "", ...body.input], cache),

  render(output, body) {
    const items = itemsOf(output, body);
    const reason = output.isCut
      ? "max_output_tokens"
      : output.stop === "refused" && !output.text
        ? "content_filter"
        : null;
    const { inputTokens, cachedTokens, cacheWriteTokens, outputTokens } = output.usage;
    const head = { id: "resp_stand_in", object: "response", model: body.model, error: null };
    const whole = {
      ...head,
      status: reason ? "incomplete" : "completed",
      incomplete_details: reason && { reason },
      output: items,
      usage: {
        input_tokens: inputTokens,
        input_tokens_details: { cached_tokens: cachedTokens, cache_write_tokens: cacheWriteTokens },
        output_tokens: outputTokens,
        total_tokens: inputTokens + outputTokens,
      },
    };
    const events = [
      { type: "response.created", response: { ...head, status: "in_progress", output: [], usage: null } },
      ...items.flatMap(eventsOf),
      { type: `response.${whole.status}`, response: whole },
    ];
    return { whole, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) };
  },

  error(kind, message) {
    const { status, body } = openaiError(kind, message);
    const error = { code: body.error.code ?? "invalid_prompt", message: body.error.message };
    return { status, body, event: { type: "response.failed", response: { status: "failed", output: [], error } } };
  },
};

function checkItems(items: Json[], model: string): void {
  demand(items?.length > 0, "input must not be empty.");
  const idsOf = (type: string) => items.filter((item) => item.type === type).map((item) => item.call_id);
  const [asked, answered] = [idsOf("function_call"), idsOf("function_call_output")];
  for (const id of asked) demand(answered.includes(id), `No tool output found for function call ${id}.`);
  for (const id of answered) demand(asked.includes(id), `No tool call found for function call output ${id}.`);

  // The item that followed some reasoning has that reasoning's id, with "_next" added.
  items.forEach((item, index) => {
    if (item.type === "reasoning") {
      demand(item.encrypted_content, "Items are not persisted when `store` is set to false.", "not-found");
      demand(item.encrypted_content === digest([item.id, model]), "The encrypted content could not be verified.");
      demand(
        items[index + 1]?.id === `${item.id}_next`,
        `Item '${item.id}' was provided without its required following item.`,
      );
    } else if (item.id?.endsWith("_next")) {
      demand(
        `${items[index - 1]?.id}_next` === item.id,
        `Item '${item.id}' was provided without its required reasoning item.`,
      );
    }
    demand(item.type !== "message" || !item.id || item.phase, `Item '${item.id}' lost its phase.`);
  });
}

function entriesOf(items: Json[]): Conversation["entries"] {
  const entries: { role: "user" | "assistant" | "tool"; text: string }[] = [];
  for (const item of items.filter(({ type }) => type !== "reasoning")) {
    const last = entries.at(-1);
    const text = item.type === "function_call" ? `${item.name} ${item.arguments}` : textOf(item.output ?? item.content);
    if (item.type === "function_call_output") entries.push({ role: "tool", text });
    else if (item.role === "user") entries.push({ role: "user", text });
    else if (last?.role === "assistant" && item.type === "function_call") last.text += `\n${text}`;
    else entries.push({ role: "assistant", text });
  }
  return entries;
}

function itemsOf({ text, calls, stop, isCut }: Output, body: Json): Json[] {
  const id = `rs_${digest(body.input)}`;
  const part = stop === "refused" ? { type: "refusal", refusal: text } : { type: "output_text", text, annotations: [] };
  const phase = calls.length > 0 ? "commentary" : "final_answer";
  const said = [
    ...(text ? [{ type: "message", id: `msg_${id}`, role: "assistant", phase, content: [part] }] : []),
    ...calls.map((call) => ({
      type: "function_call",
      id: `fc_${call.id}`,
      call_id: `call_${call.id}`,
      name: call.name,
      arguments: call.json,
    })),
  ].map((item, index, all) => ({ ...item, status: isCut && index === all.length - 1 ? "incomplete" : "completed" }));
  if (body.model.startsWith("gpt-4")) return said;
  return [
    { type: "reasoning", id, summary: [], encrypted_content: digest([id, body.model]) },
    ...said.map((item, index) => (index === 0 ? { ...item, id: `${id}_next` } : item)),
  ];
}

function eventsOf(item: Json, output_index: number): object[] {
  const blank = {
    reasoning: { encrypted_content: "partial" },
    message: { content: [] },
    function_call: { arguments: "" },
  };
  const type = item.type === "function_call" ? "response.function_call_arguments.delta" : "response.output_text.delta";
  return [
    { type: "response.output_item.added", output_index, item: { ...item, ...blank[item.type as keyof typeof blank] } },
    ...piecesOf(item.arguments ?? textOf(item.content)).map((delta) => ({
      type,
      output_index,
      item_id: item.id,
      delta,
    })),
    { type: "response.output_item.done", output_index, item },
  ];
}
