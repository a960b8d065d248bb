import { generateKeyPairSync } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { fileSchema } from "../../../src/config/file-schema.ts";
import { locationOf } from "../../../src/config/source-url.ts";
import { DEFAULT_BILLING, GIB } from "../../../src/engines/billing.ts";
import { planRisks } from "../../../src/kinds/hand-over/plan-risks.ts";
import { describeHidden } from "../../../src/sources/exclude/exclusion.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { open, UNGUARDED, valueOf, within } from "../../sources/support.ts";
import { startBigQuery } from "../../support/warehouses/bigquery.ts";
import { tablesOf } from "../contract/tables.ts";

const [TABLE] = tablesOf("CREATE TABLE item (id integer PRIMARY KEY, at_ date); INSERT INTO item VALUES (1, NULL)");
const ENDLESS = `SELECT SUM(SQRT(a + b + c)) FROM ${["a", "b", "c"].map((name) => `UNNEST(GENERATE_ARRAY(1, 10000)) AS ${name}`).join(" CROSS JOIN ")}`;

let server, location, dataset;
beforeAll(async () => {
  server = await startBigQuery();
  ({ location, dataset } = await server.load([
    { ...TABLE, bytes: 2 * GIB },
    {
      ...TABLE,
      name: "huge",
      bytes: 512 * GIB,
      more: { timePartitioning: { field: "at_" }, requirePartitionFilter: true },
    },
    { ...TABLE, name: "secured", bytes: 512 * GIB, isSecured: true },
    { ...TABLE, name: "order", more: { type: "VIEW", view: { query: "SELECT id FROM `acme-data.shop1.huge`" } } },
  ]));
});
afterAll(() => server.close());

const lastJob = () => [...server.jobs.values()].at(-1);
const loggedInBy = (path?: string) =>
  open({ ...location, url: location.url.replace(/&credentials=.*/, path ? `&credentials=${path}` : "") });

function allowanceOf(bytes: number) {
  const allowance = { bytes, bytesLeft: () => allowance.bytes, charge: async (by) => void (allowance.bytes -= by) };
  return allowance;
}

describe("an address", () => {
  it("has its key's path start at the settings' folder", () => {
    expect(locationOf("bigquery://p-1/d?credentials=a b.json&location=EU", "/etc")).toEqual({
      dialect: "bigquery",
      url: "bigquery://p-1/d?credentials=/etc/a%20b.json&location=EU",
    });
  });

  it.each(["", "p/a/b", "p/a.b", "p?credential=key.json", "p?credentials=", "p?endpoint=http://example.com", "u:pw@p"])(
    "is malformed as bigquery://%s",
    (rest) => expect(locationOf(`bigquery://${rest}`, "/")).toBeUndefined(),
  );
});

describe("logging in", () => {
  it("uses the default credentials where the address names none", async () => {
    vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", server.workloadFile);
    expect(valueOf(await loggedInBy().read("SELECT 1", within())).rows).toEqual([[1]]);
    expect(server.requests).toContainEqual(expect.stringMatching(/^POST \/token /));
  });

  it("says what is wrong with a key, and quotes none of it", async () => {
    const stranger = server.accountWith("other.json", generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey);
    for (const [path, message] of [
      [stranger, /invalid authentication credentials\. Check that the key/],
      [server.file("bare.pem", "s3cret"), /bare\.pem is not a JSON credentials file/],
      [`${stranger}.missing`, /no such file/],
    ]) {
      const refusal = await loggedInBy(path).catalogue();
      expect(refusal).toMatchObject({ code: "SOURCE_UNAVAILABLE", message: expect.stringMatching(message) });
      expect(refusal.message).not.toMatch(/s3cret|PRIVATE/);
    }
  });

  it("gives the commands that make a reading account, to one that may not run jobs", async () => {
    const message = "Access Denied: Project acme-data: User does not have bigquery.jobs.create permission.";
    server.faults.push({ on: /jobs/, with: [403, { error: { message, errors: [{ reason: "accessDenied" }] } }] });
    expect((await open(location).read("SELECT 1", within())).message).toMatch(
      /\n\ngcloud iam .*jobUser\n.*dataViewer/s,
    );
  });
});

