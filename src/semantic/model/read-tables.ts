import { nearest } from "../../core/nearest.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";
import { type Dialect, DIALECTS, FIRST_DIALECTS } from "../../engines/dialects.ts";
import { type Token, tokenize } from "../../sources/tokenize.ts";
import { parseDelay } from "./delay.ts";
import { columnsOf, parseExpression } from "./expression.ts";
import { MODEL_LIMITS, type Problem, type Report, type TableEntry } from "./file-schema.ts";
import type { Expression, Field, Freshness, SqlName, Table, TableSource } from "./model.ts";
import { nameKey, parseDottedName } from "./sql-name.ts";

/** Stands in for SQL that was refused, so that the rest of the file can still be checked. */
const UNREADABLE: Expression = { text: "NULL", pieces: ["NULL"] };

export function didYouMean(name: string, candidates: Iterable<string>, otherwise: string): string {
  const near = nearest(name, candidates).map((candidate) => `"${candidate}"`);
  return near.length > 0 ? `Did you mean ${listOf(near, "or")}?` : otherwise;
}

export function pathOfField({ kind, name, table }: Field): string[] {
  return ["tables", table.name, kind === "dimension" ? "dimensions" : "measures", name];
}

function orReport<Value>(outcome: Outcome<Value>, fallback: Value, path: Problem["path"], report: Report): Value {
  if (!outcome.ok) report(path, outcome.message);
  return outcome.ok ? outcome.value : fallback;
}

export function readExpression(
  text: string,
  { name, source }: Pick<Table, "name" | "source">,
  path: Problem["path"],
  report: Report,
): Expression {
  const ownNames = [name.toLowerCase(), ...(source.kind === "table" ? [nameKey(source.name)] : [])];
  return orReport(parseExpression(text, ownNames), UNREADABLE, path, report);
}

