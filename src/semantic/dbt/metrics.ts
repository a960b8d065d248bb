import { checkAgainst } from "../../config/schema-problems.ts";
import type { Engine } from "../../engines/engine.ts";
import { isFiner, termsOf } from "../model/dbt-rules.ts";
import { stretchInWords } from "../model/definitions.ts";
import { MODEL_LIMITS } from "../model/file-schema.ts";
import { leavesOf, termCount } from "../model/formula.ts";
import { lengthInWords } from "../model/lengths.ts";
import type {
  Accumulation,
  Aggregate,
  DbtRules,
  Dimension,
  DimensionTerm,
  Expression,
  Formula,
  MetricFilter,
  MetricTerm,
  Offset,
} from "../model/model.ts";
import { type Joined, namedRoutes } from "../model/routes.ts";
import { grainOf, lengthOf, type Measured, measured, parsedMeasure } from "./aggregates.ts";
import { type Quantity, readExpression } from "./derived-expression.ts";
import type { Dimensions } from "./dimensions.ts";
import { type Call, parseTemplate } from "./filter-template.ts";
import { type MeasureInput, type MetricEntry, type MetricInput, metricSchema } from "./semantic-manifest.ts";
import { dateGrainOf, type DbtTable } from "./semantic-models.ts";
import { orReason, quoted, unsupported } from "./unsupported.ts";

/** What metrics are made of. A table that cannot be used has its reason in its place. */
export interface Ingredients extends Joined {
  readonly metrics: ReadonlyMap<string, unknown>;
  readonly measures: ReadonlyMap<string, { readonly entry: unknown; readonly model: string }>;
  readonly models: ReadonlyMap<string, DbtTable | string>;
  readonly dimensions: Dimensions;
  readonly spine: Dimension | null;
  readonly engine: Engine;
  /** The project's warehouse drops the fraction from a quotient of integers. */
  readonly truncates: boolean;
}

export interface Compiled extends Quantity {
  readonly words: string;
  /** Set for a plain count, as in `Measured`. */
  readonly counts?: Expression | null | undefined;
}

/** What the metrics that use a metric do to it. */
interface Context {
  readonly from: Ingredients;
  readonly templates: readonly string[];
  readonly offsets: readonly Offset[];
  readonly trail: readonly string[];
  /** Shared by all the parts of one metric. */
  readonly used: string[];
}

/** A measure or a simple metric, as another metric takes it. */
interface Input extends Measured {
  readonly templates: readonly string[];
  readonly listsEveryPeriod: boolean;
  readonly fill: number | null;
}

const MOST_DEPTH = 20;
const TAKES = { first: "opening", last: "closing", average: "average" } as const;

const KINDS: Readonly<Record<string, (metric: MetricEntry, context: Context) => Compiled>> = {
  simple: (metric, context) => leafOf(metric.name, simpleInput(metric, context.from), context),
  ratio,
  derived,
  cumulative,
  conversion,
};

/** A metric as a formula over aggregates, and the names of the metrics that it is made of. */
export function compileMetric(name: string, from: Ingredients): Compiled & { readonly uses: readonly string[] } {
  const used: string[] = [];
  const compiled = compile(name, { from, templates: [], offsets: [], trail: [], used });
  return { ...compiled, uses: [...new Set(used.slice(1))] };
}

function metricNamed(name: string, { metrics }: Ingredients): MetricEntry {
  const checked = checkAgainst(metricSchema, metrics.get(name) ?? unsupported(`There is no metric ${name}.`));
  if (checked.ok) return checked.value;
  const [{ keys } = { keys: [] }] = checked.problems;
  return unsupported(`Its ${keys.join(".")} is not something that this version of Footnote knows.`);
}

function compile(name: string, context: Context): Compiled {
  const { trail, used, from } = context;
  if (trail.includes(name)) unsupported("It is defined by itself.");
  if (trail.length > MOST_DEPTH || used.push(name) > MODEL_LIMITS.formulaTerms)
    unsupported("It is made of too many metrics.");
  const compiled = orReason(() => {
    const metric = metricNamed(name, from);
    const read = Object.hasOwn(KINDS, metric.type) ? KINDS[metric.type] : undefined;
    if (!read) unsupported(`Its type, ${metric.type}, is not known.`);
    return read(metric, { ...context, templates: [...context.templates, ...metric.filter], trail: [...trail, name] });
  });
  if (typeof compiled === "string") unsupported(trail.length === 1 ? `It uses ${name}. ${compiled}` : compiled);
  if (termCount(compiled.formula) > MODEL_LIMITS.formulaTerms)
    unsupported(`Written out, it has over ${MODEL_LIMITS.formulaTerms} terms.`);
  return compiled;
}

