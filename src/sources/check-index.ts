import { accept, type Outcome, refuse } from "../core/refusal.ts";
import type { IndexSyntax } from "../engines/engine.ts";
import { ENGINES } from "../engines/engines.ts";
import { foldCase, pathAt, type Token } from "../engines/token.ts";
import { guardStatement } from "./guard.ts";
import type { Catalogue, CatalogueTable, Dialect } from "./source.ts";
import { tokenize } from "./tokenize.ts";
import { columnOf, noSuchColumn, noSuchTable, tableAt } from "./unknown-names.ts";

type Checked<Value> = Outcome<Value, "INDEX_INVALID" | "INDEX_EXISTS">;

export interface ProposedIndex {
  readonly table: CatalogueTable;
  /** A read of the same expressions under the same condition. If the engine can plan it, they are real. */
  readonly probe: string;
}

interface Parsed {
  readonly name: Token | undefined;
  readonly table: readonly Token[];
  readonly method: string;
  readonly keys: readonly Token[][];
  readonly included: readonly Token[][];
  readonly condition: readonly Token[];
}

/** Passes one CREATE INDEX on a real table and its columns, which no index serves yet. Nothing is sent to a database. */
export async function checkIndex(catalogue: Catalogue, sql: string): Promise<Checked<ProposedIndex>> {
  const { dialect } = catalogue;
  const { name, indexes } = ENGINES[dialect];
  if (!indexes) return refuse("INDEX_INVALID", `${name} has no such indexes. Recommend a rewrite instead.`);
  const guarded = await guardStatement(dialect, sql);
  if (!guarded.ok && guarded.code !== "SQL_NOT_A_READ") return refuse("INDEX_INVALID", guarded.message);
  const parsed = parse(
    indexes,
    tokenize(dialect, sql).filter(({ text }) => text !== ";"),
  );
  if (!parsed) return refuse("INDEX_INVALID", `Give exactly this, without UNIQUE: ${indexes.form}`);

  const table = tableAt(catalogue, parsed.table);
  if (!table) return refuse("INDEX_INVALID", noSuchTable(catalogue, parsed.table));
  if (table.kind === "view" && table.rowEstimate === null) {
    return refuse("INDEX_INVALID", `${table.reference} is a view. Index the table that it reads.`);
  }
  const expressions = [...parsed.keys, ...parsed.included].map((key) => indexes.expressionOf(key));
  const [missing] = expressions.find(([first, second]) => first && !second && !columnOf(dialect, table, first)) ?? [];
  if (missing) return refuse("INDEX_INVALID", noSuchColumn(table, missing));

  const textOf = (tokens: readonly Token[]) => sql.slice(tokens[0]?.start, tokens.at(-1)?.end);
  const where = parsed.condition.length > 0 ? ` WHERE (${textOf(parsed.condition)})` : "";
  const probe = `SELECT ${expressions.map(textOf).join(", ")} FROM ${table.reference}${where}`;
  return clashOf(dialect, table, parsed) ?? accept({ table, probe });
}

function clashOf(dialect: Dialect, table: CatalogueTable, { name, method, keys, included, condition }: Parsed) {
  const { indexes = [] } = table;
  const isPlain = method === "btree" && included.length + condition.length === 0;
  const columns = keys.map(([first, option]) => (first && !option ? columnOf(dialect, table, first) : undefined));
  const serving = indexes.find(
    (index) =>
      isPlain &&
      !index.partial &&
      index.method === method &&
      columns.every((key, at) => key !== undefined && key === index.columns[at]),
  );
  if (serving) {
    const remedy = "Find out why the plan does not use it, or recommend something else.";
    return refuse("INDEX_EXISTS", `The index ${serving.name} already starts with those columns. ${remedy}`);
  }
  const isTaken = name && indexes.some((index) => foldCase(index.name) === foldCase(name.value));
  return isTaken ? refuse("INDEX_EXISTS", `There is already an index called ${name.text}. Choose another name.`) : null;
}

function parse({ allows, methods }: IndexSyntax, tokens: readonly Token[]): Parsed | null {
  let at = 0;
  const take = (...words: string[]) => {
    const found = words.every((word, offset) => foldCase(tokens[at + offset]?.text ?? "") === word);
    if (found) at += words.length;
    return found;
  };
  const takePath = () => {
    const { parts, end } = pathAt(tokens, at);
    at = end;
    return parts;
  };
  const takeList = () => {
    const list = listAt(tokens, at);
    at = list?.end ?? at;
    return list?.items;
  };
  const takeOptional = (word: IndexSyntax["allows"][number]) => allows.includes(word) && take(word);

  if (!take("create", "index")) return null;
  takeOptional("concurrently");
  take("if", "not", "exists");
  const name = foldCase(tokens[at]?.text ?? "") === "on" ? undefined : takePath().at(-1);
  if (!take("on") || (!name && !allows.includes("no name"))) return null;
  const table = takePath();
  const method = takeOptional("using") ? (takePath()[0]?.value ?? "") : "btree";
  const keys = takeList();
  const included = takeOptional("include") ? takeList() : [];
  const condition = take("where") ? tokens.slice(at) : [];
  const isComplete = condition.length > 0 || (at === tokens.length && tokens.at(-1)?.text === ")");
  return keys && included && isComplete && methods.includes(method)
    ? { name, table, method, keys, included, condition }
    : null;
}

/** The items between a pair of brackets, none of them empty. */
function listAt(tokens: readonly Token[], start: number): { items: Token[][]; end: number } | null {
  if (tokens[start]?.text !== "(") return null;
  const items: Token[][] = [[]];
  let depth = 0;
  for (const [offset, token] of tokens.slice(start + 1).entries()) {
    if (token.text === "(") depth++;
    if (token.text === ")" && depth-- === 0) {
      return items.every((item) => item.length > 0) ? { items, end: start + offset + 2 } : null;
    }
    if (token.text === "," && depth === 0) items.push([]);
    else items.at(-1)?.push(token);
  }
  return null;
}
