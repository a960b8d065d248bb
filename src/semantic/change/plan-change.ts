import { listOf } from "../../core/text.ts";
import { isTime, METRIC_TIME } from "../model/metric-time.ts";
import type { Aggregate, Dimension, Measure, SemanticModel, Table } from "../model/model.ts";
import { timeOf, timeOfAggregate, toOneRoutes } from "../model/routes.ts";
import { type PlanContext, type PlannedQuery, planQuery } from "../plan-query.ts";
import { aggregationOf } from "../plan/aggregation.ts";
import { columnOf, isAttribute, unmasked } from "../plan/columns.ts";
import { attributesIn } from "../plan/conditions.ts";
import { splitByCurrency } from "../plan/currencies.ts";
import { readFilters } from "../plan/filters.ts";
import type { Aggregation, Attribute } from "../plan/plan.ts";
import type { Planning } from "../plan/planning.ts";
import { policiesOn } from "../plan/policies.ts";
import { during, isOnTime } from "../plan/timing.ts";
import { findField } from "../spec/find-field.ts";
import { calendarOf } from "../spec/periods.ts";
import { reject } from "../spec/rejection.ts";
import type { Target } from "../sql/statement.ts";
import type { ChangeInput } from "./change-input.ts";
import { type ComparedPeriods, comparedPeriods } from "./compared-periods.ts";
import { type Quantity, quantityOf } from "./quantity.ts";

const MOST_DIMENSIONS = 16;

export interface ChangePlan {
  readonly model: SemanticModel;
  readonly target: Target;
  readonly measure: Measure;
  readonly quantity: Quantity;
  readonly date: Attribute;
  readonly periods: ComparedPeriods;
  /** The rows of both periods, under the asker's policies. Its groups are the dimensions to look across. */
  readonly aggregation: Aggregation;
  /** Those that there was no room for. */
  readonly leftOut: readonly Dimension[];
  /** The plain query for the measure under the same filters, which words the definitions and caveats. */
  readonly whole: PlannedQuery;
  readonly covered: boolean;
}

/** Rejects what cannot be explained. It does no I/O. */
export function planChange(model: SemanticModel, input: ChangeInput, context: PlanContext): ChangePlan {
  const { dialect, rights, timeZone, sourceTimeZone = timeZone, catalogue } = context;
  const planned = planQuery(
    model,
    { projections: [{ field: input.measure }], filters: input.filters },
    { ...context, addsPeriods: true },
  );
  if (!planned.ok) reject(planned.code, planned.message);
  const whole = planned.value;
  const measure = findField(model, input.measure).field;
  if (measure.kind === "dimension") reject("InvalidSpec", `${measure.name} is a dimension. Name a measure.`);

  const calendar = calendarOf(context);
  const { currencies } = splitByCurrency(model, whole.spec);
  const planning: Planning = {
    model,
    rights,
    calendar,
    currencies,
    keepsGaps: true,
    addsPeriods: false,
    usedFields: new Set(),
  };
  unmasked(columnOf(planning, measure.name), "explained");
  const [figure, currency] = whole.columns.toReversed();
  if (currency) {
    reject(
      "InvalidSpec",
      `${measure.name} is split by ${currency.name}, and amounts in different currencies are never added. Ask about one currency.`,
    );
  }
  const quantity = quantityOf(measure);
  const aggregates = [...quantity.top, ...quantity.bottom].map(({ aggregate }) => aggregate);
  if (aggregates.some(({ rules }) => rules?.conversion))
    reject(
      "Unresolvable",
      `${measure.name} is a dbt conversion, whose change cannot be split. Ask for it by a dimension.`,
    );
  const roots = [...new Set(aggregates.map(({ table }) => table))];
  const date = dateOf(planning, measure, aggregates, input.date);
  const periods = comparedPeriods(input, calendar, date.type === "timestamp", whole.isOfBalances);

  const { filter, having } = readFilters(planning, whole.spec.filters, [], []);
  if (having.length + filter.memberships.length > 0) {
    reject("InvalidSpec", "A change can be filtered only by dimensions' values, not by a measure or top_n.");
  }
  const isOfPeriods = (dimension: Dimension) =>
    [date.dimension, METRIC_TIME].includes(dimension) ||
    (date.dimension === METRIC_TIME && aggregates.some((each) => timeOfAggregate(model, each) === dimension));
  if (attributesIn(filter).some(({ dimension }) => isOfPeriods(dimension))) {
    reject("InvalidSpec", `Leave ${date.name} out of the filters: period and versus choose the dates.`);
  }
  const dimensions = dimensionsFor(model, roots);
  const groups = dimensions.slice(0, MOST_DIMENSIONS).map(({ name }) => columnOf(planning, name));
  const conditions = [...filter.conditions, during(date, [periods.before, periods.after])];
  const aggregation = aggregationOf(planning, groups.filter(isAttribute), aggregates, { ...filter, conditions });
  if (aggregation.scans.some((scan) => scan.balance && !isOnTime(scan, date)))
    reject("InvalidSpec", `${measure.name} is taken at a date, and ${date.name} is not its own. Leave out "date".`);
  return {
    model,
    target: { dialect, calendar, sourceTimeZone, catalogue },
    measure: { ...measure, format: figure?.format ?? null },
    quantity,
    date,
    periods,
    aggregation,
    leftOut: dimensions.slice(MOST_DIMENSIONS),
    whole,
    covered:
      whole.covered ||
      model.masks.some(({ field }) => planning.usedFields.has(field)) ||
      aggregation.scans.some(({ joined }) => joined.some(({ table }) => policiesOn(model, table).length > 0)),
  };
}

