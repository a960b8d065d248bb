import { hasSqlDetails, parse, type RawStmt } from "libpg-query";
import type { Refusal } from "../../core/refusal.ts";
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

type Verdict = Refusal<GuardCode> | null;
type Fields = Readonly<Record<string, unknown>>;

const MAX_TREE_DEPTH = 2_000;
const TOO_DEEP = "too long a chain of operators or set operations";

/** Judges a statement by the tree that PostgreSQL's own parser makes of it, so no spelling hides a name. */
export async function guard(sql: string): Promise<Verdict> {
  let statements: RawStmt[];
  try {
    statements = (await parse(sql)).stmts ?? [];
  } catch (error) {
    const isSyntaxError = hasSqlDetails(error) && !/stack depth|memory exhausted/.test(error.message);
    return isSyntaxError ? badSyntax(error.message) : tooDeep(TOO_DEEP);
  }
  const [first] = statements;
  if (!first?.stmt) return emptyStatement();
  if (statements.length > 1) return multipleStatements(statements.length);
  return walk(first.stmt);
}

function walk(root: object): Verdict {
  const pending = [{ node: root, depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.depth > MAX_TREE_DEPTH) return tooDeep(TOO_DEEP);
    for (const [key, child] of Object.entries<unknown>({ ...next.node })) {
      if (!isFields(child)) continue;
      const verdict = key.endsWith("Stmt") ? checkStatement(key) : CHECKS.get(key)?.(child);
      if (verdict) return verdict;
      pending.push({ node: child, depth: next.depth + 1 });
    }
  }
  return null;
}

const STATEMENT_NAMES = new Map([
  ["VariableSetStmt", "SET"],
  ["VariableShowStmt", "SHOW"],
  ["TransactionStmt", "Transaction control"],
  ["IndexStmt", "CREATE INDEX"],
  ["ViewStmt", "CREATE VIEW"],
]);

function checkStatement(kind: string): Verdict {
  if (kind === "SelectStmt") return null;
  if (kind === "ExplainStmt") return explainRefused();
  const words = kind.replace(/Stmt$/, "").replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  return notARead(STATEMENT_NAMES.get(kind) ?? words.toUpperCase());
}

const CHECKS = new Map<string, (node: Fields) => Verdict>([
  ["intoClause", () => notARead("SELECT INTO", "Remove the INTO clause, and use WITH for an intermediate result.")],
  ["lockingClause", () => notARead("Locking rows", "Remove the FOR UPDATE or FOR SHARE clause.")],
  ["ParamRef", unboundParameter],
  ["FuncCall", (node) => checkCall(namesIn(node.funcname))],
  ["ColumnRef", (node) => checkFields(namesIn(node.fields).slice(1))],
  ["A_Indirection", (node) => checkFields(namesIn(node.indirection))],
  ["RangeVar", (node) => checkRelation(textOf(node.schemaname), textOf(node.relname) ?? "")],
]);

function checkCall(names: readonly string[]): Verdict {
  const hazard = callHazard(names.at(-2), names.at(-1) ?? "");
  return hazard ? forbiddenFunction(names.join("."), hazard) : null;
}

// PostgreSQL reads `(x).f` and `t.f` as `f(x)` and `f(t)` where there is no such column.
function checkFields(names: readonly string[]): Verdict {
  for (const name of names) {
    const hazard = knownHazard(name);
    if (hazard) return forbiddenFunction(name, hazard, " If you meant a column, write it without a table prefix.");
  }
  return null;
}

function checkRelation(schema: string | undefined, name: string): Verdict {
  if (!isForbiddenRelation(schema, name)) return null;
  if (schema !== undefined) return forbiddenRelation(`${schema}.${name}`);
  return forbiddenRelation(name, " If it is your own table, write its schema; if it is a WITH name, rename it.");
}

