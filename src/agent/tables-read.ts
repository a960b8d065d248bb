import { type Refusal, refuse } from "../core/refusal.ts";
import { rowSecurityOn } from "../sources/row-security.ts";
import type { Catalogue } from "../sources/source.ts";
import { tokenize } from "../sources/tokenize.ts";

const ENDS_A_FROM_LIST = new Set(["select", "where", "group", "order", "having", "limit", "window"]);

/** The catalogue's tables that a statement names after FROM or JOIN. It is for wording, and decides no access. */
export function tablesRead(catalogue: Catalogue, sql: string): string[] {
  const tokens = tokenize(catalogue.dialect, sql);
  const found = new Set<string>();
  const inFromList = [false];
  for (const [index, token] of tokens.entries()) {
    const keyword = token.kind === "word" ? token.value : "";
    if (token.text === "(") inFromList.push(false);
    else if (token.text === ")") inFromList.pop();
    else if (keyword === "from" || ENDS_A_FROM_LIST.has(keyword)) inFromList.splice(-1, 1, keyword === "from");

    if (keyword !== "from" && keyword !== "join" && !(token.text === "," && inFromList.at(-1))) continue;
    const name = tokens[index + (tokens[index + 2]?.text === "." ? 3 : 1)]?.value.toLowerCase();
    const table = catalogue.tables.find((candidate) => candidate.name.toLowerCase() === name);
    if (table) found.add(table.name);
  }
  return [...found];
}

/** What the catalogue says that a reader of these tables' figures must be told. */
export function tableNotes(catalogue: Catalogue, tables: readonly string[]): string[] {
  const read = catalogue.tables.filter(({ name }) => tables.includes(name));
  const secured = rowSecurityOn(read);
  return [...new Set(read.flatMap(({ notes = [] }) => notes)), ...(secured ? [secured.message] : [])];
}

/** Refuses tables that would only seem empty. Of namesakes in several schemas, it is not known which one is read. */
export function hiddenTables(catalogue: Catalogue, tables: readonly string[]): Refusal<"SOURCE_UNAVAILABLE"> | null {
  const namesakes = tables.map((name) => catalogue.tables.filter((table) => table.name === name));
  const secured = rowSecurityOn(
    namesakes.filter((all) => all.every(({ rowSecurity }) => rowSecurity?.hidesAll)).flat(),
  );
  return secured && refuse("SOURCE_UNAVAILABLE", secured.message);
}
