import { createHash } from "node:crypto";
import { memoise } from "../../core/memoise.ts";
import type { Field, SemanticModel } from "./model.ts";

/**
 * Changes whenever what a model's policies cover might have, and is empty where it has none. A stored result that was
 * read under another hash cannot be trusted to be free of what is covered now.
 */
export const policyHash = memoise(({ filters, masks, joins }: SemanticModel): string => {
  if (filters.length + masks.length === 0) return "";
  const reach = (field: Field) => [field.table.source, field.kind === "derived" ? field.text : field.sql?.text];
  const facts = [
    filters.map(({ dimension, by }) => [reach(dimension), by]),
    masks.map(({ field, unless }) => [reach(field), unless]),
    joins.map(({ from, to, columns }) => [from.source, to.source, columns]),
  ];
  return createHash("sha256").update(JSON.stringify(facts)).digest("base64url").slice(0, 16);
});
