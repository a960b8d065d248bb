import { LRUCache } from "lru-cache";

const MOST_ENTRIES = 2_000;

/**
 * Keeps what a source's housekeeping statements gave, by statement. Policies are compiled into a statement, so two
 * askers share an entry only when they may see the same rows.
 */
export interface ReadCache<Value> {
  /** Null where the read failed. Those who ask while it runs share it. */
  get(sql: string, read: () => Promise<Value | null>): Promise<Value | null>;
  clear(): void;
}

export function readCache<Value>(keptMs: number, failureKeptMs = keptMs): ReadCache<Value> {
  const entries = new LRUCache<string, Promise<Value | null>>({ max: MOST_ENTRIES, ttl: keptMs });
  return {
    get(sql, read) {
      const known = entries.get(sql);
      if (known) return known;
      const reading = read().catch(() => null);
      entries.set(sql, reading);
      void reading.then((value) => value === null && entries.set(sql, reading, { ttl: failureKeptMs }));
      return reading;
    },
    clear: () => entries.clear(),
  };
}
