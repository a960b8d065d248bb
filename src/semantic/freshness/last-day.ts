import type { ResultSet } from "../../core/result-set.ts";
import { timeColumnsOf } from "../../facts/time-columns.ts";
import type { SemanticModel } from "../model/model.ts";
import { type PlanContext, type PlannedQuery, planQuery } from "../plan-query.ts";
import { calendarOf } from "../spec/periods.ts";
import { wallFrom } from "./data-age.ts";

/**
 * A trend whose rows stop well before the dates asked for do may stop in the middle of its last period, or at its very
 * end. This statement tells which: its first cell is the last day with rows, under the asker's policies and no other
 * filter, looking no further than the period after. Null where the result leaves no such doubt.
 */
export function lastDayQuery(
  model: SemanticModel,
  planned: PlannedQuery,
  result: ResultSet,
  context: PlanContext,
): string | null {
  const { projections = [] } = planned.spec;
  const [axis] = timeColumnsOf(result, "");
  const field = projections.find(({ decorators }) => decorators?.[0]?.type === "truncate")?.field;
  const measure = [...projections.map((each) => each.field), ...namesInCalculations(planned)].find(
    (name) => (model.fields.get(name)?.kind ?? "dimension") !== "dimension",
  );
  const last = axis?.starts.reduce((a, b) => (b?.isValid && (!a || b > a) ? b : a), null);
  const grain = axis?.format.grain ?? "day";
  if (!last || !field || !measure || grain === "day" || grain === "hour") return null;
  if (planned.hasBalances) return null;

  const [end, asked] = [last.plus({ [grain]: 2 }), planned.shape.period?.to];
  if (end > calendarOf(context).now || (asked && end > wallFrom(asked))) return null;
  const [value, value_end] = [last, end.minus({ day: 1 })].map((day) => day.toFormat("yyyy-MM-dd"));
  const day = { field, alias: "day with rows", decorators: [{ type: "truncate", grain: "day" }], order_by: "desc" };
  const spec = { projections: [day, { field: measure }], filters: [{ field, predicate: "between", value, value_end }] };
  const days = planQuery(model, spec, { ...context, keepsGaps: true });
  return days.ok ? days.value.sql : null;
}

function namesInCalculations({ spec: { calculations = [] } }: PlannedQuery): string[] {
  return calculations.flatMap(({ sql }) => sql.match(/(?<=\[)[^\]]+/g) ?? []);
}
