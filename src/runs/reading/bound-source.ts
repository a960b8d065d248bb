import type { Rights } from "../../access/rights.ts";
import { type Outcome, refuse } from "../../core/refusal.ts";
import { isBound } from "../../semantic/plan/policies.ts";
import type { ReadCode, Source } from "../../sources/source.ts";
import type { ConfiguredSource } from "./configured-sources.ts";

/** The refusals that carry an engine's own words. Some are told from others by those words, which a cell can hold. */
const IN_OUR_WORDS: Partial<Record<ReadCode, string>> = {
  DATABASE_ERROR: "The database failed on this query, perhaps over a value that does not fit its field.",
  SOURCE_UNAVAILABLE: "The source cannot be read now.",
};
const REMEDY =
  "Its own message is withheld, since it could quote data that you may not see. An admin who asks is shown it.";

/**
 * A source as one asker reads it. An engine may work on a row before it applies a policy, and its error may quote that
 * row, so someone whom a policy or a mask binds gets none of its words.
 */
export function sourceFor({ source, model }: ConfiguredSource, rights: Rights): Source {
  if (!model || !isBound(model, rights)) return source;
  return {
    ...source,
    read: (...call) => source.read(...call).then(withheld),
    stream: (...call) => source.stream(...call).then(withheld),
    plan: (...call) => source.plan(...call).then(withheld),
  };
}

function withheld<Value>(outcome: Outcome<Value, ReadCode>): Outcome<Value, ReadCode> {
  const cause = outcome.ok ? undefined : IN_OUR_WORDS[outcome.code];
  return outcome.ok || !cause ? outcome : refuse(outcome.code, `${cause} ${REMEDY}`);
}
