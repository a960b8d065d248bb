import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { checkSource } from "../../src/cli/doctor/check-source.ts";
import { workMessage } from "../../src/kinds/question/work-message.ts";
import { dataTest, derived, MODELS, node, relationship, ROWS, simple, writeProject } from "../semantic/dbt/project.ts";
import { runCommand } from "../support/command.ts";
import { startInProcess } from "../support/in-process.ts";
import { createInstallation, type Installation } from "../support/installation.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";

const METRICS = [
  { ...simple("amount", "amount"), label: "Gross Sales" },
  simple("net_revenue_usd", "amount"),
  simple("orders", "orders"),
  simple("buyers", "buyers"),
  derived("orders_per_buyer", "orders / buyers", "orders", "buyers"),
];

let database: TestDatabase;
let url: string;
let target: string;
let installation: Installation;
let footnote: Awaited<ReturnType<typeof startInProcess>>;

beforeAll(async () => {
  [database, installation] = await Promise.all([
    createDatabase(),
    createInstallation({ env: { FOOTNOTE_MODEL: "none" } }),
  ]);
  await database.query(ROWS);
  url = await database.readerUrl();
  target = writeProject(join(installation.folder, "target"), { models: MODELS, metrics: METRICS });
  installation.configure({ shop: { url, dbt: "target" } });
  footnote = await startInProcess(installation, { reloads: true });
});
afterAll(async () => {
  await footnote.stop();
  await Promise.all([installation.remove(), database.drop()]);
});

const ask = (question: string) => footnote.ask(question, () => []);

it("answers by a metric's label, and shows where it is defined", async () => {
  const { answer, text, stored } = await ask("gross sales by sales region");
  expect(answer?.rows.map(String)).toEqual(["North,190", "South,120"]);
  expect(text).toMatch(/Sales Region +Gross Sales/);
  expect(JSON.stringify(workMessage(stored, "all"))).toContain(
    "the metric amount (models/metrics.yml), on the model orders",
  );
});

it.each([
  ["net revenue usd by order paid", /\$290\.00/],
  ["why did net revenue usd rise in March 2024", /net revenue usd/],
  ["what is net revenue usd?", /^Net revenue usd is defined/],
])("shows none of dbt's underscores in the answer to %s", async (question, said) => {
  const { text, stored } = await ask(question);
  const shown = [text, stored.state.presentation?.chart?.caption, JSON.stringify(stored.state.ending?.choices)].join();
  expect(shown).toMatch(said);
  expect(shown).not.toMatch(/revenue_usd|__/);
});

it("lists what can be asked by its labels, and prints the footnote once", async () => {
  const { stdout } = await runCommand(["ask", "what can I ask?"], { env: installation.env, cwd: installation.folder });
  expect(stdout).toContain("gross sales");
  expect(stdout).not.toContain("__");
  expect(stdout.match(/The team's definitions/g)).toHaveLength(1);
});

it("gives whoever asks for a metric that is left out the reason, and not a metric like it", async () => {
  const { status, text } = await ask("orders per buyer by month");
  expect(status).toBe("declined");
  expect(text).toMatch(/orders_per_buyer is left out.*divides integers/s);
});

it("names what is left out in doctor", async () => {
  const { settings } = footnote.services;
  const findings = await Promise.all(Object.values(settings.sources).map((source) => checkSource(source, settings)));
  const said = findings
    .flat()
    .map(({ status, name, message }) => `${status} ${name}: ${message}`)
    .join("\n");
  expect(said).toContain("4 metrics are in force");
  expect(said).toContain("- orders_per_buyer: Its expression");
  expect(said).toMatch(/ok +semantic model of shop/);
});

it("keeps the last good artifacts while dbt writes, and then takes the new ones", async () => {
  const sales = async () => (await ask("gross sales")).answer?.rows.join();
  writeFileSync(join(target, "semantic_manifest.json"), '{"semantic_models": [');
  expect(await sales()).toBe("310");
  expect(footnote.logLines.join()).toContain("semantic_manifest.json is not whole JSON");

  const metrics = [{ ...simple("amount", "amount", "{{ Dimension('order__paid') }}"), label: "Gross Sales" }];
  writeProject(target, { models: MODELS, metrics });
  rmSync(join(target, "manifest.json"));
  expect(await sales()).toBe("310");
  expect(footnote.logLines.join()).toContain("target/manifest.json is missing");

  writeProject(target, { models: MODELS, metrics });
  expect(await sales()).toBe("290");
});

it("drafts only the final models of a project that has no semantic models", async () => {
  const cwd = mkdtempSync(join(installation.folder, "plain-"));
  const built = (name: string, folder: string, more = {}) =>
    node(name, { schema: "public", original_file_path: `models/${folder}/${name}.sql`, ...more });
  const nodes = [
    built("visits", "staging"),
    built("users", "marts"),
    built("orders", "marts", { description: "One row for each sale." }),
    dataTest("users", "unique", "id"),
    dataTest("orders", "unique", "id"),
    relationship("orders", "buyer", "users", "id"),
  ];
  writeProject(join(cwd, "target"), { nodes });
  const { status, stderr } = await runCommand(["init", "--db", url, "--name", "shop", "--dbt", "target"], { cwd });
  expect(status, stderr).toBe(0);
  expect(readdirSync(cwd)).toEqual(["footnote.yml", "shop.model.yml", "target"]);
  expect(readFileSync(join(cwd, "footnote.yml"), "utf8")).toContain("dbt: target\n    semantic: shop.model.yml");
  const draft = readFileSync(join(cwd, "shop.model.yml"), "utf8");
  expect(draft).toContain("One row for each sale.");
  expect(draft).not.toMatch(/visits|balances/);

  const input = JSON.stringify({ projections: [{ field: "Region" }, { field: "Orders" }] });
  const { stdout } = await runCommand(["query", "-", "--json"], { cwd, input, env: { SHOP_DB_URL: url } });
  expect(JSON.parse(stdout).rows.map(String)).toEqual(["North,3", "South,2"]);
});
