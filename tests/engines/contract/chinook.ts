import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { NO_RIGHTS } from "../../../src/access/rights.ts";
import { ENGINES } from "../../../src/engines/engines.ts";
import { keyCheckSql } from "../../../src/semantic/key-checks.ts";
import { modelChecks } from "../../../src/semantic/model-checks.ts";
import { CHINOOK_CASES } from "../../semantic/support/chinook-cases.ts";
import { type Engine, fixture, modelOf, within } from "../../semantic/support/engines.ts";
import { Database } from "../../sources/support.ts";
import { DATA } from "../../support/public-data.ts";
import type { Adapter } from "./adapter.ts";
import { engineOver } from "./loaded.ts";
import { tablesIn } from "./tables.ts";

function sorted(rows: unknown[][]) {
  const key = (row: unknown[]) =>
    JSON.stringify(row.map((cell) => (typeof cell === "number" ? cell.toFixed(5) : cell)));
  return rows.toSorted((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)));
}

/** Every engine is held to the same answers: those of written SQL, run by SQLite itself on the published file. */
export function chinook(adapter: Adapter): void {
  const fullName = ["first_name", "' '", "last_name"];
  const model = modelOf(
    fixture("chinook.postgres.model.yml").replace(fullName.join(" || "), ENGINES[adapter.dialect].sql.concat(fullName)),
  );
  let published: InstanceType<typeof Database>;
  let engine: Engine;
  beforeAll(async () => {
    published = new Database(join(DATA ?? "", "chinook/chinook.sqlite"), { readonly: true });
    engine = await engineOver(adapter, tablesIn(published));
  });
  afterAll(() => (published.close(), engine.close()));

  it.each(CHINOOK_CASES)("matches written SQL for %s", async (_, spec, sql) => {
    // The file spells invoice_id as InvoiceId.
    const gold = published.prepare(sql.replace(/(?<=[a-z])_(?=[a-z])/g, ""));
    const expected = gold.raw().all() as unknown[][];
    const { rows, planned } = await engine.ask(model, spec);
    expect(expected.flat().some(Boolean)).toBe(true);
    expect(sorted(rows), planned.sql).toEqual(within(sorted(expected), sorted(rows)));
  });

  it("tells a key that repeats from one that does not", async () => {
    const context = { dialect: adapter.dialect, rights: NO_RIGHTS, now: new Date(), timeZone: "UTC" };
    const [{ from, to, columns }] = model.joins;
    const check = async (table: string, column) =>
      (await engine.read(keyCheckSql(model, { table, columns: [column] }, context))).rows;
    expect(await check(to.name, columns[0].to)).toEqual([["unique"]]);
    expect(await check(from.name, columns[0].from)).toEqual([["repeated"]]);
  });

  it("passes every check of the model", async () => {
    for (const { what, sql, expect: wanted } of modelChecks(model, adapter.dialect)) {
      const { rows } = await engine.read(sql);
      expect(wanted === "runs" ? [] : rows, what).toEqual([]);
    }
  });
}
