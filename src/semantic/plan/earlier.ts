import type { Grain } from "../../core/result-set.ts";
import { listOf } from "../../core/text.ts";
import type { Shift } from "../../engines/sql-writer.ts";
import { leavesOf } from "../model/formula.ts";
import { isTime, METRIC_TIME } from "../model/metric-time.ts";
import type { Dimension, SemanticModel } from "../model/model.ts";
import { timeOfAggregate } from "../model/routes.ts";
import type { Decorator } from "../spec/query-spec.ts";
import { reject } from "../spec/rejection.ts";
import { aggregationOf } from "./aggregation.ts";
import { checksIn, mapSpans, spanOf } from "./conditions.ts";
import type { Aggregation, Attribute, Derivation, Figure } from "./plan.ts";
import type { Planning } from "./planning.ts";
import { moveBack } from "./timing.ts";

type Temporalize = Extract<Decorator, { type: "temporalize" }>;

const months = (count: number): Shift => ({ unit: "month", count });
const weeks = (count: number): Shift => ({ unit: "day", count: count * 7 });

/** Weeks move by whole weeks, so that each is compared with a week. A missing grain has no counterpart. */
const SHIFTS: Record<Temporalize["transform"], { readonly day: Shift } & Partial<Record<Grain, Shift>>> = {
  year_over_year: { day: months(12), week: weeks(52), month: months(12), quarter: months(12), year: months(12) },
  quarter_over_quarter: { day: months(3), week: weeks(13), month: months(3), quarter: months(3) },
  month_over_month: { day: months(1), month: months(1) },
  week_over_week: { day: weeks(1), week: weeks(1) },
};

export function isDated({ dimension, masked }: Attribute): boolean {
  return !masked && isTime(dimension.type);
}

/** The length of the calendar periods that a group holds, if it holds any. */
export function grainOf({ grain, type }: Attribute): Grain | null {
  return grain ?? (type === "date" ? "day" : null);
}

/** Of several dates in a query, the one that a figure moves along: its tables' own `time`. */
export function ownTime(model: SemanticModel, figure: Figure, dates: readonly Dimension[]): Dimension | undefined {
  const own = [METRIC_TIME, ...leavesOf(figure.formula).map((leaf) => timeOfAggregate(model, leaf))];
  const preferred = dates.filter((date) => own.includes(date));
  const [only, other] = new Set(preferred.length > 0 ? preferred : dates);
  if (only && other) reject("InvalidSpec", `${figure.name} could follow ${only.name} or ${other.name}. Use one date.`);
  return only;
}

/** Other periods cannot be read where a top N or a segment picks the dates. */
export function checkUnranked(figure: Figure, dimension: Dimension, { filter }: Aggregation): void {
  if (filter.memberships.some(({ keys }) => keys.some((key) => key.dimension === dimension))) {
    reject("InvalidSpec", `${figure.name} reads other periods, so top_n or a segment cannot pick ${dimension.name}.`);
  }
}

export function earlierOf(planning: Planning, figure: Figure, decorator: Temporalize, main: Aggregation): Derivation {
  const { transform, percent_change: asChange = false } = decorator;
  const { groups, filter } = main;
  const filtered = checksIn(filter.conditions).filter(({ test }) => test.kind === "within");
  const dates = [...groups, ...filtered.map(({ subject }) => subject)]
    .filter(isDated)
    .map(({ dimension }) => dimension);
  const dimension = ownTime(planning.model, figure, dates);
  const needsPeriod = `${transform} needs a period: project a date with truncate, or filter one with in_period or between.`;
  if (!dimension) reject("InvalidSpec", needsPeriod);
  checkUnranked(figure, dimension, main);

  const [axis = null, second] = groups.filter((group) => group.dimension === dimension);
  const grain = axis ? grainOf(axis) : "day";
  if (second || !grain) reject("InvalidSpec", `${transform} needs ${dimension.name} projected once, with truncate.`);
  const shift = SHIFTS[transform][grain === "hour" ? "day" : grain];
  if (!shift) {
    reject(
      "InvalidSpec",
      `${transform} cannot compare by ${grain}. Use ${listOf(Object.keys(SHIFTS[transform]), "or")}.`,
    );
  }
  if (!axis) {
    const { from, to } = spanOf(filter.conditions, dimension);
    if (!from || !to) reject("InvalidSpec", needsPeriod);
    if (moveBack(to, shift) > from) {
      reject(
        "InvalidSpec",
        `${transform} would compare overlapping periods. Project ${dimension.name} with truncate, or filter a shorter period.`,
      );
    }
  }

  const moved = mapSpans(filter, dimension, ({ from, to }) => ({
    from: from && moveBack(from, shift),
    to: to && moveBack(to, shift),
  }));
  const earlier = aggregationOf(planning, groups, leavesOf(figure.formula), moved);
  return { kind: "earlier", earlier, dimension, axis, shift, asChange };
}
