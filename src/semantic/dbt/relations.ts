import { groupBy } from "../../core/group-by.ts";
import type { Artifacts } from "./artifacts.ts";
import type { ManifestNode } from "./manifest.ts";

interface DbtColumn {
  readonly name: string;
  description: string | null;
  type: string | null;
  isNeverNull: boolean;
  values: readonly string[] | null;
}

/** A model, seed, snapshot or source, with what its documentation and tests say. */
export interface DbtRelation {
  /** dbt's name for it. */
  readonly name: string;
  readonly schema: string | null;
  readonly table: string;
  readonly isSource: boolean;
  /** It is meant to be queried, and is not a step on the way to other models. */
  readonly isFinal: boolean;
  readonly description: string | null;
  /** By name in lower case. */
  readonly columns: Map<string, DbtColumn>;
  readonly unique: string[][];
  readonly references: { readonly column: string; readonly to: DbtRelation; readonly field: string }[];
  freshness: { readonly column: string; readonly delay: string } | null;
}

export interface Relations {
  readonly all: readonly DbtRelation[];
  /** By the table's name in lower case. */
  readonly byTable: ReadonlyMap<string, readonly DbtRelation[]>;
}

const STEP =
  /^(?:stg|staging|int|intermediate|base|src|tmp)_|(?:^|[\\/])(?:staging|intermediate|base|utilities|utils)[\\/]|time_spine$/;
const MART = /^(?:fct|fact|dim|mart|rpt)_|[\\/]marts?[\\/]/;
const MINUTES: Readonly<Record<string, number>> = { minute: 1, hour: 60, day: 1_440 };
const MOST_MINUTES = 400 * 1_440;

