import { Queue } from "bullmq";
import { afterAll, beforeAll, describe, expect, it, type TestContext } from "vitest";
import { checkStores } from "../../src/cli/doctor/check-stores.ts";
import { loadSettings } from "../../src/config/load-settings.ts";
import { createLog } from "../../src/config/log.ts";
import { openQueues } from "../../src/queue/queues.ts";
import { runCommand, startServe } from "../support/command.ts";
import { createInstallation, type Installation } from "../support/installation.ts";
import { hasPgBouncer, startPgBouncer } from "../support/pgbouncer.ts";
import { hasOpenssl } from "../support/private-ca.ts";
import { PASSWORD, redisDeployments, SENTINEL_PASSWORD } from "../support/redis-deployments.ts";
import { freePort, hasRedis } from "../support/redis.ts";
import { SHOP_MODEL } from "../support/shop.ts";

const log = createLog({ level: "silent", secrets: [] });
const VIA_SENTINEL = `?sentinel=jobs&sentinelPassword=${SENTINEL_PASSWORD}`;

let installation: Installation;
beforeAll(async () => {
  installation = await createInstallation({ files: { "shop.yml": SHOP_MODEL }, shop: { semantic: "shop.yml" } });
});
afterAll(() => installation.remove());

async function open(redisUrl: string, { expect, onTestFinished }: TestContext) {
  const queues = await openQueues({ redisUrl, ledgerUrl: "unused", namespace: "ours", log });
  onTestFinished(() => queues.close());
  const seen: string[] = [];
  const work = (queue: string) => queues.work(queue, async (subject) => void seen.push(subject), { concurrency: 1 });
  work("run");
  /** Adds a job until it has been taken, as the sweeper does. */
  const pass = (subject: string, queue = "run") =>
    expect
      .poll(() => queues.add(queue, { id: subject, subject }).then(() => seen), { timeout: 60_000 })
      .toContain(subject);
  return { queues, seen, work, pass };
}

async function doctorOnQueue(env: Record<string, string>) {
  const settings = loadSettings({ env: { ...installation.env, ...env }, cwd: installation.folder });
  const { status, message } = (await checkStores(settings, log)).find(({ name }) => name === "queue");
  return `${status}: ${message}`;
}

describe.skipIf(!hasRedis).concurrent("Redis as companies run it", () => {
  it("finds the cluster behind any one node, and carries on when the master with its jobs is lost", async (test) => {
    const redis = redisDeployments(test);
    const { nodes, master } = await redis.cluster(3, { replicaFor: "{ours}" });
    const other = nodes.find((node) => node !== master);
    const { pass, work } = await open(redis.url(master), test);
    await pass("before");
    await expect(open(redis.url(other, "/2"), test)).rejects.toThrow(/only database 0/);
    master.freeze();
    work("late");
    await Promise.all([pass("after"), pass("on a new connection", "late")]);
    const absent = { ...other, port: await freePort() };
    const { queues } = await open(redis.url(absent, `?node=127.0.0.1:${other.port}`), test);
    expect(await queues.prove()).toBe("Redis Cluster");
  });

  it("follows Sentinel to the new master, and names each slip in the address", async (test) => {
    const redis = redisDeployments(test);
    const { master, replica, watcher } = await redis.sentinel();
    for (const [url, remedy] of [
      [redis.url(replica), /READONLY.*at the master/],
      [`redis://:${SENTINEL_PASSWORD}@127.0.0.1:${watcher.port}`, /If it is a Sentinel, add \?sentinel=/],
      [redis.url(watcher, "?sentinel=jobs"), /NOAUTH.*sentinelPassword=/],
      [redis.url(watcher, VIA_SENTINEL.replace("jobs", "job")), /\?sentinel=MASTER_NAME/],
      [redis.url(watcher, `${VIA_SENTINEL}&node=a:1,b:2`), /each node= takes one HOST:PORT/],
    ] as const)
      await expect(open(url, test)).rejects.toThrow(remedy);

    const absent = { ...watcher, port: await freePort() };
    const { pass } = await open(redis.url(absent, `${VIA_SENTINEL}&node=127.0.0.1:${watcher.port}`), test);
    await pass("before");
    master.freeze();
    await pass("after");
    expect(await replica.client.info()).toContain("role:master");
  });

  it.skipIf(!hasOpenssl).for(["cluster", "sentinel"])(
    "answers through a %s that takes only TLS",
    async (kind, test) => {
      const redis = redisDeployments(test, { tls: true });
      const url =
        kind === "cluster"
          ? redis.url((await redis.cluster(1)).master)
          : redis.url((await redis.sentinel()).watcher, VIA_SENTINEL);
      await expect(open(url, test)).rejects.toThrow(/NODE_EXTRA_CA_CERTS/);
      const env = { ...installation.env, FOOTNOTE_REDIS_URL: url, NODE_EXTRA_CA_CERTS: redis.authority };
      const { status, stdout, stderr } = await runCommand(["ask", "revenue in March 2025"], { env });
      expect([status, stdout], stderr).toEqual([0, expect.stringContaining("$313.68")]);
    },
  );

  it("takes a job that version 0.1 left in a plain Redis", async (test) => {
    const redis = redisDeployments(test);
    const node = await redis.node();
    const released = new Queue("run", { connection: node.client, prefix: "footnote:ours" });
    await released.add("job", { subject: "left" }, { jobId: "job-left", priority: 1 });
    const { seen, pass } = await open(redis.url(node), test);
    await pass("new");
    await test.expect.poll(() => seen).toContain("left");
    expect(seen.filter((subject) => subject !== "new")).toEqual(["left"]);
  });
});

describe.concurrent("doctor", () => {
  it.skipIf(!hasRedis)("passes a job through Redis, and fails one that answers but cannot queue", async (test) => {
    const redis = redisDeployments(test);
    const node = await redis.node();
    const env = { FOOTNOTE_REDIS_URL: redis.url(node) };
    expect(await doctorOnQueue(env)).toBe("ok: Redis, at FOOTNOTE_REDIS_URL. A job passed through it.");
    expect(await node.client.keys("*")).toEqual([]);
    await node.client.acl("SETUSER", "default", "-zadd");
    const failure = await doctorOnQueue(env);
    expect(failure).toMatch(/^failed: A job did not pass through Redis.*may run every command/s);
    expect(failure).not.toContain(PASSWORD);
    await node.client.acl("SETUSER", "default", "+zadd", "-bzpopmin");
    expect(await doctorOnQueue(env)).toMatch(/^failed: .*NOPERM.*bzpopmin/);
  });

  it.skipIf(!hasPgBouncer || !hasRedis)(
    "fails a ledger behind a transaction pooler, unless there is a Redis",
    async (test) => {
      const redis = redisDeployments(test);
      const pooler = await startPgBouncer(installation.ledger.url, 5);
      test.onTestFinished(() => pooler.stop());
      expect(await doctorOnQueue({})).toBe("ok: In the ledger's database. A job passed through it.");
      const pooled = { FOOTNOTE_LEDGER_URL: pooler.url };
      expect(await doctorOnQueue({ ...pooled, FOOTNOTE_REDIS_URL: redis.url(await redis.node()) })).toMatch(/^ok/);
      const serving = await startServe({ ...installation.env, ...pooled, PORT: "0" });
      test.onTestFinished(() => void serving.child.kill("SIGKILL"));
      expect(await doctorOnQueue(pooled)).toMatch(/^failed: .*pooler in transaction mode.*FOOTNOTE_REDIS_URL/);
      await serving.printed(/pooler in transaction mode.*Answers may be late/);
    },
  );
});
