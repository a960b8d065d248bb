import { ENGINES } from "../../engines/engines.ts";
import { tokenize } from "../../sources/tokenize.ts";
import type { Statement } from "./statement.ts";
import { OPAQUE, type Origin, READ } from "./origin.ts";
import { relationOf } from "./query.ts";
import { spread } from "./relation.ts";
import { treeOf } from "./tree.ts";

/** Where each column of a result comes from. A statement that cannot be followed vouches for nothing. */
export function originsOf({ dialect, sql, result, written }: Statement): Origin[] {
  const tree = treeOf(tokenize(dialect, sql));
  const quotesStrings = ENGINES[dialect].lexicon.quotedNamesMayBeStrings;
  const relation = tree && relationOf(tree, { named: new Map(), outer: null, quotesStrings });
  const origins = relation
    ? spread(relation.outputs, result.columns.length, result.columns)
    : result.columns.map(() => OPAQUE);
  if (written === "model") return origins;
  return origins.map(({ traits }) => ({ ...READ, traits: traits.filter((trait) => trait !== "padded") }));
}
