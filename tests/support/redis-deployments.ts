import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import type { TestContext } from "vitest";
import { makeCertificates } from "./private-ca.ts";
import { freePort, startRedisServer } from "./redis.ts";

export const PASSWORD = "correct+horse";
export const SENTINEL_PASSWORD = "battery+staple";
/** How long a node is silent before the others give it up. */
const SILENCE_MS = 1_500;

/** Starts servers with passwords, for one test. With `tls` they speak nothing else, under a certificate for `localhost`. */
export function redisDeployments({ expect, onTestFinished }: TestContext, { tls = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "footnote-redis-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  if (tls) makeCertificates(folder);
  const authority = join(folder, "ca.pem");
  const secured = `port 0\ntls-cert-file ${folder}/server.crt\ntls-key-file ${folder}/server.key
    tls-ca-cert-file ${authority}\ntls-auth-clients no\ntls-cluster yes\ntls-replication yes\ntls-`;

  async function start(settings: string, { sentinel = false, password = PASSWORD } = {}) {
    const { port, stop } = await startRedisServer(async (free) => {
      const own = mkdtempSync(join(folder, "node-"));
      const bus = settings.includes("cluster-enabled") ? `cluster-port ${await freePort()}` : "";
      const lines = [`dir ${own}`, `${tls ? secured : ""}port ${free}`, `requirepass ${password}`, bus, settings];
      writeFileSync(join(own, "redis.conf"), lines.join("\n"));
      return [join(own, "redis.conf"), ...(sentinel ? ["--sentinel"] : [])];
    });
    const trust = tls ? { ca: readFileSync(authority), servername: "localhost" } : undefined;
    const client = new Redis({ host: "127.0.0.1", port, password, tls: trust, protocol: 2 }).on("error", () => {});
    const pid = Number(/process_id:(\d+)/.exec(await client.info("server"))[1]);
    let isFrozen = false;
    onTestFinished(async () => {
      client.disconnect();
      if (isFrozen) process.kill(pid, "SIGKILL");
      await stop();
    });
    /** As when its machine is lost: it says nothing more, and closes no connection. */
    const freeze = () => (isFrozen = process.kill(pid, "SIGSTOP"));
    return { port, client, stop, freeze };
  }
  const node = (more = "") => start(`masterauth ${PASSWORD}\nrepl-diskless-sync-delay 0\n${more}`);
  type Node = Awaited<ReturnType<typeof node>>;
  const caughtUp = ({ client }: Node) => expect.poll(() => client.info()).toContain("master_link_status:up");
  const url = ({ port }: Node, query = "") =>
    `${tls ? "rediss" : "redis"}://:${encodeURIComponent(PASSWORD)}@${tls ? "localhost" : "127.0.0.1"}:${port}${query}`;

  /** Masters with equal shares of the slots. */
  async function cluster(size: number, { replicaFor = "" } = {}) {
    const settings = `cluster-enabled yes\ncluster-announce-ip 127.0.0.1\ncluster-node-timeout ${SILENCE_MS}
      cluster-replica-validity-factor 0`;
    const nodes = await Promise.all(Array.from({ length: size + (replicaFor ? 1 : 0) }, () => node(settings)));
    const share = Math.ceil(16_384 / size);
    for (const [at, { client, port }] of nodes.entries()) {
      await client.cluster("SET-CONFIG-EPOCH", at + 1);
      if (at < size) await client.cluster("ADDSLOTSRANGE", at * share, Math.min(16_384, (at + 1) * share) - 1);
      const [, bus] = await client.config("GET", "cluster-port");
      for (const other of nodes.slice(0, at)) await other.client.call("CLUSTER", "MEET", "127.0.0.1", port, bus);
    }
    for (const { client } of nodes) await expect.poll(() => client.cluster("INFO")).toContain("cluster_state:ok");
    const master = nodes[Math.floor((await nodes[0].client.cluster("KEYSLOT", replicaFor)) / share)];
    if (replicaFor) {
      const id = await master.client.cluster("MYID");
      await expect.poll(() => nodes[size].client.cluster("REPLICATE", id)).toBe("OK");
      await caughtUp(nodes[size]);
      for (const { client } of nodes) await expect.poll(() => client.cluster("NODES")).toContain("slave");
    }
    return { nodes, master };
  }

  /** A master named `jobs`, its replica and one Sentinel. */
  async function sentinel() {
    const master = await node();
    const replica = await node(`replicaof 127.0.0.1 ${master.port}`);
    await caughtUp(replica);
    const watcher = await start(
      `sentinel monitor jobs 127.0.0.1 ${master.port} 1\nsentinel auth-pass jobs ${PASSWORD}
       sentinel down-after-milliseconds jobs ${SILENCE_MS}\nsentinel failover-timeout jobs 5000`,
      { sentinel: true, password: SENTINEL_PASSWORD },
    );
    await expect
      .poll(async () => String(await watcher.client.call("SENTINEL", "REPLICAS", "jobs")))
      .toContain("link-status,ok");
    return { master, replica, watcher };
  }
  return { node, cluster, sentinel, url, authority };
}
