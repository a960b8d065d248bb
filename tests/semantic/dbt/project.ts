// Writes small dbt projects, in the shapes that dbt gives its artifacts.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

type Entry = Record<string, unknown>;

const where = (...templates: string[]) => ({
  where_filters: templates.map((template) => ({ where_sql_template: template })),
});
export const entity = (name: string, type: string, expr?: string) => ({ name, type, expr });
export const category = (name: string, more: Entry = {}) => ({ name, type: "categorical", ...more });
export const time = (name: string, grain = "day", more: Entry = {}) => ({
  name,
  type: "time",
  type_params: { time_granularity: grain },
  ...more,
});
export const length = (count: number, granularity: string) => ({ count, granularity });

export const semanticModel = (name: string, parts: Entry) => ({
  name,
  node_relation: { alias: name, schema_name: null, database: "db", relation_name: `"${name}"` },
  defaults: { agg_time_dimension: "day" },
  ...parts,
});

export const metric = (name: string, type: string, params: Entry, more: Entry = {}) => ({
  name,
  type,
  type_params: params,
  ...more,
});
export const simple = (name: string, measure: string, filter?: string, input: Entry = {}) =>
  metric(name, "simple", { measure: { name: measure, ...input } }, { filter: filter ? where(filter) : null });
export const derived = (name: string, expr: string, ...inputs: (string | Entry)[]) =>
  metric(name, "derived", {
    expr,
    metrics: inputs.map((input) => (typeof input === "string" ? { name: input } : input)),
  });
export const cumulative = (name: string, measure: string, params: Entry) =>
  metric(name, "cumulative", { measure: { name: measure }, cumulative_type_params: params });

export const node = (name: string, more: Entry = {}): [string, Entry] => [
  `model.p.${name}`,
  { resource_type: "model", name, alias: name, schema: "main", original_file_path: `models/${name}.sql`, ...more },
];

export const dataTest = (
  model: string,
  name: string,
  column: string,
  kwargs: Entry = {},
  more: Entry = {},
): [string, Entry] => [
  `test.p.${name}_${model}_${column}`,
  {
    resource_type: "test",
    name: `${name}_${model}_${column}`,
    attached_node: `model.p.${model}`,
    column_name: column,
    test_metadata: { name, kwargs: { column_name: column, ...kwargs } },
    depends_on: { nodes: [`model.p.${model}`] },
    ...more,
  },
];

export const relationship = (model: string, column: string, to: string, field: string) =>
  dataTest(
    model,
    "relationships",
    column,
    { to: `ref('${to}')`, field },
    { depends_on: { nodes: [`model.p.${to}`, `model.p.${model}`] } },
  );

export interface Project {
  readonly models?: readonly Entry[];
  readonly metrics?: readonly Entry[];
  readonly nodes?: readonly [string, Entry][];
  readonly sources?: Entry;
  readonly savedQueries?: readonly Entry[];
  readonly adapter?: string;
}

export function writeProject(target: string, project: Project): string {
  const { models = [], metrics = [], nodes = [], sources = {}, savedQueries = [], adapter = "postgres" } = project;
  const defined = (entries: readonly Entry[]) =>
    Object.fromEntries(entries.map(({ name }) => [name, { name, original_file_path: "models/metrics.yml" }]));
  const manifest = {
    metadata: { dbt_schema_version: "https://schemas.getdbt.com/dbt/manifest/v12.json", adapter_type: adapter },
    nodes: Object.fromEntries(nodes),
    sources,
    metrics: defined(metrics),
    semantic_models: defined(models),
  };
  const spine = { node_relation: { alias: "spine" }, primary_column: { name: "day", time_granularity: "day" } };
  const semantic = {
    semantic_models: models,
    metrics,
    project_configuration: { time_spines: [spine] },
    saved_queries: savedQueries,
  };
  mkdirSync(target, { recursive: true });
  writeFileSync(join(target, "manifest.json"), JSON.stringify(manifest));
  writeFileSync(join(target, "semantic_manifest.json"), JSON.stringify(semantic));
  return target;
}

