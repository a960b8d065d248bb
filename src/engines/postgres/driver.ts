import { setTimeout as sleep } from "node:timers/promises";
import { accept, type Outcome } from "../../core/refusal.ts";
import type { Driver, DriverSettings } from "../driver.ts";
import { CATALOGUE_SQL, toTables } from "./catalogue.ts";
import { type RawResult, toResultSet } from "./cells.ts";
import { ancestorsSql, toPlan, withAncestors } from "./plan.ts";
import { openPool } from "./pool.ts";
import { SURVEY_SQL, toSurvey } from "./survey.ts";

export function openDriver(url: string, settings: DriverSettings): Driver {
  const pool = openPool(url, settings);
  return {
    async tables(options) {
      // The planner overrates this query and would spend seconds compiling it.
      const raw = await pool.run(CATALOGUE_SQL, { ...options, settings: { jit: "off" } });
      return raw.ok ? accept(toTables(raw.value.rows)) : raw;
    },
    async survey(options) {
      const raw = await pool.run(SURVEY_SQL, { ...options, settings: { jit: "off" } });
      return raw.ok ? accept(toSurvey(raw.value.rows)) : raw;
    },
    async read(sql, options) {
      const raw = await pool.run(sql, options);
      return raw.ok ? accept(toResultSet(raw.value)) : raw;
    },
    async stream(sql, options, sink) {
      const rest = await pool.run(sql, { ...options, drain: (batch) => sink(toResultSet(batch)) });
      if (!rest.ok) return rest;
      void sink(toResultSet(rest.value));
      return accept(null);
    },
    async plan(sql, options) {
      // A leading semicolon is harmless before a SELECT, but not after EXPLAIN.
      const raw = await pool.run(`EXPLAIN (VERBOSE, FORMAT JSON) ${sql.replace(/^[\s;]+/, "")}`, options);
      if (!raw.ok) return raw;
      const plan = toPlan(raw.value.rows[0]?.[0] ?? "");
      const lookUp = ancestorsSql(plan);
      if (lookUp === null) return accept(plan);
      const ancestors = await pool.run(lookUp, options);
      return ancestors.ok ? accept(withAncestors(plan, ancestors.value.rows)) : ancestors;
    },
    isStandby: () => pool.isStandby(),
    replicaLag: (options) => replicaLag((sql) => pool.run(sql, options)),
    close: () => pool.close(),
  };
}

const SECOND_LOOK_MS = 250;

// Any role may see that there is a receiver, which is listed only while it is connected.
const STATE_SQL = `
  SELECT EXISTS (SELECT FROM pg_catalog.pg_stat_wal_receiver),
    pg_last_wal_receive_lsn() - '0/0', pg_last_wal_replay_lsn() - '0/0',
    extract(epoch FROM clock_timestamp() - coalesce(pg_last_xact_replay_timestamp(), pg_postmaster_start_time()))
  WHERE pg_is_in_recovery()`;

type Run = (sql: string) => Promise<Outcome<RawResult>>;

/** The age of the last replayed commit is lag only if something newer may exist: on an idle primary it just grows. */
export async function replicaLag(run: Run): Promise<number | "unknown" | null> {
  const first = await stateOf(run);
  if (first === null || first === "unknown") return first;
  if (!first.isConnected) return first.age;
  if (first.replayed >= first.received) return 0;
  // The first write after a quiet hour is received a moment before it is replayed, and is not an hour late.
  await sleep(SECOND_LOOK_MS);
  const second = await stateOf(run);
  if (second === null || second === "unknown") return second;
  return second.replayed >= first.received ? 0 : second.age;
}

async function stateOf(run: Run) {
  const read = await run(STATE_SQL);
  // Aurora's readers share the writer's storage, and refuse these functions. Their alerts must not wait for ever.
  if (!read.ok) return /not supported (?:in|for) Aurora/.test(read.message) ? null : "unknown";
  const [row] = read.value.rows;
  if (!row) return null;
  const [connected, received, replayed, age] = row;
  return {
    isConnected: connected === "t",
    received: BigInt(received ?? 0),
    replayed: BigInt(replayed ?? 0),
    age: Math.max(0, Number(age)),
  };
}