export function readTable(name: string, entry: TableEntry, report: Report): Table {
  const path = ["tables", name];
  if (!/^[^\p{Cc}"]+$/u.test(name) || Buffer.byteLength(name) > MODEL_LIMITS.tableNameBytes) {
    report(path, `Name the entry in at most ${MODEL_LIMITS.tableNameBytes} bytes, without quotes, and set \`table\`.`);
  }
  const source = readSource(name, entry, report);
  const expression = (text: string, ...keys: string[]) =>
    readExpression(text, { name, source }, [...path, ...keys], report);
  const endOfSpan = (text: string, end: string) => {
    const twin = Object.values(entry.dimensions ?? {}).find(({ sql }) => sql === text);
    return { sql: expression(text, "span", end), type: twin?.type === "timestamp" ? twin.type : "date" } as const;
  };
  const { span, changes } = entry;
  if (span && changes) report([...path, "changes"], "A table has `span` or `changes`, not both. Remove one.");
  if (changes?.per.length === 0) report([...path, "changes"], "Name the column that says what changed under `per`.");
  return {
    name,
    description: entry.description ?? null,
    source,
    key: readColumns(entry.key ?? [], [...path, "key"], report),
    unique: (entry.unique ?? []).map((texts) => readColumns(texts, [...path, "unique"], report)),
    time: entry.time ?? null,
    ...readWhere(entry, { name, source }, path, report),
    span: span ? { from: endOfSpan(span.from, "from"), until: endOfSpan(span.until, "until") } : null,
    changes: changes ? readColumns(changes.per, [...path, "changes"], report) : null,
    freshness: readFreshness(entry, { name, source }, report),
  };
}

export function readColumns(texts: readonly string[], path: Problem["path"], report: Report): SqlName[] {
  return texts.flatMap((text) => {
    const parts = parseDottedName(text);
    if (parts?.length !== 1) report(path, `"${text}" is not a column name. Write the column alone.`);
    return parts?.slice(-1) ?? [];
  });
}

export function readWhere(
  { where, where_label: label }: Pick<TableEntry, "where" | "where_label">,
  table: Pick<Table, "name" | "source">,
  path: Problem["path"],
  report: Report,
): Pick<Table, "where" | "whereLabel"> {
  if (label && !where) report([...path, "where_label"], "`where_label` describes a `where`. Add one, or remove it.");
  return { where: where ? readExpression(where, table, [...path, "where"], report) : null, whereLabel: label ?? null };
}

function readFreshness(entry: TableEntry, table: Pick<Table, "name" | "source">, report: Report): Freshness | null {
  if (!entry.freshness) return null;
  const { column: text, delay, type } = entry.freshness;
  const path = ["tables", table.name, "freshness"];
  const twin = Object.values(entry.dimensions ?? {}).find(({ sql }) => sql === text);
  const named = Object.entries(entry.dimensions ?? {}).find(([name]) => name === text && name.includes(" "));
  if (named) report([...path, "column"], `"${text}" is a dimension. Write its column: ${named[1].sql}.`);
  const column = named ? UNREADABLE : readExpression(text, table, [...path, "column"], report);
  if (column !== UNREADABLE && columnsOf(column).length === 0)
    report([...path, "column"], `"${text}" reads no column. Name the one that tells when a row arrived.`);
  const delaySeconds = orReport(parseDelay(delay), 0, [...path, "delay"], report);
  return { column, delaySeconds, type: type ?? (twin?.type === "date" ? "date" : null) };
}

function readSource(name: string, entry: TableEntry, report: Report): TableSource {
  const path = ["tables", name, entry.sql ? "sql" : "table"];
  const fallback: TableSource = { kind: "sql", sql: "", reads: [] };
  if (entry.sql && entry.table) report(path, "A table has `table` or `sql`, not both. Remove one.");
  if (entry.sql) return orReport(parseSubquery(entry.sql), fallback, path, report);
  const [table, schema = null, ...more] = parseDottedName(entry.table ?? name)?.toReversed() ?? [];
  if (table && more.length === 0) return { kind: "table", schema, name: table };
  report(path, `"${entry.table ?? name}" is not a table name. Write name or schema.name, or use \`sql\` for a query.`);
  return fallback;
}

const ENDS_FROM = new Set("select where group having window order limit union intersect except".split(" "));

/** Reads a table's `sql`, which must stay inside its brackets. The model names no engine, so it is read as each would. */
function parseSubquery(text: string): Outcome<TableSource> {
  const sql = text.replace(/[\s;]+$/, "");
  const readingsIn = (dialects: readonly Dialect[]) =>
    dialects
      .map((dialect) => tokenize(dialect, sql))
      .filter((tokens) => tokens.every(({ kind }) => kind !== "invalid"));
  const [first, all] = [readingsIn(FIRST_DIALECTS), readingsIn(DIALECTS)];
  if (all.length === 0) return refuse("MODEL_INVALID", "A quote or comment is never closed. Close it.");
  if (!(first.length > 0 ? first : all).every(isOneQuery)) {
    return refuse("MODEL_INVALID", "A table's `sql` is one SELECT, with paired brackets and no semicolon inside it.");
  }
  const readings = [...FIRST_DIALECTS.map((dialect) => tokenize(dialect, sql)), ...all];
  return accept({ kind: "sql", sql, reads: [...new Set(readings.flatMap(tablesRead))] });
}

function isOneQuery(tokens: readonly Token[]): boolean {
  let depth = 0;
  for (const { text } of tokens) {
    if (text === "(") depth++;
    if (text === ";" || (text === ")" && --depth < 0)) return false;
  }
  return depth === 0 && /^(?:select|with|values)$/.test(tokens.find(({ text }) => text !== "(")?.value ?? "");
}

/** Errs towards naming too much, since a policy depends on it. */
function tablesRead(tokens: readonly Token[]): string[] {
  const names: string[] = [];
  const inFromClause = [false];
  let wantsTable = false;
  for (const [at, token] of tokens.entries()) {
    const word = token.kind === "word" ? token.value : "";
    if (token.text === "(") {
      wantsTable &&= tokens[at - 1]?.value !== "in";
      inFromClause.push(wantsTable);
    } else if (token.text === ")") {
      inFromClause.pop();
      wantsTable = false;
    } else if (token.text === ",") {
      wantsTable = inFromClause.at(-1) === true;
    } else if (word === "from" || word === "join" || ENDS_FROM.has(word)) {
      wantsTable = !ENDS_FROM.has(word);
      inFromClause.splice(-1, 1, wantsTable);
    } else if (word === "table" || word === "in") {
      wantsTable = true;
    } else if (wantsTable && ![token.text, tokens[at + 1]?.text].includes(".") && !/^(?:only|lateral)$/.test(word)) {
      names.push(token.value.toLowerCase());
      wantsTable = false;
    }
  }
  return names;
}
