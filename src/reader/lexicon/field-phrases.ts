import { groupBy } from "../../core/group-by.ts";
import { memoise } from "../../core/memoise.ts";
import type { Dimension, Field, Measure, SemanticModel, Table } from "../../semantic/model/model.ts";
import { phraseKey, root } from "../text/inflect.ts";
import { keysOf, keysOfName, SMALL_WORDS, wordSet } from "../text/words.ts";
import { dimensionsIn, eventKey, eventsOf, isDate, measuresIn, ownKeys, thingOf } from "./things.ts";

/**
 * How a phrase came to stand for a field. Only the best fit counts.
 *
 * - `named`: the model gives it as the name or a synonym.
 * - `implied`: it follows from a name, as "genre" does from Genre Name and "freight" from Total Freight.
 * - `partial`: it is how a name ends, as "country" is of Billing Country.
 */
export type Fit = "named" | "implied" | "partial";

export type Sense =
  | { readonly kind: "measure"; readonly measure: Measure; readonly fit: Fit }
  | { readonly kind: "dimension"; readonly dimension: Dimension; readonly fit: Fit }
  | { readonly kind: "thing"; readonly table: Table }
  | { readonly kind: "value"; readonly dimension: Dimension; readonly value: string | true };

interface FieldPhrases {
  readonly senses: ReadonlyMap<string, readonly Sense[]>;
  /** Date dimensions, by what happened on them. */
  readonly events: ReadonlyMap<string, readonly Dimension[]>;
  /** The verbs that any measure implies, as roots. */
  readonly roots: ReadonlySet<string>;
  /** Measures by the root of a name or a synonym of one word, such as `to sell` or Discounts. */
  readonly verbs: ReadonlyMap<string, readonly Measure[]>;
}

type Phrase = readonly [keys: readonly string[], sense: Sense];

const PART_OF_A_NAME = wordSet("first last middle full given family");
/** What ends "Revenue (USD)" or "Weight [kg]". In "Revenue (net)" the bracket changes the meaning, and must be said. */
const UNIT = new RegExp(
  String.raw`(?<=\S)\s*[([](?:in )?(?:${Intl.supportedValuesOf("currency").join("|")}|\p{Sc}|%|k?g|[kcm]m|m?s|sec(?:ond)?s|min(?:ute)?s|h|hours|days)[)\]]$`,
  "u",
);
const FLAG_WORDS = wordSet("is was flag");

const keyed = ([keys, sense]: Phrase) => [phraseKey(keys), sense] as const;

/** Kept for each field, so that a large model can be indexed a little at a time. */
export const sensesOfField = memoise((model: SemanticModel) =>
  memoise((field: Field) => phrasesOf(model, field).map(keyed)),
);

/** Everything that a model's visible fields and tables may be called. */
export const fieldPhrases = memoise((model: SemanticModel): FieldPhrases => {
  const fields = [...model.fields.values()].filter(({ hidden }) => !hidden);
  const phrases = [
    ...fields.flatMap(sensesOfField(model)),
    ...[...model.tables.values()].flatMap((table) => tablePhrases(model, table).map(keyed)),
  ];
  const [measures, dates] = [measuresIn(model), dimensionsIn(model).filter(isDate)];
  return {
    senses: collect(phrases),
    events: collect(dates.flatMap((date) => eventsOf(model, date).map((event) => [event, date] as const))),
    roots: new Set(measures.flatMap(rootsOf)),
    verbs: collect(measures.flatMap((measure) => verbsOf(measure).map((verb) => [verb, measure] as const))),
  };
});

function verbsOf({ name, synonyms }: Measure): string[] {
  const words = [name, ...synonyms].map((each) => keysOfName(each.replace(/^to /i, "")));
  return [...new Set(words.flatMap(([only, second]) => (only && !second ? root(only) : [])))];
}

/** The verbs that a measure implies: Units Sold were sold, and customers who are counted among the orders ordered. */
export function rootsOf(measure: Measure): string[] {
  const { name, synonyms, table } = measure;
  const isDistinct = measure.kind === "aggregate" && measure.agg === "count_distinct";
  const rows = isDistinct ? [eventKey(keysOfName(table.name))] : [];
  return [...[name, ...synonyms].flatMap(keysOfName).map(root), ...rows];
}

export function collect<Item>(entries: readonly (readonly [string, Item])[]): Map<string, Item[]> {
  return new Map([...groupBy(entries, ([key]) => key)].map(([key, group]) => [key, group.map(([, item]) => item)]));
}

export function fieldOf(sense: Sense): Field | null {
  if (sense.kind === "thing") return null;
  return sense.kind === "measure" ? sense.measure : sense.dimension;
}

function senseOf(field: Field, fit: Fit): Sense {
  return field.kind === "dimension"
    ? { kind: "dimension", dimension: field, fit }
    : { kind: "measure", measure: field, fit };
}

function phrasesOf(model: SemanticModel, field: Field): Phrase[] {
  const names = [field.name, ...field.synonyms].flatMap((name) => [keysOf(name), keysOfName(name)]);
  const [name, own] = [keysOfName(field.name), ownKeys(model, field)];
  const owned = thingOf(model, field.table).nouns.flatMap((noun) => [
    [...noun.split(" "), ...own],
    [...noun.split(" "), "'s", ...own],
  ]);
  const all = (phrases: readonly (readonly string[])[], sense: Sense) => phrases.map((keys): Phrase => [keys, sense]);
  const unitless = [field.name, ...field.synonyms].flatMap((each) => (UNIT.test(each) ? each.replace(UNIT, "") : []));
  const named = [...all(names, senseOf(field, "named")), ...all(unitless.map(keysOfName), senseOf(field, "implied"))];
  if (field.kind !== "dimension") {
    const isTotal = field.kind === "aggregate" && field.agg === "sum" && name[0] === "total" && name.length > 1;
    return [...named, ...all([...owned, ...(isTotal ? [name.slice(1)] : [])], senseOf(field, "implied"))];
  }
  const isName = name.length > 1 && name.at(-1) === "name" && !PART_OF_A_NAME.has(name.at(-2) ?? "");
  const bases = isName ? [name, name.slice(0, -1)] : [name];
  const flag = field.type === "boolean" ? [own.filter((key) => !FLAG_WORDS.has(key))] : [];
  return [
    ...named,
    ...all([...owned, ...bases.slice(1)], senseOf(field, "implied")),
    ...all(bases.flatMap(endingsOf), senseOf(field, "partial")),
    ...all(flag, { kind: "value", dimension: field, value: true }),
  ];
}

/** Units In Stock is no kind of stock, so a name with a small word in it has no endings. */
function endingsOf(keys: readonly string[]): string[][] {
  return keys.some((key) => SMALL_WORDS.has(key)) ? [] : keys.slice(1).map((_, at) => keys.slice(at + 1));
}

function tablePhrases(model: SemanticModel, table: Table): Phrase[] {
  const { nouns, count, label, fields } = thingOf(model, table);
  if (fields.every(({ hidden }) => hidden)) return [];
  const senses: Sense[] = [
    { kind: "thing", table },
    ...[count, label].flatMap((field) => (field ? senseOf(field, "implied") : [])),
  ];
  return nouns.flatMap((noun) => senses.map((sense): Phrase => [noun.split(" "), sense]));
}
