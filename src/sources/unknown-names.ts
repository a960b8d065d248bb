import { groupBy } from "../core/group-by.ts";
import { memoise } from "../core/memoise.ts";
import { nearest } from "../core/nearest.ts";
import { listOf, shorten } from "../core/text.ts";
import { ENGINES } from "../engines/engines.ts";
import { foldCase, isName, type Path, pathAt, type Token } from "../engines/token.ts";
import type { Catalogue, CatalogueTable, Dialect } from "./source.ts";
import { tokenize } from "./tokenize.ts";

const ENDS_FROM = /^(?:select|values|where|group|having|window|order|limit|offset|fetch|union|intersect|except)$/;
const BEFORE_A_RELATION = /^(?:lateral|only)$/;
const ROW_IDS = /^(?:rowid|oid|_rowid_|ctid|xmin|xmax|tableoid)$/;

/**
 * A sentence for each table that a statement reads, and each `table.column` that it names, which the catalogue lacks.
 * It asks no database, so a column without a prefix goes unchecked.
 */
export function unknownNames(catalogue: Catalogue, sql: string): string[] {
  const { dialect } = catalogue;
  const tokens = tokenize(dialect, sql);
  const withNames = withNamesIn(tokens);
  const unchecked = aliasesAfterBrackets(tokens);
  const problems: string[] = [];
  const byAlias = new Map<string, CatalogueTable[]>();
  const relations = relationsIn(tokens);
  for (const { parts, end } of relations) {
    const name = keyOf(parts.at(-1));
    const alias = tokens[tokens[end]?.value === "as" ? end + 1 : end];
    const isOwn = parts.length === 1 && withNames.has(name);
    const table = isOwn ? undefined : tableAt(catalogue, parts);
    if (!table && !isOwn) problems.push(noSuchTable(catalogue, parts));
    for (const label of [name, keyOf(alias)]) {
      if (table) byAlias.set(label, [...(byAlias.get(label) ?? []), table]);
      else unchecked.add(label);
    }
  }
  for (const at of tokens.keys()) {
    const { parts, end } = pathAt(tokens, at);
    const [prefix, column, ...more] = tokens[at - 1]?.text === "." ? [] : parts;
    const isColumn = tokens[end]?.text !== "(" && !relations.some((relation) => relation.end === end);
    if (!column || more.length > 0 || !isColumn || unchecked.has(keyOf(prefix)) || ROW_IDS.test(column.value)) continue;
    const tables = byAlias.get(keyOf(prefix)) ?? [];
    if (tables[0] && !tables.some((table) => columnOf(dialect, table, column)))
      problems.push(noSuchColumn(tables[0], column));
  }
  return [...new Set(problems)];
}

/** The table that the engine would take a name for. */
export function tableAt(catalogue: Catalogue, parts: readonly Token[]): CatalogueTable | undefined {
  const { dialect } = catalogue;
  const [name, schema] = parts.toReversed();
  const namesakes = tablesByName(catalogue).get(looseKey(name?.value ?? ""));
  return namesakes?.find(
    (table) =>
      spells(dialect, name, table.name) &&
      (schema
        ? spells(dialect, schema, table.schema ?? ENGINES[dialect].impliedSchema ?? "")
        : tokenize(dialect, table.reference).length === 1),
  );
}

/** Equal for any two spellings that some engine takes for the same name. */
const looseKey = (name: string) => name.toUpperCase().toLowerCase();
const tablesByName = memoise(({ tables }: Catalogue) => groupBy(tables, ({ name }) => looseKey(name)));

export function columnOf(dialect: Dialect, table: CatalogueTable, token: Token): string | undefined {
  return table.columns.find(({ name }) => spells(dialect, token, name))?.name;
}

export function noSuchTable({ tables }: Catalogue, parts: readonly Token[]): string {
  const written = shorten(parts.map(({ text }) => text).join("."), 200);
  const guesses = nearest(
    parts.at(-1)?.value ?? "",
    tables.map(({ reference }) => reference),
  );
  return `There is no readable table ${written}.${didYouMean(guesses)}`;
}

export function noSuchColumn(table: CatalogueTable, column: Token): string {
  const guesses = nearest(
    column.value,
    table.columns.map(({ name, reference }) => reference ?? name),
  );
  return `${table.reference} has no column ${shorten(column.text, 200)}.${didYouMean(guesses)}`;
}

function didYouMean(guesses: readonly string[]): string {
  return guesses.length > 0 ? ` Did you mean ${listOf(guesses, "or")}?` : "";
}

export function relationsIn(tokens: readonly Token[]): Path[] {
  const relations: Path[] = [];
  // FROM also stands in `extract(year from …)`, so it counts only in brackets that hold a query.
  const outer: { isQuery: boolean; inFrom: boolean }[] = [];
  let level = { isQuery: true, inFrom: false };
  let expected = false;
  for (const [at, { kind, text, value }] of tokens.entries()) {
    const word = kind === "word" && tokens[at - 1]?.text !== "." ? value : "";
    if (text === "(") {
      outer.push(level);
      level = { isQuery: expected, inFrom: expected };
    } else if (text === ")") {
      level = outer.pop() ?? level;
    } else if (ENDS_FROM.test(word) || (word === "with" && tokens[at - 1]?.text === "(")) {
      level = { isQuery: level.isQuery || word === "select", inFrom: false };
      expected = false;
    } else if (word === "from" || word === "join") {
      expected = level.isQuery && tokens[at - 1]?.value !== "distinct";
      level.inFrom ||= expected;
    } else if (text === ",") {
      expected = level.inFrom;
    } else if (expected && !BEFORE_A_RELATION.test(word)) {
      const path = pathAt(tokens, at);
      if (path.parts.length > 0 && tokens[path.end]?.text !== "(") relations.push(path);
      expected = false;
    }
  }
  return relations;
}

export function withNamesIn(tokens: readonly Token[]): Set<string> {
  const names = tokens.filter((token, at) => {
    const previous = tokens[at - 1]?.value ?? "";
    if (!isName(token) || !/^(?:with|recursive|,)$/.test(previous)) return false;
    const hasColumns = tokens[at + 1]?.text === "(";
    const next = hasColumns ? tokens.findIndex(({ text }, index) => index > at && text === ")") + 1 : at + 1;
    return tokens[next]?.value === "as" && /^(?:\(|not|materialized)$/.test(tokens[next + 1]?.value ?? "");
  });
  return new Set(names.map(keyOf));
}

/** A subquery may take the name of a table, and has columns of its own. */
function aliasesAfterBrackets(tokens: readonly Token[]): Set<string> {
  const closesAt = (at: number) => tokens[at]?.text === ")";
  const aliases = tokens.filter((_, at) => closesAt(at - 1) || (closesAt(at - 2) && tokens[at - 1]?.value === "as"));
  return new Set(aliases.map(keyOf));
}

function keyOf(token: Token | undefined): string {
  return foldCase(token?.value ?? "");
}

function spells(dialect: Dialect, token: Token | undefined, name: string): boolean {
  const { lexicon, sql } = ENGINES[dialect];
  if (!lexicon.quotedNamesKeepCase) return keyOf(token) === foldCase(name);
  return (token?.kind === "word" ? sql.fold(token.text) : token?.value) === name;
}
