import { fiscalName, fiscalStartOf } from "../../core/fiscal-year.ts";
import type { Span } from "../../core/wall-time.ts";
import type { Shift } from "../../engines/sql-writer.ts";
import { nameKey } from "../../facts/names.ts";
import type { ColumnShape, Cut, Filter, Period, Shape } from "../../facts/shape.ts";
import { wallText } from "../freshness/data-age.ts";
import {
  addsUpAcrossGroups,
  isAdditive,
  isCount,
  isMadeOfTotals,
  isZeroWhenEmpty,
  leavesOf,
} from "../model/formula.ts";
import { METRIC_TIME } from "../model/metric-time.ts";
import type { Dimension } from "../model/model.ts";
import { timeOf } from "../model/routes.ts";
import { sumsBeside } from "../model/sums-beside.ts";
import { isFigure, spaced } from "./columns.ts";
import { checksIn, spanOf } from "./conditions.ts";
import type { Attribute, Column, Condition, Figure, Plan } from "./plan.ts";
import type { Planning } from "./planning.ts";
import { periodsOfBalances } from "./traits.ts";

const MATCHES = { anywhere: "contains", start: "starts", end: "ends" } as const;

/** What facts need to know of a plan's result. Its `cut` holds only once the limit has left rows out. */
export function shapeOf(plan: Plan, planning: Planning): Shape {
  const { filter } = plan.aggregation;
  const { period, rest } = periodOf(plan, planning);
  return {
    columns: plan.columns.map((column) =>
      isFigure(column) ? figureShape(column, plan, planning) : attributeShape(column),
    ),
    filters: [
      ...rest.flatMap((condition) => filtersOf(condition, false)),
      ...filter.memberships.flatMap((each): Filter[] => (each === topOf(plan) ? [] : [{ test: "other" }])),
      ...plan.having.flatMap((condition) => filtersOf(condition, true)),
    ],
    period,
    cut: cutOf(plan),
    grouped: true,
    ...(skipsPeriods(plan) && { skipsPeriods: true }),
  };
}

function skipsPeriods({ aggregation: { groups, filter } }: Plan): boolean {
  return filter.conditions.some((condition) =>
    checksIn([condition]).some(
      ({ subject, test, negated }) =>
        test.kind === "within" &&
        (negated || test.spans.length > 1 || condition.kind === "or") &&
        groups.some(({ dimension }) => dimension === subject.dimension),
    ),
  );
}

/** An alias is the asker's or the model's word, so the field's own name stays in sight. */
function labelOf({ name }: Column, field: string): string {
  const isDefault = nameKey(name).includes(nameKey(field));
  const written = name.includes("_") ? name.replaceAll("_", " ") : name;
  return isDefault ? written : `${written} (${field})`;
}

function attributeShape({ name, dimension, grain, part, fiscal }: Attribute): ColumnShape {
  const cycle = part === "day_of_week" ? "weekday" : part === "month" && !fiscal ? "month" : null;
  const label = cycle ?? (part ? spaced(part) : name.replaceAll("_", " "));
  return {
    role: !grain && !part && /\b(?:id|key)$/i.test(dimension.name) ? "key" : "label",
    label,
    of: [part ? spaced(part) : dimension.name],
    ...(cycle && { cycle }),
  };
}

function figureShape(figure: Figure, { columns, derivations, aggregation }: Plan, { model }: Planning): ColumnShape {
  const { formula, decorator, of, type } = figure;
  const derivation = derivations.get(figure);
  const label = of.includes("[") ? figure.name.replaceAll("_", " ") : labelOf(figure, of);
  if (type !== "number" || derivation?.kind === "rank") return { role: "detail", label };
  const leaves = leavesOf(formula);
  const isPlain = !derivation || (derivation.kind === "earlier" && !derivation.asChange);
  const isTotal = isPlain && isZeroWhenEmpty(formula);
  const isBalance = isPlain && leaves.every(({ balance }) => balance) && isMadeOfTotals(formula);
  // Facts keep a balance's periods apart, where they can tell that a column holds periods.
  const addsWithinPeriods =
    isBalance && addsUpAcrossGroups(formula) && periodsOfBalances(figure, aggregation).every(({ grain }) => grain);
  const isHeadcount = isBalance && leaves.every((leaf) => isCount(leaf) && leaf.balance?.takes !== "average");
  const isExtreme = formula.kind === "measure" && /^(?:min|max)$/.test(formula.measure.agg);
  // A row that is counted once in each of several groups is counted several times in their sum.
  const overlaps = aggregation.scans.some(
    ({ deduplicated, aggregates, joined }) =>
      deduplicated &&
      aggregates.some((each) => leaves.includes(each)) &&
      aggregation.groups.some(({ dimension }) => joined.some(({ table }) => table === dimension.table)),
  );
  const companion = (test: (other: Figure) => boolean) =>
    decorator ? -1 : columns.findIndex((other) => isFigure(other) && other.of === of && test(other));
  const before = companion((other) => other.decorator?.type === "temporalize" && !other.decorator.percent_change);
  const share = companion((other) => other.decorator?.type === "contribute" && !other.decorator.partition_refs?.length);
  const shifted = [...derivations].find(([other]) => other === columns[before])?.[1];
  const unit = shifted?.kind === "earlier" ? unitOf(shifted.shift) : null;
  const counted = formula.kind === "measure" && !derivation ? formula.measure : null;
  return {
    role: "measure",
    label: counted && sumsBeside(model, counted).length > 0 ? `rows of ${spaced(counted.table.name)}` : label,
    amount:
      isTotal || isHeadcount
        ? leaves.every(isCount)
          ? "count"
          : "total"
        : isExtreme || isBalance || derivation?.kind === "window"
          ? "level"
          : "average",
    adds: isPlain && (isAdditive(formula) || addsWithinPeriods) && !overlaps,
    ...(isTotal && { sparse: true }),
    ...(unit && { earlier: { column: before, unit } }),
    ...(share >= 0 && { share }),
  };
}

