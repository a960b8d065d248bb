import { groupBy } from "../../core/group-by.ts";
import { memoise } from "../../core/memoise.ts";
import type { Dimension, Measure, SemanticModel } from "../../semantic/model/model.ts";
import type { FilterClause, Mention } from "../grammar/clause.ts";
import { isYear } from "../grammar/mentions.ts";
import { fieldPhrases } from "../lexicon/field-phrases.ts";
import { dimensionsIn, headOf, isUnqualified, ownKeys } from "../lexicon/things.ts";
import { valuePhrases } from "../lexicon/value-phrases.ts";
import { phraseKey } from "../text/inflect.ts";
import { keysOf, wordSet } from "../text/words.ts";
import { describesOwner, isBorrowed, passesThrough, reachOf } from "./reach.ts";
import { measuresOf, type Request, type Setting, type ValueFilter } from "./request.ts";

/** What a choice between fields may go by. */
export interface Scope extends Setting {
  readonly measures: readonly Measure[];
  /** Dimensions that the thread is already about. */
  readonly current: readonly Dimension[];
  readonly follows: boolean;
}

export function scopeOf(setting: Setting, request: Pick<Request, "metrics">, earlier: Request | null): Scope {
  const current = earlier ? [...earlier.groups, ...earlier.filters.map(({ dimension }) => dimension)] : [];
  return { ...setting, measures: measuresOf(request), current, follows: earlier !== null };
}

const CALENDAR_WORDS = wordSet("hour day week month quarter year");

/** The dimensions that a noun may mean. More than one is an ambiguity. */
export function dimensionsFor({ fields, fit, owners, text }: Mention<Dimension>, scope: Scope): Dimension[] {
  // "By year" is not by a film's Release Year, unless films are what is counted.
  const isRemote = (field: Dimension) => fit === "partial" && CALENDAR_WORDS.has(headOf(field)) && !isOwn(field, scope);
  const isBare = !owners && !text.includes(" ");
  // "Employees by country" is about their own, whichever country the model calls just that.
  const own = (isBare ? fields : [])
    .filter((field) => phraseKey(keysOf(text)) === headOf(field))
    .flatMap((field) => ofItsKind(scope.model, field))
    .filter((rival) => isOwn(rival, scope) && phraseKey(ownKeys(scope.model, rival)) === headOf(rival));
  const reached = (own.length > 0 ? [...new Set(own)] : fields).filter(
    (field) => !isRemote(field) && (!owners || passesThrough(scope.model, scope.measures, owners, field)),
  );
  const owned = reached.filter((field) => owners && describesOwner(scope.model, owners, field, text));
  const chosen = narrowed(owned.length > 0 ? owned : reached, scope);
  return isBare ? [...new Set(chosen.flatMap((field) => unlessBorrowed(field, scope)))] : chosen;
}

/** "Products by country" is not by Customer Country for want of their own. It is one choice among others, or none. */
function unlessBorrowed(field: Dimension, { model, measures }: Scope): Dimension[] {
  if (isUnqualified(field) || !isBorrowed(model, measures, field)) return [field];
  const closer = ofItsKind(model, field).filter((rival) => reachOf(model, measures, rival) === "one");
  return closer.length > 0 ? [...closer, field] : [];
}

