import { fork } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Redis } from "ioredis";
import { describe, expect, it, onTestFinished } from "vitest";
import { createLog } from "../../src/config/log.ts";
import { childEntry } from "../../src/core/child-entry.ts";
import { SetupError } from "../../src/core/setup-error.ts";
import { openQueues, type QueueOptions } from "../../src/queue/queues.ts";
import { createDatabase, withServer } from "../support/postgres.ts";
import { freePort, hasRedis, startRedis } from "../support/redis.ts";

const HOUR_MS = 3_600_000;

async function postgresStore() {
  const database = await createDatabase();
  onTestFinished(() => database.drop());
  const allow = (allowed: boolean) =>
    withServer((server) => server.query(`ALTER DATABASE ${database.name} ALLOW_CONNECTIONS ${allowed}`));
  return {
    database,
    options: { ledgerUrl: database.url },
    async goAway() {
      await allow(false);
      await withServer((server) =>
        server.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1", [database.name]),
      );
    },
    comeBack: () => allow(true),
    async contents() {
      const { rows } = await database.query(
        `SELECT relname, CASE relkind WHEN 'r' THEN query_to_xml('TABLE ' || oid::regclass, false, true, '')::text END AS rows
         FROM pg_class WHERE relnamespace = 'bullmq'::regnamespace`,
      );
      return rows.map((row) => `${row.relname}: ${row.rows}`).join("\n");
    },
  };
}

async function redisStore() {
  let redis = await startRedis();
  onTestFinished(() => redis.stop());
  return {
    options: { ledgerUrl: "unused", redisUrl: redis.url },
    goAway: () => redis.stop(),
    async comeBack() {
      redis = await startRedis({ port: Number(new URL(redis.url).port) });
    },
    async contents() {
      const client = new Redis(redis.url);
      const keys = await client.keys("*");
      client.disconnect();
      return keys.join("\n");
    },
  };
}

async function open(options: Omit<QueueOptions, "log">) {
  const logged: string[] = [];
  const log = createLog({ secrets: [], stream: { write: (line) => logged.push(line) } });
  const queues = await openQueues({ ...options, log });
  onTestFinished(() => queues.close());
  function collect(queue: string) {
    const seen: string[] = [];
    queues.work(queue, async (subject) => void seen.push(subject), { concurrency: 1 });
    return seen;
  }
  const add = (queue: string, subject: string, more = {}) => queues.add(queue, { id: subject, subject, ...more });
  return { queues, logged, collect, add };
}

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

for (const [name, available, createStore] of [
  ["Postgres", true, postgresStore],
  ["Redis", hasRedis, redisStore],
] as const) {
  describe.skipIf(!available)(`queues on ${name}`, () => {
    it("carries a job between processes that started at once, whatever its id", async () => {
      const { options } = await createStore();
      const [first, second] = await Promise.all([open(options), open(options), open(options)]);
      const seen = second.collect("run:1");
      for (const subject of ["7", "a:b", "a%3Ab"]) await first.add("run:1", subject);
      await expect.poll(() => seen).toEqual(["7", "a:b", "a%3Ab"]);
      expect([...first.logged, ...second.logged]).toEqual([]);
    });

    it("ignores an id that is waiting or running, and takes it again afterwards", async () => {
      const { queues, add } = await open((await createStore()).options);
      const seen: string[] = [];
      const { open: finish, opened } = gate();
      await add("run", "first", { id: "same" });
      await add("run", "while waiting", { id: "same" });
      queues.work("run", (subject) => (seen.push(subject), opened), { concurrency: 1 });
      await expect.poll(() => seen).toEqual(["first"]);
      await add("run", "while running", { id: "same" });
      await add("run", "next");
      finish();
      await expect.poll(() => seen).toEqual(["first", "next"]);
      await add("run", "afterwards", { id: "same" });
      await expect.poll(() => seen).toEqual(["first", "next", "afterwards"]);
    });

    it("runs lower priorities first, and holds back a delayed job", async () => {
      const { add, collect } = await open((await createStore()).options);
      await add("run", "much later", { delayMs: HOUR_MS });
      await add("run", "low", { priority: 9 });
      await add("run", "high", { priority: 1 });
      await add("run", "plain");
      const seen = collect("run");
      await expect.poll(() => seen).toEqual(["plain", "high", "low"]);
      await add("run", "soon", { delayMs: 20.5 });
      await expect.poll(() => seen).toEqual(["plain", "high", "low", "soon"]);
    });

    it("runs a job again when asked, without holding a slot", async () => {
      const { queues, add, logged } = await open((await createStore()).options);
      const seen: string[] = [];
      const handler = async (subject: string) => {
        seen.push(subject);
        if (subject === "patient") return { againInMs: HOUR_MS };
        return seen.length < 4 ? { againInMs: 5 } : undefined;
      };
      queues.work("run", handler, { concurrency: 1 });
      await add("run", "patient");
      await add("run", "eager");
      await expect.poll(() => seen).toEqual(["patient", "eager", "eager", "eager"]);
      expect(logged).toEqual([]);
    });

    it("logs and drops a job whose handler throws", async () => {
      const { queues, add, logged } = await open((await createStore()).options);
      const seen: string[] = [];
      const handler = async (subject: string) => {
        if (seen.push(subject) === 1) throw new Error("out of ink");
      };
      queues.work("run", handler, { concurrency: 1 });
      await add("run", "a");
      await add("run", "b");
      await expect.poll(() => seen).toEqual(["a", "b"]);
      await add("run", "a");
      await expect.poll(() => seen).toEqual(["a", "b", "a"]);
      expect(logged.map((line) => JSON.parse(line))).toMatchObject([{ subject: "a", err: { message: "out of ink" } }]);
    });

    it("lets running jobs finish on close, and leaves the rest waiting", async () => {
      const { options } = await createStore();
      const { queues, add } = await open(options);
      const seen: string[] = [];
      const { open: finish, opened } = gate();
      const consumer = queues.work("run", (subject) => (seen.push(subject), opened), { concurrency: 2 });
      for (const subject of ["a", "b", "c"]) await add("run", subject);
      await expect.poll(() => seen).toEqual(["a", "b"]);
      const closing = consumer.close().then(() => seen.push("closed"));
      await queues.ping();
      seen.push("finishing");
      finish();
      await closing;
      expect(seen).toEqual(["a", "b", "finishing", "closed"]);
      const successor = (await open(options)).collect("run");
      await expect.poll(() => successor).toEqual(["c"]);
    });

    it("leaves nothing of a discarded queue, and spares the others", async () => {
      const store = await createStore();
      const { queues, add, collect } = await open(store.options);
      const useAndDiscard = async (queue: string) => {
        const seen = collect(queue);
        await add(queue, "later", { delayMs: HOUR_MS });
        await add(queue, "now", { priority: 1 });
        await expect.poll(() => seen).toEqual(["now"]);
        await queues.discard(queue);
      };
      await add("kept", "a");
      await useAndDiscard("private-used");
      await queues.discard("private-unused");
      const left = await store.contents();
      expect(left).toContain("kept");
      expect(left).not.toContain("private-");
      const kept = collect("kept");
      await expect.poll(() => kept).toEqual(["a"]);
    });

    it("refuses jobs during an outage, then carries on by itself", async () => {
      const store = await createStore();
      const { queues, add, collect } = await open(store.options);
      const seen = collect("run");
      await add("run", "before");
      await expect.poll(() => seen).toEqual(["before"]);
      await store.goAway();
      await expect(add("run", "lost")).rejects.toThrow(/./);
      await expect(add("new", "lost")).rejects.toThrow(/./);
      await expect(queues.ping()).rejects.toThrow(/./);
      const seenByLatecomer = collect("new");
      await store.comeBack();
      await expect.poll(() => queues.ping()).toBeUndefined();
      await add("run", "after");
      await add("new", "after");
      await expect.poll(() => seen).toContain("after");
      await expect.poll(() => seenByLatecomer).toEqual(["after"]);
    });

    it("lets the process exit after closing during an outage", async () => {
      const store = await createStore();
      const { path, execArgv } = childEntry(import.meta.url, "./closing-worker");
      const child = fork(path, [JSON.stringify(store.options)], { execArgv, silent: true });
      onTestFinished(() => void child.kill("SIGKILL"));
      const errors = text(child.stderr as Readable);
      await once(child, "message");
      await store.goAway();
      child.disconnect();
      expect(await once(child, "exit")).toEqual([0, null]);
      expect(await errors).toBe("");
    });
  });
}