function unitOf({ unit, count }: Shift) {
  if (unit === "day") return count === 7 ? "week" : null;
  return count === 1 ? "month" : count === 3 ? "quarter" : count === 12 ? "year" : null;
}

/** The one stretch of one date that the filters keep, and the other conditions. */
function periodOf({ columns, aggregation }: Plan, { model, calendar }: Planning) {
  const { conditions } = aggregation.filter;
  const flat = conditions.flatMap((condition) => (condition.kind === "and" ? condition.parts : [condition]));
  const isStretch = (condition: Condition<Attribute>) =>
    condition.kind === "check" &&
    condition.test.kind === "within" &&
    condition.test.spans.length === 1 &&
    !condition.negated;
  const times = aggregation.scans.map(({ root, time }) => time ?? timeOf(model, root.table));
  const isOwn = (date: Dimension) => date === METRIC_TIME || times.includes(date);
  const dates = checksIn(flat.filter(isStretch)).map(({ subject }) => subject.dimension);
  const date = dates.find(isOwn) ?? dates[0];
  const isShown = (condition: Condition<Attribute>) =>
    checksIn([condition]).every(
      ({ test, negated, subject }) =>
        test.kind === "within" &&
        !negated &&
        aggregation.groups.some(({ dimension, grain }) => grain && dimension === subject.dimension),
    );
  const own = flat.filter((each) => isStretch(each) && checksIn([each])[0]?.subject.dimension === date);
  const rest = flat.filter((each) => !own.includes(each) && !isShown(each));
  if (!date) return { period: null, rest };
  const span = spanOf(own, date);
  const column = columns.findIndex((each) => !isFigure(each) && each.dimension === date && each.part === null);
  const name = fiscalNameOf(span, calendar.fiscalYear);
  const period: Period = {
    from: span.from && wallText(span.from),
    to: span.to && wallText(span.to),
    ...(column >= 0 ? { column } : !isOwn(date) && times.some(Boolean) && { by: date.name }),
    ...(name && { name }),
  };
  return { period, rest };
}

function fiscalNameOf({ from, to }: Span, fiscal: Planning["calendar"]["fiscalYear"]): string | null {
  if (!from || !to || !fiscal || fiscal.firstMonth === 1) return null;
  const grains = (fiscal.firstMonth - 1) % 3 === 0 ? (["year"] as const) : (["year", "quarter"] as const);
  const grain = grains.find(
    (each) => fiscalStartOf(from, each, fiscal).equals(from) && from.plus({ [each]: 1 }).equals(to),
  );
  return grain ? fiscalName(from, grain, fiscal) : null;
}

function filtersOf(condition: Condition<Column>, ofGroups: boolean): Filter[] {
  if (condition.kind === "and") return condition.parts.flatMap((part) => filtersOf(part, ofGroups));
  if (condition.kind !== "check") return [{ test: "other", ofGroups }];
  const { subject, test, negated } = condition;
  const common = { field: isFigure(subject) ? subject.name : subject.dimension.name, negated, ofGroups };
  const plain = (value: unknown) => (typeof value === "number" ? value : String(value));
  if (!isFigure(subject) && subject.part) common.field = spaced(subject.part);
  switch (test.kind) {
    case "null":
      return [{ ...common, test: "empty", values: [] }];
    case "one-of": {
      const [flag, other] = test.values;
      if (typeof flag === "boolean" && other === undefined)
        return [{ ...common, test: "true", negated: negated === flag, values: [] }];
      return [{ ...common, test: "is", values: test.values.map(plain) }];
    }
    case "compare":
      return [{ ...common, test: test.operator, values: [plain(test.value)] }];
    case "match":
      return [{ ...common, test: MATCHES[test.position], values: [test.text] }];
    case "within":
      return [{ test: "other", ofGroups }];
  }
}

/** A top N of what the rows are grouped by. */
function topOf({ aggregation: { filter, groups } }: Plan) {
  return filter.memberships.find(
    ({ kind, keys }) =>
      kind === "top" && keys.every((key) => groups.some(({ dimension }) => dimension === key.dimension)),
  );
}

function cutOf(plan: Plan): Cut | null {
  const top = topOf(plan);
  if (!top && plan.limit === null) return null;
  const [first] = top ? top.population.order : plan.order.slice(plan.limitWithin ? 1 : 0);
  const isWhole = !top || (top.keys.length === plan.aggregation.groups.length && plan.limit === null);
  const column = plan.columns.findIndex((each) =>
    top ? isFigure(each) && !each.decorator && each.of === first?.column.name : each === first?.column,
  );
  const members = plan.columns.flatMap((each, at) =>
    !isFigure(each) && top?.keys.some(({ dimension }) => dimension === each.dimension) ? at : [],
  );
  return {
    kept: first && isWhole && column >= 0 ? { column, end: first.direction === "desc" ? "highest" : "lowest" } : null,
    ...(top && plan.limit === null && { members }),
  };
}