function inputOf(input: MetricInput, context: Context): Compiled {
  const { name, offset_window: window, offset_to_grain: start } = input;
  if (window && start) unsupported("It has both an offset_window and an offset_to_grain.");
  const grain = window?.granularity.replace(/s$/, "") ?? start;
  const offsets = [...context.offsets];
  if (grain) {
    const isOfTotals = /^(?:derived|ratio)$/.test(metricNamed(name, context.from).type);
    offsets.unshift({
      grain: grainOf(grain, "is offset"),
      length: window ? lengthOf(window, "is offset") : null,
      isOfTotals,
    });
  }
  const compiled = compile(name, { ...context, templates: [...context.templates, ...input.filter], offsets });
  const [{ length } = { length: null }] = offsets;
  const when = grain && (length ? ` ${lengthInWords(length)} earlier` : ` at the start of the ${grain}`);
  return {
    formula: compiled.formula,
    isInteger: compiled.isInteger,
    words: `${name}${whereInWords(input.filter)}${when ?? ""}`,
  };
}

function whereInWords(templates: readonly string[]): string {
  const inWords = (template: string) =>
    parseTemplate(template)
      .map((piece) => (typeof piece === "string" ? piece : [piece.name, ...piece.groupBy].join(" of its ")))
      .join("");
  return templates.length > 0 ? ` where ${[...new Set(templates)].map(inWords).join(" and ")}` : "";
}

const quotient = (left: Formula, right: Formula): Formula => ({ kind: "operation", operator: "/", left, right });

function ratio({ type_params: { numerator, denominator }, filter }: MetricEntry, context: Context): Compiled {
  if (!numerator || !denominator) unsupported("It lacks a numerator or a denominator.");
  const [top, bottom] = [inputOf(numerator, context), inputOf(denominator, context)];
  const words = `(${top.words}) ÷ (${bottom.words})`.replace(/\((\w+)\)/g, "$1") + whereInWords(filter);
  return { formula: quotient(numeric(top), numeric(bottom)), isInteger: false, words };
}

function numeric({ formula }: Quantity): Formula {
  const other = leavesOf(formula).find(({ type }) => type !== "number");
  return other ? unsupported(`It computes with ${other.name}, which is not a number.`) : formula;
}

function derived({ type_params: { expr, metrics }, filter }: MetricEntry, context: Context): Compiled {
  const inputs = new Map(metrics.map((input) => [(input.alias ?? input.name).toLowerCase(), inputOf(input, context)]));
  const named = (name: string) =>
    inputs.get(name) ?? unsupported(`Its expression names ${name}, which is not among its metrics.`);
  const quantity = readExpression(expr ?? "", named, context.from.truncates);
  if (leavesOf(numeric(quantity)).length === 0) unsupported("Its expression names no metric.");
  const aliases = [...inputs].flatMap(([alias, { words }]) => (alias === words ? [] : `; ${alias} is ${words}`));
  return { ...quantity, words: `${expr?.trim()}${whereInWords(filter)}${aliases.join("")}` };
}

function ownerNamed(name: string, { models }: Ingredients): DbtTable {
  const owner = models.get(name) ?? `There is no semantic model ${name}.`;
  return typeof owner === "string" ? unsupported(owner) : owner;
}

function measureInput(input: MeasureInput, from: Ingredients): Input {
  const { entry, model } = from.measures.get(input.name) ?? unsupported(`There is no measure ${input.name}.`);
  return {
    ...measured(parsedMeasure(entry), ownerNamed(model, from), from.dimensions.own),
    templates: input.filter,
    listsEveryPeriod: Boolean(input.join_to_timespine),
    fill: input.fill_nulls_with ?? null,
  };
}

function simpleInput({ name, type, type_params: params, filter }: MetricEntry, from: Ingredients): Input {
  const { metric_aggregation_params: own, measure } = params;
  if (type !== "simple") unsupported(`It takes ${name}, which is not a simple metric.`);
  const base = own
    ? measured(
        { ...own, name, expr: params.expr ?? own.expr },
        ownerNamed(own.semantic_model, from),
        from.dimensions.own,
      )
    : measureInput(measure ?? unsupported("It has neither a measure nor an aggregation."), from);
  return {
    ...base,
    templates: [...(measure?.filter ?? []), ...filter],
    listsEveryPeriod: Boolean(params.join_to_timespine) || Boolean(measure?.join_to_timespine),
    fill: params.fill_nulls_with ?? measure?.fill_nulls_with ?? null,
  };
}

