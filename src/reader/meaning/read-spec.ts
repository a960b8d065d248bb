import { fieldOf } from "../../semantic/model/metric-time.ts";
import type { Dimension, Measure } from "../../semantic/model/model.ts";
import { conjuncts } from "../../semantic/plan/conditions.ts";
import { isFiscalName, periodNamed } from "../../semantic/spec/periods.ts";
import {
  type Calculation,
  type FilterCondition,
  type Projection,
  type QuerySpec,
  withoutFiscal,
} from "../../semantic/spec/query-spec.ts";
import { filterList } from "../../semantic/spec/resolve-names.ts";
import { type Period, SHIFTS } from "../grammar/clause.ts";
import { identityOf, isDate } from "../lexicon/things.ts";
import { ratioObjection } from "./choose-metrics.ts";
import { aggregatesOf } from "./reach.ts";
import { measuresOf, type Metric, metricOf, NOTHING, type Request, type Setting } from "./request.ts";
import { PERIOD_PREDICATES } from "./write-spec.ts";

/** A limit of this many or more is a guard against a large result, and not a top N. */
const CAP = 100;

/**
 * The request behind a spec, so that a follow-up can change it. Null where the spec says anything that a request cannot,
 * because dropping that would change the answer unseen.
 */
export function readSpec(spec: QuerySpec, setting: Setting): Request | null {
  const { projections = [], calculations = [], segments = [] } = spec;
  if (segments.length > 0) return null;
  const steps = [
    ...projections.map((projection) => (request: Request) => withProjection(request, projection, setting)),
    ...calculations.map((calculation) => (request: Request) => withRatio(request, calculation, setting)),
    (request: Request) => withoutIdentities(request, setting),
    ...filterList(spec.filters)
      .flatMap(conjuncts)
      .map((filter) => (request: Request) => ("field" in filter ? withCondition(request, filter, setting) : null)),
    (request: Request) => withLimit(request, spec, setting),
  ];
  const request = steps.reduce<Request | null>((sofar, step) => sofar && step(sofar), NOTHING);
  return request && request.metrics.length > 0 ? request : null;
}

function measureNamed(name: string | undefined, { model }: Setting): Measure | null {
  const field = model.fields.get(name ?? "");
  return field && field.kind !== "dimension" ? field : null;
}

function withMetric(request: Request, metric: Metric): Request {
  const isKnown = request.metrics.some(({ measure, per }) => measure === metric.measure && per === metric.per);
  return isKnown ? request : { ...request, metrics: [...request.metrics, metric] };
}

function onDate(request: Request, date: Dimension, change: Partial<Request>): Request | null {
  return request.date && request.date !== date ? null : { ...request, ...change, date };
}

function withProjection(
  request: Request,
  { field: name, decorators = [] }: Projection,
  { model }: Setting,
): Request | null {
  const [field, decorator] = [fieldOf(model, name), decorators[0]];
  if (!field) return null;
  if (field.kind !== "dimension") {
    const measured = withMetric(request, metricOf(field));
    if (!decorator) return measured;
    if (decorator.type === "contribute") {
      const within = decorator.partition_refs ?? [];
      const isUsual = request.grain ? within.length === 1 && within[0] === request.date?.name : within.length === 0;
      return isUsual ? { ...measured, share: true } : null;
    }
    if (decorator.type !== "temporalize") return null;
    const shift = SHIFTS.find((each) => decorator.transform.startsWith(each));
    const isSecond = request.baseline?.kind === "shift" && request.baseline.shift !== shift;
    return shift && !isSecond ? { ...measured, baseline: { kind: "shift", shift } } : null;
  }
  if (!isDate(field)) return decorator ? null : { ...request, groups: [...request.groups, field] };
  if (request.grain ?? request.cycle) return null;
  if (!decorator) return field.type === "date" ? onDate(request, field, { grain: "day" }) : null;
  if (decorator.type === "truncate")
    return onDate(request, field, { grain: withoutFiscal(decorator.grain), fiscal: isFiscalName(decorator.grain) });
  const cycle = decorator.type === "extract" ? decorator.extract : null;
  return cycle === "hour" || cycle === "day_of_week" ? onDate(request, field, { cycle }) : null;
}

