import { checkServerIdentity, type ConnectionOptions } from "node:tls";
import { SetupError } from "../core/setup-error.ts";

const PORTS = { redis: 6379, sentinel: 26379 };

export interface RedisNode {
  readonly host: string;
  readonly port: number;
}

/** What FOOTNOTE_REDIS_URL says beyond what the driver reads from it. */
export interface RedisAddress {
  readonly url: string;
  /** The URL's own host, then each `node=`: nodes of a cluster, or Sentinels. */
  readonly nodes: readonly RedisNode[];
  readonly tls?: ConnectionOptions;
  readonly sentinel?: { readonly name: string; readonly sentinelUsername?: string; readonly sentinelPassword?: string };
}

export function parseRedisUrl(text: string): RedisAddress {
  const url = new URL(text);
  // A plus sign is far likelier to be part of a password than to stand for a space.
  const query = new URLSearchParams(url.search.replaceAll("+", "%2B"));
  const name = query.get("sentinel");
  const nodeAt = (address: string) => nodeOf(address, name === null ? PORTS.redis : PORTS.sentinel);
  const first = nodeAt(url.host);
  const sentinel = name && {
    name,
    sentinelUsername: query.get("sentinelUsername") ?? undefined,
    sentinelPassword: query.get("sentinelPassword") ?? undefined,
  };
  // The driver would read these too, and what it reads from a URL wins over what it is given.
  for (const key of ["sentinelUsername", "sentinelPassword"]) url.searchParams.delete(key);
  return {
    url: url.href,
    nodes: [first, ...query.getAll("node").map(nodeAt)],
    ...(url.protocol === "rediss:" && { tls: tlsFor(first.host) }),
    ...(sentinel && { sentinel }),
  };
}

function nodeOf(address: string, defaultPort: number): RedisNode {
  const url = URL.canParse(`redis://${address}`) ? new URL(`redis://${address}`) : null;
  if (url?.host !== address || !address)
    throw new SetupError("In FOOTNOTE_REDIS_URL, each node= takes one HOST:PORT, as in ?node=b:6379&node=c:6379.");
  return { host: url.hostname.replace(/^\[(.*)\]$/, "$1"), port: Number(url.port || defaultPort) };
}

/** Clusters and Sentinels usually point to a node by its IP address, which its certificate does not name. */
function tlsFor(named: string): ConnectionOptions {
  return {
    checkServerIdentity: (host, certificate) =>
      checkServerIdentity(named, certificate) && checkServerIdentity(host, certificate),
  };
}
