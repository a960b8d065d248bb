// Where Gemini's compatible endpoint asks for more than OpenAI's protocol does.
import type OpenAI from "openai";
import { isRecord } from "../../core/json.ts";
import { memoise } from "../../core/memoise.ts";
import { resolve, type Schema, toolSchema } from "../tool-schema.ts";

const KEPT_KEYWORDS = /^(pattern|(min|max)(imum|Length|Items))$/;
const SCALARS = ["string", "number", "boolean"];
/** How often a definition is written out inside itself. */
const UNROLLED = 1;
/** References can make a small schema enormous, and an MCP server's schemas are not ours. */
const MOST_REFERENCES = 200;
/** Google's documented stand-in for the signature of a call that Gemini did not make. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

/**
 * Rewrites a tool's schema into Gemini's subset: no references, constants, lists of types or open maps, only text in an
 * `enum`, and nothing beside an `anyOf`. As ever, the tool's own parser decides what is valid.
 */
export const geminiSchema = memoise((schema: Readonly<Schema>): Schema => {
  const document = toolSchema(schema);
  let references = 0;

  /** The plain schemas, one of which a value must fit. */
  function alternatives(node: unknown, within: readonly unknown[]): Schema[] {
    const { $ref, allOf, anyOf, description, ...own } = isRecord(node) ? node : {};
    if ($ref) {
      const isCut = within.filter((it) => it === $ref).length > UNROLLED || ++references > MOST_REFERENCES;
      if (isCut) return [{ type: "object", description: "Of the same form as the level above." }];
      return described(alternatives(resolve({ ...own, $ref }, document), [...within, $ref]), description);
    }
    if (Array.isArray(allOf))
      return alternatives(Object.assign({}, ...allOf.filter(isRecord), own, { description }), within);
    if (Array.isArray(anyOf)) {
      return described(
        anyOf.flatMap((branch) => alternatives({ ...own, ...branch }, within)),
        description,
      );
    }
    const types = typesOf(own).filter((type) => type !== "null");
    return described(
      types.map((type) => ofType(type, own, within)),
      description,
    );
  }

  function ofType(type: unknown, node: Schema, within: readonly unknown[]): Schema {
    const kept = Object.entries(node).filter(([keyword]) => KEPT_KEYWORDS.test(keyword));
    const words = valuesOf(node).filter((value) => typeof value === "string" && value !== "");
    const properties = Object.entries(type === "object" && isRecord(node.properties) ? node.properties : {});
    const required = [node.required].flat().filter((name) => properties.some(([known]) => known === name));
    return {
      type,
      ...Object.fromEntries(kept),
      ...(type === "string" && words.length > 0 && { enum: words }),
      ...(type === "array" && { items: plain(node.items, within) }),
      ...(properties.length > 0 && {
        properties: Object.fromEntries(properties.map(([name, it]) => [name, plain(it, within)])),
      }),
      ...(required.length > 0 && { required }),
    };
  }

  function plain(node: unknown, within: readonly unknown[]): Schema {
    const anyOf = alternatives(node, within);
    return anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? { type: "string" });
  }

  return plain(document, []);
});

/** The first alternative carries the description of them all. */
function described([first, ...rest]: Schema[], description: unknown): Schema[] {
  if (!first) return [];
  const words = [description, first.description].filter(Boolean).join(" ");
  return [{ ...first, ...(words && { description: words }) }, ...rest];
}

function valuesOf(node: Schema): unknown[] {
  return [node.const ?? node.enum ?? []].flat();
}

function typesOf(node: Schema): unknown[] {
  if (node.type) return [node.type].flat();
  if (node.properties) return ["object"];
  const used = SCALARS.filter((type) => valuesOf(node).some((value) => typeof value === type));
  return used.length > 0 ? used : SCALARS;
}

/** Gemini refuses empty text, and a turn whose first call has no signature. */
export function forGemini(message: OpenAI.ChatCompletionMessageParam): OpenAI.ChatCompletionMessageParam {
  if (message.role !== "assistant" || !message.tool_calls) return message;
  const calls = message.tool_calls.map((call, index) => (index === 0 ? { extra_content: UNSIGNED, ...call } : call));
  return { ...message, content: message.content || null, tool_calls: calls };
}
