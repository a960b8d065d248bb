import { childEntry } from "../../core/child-entry.ts";
import { accept } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import type { CatalogueTable } from "../catalogue.ts";
import type { Driver, DriverSettings } from "../driver.ts";
import { openReaders } from "../readers.ts";
import { fold, mentionsIn, type Relation, type Survey } from "../survey.ts";
import { SQLITE_LEXICON } from "./lexicon.ts";

const READER = { entry: childEntry(import.meta.url, "reader-main"), memoryBytes: 1024 ** 3 };

/** SQLite cannot be interrupted, so only killing its process stops a statement. */
export function openDriver(file: string, settings: DriverSettings): Driver {
  const readers = openReaders(READER, file, settings);
  return {
    ...readers,
    async survey(options) {
      const tables = await readers.tables(options);
      if (!tables.ok) return tables;
      const definitions = await readers.read(DEFINITIONS_SQL, options);
      return definitions.ok ? accept(toSurvey(tables.value, definitions.value)) : definitions;
    },
  };
}

const DEFINITIONS_SQL = "SELECT name, sql FROM sqlite_schema WHERE type = 'view' OR sql LIKE 'CREATE VIRTUAL %'";

/** SQLite has no grants, so all is readable. It records no dependencies either, so they are read from the definitions. */
function toSurvey(tables: readonly CatalogueTable[], definitions: ResultSet): Survey {
  const plain = tables.map(({ name, columns }): Relation => ({
    id: name,
    schema: null,
    name,
    reference: name,
    onPath: true,
    columns: columns.map((column) => ({ name: column.name, readable: true })),
    parents: [],
    uses: [],
  }));
  const written = new Map(definitions.rows.map(([name, sql]) => [String(name), String(sql)]));
  const names = new Set(tables.map(({ name }) => fold(name)));
  const relations = plain.map((view) => {
    // SQLite takes a string for a table's name, and a full-text index usually names its content so.
    const sql = (written.get(view.name) ?? "").replace(/'((?:[^']|'')*)'/g, (text, inside: string) =>
      names.has(fold(inside)) ? `"${inside}"` : text,
    );
    const others = mentionsIn(SQLITE_LEXICON, sql, plain).filter(({ relation }) => relation !== view);
    return { ...view, uses: others.map(({ relation, columns }) => ({ id: relation.id, columns })) };
  });
  return { relations, definers: [], mend: () => null };
}
