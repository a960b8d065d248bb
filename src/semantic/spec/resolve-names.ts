import { DATE_GRAINS } from "../model/dbt-rules.ts";
import type { SemanticModel } from "../model/model.ts";
import { type Correction, fieldNamed, findField, foldName } from "./find-field.ts";
import { type Decorator, type Filter, type FilterCondition, type QuerySpec } from "./query-spec.ts";
import { reject } from "./rejection.ts";

export function filterList(filters: Filter | readonly Filter[] | undefined): Filter[] {
  return [filters ?? []].flat();
}

/** A spec's filters without its own condition on this field, such as its period. */
export function filtersApartFrom(field: string | null, { filters }: QuerySpec): Filter[] {
  return filterList(filters).filter((filter) => !("field" in filter) || filter.field !== field);
}

/** Every condition of a filter, however deep. */
export function conditionsOf(filter: Filter): FilterCondition[] {
  return "field" in filter ? [filter] : ("and" in filter ? filter.and : filter.or).flatMap(conditionsOf);
}

type Projection = NonNullable<QuerySpec["projections"]>[number];

/** `metric_time__month` is a date with its grain. A column that is asked for by its label is headed by it. */
function fromDbt(model: SemanticModel, projection: Projection): Projection {
  const { field: name, alias = name, decorators = [] } = projection;
  if (decorators.length > 0 || fieldNamed(model, name)) return projection;
  const [, stem = "", unit] = /^(.+)__([a-z]+)$/.exec(foldName(name)) ?? [];
  const grain = (["hour", ...DATE_GRAINS] as const).find((each) => each === unit);
  if (grain && fieldNamed(model, stem))
    return { ...projection, field: stem, alias, decorators: [{ type: "truncate", grain }] };
  const label = projection.alias ? null : findField(model, name).field.dbt?.label;
  return label && foldName(label) === foldName(name) ? { ...projection, alias } : projection;
}

/** The same spec, with every name spelled as its field or its alias is. Resolving it again changes nothing. */
export function resolveNames(model: SemanticModel, asked: QuerySpec): { spec: QuerySpec; corrections: Correction[] } {
  const spec =
    model.dbt && asked.projections
      ? { ...asked, projections: asked.projections.map((each) => fromDbt(model, each)) }
      : asked;
  const corrections = new Map<string, Correction>();
  const field = (name: string): string => {
    const found = findField(model, model.dbt && /^metric_time__day$/i.test(name) ? "metric_time" : name);
    if (found.corrected) corrections.set(name, { from: name, to: found.field.name });
    return found.field.name;
  };

  const aliases = new Map<string, { readonly alias: string; readonly standsFor: string }>();
  const addAlias = (alias: string, standsFor: string) => {
    if (aliases.has(foldName(alias))) reject("InvalidSpec", `Two columns have the alias "${alias}". Rename one.`);
    aliases.set(foldName(alias), { alias, standsFor });
  };
  for (const { field: name, alias, decorators = [] } of spec.projections ?? []) {
    if (alias) addAlias(alias, decorators.length > 0 ? alias : field(name));
  }
  for (const { alias } of spec.calculations ?? []) addAlias(alias, alias);

  const fieldOrAlias = (name: string) =>
    fieldNamed(model, name)?.name ?? aliases.get(foldName(name))?.standsFor ?? field(name);
  const aliasOrField = (name: string) => aliases.get(foldName(name))?.alias ?? field(name);

  const inFilter = (filter: Filter, resolve: (name: string) => string): Filter => {
    if ("and" in filter) return { and: filter.and.map((part) => inFilter(part, resolve)) };
    if ("or" in filter) return { or: filter.or.map((part) => inFilter(part, resolve)) };
    const measure = filter.top_n_measure;
    return { ...filter, field: resolve(filter.field), ...(measure && { top_n_measure: resolve(measure) }) };
  };
  const inDecorator = (decorator: Decorator): Decorator =>
    "partition_refs" in decorator && decorator.partition_refs
      ? { ...decorator, partition_refs: decorator.partition_refs.map(aliasOrField) }
      : decorator;
  const inCalculation = (sql: string) =>
    sql.replace(/\[([^[\]]*)\]/g, (whole, name: string) => {
      const resolved = fieldOrAlias(name);
      return model.fields.has(resolved) ? `[${resolved}]` : whole;
    });

  const { projections, calculations, filters, segments } = spec;
  const resolved: QuerySpec = {
    ...spec,
    ...(projections && {
      projections: projections.map((each) => ({
        ...each,
        field: field(each.field),
        ...(each.decorators && { decorators: each.decorators.map(inDecorator) }),
      })),
    }),
    ...(calculations && { calculations: calculations.map((each) => ({ ...each, sql: inCalculation(each.sql) })) }),
    ...(filters && { filters: filterList(filters).map((each) => inFilter(each, fieldOrAlias)) }),
    ...(segments && {
      segments: segments.map((segment) => ({
        ...segment,
        keys: segment.keys.map(field),
        filters: filterList(segment.filters).map((each) => inFilter(each, field)),
      })),
    }),
  };
  return { spec: resolved, corrections: [...corrections.values()] };
}