const bare = (name: string) => name.replace(/^["`](.*)["`]$/, "$1");
const parentsOf = (node: Pick<ManifestNode, "depends_on"> | undefined) => node?.depends_on?.nodes ?? [];

export function relationsOf({ manifest, catalog }: Artifacts): Relations {
  const nodes = new Map(Object.entries({ ...manifest?.nodes, ...manifest?.sources }));
  const models = [...nodes.values()].filter(({ resource_type: type }) => type === "model");
  const [feeding, exposed] = [models, Object.values(manifest?.exposures ?? {})].map(
    (users) => new Set(users.flatMap(parentsOf)),
  );
  const byId = new Map<string, DbtRelation>();
  for (const [id, node] of nodes) {
    const { resource_type: type, name, original_file_path: path } = node;
    if (!/^(?:model|seed|snapshot|source)$/.test(type) || node.config?.materialized === "ephemeral") continue;
    const is = (form: RegExp) => form.test(name) || form.test(path ?? "");
    const isMeant = exposed?.has(id) || node.access === "public" || (!is(STEP) && (is(MART) || !feeding?.has(id)));
    const relation: DbtRelation = {
      name,
      schema: node.schema ?? null,
      table: bare(node.alias ?? node.identifier ?? name),
      isSource: type === "source",
      isFinal: type === "model" && !node.time_spine && isMeant,
      description: node.description?.trim() || null,
      columns: new Map(),
      unique: [],
      references: [],
      freshness: type === "source" ? freshnessOf(node) : null,
    };
    for (const { name: column, description, data_type: declared } of Object.values(node.columns ?? {}))
      Object.assign(columnOf(relation, column), { description: description?.trim() || null, type: declared ?? null });
    for (const column of Object.values((catalog?.nodes?.[id] ?? catalog?.sources?.[id])?.columns ?? {}))
      columnOf(relation, column.name).type = column.type;
    byId.set(id, relation);
  }
  for (const node of nodes.values()) if (node.test_metadata) readTest(node, byId);
  passOnFreshness(nodes, byId);

  const all = [...byId.values()];
  return { all, byTable: groupBy(all, ({ table }) => table.toLowerCase()) };
}

/** Without a schema, the one relation of that name, a model before a source. */
export function findRelation(
  { byTable }: Relations,
  schema: string | null | undefined,
  table: string,
): DbtRelation | undefined {
  const named = (byTable.get(table.toLowerCase()) ?? []).filter(
    (each) => !schema || each.schema?.toLowerCase() === schema.toLowerCase(),
  );
  const built = named.filter(({ isSource }) => !isSource);
  const [only, other] = built.length > 0 ? built : named;
  return other ? undefined : only;
}

function columnOf({ columns }: DbtRelation, written: string): DbtColumn {
  const name = bare(written);
  const column = columns.get(name.toLowerCase()) ?? {
    name,
    description: null,
    type: null,
    isNeverNull: false,
    values: null,
  };
  columns.set(name.toLowerCase(), column);
  return column;
}

function freshnessOf(node: ManifestNode): DbtRelation["freshness"] {
  const column = node.loaded_at_field ?? node.config?.loaded_at_field;
  const rule = node.freshness ?? node.config?.freshness;
  const age = [rule?.warn_after, rule?.error_after].find((each) => each?.count && each.period);
  const minutes = (age?.count ?? 0) * (MINUTES[age?.period ?? ""] ?? 0);
  if (!column || minutes < 1 || minutes > MOST_MINUTES) return null;
  return { column, delay: `${age?.count}${age?.period?.charAt(0)}` };
}

/** A test that covers only some rows, or that may fail, promises nothing. */
function readTest(node: ManifestNode, byId: ReadonlyMap<string, DbtRelation>): void {
  const { name, kwargs: given } = node.test_metadata ?? {};
  const kwargs = { ...given, ...(typeof given?.["arguments"] === "object" && given["arguments"]) };
  const parents = parentsOf(node);
  // A test of a source is attached to nothing. dbt lists the tested relation after the one that it points to.
  const ownId = node.attached_node ?? parents.at(-1) ?? "";
  const relation = byId.get(ownId);
  if (!relation || node.config?.where) return;
  const isName = (value: unknown): value is string =>
    typeof value === "string" && /^(?:[\p{L}\p{N}_$]+|"[^"]+"|`[^`]+`)$/u.test(value);
  const written = node.column_name ?? kwargs["column_name"];
  const column = isName(written) ? columnOf(relation, written) : null;
  const isEnforced = node.config?.severity?.toLowerCase() !== "warn";
  const { field, values, combination_of_columns: several } = kwargs;

  if (name === "unique" && column && isEnforced) relation.unique.push([column.name]);
  if (name === "not_null" && column && isEnforced) column.isNeverNull = true;
  if (name === "unique_combination_of_columns" && isEnforced && Array.isArray(several) && several.every(isName))
    relation.unique.push(several.map((each) => columnOf(relation, each).name));
  if (name === "accepted_values" && column && Array.isArray(values)) column.values = values.map(String);
  if (name === "relationships" && column && isName(field)) {
    const to = byId.get(parents.find((id) => id !== ownId) ?? ownId);
    if (to) relation.references.push({ column: column.name, to, field: bare(field) });
  }
}

/** A model is as fresh as a source above it, if it has kept that source's column. With several, the most patient. */
function passOnFreshness(nodes: ReadonlyMap<string, ManifestNode>, byId: ReadonlyMap<string, DbtRelation>): void {
  const children = groupBy(
    [...nodes].flatMap(([id, node]) =>
      node.resource_type === "test" ? [] : parentsOf(node).map((parent) => ({ id, parent })),
    ),
    ({ parent }) => parent,
  );
  const minutesOf = ({ freshness }: DbtRelation) =>
    parseFloat(freshness?.delay ?? "0") * ({ h: 60, d: 1_440 }[freshness?.delay.at(-1) ?? ""] ?? 1);
  const sources = [...byId].filter(([, { freshness }]) => freshness).sort((a, b) => minutesOf(b[1]) - minutesOf(a[1]));
  const reachedByColumn = new Map<string, Set<string>>();
  for (const [source, { freshness }] of sources) {
    const column = bare(freshness?.column ?? "").toLowerCase();
    const reached = reachedByColumn.get(column) ?? new Set<string>();
    reachedByColumn.set(column, reached);
    const queue = [source];
    for (const parent of queue) {
      for (const { id } of children.get(parent) ?? []) {
        if (reached.has(id)) continue;
        reached.add(id);
        queue.push(id);
        const relation = byId.get(id);
        if (relation?.columns.has(column)) relation.freshness ??= freshness;
      }
    }
  }
}

/** Unique columns, and by choice those that are also tested never to be null. */
export function keyOf({ unique, columns }: DbtRelation): string[] | undefined {
  const isWhole = (names: readonly string[]) => names.every((name) => columns.get(name.toLowerCase())?.isNeverNull);
  return unique.find(isWhole) ?? unique[0];
}
