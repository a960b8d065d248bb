import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome } from "../../core/refusal.ts";
import type { RawResult } from "./cells.ts";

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
