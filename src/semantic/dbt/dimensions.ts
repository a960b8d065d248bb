import { groupBy } from "../../core/group-by.ts";
import { PERSONAL, FREE_TEXT, IDENTIFIER, SECRET, SENSITIVE } from "../draft/vocabulary.ts";
import { wordsOf } from "../draft/words.ts";
import { impliedDimension } from "../model/metric-time.ts";
import type { Dimension, Join, LeftOut, Table } from "../model/model.ts";
import type { Additions } from "./additions.ts";
import { prose } from "./fill-entries.ts";
import type { SemanticModelEntry } from "./semantic-manifest.ts";
import {
  columnBehind,
  dateGrainOf,
  type DbtTable,
  type Entity,
  expressionOf,
  isUnique,
  typeOfSql,
} from "./semantic-models.ts";
import { orReason, unsupported } from "./unsupported.ts";

export interface Dimensions {
  /** Under every name that MetricFlow has for them. All but the usual one are hidden. */
  readonly byName: ReadonlyMap<string, Dimension>;
  /** A table's own, by their names without an entity. */
  readonly own: ReadonlyMap<Table, ReadonlyMap<string, Dimension>>;
  readonly leftOut: readonly LeftOut[];
}

/** Names of two joins are made only up to so many. */
const MOST_NAMES = 200_000;

const spaced = (name: string) => name.replace(/_+/g, " ");

/** A label that says no more than the name is none. */
export function labelOf({ name, label }: { readonly name: string; readonly label?: string | null | undefined }) {
  const text = prose(label);
  return text && text !== name ? text : null;
}

export function readDimensions(tables: readonly DbtTable[], joins: readonly Join[], additions: Additions): Dimensions {
  const byName = new Map<string, Dimension>();
  const own = new Map(tables.map(({ table }) => [table, new Map<string, Dimension>()]));
  const leftOut: LeftOut[] = [];
  const add = (dimension: Dimension) => {
    if (!byName.has(dimension.name) && byName.size < MOST_NAMES) byName.set(dimension.name, dimension);
  };

  for (const owner of tables) {
    for (const entry of owner.entry.dimensions) {
      const name = `${owner.prefix}__${entry.name}`;
      const read = orReason(() => additions.toField(readDimension(owner, name, entry)));
      if (typeof read === "string") leftOut.push({ kind: "dimension", name, label: labelOf(entry), reason: read });
      else own.get(owner.table)?.set(entry.name, read);
    }
    for (const [name, entity] of owner.entities) own.get(owner.table)?.set(name, entityColumn(owner, entity));
  }
  const namedIn = ({ table, prefix }: DbtTable) => [...(own.get(table) ?? [])].filter(([name]) => name !== prefix);
  for (const owner of tables) for (const [, dimension] of namedIn(owner)) add(dimension);

  const twin = (entities: readonly string[], name: string, original: Dimension): Dimension => {
    const path = [...entities, name].join("__");
    const dbt = original.dbt && { ...original.dbt, label: null };
    return { ...original, name: path, entities, original, dbt, hidden: true, synonyms: [], values: false };
  };
  const joinsFrom = groupBy(joins, ({ from }) => from);
  for (const { table, entities } of tables) {
    for (const [first, entity] of entities) {
      if (!isUnique(entity)) continue;
      for (const [name, each] of own.get(table) ?? []) if (name !== first) add(twin([first], name, each));
      for (const { entity: second = first, to } of joinsFrom.get(table) ?? []) {
        const reached = second === first ? [] : (own.get(to) ?? []);
        for (const [name, each] of reached) if (name !== second) add(twin([first, second], name, each));
      }
    }
  }

  const ends = tables.flatMap((owner) => [...owner.entities].map(([name, entity]) => ({ name, entity, owner })));
  for (const [name, all] of groupBy(ends, (end) => end.name)) {
    const ownIn = new Map(
      all.flatMap(({ owner }) => {
        const column = own.get(owner.table)?.get(name);
        return column ? [[owner.table, column] as const] : [];
      }),
    );
    const home = all.find(({ entity }) => entity.entry.type === "primary") ?? all[0];
    const column = home && ownIn.get(home.owner.table);
    if (!column) continue;
    const { label = null } = column.dbt ?? {};
    add(additions.toField({ ...column, name, entities: [name], ownIn, hidden: false, synonyms: label ? [label] : [] }));
  }
  return { byName, own, leftOut };
}

function entityColumn({ table, prefix, relation }: DbtTable, { entry, sql }: Entity): Dimension {
  const type = typeOfSql(relation, sql);
  return {
    ...impliedDimension(`${prefix}__${entry.name}`, table, sql, type, prose(entry.description)),
    hidden: true,
    format: type === "number" ? { style: "label" } : null,
    entities: [prefix],
    dbt: { label: labelOf(entry), place: null, definition: `what identifies a ${spaced(entry.name)}` },
  };
}

function readDimension(owner: DbtTable, name: string, entry: SemanticModelEntry["dimensions"][number]): Dimension {
  const { table, relation, prefix } = owner;
  if (entry.type !== "time" && entry.type !== "categorical") unsupported(`Its type, ${entry.type}, is not known.`);
  const sql = expressionOf(entry.expr ?? entry.name);
  const column = columnBehind(relation, sql);
  const grain = entry.type === "time" ? dateGrainOf(entry.type_params?.time_granularity ?? "day") : undefined;
  const type = entry.type === "time" ? (grain ? "date" : "timestamp") : typeOfSql(relation, sql);
  const label = labelOf(entry);
  return {
    ...impliedDimension(name, table, sql, type, prose(entry.description) ?? prose(column?.description)),
    ...(grain && grain !== "day" && { grain }),
    entities: [prefix],
    synonyms: [label ?? [], entry.name].flat(),
    values: type === "string" && (Boolean(column?.values) || isFitToList(entry.name)),
    dbt: { label, place: null, definition: `${spaced(entry.name)} in ${table.name}` },
  };
}

/** dbt has no word for whether values may be read, so the drafter's judgement of names stands in. */
function isFitToList(name: string): boolean {
  const words = wordsOf(name);
  return (
    !SECRET.isIn(words) &&
    !PERSONAL.isIn(words) &&
    !SENSITIVE.ends(words) &&
    !FREE_TEXT.ends(words) &&
    !IDENTIFIER.ends(words)
  );
}
