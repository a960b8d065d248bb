import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { runCommand } from "../support/command.ts";
import { createInstallation } from "../support/installation.ts";
import { POLICED_SHOP } from "../support/policed-shop.ts";
import { REVENUE_SPEC } from "../support/shop.ts";

let installation;
beforeAll(async () => void (installation = await createInstallation(POLICED_SHOP)));
afterAll(() => installation.remove());

const query = (spec, ...flags: string[]) =>
  runCommand(["query", "-", ...flags], {
    env: installation.env,
    input: typeof spec === "string" ? spec : JSON.stringify(spec),
  });

it("prints the statement, columns, rows and corrections, under the rights of --as", async () => {
  const spec = { projections: [{ field: "Country" }, { field: "Revenu", order_by: "desc" }] };
  const [emea, nobody] = await Promise.all([query(spec, "--json", "--as", "asker@example.com"), query(spec, "--json")]);
  expect(JSON.parse(emea.stdout)).toMatchObject({
    sql: expect.stringContaining("Germany"),
    columns: ["Country", "Revenue"],
    rows: [
      ["Germany", "303.96"],
      ["France", "39.60"],
    ],
    corrections: [{ from: "Revenu", to: "Revenue" }],
  });
  expect([nobody.status, JSON.parse(nobody.stdout).rows]).toEqual([0, []]);
});

it("reads a file as PowerShell saves it, and prints a table or only the statement", async () => {
  const path = join(installation.folder, "spec.json");
  writeFileSync(path, `\uFEFF${JSON.stringify(REVENUE_SPEC)}\r\n`, "utf16le");
  const run = (...flags) => runCommand(["query", path, "--as", "U0ADMIN", ...flags], { env: installation.env });
  const [table, sql] = await Promise.all([run(), run("--sql")]);
  expect(table.stdout).toMatch(/USA +\$523\.06/);
  expect((await installation.shop.query(sql.stdout)).rows[0]).toEqual({ Country: "USA", Revenue: "523.06" });
});

it.each([
  ["{ not json", "InvalidSpec"],
  ['```json\n{ "projections": [{ "field": "Profit" }] }\n```\n', "FieldNotFound"],
  [{ projections: [{ field: "Profit" }] }, "FieldNotFound"],
  [{ projections: [{ field: "Customers" }], filters: [{ field: "Phone", predicate: "is_null" }] }, "SecurityPolicy"],
])("gives %j the error class %s and status 1", async (spec, errorClass) => {
  const { status, stdout } = await query(spec, "--json");
  expect([status, JSON.parse(stdout)]).toEqual([1, { error: { class: errorClass, message: expect.any(String) } }]);
});

it("gives a faulty model file's name and line, with status 2", async () => {
  const broken = await createInstallation({
    ...POLICED_SHOP,
    files: { "shop.model.yml": "tables:\n  orders:\n    mesures: {}\n" },
  });
  const { status, stderr } = await runCommand(["query", "-"], { env: broken.env, input: "{}" });
  await broken.remove();
  expect([status, stderr]).toEqual([2, expect.stringMatching(/shop\.model\.yml:3: .*Did you mean measures/)]);
});

it("asks the made-up sample shop, and says so, when nothing at all is set up", async () => {
  const env = { FOOTNOTE_HOME: installation.env.FOOTNOTE_HOME, FOOTNOTE_LEDGER_URL: installation.ledger.url };
  const { status, stdout } = await runCommand(["ask", "revenue by region last month"], { env });
  expect(status).toBe(0);
  expect(stdout).toMatch(/had the highest revenue in \w+ \d{4}.*Chart: .*shop \(made-up sample data\)/s);
});
