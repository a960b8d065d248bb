import { distance } from "fastest-levenshtein";
import { memoise } from "../../core/memoise.ts";
import { nounStem } from "../../core/noun-stem.ts";
import { leftOutInWords } from "../model/dbt-rules.ts";
import type { Field, SemanticModel } from "../model/model.ts";
import { byName, fieldLine } from "./describe-model.ts";

const MOST_RESULTS = 20;
const MOST_LEFT_OUT = 5;
const MOST_QUERY_WORDS = 20;
const FILLER = new Set("a an and by for in of on or per the to".split(" "));

type FieldKind = "dimension" | "measure";

const kindOf = (field: Field): FieldKind => (field.kind === "dimension" ? "dimension" : "measure");

function wordsOf(text: string): string[] {
  const plain = text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "");
  const words = plain.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word)).map(nounStem);
}

const searchIndex = memoise((model: SemanticModel) =>
  [...model.fields.values()]
    .filter(({ hidden }) => !hidden)
    .map((field) => ({
      field,
      labels: [field.name, ...field.synonyms].map((label) => wordsOf(label).join(" ")),
      places: [
        { weight: 5, words: wordsOf(field.name) },
        { weight: 4, words: wordsOf(field.synonyms.join(" ")) },
        { weight: 2, words: wordsOf(field.table.name) },
        { weight: 1, words: wordsOf(field.description ?? "") },
      ],
    })),
);

function likeness(wanted: string, word: string): number {
  if (wanted === word) return 1;
  // Scripts that put no spaces between words can match only as parts.
  if (/\P{ASCII}/u.test(wanted) ? word.includes(wanted) : wanted.length >= 3 && word.startsWith(wanted)) return 0.7;
  const isNear = wanted.length >= 5 && wanted[0] === word[0] && distance(wanted, word) <= (wanted.length >= 7 ? 2 : 1);
  return isNear ? 0.5 : 0;
}

/** The fields that best match some words, by name, synonym, table and description, and the same as text for a model. */
export function searchFields(
  model: SemanticModel,
  query: string,
  kind?: FieldKind,
): { readonly fields: readonly Field[]; readonly text: string } {
  const wanted = wordsOf(query.slice(0, 1_000)).slice(0, MOST_QUERY_WORDS);
  const matches = searchIndex(model)
    .filter(({ field }) => !kind || kindOf(field) === kind)
    .map(({ field, labels, places }) => {
      const best = (each: string) =>
        Math.max(0, ...places.flatMap(({ weight, words }) => words.map((word) => weight * likeness(each, word))));
      const whole = wanted.length > 0 && labels.includes(wanted.join(" ")) ? 10 : 0;
      return { field, score: wanted.reduce((sum, each) => sum + best(each), whole) };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || byName(a.field, b.field));

  const fields = matches.slice(0, MOST_RESULTS).map(({ field }) => field);
  const lines = fields.map((field) => `${kindOf(field)} of ${field.table.name}: ${fieldLine(field)}`);
  if (matches.length > fields.length)
    lines.push(`${matches.length - fields.length} more match. Add a word to narrow them.`);
  const leftOut = (model.dbt?.leftOut ?? []).filter(({ name, label }) => {
    const words = wordsOf(`${name} ${label ?? ""}`);
    return wanted.length > 0 && wanted.every((each) => words.includes(each));
  });
  lines.push(...leftOut.slice(0, MOST_LEFT_OUT).map(leftOutInWords));
  return { fields, text: lines.join("\n") || `No ${kind ?? "field"} matches. Try another word, or a table's name.` };
}
