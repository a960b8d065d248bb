import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { hasChromium, launchChromium } from "../support/browser.ts";
import { runCommand } from "../support/command.ts";
import { startDemo } from "../support/demo.ts";
import { createInstallation, type Installation } from "../support/installation.ts";
import { answerRevenue, createShop } from "../support/shop.ts";

let installation: Installation;

beforeAll(async () => void (installation = await createInstallation()));
afterAll(() => installation.remove());

async function start(env = installation.env, ...args: string[]) {
  const demo = await startDemo(env, ...args);
  onTestFinished(() => demo.stop());
  return demo;
}

// Each test starts the command from source, some of them three times.
describe("footnote demo", { timeout: 180_000 }, () => {
  it.skipIf(!hasChromium)(
    "answers a suggestion about the sample shop with no settings, and leaves no server",
    async () => {
      const home = mkdtempSync(join(tmpdir(), "footnote-demo-"));
      onTestFinished(() => rmSync(home, { recursive: true, force: true }));
      const [demo, browser] = await Promise.all([start({ FOOTNOTE_HOME: home, PORT: "0" }), launchChromium()]);
      onTestFinished(() => browser.close());
      expect(demo.output.stdout).toContain("made-up sample data");

      const page = await browser.newPage();
      await page.goto(demo.url);
      await page.locator("#starters button").first().click();
      await page.locator(".claims").waitFor();
      expect(await page.locator(".claims").innerText()).toMatch(/\d/);
      expect(await page.getByText("Made-up sample data", { exact: true }).isVisible()).toBe(true);
      const offered = await page.locator("#next button").allInnerTexts();
      expect(offered).toHaveLength(2);
      expect(offered).not.toContain(await page.locator(".bubble").innerText());

      const serverRuns = () => existsSync(join(home, "postgres/data/postmaster.pid"));
      expect(serverRuns()).toBe(true);
      expect(await demo.stop("SIGINT")).toMatchObject({ status: 0, stderr: "" });
      expect(serverRuns()).toBe(false);
    },
  );

  it("stops what is running at Ctrl-C, and has the thread again after a restart", async () => {
    installation.model.setScript(answerRevenue());
    const first = await start();
    const before = await first.follow();
    await before.ask("Who leads?");
    const chart = await before.part("chart");
    installation.model.setScript([{ hang: true }]);
    await before.ask("And why is that?");
    await expect.poll(() => installation.model.requests.at(-1).text).toContain("And why is that?");
    expect(await first.stop("SIGINT")).toMatchObject({ status: 0, stderr: "" });

    const second = await start();
    const after = await second.follow(before.thread);
    expect((await after.part("notice")).text).toBe("The demo was closed before this was answered.");
    expect(after.entries().map(({ kind }) => kind)).toEqual(["question", "message", "question", "message"]);
    expect((await second.call(`/api/picture?id=${chart.image}`)).status).toBe(200);
  });

  it("keeps apart the threads and runs of other data and other users on one ledger", async () => {
    installation.model.setScript(answerRevenue());
    const otherShop = await createShop("update orders set total = 1 where customer_id = 4;");
    onTestFinished(() => otherShop.drop());
    const demos = await Promise.all([
      start(installation.env, "--as", "U0ONE"),
      start(installation.env, "--as", "U0TWO"),
      start(installation.env, "--as", "U0ONE", "--db", otherShop.readerUrl),
    ]);
    const threads = await Promise.all(demos.map((demo) => demo.follow("same-thread")));
    await Promise.all(threads.map((thread, index) => thread.ask(`Who leads in demo ${"ABC"[index]}?`, "same-id")));

    const charts = await Promise.all(threads.map((thread) => thread.part("chart")));
    expect(charts.map(({ fallback }) => fallback.rows[2][1])).toEqual(["39.60", "39.60", "2.00"]);
    expect(threads.map((thread) => thread.latest("threads").threads.map(({ title }) => title))).toEqual([
      ["Who leads in demo A?"],
      ["Who leads in demo B?"],
      ["Who leads in demo C?"],
    ]);
    const { rows } = await installation.ledger.query("select distinct lane from footnote.runs where asker like '%U0%'");
    expect(rows).toHaveLength(3);
  });

  it("ignores HOST, moves on from a PORT that is taken, and refuses a --port that is", async () => {
    const occupant = createServer().listen(0, "127.0.0.1");
    await once(occupant, "listening");
    onTestFinished(() => void occupant.close());
    const taken = String(occupant.address().port);

    const demo = await start({ ...installation.env, PORT: taken, HOST: "::1" });
    expect(demo.port).not.toBe(taken);
    expect((await demo.call("/")).status).toBe(200);
    expect(await runCommand(["demo", "--port", taken], installation)).toMatchObject({
      status: 2,
      stderr: `Port ${taken} is in use, or not allowed. Pass another --port, or leave it out.\n`,
    });
  });

  it("refuses a port that is no port", async () => {
    const { status, stderr } = await runCommand(["demo", "--port", "65536"], installation);
    expect([status, stderr]).toEqual([2, expect.stringContaining("from 0 to 65,535")]);
  });
});
