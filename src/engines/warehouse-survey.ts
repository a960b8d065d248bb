import type { CatalogueTable } from "./catalogue.ts";
import { type Hidden, mentionsIn, type Relation, type Survey } from "./survey.ts";
import { lex, type Lexicon } from "./token.ts";

export interface Listed {
  readonly table: CatalogueTable;
  /** A view's SQL. Null where the warehouse keeps it from the role. */
  readonly definition?: string | null;
}

/** A warehouse lists only what the role has some right to, so all of it is taken to be readable. */
export function surveyOf(lexicon: Lexicon, listed: readonly Listed[], revoke: (hidden: Hidden) => string): Survey {
  const plain = listed.map(({ table: { schema, name, reference, columns } }): Relation => ({
    id: reference,
    schema,
    name,
    reference,
    onPath: lex(lexicon, reference).length === 1,
    columns: columns.map((column) => ({ name: column.name, readable: true })),
    parents: [],
    uses: [],
  }));
  // A view's bare names are of its own schema, and not the session's.
  const anywhere = plain.map((relation) => ({ ...relation, onPath: true }));
  const relations = plain.map((relation, at) => ({
    ...relation,
    uses: mentionsIn(lexicon, listed[at]?.definition ?? "", anywhere)
      .map(({ relation: { id }, columns }) => ({ id, columns }))
      .filter(({ id }) => id !== relation.id),
  }));
  const inPart = "-- A table can only be taken away whole. Offer its other columns through a view.";
  return {
    relations,
    definers: [],
    mend: (exposed) => [...exposed.map(revoke), ...(exposed.some(({ columns }) => columns) ? [inPart] : [])].join("\n"),
  };
}
