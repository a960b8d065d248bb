// dbt's semantic_manifest.json, in the format with measures and the one without. Kinds are left as text, so that an
// unknown one costs a metric and not the project.
import { z } from "zod";
import { isRecord } from "../../core/json.ts";

const text = z.string().nullish();
const flag = z.boolean().nullish();
const ignored = z.unknown().optional();
const list = <Item extends z.ZodType>(item: Item) => z.preprocess((value) => value ?? [], z.array(item));
const sql = z.union([z.string(), z.number(), z.boolean()]).transform(String).nullish();

const isUnset = (value: unknown) => !value || (typeof value === "object" && Object.keys(value).length === 0);

/** For what decides a number. A key that a later dbt adds might change it, so none is passed over once it is set. */
const exactly = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(
    (value) =>
      isRecord(value)
        ? Object.fromEntries(Object.entries(value).filter(([key, each]) => key in shape || !isUnset(each)))
        : value,
    z.strictObject(shape),
  );

const template = z.object({ where_sql_template: z.string() }).transform((each) => each.where_sql_template.trim());

/** dbt 1.6 wrote one template, and later versions a list. */
const filter = z
  .union([z.object({ where_filters: z.array(template) }), template])
  .nullish()
  .transform((given) => (typeof given === "string" ? [given] : (given?.where_filters ?? [])));

const window = exactly({ count: z.number().int(), granularity: z.string() }).nullish();

const aggregation = {
  agg: z.string(),
  agg_time_dimension: text,
  agg_params: exactly({
    percentile: z.number().min(0).max(1).nullish(),
    use_discrete_percentile: flag,
    use_approximate_percentile: flag,
  }).nullish(),
  non_additive_dimension: exactly({
    name: z.string(),
    window_choice: z.enum(["min", "max"]),
    window_groupings: list(z.string()),
  }).nullish(),
};

export const measureSchema = z.object({ name: z.string(), expr: sql, ...aggregation });

const filling = { join_to_timespine: flag, fill_nulls_with: z.number().nullish() };
const measureInput = exactly({ name: z.string(), filter, alias: text, ...filling }).nullish();
const metricInput = exactly({ name: z.string(), filter, alias: text, offset_window: window, offset_to_grain: text });

export const metricSchema = z.object({
  name: z.string(),
  type: z.string(),
  filter,
  type_params: exactly({
    measure: measureInput,
    metric_aggregation_params: exactly({ semantic_model: z.string(), expr: sql, ...aggregation }).nullish(),
    expr: sql,
    ...filling,
    numerator: metricInput.nullish(),
    denominator: metricInput.nullish(),
    metrics: list(metricInput),
    window,
    grain_to_date: text,
    cumulative_type_params: exactly({
      window,
      grain_to_date: text,
      period_agg: z.enum(["first", "last", "average"]).nullish(),
      metric: metricInput.nullish(),
    }).nullish(),
    conversion_type_params: exactly({
      base_measure: measureInput,
      base_metric: metricInput.nullish(),
      conversion_measure: measureInput,
      conversion_metric: metricInput.nullish(),
      entity: z.string(),
      calculation: z.enum(["conversions", "conversion_rate"]).nullish(),
      window,
      constant_properties: list(z.object({ base_property: z.string(), conversion_property: z.string() })),
    }).nullish(),
    input_measures: ignored,
    is_private: ignored,
  }),
});

const named = { name: z.string().min(1), label: text, description: text };
const relation = z.object({ alias: z.string(), schema_name: text, database: text, relation_name: text });

const semanticModel = z.object({
  ...named,
  node_relation: relation,
  primary_entity: text,
  defaults: z.object({ agg_time_dimension: text }).nullish(),
  entities: list(z.object({ ...named, type: z.string(), expr: sql })),
  dimensions: list(
    z.object({
      ...named,
      type: z.string(),
      expr: sql,
      is_partition: flag,
      type_params: z.object({ time_granularity: text, validity_params: ignored }).nullish(),
    }),
  ),
  measures: list(z.looseObject({ name: z.string() })),
});

export const semanticManifestSchema = z.object({
  semantic_models: z.array(semanticModel),
  metrics: z.array(z.looseObject({ ...named, type_params: z.looseObject({ is_private: flag }).nullish() })),
  project_configuration: z
    .object({
      time_spines: list(
        z.object({ node_relation: relation, primary_column: z.object({ name: z.string(), time_granularity: text }) }),
      ),
      time_spine_table_configurations: list(z.object({ location: z.string(), column_name: z.string() })),
    })
    .nullish(),
  saved_queries: list(
    z.object({ query_params: z.object({ metrics: list(z.string()), group_by: list(z.string()), where: filter }) }),
  ),
});

export type SemanticManifest = z.output<typeof semanticManifestSchema>;
export type SemanticModelEntry = z.output<typeof semanticModel>;
export type NodeRelation = z.output<typeof relation>;
export type MetricEntry = z.output<typeof metricSchema>;
export type MetricInput = z.output<typeof metricInput>;
export type MeasureInput = NonNullable<z.output<typeof measureInput>>;
export type MeasureEntry = z.output<typeof measureSchema>;
export type Window = NonNullable<z.output<typeof window>>;
