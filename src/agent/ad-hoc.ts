import { accept, type Outcome } from "../core/refusal.ts";
import { asTables, withModelKeys } from "../semantic/defined/as-tables.ts";
import { alwaysIn, type Departure, departuresIn } from "../semantic/defined/departures.ts";
import { expandDefined } from "../semantic/defined/expand.ts";
import { keysInSql } from "../semantic/trusted-keys.ts";
import { fanOutsIn } from "../sources/fan-out.ts";
import { MAX_STATEMENT_CHARACTERS } from "../sources/guard.ts";
import type { AgentContext, Semantics } from "./context.ts";
import { lostLastDays } from "./filter-doubts.ts";

type Setting = Pick<AgentContext, "catalogue" | "semantics">;

/** What the database is sent for an ad-hoc statement, under the definitions as they are now. The guard is still to come. */
export function expanded(
  sql: string,
  { semantics }: { readonly semantics: Pick<Semantics, "model" | "context"> | null },
): Outcome<string> {
  const catalogue = semantics?.context.catalogue;
  if (!semantics || !catalogue || sql.length > MAX_STATEMENT_CHARACTERS) return accept(sql);
  return expandDefined(semantics.model, sql, { ...semantics.context, catalogue });
}

/** The statement, and a catalogue in which the defined tables that it reads are like any other. */
export function withDefinedTables(sql: string, { catalogue, semantics }: Setting) {
  return semantics ? asTables(semantics.model, catalogue, sql) : { catalogue, sql };
}

/** Why an ad-hoc statement's figures may be wrong, by its text: it departs from the definitions, repeats rows or loses a day. */
export async function doubtsAbout(sql: string, run: Setting): Promise<Departure[]> {
  const catalogue = run.semantics ? withModelKeys(run.semantics.model, run.catalogue) : run.catalogue;
  const plain = withDefinedTables(sql, { catalogue, semantics: run.semantics });
  const departures = run.semantics ? departuresIn(run.semantics.model, run.catalogue, sql) : [];
  return [...departures, ...(await fanOutsIn(plain.catalogue, plain.sql)), ...lostLastDays(plain.catalogue, plain.sql)];
}

/** What a reader is told of the model's keys on which an ad-hoc statement may join. Ask before the read. */
export async function keysBehind(sql: string, { catalogue, semantics }: Setting) {
  return semantics?.checkKeys(keysInSql(semantics.model, catalogue, sql)) ?? { warnings: [], notes: [] };
}

/** What the defined tables add to a statement's reading. */
export function definedReading(sql: string, { catalogue, semantics }: Setting): string[] {
  return semantics ? alwaysIn(semantics.model, catalogue, sql) : [];
}
