import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import type { Session } from "./session.ts";

interface Prefix {
  readonly system: string;
  readonly tools: readonly { readonly name: string }[];
}

/** A prefix's time of use is recorded only to the hour. */
export const WAS_USED_LATELY = "used_at > now() - interval '1 hour'";

const hashed = new LRUCache<string, Pick<Prefix, "tools"> & { readonly hash: string }>({ max: 100, ttl: 3_600_000 });

/** Every question on a source has the same prefix, and comparing it with the last costs far less than hashing it. */
function hashOf(prefix: Prefix): string {
  const key = prefix.tools.map(({ name }) => name).join() + prefix.system;
  const known = hashed.get(key);
  if (known && isDeepStrictEqual(known.tools, prefix.tools)) return known.hash;
  const hash = createHash("sha256").update(JSON.stringify(prefix)).digest("hex");
  hashed.set(key, { tools: prefix.tools, hash });
  return hash;
}

/** Stores a prompt prefix once, however many runs share it, and returns its hash. Those in `stored` were just seen there. */
export async function storePrefix(session: Session, prefix: Prefix, stored: readonly string[] = []): Promise<string> {
  const hash = hashOf(prefix);
  if (stored.includes(hash)) return hash;
  const recent = await session.query(`select from footnote.prefixes where hash = $1 and ${WAS_USED_LATELY}`, [hash]);
  if (recent.length > 0) return hash;
  await session.query(
    "insert into footnote.prefixes (hash, body) values ($1, $2) on conflict (hash) do update set used_at = now()",
    [hash, JSON.stringify(prefix)],
  );
  return hash;
}

export async function loadPrefix<Body extends Prefix>(session: Session, hash: string): Promise<Body> {
  const [row] = await session.query<{ body: Body }>("select body from footnote.prefixes where hash = $1", [hash]);
  if (!row) throw new Error(`The ledger has no prompt prefix ${hash}.`);
  return row.body;
}
