import { afterAll, beforeAll } from "vitest";
import { engineAt } from "../../semantic/support/engines.ts";
import type { Adapter, Loaded } from "./adapter.ts";
import type { Table } from "./tables.ts";

export const ENDLESS = 1e12;

/** The address of a database that lasts for the enclosing `describe`. */
export function loadedFor(adapter: Adapter, tables: () => Table[]) {
  let loaded: Loaded;
  beforeAll(async () => {
    loaded = await adapter.load(tables());
  });
  afterAll(() => loaded?.drop());
  return () => loaded.location;
}

export async function engineOver(adapter: Adapter, tables: readonly Table[]) {
  const loaded = await adapter.load(tables);
  return engineAt(loaded.location, () => loaded.drop());
}
