import { Cluster, Redis } from "ioredis";
import { SetupError } from "../core/setup-error.ts";
import { messageOf } from "../core/text.ts";
import type { Backend } from "./backend.ts";
import { bullmq } from "./library.ts";
import { parseRedisUrl, type RedisAddress, type RedisNode } from "./redis-address.ts";
import { within } from "./within.ts";

const CONNECT_MS = 5_000;
/** How soon a failover is noticed where the old master fell silent, and so closed no connection. */
const SLOTS_REFRESH_MS = 2_000;
/** Longer than the ten seconds for which a worker may block. A node that is silent for this long is connected to afresh. */
const SILENCE_MS = 12_000;
const retryStrategy = (attempt: number) => Math.min(attempt * 100, 1_000);

const CONNECTION = { connectTimeout: CONNECT_MS, socketTimeout: SILENCE_MS, disconnectTimeout: 100 };
const PRODUCER = { lazyConnect: true, enableOfflineQueue: false, maxRetriesPerRequest: 0 };
const CONSUMER = { maxRetriesPerRequest: null };
type Role = typeof PRODUCER | typeof CONSUMER;

const REMEDIES: readonly [RegExp, string][] = [
  [/unknown command.*eval/i, "If it is a Sentinel, add ?sentinel=MASTER_NAME to FOOTNOTE_REDIS_URL."],
  [/READONLY/, "Point FOOTNOTE_REDIS_URL at the master, or at its Sentinels with ?sentinel=MASTER_NAME."],
  [/NOPERM/, "Let the user in FOOTNOTE_REDIS_URL run scripts and write the keys footnote:*."],
  [/cluster mode/, "A cluster has only database 0, so take the number out of FOOTNOTE_REDIS_URL."],
  [/certificate/, "Check the host in FOOTNOTE_REDIS_URL. Name a private authority's file in NODE_EXTRA_CA_CERTS."],
  [/sentinels.*closed/, "Check the Sentinels' addresses in FOOTNOTE_REDIS_URL and, for TLS, NODE_EXTRA_CA_CERTS."],
  [/sentinels/, "Check ?sentinel=MASTER_NAME and sentinelPassword= in FOOTNOTE_REDIS_URL."],
  [/slots cache|startup nodes/, "Every node that the cluster at FOOTNOTE_REDIS_URL announces must be reachable."],
];

/** One Redis, the master that Sentinels name, or the cluster that the URL's host turns out to belong to. */
export async function openRedis(url: string, namespace: string, onError: (error: Error) => void): Promise<Backend> {
  const address = parseRedisUrl(url);
  const { kind, clientFor } = await discover(address);
  const producer = clientFor(PRODUCER);
  await connect(producer).catch((error: unknown) => Promise.reject(unusable(address, error)));
  const consumer = clientFor(CONSUMER);
  for (const client of [producer, consumer]) client.setMaxListeners(0).on("error", onError);

  // Braces keep the keys in one slot, as a cluster's scripts need. Elsewhere they would orphan what earlier releases queued.
  const prefix = producer.isCluster ? `footnote:{${namespace}}` : `footnote:${namespace}`;
  return {
    kind,
    producer: { connection: producer, prefix },
    consumer: { connection: consumer, prefix },
    factory: bullmq.createRedisBackend,
    assertConnected() {
      if (producer.status !== "ready") throw new Error("The queue's Redis is not connected.");
    },
    // With a key, so that in a cluster it is the node with the jobs that answers.
    ping: () => producer.exists(prefix),
    close() {
      producer.disconnect();
      consumer.disconnect();
      return Promise.resolve();
    },
  };
}

interface Deployment {
  readonly kind: string;
  readonly clientFor: (role: Role) => Redis | Cluster;
}

/** Learns what it is from the first node that answers. */
async function discover(address: RedisAddress): Promise<Deployment> {
  const failures: unknown[] = [];
  for (const node of address.sentinel ? address.nodes.slice(0, 1) : address.nodes) {
    const client = clientOf(address, node, PRODUCER);
    try {
      await connect(client);
      const members = await within(CONNECT_MS, clusterMembers(client));
      if (members) {
        // The node that was named may be the one that is lost later.
        const whole = { ...address, nodes: [...address.nodes, ...members] };
        return { kind: "Redis Cluster", clientFor: (role) => clusterOf(whole, client.options, role) };
      }
      const kind = address.sentinel ? "Redis, through Sentinel" : "Redis";
      return { kind, clientFor: (role) => clientOf(address, node, role) };
    } catch (error) {
      failures.push(error);
    } finally {
      client.disconnect();
    }
  }
  throw unusable(address, failures[0]);
}

/** Tries what every job needs, a script that writes to two keys. Null where that works, and so there is no cluster. */
async function clusterMembers(client: Redis): Promise<RedisNode[] | null> {
  try {
    await client.eval("return redis.call('del', unpack(KEYS))", 2, "footnote:a", "footnote:b");
    return null;
  } catch (error) {
    if (!messageOf(error).startsWith("CROSSSLOT")) throw error;
  }
  const holders = (await client.cluster("SLOTS")).flatMap(([, , ...nodes]) => nodes);
  return holders.flatMap(([host, port]) => (host ? [{ host, port }] : []));
}

function clientOf({ url, nodes, tls, sentinel }: RedisAddress, { host, port }: RedisNode, role: Role): Redis {
  const located = Object.assign(new URL(url), { host: `${host.includes(":") ? `[${host}]` : host}:${port}` });
  return new Redis(located.href, {
    ...CONNECTION,
    ...role,
    tls,
    retryStrategy,
    // A master that was demoted keeps its connections open.
    reconnectOnError: ({ message }) => message.includes("READONLY"),
    ...(sentinel && {
      ...sentinel,
      sentinels: [...nodes],
      sentinelRetryStrategy: retryStrategy,
      sentinelCommandTimeout: 1_000,
      failoverDetector: true,
      enableTLSForSentinelMode: tls !== undefined,
      sentinelTLS: tls,
    }),
  });
}

function clusterOf({ nodes, tls }: RedisAddress, { username, password, family }: Redis["options"], role: Role) {
  const { maxRetriesPerRequest, ...ofCluster } = role;
  return new Cluster([...nodes], {
    ...ofCluster,
    clusterRetryStrategy: retryStrategy,
    slotsRefreshInterval: SLOTS_REFRESH_MS,
    // The check asks any one node, which may be the silent one.
    enableReadyCheck: false,
    // Names are kept, since a hosted cluster's addresses change.
    dnsLookup: (name, found) => found(null, name),
    redisOptions: { ...CONNECTION, maxRetriesPerRequest, username, password, family, tls },
  });
}

async function connect(client: Redis | Cluster): Promise<void> {
  // connect() rejects with a bare "Connection is closed", and not at all for a database that does not exist.
  const failed = new Promise<never>((_, reject) => client.on("error", reject));
  try {
    await within(CONNECT_MS, Promise.race([failed, client.connect()]));
  } catch (error) {
    client.disconnect();
    throw error;
  }
}

function unusable({ nodes }: RedisAddress, error: unknown): SetupError {
  const cause = messageOf(error).replace(/ Retrying from scratch after \d+ms\.|,? (with args|script:).*/gs, "");
  const remedy =
    REMEDIES.find(([sign]) => sign.test(cause))?.[1] ??
    "Check FOOTNOTE_REDIS_URL, or unset it to keep the queue in the ledger's database.";
  const places = nodes.map(({ host, port }) => `${host}:${port}`).join(", ");
  return new SetupError(`Cannot use the Redis at ${places} (${cause}). ${remedy}`);
}
