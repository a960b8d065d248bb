import { afterAll, beforeAll, expect, it } from "vitest";
import { openSource } from "../../../src/sources/open-source.ts";
import { profileStatement } from "../../../src/sources/profile-table.ts";
import type { CatalogueTable, Source } from "../../../src/sources/source.ts";
import { createDatabase, type TestDatabase } from "../../support/postgres.ts";
import { valueOf, within } from "../../sources/support.ts";

let database: TestDatabase;
let source: Source;
let tables: Record<string, CatalogueTable>;

beforeAll(async () => {
  database = await createDatabase();
  await database.query(`
    CREATE TYPE state AS ENUM ('open', 'paid');
    CREATE DOMAIN price AS numeric(8, 2);
    CREATE SCHEMA sales;
    CREATE TABLE region (a int, b int, code text, PRIMARY KEY (b, a), UNIQUE (code) INCLUDE (a));
    CREATE UNIQUE INDEX ON region (a) WHERE b > 0;
    CREATE TABLE secret (id int PRIMARY KEY);
    CREATE TABLE staff (name text, salary int UNIQUE);
    CREATE TABLE sales."Order" ("user" int REFERENCES secret, x int, y int, state state NOT NULL, total price,
      extra json, spot point, tags text[], fee money, FOREIGN KEY (y, x) REFERENCES region (b, a));
    COMMENT ON TABLE sales."Order" IS 'One for each checkout';
    COMMENT ON COLUMN sales."Order".total IS 'In euros';
    CREATE TABLE event (day int) PARTITION BY RANGE (day);
    CREATE TABLE event_1 PARTITION OF event FOR VALUES FROM (0) TO (100);
    CREATE TABLE event_2 PARTITION OF event FOR VALUES FROM (100) TO (999);
    INSERT INTO event SELECT generate_series(1, 250);
    CREATE TABLE pg_payments (id int);
    CREATE VIEW recent AS TABLE event;
    CREATE SCHEMA closed;
    CREATE TABLE closed.ledger (id int);
    ANALYZE event, event_1, event_2;`);
  const url = await database.readerUrl();
  await database.query(
    `REVOKE SELECT ON secret, staff FROM $role; GRANT SELECT (name) ON staff TO $role;
     REVOKE USAGE ON SCHEMA closed FROM $role`.replaceAll("$role", new URL(url).username),
  );
  source = openSource({ name: "shop", location: { dialect: "postgres", url } });
  tables = Object.fromEntries(valueOf(await source.catalogue()).tables.map((table) => [table.reference, table]));
});
afterAll(async () => {
  await source.close();
  await database.drop();
});

it("lists what the role may read, named as a statement must name it", () => {
  expect(Object.keys(tables)).toEqual(["event", "public.pg_payments", "recent", "region", "staff", 'sales."Order"']);
  expect(tables.recent?.kind).toBe("view");
});

it("hides columns without a grant, and keys that would name them", () => {
  expect(tables.staff).toMatchObject({ columns: [{ name: "name" }], uniqueKeys: [] });
});

it("folds partitions into their parent's estimate", () => {
  expect(tables.event?.rowEstimate).toBe(250);
});

it("pairs composite keys in order, and leaves out one to an unreadable table", () => {
  expect(tables.region).toMatchObject({ primaryKey: ["b", "a"], uniqueKeys: [["code"]] });
  expect(tables['sales."Order"']?.foreignKeys).toEqual([
    { columns: ["y", "x"], references: { schema: "public", name: "region", columns: ["b", "a"] } },
  ]);
});

it("gives comments, enum labels, a domain's base type and the quoting of columns", () => {
  const order = tables['sales."Order"'];
  expect(order?.comment).toBe("One for each checkout");
  expect(order?.columns.slice(0, 5)).toMatchObject([
    { name: "user", reference: '"user"' },
    { nullable: true },
    {},
    { type: "state", labels: ["open", "paid"], nullable: false },
    { type: "numeric(8,2)", comment: "In euros" },
  ]);
});

it("can profile every table, whatever its types and grants", async () => {
  for (const table of Object.values(tables)) {
    const { sql, toResult } = profileStatement("postgres", table, "pattern");
    expect(toResult(valueOf(await source.read(sql, within()))).rows).toHaveLength(table.columns.length);
  }
});
