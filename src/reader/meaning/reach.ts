import { formulaOf, leavesOf } from "../../semantic/model/formula.ts";
import type { Aggregate, Dimension, Measure, SemanticModel, Table } from "../../semantic/model/model.ts";
import { routesBetween, type Step, toOneRoutes } from "../../semantic/model/routes.ts";
import { counts, headOf, thingOf } from "../lexicon/things.ts";
import { phraseKey } from "../text/inflect.ts";
import { keysOf, wordSet } from "../text/words.ts";

/**
 * How a dimension relates to the rows of a measure, from the closest tie to none.
 *
 * - `one`: a row has one value.
 * - `several`: a row has several, as a film has categories or an order has products.
 * - `events`: the values belong to other events, as those of an order's complaints do.
 * - `split`: the values belong to parts of the amount, so each would be credited with the whole.
 */
const REACHES = ["one", "several", "events", "split", "none"] as const;

export type Reach = (typeof REACHES)[number];

export function aggregatesOf(measures: readonly Measure[]): Aggregate[] {
  return measures.flatMap((measure) => leavesOf(formulaOf(measure)));
}

/** Whether they all stand at the end of a period, as MRR does, and so are whole even where the period is not over. */
export function areClosing(measures: readonly Measure[]): boolean {
  return aggregatesOf(measures).every(({ balance }) => balance?.takes === "closing" && !balance.accumulation);
}

/** The loosest tie between any of the measures and the dimension. */
export function reachOf(model: SemanticModel, measures: readonly Measure[], { table }: Dimension): Reach {
  const reaches = measures.flatMap((measure) =>
    aggregatesOf([measure]).map((aggregate): Reach => {
      const [route] = routesBetween(model, aggregate.table, table);
      if (!route) return "none";
      const below = route.filter(({ toMany }) => toMany);
      if (below.length === 0) return "one";
      const isDated = below.some((step) => step.table.time !== null);
      if (counts(measure)) return isDated ? "events" : "several";
      return isDated || below.some((step) => holdsAmounts(model, step)) ? "split" : "several";
    }),
  );
  return REACHES.findLast((reach) => reaches.includes(reach)) ?? "one";
}

function holdsAmounts(model: SemanticModel, { table }: Step): boolean {
  return thingOf(model, table).fields.some((field) => field.kind === "aggregate" && field.agg === "sum");
}

const PLACES = wordSet("address area city continent country county district province region state territory town zone");

export const isPlace = (dimension: Dimension) => PLACES.has(headOf(dimension));

/**
 * Whether a dimension describes something else, of which a measured row has many. The countries that an employee can be
 * tied to are those of their customers. A film's actors are its own, and so are the categories of an order's lines.
 */
export function isBorrowed(model: SemanticModel, measures: readonly Measure[], dimension: Dimension): boolean {
  const reach = reachOf(model, measures, dimension);
  if (reach === "one" || reach === "none") return false;
  const tables = aggregatesOf(measures).map(({ table }) => table);
  if (thingOf(model, dimension.table).label === dimension) {
    const steps = tables.flatMap((table) => routesBetween(model, table, dimension.table)[0] ?? []);
    return isPlace(dimension) && steps.some(({ table }) => table.time !== null);
  }
  const isOfItsParts = reach === "several" && tables.every(({ time }) => time !== null);
  return isPlace(dimension) || !isOfItsParts;
}

/** Whether the measures reach a dimension by way of one of these tables, as revenue reaches a region by its customer. */
export function passesThrough(
  model: SemanticModel,
  measures: readonly Measure[],
  owners: readonly Table[],
  { table }: Dimension,
): boolean {
  return aggregatesOf(measures).every((aggregate) => {
    const [route = []] = routesBetween(model, aggregate.table, table);
    return [aggregate.table, ...route.map((step) => step.table)].some((passed) => owners.includes(passed));
  });
}

/**
 * Whether "customer X" can mean this dimension. A table that a customer points to lends its name (a customer's plan) or,
 * if it is a place, its parts. Its other fields describe itself: a contract's type is not its customer's.
 */
export function describesOwner(
  model: SemanticModel,
  owners: readonly Table[],
  dimension: Dimension,
  said: string,
): boolean {
  const { label, nouns } = thingOf(model, dimension.table);
  const names = (text: string, some: readonly string[]) => some.some((noun) => ` ${text} `.includes(` ${noun} `));
  const isPartOf = (owner: Table) => nouns.some((noun) => names(noun, thingOf(model, owner).nouns));
  return (
    owners.some(isPartOf) ||
    (label === dimension && phraseKey(keysOf(said)) !== "name") ||
    names(phraseKey(keysOf(said)), nouns) ||
    (PLACES.has(headOf(dimension)) && nouns.some((noun) => names(noun, [...PLACES, "location", "geography"])))
  );
}

/** Whether it is the status of some other thing than these: "active orders" are not those under an active contract. */
export function isStatusOfAnother(model: SemanticModel, things: readonly Table[], dimension: Dimension): boolean {
  const nouns = thingOf(model, dimension.table).nouns;
  const isItsPart = (thing: Table) =>
    thingOf(model, thing).nouns.some((own) => nouns.some((noun) => own.startsWith(`${noun} `)));
  const isStatus = dimension.type === "boolean" || headOf(dimension) === "status";
  const isLookUp = nouns.some((noun) => noun.endsWith("status"));
  return isStatus && !isLookUp && !things.some(isItsPart) && !describesOwner(model, things, dimension, "");
}

/** Whether one of the things that a distinct count counts can have several values: a buyer has one region, but many channels. */
export function variesWithin(model: SemanticModel, measures: readonly Measure[], { table }: Dimension): boolean {
  return aggregatesOf(measures).some(({ agg, sql, table: own }) => {
    const columns = routesBetween(model, own, table)[0]?.[0]?.join.columns ?? [];
    return agg === "count_distinct" && !columns.some(({ from }) => from.text.toLowerCase() === sql?.text.toLowerCase());
  });
}

export function belongsTo(model: SemanticModel, from: Table, to: Table): boolean {
  return toOneRoutes(model, from, to).length > 0;
}
