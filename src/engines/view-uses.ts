import type { ResultSet } from "../core/result-set.ts";
import type { CatalogueTable } from "./catalogue.ts";
import { fold, mentionsIn, type Relation } from "./survey.ts";
import { lex, type Lexicon } from "./token.ts";

const idOf = (schema: unknown, name: unknown) => JSON.stringify([schema, name]);

/**
 * The readable tables as relations, for an engine that records no dependencies. They are read from `definitions`, whose
 * columns are a view's schema, name and SQL.
 */
export function relationsOf(lexicon: Lexicon, tables: readonly CatalogueTable[], definitions: ResultSet): Relation[] {
  const plain = tables.map(({ schema, name, reference, columns }): Relation => ({
    id: idOf(schema, name),
    schema,
    name,
    reference: schema === null ? name : reference,
    onPath: !lex(lexicon, reference).some(({ text }) => text === "."),
    columns: columns.map((column) => ({ name: column.name, readable: true })),
    parents: [],
    uses: [],
  }));
  const written = new Map(definitions.rows.map(([schema, name, sql]) => [idOf(schema, name), String(sql)]));
  const names = new Set(tables.map(({ name }) => fold(name)));
  // A view finds a bare name in its own schema too.
  const inSight = plain.map((relation) => ({ ...relation, onPath: true }));
  return plain.map((view) => {
    // A string can name a table, as it does the content of a full-text index.
    const sql = (written.get(view.id) ?? "").replace(/'((?:[^']|'')*)'/g, (text, inside: string) =>
      names.has(fold(inside)) ? `"${inside}"` : text,
    );
    const others = mentionsIn(lexicon, sql, inSight).filter(({ relation }) => relation.id !== view.id);
    return { ...view, uses: others.map(({ relation, columns }) => ({ id: relation.id, columns })) };
  });
}
