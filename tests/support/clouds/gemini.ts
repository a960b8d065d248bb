import { demand, demandOnly, digest, type Json } from "../model-server/protocol.ts";

const KEYWORDS =
  "type description enum properties required items anyOf pattern minimum maximum minLength maxLength minItems maxItems";
const signatureOf = (call: Json) => digest(call.id);

export const THINKING_TOKENS = 700;

/** What Gemini's compatible endpoint refuses beyond the protocol, by its users' reports. */
export function checkGemini({ tools = [], messages }: Json): void {
  for (const tool of tools) {
    demandOnly(tool.function, "name description parameters");
    checkSchema(tool.function.parameters);
  }
  for (const { content, tool_calls: [first] = [] } of messages) {
    demand(content !== "", "Unable to submit request because it must have a text parameter.");
    if (!first) continue;
    const signature = first.extra_content?.google?.thought_signature;
    const isOwn = first.id.startsWith("call_");
    demand(
      signature === (isOwn ? signatureOf(first) : "skip_thought_signature_validator"),
      "Function call is missing a thought_signature in functionCall parts.",
    );
  }
}

export function checkSchema(schema: Json): void {
  demandOnly(schema, schema.anyOf ? "anyOf" : KEYWORDS);
  demand(schema.anyOf || /^(object|array|string|number|integer|boolean)$/.test(schema.type), "type: invalid value");
  demand(
    !schema.enum || (schema.type === "string" && schema.enum.every(Boolean)),
    "enum: only allowed for STRING type",
  );
  demand(!schema.properties || Object.keys(schema.properties).length > 0, "properties: should be non-empty");
  demand(schema.required?.every((name) => schema.properties?.[name]) ?? true, "required: property is not defined");
  demand(schema.type !== "array" || schema.items, "items: missing field");
  [schema.items ?? [], schema.anyOf ?? [], Object.values(schema.properties ?? {})].flat().forEach(checkSchema);
}

/** Whole calls with no index, the first one signed; a plain stop; and thinking that only the total counts. */
export function asGemini({ choices: [{ message }], usage }: Json): object[] {
  const deltas = (message.tool_calls ?? []).map((call, index) => ({
    tool_calls: [
      { ...call, ...(index === 0 && { extra_content: { google: { thought_signature: signatureOf(call) } } }) },
    ],
  }));
  const total_tokens = usage.prompt_tokens + usage.completion_tokens + THINKING_TOKENS;
  return [
    ...[{ content: message.content }, ...deltas].map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage: { ...usage, total_tokens } },
  ];
}
