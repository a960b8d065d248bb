import { moneyIn } from "../../core/column-traits.ts";
import { distinctBy } from "../../core/group-by.ts";
import { listOf } from "../../core/text.ts";
import { currenciesOf, isMadeOfTotals, leavesOf } from "../model/formula.ts";
import type { QuerySpec } from "../spec/query-spec.ts";
import { reject } from "../spec/rejection.ts";
import { aggregationOf } from "./aggregation.ts";
import { calculatedColumn, columnOf, isAttribute, isFigure, unmasked } from "./columns.ts";
import { checksIn } from "./conditions.ts";
import { earlierOf, isDated } from "./earlier.ts";
import { readFilters, readSegment } from "./filters.ts";
import type { Aggregation, Attribute, Column, Derivation, Figure, Ordering, Plan } from "./plan.ts";
import { currencyGroupOf, type Planning } from "./planning.ts";
import { underOneDate } from "./timing.ts";
import { periodsOfBalances } from "./traits.ts";
import { windowOf } from "./window.ts";

/** Plans a spec whose names are resolved. */
export function buildPlan(planning: Planning, spec: QuerySpec): Plan {
  const { projections = [], calculations = [], segments = [] } = spec;
  const requests = [...projections, ...calculations];
  if (requests.length === 0) reject("InvalidSpec", 'The spec asks for nothing. Add a field to "projections".');
  const columns = nameColumns(
    [
      ...projections.map(({ field, decorators }) => columnOf(planning, field, decorators?.[0])),
      ...calculations.map((calculation) => calculatedColumn(planning, calculation)),
    ].map((column) => inOneCurrency(planning, column)),
    requests.map(({ alias }) => alias),
  );

  const memberships = segments.map((segment) => readSegment(planning, segment));
  const { filter, having } = readFilters(planning, spec.filters, columns, memberships);
  const figures = [...columns.filter(isFigure), ...checksIn(having).map(({ subject }) => subject)];
  const aggregates = figures.flatMap(({ formula, masked }) => (masked ? [] : leavesOf(formula)));
  const aggregation = underOneDate(aggregationOf(planning, columns.filter(isAttribute), aggregates, filter));

  const derivations = new Map<Figure, Derivation>();
  for (const figure of columns.filter(isFigure)) {
    const derivation = derivationOf(planning, figure, aggregation);
    if (derivation) derivations.set(figure, derivation);
  }
  const directions = requests.map((request) => request.order_by);
  const order = orderOf(columns, directions);
  const limit = spec.limit ?? null;
  return { columns, aggregation, derivations, having, limit, ...withinCurrencies(planning, order, aggregation) };
}

function inOneCurrency({ currencies: { dimensions, only } }: Planning, column: Column): Column {
  if (isAttribute(column)) return dimensions.includes(column.dimension) ? unmasked(column, "split by") : column;
  const isAmount = column.format?.style === "currency" && currenciesOf(column.formula).length > 0;
  return isAmount && only !== null ? { ...column, format: moneyIn(only) } : column;
}

/** Amounts are put in order within each currency, and `limit` then takes the first of each. */
function withinCurrencies(planning: Planning, order: readonly Ordering[], { groups }: Aggregation) {
  const currencies = order.map(({ column }) =>
    isFigure(column) ? currencyGroupOf(planning, column, groups) : undefined,
  );
  const [place, currency] = [currencies.findIndex(Boolean), currencies.find(Boolean)];
  if (!currency) return { order, limitWithin: null };
  const all = order.toSpliced(place, 0, { column: currency, direction: "asc" });
  return {
    order: distinctBy(all, ({ column }) => column),
    limitWithin: place === 0 ? currency : null,
  };
}

function nameColumns(columns: readonly Column[], aliases: readonly (string | undefined)[]): Column[] {
  const names = columns.map((column, at) => aliases[at] ?? column.name);
  return columns.map((column, at) => {
    const isShared = names.filter((name) => name === column.name).length > 1;
    const unit = isAttribute(column) && column.grain && `${column.fiscal ? "fiscal " : ""}${column.grain}`;
    const fallback = isShared && unit ? `${column.name} (${unit})` : column.name;
    return { ...column, name: aliases[at] ?? fallback };
  });
}

/** Dates run forwards, or else the first figure runs from the top. The remaining groups settle every tie. */
function orderOf(columns: readonly Column[], directions: readonly (Ordering["direction"] | undefined)[]): Ordering[] {
  const ascending = (column: Column): Ordering => ({ column, direction: "asc" });
  const asked = columns.flatMap((column, at): Ordering[] =>
    directions[at] ? [{ column: unmasked(column, "sorted"), direction: directions[at] }] : [],
  );
  const visible = columns.filter(({ masked }) => !masked);
  const groups = visible.filter(isAttribute);
  if (groups.length === 0) return [];

  const dates = groups.filter(isDated).map(ascending);
  const largest = visible.filter((column) => isFigure(column) && !column.decorator).slice(0, 1);
  const usual = dates.length > 0 ? dates : largest.map((column): Ordering => ({ column, direction: "desc" }));
  const order = [...(asked.length > 0 ? asked : usual), ...dates, ...groups.map(ascending)];
  return distinctBy(order, ({ column }) => column);
}

function derivationOf(planning: Planning, figure: Figure, main: Aggregation): Derivation | null {
  const { decorator } = figure;
  if (!decorator) return null;
  if (decorator.type === "temporalize") return earlierOf(planning, figure, decorator, main);
  const named = decorator.partition_refs && partitionOf(decorator.partition_refs, main.groups);
  const currency = currencyGroupOf(planning, figure, main.groups);
  const apart = decorator.type === "contribute" ? [currency, ...periodsOfBalances(figure, main)] : [currency];
  const partition = main.groups.filter((group) => named?.includes(group) || apart.includes(group));
  if (decorator.type === "window")
    return windowOf(planning, figure, decorator, named || decorator.function === "rank" ? partition : undefined, main);
  if (partition.length > (named?.length ?? 0) && partition.length === main.groups.length) {
    reject(
      "InvalidSpec",
      `${figure.of} does not add up across ${listOf(partition.map(({ name }) => name))}, so there is no whole to have a share of. Project a dimension to share it among.`,
    );
  }
  return shareOf(planning, figure, partition, main);
}

function partitionOf(names: readonly string[], groups: readonly Attribute[]): Attribute[] {
  const named = names.map((name) => {
    const aliased = groups.filter((group) => group.name === name);
    const [group, other] = aliased.length > 0 ? aliased : groups.filter(({ dimension }) => dimension.name === name);
    if (!group) reject("InvalidSpec", `partition_refs names ${name}, which is not a projected dimension. Project it.`);
    if (other) reject("InvalidSpec", `${name} is projected twice. Give partition_refs the alias of one.`);
    return group;
  });
  return groups.filter((group) => named.includes(group));
}

function shareOf(planning: Planning, figure: Figure, partition: readonly Attribute[], main: Aggregation): Derivation {
  if (!isMadeOfTotals(figure.formula)) {
    reject(
      "InvalidSpec",
      `${figure.of} is not a sum or a count, so no group has a share of it. Use a measure that is.`,
    );
  }
  // The top five's shares are of everything, not of the five.
  const isRanked = (key: Attribute) => main.groups.includes(key) && !partition.includes(key);
  const memberships = main.filter.memberships.filter(({ kind, keys }) => kind !== "top" || !keys.some(isRanked));
  const total = aggregationOf(planning, partition, leavesOf(figure.formula), { ...main.filter, memberships });
  return { kind: "share", total };
}
