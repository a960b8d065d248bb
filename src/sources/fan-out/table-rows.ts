import pluralize from "pluralize";
import type { RangeVar } from "libpg-query";
import type { CatalogueTable } from "../source.ts";
import { tokenize } from "../tokenize.ts";
import type { Analysis, Fact, Member, Rows } from "./analysis.ts";

export function tableRows(analysis: Analysis, range: RangeVar, alias: string): Rows {
  const table = findTable(analysis, range);
  if (!table) return unknownRows(analysis, alias);
  analysis.spend(table.columns.length);

  const row = analysis.newFact();
  const factOf = (column: string) => `${row}.${column}`;
  const keys = [table.primaryKey, ...table.uniqueKeys].filter((key) => key.length > 0);
  const foreign = table.foreignKeys.flatMap((key) => key.columns);
  const facts = table.columns.map(({ name }) => factOf(name));
  const member: Member = {
    row,
    table: table.name,
    isSummary: false,
    alias,
    columns: new Set(facts),
    neverNull: new Set(table.columns.filter(({ nullable }) => !nullable).map(({ name }) => factOf(name))),
    recurring: new Set([...foreign, ...keys.filter((key) => key.length > 1).flat()].map(factOf)),
    identifiers: new Set(keys.flatMap((key) => (key.length === 1 ? key.map(factOf) : []))),
    hasKeys: table.kind === "table" && keys.length + foreign.length > 0,
  };
  analysis.premises.rules.push(
    { given: [row], gives: facts },
    ...[...keys, ...likelyKeys(table)].map((key) => ({ given: key.map(factOf), gives: [row] })),
  );
  const columns = table.columns.map(({ name }) => ({
    name: analysis.fold(name),
    fact: factOf(name),
    owners: [member],
  }));
  return { columns, members: [member], summarised: [] };
}

function findTable({ catalogue, fold, ...analysis }: Analysis, { schemaname, relname }: RangeVar) {
  analysis.spend(catalogue.tables.length);
  const isInSchema = ({ schema, reference }: CatalogueTable) => {
    if (schema === null) return true;
    return schemaname === undefined ? tokenize(catalogue.dialect, reference).length === 1 : fold(schema) === schemaname;
  };
  return catalogue.tables.find((table) => fold(table.name) === relname && isInSchema(table));
}

/** The rows of a function, a UNION or anything else without keys. Any of its columns is taken to identify a row. */
export function unknownRows(analysis: Analysis, alias: string): Rows {
  const row = analysis.newFact();
  const member = keylessMember(row, alias);
  return { columns: [], unlisted: { fact: row, owners: [member] }, members: [member], summarised: [] };
}

export function keylessMember(row: Fact, alias: string): Member {
  const none = new Set<Fact>();
  const columns = { columns: none, neverNull: none, recurring: none, identifiers: none };
  return { row, table: alias, isSummary: false, alias, ...columns, hasKeys: false };
}

const NAMES = ["name", "fullname", "lastname", "surname", "companyname", "username", "title", "label"];
const BOOKKEEPING = /^(?:created|updated|inserted|modified|lastupdate)/;

/** Columns that people rightly use as keys although few schemas declare them. They only ever silence a warning. */
function likelyKeys(table: CatalogueTable): string[][] {
  const foreign = table.foreignKeys.flatMap(({ columns }) => columns);
  const attributes = table.columns.filter(
    ({ name }) => !table.primaryKey.includes(name) && !foreign.includes(name) && !BOOKKEEPING.test(plain(name)),
  );
  // `film_actor` holds each pair once, but `inventory`, also just keys, holds many copies.
  const isNamedForASide = table.foreignKeys.some(({ references }) =>
    plain(table.name).includes(pluralize.singular(plain(references.name))),
  );
  const isBridge = table.foreignKeys.length > 1 && attributes.length === 0 && isNamedForASide;
  if (isBridge) return [foreign];

  const texts = attributes.filter(({ type }) => /char|text/i.test(type)).map(({ name }) => name);
  const isLookup = foreign.length === 0 && attributes.length === 1;
  const name = isLookup ? texts[0] : namingColumn(table.name, texts);
  return name === undefined ? [] : [[name]];
}

function namingColumn(table: string, columns: readonly string[]): string | undefined {
  const singular = pluralize.singular(plain(table));
  const wanted = [`${singular}name`, ...NAMES, singular];
  return wanted.flatMap((name) => columns.filter((column) => plain(column) === name))[0];
}

function plain(name: string): string {
  return name.toLowerCase().replaceAll(/[_ ]/g, "");
}
