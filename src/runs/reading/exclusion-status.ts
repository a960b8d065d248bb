import { createHash } from "node:crypto";
import { EXCLUSIONS_MARK } from "../../access/policy-hash.ts";
import type { Log } from "../../config/log.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { modelChecks } from "../../semantic/model-checks.ts";
import { memoise } from "../../core/memoise.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { policyHash } from "../../semantic/model/policy-hash.ts";
import { excludedIn, type Exclusion } from "../../sources/exclude/exclusion.ts";
import type { ConfiguredSource } from "./configured-sources.ts";

/** Each part of a model that uses an excluded thing, with the things that it uses. */
export const excludedUses = memoise((exclusion: Exclusion) =>
  memoise((model: SemanticModel) =>
    modelChecks(model, exclusion.dialect)
      .map(({ what, sql }) => ({ what, uses: excludedIn(exclusion, sql) }))
      .filter(({ uses }) => uses.length > 0),
  ),
);

/** Whether `exclude` leaves ad-hoc SQL on. A refusal is stored and shown in chat, so it names nothing that is excluded. */
export async function exclusionStatus({
  source,
  model,
}: ConfiguredSource): Promise<Outcome<{ readonly sql: boolean }>> {
  const exclusion = await source.exclusion();
  if (!exclusion.ok) return exclusion;
  if (!exclusion.value) return accept({ sql: true });
  const sql = exclusion.value.exposed.length === 0;
  const stopped = (cause: string) =>
    refuse(
      "SOURCE_UNSAFE",
      `The source "${source.name}" cannot be asked: ${cause}. An admin can run \`footnote doctor\` to see how to mend it.`,
    );
  if (model && excludedUses(exclusion.value)(model).length > 0) {
    return stopped("its semantic model uses something that its settings exclude");
  }
  if (model || sql) return accept({ sql });
  return stopped("it has no semantic model, and SQL is off while the database would let it read what is excluded");
}

const warned = new WeakMap<ConfiguredSource["source"], string>();

/** Tells the operator of a list that is not doing its job, once for each state that it is in. */
export function warnOfExclusion({ source }: ConfiguredSource, { unmatched, exposed }: Exclusion, log: Log): void {
  const state = JSON.stringify([unmatched, exposed.length > 0]);
  if (warned.get(source) === state) return;
  warned.set(source, state);
  if (unmatched.length > 0) log.warn({ source: source.name, unmatched }, "Some patterns of exclude match nothing");
  if (exposed.length > 0)
    log.warn({ source: source.name }, "Ad-hoc SQL is off, as what is excluded can still be read. Run footnote doctor.");
}

/** Changes with a source's policies and with its `exclude` list. Empty where it has neither. */
export function restrictionsHash({ model, settings: { exclude = [] } }: ConfiguredSource): string {
  const policies = model ? policyHash(model) : "";
  if (exclude.length === 0) return policies;
  const hash = createHash("sha256").update(JSON.stringify(exclude.toSorted()));
  return policies + EXCLUSIONS_MARK + hash.digest("base64url").slice(0, 16);
}
