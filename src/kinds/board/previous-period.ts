import type { Grain } from "../../core/result-set.ts";
import type { Writer } from "../../facts/writer.ts";
import { fieldOf } from "../../semantic/model/metric-time.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { conjuncts } from "../../semantic/plan/conditions.ts";
import { type Calendar, isMidnight, type Period, periodNamed } from "../../semantic/spec/periods.ts";
import type { Filter, FilterCondition, QuerySpec } from "../../semantic/spec/query-spec.ts";
import { filterList } from "../../semantic/spec/resolve-names.ts";
import { conditionsIn, isDate, periodLabel } from "../saved/spec-dates.ts";

/** The one period that a spec is about. */
export interface Scope {
  readonly period: Period;
  readonly condition: FilterCondition;
}

/** `all` where no date is filtered, and `unclear` where dates are filtered in any way but one `in_period`. */
export function scopeOf(spec: QuerySpec, model: SemanticModel, calendar: Calendar): Scope | "all" | "unclear" {
  const dated = conditionsIn(spec).filter(({ field }) => isDate(model, field));
  const [condition] = dated;
  if (!condition) return "all";
  const isSimple = dated.length === 1 && condition.predicate === "in_period" && conjunctsIn(spec).includes(condition);
  const period = isSimple ? periodNamed(String(condition.value), calendar) : null;
  return period && isMidnight(period.from) && isMidnight(period.to) ? { period, condition } : "unclear";
}

/**
 * The same query for the period before. One that is not over is set against as much of that period as has passed.
 * Dates without times cannot be cut within a day, which leaves the two uneven. Balances need no cut.
 */
export function previousOf(
  spec: QuerySpec,
  { period, condition }: Scope,
  { model, now, w, isOfBalances }: { w?: Writer; model: SemanticModel; now: Calendar["now"]; isOfBalances: boolean },
): { spec: QuerySpec; label: string; isUneven: boolean } | null {
  if (now < period.from) return null;
  const length = lengthOf(period, String(condition.value));
  const from = period.from.minus(length);
  const field = fieldOf(model, condition.field);
  const hasTimes = field?.kind === "dimension" && field.type === "timestamp";
  const soFar = now.minus(length);
  const cut = hasTimes ? soFar.startOf("minute") : soFar.startOf("day").plus({ day: 1 });
  const isCut = now < period.to && !isOfBalances;
  const to = isCut && cut < period.from ? cut : period.from;
  if (to <= from) return null;

  const written = (time: Period["from"]) => time.toFormat(isMidnight(time) ? "yyyy-MM-dd" : "yyyy-MM-dd'T'HH:mm:ss");
  const bounds: Filter[] = [
    { field: condition.field, predicate: "greater_than_or_equal_to", value: written(from) },
    { field: condition.field, predicate: "less_than", value: written(to) },
  ];
  const others = conjunctsIn(spec).filter((filter) => filter !== condition && !picksRows(filter, spec, model));
  return {
    spec: { ...spec, limit: undefined, filters: [...others, ...bounds] },
    label: periodLabel({ ...period, from, to }, w),
    isUneven: !hasTimes && isCut,
  };
}

/** Whether a spec can leave out a row for which something is recorded. */
export function holdsRowsBack(spec: QuerySpec, model: SemanticModel): boolean {
  const ranksOrMeasures = ({ field, predicate }: FilterCondition) =>
    predicate === "top_n" || fieldOf(model, field)?.kind !== "dimension";
  return Boolean(spec.limit) || conditionsIn(spec).some(ranksOrMeasures);
}

const conjunctsIn = ({ filters }: QuerySpec) => filterList(filters).flatMap(conjuncts);

/** A member of today's top ten has a figure for the period before, even if it was not in the top ten then. */
function picksRows(filter: Filter, { projections = [] }: QuerySpec, model: SemanticModel): boolean {
  if (!("field" in filter)) return false;
  if (filter.predicate === "top_n") return projections.some(({ field }) => field === filter.field);
  return fieldOf(model, filter.field)?.kind !== "dimension";
}

function lengthOf({ from, to }: Period, name: string): Partial<Record<Grain, number>> {
  const toDate = /^(?:fiscal[_ ])?(week|month|quarter|year)[_ ]to[_ ]date$/i.exec(name.trim())?.[1];
  if (toDate) return { [toDate.toLowerCase()]: 1 };
  // The last 30 days are 30 days, even when they happen to be a month.
  const inDays = /\d[_ ]?(?:d|w|days?|weeks?)$/i.test(name.trim()) || from.day !== 1 || to.day !== 1;
  return inDays ? { day: to.diff(from, "days").days } : { month: to.diff(from, "months").months };
}
