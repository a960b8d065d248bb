import { nearest } from "../core/nearest.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { listOf, shorten } from "../core/text.ts";
import type { Dimension, SemanticModel, Table } from "./model/model.ts";
import { type PlanContext, type PlannedQuery, planQuery, type TextFilter } from "./plan-query.ts";
import { fieldNamed } from "./spec/find-field.ts";
import type { Filter } from "./spec/query-spec.ts";
import type { ErrorClass } from "./spec/rejection.ts";

/** A list of values longer than this is incomplete. */
export const MOST_VALUES = 1_000;
const MOST_WORDS = 6;
const SHORTEST_WORD = 3;

/** A look-up that finds more than this is narrowed. */
export const MOST_FOUND = 200;

/** What to look for among the values of a dimension that has too many to list. */
export interface Sought {
  /** Each is a value, a part of one, or nearly so. */
  readonly parts: readonly string[];
  /** Whole values, for when too many hold those parts. */
  readonly wholes: readonly string[];
}

type ValuesQuery = Outcome<{ readonly sql: string; readonly covered: boolean }, ErrorClass>;

/** The dimensions whose values may be read and offered. With `tables`, only theirs. */
export function listedDimensions(model: SemanticModel, tables?: ReadonlySet<Table>): Dimension[] {
  return [...model.fields.values()]
    .filter((field) => field.kind === "dimension")
    .filter(({ values, hidden, table }) => values && !hidden && (tables?.has(table) ?? true));
}

/** From the widest net, which also catches near misses, to the narrowest. Each gives at most `MOST_FOUND` + 1 values. */
export function lookUpQueries(
  model: SemanticModel,
  field: string,
  { parts, wholes }: Sought,
  context: PlanContext,
): string[] {
  const holding = (value: string): Filter => ({ field, predicate: "contains", value });
  const words = parts.map((part) => [...new Set(part.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [part])].slice(0, MOST_WORDS));
  const allWords = words.map((each): Filter => ({ and: each.map(holding) }));
  const anyWord = words.flatMap((each) => {
    const long = each.filter(({ length }) => length >= SHORTEST_WORD);
    return long.length > 0 ? long.map(holding) : { and: each.map(holding) };
  });
  const exact: Filter = { field, predicate: "in_list", value: [...wholes] };
  const dimension = fieldNamed(model, field);
  // Where the values are not to be listed, only those that the asker has spelled out are confirmed.
  if (dimension?.kind === "dimension" && !dimension.values) {
    const planned = planQuery(model, { projections: [{ field }], filters: [exact], limit: MOST_FOUND }, context);
    return planned.ok ? [planned.value.sql] : [];
  }
  const filters: Filter[] = [{ or: anyWord }, { or: allWords }, exact];
  const queries = filters.map((filter) => valuesQuery(model, field, context, { filter, limit: MOST_FOUND }));
  return [...new Set(queries.flatMap((query) => (query.ok ? query.value.sql : [])))];
}

/** One column of at most `MOST_VALUES` + 1 distinct values, sorted and without null, under the asker's policies. */
export function valuesQuery(
  model: SemanticModel,
  dimensionName: string,
  context: PlanContext,
  among?: { readonly filter: Filter; readonly limit: number },
): ValuesQuery {
  const field = fieldNamed(model, dimensionName);
  if (field?.kind !== "dimension") return refuse("FieldNotFound", `There is no dimension "${dimensionName}".`);
  if (!field.values) {
    return refuse("SecurityPolicy", `The values of ${field.name} are not sampled. Set \`values: true\` to allow it.`);
  }
  const spec = {
    projections: [{ field: field.name }],
    filters: [among?.filter ?? { field: field.name, predicate: "is_not_null" }],
    limit: among?.limit ?? MOST_VALUES,
  };
  const planned = planQuery(model, spec, context);
  return planned.ok ? accept({ sql: planned.value.sql, covered: planned.value.covered }) : planned;
}

/** Whether a dimension's values may be listed, and no policy covers them. */
export function isOpenToAll(model: SemanticModel, dimension: string, context: PlanContext): boolean {
  const query = valuesQuery(model, dimension, context);
  return query.ok && !query.value.covered;
}

const MATCHES: Record<TextFilter["position"], (known: string, wanted: string) => boolean> = {
  whole: (known, wanted) => known === wanted,
  anywhere: (known, wanted) => known.includes(wanted),
  start: (known, wanted) => known.startsWith(wanted),
  end: (known, wanted) => known.endsWith(wanted),
};

/** A sentence for each filter value that matches nothing but is close to a known one. They quote database text. */
export function valueHints(
  planned: Pick<PlannedQuery, "textFilters">,
  knownValues: ReadonlyMap<string, readonly string[]>,
): string[] {
  const quoted = (text: string) => `"${shorten(text, 80)}"`;
  const hints = planned.textFilters.flatMap(({ dimension, value, position }) => {
    const known = knownValues.get(dimension) ?? [];
    if (known.length > MOST_VALUES) return [];
    if (known.some((each) => MATCHES[position](each.toLowerCase(), value.toLowerCase()))) return [];
    const near = nearest(value, known).map(quoted);
    return near.length > 0 ? `No ${dimension} matches ${quoted(value)}. Did you mean ${listOf(near, "or")}?` : [];
  });
  return [...new Set(hints)];
}
