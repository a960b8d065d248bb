import type { AgentContext } from "../../agent/context.ts";
import type { Cell } from "../../core/result-set.ts";
import type { Session } from "../../ledger/session.ts";
import { within } from "../../queue/within.ts";
import { standbyAge } from "../../semantic/freshness/data-age.ts";
import { isWatched, probeSql, tableAge } from "../../semantic/freshness/probe.ts";
import type { PlanContext } from "../../semantic/plan-query.ts";
import { wallTimeOf } from "../../semantic/spec/periods.ts";
import type { ConfiguredSource } from "./configured-sources.ts";

export const PROBE_LIMITS = { rows: 1, bytes: 4_096, timeoutMs: 2_000 };
/** For all of a read's probes together, their wait for a turn included. */
const PATIENCE_MS = 5_000;

/** Finds how far a source's data reaches, as one asker may see it. With a ledger, probes count against its bound on statements. */
export function agesFor(
  { source, settings, model, gate, probes }: ConfiguredSource,
  context: PlanContext,
  { ledger, clock = Date.now }: { readonly ledger?: Session; readonly clock?: () => number } = {},
): AgentContext["ages"] {
  const { timeZone } = context;
  const ask = (key: string, probe: () => Promise<Cell>) =>
    within(PATIENCE_MS, probes.get(key, probe)).catch(() => null);

  async function latest(sql: string): Promise<Cell> {
    const read = () => source.read(sql, { limits: PROBE_LIMITS, timeZone, isProbe: true });
    const turn = { signal: AbortSignal.timeout(PATIENCE_MS), longestMs: PROBE_LIMITS.timeoutMs };
    const outcome = await (ledger ? gate.inTurn({ session: ledger, ...turn }, read) : read());
    return outcome?.ok ? (outcome.value.rows[0]?.[0] ?? null) : null;
  }

  async function ofTable({ name, measured }: Parameters<AgentContext["ages"]>[0][number]) {
    const table = model?.tables.get(name);
    if (!model || !table || !isWatched(table)) return [];
    const sql = probeSql(model, table, context);
    const cell = sql.ok ? await ask(`${timeZone} ${sql.value}`, () => latest(sql.value)) : null;
    return [{ ...tableAge(model, table, cell, context), measured }];
  }

  async function ofStandby() {
    const lag = await probes.get("replica lag", () => source.replicaLagSeconds());
    const seconds = typeof lag === "number" ? lag : null;
    return lag !== null ? [standbyAge(seconds, settings.replicaLagSeconds, wallTimeOf(clock(), timeZone))] : [];
  }
  return async (tables) => (await Promise.all([...tables.map(ofTable), ofStandby()])).flat();
}
