import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createLog } from "../../src/config/log.ts";
import { appendEvent, appendTogether } from "../../src/ledger/append.ts";
import { forceEnd, readEvents } from "../../src/ledger/events.ts";
import { openLedger } from "../../src/ledger/ledger.ts";
import { claimRun, releaseRun, renewLeases } from "../../src/ledger/ownership.ts";
import { findRun, insertRun } from "../../src/ledger/runs.ts";
import { createDatabase } from "../support/postgres.ts";

const LONG = 60_000;
const LAPSED = -1;
const BLOCKED = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
const RUN = { workspace: "w", asker: "a", source: "s", queue: "run", command: {}, patienceMs: LONG, deliverTo: null };
let database, ledger;
beforeAll(async () => {
  database = await createDatabase();
  ledger = await openLedger(database.url, createLog({ level: "silent", secrets: [] }));
});
afterAll(async () => {
  await ledger.close();
  await database.drop();
});

async function newRun(thread = randomUUID(), session = ledger) {
  const id = randomUUID();
  await insertRun(session, { id, admissionKey: id, thread, ...RUN });
  return id;
}
const event = (type: string, more = {}) => ({ type, at: "2025-03-30T02:00:00.000Z", ...more });
const append = (lease, seq: number, type: string, status?: string) =>
  appendEvent(ledger, { lease, seq, events: [event(type)], spentUsd: 0, reservedUsd: 0, status });
const typesOf = async (id: string) => (await readEvents(ledger, id, "facts")).map(({ type }) => type);

it("gives a run to exactly one of many workers", async () => {
  const id = await newRun();
  const claims = await Promise.all(Array.from({ length: 8 }, () => claimRun(ledger, id, LONG)));
  expect(claims.filter(Boolean)).toHaveLength(1);
});

it("runs a thread's questions one at a time, in order", async () => {
  const thread = randomUUID();
  const [first, second, third] = [await newRun(thread), await newRun(thread), await newRun(thread)];
  expect(await claimRun(ledger, second, LONG)).toBeNull();
  const lease = await claimRun(ledger, first, LONG);
  expect(await claimRun(ledger, second, LONG)).toBeNull();
  await append(lease, 1, "ended", "answered");
  expect(await claimRun(ledger, third, LONG)).toBeNull();
  expect(await claimRun(ledger, second, LONG)).not.toBeNull();
});

it("lets the index decide when two claims in a thread cannot see each other", async () => {
  const thread = randomUUID();
  let rival: Promise<unknown> = Promise.resolve("not tried");
  await ledger.transaction(async (transaction) => {
    const hidden = await newRun(thread, transaction);
    expect(await claimRun(transaction, hidden, LONG)).not.toBeNull();
    rival = claimRun(ledger, await newRun(thread), LONG);
    await expect
      .poll(() =>
        ledger.query("select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"),
      )
      .toHaveLength(1);
  });
  expect(await rival).toBeNull();
});

it("stops an overtaken worker from writing or renewing", async () => {
  const id = await newRun();
  const stalled = await claimRun(ledger, id, LAPSED);
  const successor = await claimRun(ledger, id, LONG);
  expect(await append(stalled, 1, "stale")).toBe(false);
  expect(await append(successor, 1, "fresh")).toBe(true);
  expect(await append(stalled, 1, "stale")).toBe(false);
  expect(await append(stalled, 2, "ended", "failed")).toBe(false);
  await releaseRun(ledger, stalled);
  expect(await renewLeases(ledger, [stalled, successor], LONG)).toEqual([{ id, epoch: successor.epoch }]);
  expect(await typesOf(id)).toEqual(["fresh"]);
});

it("takes a repeated append once", async () => {
  const lease = await claimRun(ledger, await newRun(), LONG);
  expect([await append(lease, 1, "once"), await append(lease, 1, "once")]).toEqual([true, true]);
  expect(await typesOf(lease.id)).toEqual(["once"]);
});

it("writes an append's events all together and once, or not at all", async () => {
  const lease = await claimRun(ledger, await newRun(), LONG);
  const both = { lease, seq: 1, events: [event("a"), event("b")], spentUsd: 0, reservedUsd: 0 };
  expect(await appendEvent(ledger, { ...both, lease: { ...lease, epoch: 0 } })).toBe(false);
  expect([await appendEvent(ledger, both), await appendEvent(ledger, both)]).toEqual([true, true]);
  expect(await append(lease, 3, "c")).toBe(true);
  expect(await typesOf(lease.id)).toEqual(["a", "b", "c"]);
});

