import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { DIALECTS } from "../../engines/dialects.ts";
import { type Token, tokenize } from "../../sources/tokenize.ts";
import type { TableSource } from "./model.ts";

const ENDS_FROM = new Set("select where group having window order limit union intersect except".split(" "));

/** Reads a table's `sql`. The model names no engine, so the text must stay inside its brackets in all. */
export function parseSubquery(text: string): Outcome<TableSource> {
  const sql = text.replace(/[\s;]+$/, "");
  const readings = DIALECTS.map((dialect) => tokenize(dialect, sql));
  const lexed = readings.filter((tokens) => tokens.every(({ kind }) => kind !== "invalid"));
  if (lexed.length === 0) return refuse("MODEL_INVALID", "A quote or comment is never closed. Close it.");
  if (!lexed.every(isOneQuery)) {
    return refuse("MODEL_INVALID", "A table's `sql` is one SELECT, with paired brackets and no semicolon inside it.");
  }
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