describe("money", () => {
  it("has no caps on an engine where they would hold nothing", () => {
    const parse = (url) => fileSchema("/").safeParse({ sources: { shop: { url, billing: { runGib: "5" } } } });
    expect(parse(location.url).data.sources.shop.billing).toEqual({ ...DEFAULT_BILLING, runGib: 5 });
    expect(parse("snowflake://account/db").error.message).toContain("would cap nothing");
  });

  it("caps and labels each job, and charges the run what was billed", async () => {
    const allowance = allowanceOf(50 * GIB);
    valueOf(await open(location).read("SELECT id FROM item", { ...within(), runId: "run_0A", allowance }));
    expect(lastJob().configuration).toMatchObject({
      labels: { footnote_run: "run_0a" },
      jobTimeoutMs: "40000",
      query: { maximumBytesBilled: String(10 * GIB) },
    });
    expect(allowance.bytes).toBe(48 * GIB);
  });

  it("starts no job whose estimate is past a cap", async () => {
    const [source, before] = [open(location), server.jobs.size];
    for (const [sql, options, message] of [
      ["SELECT id FROM huge LIMIT 1", {}, "512 GiB (about $3.13), which is more than the limit of 10 GiB"],
      ["SELECT id FROM item", { allowance: allowanceOf(GIB) }, "more than the 1 GiB that this run has left"],
      ["SELECT id FROM item", { isProbe: true }, "more than the limit of 1 GiB"],
      ["SELECT id FROM secured", { allowance: allowanceOf(0) }, "more than the 0 MiB that this run has left"],
    ]) {
      const refusal = await source.read(sql, { ...within(), ...options });
      expect(refusal).toMatchObject({ code: "TOO_COSTLY", message: expect.stringContaining(message) });
    }
    expect(server.jobs.size).toBe(before);
  });

  it("holds the cap where a dry run gives no size, at no charge", async () => {
    const [source, allowance] = [open(location), allowanceOf(50 * GIB)];
    expect(await source.read("SELECT id FROM secured", { ...within(), allowance })).toMatchObject({
      code: "TOO_COSTLY",
    });
    expect([lastJob().billed, allowance.bytes]).toEqual([0, 50 * GIB]);
    expect(valueOf(await source.plan("SELECT id FROM secured", within())).cost).toBeNull();
  });

  it("keeps simultaneous statements within one allowance", async () => {
    const [source, allowance] = [open(location), allowanceOf(3 * GIB)];
    const reads = [1, 2, 3].map(() => source.read("SELECT id FROM item", { ...within(), allowance }));
    expect((await Promise.all(reads)).filter(({ ok }) => ok)).toHaveLength(1);
    expect(allowance.bytes).toBe(GIB);
  });

  it("prices a plan at the source's own rate", async () => {
    const source = openSource({ name: "shop", location, billing: { ...DEFAULT_BILLING, fullGib: 100, usdPerTib: 10 } });
    onTestFinished(() => source.close());
    const plan = valueOf(await source.plan("SELECT id FROM huge", within()));
    expect(planRisks("bigquery", plan, valueOf(await source.catalogue()))).toEqual([
      { code: "HIGH_COST", text: "it would be billed for 512 GiB (about $5.00)" },
    ]);
    expect(plan.bill).toEqual({ text: "512 GiB (about $5.00)", over: "full" });
  });
});

describe("a job", () => {
  it("is not started unless its dry run is a SELECT, even with the guard off", async () => {
    const [source, before] = [open(location, UNGUARDED), server.jobs.size];
    for (const sql of [
      "DELETE FROM item WHERE TRUE",
      "SELECT 1; DROP TABLE item",
      "CREATE TABLE t AS SELECT 1",
      "CALL p()",
    ])
      expect(await source.read(sql, within())).toMatchObject({ code: "SQL_NOT_A_READ" });
    expect(server.jobs.size).toBe(before);
  });

  it("runs once when the service is busy and a reply is lost", async () => {
    const before = server.jobs.size;
    server.faults.push({ on: /dryRun/, with: [503, {}] }, { on: /jobId/, with: "lose" });
    expect(valueOf(await open(location).read("SELECT id FROM item", within())).rows).toEqual([[1]]);
    expect([server.jobs.size - before, server.faults]).toEqual([1, []]);
  });

  it("is cancelled with its read, and what was held for it stays spent", async () => {
    const [stop, before, allowance] = [new AbortController(), server.jobs.size, allowanceOf(50 * GIB)];
    const read = open(location).read(ENDLESS, { ...within(), signal: stop.signal, allowance });
    await expect.poll(() => server.jobs.size).toBe(before + 1);
    stop.abort();
    expect([await read, lastJob().isCancelled, allowance.bytes]).toMatchObject([{ code: "CANCELLED" }, true, 40 * GIB]);
  });

  it("is refused when rows are missing, or the reply is not BigQuery's", async () => {
    const short = { jobComplete: true, schema: { fields: [] }, totalRows: "1" };
    for (const body of [short, "<html>"]) {
      server.faults.push({ on: /queries/, with: [200, body] });
      expect(await open(location).read("SELECT 1", within())).toMatchObject({ code: "SOURCE_UNAVAILABLE" });
    }
  });

  it("shows instants in the asker's zone", async () => {
    const read = await open(location).read("SELECT TIMESTAMP '2025-07-01 00:00:00+00'", {
      ...within(),
      timeZone: "America/St_Johns",
    });
    expect(valueOf(read).rows).toEqual([["2025-06-30T21:30:00-02:30"]]);
  });
});

describe("the catalogue", () => {
  it("costs no job, and tells of partitions", async () => {
    const before = server.jobs.size;
    const { tables } = valueOf(await open({ ...location, url: location.url.replace(`/${dataset}`, "") }).catalogue());
    expect(tables.map(({ reference, kind, comment }) => [reference, kind, comment])).toEqual([
      ["shop1.`order`", "view", null],
      ["shop1.huge", "table", "Partitioned by at_: every statement must filter on it."],
      ["shop1.item", "table", null],
      ["shop1.secured", "table", null],
    ]);
    expect(server.jobs.size).toBe(before);
  });

  it("leaves out a table that is denied, but fails on a rate limit", async () => {
    const fail = (reason) =>
      server.faults.push({ on: /tables\/huge/, with: [403, { error: { message: "No", errors: [{ reason }] } }] });
    fail("accessDenied");
    expect(valueOf(await open(location).catalogue()).tables).toHaveLength(3);
    fail("rateLimitExceeded");
    expect(await open(location).catalogue()).toMatchObject({ code: "SOURCE_UNAVAILABLE" });
  });

  it("hides a view over an excluded table", async () => {
    const source = openSource({ name: "shop", location, exclude: ["huge"] });
    onTestFinished(() => source.close());
    expect(valueOf(await source.exclusion()).hidden.map(describeHidden)).toEqual(["`order`, a view over huge", "huge"]);
  });
});
