import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { locationOf } from "../../../src/config/source-url.ts";
import { planRisks } from "../../../src/kinds/hand-over/plan-risks.ts";
import { describeHidden } from "../../../src/sources/exclude/exclusion.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { CONTEXT, engineAt, modelOf } from "../../semantic/support/engines.ts";
import { explainChange } from "../../semantic/support/explain.ts";
import { open, valueOf, within } from "../../sources/support.ts";
import { makeCertificates } from "../../support/private-ca.ts";
import { isSkipped } from "../contract/contract.ts";
import { absent, clickHouse } from "./server.ts";
import { HONEST } from "./statements.ts";

const start = clickHouse(makeCertificates);

describe.skipIf(isSkipped({ absent }))(`ClickHouse${absent ? ` (${absent})` : ""}`, () => {
  let server: Awaited<ReturnType<typeof start>>;
  let data: Awaited<ReturnType<typeof server.load>>;
  beforeAll(async () => {
    server = await start();
    data = await server.load([
      "CREATE TABLE item (id Int32, note String, amount Int32, day Date) ORDER BY id COMMENT 'Things'",
      "INSERT INTO item VALUES (1, 'a', 5, '2025-01-01')",
      "CREATE TABLE hit (id UInt64, `order` Enum('new' = 1, 'it\\'s' = 2)) ORDER BY id AS SELECT number, 1 FROM numbers(300000)",
      "CREATE TABLE account (id Int32, balance Int64, seen DateTime('Asia/Tokyo')) ENGINE = ReplacingMergeTree ORDER BY id",
      "SYSTEM STOP MERGES account",
      "INSERT INTO account VALUES (1, 7, 0), (2, 9223372036854775807, '2025-04-01 06:30:00')",
      "INSERT INTO account VALUES (1, 9223372036854775807, '2025-04-01 07:30:00')",
      "CREATE VIEW most AS SELECT * EXCEPT (day) FROM item",
      "CREATE VIEW ids AS SELECT id FROM item",
      "CREATE TABLE merged AS item ENGINE = Merge(currentDatabase(), 'item')",
    ]);
  });
  const as = (user: string) => open(server.at(user, data.database));
  const rowsOf = async (sql: string, user = "writer") => valueOf(await as(user).read(sql, within()), sql).rows;

  it("runs every statement that the guard's test calls honest", async () => {
    const source = as("writer");
    for (const sql of HONEST) {
      const outcome = await source.read(sql.replace(" FINAL", ""), within());
      expect(outcome.ok || outcome.message, sql).toBe(true);
    }
  });

  it("gives null, not 0, for an unmatched join, a total of no rows and a rolled-up key", async () => {
    expect(await rowsOf("SELECT b.amount FROM item a LEFT JOIN item b ON b.id = a.amount")).toEqual([[null]]);
    expect(await rowsOf("SELECT sum(id), min(day), avg(id), count() FROM item WHERE id < 0")).toEqual([
      [null, null, null, 0],
    ]);
    expect(await rowsOf("SELECT id FROM item GROUP BY ROLLUP(id) ORDER BY id")).toEqual([[1], [null]]);
  });

  it("refuses a correlated subquery, which would lose rows", async () => {
    const sql = "SELECT id FROM item a WHERE EXISTS (SELECT 1 FROM hit WHERE hit.id = a.id)";
    expect(await as("writer").read(sql, within())).toMatchObject({ message: expect.stringMatching(/correlated/i) });
  });

  it("counts a replaced row once, adds past 64 bits, and takes a DateTime for an instant", async () => {
    const engine = await engineAt(data.location, () => {});
    onTestFinished(() => engine.close());
    const model = modelOf(`
      tables:
        account:
          dimensions: { Seen: { sql: seen, type: timestamp } }
          measures: { Balance: { agg: sum, sql: balance } }`);
    const total = await engine.ask(model, { projections: [{ field: "Balance" }] });
    expect(total.result.rows).toEqual([["18446744073709551614"]]);
    const hour = { field: "Seen", decorators: [{ type: "truncate", grain: "hour" }] };
    const hours = await engine.ask(model, { projections: [hour] }, { timeZone: "Europe/Berlin" });
    expect(hours.rows.flat().map(String).toSorted()).toEqual(["2025-03-31T23:00:00", "2025-04-01T00:00:00"]);
  });

  it("explains a change in a balance", async () => {
    const model = modelOf(`
      tables:
        stock:
          sql: SELECT toDate('2025-02-28') + number % 2 * 31 AS day, if(number < 2, 'a', 'b') AS shop, 5 + number AS units FROM numbers(4)
          time: Day
          dimensions: { Day: { sql: day, type: date }, Shop: { sql: shop } }
          measures: { Units: { agg: sum, sql: units, balance: closing } }`);
    const source = as("writer");
    const [input, context] = [
      { measure: "Units", period: "last_month" },
      { ...CONTEXT, dialect: "clickhouse" as const },
    ];
    const change = await explainChange(model, input, context, (sql) => source.read(sql, within()));
    expect(valueOf(change).totals).toMatchObject({ before: "12", after: "14" });
  });

  it("lets no profile cut a result", async () => {
    expect(await rowsOf("SELECT id FROM hit WHERE id < 8", "careless")).toHaveLength(8);
    expect(await as("careless").read("SELECT id FROM hit LIMIT 99", within())).toMatchObject({
      code: "DATABASE_ERROR",
    });
  });

  it("refuses a stream that fails after its first rows", async () => {
    let rows = 0;
    const outcome = await as("writer").stream(
      "SELECT throwIf(number = 400000, 'late') FROM numbers(500000)",
      within({ rows: 1e7, bytes: 1e9, timeoutMs: 50_000 }),
      async (batch) => void (rows += batch.rows.length),
    );
    expect(rows).toBeGreaterThan(0);
    expect(outcome).toMatchObject({ code: "DATABASE_ERROR", message: expect.stringContaining("late") });
  });

  it("stops a cancelled statement on the server, where it carries its run's id", async () => {
    const running = () => server.run("SELECT count() FROM system.processes WHERE query LIKE '/* footnote run=r-7 */%'");
    const stop = new AbortController();
    const options = { ...within({ timeoutMs: 600_000 }), signal: stop.signal, runId: "r-7" };
    const read = as("writer").read("SELECT sum(sqrt(number)) FROM numbers(1e13)", options);
    await expect.poll(running).toBe("1");
    stop.abort();
    expect(await read).toMatchObject({ code: "CANCELLED" });
    await expect.poll(running).toBe("0");
  });

  it("refuses a user that can reach files or cannot take its settings, and says how to make another", async () => {
    for (const [user, cause] of Object.entries({ default: "granted ALL", files: "granted ", frozen: "readonly=1" })) {
      const refusal = await as(user).read("SELECT 1", within());
      expect(refusal).toMatchObject({ code: "SOURCE_UNSAFE", message: expect.stringContaining(cause) });
      const statements = refusal.message.split("\n\n")[1].split("\n");
      for (const sql of statements)
        expect(await server.run(`SELECT formatQuerySingleLine($$${sql}$$)`)).toContain("footnote_reader");
    }
    expect(await rowsOf("SELECT sum(id) FROM item WHERE id < 0", "reader")).toEqual([[null]]);
  });

  it("names the cause of a failed connection, and never the password", async () => {
    const { url } = data.location;
    const secure = `clickhouse://writer:p%40ss%2Fword@localhost:${server.securePort}/${data.database}`;
    const read = (address: string) => open(locationOf(address, server.folder)).read("SELECT 1", within());
    expect(await read(`${secure}?sslrootcert=ca.pem`)).toMatchObject({ ok: true });
    for (const [address, remedy] of [
      [url.replace("word", "word2"), "user and password"],
      [`${url}_none`, "database name"],
      [`${url}?ssl=true`, "secure=true"],
      [`${url}?secure=true`, "HTTPS port"],
      [`${secure}?secure=true`, "Set sslrootcert"],
      [`${secure}?sslrootcert=other-ca.pem`, "Set sslrootcert"],
      [`${secure.replace("localhost", "127.0.0.1")}?sslrootcert=ca.pem`, "certificate lists"],
    ]) {
      const refusal = await read(address);
      expect(refusal, address).toMatchObject({ code: "SOURCE_UNAVAILABLE", message: expect.stringContaining(remedy) });
      expect(refusal.message).not.toMatch(/ss.{1,3}word\b(?<!password)/);
    }
  });

  it("lists labels, comments and the sorting key, which is no unique key", async () => {
    const { tables } = valueOf(await as("writer").catalogue());
    expect(tables.find(({ name }) => name === "item")).toMatchObject({ comment: "Things", primaryKey: [] });
    expect(tables.find(({ name }) => name === "hit")).toMatchObject({
      rowEstimate: 300_000,
      indexes: [{ columns: ["id"] }],
      columns: [{ nullable: false }, { reference: '"order"', labels: ["new", "it's"] }],
    });
  });

  it("holds back a large scan and a product, but not a narrow read or a small join", async () => {
    const source = as("writer");
    const catalogue = valueOf(await source.catalogue());
    const risks = async (sql: string) =>
      planRisks("clickhouse", valueOf(await source.plan(sql, within())), catalogue).map(({ code }) => code);
    expect(await risks("SELECT a.note, count() FROM item a JOIN item b USING id GROUP BY 1 ORDER BY 2")).toEqual([]);
    expect(await risks("SELECT * FROM hit WHERE id = 7")).toEqual([]);
    expect(await risks("SELECT * FROM hit")).toEqual(["FULL_SCAN"]);
    expect(await risks("SELECT * FROM item a, item b")).toEqual(["UNKNOWN_STEP"]);
  });

  it("gives the readings that need no log", async () => {
    const source = as("writer");
    for (const kind of ["sessions", "table-stats", "index-stats", "storage", "health"] as const)
      expect(valueOf(await source.reading(kind, within())), kind).toMatchObject({ available: true });
  });

  it("hides what shows an excluded column, and writes the revocation", async () => {
    const source = openSource({ name: "db", location: data.location, exclude: ["item.note"] });
    onTestFinished(() => source.close());
    const { hidden, exposed, survey } = valueOf(await source.exclusion());
    expect(hidden.map((each) => describeHidden(each).split(/\W/)[0]).toSorted()).toEqual(["item", "merged", "most"]);
    expect(survey.mend(exposed, hidden)).toContain(`REVOKE SELECT(note) ON ${data.database}.item FROM writer;`);
  });
});
