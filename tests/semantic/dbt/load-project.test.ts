import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { readQuestion } from "../../../src/reader/read-question.ts";
import { suggestQuestions } from "../../../src/reader/suggest-questions.ts";
import { searchFields } from "../../../src/semantic/catalogue/search-fields.ts";
import { planChange } from "../../../src/semantic/change/plan-change.ts";
import { describedByDbt, finalModels } from "../../../src/semantic/dbt/describe-catalogue.ts";
import { loadProject } from "../../../src/semantic/dbt/load-project.ts";
import { planQuery } from "../../../src/semantic/plan-query.ts";
import { CONTEXT, engineWith, valueOf } from "../support/engines.ts";
import {
  category,
  cumulative,
  dataTest,
  derived,
  entity,
  length,
  metric,
  MODELS,
  node,
  type Project,
  relationship,
  ROWS,
  semanticModel,
  simple,
  time,
  writeProject,
} from "./project.ts";

const root = mkdtempSync(join(tmpdir(), "footnote-dbt-"));
afterAll(() => rmSync(root, { recursive: true }));

const BASIC = [simple("amount", "amount"), simple("orders", "orders"), simple("buyers", "buyers")];
const targetOf = (project: Project) => writeProject(mkdtempSync(join(root, "target-")), project);

function modelOf(project: Project, text = "", exclude: string[] = []) {
  const { model } = loadProject(targetOf(project), { ...CONTEXT, exclude }, { path: "model.yml", text });
  if (!model) throw new Error("It has no model.");
  return model;
}

describe("a metric that cannot be computed as dbt means it", () => {
  const filtered = (filter: string) => simple("odd", "amount", filter);
  it.each([
    [derived("odd", "orders / NULLIF(buyers, 0)", "orders", "buyers"), "divides integers"],
    [derived("odd", "CAST(orders / buyers AS float)", "orders", "buyers"), "divides integers"],
    [derived("odd", "CAST(amount AS numeric(8, 2))", "amount"), "goes beyond"],
    [derived("odd", "CASE WHEN amount > 0 THEN 1 END", "amount"), "goes beyond"],
    [derived("odd", "amount + other", "amount"), "names other"],
    [derived("odd", "odd", "odd"), "defined by itself"],
    [
      derived("odd", "amount", { name: "amount", offset_window: length(1, "fiscal_week") }),
      "offset by the fiscal_week",
    ],
    [cumulative("odd", "amount", { window: length(3, "hour") }), "accumulates by the hour"],
    [cumulative("odd", "closing", {}), "non-additive"],
    [cumulative("odd", "amount", { period_agg: "median" }), "period_agg"],
    [metric("odd", "forecast", {}), "Its type, forecast"],
    [metric("odd", "simple", { measure: { name: "amount" }, sample_rate: 0.1 }), "sample_rate"],
    [filtered("{{ env_var('HOME') }} = 'x'"), "uses Jinja"],
    [filtered("{% if true %} TRUE {% endif %}"), "uses Jinja"],
    [filtered("{{ Dimension('order__paid') | upper }}"), "uses Jinja"],
    [filtered("{{ TimeDimension('metric_time', 'day', date_part_name='dow') }} = 1"), "uses Jinja"],
    [filtered("{{ Dimension('shop__kind') }} IN (SELECT kind FROM shops)"), "subquery"],
    [filtered("TRUE) OR (TRUE"), "brackets"],
    [{ ...simple("odd", "amount"), filter: { any_of: ["TRUE"] } }, "Its filter is not something"],
    [filtered("amount > 5"), "names amount outside"],
    [filtered("{{ Dimension('visit__channel') }} = 'ad'"), "reaches by no join"],
  ])("is left out with its reason, as is one that uses it: %#", (odd, reason) => {
    const model = modelOf({ models: MODELS, metrics: [...BASIC, odd, derived("twice", "2 * odd", "odd")] });
    const refusalOf = (field: string) => planQuery(model, { projections: [{ field }] }, CONTEXT);
    expect(refusalOf("odd")).toMatchObject({ ok: false, message: expect.stringContaining(reason) });
    expect(refusalOf("twice")).toMatchObject({
      ok: false,
      message: expect.stringContaining("twice is left out. It uses odd."),
    });
    expect(searchFields(model, "odd").text).toContain(reason);
    expect(refusalOf("amount").ok).toBe(true);
  });

  it("is not taken for a slip of another's name", () => {
    const model = modelOf({ models: MODELS, metrics: [...BASIC, metric("amounts", "forecast", {})] });
    expect(planQuery(model, { projections: [{ field: "Amounts" }] }, CONTEXT)).toMatchObject({ code: "Unresolvable" });
  });

  it.each([
    ["orders / buyers", "snowflake"],
    ["orders::float / buyers", "postgres"],
    ["orders / nullif(buyers, 0)::numeric", "postgres"],
    ["100.0 * ORDERS / buyers", "postgres"],
  ])("is not %s on %s", (expr, adapter) => {
    const model = modelOf({ models: MODELS, metrics: [...BASIC, derived("even", expr, "orders", "buyers")], adapter });
    expect(model.dbt?.leftOut).toEqual([]);
  });
});

