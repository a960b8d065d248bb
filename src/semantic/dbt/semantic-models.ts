import { groupBy } from "../../core/group-by.ts";
import type { ColumnType } from "../../core/result-set.ts";
import { DATE_GRAINS } from "../model/dbt-rules.ts";
import { parseDelay } from "../model/delay.ts";
import { parseExpression, soleColumn } from "../model/expression.ts";
import { MODEL_LIMITS } from "../model/file-schema.ts";
import type { Expression, Join, SqlName, Table, TableSource } from "../model/model.ts";
import { nameKey, sameColumns } from "../model/sql-name.ts";
import type { Additions } from "./additions.ts";
import { freshnessOf, prose } from "./fill-entries.ts";
import { findRelation, type DbtRelation, type Relations } from "./relations.ts";
import type { NodeRelation, SemanticModelEntry } from "./semantic-manifest.ts";
import { orReason, sqlOrUnsupported, unsupported } from "./unsupported.ts";

export interface Entity {
  readonly entry: SemanticModelEntry["entities"][number];
  readonly sql: Expression;
  /** What joins read: its own column, or the one that the table's query computes for it. */
  readonly column: SqlName;
}

/** A semantic model as a table. */
export interface DbtTable {
  readonly entry: SemanticModelEntry;
  readonly table: Table;
  readonly relation: DbtRelation | undefined;
  readonly entities: ReadonlyMap<string, Entity>;
  /** The entity that starts the names of its dimensions. */
  readonly prefix: string;
  /** Its rows are versions, each valid for a time. */
  readonly isVersioned: boolean;
}

export const isUnique = ({ entry: { type } }: Entity) => type === "primary" || type === "unique";

export const expressionOf = (sql: string) => sqlOrUnsupported(parseExpression(sql, []), sql);

export const columnBehind = (relation: DbtRelation | undefined, sql: Expression) => {
  const column = soleColumn(sql);
  return column ? relation?.columns.get(nameKey(column)) : undefined;
};

/** The database is left out, as a source has one. */
export function sourceOf({ alias, schema_name: schema, relation_name: written }: NodeRelation): TableSource {
  const name = (text: string) => ({ text, exact: !written || written.includes(`"${text}"`) || written.includes("`") });
  return { kind: "table", schema: schema ? name(schema) : null, name: name(alias) };
}

export function bareTable(name: string, source: TableSource): Table {
  const unset = { description: null, time: null, where: null, whereLabel: null, span: null, changes: null };
  return { name, source, key: [], unique: [], freshness: null, ...unset };
}

/** By name, with the reason in place of one that cannot be used. */
export function readTables(
  entries: readonly SemanticModelEntry[],
  relations: Relations,
  additions: Additions,
): Map<string, DbtTable | string> {
  const databases = groupBy(entries, ({ node_relation: { database } }) => database?.toLowerCase());
  const [[main] = []] = [...databases].sort((a, b) => b[1].length - a[1].length);
  const holders = groupBy(
    entries.flatMap((entry) => entry.entities.map(({ name }) => ({ name, entry }))),
    ({ name }) => name,
  );
  /** Where every join to it is on its partitions too, an entity need only be unique within each. */
  const partitionsOf = (entry: SemanticModelEntry, entity: string) => {
    const own = sharedPartitions(entry, entry) ?? [];
    const isShared = (other: { entry: SemanticModelEntry }) =>
      sharedPartitions(entry, other.entry)?.length === own.length;
    return own.length > 0 && holders.get(entity)?.every(isShared) ? own.map(({ from }) => from) : [];
  };
  const read = (entry: SemanticModelEntry) => {
    const { name, node_relation: node } = entry;
    if (node.database?.toLowerCase() !== main)
      unsupported(`The semantic model ${name} is in the database ${node.database}, and the others are in ${main}.`);
    if (Buffer.byteLength(name) > MODEL_LIMITS.tableNameBytes)
      unsupported(`The name of the semantic model ${name} is over ${MODEL_LIMITS.tableNameBytes} bytes.`);
    return readTable(
      entry,
      findRelation(relations, node.schema_name, node.alias),
      (entity) => partitionsOf(entry, entity),
      additions,
    );
  };
  return new Map(entries.map((entry) => [entry.name, orReason(() => read(entry))]));
}

function readTable(
  entry: SemanticModelEntry,
  relation: DbtRelation | undefined,
  partitionsOf: (entity: string) => SqlName[],
  additions: Additions,
): DbtTable {
  const { name, node_relation: node, dimensions } = entry;
  const entities = entry.entities.map((each): Entity => {
    const sql = expressionOf(each.expr ?? each.name);
    return { entry: each, sql, column: soleColumn(sql) ?? { text: `${each.name}__key`, exact: false } };
  });
  const primary = entities.find((each) => each.entry.type === "primary");
  const owner = primary ?? entities.find((each) => each.entry.type !== "foreign");
  const prefix = entry.primary_entity ?? owner?.entry.name ?? name;
  const isVersioned = dimensions.some(({ type_params: params }) => params?.validity_params);
  const columnsOf = (entity: Entity) => [entity.column, ...partitionsOf(entity.entry.name)];
  const unique = isVersioned ? [] : entities.filter(isUnique).map(columnsOf);
  const key = primary && !isVersioned ? columnsOf(primary) : [];
  const time = dimensions.find((each) => each.name === entry.defaults?.agg_time_dimension && each.type === "time");
  const fresh = freshnessOf(relation);
  const delay = fresh && parseDelay(fresh.delay);
  const table: Table = {
    ...bareTable(name, withComputedKeys(node, entities)),
    description: prose(entry.description) ?? prose(relation?.description),
    key,
    unique: unique.filter((columns) => !sameColumns(columns, key)),
    time: time && parseExpression(time.expr ?? time.name, []).ok ? `${prefix}__${time.name}` : null,
    freshness:
      fresh && delay?.ok ? { column: expressionOf(fresh.column), delaySeconds: delay.value, type: null } : null,
  };
  const byName = new Map(entities.map((each) => [each.entry.name, each]));
  return { entry, relation, prefix, isVersioned, entities: byName, table: additions.toTable(table) };
}

