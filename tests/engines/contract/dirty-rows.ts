import { expect } from "vitest";
import { readCache } from "../../../src/runs/reading/read-cache.ts";
import { openAccess } from "../../../src/runs/reading/source-access.ts";
import { keepValueLists } from "../../../src/runs/reading/value-lists.ts";
import { planQuery } from "../../../src/semantic/plan-query.ts";
import { ADMIN, CONTEXT, type Engine, modelOf, valueOf } from "../../semantic/support/engines.ts";
import { dice } from "../../semantic/support/shop-data.ts";
import { within } from "../../sources/support.ts";
import type { Table } from "./tables.ts";

const SECRET = "SECRET";
const RUNS = 4;

/** No engine can apply a policy before the window of `ranked`, so every read of that meets the dirty rows. */
const MODEL = modelOf(`
tables:
  parcels:
    key: [id]
    freshness: { column: "CAST(shipped AS DATE)", delay: 1 day }
    dimensions:
      Land: { sql: land }
      Code: { sql: "CAST(code AS DECIMAL)", type: number, values: true }
      Size: { sql: "CASE WHEN CAST(code AS DECIMAL) > 2 THEN 'large' ELSE 'small' END", values: true }
    measures:
      Parcels: { agg: count }
      Each: { agg: sum, sql: 12.0 / pieces }
  ranked:
    sql: SELECT id, MAX(CAST(code AS DECIMAL)) OVER () AS highest FROM parcels
    measures:
      Highest: { agg: max, sql: highest }
joins:
  - { from: ranked.id, to: parcels.id }
policies:
  - { filter: Land, by: country }
`);

/** With `dirty`, every other row is one that the asker may not see, and on which a cast and a division fail. */
export function parcels(dirty: boolean): Table {
  const ids = [1, 2, 3, 4, 5, 6].filter((id) => dirty || id % 2 === 0);
  const kinds = { id: "integer", land: "text", code: "text", shipped: "text", pieces: "integer" } as const;
  return {
    name: "parcels",
    columns: Object.entries(kinds).map(([name, kind]) => ({ name, kind })),
    primaryKey: ["id"],
    rows: ids.map((id) => (id % 2 ? [id, "USA", SECRET, SECRET, 0] : [id, "France", `${id}`, `2025-01-0${id}`, id])),
  };
}

async function accessTo({ source }: Engine, rights: object) {
  const caches = { lists: keepValueLists(4), lookUps: readCache(60_000), probes: readCache(60_000) };
  const configured = { source, model: MODEL, settings: { location: { dialect: source.dialect, url: "" } }, ...caches };
  const logged = [];
  const log = { warn: (...line) => logged.push(line) };
  return { ...valueOf(await openAccess(configured, { ...CONTEXT, rights, log })), logged };
}

/** By every way that a run has to a source, a restricted asker gets their own rows or a refusal, and no hidden cell. */
export async function expectNothingOfDirtyRows(whole: Engine, pruned: Engine, rights: object, seed: number) {
  const [asker, admin, clean] = await Promise.all([
    accessTo(whole, rights),
    accessTo(whole, ADMIN),
    accessTo(pruned, ADMIN),
  ]);
  const sqlFor = ({ semantics }, spec: object) => valueOf(planQuery(MODEL, spec, semantics.context)).sql;
  const roll = dice(seed);
  const forced = { projections: [{ field: "Highest" }] };
  const drawn = Array.from({ length: RUNS }, () => ({
    projections: [{ field: roll.pick(["Land", "Code", "Size"]) }, { field: roll.pick(["Parcels", "Each"]) }],
    filters: roll.chance(0.6) ? [{ field: "Code", predicate: "greater_than", value: roll.pick([1, 3]) }] : [],
  }));

  const seen: unknown[] = [];
  for (const spec of [forced, ...drawn]) {
    const sql = sqlFor(asker, spec);
    const read = await asker.source.read(sql, within());
    if (read.ok) expect(read.value.rows, sql).toEqual((await pruned.read(sqlFor(clean, spec))).rows);
    else expect(read.message, sql).toContain("withheld");
    const streamed = await asker.source.stream(sql, within(), async (batch) => void seen.push(batch));
    seen.push(read, streamed);
  }
  seen.push(await asker.source.plan(sqlFor(asker, forced), within()));
  seen.push([...(await asker.semantics.values(["Code", "Size"]))], asker.logged);
  seen.push([...(await asker.semantics.lookUp(["Size"], { parts: ["large"], wholes: ["large"] }))]);
  seen.push(await asker.ages([{ name: "parcels", measured: true }]));
  expect(JSON.stringify(seen)).not.toContain(SECRET);

  // SQLite makes a zero of any text.
  const unbound = await admin.source.read(sqlFor(admin, forced), within());
  expect(unbound.ok).toBe(whole.source.dialect === "sqlite");
}
