import { setTimeout as sleep } from "node:timers/promises";
import type { SourceSettings } from "../config/settings.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import type { Conflict, Driver, DriverOptions, DriverSettings } from "../engines/driver.ts";
import { ENGINES, type SourceLocation } from "../engines/engines.ts";
import { cancelled, unavailable } from "../engines/read-refusals.ts";
import { isFileLocation, versionOf } from "../files/location.ts";
import { withExclusion } from "./exclude/with-exclusion.ts";
import { guardStatement } from "./guard.ts";
import type { Catalogue, ReadCode, ReadOptions, Sink, Source, SourceFaultCode } from "./source.ts";
import { takeReading } from "./take-reading.ts";
import { createTurns, type Turns } from "./turns.ts";

export interface SourceOptions {
  readonly catalogueTtlMs?: number;
  readonly connectTimeoutMs?: number;
  /** Milliseconds on any steady clock. */
  readonly now?: () => number;
  /** Lets a test show that the engine holds without the guard. No setting leads here. */
  readonly guard?: typeof guardStatement;
}

/** Besides the reads, so that a long stream never keeps a question waiting. */
const STREAMS_AT_ONCE = 2;
const CATALOGUE_TTL_MS = 5 * 60_000;
/** Shorter, because a new grant has to turn ad-hoc SQL off. */
const EXCLUDING_TTL_MS = 60_000;
const CONNECT_TIMEOUT_MS = 10_000;
const CATALOGUE_READ: ReadOptions = {
  limits: { rows: 100_000, bytes: 128 * 1024 * 1024, timeoutMs: 60_000 },
  timeZone: "UTC",
};
const LAG_READ: ReadOptions = { limits: { rows: 1, bytes: 1024, timeoutMs: 2_000 }, timeZone: "UTC" };
/** With its wait for a turn and a connection. */
const LAG_PATIENCE_MS = 5_000;

const SILENCE_REMEDY = "Nothing is wrong with the question. Check the server and the network to it, then ask again.";

type Work<Value> = (driver: Driver, options: DriverOptions) => Promise<Outcome<Value, ReadCode>>;

export function openSource(
  { name, location, exclude = [], billing }: Pick<SourceSettings, "name" | "location" | "exclude" | "billing">,
  options: SourceOptions = {},
): Source {
  const { dialect } = location;
  const engine = ENGINES[dialect];
  const usualTtlMs = exclude.length > 0 ? EXCLUDING_TTL_MS : CATALOGUE_TTL_MS;
  const { catalogueTtlMs = usualTtlMs, connectTimeoutMs = CONNECT_TIMEOUT_MS } = options;
  const { now = () => performance.now(), guard = guardStatement } = options;
  // A warehouse is asked how its statement is getting on, so its silence is never taken for slowness.
  const isServer = "url" in location && !engine.lacks?.includes("free reads");
  const reads = createTurns(engine.concurrency);
  const streams = createTurns(STREAMS_AT_ONCE);
  const concurrency = engine.concurrency + STREAMS_AT_ONCE;
  const calls = new Map<AbortController, Promise<unknown>>();
  let driver: Promise<Driver> | undefined;
  let closing: Promise<void> | undefined;
  let cached: { outcome: ReturnType<Source["catalogue"]>; expiresAt: number; version: string } | undefined;

  const withDriver = <Value>(read: ReadOptions, work: Work<Value>) =>
    retryConflicts(read, (attempt) => inTurn(attempt, work, reads));

  async function inTurn<Value>(read: ReadOptions, work: Work<Value>, turns: Turns): Promise<Outcome<Value, ReadCode>> {
    if (closing) return unavailable(name, "Footnote is shutting down", "Ask again once it is back.");
    if (read.signal?.aborted) return cancelled();
    const call = new AbortController();
    const abort = () => call.abort();
    read.signal?.addEventListener("abort", abort);
    const outcome = turns.take(call.signal, async () => {
      driver ??= openDriver(location, { name, concurrency, connectTimeoutMs, billing });
      const [opened, bounded] = [await driver, { ...read, signal: call.signal }];
      const done = await work(opened, bounded);
      const mayBeSilence = !done.ok && done.code === "STATEMENT_TIMEOUT" && isServer && !read.isProbe;
      if (!mayBeSilence || (await answers(opened, bounded, connectTimeoutMs))) return done;
      return unavailable(name, "it stopped answering during the read", SILENCE_REMEDY);
    });
    calls.set(call, outcome);
    try {
      return (await outcome) ?? cancelled();
    } finally {
      calls.delete(call);
      read.signal?.removeEventListener("abort", abort);
    }
  }

  async function loadCatalogue(): Promise<Outcome<Catalogue, SourceFaultCode>> {
    const tables = await describe((opened, read) => opened.tables(read));
    return tables.ok ? accept({ dialect, tables: tables.value }) : tables;
  }

  async function describe<Value>(work: Work<Value>): Promise<Outcome<Value, SourceFaultCode>> {
    const tables = await withDriver(CATALOGUE_READ, work);
    if (tables.ok) return tables;
    if (tables.code === "SOURCE_UNAVAILABLE" || tables.code === "SOURCE_UNSAFE")
      return refuse(tables.code, tables.message);
    const remedy = "Try again, and check that the database is healthy and its system catalogue readable.";
    return unavailable(name, `its list of tables could not be read (${tables.code}: ${tables.message})`, remedy);
  }

  async function close(): Promise<void> {
    for (const call of calls.keys()) call.abort();
    await Promise.allSettled(calls.values());
    await (await driver)?.close();
  }

  const source: Source = {
    name,
    dialect,
    exclusion: async () => accept(null),
    catalogue() {
      const version = versionOf(location);
      if (cached?.version === version && now() < cached.expiresAt) return cached.outcome;
      const entry = { outcome: loadCatalogue(), expiresAt: Infinity, version };
      const expire = (afterMs: number) => (entry.expiresAt = now() + afterMs);
      entry.outcome.then(
        (outcome) => expire(outcome.ok ? catalogueTtlMs : 0),
        () => expire(0),
      );
      cached = entry;
      return entry.outcome;
    },
    forgetCatalogue: () => (cached = undefined),
    async read(sql, read) {
      const verdict = await guard(dialect, sql);
      return verdict.ok ? withDriver(read, (opened, bounded) => opened.read(sql, bounded)) : verdict;
    },
    async stream(sql, read, sink, restart) {
      const verdict = await guard(dialect, sql);
      if (!verdict.ok) return verdict;
      let hasFed = false;
      const watched: Sink = (batch) => {
        hasFed = true;
        return sink(batch);
      };
      return retryConflicts(
        read,
        (attempt) =>
          feedSink(watched, read.signal, (feed, signal) =>
            inTurn({ ...attempt, signal }, (opened, bounded) => opened.stream(sql, bounded, feed), streams),
          ),
        async () => {
          if (hasFed) await restart?.();
          return !hasFed || restart !== undefined;
        },
      );
    },
    async plan(sql, read) {
      const verdict = await guard(dialect, sql);
      return verdict.ok ? withDriver(read, (opened, bounded) => opened.plan(sql, bounded)) : verdict;
    },
    reading: (kind, read) =>
      takeReading(dialect, kind, (sql) => withDriver(read, (opened, bounded) => opened.read(sql, bounded))),
    async replicaLagSeconds() {
      if ((await driver)?.isStandby?.() === false) return null;
      const read = { ...LAG_READ, signal: AbortSignal.timeout(LAG_PATIENCE_MS) };
      const lag = await withDriver(read, async (opened, bounded) =>
        accept((await opened.replicaLag?.(bounded)) ?? null),
      );
      const seconds = lag.ok ? lag.value : "unknown";
      return seconds !== "unknown" || (await driver)?.isStandby?.() ? seconds : null;
    },
    close: () => (closing ??= close()),
  };
  if (exclude.length === 0) return source;
  return withExclusion(source, exclude, () => describe((opened, read) => opened.survey(read)));
}

