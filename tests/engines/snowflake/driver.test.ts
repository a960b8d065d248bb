import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { locationOf, secretsIn } from "../../../src/config/source-url.ts";
import { toResultSet } from "../../../src/engines/snowflake/cells.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { open, valueOf, within } from "../../sources/support.ts";
import { PASSPHRASE, startSnowflake, TOKEN } from "../../support/warehouses/snowflake.ts";
import { tablesOf } from "../contract/tables.ts";

const SHOP = `CREATE TABLE item (id integer, part integer, PRIMARY KEY (id, part)); INSERT INTO item VALUES (1, 2);
  CREATE TABLE sale (item_id integer, item_part integer)`;

let server, location, base;
beforeAll(async () => {
  server = await startSnowflake();
  ({ location, base } = await server.load(tablesOf(SHOP)));
});
afterAll(() => server.close());

const last = () => [...server.statements.values()].at(-1);
const withKeys = (keys: string) => open(locationOf(`${base}&${keys}`, "/"));
const readBy = (keys: string) => withKeys(keys).read("SELECT id FROM item", within());

function setUp(changes: object): void {
  const before = { ...server.account };
  Object.assign(server.account, changes);
  onTestFinished(() => void Object.assign(server.account, before));
}

describe("an address", () => {
  it.each([
    "acct",
    "acct/db?password=x",
    "acct/db?key=k.p8",
    "acct/db?token=a&oauthToken=b",
    "acct/db?endpoint=http://example.com",
  ])("is malformed as snowflake://%s", (rest) => expect(locationOf(`snowflake://${rest}`, "/")).toBeUndefined());

  it("has its token and passphrase masked, as written and as meant", () => {
    expect(secretsIn(locationOf("snowflake://a/d?token=ab%2Fcd", "/"))).toEqual(["ab%2Fcd", "ab/cd"]);
    expect(secretsIn(locationOf("snowflake://a/d?user=u&key=k&passphrase=hush", "/"))).toEqual(["hush"]);
  });
});

