import type { DuckDBInstance } from "@duckdb/node-api";
import { z } from "zod";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";
import type { GuardCode } from "../driver.ts";
import {
  badSyntax,
  emptyStatement,
  explainRefused,
  forbiddenFunction,
  forbiddenRelation,
  type Hazard,
  multipleStatements,
  notARead,
  tooDeep,
  unboundParameter,
} from "../guard-refusals.ts";
import { foldCase, type Token } from "../token.ts";
import { createInstance, lockDown } from "./database.ts";

type Verdict = Refusal<GuardCode> | null;
type Fields = Readonly<Record<string, unknown>>;

const Parsed = z.union([
  z.object({ error_type: z.string(), error_message: z.string() }),
  z.object({ statements: z.array(z.unknown()).default([]) }),
]);

/** Judges a statement by the tree that DuckDB's own parser makes of it, so no spelling hides a name. */
export async function guard(sql: string, tokens: readonly Token[]): Promise<Verdict> {
  const starts = tokens.filter((token, at) => token.text !== ";" && (tokens[at - 1]?.text ?? ";") === ";");
  if (starts.length > 1) return multipleStatements(starts.length);
  const opening = starts[0]?.value ?? "";
  if (opening === "explain") return explainRefused();

  const parsed = await parse(sql);
  if ("statements" in parsed) {
    if (parsed.statements.length > 1) return multipleStatements(parsed.statements.length);
    return parsed.statements.length === 0 ? emptyStatement() : walk(parsed.statements);
  }
  if (parsed.error_message.startsWith("Max expression depth")) return tooDeep("too long a chain of operators");
  if (parsed.error_type === "parser") return badSyntax(parsed.error_message);
  // To find its columns, such a PIVOT first creates a type.
  if (tokens.some(({ kind, value }) => kind === "word" && /^pivot(?:_wider)?$/.test(value)))
    return notARead("PIVOT without a list of values", "List them after IN, or use FILTER.");
  return notARead(/^(?:with|select|from|\()$/.test(opening) ? "A statement that writes" : opening.toUpperCase());
}

/** Empty, and only ever given a statement as a value to parse. */
let parser: Promise<DuckDBInstance> | undefined;

async function openParser(): Promise<DuckDBInstance> {
  const instance = await createInstance(":memory:", { threads: "1" });
  const connection = await instance.connect();
  await lockDown(connection, "UTC");
  connection.closeSync();
  return instance;
}

async function parse(sql: string) {
  const connection = await (await (parser ??= openParser())).connect();
  try {
    const call = "SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)";
    return Parsed.parse(JSON.parse(String((await connection.runAndReadAll(call, [sql])).getRows()[0]?.[0])));
  } finally {
    connection.closeSync();
  }
}

/** What a statement reads FROM, in lower case and with any schema but the usual one. Its own WITH names are among them. */
export async function tablesNamedIn(sql: string): Promise<string[]> {
  const names = [...nodesOf(await parse(sql))]
    .filter((node) => nameIn(node, "type") === "base_table")
    .map((node) => `${nameIn(node, "schema_name")}.${nameIn(node, "table_name")}`.replace(/^(?:main)?\./, ""));
  return [...new Set(names)].toReversed();
}

function* nodesOf(root: unknown): Generator<Fields> {
  const pending = [root];
  while (pending.length > 0) {
    const node = pending.pop();
    if (!isFields(node)) continue;
    yield node;
    for (const child of Object.values(node)) pending.push(child);
  }
}

function walk(root: unknown): Verdict {
  for (const node of nodesOf(root)) {
    const verdict = check(node);
    if (verdict) return verdict;
  }
  return null;
}

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const nameIn = (node: unknown, key: string) =>
  isFields(node) && typeof node[key] === "string" ? foldCase(node[key]) : "";

const QUERY_NODES = /^(?:select|set_operation|recursive_cte|cte)_node$/;

function check(node: Fields): Verdict {
  const type = nameIn(node, "type");
  // A DELETE inside a WITH is part of what DuckDB calls a SELECT.
  if (type.endsWith("_node") && !QUERY_NODES.test(type)) return notARead(type.replace(/_.*/, "").toUpperCase());
  if (type === "show_ref")
    return notARead("DESCRIBE, SHOW or SUMMARIZE", "Use inspect_schema for the structure of a table.");
  if (type === "value_parameter") return unboundParameter();
  if (type === "base_table") return checkTable(node);
  const name = nameIn(type === "table_function" ? node["function"] : node, "function_name");
  const [hazard] = FUNCTIONS.find(([, names]) => names.test(name)) ?? [];
  if (hazard) return forbiddenFunction(name, hazard);
  if (type !== "table_function" || TABLE_FUNCTIONS.test(name)) return null;
  return forbiddenFunction(
    name,
    "server",
    " In FROM, only range, generate_series, unnest and json_each can be called.",
  );
}

const FUNCTIONS: readonly (readonly [Hazard, RegExp])[] = [
  ["files", /^(?:read_(?:single_)?(?:csv|n?d?json|parquet|text|blob|duckdb|xlsx).*|parquet_.*|glob|sniff_csv)$/],
  ["settings", /^(?:current_setting|getvariable|getenv|setseed)$/],
  ["sleep", /^(?:sleep_ms|pg_sleep)$/],
  ["dynamicSql", /^(?:query|query_table|json_execute_serialized_sql|json_serialize_plan)$/],
  ["sequences", /^(?:nextval|setval|currval)$/],
  ["server", /^(?:write_log|stats|txid_current|current_(?:connection|query|transaction)_id)$/],
];

/** Any other is refused, so that one from a newer DuckDB is too. */
const TABLE_FUNCTIONS =
  /^(?:range|generate_series|unnest|json_each|json_tree|pg_timezone_names|pragma_table_info|duckdb_(?:tables|views|columns|constraints|indexes|schemas))$/;

const INTERNAL_TABLES = /^(?:duckdb_(?:databases|logs)|pragma_database_list|pg_(?:settings|prepared_statements))$/;
/** DuckDB reads a table that it does not have as the file of that name. */
const FILE_NAME = /^[.~]*\/|:\/\/|\.(?:[ct]sv|parquet|n?d?jsonl?|xlsx|gz|zst|d?db|duckdb)$/;

function checkTable(node: Fields): Verdict {
  const name = nameIn(node, "table_name");
  if (INTERNAL_TABLES.test(name)) return forbiddenRelation(name);
  if (!FILE_NAME.test(name)) return null;
  return refuse("SQL_FORBIDDEN_RELATION", `${shorten(name, 80)} names a file. Read from the tables in the catalogue.`);
}
