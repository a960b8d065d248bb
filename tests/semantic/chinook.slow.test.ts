import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { modelChecks } from "../../src/semantic/model-checks.ts";
import { DATA, loadPublicDatabase } from "../support/public-data.ts";
import { CHINOOK_CASES } from "./support/chinook-cases.ts";
import { DIALECTS, type Engine, engineAt, fixture, modelOf, within } from "./support/engines.ts";

function sorted(rows: unknown[][]) {
  const key = (row: unknown[]) =>
    JSON.stringify(row.map((cell) => (typeof cell === "number" ? cell.toFixed(5) : cell)));
  return rows.toSorted((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)));
}

describe.skipIf(!DATA).each(DIALECTS)("Chinook on %s", (dialect) => {
  const model = modelOf(fixture(`chinook.${dialect}.model.yml`));
  let engine: Engine;
  beforeAll(async () => {
    if (dialect === "sqlite") {
      engine = await engineAt({ dialect, path: join(DATA ?? "", "chinook/chinook.sqlite") }, () => {});
      return;
    }
    const database = await loadPublicDatabase("chinook/chinook.postgres.sql");
    engine = await engineAt({ dialect, url: await database.readerUrl() }, () => database.drop());
  });
  afterAll(() => engine.close());

  it.each(CHINOOK_CASES)("matches written SQL for %s", async (_, spec, sql) => {
    // The SQLite edition spells invoice_id as InvoiceId.
    const gold = await engine.read(dialect === "sqlite" ? sql.replace(/(?<=[a-z])_(?=[a-z])/g, "") : sql);
    const expected = gold.rows.map((row) =>
      row.map((cell, at) => (cell !== null && gold.types[at] === "number" ? Number(cell) : cell)),
    );
    const rows = sorted((await engine.ask(model, spec)).rows);
    expect(expected.flat().some(Boolean)).toBe(true);
    expect(rows).toEqual(within(sorted(expected), rows));
  });

  it("passes every check of the model", async () => {
    for (const { what, sql, expect: wanted } of modelChecks(model, dialect)) {
      const { rows } = await engine.read(sql);
      expect(wanted === "runs" ? [] : rows, what).toEqual([]);
    }
  });
});