/** The newer format names a simple metric where the older names a measure. */
function eitherInput(
  metric: MetricInput | null | undefined,
  measure: MeasureInput | null | undefined,
  from: Ingredients,
): Input {
  if (!metric) return measureInput(measure ?? unsupported("It names nothing to aggregate."), from);
  if (metric.offset_window ?? metric.offset_to_grain) unsupported(`Its input ${metric.name} has an offset.`);
  const input = simpleInput(metricNamed(metric.name, from), from);
  return { ...input, templates: [...input.templates, ...metric.filter] };
}

function cumulative({ name, type_params: params, filter }: MetricEntry, context: Context): Compiled {
  const own = params.cumulative_type_params;
  const input = eitherInput(own?.metric, params.measure, context.from);
  const [window, start] = [own?.window ?? params.window, own?.grain_to_date ?? params.grain_to_date];
  if (window && start) unsupported("It has both a window and a grain_to_date.");
  if (input.aggregate.balance) unsupported("It accumulates a non-additive measure.");
  const period = start ? grainOf(start, "accumulates") : null;
  const length = window ? lengthOf(window, "accumulates") : period === "day" && ({ unit: "day", count: 1 } as const);
  let accumulation: Accumulation = length ? { kind: "trailing", length } : { kind: "all" };
  if (period && period !== "day") accumulation = { kind: "to-date", period };
  const takes = TAKES[own?.period_agg ?? "first"];
  if (takes === "average" && input.listsEveryPeriod && input.fill)
    unsupported(`It averages days that are filled with ${input.fill}.`);
  const aggregate = { ...input.aggregate, balance: { takes, per: [], accumulation } };
  const leaf = leafOf(name, { ...input, aggregate, templates: [...input.templates, ...filter] }, context);
  const words = `${leaf.words}, ${stretchInWords(accumulation)}`;
  return { formula: leaf.formula, isInteger: leaf.isInteger && takes !== "average", words };
}

function conversion(
  { name, type_params: { conversion_type_params: params }, filter }: MetricEntry,
  context: Context,
): Compiled {
  if (!params) unsupported("It has no conversion_type_params.");
  const base = eitherInput(params.base_metric, params.base_measure, context.from);
  const later = eitherInput(params.conversion_metric, params.conversion_measure, context.from);
  if (context.offsets.length > 0) unsupported("A conversion cannot be offset.");
  if (later.templates.length > 0)
    unsupported("It has a filter on its conversion events, which MetricFlow's versions treat differently.");
  if (base.aggregate.balance ?? later.aggregate.balance) unsupported("It is a conversion of a non-additive measure.");
  if (base.time.type !== "date" && later.time.type !== "date")
    unsupported("Both of its events have times finer than a day.");

  const element = ({ owner: { table } }: Input, named: string) =>
    context.from.dimensions.own.get(table)?.get(named)?.sql ??
    unsupported(`${table.name} has no entity or dimension ${named}.`);
  const pairs = [{ base_property: params.entity, conversion_property: params.entity }, ...params.constant_properties];
  const by = pairs.map((pair) => ({
    from: element(base, pair.base_property),
    to: element(later, pair.conversion_property),
  }));
  const [first, second] = [base.time.grain ?? "day", later.time.grain ?? "day"];
  const within = params.window ? lengthOf(params.window, "has a window") : null;
  const to = aggregateOf(name, later, { ...context, templates: [] });
  const rule = { to, by, within, grain: isFiner(first, second) ? second : first };

  const { aggregate, isInteger, fill, listsEveryPeriod } = later;
  const converted = leafOf(name, { ...base, aggregate, isInteger, fill, listsEveryPeriod }, context, rule);
  const same = pairs.map((pair) => pair.base_property).join(" and ");
  const after = `${within ? `within ${lengthInWords(within)} ` : ""}after a row of ${base.owner.table.name}`;
  const words = `${later.words} ${after}${whereInWords([...base.templates, ...filter])} with the same ${same}`;
  if (params.calculation === "conversions") return { formula: converted.formula, isInteger, words };
  const formula = quotient(converted.formula, leafOf(`${name} base`, base, context).formula);
  return { formula, isInteger: false, words: `${words}, over the ${base.words}` };
}

