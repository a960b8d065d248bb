import { DateTime } from "luxon";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { WALL } from "../../src/core/wall-time.ts";
import { ENGINES } from "../../src/engines/engines.ts";
import { fanOutsIn } from "../../src/sources/fan-out.ts";
import { open, valueOf, within } from "../sources/support.ts";
import { workingFolder } from "../support/warehouses/working-folder.ts";
import { startBigQuery } from "../support/warehouses/bigquery.ts";
import { startSnowflake } from "../support/warehouses/snowflake.ts";
import { tablesOf } from "./contract/tables.ts";

const SHOP = `
  CREATE TABLE customers (id integer PRIMARY KEY, name text, country text, "group" text);
  INSERT INTO customers VALUES (1, 'Ann', 'Peru', 'retail'), (2, 'Bo', 'Chile', 'trade'), (3, 'Cy', 'Peru', 'trade');
  CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer, placed_at timestamp, total numeric);
  INSERT INTO orders VALUES (1, 1, '2025-01-05 10:00:00', 10.25), (2, 2, '2025-02-05 10:00:00', 20.5), (3, 1, '2025-02-06 10:00:00', 1)`;

describe.each([
  ["BigQuery", startBigQuery, "timestamp"],
  ["Snowflake", startSnowflake, "timestamp_ltz"],
])("%s", (engine, start, instantType) => {
  let server, location;
  beforeAll(async () => {
    server = await start();
    ({ location } = await server.load(tablesOf(SHOP)));
  });
  afterAll(() => server.close());

  it("is drafted by init, passes doctor and answers a spec", { timeout: 300_000 }, async () => {
    const { footnote } = await workingFolder();
    const init = await footnote(["init", "--db", location.url, "--name", "shop"]);
    expect(init.status, init.stderr).toBe(0);
    const doctor = await footnote(["doctor"]);
    expect(doctor.stdout).toContain(`${engine}, a preview`);
    expect(doctor.status, doctor.stdout).toBe(0);
    expect(server.errors).toEqual([]);
    const spec = { projections: [{ field: "Customer Group" }, { field: "Revenue", order_by: "desc" }] };
    const query = await footnote(["query", "--json", "-"], JSON.stringify(spec));
    expect(JSON.parse(query.stdout).rows.map(([group, sum]) => [group, Number(sum)])).toEqual([
      ["trade", 20.5],
      ["retail", 11.25],
    ]);
  });

  it("places an instant in the asker's day, whether or not its type is known", async () => {
    const { sql: writer } = ENGINES[location.dialect];
    const midnight = DateTime.fromISO("2025-03-31", WALL);
    const zones = { timeZone: "Europe/Berlin", sourceTimeZone: "America/New_York", now: midnight, define: String };
    for (const physical of [instantType, null]) {
      const at = (utc: string, type = "timestamp") => ({
        sql: `CAST('2025-03-30 ${utc}+00:00' AS ${instantType})`,
        physical,
        type,
      });
      const columns = ["21:59:59", "22:00:00"].flatMap((utc) => [
        ...["timestamp", "date"].map((type) => writer.local(at(utc, type), zones, { from: null, to: null })),
        ...writer.bound(at(utc), ">=", midnight, zones),
      ]);
      const read = await open(location).read(`SELECT ${columns.join(", ")}`, { ...within(), timeZone: zones.timeZone });
      expect(valueOf(read).rows).toEqual([
        ["2025-03-30T23:59:59", "2025-03-30", false, "2025-03-31T00:00:00", "2025-03-31", true],
      ]);
    }
  });

  it("does not let a declared key rule out fan-out", async () => {
    const catalogue = valueOf(await open(location).catalogue());
    const warnings = async (select: string, customers = "customers") => {
      const sql = `SELECT ${select} FROM orders o JOIN ${customers} c ON c.id = o.customer_id`;
      return (await fanOutsIn(catalogue, sql)).map(({ warning }) => warning.toLowerCase());
    };
    expect(await warnings("SUM(o.total)")).toEqual([
      `the figures are right only if no key of customers repeats, which ${engine.toLowerCase()} does not enforce.`,
    ]);
    expect(await warnings("SUM(o.total)", "(SELECT id FROM customers GROUP BY id)")).toEqual([]);
    expect(await warnings("COUNT(c.id)")).toEqual([expect.stringContaining("count of customers may be too high")]);
  });
});
