import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { ENGINES } from "../../../src/engines/engines.ts";
import { open, valueOf, within } from "../../sources/support.ts";
import type { Adapter } from "./adapter.ts";
import { loadedFor } from "./loaded.ts";
import { tablesOf } from "./tables.ts";

export const roomy = (limits = {}) => within({ rows: 1e6, bytes: 1e9, ...limits });
export const ignore = async () => {};

export async function collect(source, sql, options = roomy()) {
  const batches = [];
  const outcome = await source.stream(sql, options, async (batch) => void batches.push(batch));
  return { outcome, batches, rows: batches.flatMap((batch) => batch.rows) };
}

/** A stream whose sink holds its first batch until it is released. */
export async function stalled(source, sql, options = roomy()) {
  const held = { calls: 0, release: () => {} };
  const released = new Promise<void>((resolve) => (held.release = resolve));
  const outcome = source.stream(sql, options, () => (held.calls++, released));
  await expect.poll(() => held.calls).toBe(1);
  return Object.assign(held, { outcome });
}

export function streams(adapter: Adapter): void {
  const location = loadedFor(adapter, () => tablesOf("CREATE TABLE item (id integer)"));
  const shop = () => open(location());
  const wide = (rows) => `SELECT i, '${"x".repeat(1_000)}' AS filler FROM (${adapter.series(rows)}) AS s`;

  it("gives the cells of a read, in batches", async () => {
    const source = shop();
    const sql = `${wide(2_500)} ORDER BY i`;
    const { outcome, batches, rows } = await collect(source, sql);
    expect(valueOf(outcome)).toEqual({ rowCount: 2_500 });
    expect(batches.length).toBeGreaterThan(1);
    expect(rows).toEqual(valueOf(await source.read(sql, roomy())).rows);
  });

  it("names the columns of an empty result", async () => {
    const { batches } = await collect(shop(), "SELECT id FROM item WHERE id < 0");
    expect(batches).toEqual([{ columns: [ENGINES[adapter.dialect].sql.fold("id")], types: ["number"], rows: [] }]);
  });

  it("is refused past a limit, and not at it", async () => {
    const source = shop();
    const within2500 = (limits) => source.stream(wide(2_500), roomy(limits), ignore);
    expect(await within2500({ rows: 2_499 })).toMatchObject({ code: "TOO_MANY_ROWS" });
    expect(await within2500({ bytes: 2_000_000 })).toMatchObject({ code: "RESULT_TOO_LARGE" });
    expect(valueOf(await within2500({ rows: 2_500 }))).toEqual({ rowCount: 2_500 });
  });

  it("stops when it is aborted, and calls the sink no more", async () => {
    const stop = new AbortController();
    const stream = await stalled(shop(), wide(2_500), { ...roomy(), signal: stop.signal });
    stop.abort();
    stream.release();
    expect([await stream.outcome, stream.calls]).toMatchObject([{ code: "CANCELLED" }, 1]);
  });

  it("counts a slow sink against the time limit", async () => {
    const outcome = await shop().stream(wide(2_500), roomy({ timeoutMs: 300 }), () => sleep(200));
    expect(outcome).toMatchObject({ code: "STATEMENT_TIMEOUT" });
  });

  it.each([1, 2_500])("throws what the sink throws for %i rows, and serves on", async (rows) => {
    const source = shop();
    await expect(source.stream(wide(rows), roomy(), () => Promise.reject(new Error("full")))).rejects.toThrow("full");
    expect((await collect(source, "SELECT 1")).rows).toEqual([[1]]);
  });

  it("leaves room for reads while many streams are stuck", async () => {
    const source = shop();
    let release;
    const released = new Promise((resolve) => (release = resolve));
    let calls = 0;
    const streams = Array.from({ length: 9 }, () => source.stream(wide(500), roomy(), () => (calls++, released)));
    await expect.poll(() => calls).toBe(2);
    expect(valueOf(await source.read("SELECT 1", within())).rows).toEqual([[1]]);
    expect(calls).toBe(2);
    release();
    expect((await Promise.all(streams)).map((outcome) => valueOf(outcome).rowCount)).toEqual(Array(9).fill(500));
  });
}