function leafOf(name: string, input: Input, context: Context, rule: DbtRules["conversion"] = null): Compiled {
  const leaf: Formula = { kind: "measure", measure: aggregateOf(name, input, context, rule) };
  const { fill, isInteger, counts } = input;
  const words = `${input.words}${whereInWords(input.templates)}`;
  if (fill === null) return { formula: leaf, isInteger, words, counts };
  const formula: Formula = { kind: "call", name: "coalesce", operands: [leaf, { kind: "number", value: fill }] };
  return { formula: numeric({ formula, isInteger }), isInteger, words: `${words}, or else ${fill}` };
}

function aggregateOf(name: string, input: Input, context: Context, rule: DbtRules["conversion"] = null): Aggregate {
  const { owner, time, aggregate, listsEveryPeriod, fill, isDiscrete } = input;
  const { offsets, from } = context;
  if (isDiscrete && !from.engine.sql.discretePercentile)
    unsupported(`It is a discrete percentile, which is not supported on ${from.engine.name}.`);
  const filters = [...new Set([...input.templates, ...context.templates])].map((each) =>
    filterOf(each, input, context),
  );
  const terms = termsOf(filters);
  const isOnTime = terms.some((term) => "dimension" in term && (term.dimension.original ?? term.dimension) === time);
  if (isOnTime && (offsets.length > 0 || aggregate.balance?.accumulation))
    unsupported(
      "It has a filter on its own time, and also accumulates or is offset, so the filter could mean either date.",
    );
  if (aggregate.balance && !aggregate.balance.accumulation && terms.some((term) => "formula" in term))
    unsupported("It is non-additive, and is filtered by a metric.");
  return {
    ...aggregate,
    kind: "aggregate",
    name,
    table: owner.table,
    description: null,
    synonyms: [],
    hidden: true,
    format: null,
    where: null,
    whereLabel: null,
    conversion: null,
    currency: null,
    earlier: [],
    scale: null,
    draft: false,
    rules: { time, filters, offsets, spine: from.spine, listsEveryPeriod, fill, isDiscrete, conversion: rule },
  };
}

function filterOf(text: string, input: Input, context: Context): MetricFilter {
  const pieces = parseTemplate(text).map((piece) => {
    if (typeof piece === "string") return piece;
    return piece.kind === "Metric" ? metricTerm(piece, input, context) : dimensionTerm(piece, input, context.from);
  });
  return { text, pieces };
}

/** Only by the joins that its name spells out, as MetricFlow would have it. */
function reached(name: string, table: DbtTable["table"], from: Ingredients): Dimension {
  const dimension = from.dimensions.byName.get(name);
  const routes = dimension ? namedRoutes(from, table, dimension).length : 0;
  if (dimension && routes === 1) return dimension;
  const owner = dimension && from.models.get(dimension.table.name);
  if (typeof owner === "object" && owner.isVersioned)
    unsupported(`It is filtered by ${name}, and joins to a model with validity_params are not supported.`);
  return unsupported(
    `It is filtered by ${name}, which ${table.name} reaches ${routes > 1 ? "in several ways" : "by no join"}.`,
  );
}

function dimensionTerm({ kind, name, grain: given }: Call, { owner, time }: Input, from: Ingredients): DimensionTerm {
  const [, stem = name, suffix] = /^(.+)__(day|week|month|quarter|year)$/.exec(name) ?? [];
  const hasGrain = suffix && !from.dimensions.byName.has(name);
  const [path, unit] = hasGrain ? [stem, given ?? suffix] : [name, given];
  const dimension = path === "metric_time" ? time : reached(path, owner.table, from);
  if (unit) return { dimension, grain: dateGrainOf(unit) ?? grainOf(unit, "is filtered") };
  if (kind !== "Entity" && dimension.type === "timestamp" && (path === "metric_time" || kind === "TimeDimension"))
    unsupported(`Its filter on ${name} names no grain, and that time is finer than a day.`);
  return { dimension, grain: null };
}

function metricTerm({ name, groupBy }: Call, { owner }: Input, context: Context): MetricTerm {
  const [by = "", other] = groupBy;
  const entity = context.from.dimensions.byName.get(by);
  if (other !== undefined || !entity?.ownIn?.has(owner.table))
    unsupported(
      `It is filtered by ${name} per ${quoted(groupBy.join(", "))}, and only one of its own entities is supported.`,
    );
  const { formula } = compile(name, { ...context, templates: [], offsets: [] });
  for (const { table, balance, rules } of leavesOf(formula)) {
    reached(by, table, context.from);
    if (rules?.offsets.length || (balance?.accumulation && balance.accumulation.kind !== "all"))
      unsupported(`It is filtered by ${name}, which needs a date.`);
  }
  return { name, formula, entity };
}
