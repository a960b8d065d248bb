import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { addAbortSignal } from "node:stream";
import { type ClickHouseClient, ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { proxyAgentFor } from "../../core/proxy/use-proxies.ts";
import { z } from "zod";
import { accept, type Outcome } from "../../core/refusal.ts";
import type { Rows } from "../cell-rows.ts";
import type { DriverOptions, DriverSettings, ReadCode } from "../driver.ts";
import { cancelled, resultTooLarge, timedOut } from "../read-refusals.ts";
import { traced } from "../traced.ts";
import { type Account, refuseAccount } from "./account.ts";
import { connectionFault, statementFault } from "./faults.ts";
import { RowTooLong, rowsOf } from "./response.ts";
import { PINNED_SETTINGS } from "./settings.ts";
import { readUrl } from "./url.ts";

const ACCOUNT_TTL_MS = 60_000;
const KILL_PATIENCE_MS = 2_000;
/** The longest that a timer can wait. Each call has a deadline of its own. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** Runs statements as a checked account, read-only, under the pinned settings. */
export function openSession(url: string, { name, concurrency, connectTimeoutMs }: DriverSettings) {
  let client: ClickHouseClient | undefined;
  let known: { readonly account: Account; readonly until: number } | undefined;

  function connect(): ClickHouseClient {
    const { authority, ...server } = readUrl(url);
    const ca = authority === null ? undefined : readFileSync(authority);
    // As many again for KILL QUERY.
    const maxSockets = concurrency * 2;
    return createClient({
      ...server,
      ...(ca && { tls: { ca_cert: ca } }),
      http_agent: proxyAgentFor(server.url, { ca, maxSockets, keepAlive: true }),
      application: "footnote",
      max_open_connections: maxSockets,
      request_timeout: NO_TIMEOUT_MS,
      log: { level: ClickHouseLogLevel.OFF },
    });
  }

  async function logIn(signal: AbortSignal): Promise<Outcome<Account, ReadCode>> {
    if (known && performance.now() < known.until) return accept(known.account);
    const deadline = AbortSignal.timeout(connectTimeoutMs);
    try {
      const account = await readAccount((client ??= connect()), AbortSignal.any([signal, deadline]), name);
      if (account.ok) known = { account: account.value, until: performance.now() + ACCOUNT_TTL_MS };
      return account;
    } catch (error) {
      if (signal.aborted) return cancelled();
      return connectionFault(name, deadline.aborted ? `it did not answer in ${connectTimeoutMs / 1000} s` : error);
    }
  }

  /** `take` gets the rows as they arrive. If it does not take them all, the statement is stopped. */
  async function run<Value>(
    sql: string,
    { limits, timeZone, signal, runId }: DriverOptions,
    take: (rows: Rows) => Promise<Outcome<Value, ReadCode>>,
  ): Promise<Outcome<Value, ReadCode>> {
    const account = await logIn(signal);
    if (!account.ok) return account;
    const server = (client ??= connect());
    const [id, stop] = [randomUUID(), new AbortController()];
    const abort = () => stop.abort();
    const timer = setTimeout(abort, limits.timeoutMs);
    signal.addEventListener("abort", abort);
    let isRunning = true;
    try {
      signal.throwIfAborted();
      const { stream } = await server.exec({
        query: traced(sql, runId),
        query_id: id,
        abort_signal: stop.signal,
        clickhouse_settings: {
          ...settingsFor(account.value),
          max_execution_time: Math.ceil(limits.timeoutMs / 1000),
          default_format: "JSONCompactEachRowWithNamesAndTypes",
        },
      });
      const outcome = await take(await rowsOf(addAbortSignal(stop.signal, stream), limits, timeZone));
      isRunning = !outcome.ok;
      return outcome;
    } catch (error) {
      if (stop.signal.aborted || signal.aborted) return signal.aborted ? cancelled() : timedOut(limits);
      if (error instanceof RowTooLong) return resultTooLarge(limits);
      isRunning = false;
      return statementFault(name, error, limits);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      if (isRunning) {
        abort();
        await kill(server, id);
      }
    }
  }

  return { run, logIn, close: async (): Promise<void> => client?.close() };
}

/** A profile with readonly=2 refuses writes itself, and lets no request change that setting. */
const settingsFor = ({ level }: Account) => ({ ...PINNED_SETTINGS, ...(level === 0 && { readonly: "1" }) });

async function readAccount(
  client: ClickHouseClient,
  signal: AbortSignal,
  source: string,
): Promise<Outcome<Account, "SOURCE_UNSAFE">> {
  async function ask(query: string, settings = {}): Promise<unknown[]> {
    const format = "JSONCompactEachRow";
    const result = await client.query({ query, format, abort_signal: signal, clickhouse_settings: settings });
    return (await result.json()).flat();
  }
  const [user, database, level] = z
    .tuple([z.string(), z.string(), z.coerce.number()])
    .parse(await ask("SELECT currentUser(), currentDatabase(), getSetting('readonly')"));
  const account = { user, database, level, grants: (await ask("SHOW GRANTS FINAL")).map(String) };
  const refusal = refuseAccount(source, account);
  // A setting that the server will not take is the source's fault, and no statement's.
  if (!refusal) await ask("SELECT 1", settingsFor(account));
  return refusal ?? accept(account);
}

/** Hanging up stops a statement too, unless a proxy hides it. Should both fail, its time limit does. */
async function kill(client: ClickHouseClient, id: string): Promise<void> {
  const query = `KILL QUERY WHERE query_id = '${id}' ASYNC`;
  await client.command({ query, abort_signal: AbortSignal.timeout(KILL_PATIENCE_MS) }).catch(() => {});
}
