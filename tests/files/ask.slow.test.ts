import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { hasChromium, launchChromium } from "../support/browser.ts";
import { runCommand } from "../support/command.ts";
import { startDemo } from "../support/demo.ts";
import { createInstallation, type Installation } from "../support/installation.ts";
import { SHOP_MODEL } from "../support/shop.ts";

const SALES =
  "Sales,,\nDay,Region,Revenue\n03/04/2024,North,0.10\n05/04/2024,North,0.20\n05/04/2024,West,7\nTotal,,7.30\n";

let site: Installation;
let env: Record<string, string>;
beforeAll(async () => {
  const files = {
    "Sales.csv": SALES,
    "Plan.csv": SALES.replace("Revenue", "Umsatz (€)"),
    "Bank.csv": "Datum;Saldo\n2024-04-03;100,00\n2024-04-03;50,00\n",
    "shop.model.yml": SHOP_MODEL,
  };
  site = await createInstallation({ files, shop: { semantic: "shop.model.yml" } });
  env = Object.fromEntries(Object.entries(site.env).filter(([name]) => !/^ANTHROPIC|MODEL/.test(name)));
});
afterAll(() => site.remove());

async function ask(...args: string[]) {
  return JSON.parse((await runCommand(["ask", "--json", ...args], { env, cwd: site.folder })).stdout);
}

it("answers from a file as the source, with no model", async () => {
  const { answer, notices, claims } = await ask("--db", "Plan.csv?dates=day-first", "umsatz by region");
  expect(claims[0].text).toContain("€7");
  expect(answer.rows).toEqual([
    ["West", "7.00"],
    ["North", "0.30"],
  ]);
  expect(notices.join()).toMatch(/Skipped 1 row.*“Total”.*3 April/);
});

it("does not add up a balance under its name in another language", async () => {
  expect((await ask("--db", "Bank.csv", "saldo")).claims[0].text).toMatch(/^Average saldo is 75\b/);
});

it("answers from an attached file with no model, follows up on it, and leaves the source in reach", async () => {
  const inThread = (...args: string[]) => ask("--thread", "t", ...args);
  const byRegion = await inThread("--file", "Sales.csv?dates=day-first", "revenue by region");
  expect(byRegion.answer.rows).toHaveLength(2);
  expect((await inThread("only North")).answer.rows.flat()).toContain("0.30");
  expect((await inThread("in shop: revenue by country")).answer.rows.flat()).toContain("USA");
});

it.skipIf(!hasChromium)("attaches a file in the console, and asks how to read it", async () => {
  const [demo, browser] = await Promise.all([startDemo(env), launchChromium()]);
  onTestFinished(async () => {
    await Promise.all([demo.stop(), browser.close()]);
  });
  const page = await browser.newPage();
  await page.goto(demo.url);
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Attach", exact: true }).click();
  await (await chooser).setFiles(join(site.folder, "Sales.csv"));
  await page.getByLabel("Question", { exact: true }).fill("revenue by month");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "3 April (day first)" }).click({ timeout: 60_000 });
  const entries = page.locator("#entries");
  await expect.poll(() => entries.textContent(), { timeout: 60_000 }).toMatch(/Sales\.csv.*7\.30.*as 3 April/s);
  expect(await page.locator("#attached li").count()).toBe(0);
});
