import { distance } from "fastest-levenshtein";
import { nearest } from "../../core/nearest.ts";
import { listOf } from "../../core/text.ts";
import { memoise } from "../../core/memoise.ts";
import { leftOutInWords } from "../model/dbt-rules.ts";
import { METRIC_TIME } from "../model/metric-time.ts";
import type { Field, LeftOut, SemanticModel } from "../model/model.ts";
import { reject } from "./rejection.ts";

/** A name that was not a field, and the field that it was taken for. */
export interface Correction {
  readonly from: string;
  readonly to: string;
}

export const foldName = (name: string) => name.trim().normalize("NFC").toLowerCase();

const wordsOf = (folded: string) => folded.split(/[\s_-]+/);

const nameIndex = memoise((model: SemanticModel) => {
  const own = [...model.fields.values()];
  const isTaken = own.some(({ name }) => foldName(name) === foldName(METRIC_TIME.name));
  const fields = isTaken ? own : [...own, METRIC_TIME];
  const labels = fields
    .filter((field) => !field.hidden)
    .flatMap((field) => [field.name, ...field.synonyms].map(foldName).map((label) => ({ field, label })))
    .map((entry) => ({ ...entry, words: wordsOf(entry.label), joined: wordsOf(entry.label).join("") }));
  const byName = new Map(fields.map((field) => [foldName(field.name), field]));
  if (model.dbt && !isTaken) byName.set("metric_time", METRIC_TIME);
  const leftOut = (model.dbt?.leftOut ?? []).flatMap((entry) =>
    [entry.name, entry.label ?? []].flat().map((label) => ({ entry, words: wordsOf(foldName(label)) })),
  );
  return { byName, labels, leftOut };
});

/** The field with this very name, whatever its case. */
export function fieldNamed(model: SemanticModel, name: string): Field | undefined {
  return model.fields.get(name) ?? nameIndex(model).byName.get(foldName(name));
}

/** By name, then by synonym, then by one clear near miss. */
export function findField(model: SemanticModel, name: string): { field: Field; corrected: boolean } {
  const exact = fieldNamed(model, name);
  if (exact) return { field: exact, corrected: false };

  const { labels, leftOut } = nameIndex(model);
  const folded = foldName(name);
  const words = wordsOf(folded);
  const joined = words.join("");
  const fieldsWhere = (matches: (entry: (typeof labels)[number]) => boolean) => [
    ...new Set(labels.filter(matches).map(({ field }) => field)),
  ];
  const quoted = (fields: readonly Field[]) => fields.slice(0, 5).map((field) => `"${field.name}"`);

  const synonyms = fieldsWhere(({ label }) => label === folded);
  // What is left out must not be taken for a slip of another name.
  const refuse = (found: { entry: LeftOut } | undefined) =>
    found && reject("Unresolvable", leftOutInWords(found.entry));
  refuse(leftOut.find((each) => each.words.join("") === joined));
  const respaced = synonyms.length > 0 ? synonyms : fieldsWhere((entry) => entry.joined === joined);
  const [field, ...others] = respaced.length > 0 ? respaced : fieldsWhere((entry) => isSlip(words, entry.words));
  if (field && others.length === 0) return { field, corrected: synonyms.length === 0 };
  if (field) {
    const options = listOf(quoted([field, ...others]), "or");
    reject("FieldAmbiguous", `"${name}" fits more than one field. Did you mean ${options}?`);
  }
  refuse(leftOut.find((each) => isSlip(words, each.words)));
  const spellings = labels.map(({ label }) => label);
  const near = nearest(folded, spellings, 4).flatMap((spelling) => fieldsWhere(({ label }) => label === spelling));
  const remedy = near.length > 0 ? `Did you mean ${listOf(quoted([...new Set(near)]), "or")}?` : "Search the fields.";
  return reject("FieldNotFound", `There is no field "${name}". ${remedy}`);
}

/** One slip of the finger in one word. Short words and digits must match: Min is not Max, nor Q1 Q2. */
function isSlip(typed: readonly string[], meant: readonly string[]): boolean {
  if (typed.length !== meant.length) return false;
  const differing = typed.map((word, at) => [word, meant[at] ?? ""] as const).filter(([a, b]) => a !== b);
  const [a, b] = differing[0] ?? ["", ""];
  if (differing.length !== 1 || /\d/.test(a + b) || Math.max(a.length, b.length) < 5 || a[0] !== b[0]) return false;
  const swapped = (at: number) => a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2);
  return distance(a, b) === 1 || Array.from({ length: a.length - 1 }, (_, at) => swapped(at)).includes(b);
}
