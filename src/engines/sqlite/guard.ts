import type { Refusal } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";
import type { GuardCode } from "../driver.ts";
import {
  badSyntax,
  explainRefused,
  forbiddenFunction,
  forbiddenRelation,
  type Hazard,
  multipleStatements,
  notARead,
  unboundParameter,
} from "../guard-refusals.ts";
import { foldCase, type Token } from "../token.ts";

type Verdict = Refusal<GuardCode> | null;

const READS = /^(?:select|with|values)$/;
const OTHER_STATEMENTS =
  /^(?:alter|analyze|attach|begin|commit|create|delete|detach|drop|end|insert|pragma|reindex|release|replace|rollback|savepoint|truncate|update|vacuum)$/;
/** Reserved words, so never a bare name. Whatever follows a WITH clause and writes has one of them. */
const WRITING_WORDS = /^(?:insert|update|delete|into|create|drop|alter)$/;
const ENDS_FROM_CLAUSE = /^(?:select|values|where|group|having|order|limit)$/;

const FUNCTIONS = new Map<string, Hazard>([
  ["load_extension", "files"],
  ["readfile", "files"],
  ["writefile", "files"],
  ["edit", "files"],
  ["fsdir", "files"],
  ["lsmode", "files"],
  ["zipfile", "files"],
  ["eval", "dynamicSql"],
  ["sha3_query", "dynamicSql"],
  ["fts3_tokenizer", "server"],
  ["optimize", "server"],
  ["sqlite_log", "server"],
]);

const INTERNAL_RELATIONS = /^(?:pragma_|sqlite_|(?:dbstat|bytecode|tables_used|fsdir|zipfile)$)/;
const DESCRIBING_RELATIONS =
  /^(?:sqlite_(?:master|schema|stat1|sequence)|pragma_(?:table_(?:x?info|list)|index_(?:x?info|list)|foreign_key_list))$/;

/** Judges a statement by its tokens. Its grammar is left to the engine, which checks again that it only reads. */
export function guard(tokens: readonly Token[]): Verdict {
  const invalid = tokens.find((token) => token.kind === "invalid");
  if (invalid) return badSyntax(`an unclosed quote or a stray character at ${shorten(invalid.text, 40)}`);
  const starts = tokens.filter((token, at) => token.text !== ";" && (tokens[at - 1]?.text ?? ";") === ";");
  if (starts.length > 1) return multipleStatements(starts.length);
  return checkKind(starts[0], tokens) ?? checkShape(tokens) ?? checkCalls(tokens) ?? checkRelations(tokens);
}

function keywordOf(token: Token | undefined): string {
  return token?.kind === "word" ? token.value : "";
}

function checkKind(first: Token | undefined, tokens: readonly Token[]): Verdict {
  const opening = keywordOf(first);
  if (opening === "explain") return explainRefused();
  if (opening === "pragma") return notARead("PRAGMA", "Use inspect_schema for the structure of a table.");
  if (OTHER_STATEMENTS.test(opening)) return notARead(opening.toUpperCase());
  if (!READS.test(opening)) return badSyntax(`it starts with ${shorten(first?.text ?? "", 40)}, not SELECT or WITH`);
  const writing = tokens.map(keywordOf).find((word) => WRITING_WORDS.test(word));
  if (writing === undefined) return null;
  return notARead(writing.toUpperCase(), "Send a plain SELECT. If this word is a name, put it in double quotes.");
}

function checkShape(tokens: readonly Token[]): Verdict {
  if (tokens.some((token) => token.kind === "parameter")) return unboundParameter();
  let depth = 0;
  for (const { text } of tokens) {
    if (text === "(") depth++;
    if (text === ")" && --depth < 0) break;
  }
  if (depth !== 0) return badSyntax("its brackets do not match");
  const last = tokens.findLast((token) => token.text !== ";");
  const isUnfinished = last?.text === "," || /^(?:select|from|where|and|or|join|on|as)$/.test(keywordOf(last));
  return isUnfinished ? badSyntax(`it stops short after ${last?.text}`) : null;
}

function checkCalls(tokens: readonly Token[]): Verdict {
  for (const [at, token] of tokens.entries()) {
    const name = foldCase(token.value);
    const hazard = tokens[at + 1]?.text === "(" ? FUNCTIONS.get(name) : undefined;
    if (hazard) return forbiddenFunction(name, hazard);
  }
  return null;
}

function checkRelations(tokens: readonly Token[]): Verdict {
  const name = relationNames(tokens).find(
    (found) => INTERNAL_RELATIONS.test(found) && !DESCRIBING_RELATIONS.test(found),
  );
  return name === undefined ? null : forbiddenRelation(name);
}

// Position decides, because SQLite takes even a 'string' for a table's name, after FROM, JOIN, a comma or a bare IN.
function relationNames(tokens: readonly Token[]): string[] {
  const names: string[] = [];
  const outerClauses: boolean[] = [];
  let inFromClause = false;
  let expectsRelation = false;
  for (const [at, token] of tokens.entries()) {
    const word = keywordOf(token);
    const following = tokens[at + 1]?.text;
    if (token.text === "(") {
      outerClauses.push(inFromClause);
      inFromClause = expectsRelation;
    } else if (token.text === ")") {
      inFromClause = outerClauses.pop() ?? false;
    } else if (token.text === ",") {
      expectsRelation = inFromClause;
    } else if (word === "join" || (word === "from" && keywordOf(tokens[at - 1]) !== "distinct")) {
      inFromClause = expectsRelation = true;
    } else if (word === "in") {
      expectsRelation = following !== "(";
    } else if (ENDS_FROM_CLAUSE.test(word)) {
      inFromClause = expectsRelation = false;
    } else if (expectsRelation && token.text !== "." && following !== ".") {
      names.push(foldCase(token.value));
      expectsRelation = false;
    }
  }
  return names;
}
