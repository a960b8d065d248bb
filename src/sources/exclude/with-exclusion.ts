import { accept, type Outcome } from "../../core/refusal.ts";
import type { Survey } from "../../engines/survey.ts";
import type { Catalogue, ReadCode, Source, SourceFaultCode } from "../source.ts";
import { censorFor } from "./censor.ts";
import type { Exclusion } from "./exclusion.ts";
import { hideTables } from "./hide-tables.ts";
import { resolveExclusion } from "./resolve.ts";

type Censor = ReturnType<typeof censorFor>;
type Resolved = Outcome<{ exclusion: Exclusion; catalogue: Catalogue; censor: Censor }, SourceFaultCode>;

/** The same source, minus what `patterns` name. Where that cannot be found out, nothing is read. */
export function withExclusion(
  source: Source,
  patterns: readonly string[],
  survey: () => Promise<Outcome<Survey, SourceFaultCode>>,
): Source {
  const known = new WeakMap<Catalogue, Promise<Resolved>>();

  async function resolve(whole: Catalogue): Promise<Resolved> {
    const surveyed = await survey();
    if (!surveyed.ok) {
      known.delete(whole);
      return surveyed;
    }
    const exclusion = resolveExclusion(source.dialect, patterns, surveyed.value);
    const catalogue = { ...whole, tables: hideTables(whole.tables, exclusion) };
    return accept({ exclusion, catalogue, censor: censorFor(exclusion, catalogue) });
  }

  async function current(): Promise<Resolved> {
    const whole = await source.catalogue();
    if (!whole.ok) return whole;
    const resolved = known.get(whole.value) ?? resolve(whole.value);
    known.set(whole.value, resolved);
    return resolved;
  }

  async function censored<Value>(
    sql: string,
    run: () => Promise<Outcome<Value, ReadCode>>,
    clean: (value: Value, censor: Censor) => Value = (value) => value,
  ): Promise<Outcome<Value, ReadCode>> {
    const resolved = await current();
    if (!resolved.ok) return resolved;
    const { censor } = resolved.value;
    const outcome = censor.statement(sql) ?? (await run());
    return outcome.ok ? accept(clean(outcome.value, censor)) : censor.error(outcome, sql);
  }

  return {
    name: source.name,
    dialect: source.dialect,
    catalogue: () => current().then((resolved) => (resolved.ok ? accept(resolved.value.catalogue) : resolved)),
    exclusion: () => current().then((resolved) => (resolved.ok ? accept(resolved.value.exclusion) : resolved)),
    read: (sql, options) => censored(sql, () => source.read(sql, options)),
    stream: (sql, ...rest) => censored(sql, () => source.stream(sql, ...rest)),
    plan: (sql, options) =>
      censored(
        sql,
        () => source.plan(sql, options),
        (plan, censor) => censor.plan(plan, sql),
      ),
    reading: (kind, options) =>
      censored(
        "",
        () => source.reading(kind, options),
        (taken, censor) => censor.reading(taken),
      ),
    forgetCatalogue: () => source.forgetCatalogue(),
    replicaLagSeconds: () => source.replicaLagSeconds(),
    close: () => source.close(),
  };
}
