import { type Refusal, refuse } from "../../core/refusal.ts";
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
import { foldCase, isName, type Token } from "../token.ts";

type Verdict = Refusal<GuardCode> | null;

const READS = /^(?:select|with|values|table)$/;
const OTHER_STATEMENTS =
  /^(?:alter|analyze|backup|begin|binlog|cache|call|change|check|checksum|clone|commit|create|deallocate|declare|delete|do|drop|execute|flush|grant|handler|import|insert|install|kill|load|lock|optimize|prepare|purge|release|rename|repair|replace|reset|restart|revoke|rollback|savepoint|set|shutdown|start|stop|truncate|uninstall|unlock|update|use|xa)$/;
/** Reserved words, so never a bare name. Whatever starts as a read and then writes has one of them. */
const WRITING_WORDS = /^(?:into|update|delete|procedure)$/;

const FUNCTIONS: readonly (readonly [RegExp, Hazard])[] = [
  [/^load_file$/, "files"],
  [/^(?:sleep|benchmark|(?:master|source)_(?:pos|gtid)_wait|wait_(?:for_executed_gtid_set|until_\w+))$/, "sleep"],
  [/^(?:(?:get|release|is_free|is_used)_lock|release_all_locks|service_\w+_locks)$/, "locks"],
  [/^(?:nextval|setval|lastval|last_insert_id)$/, "sequences"],
  [/^spider_\w+$/, "remote"],
  [
    /^(?:sys_(?:exec|eval|get|set)|(?:group_replication|asynchronous_connection_failover|keyring_key|audit_log|version_tokens|mysql_firewall)_\w+|binlog_gtid_pos)$/,
    "server",
  ],
];

const INTERNAL_SCHEMAS = /^(?:mysql|performance_schema|sys)$/;
const DESCRIBING_TABLES =
  /^(?:schemata|tables|columns|views|statistics|partitions|key_column_usage|(?:table|referential|check)_constraints)$/;

/** Judges a statement by its tokens. Its grammar is left to the server, whose session can only read. */
export function guard(tokens: readonly Token[]): Verdict {
  const invalid = tokens.find(({ kind }) => kind === "invalid");
  if (invalid && /^\/\*(?:M?!|\+)/.test(invalid.text)) {
    return notARead("A comment that the server acts on (/*!, /*M! or /*+)", "Leave it out.");
  }
  if (invalid) return badSyntax(`an unclosed quote or a stray character at ${shorten(invalid.text, 40)}`);
  const starts = tokens.filter((token, at) => token.text !== ";" && (tokens[at - 1]?.text ?? ";") === ";");
  if (starts.length > 1) return multipleStatements(starts.length);
  return checkOpening(tokens) ?? checkClauses(tokens) ?? checkShape(tokens) ?? checkNames(tokens);
}

export function checkOpening(tokens: readonly Token[]): Verdict {
  const first = tokens.find(({ text }) => text !== "(" && text !== ";");
  const word = first?.kind === "word" ? first.value : "";
  if (READS.test(word)) return null;
  if (word === "explain") return explainRefused();
  if (/^(?:show|desc|describe)$/.test(word)) {
    return notARead(word.toUpperCase(), "Use inspect_schema for the structure of a table.");
  }
  if (OTHER_STATEMENTS.test(word)) return notARead(word.toUpperCase());
  return badSyntax(`it starts with ${shorten(first?.text ?? "", 40)}, not SELECT or WITH`);
}

/** Each token as a keyword, or "". Even a reserved word is a name straight after another name's dot. */
function keywordsOf(tokens: readonly Token[]): string[] {
  return tokens.map(({ kind, value, start }, at) => {
    const [owner, dot] = [tokens[at - 2], tokens[at - 1]];
    const isQualified = dot?.text === "." && isName(owner) && owner.end + 1 === start;
    return kind === "word" && !isQualified ? value : "";
  });
}

function checkClauses(tokens: readonly Token[]): Verdict {
  const words = keywordsOf(tokens);
  for (const [at, word] of words.entries()) {
    const phrase = `${words.slice(at, at + 3).join(" ")} `;
    if (/^(?:for (?:update|share)|lock in share) /.test(phrase)) {
      return notARead("A locking clause", "Leave it out: a read needs no lock.");
    }
    if (/^(?:next|previous) value for /.test(phrase)) return forbiddenFunction("nextval", "sequences");
    if (phrase.startsWith("rows examined ")) {
      return badSyntax("ROWS EXAMINED would give part of the answer as if it were all");
    }
    // INSERT() and REPLACE() are functions of text too.
    if (WRITING_WORDS.test(word) || (/^(?:insert|replace)$/.test(word) && tokens[at + 1]?.text !== "(")) {
      return notARead(word.toUpperCase(), "Send a plain SELECT. If this word is a name, put it in backticks.");
    }
  }
  return null;
}

function checkShape(tokens: readonly Token[]): Verdict {
  let depth = 0;
  for (const { kind, text } of tokens) {
    if (text === "?") return unboundParameter();
    if (text.startsWith("@@")) {
      return refuse("SQL_FORBIDDEN_FUNCTION", `${shorten(text, 80)} is not allowed: it is a setting of the server.`);
    }
    if (kind === "parameter" || text === ":=") {
      return notARead("A variable", "Write a value as a literal, and number rows with a window function.");
    }
    if (text === "||") return badSyntax("|| does not join texts in MySQL, so write CONCAT(a, b), or else OR");
    if (text === "(") depth++;
    if (text === ")" && --depth < 0) break;
  }
  return depth === 0 ? null : badSyntax("its brackets do not match");
}

function checkNames(tokens: readonly Token[]): Verdict {
  for (const [at, token] of tokens.entries()) {
    if (!isName(token)) continue;
    const [name, next, member] = [foldCase(token.value), tokens[at + 1]?.text, foldCase(tokens[at + 2]?.value ?? "")];
    const [, hazard] = (next === "(" && FUNCTIONS.find(([pattern]) => pattern.test(name))) || [];
    if (hazard) return forbiddenFunction(name, hazard);
    const isInternal = name === "information_schema" ? !DESCRIBING_TABLES.test(member) : INTERNAL_SCHEMAS.test(name);
    if (next === "." && isInternal) return forbiddenRelation(`${name}.${member}`);
  }
  return null;
}