/** Infinite unless every root reaches the table by one route, many to one. */
function stepsTo(model: SemanticModel, roots: readonly Table[], table: Table): number {
  const routes = roots.map((root) => toOneRoutes(model, root, table));
  return Math.max(...routes.map(([route, rival]) => (route && !rival ? route.length : Infinity)));
}

/** The date of the measure's own table, if every part of it can go by that, and otherwise each part's own. */
function usualDate(model: SemanticModel, measure: Measure, aggregates: readonly Aggregate[]): Dimension | null {
  const own = timeOf(model, measure.table);
  const suits = (aggregate: Aggregate) =>
    aggregate.rules || aggregate.balance || aggregate.earlier.length > 0
      ? timeOfAggregate(model, aggregate) === own
      : own !== null && stepsTo(model, [aggregate.table], own.table) < Infinity;
  const isDated = aggregates.every((aggregate) => timeOfAggregate(model, aggregate));
  return aggregates.every(suits) || !isDated ? own : METRIC_TIME;
}

function dateOf(planning: Planning, measure: Measure, aggregates: readonly Aggregate[], named?: string): Attribute {
  const { model } = planning;
  const roots = [...new Set(aggregates.map(({ table }) => table))];
  const field = named === undefined ? usualDate(model, measure, aggregates) : findField(model, named).field;
  if (!field) reject("Unresolvable", `${measure.name} has no date to compare periods by. Give its table a \`time\`.`);
  const date = unmasked(columnOf(planning, field.name), "used for periods");
  if (!isAttribute(date) || !isTime(date.type)) {
    reject("InvalidSpec", `${field.name} is not a date dimension.`);
  }
  if (field !== METRIC_TIME && stepsTo(model, roots, field.table) === Infinity) {
    const tables = listOf(roots.map(({ name }) => name));
    reject("Unresolvable", `Not every row of ${tables} has one ${field.name}, so ${measure.name} cannot go by it.`);
  }
  return date;
}

/** The likeliest first. One with a mask is left out for everyone, so that no answer names its values unasked. */
function dimensionsFor(model: SemanticModel, roots: readonly Table[]): Dimension[] {
  const namesGroups = ({ type, values, format }: Dimension) =>
    type === "string" || type === "boolean" || (type === "number" && (values || format?.style === "label"));
  const isListed = ({ type, values }: Dimension) => Number(values || type === "boolean");
  // All are joined at once, so one doubtful join would spoil the totals. A dbt entity only identifies.
  const isSound = ({ table, ownIn }: Dimension) =>
    !ownIn &&
    !roots.some((root) =>
      toOneRoutes(model, root, table)
        .flat()
        .some(({ join }) => join.lacksPartition),
    );
  return [...model.fields.values()]
    .filter((field) => field.kind === "dimension")
    .filter(isSound)
    .filter((each) => !each.hidden && namesGroups(each) && !model.masks.some(({ field }) => field === each))
    .map((dimension) => ({ dimension, steps: stepsTo(model, roots, dimension.table) }))
    .filter(({ steps }) => steps < Infinity)
    .sort((a, b) => isListed(b.dimension) - isListed(a.dimension) || a.steps - b.steps)
    .map(({ dimension }) => dimension);
}
