import pluralize from "pluralize";
import type { CatalogueTable } from "../source.ts";

const NAMES = ["name", "fullname", "lastname", "surname", "companyname", "username", "title", "label"];
const BOOKKEEPING = /^(?:created|updated|inserted|modified|lastupdate)/;

/** Columns that people rightly use as keys although few schemas declare them. They only ever silence a warning. */
export function likelyKeys(table: CatalogueTable): string[][] {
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
