import type pg from "pg";
import { z } from "zod";
import type { DriverOptions } from "../driver.ts";
import { LOCK_WAIT_MS } from "../read-refusals.ts";
import { POWERS_SQL } from "./role.ts";
import { POSTGRES_SQL } from "./sql.ts";

export type ServerSettings = Readonly<Record<string, string>>;

/** A connection inside its read-only transaction. */
export interface Session {
  readonly client: pg.PoolClient;
  /** What the role can do that a read-only transaction does not stop. It should be empty. */
  readonly powers: readonly string[];
  /** How many decimals the money type has in this database. */
  readonly moneyScale: number;
  readonly isStandby: boolean;
}

/** Whatever a role or database sets for these, values keep one spelling and the server reads SQL as the guard did. */
const PINNED: ServerSettings = {
  standard_conforming_strings: "on",
  client_encoding: "UTF8",
  DateStyle: "ISO, YMD",
  IntervalStyle: "postgres",
  extra_float_digits: "3",
  bytea_output: "hex",
  client_min_messages: "error",
  lock_timeout: String(LOCK_WAIT_MS),
  idle_in_transaction_session_timeout: "60000",
};

// From version 14, and not on every system, the server can notice in mid-statement that its client has gone.
const FACTS_SQL = `
  SELECT ${POWERS_SQL} AS powers,
    pg_catalog.scale('0'::pg_catalog.money::pg_catalog.numeric) AS money_scale,
    pg_catalog.pg_is_in_recovery() AS is_standby,
    CASE WHEN pg_catalog.current_setting('client_connection_check_interval', true) IS NOT NULL
      AND pg_catalog.version() OPERATOR(pg_catalog.~) 'linux'
      THEN pg_catalog.set_config('client_connection_check_interval', '500', true) END`;

const Facts = z.object({
  rows: z.tuple([z.object({ powers: z.array(z.string()), money_scale: z.number(), is_standby: z.boolean() })]),
});

/** One round trip. Every setting is local to the transaction, so a transaction pooler may sit in between. */
export async function begin(
  client: pg.PoolClient,
  { limits, timeZone }: DriverOptions,
  extra: ServerSettings,
  timeoutMs: number,
): Promise<Session> {
  const set = ([name, value]: [string, string]) => `SET LOCAL ${name} = ${POSTGRES_SQL.quoteText(value)}`;
  const settings = Object.entries({ ...PINNED, ...extra, TimeZone: timeZone }).map(set);
  // Last, so that a short limit is not spent on these statements. Zero would mean no limit.
  const limit = set(["statement_timeout", String(Math.max(1, Math.ceil(limits.timeoutMs)))]);
  // One statement has one snapshot at any level, and a standby refuses a role whose default is serializable.
  const results = await send(
    client,
    ["BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY", ...settings, FACTS_SQL, limit],
    timeoutMs,
  );
  const [facts] = Facts.parse(results.at(-2)).rows;
  return { client, powers: facts.powers, moneyScale: facts.money_scale, isStandby: facts.is_standby };
}

/** Advisory locks outlive a rollback. They are released in the same message, before a pooler can change servers. */
export async function rollBack(client: pg.PoolClient, timeoutMs: number): Promise<void> {
  await send(client, ["ROLLBACK", "SELECT pg_catalog.pg_advisory_unlock_all()"], timeoutMs);
}

async function send(client: pg.PoolClient, statements: readonly string[], timeoutMs: number): Promise<unknown[]> {
  const query = { text: statements.join(";\n"), query_timeout: timeoutMs };
  return [await client.query(query)].flat();
}
