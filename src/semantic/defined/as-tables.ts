import { groupBy } from "../../core/group-by.ts";
import { ENGINES } from "../../engines/engines.ts";
import { foldCase, replaceSpans } from "../../engines/token.ts";
import type { Catalogue, CatalogueColumn, CatalogueTable } from "../../sources/source.ts";
import { columnsOf } from "../model/expression.ts";
import type { SemanticModel, SqlName, Table } from "../model/model.ts";
import { DEFINED, physicalOf, relationsOf, renamed } from "./relations.ts";

/**
 * For checks that know only a catalogue: the statement with each defined table named in full, and a catalogue that has
 * those tables with the model's keys and joins. Their insides are the team's own, and are not checked.
 */
export function asTables(
  model: SemanticModel,
  catalogue: Catalogue,
  sql: string,
): { catalogue: Catalogue; sql: string } {
  const relations = relationsOf(model, catalogue, sql);
  const defined = new Set(relations.flatMap((each) => each.defined ?? []));
  if (defined.size === 0) return { catalogue, sql };
  const tables = new Map([...defined].map((table) => [table, entryOf(model, catalogue, table)]));
  const spans = relations.flatMap((each) =>
    each.defined ? renamed(each, tables.get(each.defined)?.reference ?? "") : [],
  );
  const physical = new Set(relations.flatMap((each) => each.physical ?? []));
  return { catalogue: { ...catalogue, tables: [...tables.values(), ...physical] }, sql: replaceSpans(sql, spans) };
}

/** The catalogue, in which a table that declares no keys, as is usual in a warehouse, has the model's keys and joins. */
export function withModelKeys(model: SemanticModel, catalogue: Catalogue): Catalogue {
  const whole = [...model.tables.values()].filter(({ source }) => source.kind === "table");
  const roles = groupBy(whole, physicalOf(catalogue));
  const tables = catalogue.tables.map((table) => {
    const { primaryKey, uniqueKeys, foreignKeys } = table;
    if (primaryKey.length + uniqueKeys.length + foreignKeys.length > 0) return table;
    const entries = (roles.get(table) ?? []).map((role) => entryOf(model, catalogue, role));
    if (entries.length === 0) return table;
    return {
      ...table,
      uniqueKeys: entries.flatMap((entry) => [entry.primaryKey, ...entry.uniqueKeys]),
      foreignKeys: entries.flatMap((entry) => entry.foreignKeys),
    };
  });
  return { ...catalogue, tables };
}

function entryOf(model: SemanticModel, catalogue: Catalogue, table: Table): CatalogueTable {
  const { sql } = ENGINES[catalogue.dialect];
  const physical = table.source.kind === "table" ? physicalOf(catalogue)(table) : null;
  const spelt = ({ text, exact }: SqlName) =>
    physical?.columns.find(({ name }) => foldCase(name) === foldCase(text))?.name ?? (exact ? text : sql.fold(text));
  const joins = model.joins.filter(({ from }) => from === table);
  const named = [
    ...table.key,
    ...table.unique.flat(),
    ...joins.flatMap(({ columns }) => columns.map(({ from }) => from)),
    ...[...model.fields.values()].flatMap((field) =>
      field.table === table && field.kind !== "derived" ? columnsOf(field.sql) : [],
    ),
  ];
  const column = (name: string): CatalogueColumn => ({
    name,
    reference: sql.quoteName(name),
    type: "",
    nullable: true,
    comment: null,
  });
  return {
    schema: DEFINED,
    name: table.name,
    reference: `${DEFINED}.${sql.quoteName(table.name)}`,
    kind: "table",
    comment: null,
    rowEstimate: null,
    columns: physical?.columns ?? [...new Set(named.map(spelt))].map(column),
    primaryKey: table.key.length > 0 ? table.key.map(spelt) : (physical?.primaryKey ?? []),
    uniqueKeys: [...table.unique.map((key) => key.map(spelt)), ...(physical?.uniqueKeys ?? [])],
    foreignKeys: [
      ...joins.map(({ to, columns }) => ({
        columns: columns.map(({ from }) => spelt(from)),
        references: { schema: DEFINED, name: to.name, columns: columns.map((pair) => pair.to.text) },
      })),
      ...(physical?.foreignKeys ?? []),
    ],
  };
}