/** Joins are made on columns, so an entity that is an expression becomes one. */
function withComputedKeys(node: NodeRelation, entities: readonly Entity[]): TableSource {
  const computed = entities.filter(({ sql }) => !soleColumn(sql));
  if (computed.length === 0) return sourceOf(node);
  const odd = [node.schema_name ?? "main", node.alias, ...computed.map(({ column }) => column.text)].find(
    (name) => !/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name),
  );
  if (odd) unsupported(`An entity of ${node.alias} is an expression, which needs plain names, and ${odd} is not one.`);
  const mark = /["`]$/.exec(node.relation_name ?? "")?.[0] ?? "";
  const from = [node.schema_name ?? [], node.alias].flat().map((name) => mark + name + mark);
  // A line break ends any comment in the expression.
  const columns = computed.map(
    ({ sql, column }) => `${sql.text}${sql.text.includes("--") ? "\n" : ""} AS ${column.text}`,
  );
  return {
    kind: "sql",
    sql: `SELECT *, ${columns.join(", ")} FROM ${from.join(".")}`,
    reads: [node.alias.toLowerCase()],
  };
}

/** Each entity joins to every other model in which it is primary or unique, and on the partitions that the two share. */
export function joinsOf(tables: readonly DbtTable[]): Join[] {
  const ends = tables.flatMap((owner) => [...owner.entities.values()].map((entity) => ({ owner, entity })));
  const targets = groupBy(
    ends.filter(({ owner, entity }) => isUnique(entity) && !owner.isVersioned),
    ({ entity }) => entity.entry.name,
  );
  return ends.flatMap((from) =>
    (targets.get(from.entity.entry.name) ?? []).flatMap((to): Join | [] => {
      const partitions = to.owner === from.owner ? null : sharedPartitions(from.owner.entry, to.owner.entry);
      if (!partitions) return [];
      const columns = [{ from: from.entity.column, to: to.entity.column }, ...partitions];
      const lacksPartition = to.owner.entry.dimensions.filter((each) => each.is_partition).length > partitions.length;
      return { from: from.owner.table, to: to.owner.table, columns, entity: from.entity.entry.name, lacksPartition };
    }),
  );
}

/** Null where one is more than a column or a day, so that the two cannot be joined as MetricFlow joins them. */
function sharedPartitions(a: SemanticModelEntry, b: SemanticModelEntry): Join["columns"] | null {
  const pairs = a.dimensions
    .filter((own) => own.is_partition)
    .flatMap((own) =>
      b.dimensions.filter((other) => other.is_partition && other.name === own.name).map((other) => [own, other]),
    );
  const columns = pairs.flatMap((pair) => {
    const [from, to] = pair.map(({ name, expr, type, type_params: params }) => {
      const parsed = parseExpression(expr ?? name, []);
      return parsed.ok && (type !== "time" || params?.time_granularity === "day") ? soleColumn(parsed.value) : null;
    });
    return from && to ? { from, to, ...(pair[0]?.type === "time" && { byDay: true as const }) } : [];
  });
  return columns.length === pairs.length ? columns : null;
}

const TYPES: readonly (readonly [RegExp, ColumnType])[] = [
  [/^bool/i, "boolean"],
  [/^date(?:32)?$/i, "date"],
  [/^(?:timestamp|datetime)/i, "timestamp"],
  [
    /^(?:u?(?:tiny|small|medium|big|huge)?int(?:eger|\d*)|num(?:eric|ber)|bignumeric|decimal|double|float\d*|real)\b(?!.*\[)/i,
    "number",
  ],
];

/** Text unless it is plainly something else. Any value can be shown and compared as text. */
export function typeOfSql(relation: DbtRelation | undefined, sql: Expression): ColumnType {
  const declared = columnBehind(relation, sql)?.type;
  if (declared) return TYPES.find(([form]) => form.test(declared))?.[1] ?? "string";
  const results = resultsOf(sql).filter((piece) => typeof piece !== "string" || !/^null$/i.test(piece));
  const allAre = (form: RegExp) =>
    results.length > 0 && results.every((each) => typeof each === "string" && form.test(each));
  if (allAre(/^(?:true|false)$/i)) return "boolean";
  return allAre(/^[\d.]+$/) ? "number" : "string";
}

/** The pieces of an expression that make its value: all but the tests and the keywords of a CASE. */
export function resultsOf({ pieces }: Expression): (string | SqlName)[] {
  const isTesting: boolean[] = [];
  return pieces.filter((piece) => {
    const word = typeof piece === "string" ? piece.toLowerCase() : "";
    if (/^(?:when|then|else|end)$/.test(word)) isTesting.pop();
    if (/^(?:case|when|then|else)$/.test(word)) isTesting.push(word === "case" || word === "when");
    return !/^(?:case|when|then|else|end| )$/.test(word) && !isTesting.includes(true);
  });
}

export const dateGrainOf = (name: string | null | undefined) =>
  DATE_GRAINS.find((grain) => grain === name?.toLowerCase());
