import { LRUCache } from "lru-cache";

/** Forgets an entry after five minutes, and the least used when it is full. */
export function createCache<Value extends {}>(): LRUCache<string, Value> {
  return new LRUCache({ max: 5_000, ttl: 300_000 });
}