it.each([
  ["tables:\n  orders:\n    measures:\n      amount: { agg: max }", "model.yml:4: dbt defines amount, so its `agg`"],
  ["tables:\n  orders:\n    measures:\n      Amount: { agg: count }", "model.yml:4: dbt already defines amount"],
  [
    "tables:\n  orders:\n    dimensions:\n      sales region: { sql: id }",
    "model.yml:4: dbt already defines user__region",
  ],
  ["tables:\n  users:\n    measures:\n      amount: { hidden: true }", "put this at tables.orders.measures.amount"],
  ["tables:\n  orders:\n    measures:\n      amout: { hidden: true }", 'Did you mean "amount"'],
  ["tables:\n  orders:\n    where: paid", "model.yml:3: dbt defines orders, so its `where`"],
  [
    "tables:\n  tills: { key: id, where: open }\njoins:\n  - { from: shops.id, to: tills.id }",
    "model.yml:4: The `where` of tills",
  ],
  ["policies:\n  - { mask: order__paid }", "paid reads what order__paid masks"],
])("refuses the model file %j", (text, problem) => {
  const metrics = [...BASIC, simple("paid", "amount", "{{ Dimension('order__paid') }}", { fill_nulls_with: 0 })];
  expect(() => modelOf({ models: MODELS, metrics }, text)).toThrow(problem);
});

it.each<[string, (text: string) => string | null, string]>([
  ["semantic_manifest.json", () => null, "semantic_manifest.json is missing. Run `dbt parse`"],
  ["semantic_manifest.json", (text) => text.slice(0, 500), "is not whole JSON"],
  ["semantic_manifest.json", () => '{"models": []}', "is not as dbt writes it"],
  ["manifest.json", () => "", "is not whole JSON"],
  ["manifest.json", (text) => text.replace("v12", "v13"), "has schema v13, and the newest that is read is v12"],
  ["manifest.json", (text) => text.replace("v12", "v7"), "dbt 1.6 or later"],
])("says what is wrong with %s: %#", (file, change, problem) => {
  const target = targetOf({ models: MODELS, metrics: BASIC });
  const text = change(readFileSync(join(target, file), "utf8"));
  if (text === null) rmSync(join(target, file));
  else writeFileSync(join(target, file), text);
  expect(() => loadProject(target, CONTEXT)).toThrow(problem);
});

it("joins on the partitions that two models share, within which a key is then unique", () => {
  const partitioned = (name: string, type: string) =>
    semanticModel(name, { entities: [entity("user", type)], dimensions: [time("day", "day", { is_partition: true })] });
  const { joins, tables } = modelOf({
    models: [partitioned("snapshots", "primary"), partitioned("events", "foreign")],
  });
  expect(joins).toMatchObject([{ columns: [{ to: { text: "user" } }, { to: { text: "day" }, byDay: true }] }]);
  expect(tables.get("snapshots")?.key).toMatchObject([{ text: "user" }, { text: "day" }]);
});

it("takes a join that might repeat rows only where dbt does, and says so", () => {
  const snapshots = semanticModel("snapshots", {
    entities: [entity("user", "primary")],
    dimensions: [time("taken", "day", { is_partition: true }), category("plan")],
  });
  const model = modelOf({ models: [...MODELS, snapshots], metrics: [...BASIC, simple("reviews", "reviews")] });
  const byPlan = (field: string) => planQuery(model, { projections: [{ field: "user__plan" }, { field }] }, CONTEXT);
  expect(valueOf(byPlan("amount")).notes).toEqual([expect.stringContaining("every partition of snapshots")]);
  expect(byPlan("reviews")).toMatchObject({ code: "Unresolvable" });
  const { aggregation } = planChange(model, { measure: "amount", period: "2024-03", versus: "2024-02" }, CONTEXT);
  expect(aggregation.groups.map(({ name }) => name).sort()).toEqual([
    "order__paid",
    "shop__kind",
    "user__phone",
    "user__region",
    "user__tier",
  ]);
});