const RATIO = /^\[([^\]]+)\](?:@m)? *\/ *(?:\[([^\]]+)\](?:@m)?|nullif\(\[([^\]]+)\](?:@m)?, *0\))$/i;

function withRatio(request: Request, { sql }: Calculation, setting: Setting): Request | null {
  const [, above, plain, guarded] = RATIO.exec(sql.trim()) ?? [];
  const [measure, per] = [measureNamed(above, setting), measureNamed(plain ?? guarded, setting)];
  if (!measure || !per || ratioObjection(setting.model, measure, per)) return null;
  return withMetric(request, { measure, per, said: measure.name });
}

/** The columns that keep namesakes and currencies apart come back by themselves where they are needed. */
function withoutIdentities(request: Request, { model }: Setting): Request {
  const currencies = aggregatesOf(measuresOf(request)).map(({ currency }) => currency);
  const identities = [...request.groups.map((group) => identityOf(model, group)), ...currencies];
  return { ...request, groups: request.groups.filter((group) => !identities.includes(group)) };
}

function withCondition(request: Request, condition: FilterCondition, setting: Setting): Request | null {
  const dimension = fieldOf(setting.model, condition.field);
  if (dimension?.kind !== "dimension") return null;
  const { predicate, value } = condition;
  if (predicate === "top_n") {
    const of = request.groups.find((group) => dimension === group || dimension === identityOf(setting.model, group));
    const isByMetric = request.metrics[0]?.measure.name === condition.top_n_measure;
    return of && isByMetric && !request.ranking
      ? { ...request, ranking: { of, direction: "highest", count: Number(value) } }
      : null;
  }
  if (isDate(dimension)) {
    const period = request.period ? null : periodOf(condition, setting);
    return period && onDate(request, dimension, { period });
  }
  const negated = predicate === "does_not_equal" || predicate === "exclude_list";
  const given = [value ?? []].flat();
  const isList = negated || predicate === "equals" || predicate === "in_list";
  if (!isList || given.includes(false) || request.filters.some((filter) => filter.dimension === dimension)) return null;
  const values = given.map((each) => (each === true ? each : String(each)));
  return { ...request, filters: [...request.filters, { dimension, values, negated }] };
}

function periodOf({ predicate, value, value_end: end }: FilterCondition, { calendar }: Setting): Period | null {
  const names = [value ?? [], end ?? []].flat().map(String);
  const [name, last] = names;
  if (!name || !names.every((each) => /^[\w-]+$/.test(each) && periodNamed(each, calendar))) return null;
  if (predicate === "between") return last ? { kind: "between", name, last } : null;
  if (predicate === "in_list") return last ? { kind: "each", names } : { kind: "in", name };
  const kind = (["in", "since", "after", "before"] as const).find((each) => PERIOD_PREDICATES[each] === predicate);
  return kind && !last ? { kind, name } : null;
}

function withLimit(
  request: Request,
  { projections = [], calculations = [], limit }: QuerySpec,
  setting: Setting,
): Request | null {
  const axes = request.groups.length + Number((request.grain ?? request.cycle) !== null);
  if (limit === undefined || axes === 0) return request;
  const [sorted, second] = [...projections, ...calculations].filter(({ order_by: order }) => order);
  const isByFigure = sorted && ("sql" in sorted || (measureNamed(sorted.field, setting) && !sorted.decorators));
  if (isByFigure && !second && axes === 1 && request.metrics.length === 1 && !request.ranking) {
    const direction = sorted.order_by === "asc" ? "lowest" : "highest";
    return { ...request, ranking: { of: request.groups[0] ?? "time", direction, count: limit } };
  }
  return limit >= CAP ? request : null;
}
