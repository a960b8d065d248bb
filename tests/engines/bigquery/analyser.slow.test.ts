import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { BIGQUERY } from "../../../src/engines/bigquery/engine.ts";
import { coverageChecks } from "../../../src/semantic/coverage.ts";
import { modelChecks } from "../../../src/semantic/model-checks.ts";
import { planQuery } from "../../../src/semantic/plan-query.ts";
import { guardStatement } from "../../../src/sources/guard.ts";
import { profileStatement } from "../../../src/sources/profile-table.ts";
import type { Catalogue } from "../../../src/sources/source.ts";
import {
  BILLING_MEASURES,
  billingData,
  billingScript,
  randomBillingSpec,
} from "../../semantic/support/billing-data.ts";
import { ADMIN, CONTEXT, fixture, modelOf, valueOf } from "../../semantic/support/engines.ts";
import { randomSpec } from "../../semantic/support/random-spec.ts";
import { dice, shopData, shopScript } from "../../semantic/support/shop-data.ts";
import { startBigQuery } from "../../support/warehouses/bigquery.ts";
import { workingFolder } from "../../support/warehouses/working-folder.ts";
import { type Kind, tablesOf } from "../contract/tables.ts";

/** A folder in which `@fivetrandevelopers/zetasql` is installed, as `.ci/run` does it. */
const FOLDER = process.env["FOOTNOTE_TEST_ZETASQL"];
const skipped = !FOLDER && !process.env["CI"];

const TYPES: Omit<Record<Kind, string>, "timestamp"> = {
  integer: "INT64",
  bigint: "INT64",
  money: "NUMERIC",
  decimal: "NUMERIC",
  double: "FLOAT64",
  text: "STRING",
  boolean: "BOOL",
  date: "DATE",
};

/** Only what BigQuery has. With every feature on, the analyser would take more than BigQuery does. */
const FEATURES = `ANALYTIC_FUNCTIONS NUMERIC_TYPE BIGNUMERIC_TYPE V_1_1_ORDER_BY_IN_AGGREGATE V_1_1_WITH_ON_SUBQUERY
  V_1_1_NULL_HANDLING_MODIFIER_IN_AGGREGATE V_1_2_CIVIL_TIME V_1_2_WEEK_WITH_WEEKDAY V_1_3_NULLS_FIRST_LAST_IN_ORDER_BY
  V_1_3_DATE_TIME_CONSTRUCTORS V_1_3_EXTENDED_DATE_TIME_SIGNATURES V_1_3_DATE_ARITHMETICS V_1_3_IS_DISTINCT`.split(
  /\s+/,
);

function catalogueOf(script: string, timestamp: string): Catalogue {
  const tables = tablesOf(script).map(({ name, columns, primaryKey }) => ({
    schema: "shop",
    name,
    reference: name,
    kind: "table" as const,
    comment: null,
    rowEstimate: 1,
    columns: columns.map((each) => ({
      name: each.name,
      type: TYPES[each.kind] ?? timestamp,
      nullable: true,
      comment: null,
    })),
    primaryKey,
    uniqueKeys: [],
    foreignKeys: [],
  }));
  return { dialect: "bigquery", tables };
}

