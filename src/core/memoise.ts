import { LRUCache } from "lru-cache";

const MOST_TEXTS = 50_000;
const LONGEST_TEXT = 200;

/** Computes once for each object, and keeps the result no longer than the object lives. */
export function memoise<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, { readonly value: Value }>();
  return (key) => {
    const entry = known.get(key) ?? { value: compute(key) };
    known.set(key, entry);
    return entry.value;
  };
}

/** The same for words and names, of which it keeps those that were used last. */
export function memoiseText<Value extends object | string>(compute: (text: string) => Value): (text: string) => Value {
  const known = new LRUCache<string, Value>({ maxSize: MOST_TEXTS, sizeCalculation: () => 1 });
  return (text) => {
    const value = known.get(text) ?? compute(text);
    if (text.length <= LONGEST_TEXT) known.set(text, value);
    return value;
  };
}
