import { capitalised } from "../../core/text.ts";
import type { Dimension, SemanticModel } from "../../semantic/model/model.ts";
import { splitByCurrency } from "../../semantic/plan/currencies.ts";
import type { Calculation, Decorator, FilterCondition, Projection, QuerySpec } from "../../semantic/spec/query-spec.ts";
import type { Period } from "../grammar/clause.ts";
import { identityOf } from "../lexicon/things.ts";
import { singularName } from "../text/inflect.ts";
import { inSentence } from "../text/words.ts";
import { grainName, type Metric, type Settled, type ValueFilter } from "./request.ts";

/** A question about the first is answered with the first ten, in which a tie or a close second shows. */
const LEADERS_SHOWN = 10;

function nameOf({ measure, per }: Metric): string {
  return per ? `${measure.name} per ${inSentence(singularName(per.name))}` : measure.name;
}

/** Its columns are the time axis, the groups, any key that tells namesakes apart, any currency, and then the figures. */
export function writeSpec(request: Settled, model: SemanticModel): QuerySpec {
  const { metrics, groups, ranking, date, period } = request;
  const identities = groups.flatMap((group) => identityOf(model, group) ?? []);
  const isTrend = ranking !== null && ranking.of !== "time" && (request.grain ?? request.cycle) !== null;
  const order = ranking && !isTrend ? ({ order_by: ranking.direction === "highest" ? "desc" : "asc" } as const) : {};
  const isListed = groups.length > 0 && !request.grain && !request.cycle;

  const projections: Projection[] = [
    ...timeAxis(request, model),
    ...[...groups, ...identities].map(({ name }) => ({ field: name })),
    ...metrics.flatMap(({ measure, per }) =>
      per ? [] : [{ field: measure.name, ...order }, ...derivedFrom(measure.name, request, model)],
    ),
  ];
  const calculations = metrics.flatMap((metric, at): Calculation[] => {
    const { measure, per } = metric;
    const sorted = isListed && at === 0 ? ({ order_by: "desc" } as const) : {};
    return per ? [{ alias: nameOf(metric), sql: `[${measure.name}] / [${per.name}]`, ...sorted, ...order }] : [];
  });
  const filters = [...request.filters.map(valueCondition), ...(date && period ? periodConditions(date, period) : [])];
  const count = ranking?.count ?? LEADERS_SHOWN;
  if (isTrend) {
    const ranked = identities[0] ?? groups[0];
    filters.push({
      field: ranked?.name ?? "",
      predicate: "top_n",
      value: count,
      top_n_measure: metrics[0]?.measure.name,
    });
  }
  return splitByCurrency(model, {
    ...(projections.length > 0 && { projections }),
    ...(calculations.length > 0 && { calculations }),
    ...(filters.length > 0 && { filters }),
    ...(ranking && !isTrend && { limit: count }),
  }).spec;
}

/** A short name for a column, unless a field has it. */
function aliased(alias: string, model: SemanticModel): Pick<Projection, "alias"> {
  return [...model.fields.keys()].some((name) => name.toLowerCase() === alias.toLowerCase()) ? {} : { alias };
}

function timeAxis({ date, grain, fiscal, cycle, ranking }: Settled, model: SemanticModel): Projection[] {
  if (date && grain) {
    const unit = fiscal && (grain === "quarter" || grain === "year") ? (`fiscal_${grain}` as const) : grain;
    const alias = aliased(capitalised(grainName({ grain, fiscal })), model);
    return [{ field: date.name, ...alias, decorators: [{ type: "truncate", grain: unit }] }];
  }
  if (!date || !cycle) return [];
  const alias = aliased(cycle === "hour" ? "Hour" : "Weekday", model);
  return [
    {
      field: date.name,
      ...alias,
      ...(ranking?.of !== "time" && { order_by: "asc" }),
      decorators: [{ type: "extract", extract: cycle }],
    },
  ];
}

function derivedFrom(field: string, { share, baseline, grain, date }: Settled, model: SemanticModel): Projection[] {
  const decorated = (decorator: Decorator): Projection => ({ field, decorators: [decorator] });
  if (share) {
    const within = grain && date ? { partition_refs: [date.name] } : {};
    return [{ ...decorated({ type: "contribute", ...within }), ...aliased("Share", model) }];
  }
  if (!baseline) return [];
  const transform = `${baseline.shift}_over_${baseline.shift}` as Extract<
    Decorator,
    { type: "temporalize" }
  >["transform"];
  return [
    { ...decorated({ type: "temporalize", transform }), ...aliased(`Previous ${inSentence(field)}`, model) },
    { ...decorated({ type: "temporalize", transform, percent_change: true }), ...aliased(`${field} change`, model) },
  ];
}

function valueCondition({ dimension: { name: field }, values, negated }: ValueFilter): FilterCondition {
  const [only, second] = values;
  if (only !== undefined && second === undefined)
    return { field, predicate: negated ? "does_not_equal" : "equals", value: only };
  return { field, predicate: negated ? "exclude_list" : "in_list", value: [...values] };
}

export const PERIOD_PREDICATES = {
  in: "in_period",
  since: "greater_than_or_equal_to",
  after: "greater_than",
  before: "less_than",
} as const;

function periodConditions({ name: field }: Dimension, period: Period): FilterCondition[] {
  if (period.kind === "all") return [];
  if (period.kind === "each") return [{ field, predicate: "in_list", value: [...period.names] }];
  if (period.kind === "between") return [{ field, predicate: "between", value: period.name, value_end: period.last }];
  return [{ field, predicate: PERIOD_PREDICATES[period.kind], value: period.name }];
}