describe.skipIf(skipped)(`Google's analyser${skipped ? " (FOOTNOTE_TEST_ZETASQL is not set)" : ""}`, () => {
  let server, client;
  beforeAll(async () => {
    const load = createRequire(join(FOLDER ?? "", "index.js"));
    const { ZetaSQLClient } = load("@fivetrandevelopers/zetasql");
    const free = createServer().listen(0, "127.0.0.1");
    await once(free, "listening");
    const { port } = free.address() as AddressInfo;
    await once(free.close(), "close");
    const program = `remote_server${process.arch === "arm64" ? "_arm" : ""}${process.platform === "darwin" ? "" : ".so"}`;
    const path = join(dirname(load.resolve("@fivetrandevelopers/zetasql")), "zetasql", program);
    server = spawn(path, ["127.0.0.1", String(port)], { stdio: "ignore" });
    ZetaSQLClient.HOST = "127.0.0.1";
    ZetaSQLClient.init(port);
    client = ZetaSQLClient.getInstance();
    await vi.waitUntil(() => client.testConnection(), { timeout: 90_000 });
  });
  afterAll(() => void server?.kill("SIGKILL"));

  /** Gives the analyser's or the guard's objection to a statement, or null. */
  async function analyserOver({ tables }: Catalogue) {
    const languageOptions = {
      productMode: "PRODUCT_EXTERNAL",
      enabledLanguageFeatures: FEATURES.map((name) => `FEATURE_${name}`),
    };
    const table = tables.map(({ name, columns }) => ({
      name,
      column: columns.map((each) => ({
        name: each.name,
        type: { typeKind: `TYPE_${each.type.replace("FLOAT64", "DOUBLE")}` },
      })),
    }));
    const simpleCatalog = { name: "shop", table, builtinFunctionOptions: { languageOptions } };
    const { registeredId: registeredCatalogId } = await client.registerCatalog({ simpleCatalog });
    return async (sqlStatement: string): Promise<string | null> => {
      const guarded = await guardStatement("bigquery", sqlStatement);
      if (!guarded.ok) return guarded.message;
      const request = { sqlStatement, registeredCatalogId, options: { languageOptions } };
      return client.analyze(request).then(
        () => null,
        (error) => `${error.details}\n${sqlStatement}`,
      );
    };
  }

  it("refuses what BigQuery refuses", async () => {
    const objection = await analyserOver(catalogueOf(shopScript(shopData(1)), "TIMESTAMP"));
    expect(await objection("SELECT 1 FROM orders WHERE placed_at > CURRENT_DATE()")).toMatch(/No matching signature/);
    expect(await objection("SELECT COUNT(*) AS Orders FROM orders HAVING SUM(orders.id) > 1")).not.toBeNull();
  });

  describe.each(["TIMESTAMP", "DATETIME"])("with times stored as %s", { timeout: 600_000 }, (timestamp) => {
    async function expectTaken(script: string, modelText: string, specs: readonly unknown[], values: object) {
      const [catalogue, model, roll] = [catalogueOf(script, timestamp), modelOf(modelText), dice(3)];
      const objection = await analyserOver(catalogue);
      const statements = specs.flatMap((spec) => {
        const context = {
          ...CONTEXT,
          dialect: "bigquery" as const,
          timeZone: roll.pick(["UTC", "Europe/Berlin"]),
          sourceTimeZone: "UTC",
          weekStart: roll.pick(["monday", "sunday", "saturday"] as const),
          rights: roll.chance(0.5) ? ADMIN : { admin: false, groups: ["sales"], values },
          catalogue: roll.chance(0.5) ? catalogue : undefined,
        };
        const planned = valueOf(planQuery(model, spec, context));
        return [planned, ...coverageChecks(model, planned, context)];
      });
      const profiles = catalogue.tables.map((table) => profileStatement("bigquery", table, "pattern"));
      const objections = [];
      for (const { sql } of [...statements, ...modelChecks(model, "bigquery"), ...profiles])
        objections.push(await objection(sql));
      expect(objections.filter(Boolean)).toEqual([]);
    }

    it("takes the statements for random specs, checks and profiles", async () => {
      const roll = dice(timestamp.length);
      const policed = `${fixture("shop.model.yml")}\npolicies:\n  - { filter: Country, by: country }`;
      const specs = Array.from({ length: 100 }, () => randomSpec(roll));
      await expectTaken(shopScript(shopData(1)), policed, specs, { country: ["Chile"] });
    });

    it("takes those for balances, percentiles, currencies and conversions", async () => {
      const roll = dice(timestamp.length);
      const specs = BILLING_MEASURES.flatMap((measure) => [1, 2].map(() => randomBillingSpec(roll, measure)));
      await expectTaken(billingScript(billingData(1)), fixture("billing.model.yml"), specs, { region: ["North"] });
    });
  });

  it("takes all that init and doctor send", { timeout: 300_000 }, async () => {
    const script = shopScript(shopData(1));
    const [standIn, folder] = await Promise.all([startBigQuery(), workingFolder()]);
    onTestFinished(() => standIn.close());
    const { location } = await standIn.load(tablesOf(script));
    for (const args of [["init", "--db", location.url], ["doctor"]]) await folder.footnote(args);
    const sent = standIn.requests.flatMap((line) => /^POST \S+ (.*"dryRun".*)/.exec(line)?.[1] ?? []);
    expect(sent.length).toBeGreaterThan(30);
    const objection = await analyserOver(catalogueOf(script, "DATETIME"));
    const objections = [];
    for (const body of sent) objections.push(await objection(JSON.parse(body).configuration.query.query));
    expect(objections.filter(Boolean)).toEqual([]);
  });

  it("takes what the drafter writes", async () => {
    const { types } = BIGQUERY;
    const objection = await analyserOver(catalogueOf("CREATE TABLE t (n integer, d date)", "TIMESTAMP"));
    expect(await objection(`SELECT ${types.fromUnixSeconds("n")}, ${types.dayAfter("d")} FROM t`)).toBeNull();
  });
});
