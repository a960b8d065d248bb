import { foldCase, type Token } from "./token.ts";

/** A plan names a table by its alias. An alias that stands for two tables stands for none here. */
export function tablesByLabel(names: readonly string[], tokens: readonly Token[]): Map<string, string | null> {
  const tables = new Map(names.map((name) => [foldCase(name), name]));
  const aliases = new Map<string, string | null>();
  for (const [at, token] of tokens.entries()) {
    const table = tables.get(foldCase(token.value));
    const alias = tokens[tokens[at + 1]?.value === "as" ? at + 2 : at + 1];
    if (table === undefined || (alias?.kind !== "word" && alias?.kind !== "quoted")) continue;
    const label = foldCase(alias.value);
    aliases.set(label, aliases.has(label) && aliases.get(label) !== table ? null : table);
  }
  return new Map([...tables, ...aliases]);
}
