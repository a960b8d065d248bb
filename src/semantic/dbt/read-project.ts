import type { Dialect } from "../../engines/dialects.ts";
import { ENGINES } from "../../engines/engines.ts";
import { listOf } from "../../core/text.ts";
import { currencyNamedIn } from "../draft/currencies.ts";
import { MONEY } from "../draft/vocabulary.ts";
import { vocabulary, wordsOf } from "../draft/words.ts";
import { parseExpression } from "../model/expression.ts";
import { leavesOf } from "../model/formula.ts";
import { impliedDimension } from "../model/metric-time.ts";
import type { Dimension, Field, LeftOut, Measure } from "../model/model.ts";
import type { Inherited } from "../model/parse-model.ts";
import { parseDottedName } from "../model/sql-name.ts";
import type { Additions } from "./additions.ts";
import type { Artifacts } from "./artifacts.ts";
import { labelOf, readDimensions } from "./dimensions.ts";
import { prose } from "./fill-entries.ts";
import { compileMetric, type Ingredients } from "./metrics.ts";
import type { Relations } from "./relations.ts";
import { savedQuestions } from "./saved-queries.ts";
import type { SemanticManifest } from "./semantic-manifest.ts";
import { bareTable, joinsOf, readTables, sourceOf } from "./semantic-models.ts";
import { orReason, unsupported } from "./unsupported.ts";

/** dbt's names for the warehouses in which 1 / 2 is 0. */
const TRUNCATING = /^(?:postgres|redshift|trino|athena|sqlserver|synapse|fabric|sqlite)$/;

/** The tables, joins and fields that a project's semantic models and metrics define. */
export function readProject(
  semantic: SemanticManifest,
  { manifest }: Artifacts,
  { relations, dialect }: { readonly relations: Relations; readonly dialect: Dialect },
  additions: Additions,
): Inherited {
  const models = readTables(semantic.semantic_models, relations, additions);
  const usable = [...models.values()].filter((model) => typeof model !== "string");
  const joins = joinsOf(usable);
  const dimensions = readDimensions(usable, joins, additions);
  const from: Ingredients = {
    tables: new Map(usable.map(({ table }) => [table.name, table])),
    joins,
    models,
    dimensions,
    metrics: new Map(semantic.metrics.map((entry) => [entry.name, entry])),
    measures: new Map(
      semantic.semantic_models.flatMap(({ name: model, measures }) =>
        measures.map((entry) => [entry.name, { entry, model }]),
      ),
    ),
    spine: spineOf(semantic),
    engine: ENGINES[dialect],
    truncates: TRUNCATING.test(manifest?.metadata.adapter_type ?? ""),
  };

  const files = new Map(Object.values(manifest?.metrics ?? {}).map((each) => [each.name, each.original_file_path]));
  const entries = new Map(semantic.metrics.map((entry) => [entry.name, entry]));
  const read = new Map<string, Measure | string>();
  function metricNamed(name: string): Measure | string {
    const entry = entries.get(name);
    const measure =
      read.get(name) ??
      (entry ? orReason(() => additions.toField(fieldOf(entry, files.get(name), from, metricNamed))) : "");
    read.set(name, measure);
    return measure;
  }

  const fields = new Map<string, Field>(dimensions.byName);
  const leftOut: LeftOut[] = [...dimensions.leftOut];
  for (const entry of entries.values()) {
    const measure = metricNamed(entry.name);
    // A metric takes the name from an entity, which keeps its longer ones.
    fields.delete(entry.name);
    if (typeof measure !== "string") fields.set(entry.name, measure);
    else leftOut.push({ kind: "metric", name: entry.name, label: labelOf(entry), reason: measure });
  }
  return {
    tables: from.tables,
    joins,
    fields,
    dbt: { tables: new Set(from.tables.values()), leftOut, questions: savedQuestions(semantic.saved_queries, fields) },
  };
}

function fieldOf(
  entry: SemanticManifest["metrics"][number],
  file: string | null | undefined,
  from: Ingredients,
  metricNamed: (name: string) => Measure | string,
): Measure {
  const { name } = entry;
  const { formula, words, counts, uses } = compileMetric(name, from);
  const leaves = leavesOf(formula);
  const { table } = leaves[0] ?? unsupported("It aggregates nothing.");
  const models = leaves
    .flatMap((leaf) => [leaf, leaf.rules?.conversion?.to ?? []].flat())
    .flatMap((leaf) => from.models.get(leaf.table.name) ?? [])
    .flatMap((model) => (typeof model === "string" ? [] : (model.relation?.name ?? model.entry.node_relation.alias)));
  const distinct = [...new Set(models)];
  const place = `metric ${name}${file ? ` (${file})` : ""}, on the model${distinct.length > 1 ? "s" : ""} ${listOf(distinct)}`;
  const label = labelOf(entry);
  const isRate = entry["type"] === "conversion" && formula.kind === "operation";
  const common = {
    name,
    table,
    description: prose(entry.description),
    synonyms: label ? [label] : [],
    hidden: Boolean(entry.type_params?.is_private),
    format: isRate ? ({ style: "percent" } as const) : moneyFormat(label ?? name),
    dbt: { label, place, definition: words.replace(/\s+/g, " ") },
  };
  if (formula.kind === "measure" && uses.length === 0 && !formula.measure.rules?.conversion) {
    // By itself a count of no rows is 0. Inside another metric it stays MetricFlow's sum, which is then null.
    return { ...formula.measure, ...(counts !== undefined && { agg: "count", sql: counts }), ...common };
  }
  const used = uses.map(metricNamed).filter((each) => typeof each !== "string");
  return { ...common, kind: "derived", text: words, formula, uses: used, draft: false };
}

function spineOf({ project_configuration: project }: SemanticManifest): Dimension | null {
  const spines = project?.time_spines ?? [];
  const spine = spines.find(({ primary_column: column }) => column.time_granularity === "day") ?? spines[0];
  const [legacy] = project?.time_spine_table_configurations ?? [];
  const [name, schema = null] = parseDottedName(legacy?.location.replaceAll("`", '"') ?? "")?.toReversed() ?? [];
  const source = spine ? sourceOf(spine.node_relation) : name && ({ kind: "table", schema, name } as const);
  const column = parseExpression(spine?.primary_column.name ?? legacy?.column_name ?? "", []);
  return source && column.ok ? impliedDimension("time spine", bareTable("spine", source), column.value, "date") : null;
}

const NO_AMOUNT = vocabulary("rate ratio percent share growth count number cents in");

/** dbt has no formats, but teams write `revenue_usd` or "Revenue (USD)". */
function moneyFormat(name: string) {
  const words = wordsOf(name);
  const currency = currencyNamedIn(words.slice(-1));
  return currency && MONEY.isIn(words) && !NO_AMOUNT.isIn(words) ? ({ style: "currency", currency } as const) : null;
}
