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
import { foldCase, isName, type Token } from "../token.ts";

type Verdict = Refusal<GuardCode> | null;

const OTHER_STATEMENTS =
  /^(?:alter|attach|backup|begin|check|commit|create|delete|desc|describe|detach|drop|exchange|execute|exists|grant|insert|kill|move|optimize|rename|replace|restore|revoke|rollback|set|show|system|truncate|undrop|update|use|watch)$/;

/** Judges a statement by its tokens. Its grammar is left to the server, which checks again that it only reads. */
export function guard(tokens: readonly Token[]): Verdict {
  const invalid = tokens.find((token) => token.kind === "invalid");
  if (invalid) return badSyntax(`an unclosed quote or a stray character at ${shorten(invalid.text, 40)}`);
  const starts = tokens.filter((token, at) => token.text !== ";" && (tokens[at - 1]?.text ?? ";") === ";");
  if (starts.length > 1) return multipleStatements(starts.length);
  if (tokens.some(({ kind }) => kind === "parameter")) return unboundParameter();

  const first = tokens.find(({ text }) => text !== "(" && text !== ";");
  const opening = keywordOf(first);
  if (opening === "explain") return explainRefused();
  if (OTHER_STATEMENTS.test(opening)) return notARead(opening.toUpperCase());
  if (!/^(?:select|with|from)$/.test(opening))
    return badSyntax(`it starts with ${shorten(first?.text ?? "", 40)}, not SELECT or WITH`);

  const tables = tablePlaces(tokens);
  if (!tables) return badSyntax("its brackets do not match");
  for (const at of tokens.keys()) {
    const verdict = checkClause(tokens, at) ?? checkName(tokens, at, tables.has(at));
    if (verdict) return verdict;
  }
  return null;
}

function keywordOf(token: Token | undefined): string {
  return token?.kind === "word" ? token.value : "";
}

const FORMATS = /^(?:json|csv|tsv|tabsep|pretty|vertical|native|rowbinary|parquet|arrow|values$|null$|xml|markdown)/;

// No word is reserved, so a clause is known by what follows its keyword.
function checkClause(tokens: readonly Token[], at: number): Verdict {
  const [word, next] = [keywordOf(tokens[at]), keywordOf(tokens[at + 1])];
  if (word === "into" && next === "outfile") return notARead("INTO OUTFILE", "Leave it out.");
  if (word === "parallel" && next === "with") return notARead("PARALLEL WITH");
  if ((word === "insert" && next === "into") || (word === "delete" && next === "from"))
    return notARead(word.toUpperCase());
  if (word === "explain" && tokens[at - 1]?.text === "(" && next !== "") return explainRefused();
  const isSetting = isName(tokens[at + 1]) && tokens[at + 2]?.text === "=" && !/^(?:where|on|and|or)$/.test(next);
  if (word === "settings" && isSetting) return notARead("A SETTINGS clause", "Leave it out.");
  if (word === "format" && FORMATS.test(next)) return badSyntax("it has a FORMAT clause, which Footnote sets itself");
  return null;
}

/** Refused wherever they are called. */
const FUNCTIONS: readonly (readonly [Hazard, RegExp])[] = [
  ["files", /^(?:file|filecluster|filesystem.*|executable|sqlite|catboostevaluate)$/],
  [
    "remote",
    /^(?:(?:url|s3|hdfs|azureblobstorage)(?:cluster)?|remote(?:secure)?|cluster(?:allreplicas)?|(?:iceberg|deltalake|hudi|paimon).*|oss|cosn|gcs|mysql|postgresql|mongodb|redis|[oj]dbc|ai(?:classify|embed|extract|generate|translate)|hascolumnintable)$/,
  ],
  ["settings", /^(?:get(?:server|mergetree)?setting(?:ordefault)?|getmacro|globalvariable|getclienthttpheader)$/],
  ["sleep", /^sleep(?:eachrow)?$/],
  ["dynamicSql", /^(?:eval|viewexplain)$/],
  ["server", /^(?:merge|mergetree.*|dictionary|loop)$/],
  ["sequences", /^generateserialid$/],
  ["server", /^(?:addressto.*|demangle|logtrace|showcertificate|getserverport|getoskernelversion|zookeeper.*)$/],
];

/** Any other is refused, so that one from a newer server is too. */
const TABLE_FUNCTIONS = /^(?:numbers|numbers_mt|zeros|generate_series|generateseries|values|view)$/;
const DESCRIBING_TABLES = /^(?:one|numbers|zeros|databases|columns|parts|data_skipping_indices|time_zones)$/;

function checkName(tokens: readonly Token[], at: number, isTable: boolean): Verdict {
  const token = tokens[at];
  if (!isName(token)) return null;
  const name = foldCase(token.value);
  if (tokens[at + 1]?.text === "(") {
    const [hazard] = FUNCTIONS.find(([, names]) => names.test(name)) ?? [];
    if (hazard) return forbiddenFunction(token.text, hazard);
    if (!isTable || TABLE_FUNCTIONS.test(name)) return null;
    return forbiddenFunction(token.text, "server", " In FROM, only numbers, generate_series and values can be called.");
  }
  const table = tokens[at + 2]?.value ?? "";
  if (name !== "system" || tokens[at + 1]?.text !== "." || DESCRIBING_TABLES.test(table)) return null;
  return forbiddenRelation(`system.${table}`);
}

const ENDS_FROM = /^(?:prewhere|where|group|having|window|qualify|order|limit|union|intersect|except)$/;

/** The positions at which a table is named or a table function called. Null if the brackets do not match. */
function tablePlaces(tokens: readonly Token[]): Set<number> | null {
  const places = new Set<number>();
  const levels = [{ isQuery: true, inFrom: false }];
  for (const [at, token] of tokens.entries()) {
    const level = levels.at(-1);
    if (!level) return null;
    const [before, next] = [keywordOf(tokens[at - 1]), keywordOf(tokens[at + 1])];
    const word = tokens[at - 1]?.text === "." || before === "as" ? "" : keywordOf(token);
    if (token.text === "(" || token.text === "[") levels.push({ isQuery: next === "from", inFrom: false });
    else if (token.text === ")" || token.text === "]") levels.pop();
    else if (word === "select") Object.assign(level, { isQuery: true, inFrom: false });
    else if (ENDS_FROM.test(word)) level.inFrom = false;
    // FROM is also part of EXTRACT, IS DISTINCT FROM and WITH FILL, and ARRAY JOIN takes expressions.
    else if (word === "join") level.inFrom = before !== "array";
    else if (word === "from" && level.isQuery && before !== "distinct" && before !== "fill") level.inFrom = true;
    const opensItem = word === "join" || (word === "from" && before !== "distinct") || token.text === ",";
    if (opensItem && level.inFrom) places.add(at + 1);
  }
  return levels.length === 1 ? places : null;
}
