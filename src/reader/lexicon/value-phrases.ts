import { memoise } from "../../core/memoise.ts";
import type { Dimension, SemanticModel } from "../../semantic/model/model.ts";
import { phraseKey } from "../text/inflect.ts";
import { keysOf } from "../text/words.ts";
import { collect } from "./field-phrases.ts";

/** The known values of `values: true` dimensions, by the dimension's name, under the asker's policies. */
export type KnownValues = ReadonlyMap<string, readonly string[]>;

/** A list's values by phrase key. It is built once for each list, so a caller that caches its lists pays once. */
export const valuePhrases = memoise((values: readonly string[]): ReadonlyMap<string, readonly string[]> => {
  const entries = values.flatMap((value) => {
    const keys = keysOf(value);
    const spellings = new Set([keys, keys.filter((key) => key !== ",")].map(phraseKey));
    return [...spellings].map((spelling) => [spelling, value] as const);
  });
  return collect(entries);
});

export function sampledDimensions(model: SemanticModel, known: KnownValues): [Dimension, readonly string[]][] {
  return [...known].flatMap(([name, values]): [Dimension, readonly string[]][] => {
    const field = model.fields.get(name);
    return field?.kind === "dimension" && !field.hidden ? [[field, values]] : [];
  });
}
