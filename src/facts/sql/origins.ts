import { memoise } from "../../core/memoise.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Lexicon } from "../../engines/token.ts";
import { type Token, tokenize } from "../../sources/tokenize.ts";
import type { Statement } from "./statement.ts";
import { OPAQUE, type Origin, READ } from "./origin.ts";
import { relationOf } from "./query.ts";
import { type Relation, spread } from "./relation.ts";
import { treeOf } from "./tree.ts";

/** Where each column of a result comes from. A statement that cannot be followed vouches for nothing. */
export function originsOf(statement: Statement): Origin[] {
  const origins = asRelation(statement, statement.result.columns).outputs.map(({ origin }) => origin);
  if (statement.written === "model") return origins;
  return origins.map(({ traits }) => ({ ...READ, traits: traits.filter((trait) => trait !== "padded") }));
}

/** A statement's result, as a later statement that reads it finds it. */
export function asRelation(
  { dialect, sql, tables }: Pick<Statement, "dialect" | "sql" | "tables">,
  columns: readonly string[],
): Relation {
  const tokens = tokenize(dialect, sql);
  const { lexicon } = ENGINES[dialect];
  const relation = tables ? follow(tokens, lexicon, tables) : followOnce(lexicon)(tokens);
  const origins = relation ? spread(relation.outputs, columns.length, columns) : [];
  return {
    outputs: columns.map((name, at) => ({ name: name.toLowerCase(), origin: origins[at] ?? OPAQUE })),
    overData: relation?.overData ?? false,
  };
}

function follow(tokens: readonly Token[], lexicon: Lexicon, tables?: Statement["tables"]): Relation | null {
  const tree = treeOf(tokens);
  const quotesStrings = lexicon.quotedNamesMayBeStrings;
  return tree && relationOf(tree, { named: new Map(), tables, outer: null, quotesStrings });
}

const followOnce = memoise((lexicon: Lexicon) => memoise((tokens: readonly Token[]) => follow(tokens, lexicon)));
