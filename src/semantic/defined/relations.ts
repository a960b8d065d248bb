import { memoise } from "../../core/memoise.ts";
import { ENGINES } from "../../engines/engines.ts";
import { foldCase, isName, type Token } from "../../engines/token.ts";
import type { Catalogue, CatalogueTable } from "../../sources/source.ts";
import { tokenize } from "../../sources/tokenize.ts";
import { relationsIn, tableAt, withNamesIn } from "../../sources/unknown-names.ts";
import type { SemanticModel, SqlName, Table } from "../model/model.ts";

export const DEFINED = "defined";

const FOLLOWS_A_TABLE =
  /^(?:where|group|having|window|qualify|order|limit|offset|fetch|for|union|intersect|except|join|inner|left|right|full|cross|natural|on|using|tablesample|indexed|not)$/;

/** A table that a statement names after FROM or JOIN. At most one of `physical` and `defined` is set. */
export interface Relation {
  readonly start: number;
  readonly end: number;
  readonly name: Token;
  readonly schema: Token | null;
  readonly hasAlias: boolean;
  readonly physical: CatalogueTable | null;
  readonly defined: Table | null;
}

export const isDefinedSchema = (token: Token | null | undefined) =>
  isName(token ?? undefined) && foldCase(token?.value ?? "") === DEFINED;

/**
 * All but those that are the statement's own WITH queries. The database's tables come first, so a statement that ran
 * without the model means the same with it. A bare name that the database lacks may be the model's.
 */
export function relationsOf(model: SemanticModel | null, catalogue: Catalogue, sql: string): Relation[] {
  const tokens = tokenize(catalogue.dialect, sql);
  const withNames = withNamesIn(tokens);
  return relationsIn(tokens).flatMap(({ parts, end }): Relation[] => {
    const [name, schema = null, ...more] = parts.toReversed();
    if (!name || (!schema && withNames.has(foldCase(name.value)) && !isInOwnDefinition(tokens, end - 1))) return [];
    const physical = tableAt(catalogue, parts) ?? null;
    const mayBeDefined = !physical && more.length === 0 && (!schema || isDefinedSchema(schema));
    const next = tokens[end];
    return [
      {
        start: parts[0]?.start ?? name.start,
        end: name.end,
        name,
        schema,
        hasAlias: isName(next) && !(next.kind === "word" && FOLLOWS_A_TABLE.test(next.value)),
        physical,
        defined: model && mayBeDefined ? tableNamed(model, name.value) : null,
      },
    ];
  });
}

/** In `WITH orders AS (SELECT * FROM orders)`, the second is the table. */
function isInOwnDefinition(tokens: readonly Token[], at: number): boolean {
  const name = foldCase(tokens[at]?.value ?? "");
  for (let before = at, depth = 0; before > 0; before--) {
    const text = tokens[before]?.text;
    if (text === ")") depth++;
    if (text !== "(" || depth-- > 0) continue;
    depth = 0;
    const lead = tokens
      .slice(Math.max(0, before - 4), before)
      .filter(({ value }) => !/^(?:not|materialized)$/.test(value));
    if (lead.at(-1)?.value === "as" && foldCase(lead.at(-2)?.value ?? "") === name)
      return !tokens.some(({ kind, value }) => kind === "word" && value === "recursive");
  }
  return false;
}

function tableNamed({ tables }: SemanticModel, name: string): Table | null {
  return tables.get(name) ?? [...tables.values()].find((table) => foldCase(table.name) === foldCase(name)) ?? null;
}

/** The same relation under another name, which keeps the old one as its alias. */
export function renamed({ start, end, name, hasAlias }: Relation, to: string) {
  return { start, end, text: hasAlias ? to : `${to} AS ${name.text}` };
}

/** The catalogue's table behind an entry of the model. For one with `sql`, that is the first that it reads. */
export const physicalOf = memoise((catalogue: Catalogue) =>
  memoise(({ source }: Table): CatalogueTable | null => {
    if (source.kind === "sql")
      return relationsOf(null, catalogue, source.sql).find(({ physical }) => physical)?.physical ?? null;
    const { quoteName } = ENGINES[catalogue.dialect].sql;
    const spelt = [source.schema ?? [], source.name].flat().map(({ text, exact }) => (exact ? quoteName(text) : text));
    return tableAt(catalogue, tokenize(catalogue.dialect, spelt.join(" "))) ?? null;
  }),
);

/** Tells whether a statement reads a table of the model, as it is defined or as it is stored. */
export function readsIn(model: SemanticModel, catalogue: Catalogue, sql: string): (table: Table) => boolean {
  const relations = relationsOf(model, catalogue, sql);
  return (table) =>
    relations.some(
      ({ defined, physical }) => defined === table || (physical && physical === physicalOf(catalogue)(table)),
    );
}

export function hasColumns({ columns }: CatalogueTable, names: readonly SqlName[]): boolean {
  return names.every(({ text }) => columns.some(({ name }) => foldCase(name) === foldCase(text)));
}
