import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { runCommand, startCommand } from "../support/command.ts";
import { createInstallation } from "../support/installation.ts";
import { DATA } from "../support/public-data.ts";
import { freePort } from "../support/redis.ts";
import { answerRevenue, claim, present, read, report, revenueScript } from "../support/shop.ts";

let installation, model;
beforeAll(async () => {
  installation = await createInstallation({
    sql: `create table exact as select 12345678901234567890123456.1234567891::numeric(38, 10) as amount,
      9007199254740993 as big, date '2025-03-30' as day, timestamp '2025-03-30 02:00' as hour;`,
  });
  model = installation.model;
});
afterAll(() => installation.remove());

const footnote = (args: string[], env = {}) =>
  runCommand(args, { env: { ...installation.env, ...env }, cwd: installation.folder });

it("prints the answer, its table, the chart's path and its statement, with progress on standard error", async () => {
  model.setScript(({ turn }) => ({ calls: revenueScript()[turn], delayMs: 200 }));
  const { status, stdout, stderr } = await footnote(["ask", "Revenue by country?", "--out", "pictures"]);
  const path = join(installation.folder, "pictures", "chart.png");
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /^USA led with 523\.06\. \[1\]\n\nCountry +Revenue\n─+ +─+\nUSA +523\.06\nGermany +303\.96\nFrance +39\.60\n/,
  );
  expect(stdout).toContain(`Chart: ${path}`);
  expect(stdout).toMatch(
    /\[1\] 3 rows from orders and customers, in .*select c\.country.*Assumed\n- Revenue is the sum/s,
  );
  expect(stdout.match(/Revenue is the sum|3 rows from/g)).toHaveLength(2);
  expect(stderr).toContain("Working out the answer…\n");
  expect(readFileSync(path).subarray(1, 4).toString()).toBe("PNG");

  const [runId] = /run_\w+/.exec(stdout);
  const [listed, shown, unknown] = await Promise.all([
    footnote(["runs"]),
    footnote(["runs", runId]),
    footnote(["runs", "run_0"]),
  ]);
  expect(listed.stdout).toMatch(new RegExp(`${runId} .* answered +shop .* Revenue by country\\?`));
  expect(shown.stdout).toMatch(/Reading r1: select c\.country.*r1 has 3 rows.*Presented r1 as bar.*Ended as answered/s);
  expect(unknown).toMatchObject({ status: 1, stderr: expect.stringContaining("no run run_0") });
});

it("prints exact cells as JSON in any process time zone, keeping two columns with one name", async () => {
  const sql = "select sum(amount) as v, max(big) as v, max(day) as day, max(hour) as hour from exact";
  model.setScript([[read(sql)], [present(), report(claim("Here is the row."))]]);
  const { status, stdout } = await footnote(["ask", "Exact?", "--json", "--db", installation.shop.readerUrl], {
    TZ: "Europe/Berlin",
  });
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    version: 1,
    runId: expect.stringMatching(/^run_/),
    status: "answered",
    withheld: 0,
    answer: {
      sql,
      columns: ["v", "v", "day", "hour"],
      rows: [["12345678901234567890123456.1234567891", "9007199254740993", "2025-03-30", "2025-03-30T02:00:00"]],
      chart: null,
    },
    results: { r1: { sql, types: ["number", "number", "date", "timestamp"], rowCount: 1 } },
  });
});

it("continues a thread across commands, on a Postgres of its own that it leaves stopped", async () => {
  model.setScript(answerRevenue(null));
  const own = { FOOTNOTE_LEDGER_URL: "", DATABASE_URL: "postgres://nobody@127.0.0.1:1/production" };
  await footnote(["ask", "Revenue?", "--thread", "t"], own);
  const { stdout } = await footnote(["ask", "Again?", "--thread", "t", "--json"], own);
  expect(JSON.parse(stdout).answer.result).toBe("r2");
  const data = join(installation.env.FOOTNOTE_HOME, "postgres");
  const left = readdirSync(data, { recursive: true });
  expect(left.some((name) => name.endsWith("PG_VERSION"))).toBe(true);
  expect(left.filter((name) => name.endsWith("postmaster.pid"))).toEqual([]);
});

it("records Ctrl-C as cancelled", async () => {
  model.setScript([{ hang: true }]);
  model.requests.length = 0;
  const command = startCommand(["ask", "Slow?", "--json"], { env: installation.env });
  await expect.poll(() => model.requests).toHaveLength(1);
  const { status, stdout } = await command.stop("SIGINT");
  expect([status, JSON.parse(stdout).status]).toEqual([1, "cancelled"]);
});

describe("says what is wrong and how to mend it", () => {
  it.each([
    [["ask", "  "], {}, /question is empty/],
    [["ask", "x".repeat(4_001)], {}, /4,001 characters.*4,000/],
    [["ask", "Hi", "--source", "shoop"], {}, /"shoop".*--source shop/],
    [["ask", "Hi", "--workflow", "magic"], {}, /"magic".*data-analysis/],
    [["ask", "Hi"], { ANTHROPIC_API_KEY: "" }, /Set ANTHROPIC_API_KEY/],
    [["ask", "Hi", "--frobnicate"], {}, /unknown option/],
    [["serve"], { SLACK_BOT_TOKEN: "xoxb-wrong" }, /SLACK_BOT_TOKEN/],
  ])("with status 2, for wrong usage or settings (%#)", async (args, env, message) => {
    expect(await footnote(args, env)).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  });

  it("for a wrong key", async () => {
    const { status, stdout, stderr } = await footnote(["ask", "Revenue?"], { ANTHROPIC_API_KEY: "sk-wrong" });
    expect([status, stdout]).toEqual([1, expect.stringContaining("ANTHROPIC_API_KEY")]);
    expect(stdout + stderr).not.toContain("sk-wrong");
  });

  it("for a database that cannot be reached, and for a superuser", async () => {
    const url = `postgres://reader:hunter2@127.0.0.1:${await freePort()}/gone`;
    const [down, unsafe] = await Promise.all(
      [url, installation.shop.url].map((db) => footnote(["ask", "Revenue?", "--db", db])),
    );
    expect([down.status, down.stdout]).toEqual([1, expect.stringMatching(/gone.*(refused|running)/is)]);
    expect(down.stdout + down.stderr).not.toContain("hunter2");
    expect([unsafe.status, unsafe.stdout]).toEqual([1, expect.stringMatching(/superuser.*CREATE ROLE/s)]);
  });
});

it.skipIf(!DATA)("answers from Chinook in SQLite", async () => {
  const sql =
    "select BillingCountry as country, round(sum(Total), 2) as revenue from Invoice group by 1 order by 2 desc";
  const chart = { type: "bar", x: "country", y: ["revenue"], caption: "Revenue by country" };
  model.setScript([[read(sql)], [present("r1", chart), report(claim("USA led with 523.06."))]]);
  const { stdout } = await footnote([
    "ask",
    "Revenue by country?",
    "--json",
    "--db",
    `sqlite:${DATA}/chinook/chinook.sqlite`,
  ]);
  const { status, answer } = JSON.parse(stdout);
  expect([status, answer.rows.length, answer.rows[0], existsSync(answer.chart.path)]).toEqual([
    "answered",
    24,
    ["USA", 523.06],
    true,
  ]);
});