/** An order has a buyer, and its shop an owner, so `user__region` can be reached in two ways. */
export const MODELS = [
  semanticModel("users", {
    entities: [entity("user", "primary", "id")],
    dimensions: [category("region", { label: "Sales Region" }), category("phone")],
  }),
  semanticModel("profiles", { entities: [entity("user", "primary", "lower(login)")], dimensions: [category("tier")] }),
  semanticModel("shops", {
    entities: [entity("shop", "primary", "id"), entity("user", "foreign", "owner")],
    dimensions: [category("kind")],
  }),
  semanticModel("orders", {
    entities: [entity("order", "primary", "id"), entity("user", "foreign", "buyer"), entity("shop", "foreign")],
    dimensions: [time("day"), time("month", "month", { expr: "day" }), category("paid")],
    measures: [
      { name: "amount", agg: "sum" },
      { name: "monthly_amount", agg: "sum", expr: "amount", agg_time_dimension: "month" },
      { name: "orders", agg: "sum", expr: "1" },
      { name: "buyers", agg: "count_distinct", expr: "buyer" },
      {
        name: "p50",
        agg: "percentile",
        expr: "amount",
        agg_params: { percentile: 0.5, use_discrete_percentile: true },
      },
    ],
  }),
  semanticModel("reviews", {
    primary_entity: "review",
    entities: [entity("shop", "foreign")],
    dimensions: [time("day")],
    measures: [{ name: "reviews", agg: "count", expr: "1" }],
  }),
  semanticModel("balances", {
    primary_entity: "balance",
    entities: [entity("user", "foreign", "holder")],
    dimensions: [time("day"), category("kind")],
    measures: [
      { name: "closing", agg: "sum", expr: "amount", non_additive_dimension: { name: "day", window_choice: "max" } },
      {
        name: "closing_by_user",
        agg: "sum",
        expr: "amount",
        non_additive_dimension: { name: "day", window_choice: "max", window_groupings: ["user"] },
      },
    ],
  }),
  semanticModel("visits", {
    primary_entity: "visit",
    entities: [entity("user", "foreign", "visitor")],
    dimensions: [time("day"), category("channel")],
    measures: [{ name: "visits", agg: "count", expr: "1" }],
  }),
];

const SPINE = Array.from({ length: 152 }, (_, at) => new Date(Date.UTC(2023, 11, 1 + at)).toISOString().slice(0, 10));

export const ROWS = `
  CREATE TABLE users (id text, region text, phone text);
  INSERT INTO users VALUES ('a', 'North', '01'), ('b', 'South', '02'), ('c', 'South', '03');
  CREATE TABLE profiles (login text, tier text);
  INSERT INTO profiles VALUES ('A', 'gold'), ('B', 'free');
  CREATE TABLE shops (id integer, owner text, kind text);
  INSERT INTO shops VALUES (1, 'b', 'cafe'), (2, 'a', 'bar');
  CREATE TABLE orders (id integer, day date, buyer text, shop integer, amount integer, paid boolean);
  INSERT INTO orders VALUES (1, '2024-01-10', 'a', 1, 10, TRUE), (2, '2024-01-31', 'a', 2, 20, FALSE),
    (3, '2024-02-29', 'b', 1, 40, TRUE), (4, '2024-03-15', 'c', 1, 80, TRUE), (5, '2024-03-15', 'a', 2, 160, TRUE);
  CREATE TABLE reviews (day date, shop integer);
  INSERT INTO reviews VALUES ('2024-01-11', 1), ('2024-01-12', 1), ('2024-01-13', 2);
  CREATE TABLE balances (day date, holder text, kind text, amount integer);
  INSERT INTO balances VALUES ('2024-01-01', 'a', 'savings', 5), ('2024-01-20', 'a', 'cash', 7),
    ('2024-01-10', 'b', 'savings', 11), ('2024-02-05', 'b', 'cash', 13);
  CREATE TABLE visits (day date, visitor text, channel text);
  INSERT INTO visits VALUES ('2024-01-05', 'a', 'ad'), ('2024-01-09', 'a', 'mail'), ('2024-02-22', 'b', 'ad'), ('2024-03-14', 'c', 'ad');
  CREATE TABLE spine (day date);
  INSERT INTO spine VALUES ${SPINE.map((day) => `('${day}')`).join()}`;
