import { distinctBy } from "../../core/group-by.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { isPlural, phraseKey } from "../text/inflect.ts";
import { keysOf, tidy, type Word, wordsOf } from "../text/words.ts";
import { fieldOf, fieldPhrases, type Fit, type Sense } from "./field-phrases.ts";
import { counts } from "./things.ts";
import { type KnownValues, sampledDimensions, valuePhrases } from "./value-phrases.ts";

/** Words of a question that the model or the data gives a meaning, with every meaning that they could have. */
export interface Term {
  readonly from: number;
  readonly to: number;
  /** As it was typed. */
  readonly text: string;
  readonly senses: readonly Sense[];
}

const LONGEST_PHRASE = 16;
const FITS: readonly Fit[] = ["named", "implied", "partial"];

/** Every term, overlapping ones too, except those inside a longer name: "Late Orders" holds no "orders". */
export function findTerms(text: string, words: readonly Word[], model: SemanticModel, known: KnownValues): Term[] {
  const { senses } = fieldPhrases(model);
  const sampled = sampledDimensions(model, known).map(
    ([dimension, values]) => [dimension, valuePhrases(values)] as const,
  );
  const tidied = tidy(text);
  const terms = words.flatMap((first, from) =>
    words.slice(from, from + LONGEST_PHRASE).flatMap((last, extra): Term[] => {
      const keys = words.slice(from, from + extra + 1).map((word) => word.key);
      const [key, typed] = [phraseKey(keys), tidied.slice(first.offset, last.offset + last.raw.length)];
      const values = sampled.flatMap(([dimension, index]) =>
        closest(index.get(key) ?? [], typed).map((value): Sense => ({ kind: "value", dimension, value })),
      );
      const all = [
        ...bestFits(isAverageCount(keys, senses) ? spelt(senses.get(key) ?? [], keys) : (senses.get(key) ?? []), keys),
        ...values,
      ];
      return all.length > 0 ? [{ from, to: from + extra + 1, text: typed, senses: all }] : [];
    }),
  );
  return terms.flatMap((term) => {
    const around = terms.filter((other) => other !== term && other.from <= term.from && other.to >= term.to);
    if (around.some(isName)) return [];
    const inValue = around.some((other) => other.senses.some(({ kind }) => kind === "value"));
    const kept = term.senses.filter(({ kind }) => kind !== "value" || !inValue);
    return kept.length > 0 ? [{ ...term, senses: kept }] : [];
  });
}

/** Whether any of the words could name a measure. */
export function namesMeasure(text: string, model: SemanticModel): boolean {
  const terms = findTerms(text, wordsOf(text).slice(0, 4 * LONGEST_PHRASE), model, new Map());
  return terms.some(({ senses }) => senses.some(({ kind }) => kind === "measure"));
}

/** "Average invoices" is about how many there are, and so is no plural of Average Invoice. */
function isAverageCount([first, ...rest]: readonly string[], senses: ReadonlyMap<string, readonly Sense[]>): boolean {
  const counted = first === "average" && isPlural(rest.at(-1) ?? "") ? senses.get(phraseKey(rest)) : [];
  return (
    counted?.some((sense) => sense.kind === "thing" || (sense.kind === "measure" && counts(sense.measure))) ?? false
  );
}

/** The senses whose field has exactly these words as its name. */
function spelt<Kind extends Sense>(senses: readonly Kind[], keys: readonly string[]): Kind[] {
  return senses.filter((sense) => keysOf(fieldOf(sense)?.name ?? "").join(" ") === keys.join(" "));
}

/** Whether the model itself gives these words as a field's name or synonym. */
export function isName({ senses }: Term): boolean {
  return senses.some((sense) => "fit" in sense && sense.fit === "named");
}

/** Of values that differ only in accents, punctuation or number, the one that was typed. Case never matters. */
function closest(values: readonly string[], typed: string): string[] {
  const distinct = distinctBy(values, (value) => value.toLowerCase());
  const exact = distinct.filter((value) => tidy(value).toLowerCase() === typed.toLowerCase());
  return exact.length > 0 ? exact : distinct;
}

function bestFits(senses: readonly Sense[], keys: readonly string[]): Sense[] {
  const fielded = senses.filter((sense) => "fit" in sense);
  const best = (["measure", "dimension"] as const).flatMap((kind) => {
    const ofKind = fielded.filter((sense) => sense.kind === kind);
    const exact = spelt(ofKind, keys);
    const fit = FITS.find((each) => ofKind.some((sense) => sense.fit === each));
    const fitting = (exact.length > 0 ? exact : ofKind).filter((sense) => sense.fit === fit);
    return distinctBy(fitting, fieldOf);
  });
  return [...best, ...senses.filter((sense) => !("fit" in sense))];
}