it("counts a question that was admitted while it waited for its asker's turn", async () => {
  const runOf = (id: string) => ({ ...RUN, id, admissionKey: id, thread: id, asker: "eager" });
  const { second } = await ledger.transaction(async (transaction) => {
    expect(await insertRun(transaction, runOf("first"), { channel: "channel", most: 1 })).toEqual({ unfinished: 0 });
    const begun = insertRun(ledger, runOf("second"), { channel: "channel", most: 1 });
    await expect.poll(() => ledger.query(BLOCKED)).toHaveLength(1);
    return { second: begun };
  });
  expect(await second).toBeNull();
});

it("lets the first terminal write win", async () => {
  for (let round = 0; round < 20; round++) {
    const lease = await claimRun(ledger, await newRun(), LONG);
    const writes = [
      () => append(lease, 1, "answered", "answered"),
      () => forceEnd(ledger, lease.id, "cancelled", event("cancelled")),
    ];
    const won = await Promise.all((round % 2 ? writes : writes.toReversed()).map((write) => write()));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await typesOf(lease.id)).toEqual([(await findRun(ledger, lease.id)).status]);
  }
});

it("keeps an event byte for byte, and its content apart from its facts", async () => {
  const lease = await claimRun(ledger, await newRun(), LONG);
  const stored = event("odd", { z: "\u0000 \ud83d", a: 1, content: { rows: [["\u0000"]] } });
  await appendEvent(ledger, { lease, seq: 1, events: [stored], spentUsd: 0, reservedUsd: 0 });
  expect(JSON.stringify(await readEvents(ledger, lease.id, "all"))).toBe(JSON.stringify([stored]));
  expect((await readEvents(ledger, lease.id, "facts"))[0]).not.toHaveProperty("content");
});

const together = (lease, more = {}, session = ledger) =>
  appendTogether(session)({ lease, seq: 1, events: [event("one", more)], spentUsd: 0.25, reservedUsd: 0 });
const newLease = async () => claimRun(ledger, await newRun(), LONG);

it("writes the events of several runs in one statement, each to its own run and only for its owner", async () => {
  const [a, b, c] = [await newLease(), await newLease(), await newLease()];
  let statements = 0;
  const counting = { query: (sql, values) => (statements++, ledger.query(sql, values)) };
  const content = { text: 'NULL, "{\\}" \u0000 \ud83d' };
  const written = await Promise.all([
    together(a, { content }, counting),
    together({ ...b, epoch: b.epoch - 1 }, {}, counting),
    together(c, { fact: "c" }, counting),
  ]);
  expect({ written, statements }).toEqual({ written: [true, false, true], statements: 1 });
  const events = await Promise.all([a, b, c].map(({ id }) => readEvents(ledger, id, "all")));
  expect(events).toEqual([[event("one", { content })], [], [event("one", { fact: "c" })]]);
});

it("holds no run up behind another whose row is locked", async () => {
  const [locked, free] = [await newLease(), await newLease()];
  await ledger.transaction(async (transaction) => {
    await transaction.query("select from footnote.runs where id = $1 for update", [locked.id]);
    expect(await Promise.all([together(locked), together(free)])).toEqual([false, true]);
  });
  expect(await append(locked, 1, "one")).toBe(true);
});

it("appends alone once the lock on its run is let go, unless the run was taken meanwhile", async () => {
  const [kept, taken] = [await newLease(), await newLease()];
  const { appends } = await ledger.transaction(async (transaction) => {
    await transaction.query("select from footnote.runs where id = $1 for update", [kept.id]);
    await transaction.query("update footnote.runs set epoch = epoch + 1 where id = $1", [taken.id]);
    const begun = Promise.all([append(kept, 1, "one"), append(taken, 1, "one")]);
    await expect.poll(() => ledger.query(BLOCKED)).toHaveLength(2);
    return { appends: begun };
  });
  expect(await appends).toEqual([true, false]);
  expect([await typesOf(kept.id), await typesOf(taken.id)]).toEqual([["one"], []]);
});

it("leaves each run to append alone when one event spoils the statement", async () => {
  const [spoilt, sound] = [await newLease(), await newLease()];
  expect(await Promise.all([together(spoilt, { at: "never" }), together(sound)])).toEqual([false, false]);
  expect(await together(sound)).toBe(true);
});

it("prepares its statements on a direct connection", async () => {
  const prepared = await ledger.transaction(async (transaction) => {
    await findRun(transaction, "none");
    return transaction.query("select from pg_prepared_statements where statement like '%from footnote.runs where id%'");
  });
  expect(prepared.length).toBeGreaterThan(0);
});