it("leaves out what reads an excluded column, and names no such dimension", () => {
  const model = modelOf({ models: MODELS, metrics: BASIC }, "", ["users.phone", "orders.amount"]);
  expect([...model.fields.keys()].filter((name) => /phone|^amount|^orders/.test(name))).toEqual(["orders"]);
  expect(model.dbt?.leftOut).toMatchObject([
    { name: "amount", reason: "It reads something that the settings exclude." },
  ]);
});

it("reads a plain question by the metric's own time, and not its table's", () => {
  const model = modelOf({ models: MODELS, metrics: [simple("billed", "monthly_amount")] });
  const read = readQuestion("billed last year", {
    model,
    values: new Map(),
    now: CONTEXT.now,
    timeZone: "UTC",
    previous: null,
    inThread: false,
  });
  expect(read).toMatchObject({ value: { spec: { filters: [{ field: "Metric Time" }] } } });
});

it("suggests saved queries first", () => {
  const groups = ["TimeDimension('metric_time', 'week')", "Dimension('user__region')"];
  const model = modelOf({
    models: MODELS,
    metrics: BASIC,
    savedQueries: [{ query_params: { metrics: ["buyers"], group_by: groups } }],
  });
  const [first] = suggestQuestions({ model, values: new Map(), now: CONTEXT.now, timeZone: "UTC" }, 3);
  expect(first).toBe("Buyers by week and Sales Region");
});

describe("a project without semantic models", () => {
  const from = (...nodes: string[]) => ({ depends_on: { nodes } });
  const PLAIN: Project = {
    sources: {
      "source.p.raw.orders": {
        resource_type: "source",
        name: "orders",
        schema: "raw",
        loaded_at_field: "day",
        freshness: { warn_after: { count: 12, period: "hour" } },
      },
    },
    nodes: [
      node("visits", { original_file_path: "models/staging/visits.sql" }),
      node("reviews", from("source.p.raw.orders")),
      node("shops", {
        original_file_path: "models/marts/shops.sql",
        columns: { kind: { name: "kind", description: "What it sells." } },
      }),
      node("orders", {
        description: "One row for each sale.",
        columns: { day: { name: "day" } },
        ...from("model.p.reviews", "model.p.shops"),
      }),
      dataTest("shops", "unique", "id"),
      dataTest("shops", "accepted_values", "kind", { values: ["cafe", "bar"] }),
      dataTest("orders", "unique", "buyer", {}, { config: { where: "paid" } }),
      dataTest("orders", "unique", "day", {}, { config: { severity: "WARN" } }),
      dataTest("orders", "unique", "id"),
      relationship("orders", "shop", "shops", "id"),
    ],
  };

  it("describes the catalogue, and knows its final models", async () => {
    const engine = await engineWith("sqlite", ROWS);
    onTestFinished(() => engine.close());
    const [catalogue, { relations, model }] = [
      valueOf(await engine.source.catalogue()),
      loadProject(targetOf(PLAIN), CONTEXT),
    ];
    const tableOf = (wanted: string) => describedByDbt(catalogue, relations).tables.find(({ name }) => name === wanted);
    expect(tableOf("orders")).toMatchObject({
      comment: "One row for each sale.",
      primaryKey: ["id"],
      uniqueKeys: [],
      foreignKeys: [{ columns: ["shop"], references: { name: "shops", columns: ["id"] } }],
    });
    expect(tableOf("shops")?.columns[2]).toMatchObject({ comment: "What it sells.", labels: ["cafe", "bar"] });
    expect(finalModels(catalogue, relations).tables.map(({ name }) => name)).toEqual(["orders", "shops"]);
    expect(model).toBeNull();
  });

  it("fills in what a model file leaves unsaid", () => {
    const model = modelOf(
      PLAIN,
      "tables: { orders: { measures: { Sales: { agg: count } } }, shops: { dimensions: { Kind: { sql: kind } } } }",
    );
    expect(valueOf(planQuery(model, { projections: [{ field: "Kind" }, { field: "Sales" }] }, CONTEXT)).sql).toContain(
      'LEFT JOIN "shops" ON "shops"."id" = "orders"."shop"',
    );
    expect(model.fields.get("Kind")).toMatchObject({ description: "What it sells.", values: true });
    expect(model.tables.get("orders")?.freshness).toMatchObject({ column: { text: "day" }, delaySeconds: 43_200 });
    expect(model.tables.get("shops")?.freshness).toBeNull();
  });
});