/** A slow statement and a server that has gone silent both run out of time. Only the first leaves it able to reply. */
async function answers(driver: Driver, { signal, timeZone }: DriverOptions, patienceMs: number): Promise<boolean> {
  const deadline = AbortSignal.timeout(patienceMs);
  const limits = { rows: 1, bytes: 1024, timeoutMs: patienceMs };
  const reply = await driver.read("SELECT 1", { limits, timeZone, signal: AbortSignal.any([signal, deadline]) });
  return reply.ok || !deadline.aborted;
}

async function openDriver(location: SourceLocation, settings: DriverSettings): Promise<Driver> {
  if (isFileLocation(location)) return (await import("../files/file-driver.ts")).openFileDriver(location, settings);
  return ENGINES[location.dialect].openDriver(location, settings);
}

/** One before each further attempt. Replay is catching up meanwhile. */
const PAUSES_MS = [100, 900];

const isConflict = (outcome: Outcome<unknown>): outcome is Conflict => "lostMs" in outcome;

/** All attempts share the one time limit. `prepare` comes before each further one, and may forbid it. */
async function retryConflicts<Value>(
  options: ReadOptions,
  attempt: (options: ReadOptions) => Promise<Outcome<Value, ReadCode>>,
  prepare: () => Promise<boolean> = async () => true,
): Promise<Outcome<Value, ReadCode>> {
  let outcome = await attempt(options);
  let { timeoutMs } = options.limits;
  for (const pauseMs of PAUSES_MS) {
    if (!isConflict(outcome)) break;
    timeoutMs -= outcome.lostMs + pauseMs;
    if (timeoutMs <= 0 || !(await prepare())) break;
    await sleep(pauseMs, null, { signal: options.signal }).catch(() => {});
    if (options.signal?.aborted) return cancelled();
    const next = await attempt({ ...options, limits: { ...options.limits, timeoutMs } });
    // It had less than its time, or waited for the lock that replay took, so it is not shown to be slow.
    if (!next.ok && next.code === "STATEMENT_TIMEOUT") break;
    outcome = next;
  }
  return outcome;
}

/** Stands between a driver and a sink: one batch at a time, none after a stop, and a sink's error stops the driver. */
async function feedSink(
  sink: Sink,
  signal: AbortSignal | undefined,
  produce: (feed: Sink, signal: AbortSignal) => Promise<Outcome<null, ReadCode>>,
): Promise<Outcome<{ rowCount: number }, ReadCode>> {
  const failure = new AbortController();
  const stop = AbortSignal.any(signal ? [signal, failure.signal] : [failure.signal]);
  let fed = Promise.resolve();
  let rowCount = 0;

  const outcome = await produce((batch) => {
    rowCount += batch.rows.length;
    fed = fed.then(() => (stop.aborted ? undefined : sink(batch))).catch((error: unknown) => failure.abort(error));
    return fed;
  }, stop);
  await fed;
  failure.signal.throwIfAborted();
  if (!outcome.ok) return outcome;
  return stop.aborted ? cancelled() : accept({ rowCount });
}
