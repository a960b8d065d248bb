import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 20;

/** Lets timers and sockets have their turn. From a socket's own callback, one immediate would come before either. */
export async function letOthersRun(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** As `map`, but acknowledgements and heartbeats get their turn while it goes on. */
export async function mapInSlices<Item, Value>(items: Iterable<Item>, map: (item: Item) => Value): Promise<Value[]> {
  const values: Value[] = [];
  let since = performance.now();
  for (const item of items) {
    values.push(map(item));
    if (performance.now() - since < SLICE_MS) continue;
    await letOthersRun();
    since = performance.now();
  }
  return values;
}
