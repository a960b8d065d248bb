import { isAdditive, isZeroWhenEmpty, leavesOf, substitute } from "../model/formula.ts";
import { METRIC_TIME } from "../model/metric-time.ts";
import type { Aggregate, Formula } from "../model/model.ts";
import { startOf } from "../spec/periods.ts";
import type { Decorator } from "../spec/query-spec.ts";
import { reject } from "../spec/rejection.ts";
import { aggregatesIn, aggregationOf } from "./aggregation.ts";
import { checksIn, mapSpans } from "./conditions.ts";
import { checkUnranked, grainOf, isDated, ownTime } from "./earlier.ts";
import { isManySide } from "./contents.ts";
import type { Aggregation, Attribute, Derivation, Figure } from "./plan.ts";
import type { Planning } from "./planning.ts";

export function windowOf(
  planning: Planning,
  figure: Figure,
  { mode, function: fn, size }: Extract<Decorator, { type: "window" }>,
  named: readonly Attribute[] | undefined,
  main: Aggregation,
): Derivation {
  if (fn === "rank") {
    if (mode === "moving" || size) reject("InvalidSpec", "A rank does not move. Leave out mode and size.");
    return { kind: "rank", partition: named ?? [] };
  }
  if (mode === "moving" && !size) reject("InvalidSpec", 'A moving window needs "size", its number of periods.');
  if (mode === "running" && size) reject("InvalidSpec", 'A running window has no size. Use "mode": "moving".');

  const axis = axisOf(planning, figure, named, main);
  const partition = main.groups.filter((group) => group !== axis);
  if (fn === "sum") checkAddsUp(figure, axis, main);
  const emptyIsZero = isZeroWhenEmpty(figure.formula);
  // Otherwise a month without refunds would drop its revenue from a running [Revenue] - [Refunds].
  const formula = emptyIsZero ? substitute(figure.formula, orZero) : figure.formula;
  const extended = size ? extend(planning, figure, axis, size, main) : null;
  return { kind: "window", function: fn, formula, axis, partition, size: size ?? null, emptyIsZero, extended };
}

function orZero(measure: Aggregate): Formula {
  const value: Formula = { kind: "measure", measure };
  return measure.agg === "sum"
    ? { kind: "call", name: "coalesce", operands: [value, { kind: "number", value: 0 }] }
    : value;
}

function axisOf({ model }: Planning, figure: Figure, named: readonly Attribute[] | undefined, main: Aggregation) {
  const free = main.groups.filter((group) => !named?.includes(group));
  if (named && free.length !== 1) {
    reject("InvalidSpec", "A window's partition_refs are all the projected dimensions but its date. Leave them out.");
  }
  const dated = free.filter(isDated);
  const dates = dated.map((group) => group.dimension);
  const dimension = ownTime(model, figure, dates);
  const [axis, other] = dated.filter((group) => group.dimension === dimension);
  if (!axis || !(grainOf(axis) ?? axis.part)) {
    reject("InvalidSpec", `${figure.name} runs along a date. Project one with truncate.`);
  }
  if (other)
    reject("InvalidSpec", `${axis.dimension.name} is projected twice. Put the one to restart at in partition_refs.`);
  return axis;
}

function checkAddsUp(figure: Figure, axis: Attribute, { scans }: Aggregation): void {
  if (!isAdditive(figure.formula)) {
    reject("InvalidSpec", `${figure.of} does not add up across periods. Use avg, or ask for it over the whole period.`);
  }
  const tables = leavesOf(figure.formula).map(({ table }) => table);
  const repeated = scans.find(
    ({ root, relations }) => tables.includes(root.table) && isManySide(relations.get(axis.dimension.table)),
  );
  if (repeated) {
    reject(
      "Unresolvable",
      `A row of ${repeated.root.table.name} can fall in several periods of ${axis.dimension.name}, so adding them would count it twice. Use a date of its own.`,
    );
  }
}

function extend(planning: Planning, figure: Figure, axis: Attribute, size: number, main: Aggregation) {
  const { dimension } = axis;
  const grain = grainOf(axis);
  if (!grain || main.groups.some((group) => group !== axis && group.dimension === dimension)) {
    reject("InvalidSpec", `A moving window needs ${dimension.name} projected once, with truncate.`);
  }
  checkUnranked(figure, dimension, main);
  const filtered = checksIn(main.filter.conditions).map(({ subject }) => subject.dimension);
  // Its date under the other name would cut the first windows short, so that is refused.
  const dates = [dimension, ...filtered];
  if (dates.includes(METRIC_TIME)) ownTime(planning.model, figure, dates);
  if (!filtered.includes(dimension)) return null;
  const filter = mapSpans(main.filter, dimension, (span, negated) =>
    span.from && !negated
      ? {
          ...span,
          from: startOf(span.from, grain, planning.calendar.weekStart, axis.fiscal).minus({ [grain]: size - 1 }),
        }
      : span,
  );
  return aggregationOf(planning, main.groups, aggregatesIn(main), filter);
}