describe("logging in", () => {
  it("takes a locked key, an access token or an OAuth token", async () => {
    const locked = `user=footnote&key=${server.lockedKey}&passphrase=${PASSPHRASE}`;
    for (const keys of [locked, `token=${TOKEN}`, `oauthToken=oauth-${TOKEN}`])
      expect(valueOf(await readBy(`warehouse=small&${keys}`)).rows).toEqual([[1]]);
  });

  it("says what is missing or wrong, and quotes no secret", async () => {
    for (const [keys, message] of [
      ["warehouse=small", /no log-in\. Add user=/],
      ["token=hush", /Check the user and its key or token/],
      [`user=footnote&key=${server.lockedKey}&passphrase=hush`, /its key could not be used/],
      [`user=other&key=${server.lockedKey}&passphrase=${PASSPHRASE}`, /JWT token is invalid/],
      [`token=${TOKEN}`, /Set warehouse in the source's URL/],
    ]) {
      const refusal = await readBy(keys);
      expect(refusal).toMatchObject({ code: "SOURCE_UNAVAILABLE", message: expect.stringMatching(message) });
      expect(refusal.message).not.toMatch(/hush|s3cret|sesame/);
    }
  });
});

describe("a role that can write", () => {
  const LOADER = [["INSERT", "TABLE", "SHOP1.PUBLIC.ITEM"]];
  it.each([
    ["itself", { grants: { READER: LOADER } }],
    ["through a role", { grants: { READER: [["USAGE", "ROLE", "LOADER"]], LOADER } }],
    ["through a database role", { grants: { READER: [["USAGE", "DATABASE_ROLE", "SHOP1.W"]], "SHOP1.W": LOADER } }],
    ["through PUBLIC", { grants: { READER: [], PUBLIC: LOADER } }],
    ["as a secondary role", { grants: { READER: [], LOADER }, secondaryRoles: ["LOADER"] }],
  ])("%s is refused, with the SQL for one that cannot", async (_how, account) => {
    setUp(account);
    const source = open(location);
    const message = expect.stringMatching(
      /has INSERT on SHOP1\.PUBLIC\.ITEM.*\n\nCREATE ROLE .* FUTURE TABLES IN DATABASE SHOP1 /s,
    );
    for (const outcome of [
      await source.catalogue(),
      await source.read("SELECT 1", within()),
      await source.plan("SELECT 1", within()),
    ])
      expect(outcome).toMatchObject({ code: "SOURCE_UNSAFE", message });
  });

  it("is noticed when the catalogue is next read", async () => {
    const source = open(location);
    valueOf(await source.catalogue());
    setUp({ grants: { READER: LOADER } });
    source.forgetCatalogue();
    expect([await source.catalogue(), await source.read("SELECT 1", within())]).toMatchObject([
      { ok: false },
      { ok: false },
    ]);
  });
});

describe("a statement", () => {
  it("carries its run's id and its limits", async () => {
    valueOf(await open(location).read("SELECT 1", { ...within({ timeoutMs: 30_500 }), runId: "run_1" }));
    expect(last().request).toMatchObject({
      timeout: 31,
      parameters: { query_tag: "footnote run_1", multi_statement_count: "1", rows_per_resultset: 5_001 },
    });
  });

  it("runs once when a reply is lost and the service is busy", async () => {
    server.faults.push({ on: /SELECT 77/, with: "lose" }, { on: /^GET/, with: [429, {}] });
    expect(valueOf(await open(location).read("SELECT 77", within())).rows).toEqual([[77]]);
    expect([...server.statements.values()].filter(({ request }) => request.statement === "SELECT 77")).toHaveLength(1);
    expect(server.faults).toEqual([]);
  });

  it("is cancelled with its read", async () => {
    const [stop, sql] = [
      new AbortController(),
      "SELECT SUM(RANDOM()) FROM TABLE(GENERATOR(ROWCOUNT => 1000000000000))",
    ];
    const read = open(location).read(sql, { ...within(), signal: stop.signal });
    await expect.poll(() => last().request.statement).toBe(sql);
    stop.abort();
    expect([await read, last().isCancelled]).toMatchObject([{ code: "CANCELLED" }, true]);
  });

  it("times out when Snowflake says so", async () => {
    const source = open(location);
    valueOf(await source.catalogue());
    server.faults.push({ on: /^GET/, with: [408, { code: "000630", message: "Statement reached its timeout." }] });
    expect(await source.read("SELECT 1", within())).toMatchObject({ code: "STATEMENT_TIMEOUT" });
  });

  it("has its times read to the nanosecond", () => {
    const columns = ["timestamp_tz", "timestamp_ltz", "time"].map((type) => ({ name: type, type }));
    const row = ["1616173619.000000001 960", "1616173619.000000000", "82919.500000000"];
    expect(toResultSet(columns, [row], "Asia/Kathmandu").rows).toEqual([
      ["2021-03-19T09:06:59.000000001-08:00", "2021-03-19T22:51:59+05:45", "23:01:59.5"],
    ]);
  });
});

describe("the catalogue", () => {
  it("wakes no warehouse, and nor do exclusions, plans or the look for a standby", async () => {
    server.statements.clear();
    const source = openSource({ name: "shop", location, exclude: ["sale"] });
    onTestFinished(() => source.close());
    const { survey, exposed, hidden } = valueOf(await source.exclusion());
    expect(survey.mend(exposed, hidden)).toBe("REVOKE ALL ON TABLE SHOP1.PUBLIC.SALE FROM ROLE READER;");
    valueOf(await source.plan("SELECT id FROM item", within()));
    expect(await source.replicaLagSeconds()).toBeNull();
    expect([...server.statements.values()].filter(({ usedWarehouse }) => usedWarehouse)).toEqual([]);
  });

  it("has keys of several columns in their order", async () => {
    const key = {
      fk_name: "K",
      fk_schema_name: "PUBLIC",
      fk_table_name: "SALE",
      pk_database_name: "SHOP1",
      pk_schema_name: "PUBLIC",
      pk_table_name: "ITEM",
    };
    const pairs = ["PART", "ID"].map((name, at) => ({
      ...key,
      pk_column_name: name,
      fk_column_name: `ITEM_${name}`,
      key_sequence: `${2 - at}`,
    }));
    setUp({ shown: { "IMPORTED KEYS": pairs } });
    expect(valueOf(await open(location).catalogue()).tables).toMatchObject([
      { reference: "ITEM", primaryKey: ["ID", "PART"], rowEstimate: 1 },
      { foreignKeys: [{ columns: ["ITEM_ID", "ITEM_PART"], references: { name: "ITEM", columns: ["ID", "PART"] } }] },
    ]);
  });

  it("is refused where Snowflake has cut it short", async () => {
    setUp({ shown: { COLUMNS: Array.from({ length: 10_000 }, () => ({ table_name: "WIDE" })) } });
    expect((await open(location).catalogue()).message).toMatch(/only the first 10,000 columns\. Name the schemas/);
  });
});
