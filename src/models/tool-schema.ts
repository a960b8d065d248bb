import { isRecord } from "../core/json.ts";
import { memoise } from "../core/memoise.ts";

export type Schema = Record<string, unknown>;

const PLAIN_KEYWORDS = new Set(["type", "description", "enum", "const", "default", "required", "$ref", "uniqueItems"]);
const BOUND_KEYWORDS = /^((min|max)(imum|Length|Items)|exclusive(Min|Max)imum|multipleOf)$/;
const SCHEMA_KEYWORDS = new Set(["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"]);
const NAMED_SCHEMA_KEYWORDS = new Set(["properties", "$defs", "definitions"]);
const FORMATS = new Set<unknown>(["date", "time", "date-time", "duration", "email", "uri", "uuid"]);

/**
 * Rewrites a JSON Schema into the part of the standard that every provider takes. It only ever loosens: the schema
 * guides the model, and the tool's own parser decides. A stored schema must always come out the same, since a provider
 * refuses to resume a conversation whose tools have changed.
 */
export const toolSchema = memoise((schema: Readonly<Schema>): Readonly<Schema & { type: "object" }> => {
  const cleaned = clean(schema);
  const { anyOf, allOf, not: _not, enum: _enum, const: _const, ...root } = resolve(cleaned, cleaned);
  const branches = (list: unknown) =>
    Array.isArray(list) ? list.filter(isRecord).map((it) => resolve(it, cleaned)) : [];
  const [always, alternatives] = [[root, ...branches(allOf)], branches(anyOf)];

  const required = new Set([
    ...always.flatMap(requiredOf),
    ...alternatives.flatMap(requiredOf).filter((name) => alternatives.every((it) => requiredOf(it).includes(name))),
  ]);
  return {
    ...root,
    type: "object",
    properties: mergeProperties([...always, ...alternatives]),
    ...(required.size > 0 && { required: [...required] }),
  };
});

function clean(schema: Readonly<Schema>): Schema {
  const cleaned: Schema = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (SCHEMA_KEYWORDS.has(keyword)) {
      cleaned[keyword === "oneOf" ? "anyOf" : keyword] = cleanNested(value);
    } else if (NAMED_SCHEMA_KEYWORDS.has(keyword) && isRecord(value)) {
      cleaned[keyword] = Object.fromEntries(Object.entries(value).map(([name, it]) => [name, cleanNested(it)]));
    } else if (isWorthSending(keyword, value, schema)) {
      cleaned[keyword] = value;
    }
  }
  // OpenAI refuses an array without a schema for its items, which is how Zod writes a tuple.
  if (cleaned.type === "array" && !isRecord(cleaned.items)) cleaned.items = {};
  return cleaned;
}

function cleanNested(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(cleanNested);
  return isRecord(value) ? clean(value) : value;
}

function isWorthSending(keyword: string, value: unknown, schema: Readonly<Schema>): boolean {
  if (keyword === "format") return FORMATS.has(value);
  if (keyword === "pattern") return !schema.format && isPortablePattern(String(value));
  // Zod bounds every integer by the safe range.
  if (BOUND_KEYWORDS.test(keyword)) return Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER;
  return PLAIN_KEYWORDS.has(keyword);
}

// Other engines than JavaScript's compile these: llama.cpp wants both anchors, and few have lookaround or \p.
function isPortablePattern(pattern: string): boolean {
  return pattern.startsWith("^") && pattern.endsWith("$") && !/\(\?[=!<]|\\p/i.test(pattern);
}

/** The schema with its `$ref`, if it has one, replaced by what that names in `document`. */
export function resolve(schema: Schema, document: Schema): Schema {
  const { $ref, ...rest } = schema;
  if (typeof $ref !== "string") return schema;
  const steps = $ref.split("/").slice(1);
  const target = steps.reduce<unknown>((node, step) => (isRecord(node) ? node[step] : undefined), document);
  return isRecord(target) ? { ...target, ...rest } : rest;
}

function requiredOf({ required }: Schema): unknown[] {
  return Array.isArray(required) ? required : [];
}

function mergeProperties(schemas: readonly Schema[]): Schema {
  const variants = new Map<string, Map<string, unknown>>();
  for (const { properties } of schemas) {
    for (const [name, variant] of Object.entries(isRecord(properties) ? properties : {})) {
      variants.set(name, (variants.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(variant), variant));
    }
  }
  return Object.fromEntries(
    [...variants].map(([name, distinct]) => {
      const anyOf = [...distinct.values()];
      return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }];
    }),
  );
}