/** The filters that a list of values may mean. All of its values must be of one dimension. */
export function filtersFor({ values, named, owners, negated }: FilterClause, scope: Scope): ValueFilter[] {
  const [first, ...others] = values.map(({ candidates }) => candidates.map(({ dimension }) => dimension));
  const holders = [...new Set(first)].filter((dimension) => others.every((other) => other.includes(dimension)));
  const isRemoteYear = (dimension: Dimension) =>
    !named && values.some(({ text }) => isYear(text)) && !isOwn(dimension, scope);
  const plausible = holders.filter(
    (dimension) => !isRemoteYear(dimension) && reachOf(scope.model, scope.measures, dimension) !== "none",
  );
  const source = (dimension: Dimension) =>
    holders.includes(dimension) ? dimension : holders.find((holder) => headOf(holder) === headOf(dimension));

  const all = [
    ...new Set([
      ...holders.filter((each) => !isRemoteYear(each)),
      ...plausible.flatMap((holder) => rivalsOf(holder, scope)),
    ]),
  ];
  const called = named ? all.filter((dimension) => named.fields.includes(dimension)) : all;
  const owned = owners
    ? called.filter((dimension) => passesThrough(scope.model, scope.measures, owners, dimension))
    : called;
  const own = owned.filter(({ table }) => owners?.includes(table));
  const chosen = narrowed(own.length > 0 ? own : owned, scope);
  return chosen.flatMap((dimension) => {
    const spellings = values.map(({ candidates }) =>
      candidates.filter((each) => each.dimension === source(dimension)).map(({ value }) => value),
    );
    return (combinations(spellings) ?? []).map((found) => ({ dimension, values: [...new Set(found)], negated }));
  });
}

const MOST_CHOICES = 64;

/** Every way to take one of each. Null where there are too many to weigh. */
export function combinations<Item>(choices: readonly (readonly Item[])[]): Item[][] | null {
  if (choices.reduce((count, { length }) => count * length, 1) > MOST_CHOICES) return null;
  return choices.reduce<Item[][]>(
    (all, items) => all.flatMap((before) => items.map((item) => [...before, item])),
    [[]],
  );
}

const byHead = memoise((model: SemanticModel) =>
  groupBy(
    dimensionsIn(model).filter(({ type }) => type === "string"),
    headOf,
  ),
);

/** The text dimensions whose names end as this one's does: all the countries, for any one of them. */
export function ofItsKind(model: SemanticModel, dimension: Dimension): Dimension[] {
  return dimension.type === "string" ? (byHead(model).get(headOf(dimension)) ?? []) : [];
}

/**
 * Dimensions of the same kind, which may be meant though they are not known to hold the value. That only suppliers are
 * in Japan does not make "revenue in Japan" a question about suppliers.
 */
function rivalsOf(holder: Dimension, { model, values }: Scope): Dimension[] {
  const held = valuePhrases(values.get(holder.name) ?? []);
  return ofItsKind(model, holder).filter((other) => {
    const known = values.get(other.name);
    return !known || [...valuePhrases(known).keys()].some((key) => held.has(key));
  });
}

/** Each step keeps the candidates that pass it, if any do. */
function narrowed(candidates: readonly Dimension[], scope: Scope): Dimension[] {
  const { model, measures, current } = scope;
  const isOfOneKind = (left: readonly Dimension[]) => new Set(left.map(headOf)).size === 1;
  const steps: ((dimension: Dimension, left: readonly Dimension[]) => boolean)[] = [
    (dimension) => reachOf(model, measures, dimension) !== "none",
    (dimension) => current.includes(dimension),
    // "Customers in Germany" spells out Customer Country.
    (dimension, left) =>
      isOfOneKind(left) && isOwn(dimension, scope) && phraseKey(ownKeys(model, dimension)) === headOf(dimension),
    // A model that calls one of its countries just "country" has said which is meant.
    (dimension, left) => isOfOneKind(left) && isCalled(model, dimension, headOf(dimension)),
  ];
  return steps.reduce(
    (left, passes) => {
      const kept = left.filter((dimension) => passes(dimension, left));
      return kept.length > 0 ? kept : left;
    },
    [...candidates],
  );
}

function isOwn({ table }: Dimension, { measures }: Scope): boolean {
  return measures.every((measure) => measure.table === table);
}

function isCalled(model: SemanticModel, dimension: Dimension, noun: string): boolean {
  const senses = fieldPhrases(model).senses.get(noun) ?? [];
  return senses.some((sense) => sense.kind === "dimension" && sense.dimension === dimension && sense.fit === "named");
}
