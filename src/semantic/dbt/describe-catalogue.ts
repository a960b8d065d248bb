import { groupBy } from "../../core/group-by.ts";
import { distinctKeys } from "../../engines/catalogue.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Catalogue, CatalogueTable } from "../../sources/source.ts";
import { findRelation, type DbtRelation, keyOf, type Relations } from "./relations.ts";

export const relationBehind = (relations: Relations, { schema, name }: CatalogueTable) =>
  findRelation(relations, schema, name);

/** The database's catalogue with dbt's descriptions, keys and values. It names nothing that was not in it already. */
export function describedByDbt(catalogue: Catalogue, relations: Relations): Catalogue {
  const tablesOf = groupBy(catalogue.tables, (table) => relationBehind(relations, table));
  const { declared } = ENGINES[catalogue.dialect].types;
  const isText = (type: string) => declared.find(([form]) => form.test(type))?.[1] === "string";

  function describe(table: CatalogueTable, relation: DbtRelation): CatalogueTable {
    const unique = relation.unique.map((names) => spelledAs(table, names)).filter(({ length }) => length > 0);
    const primaryKey = table.primaryKey.length > 0 ? table.primaryKey : spelledAs(table, keyOf(relation) ?? []);
    const keys = new Map([...table.uniqueKeys, ...unique].map((names) => [names.join("\0"), names]));
    keys.delete(primaryKey.join("\0"));
    const tested = relation.references.flatMap(({ column, to, field }) => {
      const [target] = tablesOf.get(to) ?? [];
      const [own, other] = [spelledAs(table, [column]), target ? spelledAs(target, [field]) : []];
      if (!target || own.length + other.length < 2) return [];
      return { columns: own, references: { schema: target.schema, name: target.name, columns: other } };
    });
    return {
      ...table,
      comment: relation.description ?? table.comment,
      primaryKey,
      uniqueKeys: [...keys.values()],
      foreignKeys: distinctKeys([...table.foreignKeys, ...tested]),
      columns: table.columns.map((column) => {
        const known = relation.columns.get(column.name.toLowerCase());
        return {
          ...column,
          comment: known?.description ?? column.comment,
          nullable: column.nullable && !known?.isNeverNull,
          ...(known?.values && isText(column.type) && { labels: known.values }),
        };
      }),
    };
  }

  const tables = catalogue.tables.map((table) => {
    const relation = relationBehind(relations, table);
    return relation ? describe(table, relation) : table;
  });
  return { ...catalogue, tables };
}

/** Empty unless the table has them all. */
function spelledAs({ columns }: CatalogueTable, names: readonly string[]): string[] {
  const found = names.flatMap(
    (name) => columns.find((each) => each.name.toLowerCase() === name.toLowerCase())?.name ?? [],
  );
  return found.length === names.length ? found : [];
}

/** The tables of the project's final models, as dbt describes them. */
export function finalModels(catalogue: Catalogue, relations: Relations): Catalogue {
  const tables = catalogue.tables.filter((table) => relationBehind(relations, table)?.isFinal);
  return describedByDbt({ ...catalogue, tables }, relations);
}
