// The parts of dbt's manifest.json and catalog.json that are read. Other keys are dropped.
import { z } from "zod";

const text = z.string().nullish();
const names = z.array(z.string()).nullish();

const age = z.object({ count: z.number().nullish(), period: text }).nullish();
const freshness = z.object({ warn_after: age, error_after: age, filter: text }).nullish();

const node = z.object({
  resource_type: z.string(),
  name: z.string(),
  schema: text,
  alias: text,
  identifier: text,
  description: text,
  original_file_path: text,
  access: text,
  columns: z.record(z.string(), z.object({ name: z.string(), description: text, data_type: text })).nullish(),
  depends_on: z.object({ nodes: names }).nullish(),
  time_spine: z.unknown().optional(),
  config: z.object({ materialized: text, where: text, severity: text, loaded_at_field: text, freshness }).nullish(),
  loaded_at_field: text,
  freshness,
  attached_node: text,
  column_name: text,
  test_metadata: z.object({ name: z.string(), kwargs: z.record(z.string(), z.unknown()).nullish() }).nullish(),
});

const byId = <Item extends z.ZodType>(item: Item) => z.record(z.string(), item).nullish();
const defined = z.object({ name: z.string(), original_file_path: text });

export const manifestSchema = z.object({
  metadata: z.object({ adapter_type: text }),
  nodes: z.record(z.string(), node),
  sources: byId(node),
  exposures: byId(z.object({ depends_on: z.object({ nodes: names }).nullish() })),
  metrics: byId(defined),
  semantic_models: byId(defined),
});

const described = z.object({ columns: z.record(z.string(), z.object({ name: z.string(), type: z.string() })) });

export const catalogSchema = z.object({ nodes: byId(described), sources: byId(described) });

export type Manifest = z.output<typeof manifestSchema>;
export type ManifestNode = z.output<typeof node>;
export type Catalog = z.output<typeof catalogSchema>;
