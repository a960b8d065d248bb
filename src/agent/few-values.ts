import { fence } from "../core/fence.ts";
import { relatedTables } from "../reader/related-tables.ts";
import { byName } from "../semantic/catalogue/describe-model.ts";
import type { Dimension } from "../semantic/model/model.ts";
import { listedDimensions, valuesQuery } from "../semantic/values.ts";
import type { Semantics } from "./context.ts";

const MOST_IN_A_LIST = 20;
const MOST_CHARACTERS = 2_000;
/** Each is a statement, though a cached one. */
const MOST_DIMENSIONS = 60;

/** What the model is told of dimensions' values. It differs between askers, so it has no place in the prefix. */
export interface FewValues {
  readonly passages: readonly string[];
  /** Those among them that a policy covers. */
  readonly covered: readonly string[];
}

export const NO_VALUES: FewValues = { passages: [], covered: [] };

/**
 * The whole lists that are short enough to show, under the asker's policies. Where not all fit, the shortest do. Only
 * the lists of the tables that the question is about are waited for.
 */
export async function fewValues(semantics: Semantics, question: string): Promise<FewValues> {
  const { model, context } = semantics;
  const related = relatedTables(question, model, []);
  const near = listedDimensions(model, related?.near).slice(0, MOST_DIMENSIONS);
  const others = listedDimensions(model).filter((dimension) => !near.includes(dimension));
  const namesOf = (dimensions: readonly Dimension[]) => dimensions.toSorted(byName).map(({ name }) => name);
  const awaited = await semantics.values(namesOf(near), related ? "fresh" : "briefly");
  const atHand = await semantics.values(namesOf(others.slice(0, MOST_DIMENSIONS - near.length)), "never");
  const lists = [...awaited, ...atHand]
    .filter(([, { length }]) => length > 0 && length <= MOST_IN_A_LIST)
    .map(([name, values]) => ({ name, values, line: `${name}: ${values.map(spelt).join(", ")}` }))
    .sort((a, b) => a.line.length - b.line.length);
  let left = MOST_CHARACTERS;
  const shown = lists.filter(({ line }) => (left -= line.length + 1) >= 0).sort(byName);
  if (shown.length === 0) return NO_VALUES;
  return {
    passages: [`All the values of some dimensions:\n${fence("values", shown.map(({ line }) => line).join("\n"))}`],
    covered: shown.flatMap(({ name, values }) => {
      const query = valuesQuery(model, name, context);
      return query.ok && !query.value.covered ? [] : values;
    }),
  };
}

/** In quotes only where its ends would be unclear. */
function spelt(value: string): string {
  return /^$|^\s|\s$|[,"\p{C}]/u.test(value) ? JSON.stringify(value) : value;
}

/** Whether any text in what the model wrote holds, as whole words, one of these values that the question does not. */
export function repeatsAny(written: unknown, values: readonly string[], question: string): boolean {
  const words = (text: string) => ` ${(text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join(" ")} `;
  const [said, asked] = [textsIn(written).map(words), words(question)];
  return values.map(words).some((value) => !asked.includes(value) && said.some((text) => text.includes(value)));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
