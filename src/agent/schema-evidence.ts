import { memoise } from "../core/memoise.ts";
import { nearest } from "../core/nearest.ts";
import { nounStem } from "../core/noun-stem.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { listOf, shorten } from "../core/text.ts";
import type { Catalogue, CatalogueTable } from "../sources/source.ts";
import { shortType } from "../sources/table-text.ts";

/** What a claim cites the catalogue as. */
export const SCHEMA = "schema";
/** And the semantic model. */
export const DEFINITIONS = "definitions";

const WORD = /[\p{L}_][\p{L}\p{N}_$]*/gu;
const DOTTED = new RegExp(`${WORD.source}(?:\\.${WORD.source})*`, "gu");
/** A word, with the sizes that a type may have. */
const PIECE = new RegExp(`(?<![\\p{N}])(?:character )?${WORD.source}(?:\\(\\d+(?:, ?\\d+)?\\))?`, "gu");
const ABBREVIATION = /^(?:e\.g|i\.e)$/;

const fold = (name: string) => name.toLowerCase();

/** The figures that the catalogue vouches for: how many tables it has, and how many columns, indexes and keys each. */
export function catalogueAsResult({ tables }: Catalogue): ResultSet {
  return {
    columns: ["table", "columns", "indexes", "foreign_keys"],
    types: ["string", "number", "number", "number"],
    rows: tables.map((table) => [
      table.reference,
      table.columns.length,
      table.indexes?.length ?? 0,
      table.foreignKeys.length,
    ]),
  };
}

export function tablesNamedIn(text: string, { tables }: Catalogue): CatalogueTable[] {
  const words = new Set(fold(text).match(WORD));
  return tables.filter(({ name }) => words.has(fold(name)));
}

/**
 * Refuses a `table.column` or a `snake_case` name that the catalogue lacks. `otherwiseKnown` is text whose names may be
 * repeated though they are not in it, such as the question.
 */
export function checkNames(text: string, catalogue: Catalogue, otherwiseKnown: string): Outcome<string> {
  const names = namesOf(catalogue);
  const known = new Set(fold(otherwiseKnown).match(WORD));
  const written = text.replace(/\{[^{}]*\}|["`]/g, "").match(DOTTED) ?? [];
  const problems = [...new Set(written)].flatMap((name) => {
    const parts = fold(name).split(".");
    const [column = "", owner] = parts.toReversed();
    const owners = catalogue.tables.filter((table) => fold(table.name) === owner || fold(table.schema ?? "") === owner);
    if (owners.length > 0 && !fold(otherwiseKnown).includes(fold(name))) {
      const spellings = owners.flatMap((table) =>
        fold(table.name) === owner ? table.columns.map((member) => member.name) : [table.name],
      );
      return spellings.map(fold).includes(column) ? [] : [unknown(name, nearest(column, spellings))];
    }
    const looksLikeAName = (parts.length > 1 && !ABBREVIATION.test(fold(name))) || name.includes("_");
    const isFunction = text.includes(`${name}(`);
    const isKnown = (part: string) => names.has(part) || known.has(part);
    return !looksLikeAName || isFunction || parts.every(isKnown) ? [] : [unknown(name, nearest(column, names))];
  });
  return problems.length > 0 ? refuse("NAME_NOT_IN_SCHEMA", problems.join("\n")) : accept(text);
}

/** The names in a text that are made of the question's own words, as `orders.refund_reason` is of "refund reasons". */
export function namesAskedFor(text: string, question: string): string[] {
  const stemsOf = (words: string) =>
    fold(words)
      .match(/[\p{L}\p{N}]+/gu)
      ?.map(nounStem) ?? [];
  const asked = new Set(stemsOf(question));
  const names = text.replace(/["`]/g, "").match(DOTTED) ?? [];
  return names.filter((name) => stemsOf(name.slice(name.lastIndexOf(".") + 1)).every((stem) => asked.has(stem)));
}

function unknown(name: string, guesses: readonly string[]): string {
  const remedy = guesses.length > 0 ? `Did you mean ${listOf(guesses, "or")}?` : "Use plain words for it.";
  return `The catalogue has no ${shorten(name, 200)}. ${remedy}`;
}

/** The catalogue's own names and types that a text uses, such as `address_2` and `varchar(40)`, whose digits are no figures. */
export function catalogueSpellings(text: string, catalogue: Catalogue): string[] {
  const [names, types] = [namesOf(catalogue), typesFor(text, catalogue)];
  return (text.match(PIECE) ?? []).filter((piece) => types.has(typeKey(piece)) || names.has(fold(piece)));
}

/** Where the text names columns, only their types: another column's size is as wrong as an invented one. */
function typesFor(text: string, catalogue: Catalogue): Set<string> {
  const words = new Set(fold(text).match(WORD));
  const named = tablesNamedIn(text, catalogue);
  const columns = (named.length > 0 ? named : catalogue.tables).flatMap((table) => table.columns);
  const meant = columns.filter(({ name }) => words.has(fold(name)));
  const types = (meant.length > 0 ? meant : columns).map(({ type }) => type);
  return new Set(
    types.flatMap((type) => [type, shortType(type)].flatMap((form) => form.match(PIECE) ?? []).map(typeKey)),
  );
}

function typeKey(type: string): string {
  return fold(type).replaceAll(" ", "");
}

const namesOf = memoise((catalogue: Catalogue): ReadonlySet<string> => {
  const spellings = ({ schema, name, columns, indexes = [], comment }: CatalogueTable) => [
    schema ?? "main",
    name,
    ...indexes.map((index) => index.name),
    ...columns.flatMap((column) => [column.name, column.type, ...(column.labels ?? [])]),
    ...[comment, ...columns.map((column) => column.comment)].flatMap((prose) => prose?.match(/\w+_\w+/g) ?? []),
  ];
  return new Set(fold(catalogue.tables.flatMap(spellings).join(" ")).match(WORD));
});