describe("the Postgres backend", () => {
  it("holds three connections and one for each worker, and none once closed", async () => {
    const { database, options } = await postgresStore();
    const { queues, add, collect } = await open(options);
    const names = ["a", "b", "c", "d", "e"];
    const seen = names.map(collect);
    await Promise.all(names.flatMap((name) => names.map((subject) => add(name, subject))));
    await expect.poll(() => seen.flat().length).toBe(25);
    const connections = async () => {
      const sql = "SELECT FROM pg_stat_activity WHERE datname = $1 AND application_name = 'footnote-queue'";
      return (await database.query(sql, [database.name])).rowCount;
    };
    expect(await connections()).toBeGreaterThanOrEqual(5);
    expect(await connections()).toBeLessThanOrEqual(8);
    await queues.close();
    await expect.poll(connections).toBe(0);
  });

  it("says what a role without rights needs", async () => {
    const { database } = await postgresStore();
    await expect(open({ ledgerUrl: await database.readerUrl() })).rejects.toThrow(/permission denied.*create a schema/);
  });
});

describe("the Redis backend", () => {
  it("names the variable when nothing listens", async () => {
    const redisUrl = `redis://:hunter2@127.0.0.1:${await freePort()}`;
    const error = await open({ ledgerUrl: "unused", redisUrl }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SetupError);
    expect(error.message).toMatch(/ECONNREFUSED.*FOOTNOTE_REDIS_URL/);
    expect(error.message).not.toContain("hunter2");
  });

  it.skipIf(!hasRedis)("reports a wrong password without repeating it, and a wrong database", async () => {
    const redis = await startRedis({ password: "correct-horse" });
    onTestFinished(() => redis.stop());
    const error = await open({ ledgerUrl: "unused", redisUrl: redis.url.replace("correct", "wrong") }).catch((e) => e);
    expect(error.message).toMatch(/WRONGPASS.*FOOTNOTE_REDIS_URL/);
    expect(error.message).not.toContain("horse");
    await expect(open({ ledgerUrl: "unused", redisUrl: `${redis.url}/99` })).rejects.toThrow(/out of range/);
  });

  it.skipIf(!hasRedis)("keeps apart two installations that share it", async () => {
    const { options } = await redisStore();
    const [ours, theirs] = await Promise.all(["ours", "theirs"].map((namespace) => open({ ...options, namespace })));
    await theirs.add("run", "theirs", { id: "same" });
    await ours.add("run", "ours", { id: "same" });
    const seen = ours.collect("run");
    await expect.poll(() => seen).toEqual(["ours"]);
  });
});