function namesIn(list: unknown): string[] {
  if (!Array.isArray(list)) return [];
  return list.flatMap((item: unknown) => (isFields(item) && isFields(item.String) && textOf(item.String.sval)) || []);
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** Matches whole names from a list of patterns separated by spaces. */
const anyOf = (patterns: string) => new RegExp(`^(?:${patterns.trim().split(/\s+/).join("|")})$`, "s");

// These also judge `t.name`, so each pattern must leave honest columns alone: lo_revenue, http_status, pg_rating.
const FUNCTIONS: readonly (readonly [Hazard, RegExp])[] = [
  ["files", anyOf("pg_read_.* pg_ls_.* pg_stat_file pg_file_.* pg_logdir_ls pg_current_logfile lo_import lo_export")],
  ["settings", anyOf("set_config current_setting setseed set_limit pg_reload_conf pg_show_.* pg_settings_.*")],
  ["sleep", anyOf("pg_sleep.*")],
  ["locks", anyOf("pg_advisory_.* pg_try_advisory_.*")],
  ["sessions", anyOf("pg_terminate_backend pg_cancel_backend pg_notify pg_stat_get_activity pg_stat_get_backend_.*")],
  ["remote", anyOf("dblink dblink_.* postgres_fdw_.* http http_(?:get|post|put|patch|delete|head|.*curlopt)")],
  [
    "dynamicSql",
    anyOf(String.raw`(?:query|cursor|table|schema|database)_to_xml.* ts_stat ts_rewrite crosstab\d? connectby
      xpath_table xslt_process pg_background_.*`),
  ],
  [
    "largeObjects",
    anyOf(`loread lowrite
      lo_(?:open|close|creat|create|unlink|get|put|from_bytea|lseek|lseek64|tell|tell64|truncate|truncate64)`),
  ],
  ["sequences", anyOf("nextval setval currval lastval pg_nextoid pg_sequence_.* pg_get_sequence_data")],
  [
    "server",
    anyOf(`txid_(?:current.*|status) inet_(?:server|client)_(?:addr|port) binary_upgrade_.* brin_(?:de)?summarize_.*
      gin_clean_pending_list autoprewarm_.* get_raw_page bt_page_.* heap_force_.* verify_heapam pgrowlocks
      pgstat(?:tuple.*|.*index) hypopg.* set_user set_user_u set_session_auth
      pg_(?:stat|log|logical|replication|wal|walfile|xact|backup|control|import|extension|export|visibility)_.*
      pg_(?:create|copy|drop|sync|switch|rotate|start|stop|truncate|restore|clear|check)_.*
      pg_(?:get|current|last|is|isolation|blocking|safe|snapshot|tablespace|filenode|buffercache|mcv)_.*
      pg_(?:promote|prewarm|config|database_.*|relation_file.*|collation_actual_version|walfile_name|split_.*)`),
  ],
];

/** Of the functions named pg_…, only these pass, so that one from a newer server or an extension is refused. */
const HARMLESS_FUNCTIONS = anyOf(`pg_typeof pg_basetype pg_collation_for pg_column_size pg_size_pretty pg_size_bytes
  pg_(?:relation|total_relation|table|indexes|database)_size pg_input_is_valid pg_input_error_info
  pg_get_(?:indexdef|constraintdef|viewdef|expr|partkeydef) pg_(?:table|type)_is_visible
  pg_partition_(?:tree|root|ancestors)`);

/** Schemas of extensions that schedule work, call the network or hold secrets. */
const FORBIDDEN_SCHEMAS = anyOf("aws_s3 aws_lambda aws_commons pgsodium utl_file utl_http dbms_lock dbms_pipe");
const FORBIDDEN_FUNCTION_SCHEMAS = anyOf("cron net vault");

/** The system relations that only describe tables and their use. */
const HARMLESS_RELATIONS = anyOf(`pg_(?:class|namespace|attribute|attrdef|constraint|index|inherits|type|enum|am)
  pg_(?:tables|views|matviews|indexes|description|partitioned_table|timezone_names|timezone_abbrevs)
  pg_stat(?:io)?_(?:user|all)_(?:tables|indexes)`);

const EXTENSION_RELATIONS = anyOf("pg_stat_.* pg_buffercache.* pg_qualstats.* pg_store_plans.* decrypted_secrets");
const SECRET_VIEWS = anyOf("_pg_.* user_mapping.* foreign_.*_options column_options routines");

/** What is wrong with a function that is known by name. */
function knownHazard(name: string): Hazard | undefined {
  if (HARMLESS_FUNCTIONS.test(name)) return undefined;
  return FUNCTIONS.find(([, names]) => names.test(name))?.[0];
}

/** What is wrong with something that is certainly a call. */
function callHazard(schema: string | undefined, name: string): Hazard | undefined {
  const isInternal = /^_?pg_/.test(name) && !HARMLESS_FUNCTIONS.test(name);
  const inForbiddenSchema = [FORBIDDEN_SCHEMAS, FORBIDDEN_FUNCTION_SCHEMAS].some((names) => names.test(schema ?? ""));
  return knownHazard(name) ?? (isInternal || inForbiddenSchema ? "server" : undefined);
}

function isForbiddenRelation(schema: string | undefined, name: string): boolean {
  if (HARMLESS_RELATIONS.test(name)) return false;
  if (EXTENSION_RELATIONS.test(name)) return true;
  if (schema === undefined) return name.startsWith("pg_") || name === "user_mapping_options";
  if (schema === "information_schema") return SECRET_VIEWS.test(name);
  return schema.startsWith("pg_") || FORBIDDEN_SCHEMAS.test(schema);
}
