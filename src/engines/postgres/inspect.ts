import { hasSqlDetails, parse, type RawStmt } from "libpg-query";
import type { Refusal } from "../../core/refusal.ts";
import type { GuardCode } from "../driver.ts";
import {
  badSyntax,
  emptyStatement,
  explainRefused,
  forbiddenFunction,
  forbiddenRelation,
  multipleStatements,
  notARead,
  tooDeep,
  unboundParameter,
} from "../guard-refusals.ts";
import { callHazard, isForbiddenRelation, knownHazard } from "./forbidden.ts";

type Verdict = Refusal<GuardCode> | null;
type Fields = Readonly<Record<string, unknown>>;

const MAX_TREE_DEPTH = 2_000;
const TOO_DEEP = "too long a chain of operators or set operations";

/** Judges a statement by the tree that PostgreSQL's own parser makes of it, so no spelling hides a name. */
export async function inspect(sql: string): Promise<Verdict> {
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
