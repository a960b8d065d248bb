import { type Filter, type FilterCondition, type Segment, SPEC_LIMITS } from "../spec/query-spec.ts";
import { reject } from "../spec/rejection.ts";
import { filterList } from "../spec/resolve-names.ts";
import { currenciesOf, leavesOf } from "../model/formula.ts";
import { fieldOf } from "../model/metric-time.ts";
import { aggregationOf } from "./aggregation.ts";
import { columnOf, isAttribute, isFigure, unmasked } from "./columns.ts";
import { checksIn, conjuncts, mapChecks } from "./conditions.ts";
import { splitByCurrency } from "./currencies.ts";
import type { Attribute, Column, Condition, Figure, Membership, Ordering, Plan, RowFilter } from "./plan.ts";
import { currencyGroupOf, type Planning } from "./planning.ts";
import { conditionOf, numberFrom } from "./predicates.ts";

interface Filters {
  readonly filter: RowFilter;
  readonly having: readonly Condition<Figure>[];
}

const MOST_RANKINGS = 4;

const isTopN = (filter: Filter): filter is FilterCondition => "predicate" in filter && filter.predicate === "top_n";

/** Sorts filters into those on rows and those on groups. A name that is no field is the alias of one of `columns`. */
export function readFilters(
  planning: Planning,
  given: Filter | readonly Filter[] | undefined,
  columns: readonly Column[],
  segments: readonly Membership[],
): Filters {
  const subjectOf = (name: string): Column => {
    const aliased = fieldOf(planning.model, name) ? undefined : columns.find((column) => column.name === name);
    return unmasked(aliased ?? columnOf(planning, name), "filtered or ranked");
  };
  const read = (filter: Filter): Condition<Column> => {
    if ("and" in filter) return { kind: "and", parts: filter.and.map(read) };
    if ("or" in filter) return { kind: "or", parts: filter.or.map(read) };
    const subject = subjectOf(filter.field);
    if (isAttribute(subject) && subject.grain) {
      reject("InvalidSpec", `${subject.name} is a period. Filter ${subject.dimension.name} itself, with in_period.`);
    }
    return conditionOf(filter, subject, planning.calendar);
  };

  const all = filterList(given).flatMap(conjuncts);
  const conditions: Condition<Attribute>[] = [];
  const having: Condition<Figure>[] = [];
  for (const condition of all.filter((filter): boolean => !isTopN(filter)).map(read)) {
    if (checksIn([condition]).some(({ subject }) => isFigure(subject))) having.push(allOn(condition, isFigure));
    else conditions.push(allOn(condition, isAttribute));
  }

  const others = { filter: { conditions, memberships: segments }, having };
  const rankings = all.filter(isTopN);
  if (rankings.length > MOST_RANKINGS) reject("InvalidSpec", `Use at most ${MOST_RANKINGS} top_n filters together.`);
  const tops = rankings.map((ranking) => topOf(planning, ranking, subjectOf, columns.filter(isAttribute), others));
  return { filter: { conditions, memberships: [...segments, ...tops] }, having };
}

function allOn<Kind extends Column>(
  condition: Condition<Column>,
  is: (column: Column) => column is Kind,
): Condition<Kind> {
  return mapChecks(condition, ({ subject, ...check }) => {
    if (is(subject)) return { ...check, subject };
    return reject("InvalidSpec", `One "or" cannot mix measures with the dimension ${subject.name}. Run two queries.`);
  });
}

function topOf(
  planning: Planning,
  { field, value, value_end: end, top_n_measure: measure }: FilterCondition,
  subjectOf: (name: string) => Column,
  groups: readonly Attribute[],
  { filter, having }: Filters,
): Membership {
  const [subject, figure] = [subjectOf(field), measure ? subjectOf(measure) : null];
  if (!isAttribute(subject) || !figure || !isFigure(figure) || figure.decorator || end !== undefined) {
    reject("InvalidSpec", 'top_n takes a dimension as "field", N as "value" and a plain measure as "top_n_measure".');
  }
  const count = Number(numberFrom(String(value)));
  if (!Number.isInteger(count) || count < 1 || count > SPEC_LIMITS.topN) {
    reject("InvalidValue", `top_n needs a whole number from 1 to ${SPEC_LIMITS.topN} as its value.`);
  }

  // "The top 3 of Order Date", where it is shown by month, means months.
  const shown = groups.includes(subject) ? [subject] : groups.filter((group) => group.dimension === subject.dimension);
  if (shown.length > 1) reject("InvalidSpec", `${field} is projected twice. Give top_n the alias of the one to rank.`);
  const key = shown[0] ?? subject;
  const currency = currencyGroupOf(planning, figure, groups);
  if (currency === key) reject("InvalidSpec", `Amounts in different currencies cannot be ranked. Leave out top_n.`);
  const keys = currency ? [key, currency] : [key];
  const isSameGrain = groups.length === keys.length && groups.every((group) => keys.includes(group));
  const kept = isSameGrain ? having.filter((each) => checksIn([each]).every((check) => !check.subject.decorator)) : [];
  const order: Ordering[] = [
    { column: figure, direction: "desc" },
    { column: key, direction: "asc" },
  ];
  const population = populationOf(planning, keys, { filter, having: kept }, order, count);
  // In a segment, the currency that splits the amounts need not be a key.
  const split = planning.currencies.only === null ? population.aggregation.groups[1] : undefined;
  return { kind: "top", keys, population: { ...population, limitWithin: currency ?? split ?? null } };
}

/** A segment stands alone: the query's other filters do not narrow who belongs to it. */
export function readSegment(query: Planning, { keys: names, filters, mode = "include" }: Segment): Membership {
  const { dimensions, only } = splitByCurrency(query.model, { filters }).currencies;
  const planning = {
    ...query,
    currencies: { dimensions: [...new Set([...query.currencies.dimensions, ...dimensions])], only },
  };
  const keys = [...new Set(names)].map((name) => {
    const key = unmasked(columnOf(planning, name), "a segment's key");
    return isAttribute(key) ? key : reject("InvalidSpec", `A segment's keys are dimensions, and ${name} is a measure.`);
  });
  if (filterList(filters).length === 0) reject("InvalidSpec", "A segment needs a filter that says who belongs to it.");
  return {
    kind: mode,
    keys,
    population: populationOf(planning, keys, readFilters(planning, filters, keys, []), [], null),
  };
}

function populationOf(
  planning: Planning,
  keys: readonly Attribute[],
  { filter, having }: Filters,
  order: readonly Ordering[],
  limit: number | null,
): Plan {
  const figures = [...order.map(({ column }) => column), ...checksIn(having).map(({ subject }) => subject)];
  const aggregates = figures.filter(isFigure).flatMap(({ formula }) => leavesOf(formula));
  const own = figures.filter(isFigure).flatMap(({ formula }) => currenciesOf(formula));
  // A segment's amounts are tested in each currency by itself.
  const isSplit = keys.some(({ dimension }) => planning.currencies.dimensions.includes(dimension));
  const split = isSplit ? [] : own.slice(0, 1).map(({ name }) => unmasked(columnOf(planning, name), "split by"));
  const columns = [...keys, ...split.filter(isAttribute)];
  const aggregation = aggregationOf(planning, columns, aggregates, filter);
  return { columns, aggregation, derivations: new Map(), having, order, limit, limitWithin: null };
}
