import { describe, expect, it, onTestFinished } from "vitest";
import { checkChart } from "../../charts/check-chart.ts";
import { renderChart } from "../../charts/render-chart.ts";
import { runCommand, startServe } from "../support/command.ts";
import { createInstallation } from "../support/installation.ts";
import { hasRedis } from "../support/redis.ts";
import { BAR, claim, present, read, report, REVENUE_SQL, revenueScript } from "../support/shop.ts";

const REVENUE = {
  columns: ["country", "revenue"],
  types: ["string", "number"],
  rows: [
    ["USA", "523.06"],
    ["Germany", "303.96"],
    ["France", "39.60"],
  ],
};
const PATIENT = { timeoutMs: 30_000 };

async function install(options) {
  const installation = await createInstallation({ ...options, slack: { rateLimits: true } });
  onTestFinished(installation.remove);
  async function serve(role?: string, env = {}) {
    const process = await startServe({ ...installation.env, ...env }, role);
    onTestFinished(async () => {
      await process.stop("SIGKILL");
    });
    return process;
  }
  /** The answer, once any progress message has gone. */
  const answered = ({ channel, ts }) =>
    installation.slack.waitFor(() => {
      const messages = installation.slack.answers(channel, ts);
      const isBusy = messages.some(({ reading }) => reading.includes("[Stop]"));
      return !isBusy && messages.find(({ reading }) => reading.includes("Show work"));
    }, 40_000);
  return { ...installation, serve, answered };
}

describe.for([
  { provider: "anthropic", slackMode: "http", backend: "postgres" },
  { provider: "openai", slackMode: "socket", backend: "redis" },
  { provider: "compatible", slackMode: "http", backend: "redis" },
])("the real serve process with $provider, Slack over $slackMode and the $backend queue", (options) => {
  it.runIf(options.backend === "postgres" || hasRedis)(
    "turns a mention into one message with the right chart and figures",
    async () => {
      const claims = [claim("USA led with 523.06."), claim("Germany followed with 303.96.")];
      const script = [[read(REVENUE_SQL)], [present("r1", BAR), report(...claims)]];
      const { slack, model, serve, answered } = await install({ ...options, script });
      const bot = await serve();
      if (options.slackMode === "socket") await slack.waitFor(() => slack.connections() > 0);

      const event = slack.mention("Which countries bring in the most revenue?");
      expect(await slack.deliver(event, options.slackMode === "socket" ? "socket" : bot.events, PATIENT)).toMatchObject(
        { acknowledged: true },
      );
      const message = await answered(event);

      expect(slack.answers(event.channel, event.ts)).toEqual([message]);
      expect(message.reading).toMatch(/^USA led with 523\.06\.\s\[1\]\n• Germany followed with 303\.96\.\s\[1\]/);
      const [file, ...otherFiles] = slack.files();
      expect([message.images, otherFiles]).toEqual([[file.id], []]);
      expect(file.alt).toMatch(/USA.*523/s);
      const expected = await renderChart(checkChart(BAR, REVENUE).value, { footer: "Source: shop" });
      expect(Buffer.compare(file.bytes, expected)).toBe(0);
      expect([model.requests.length, model.violations, slack.violations]).toEqual([2, [], []]);

      expect((await fetch(`${bot.url}/healthz`)).status).toBe(200);
      expect(await (await fetch(`${bot.url}/readyz`)).json()).toMatchObject({
        ready: true,
        checks: { ledger: true, queue: true, slack: true },
      });
      expect(await (await fetch(`${bot.url}/metrics`)).text()).toContain(
        'footnote_runs_total{status="answered",stop_reason="reported"} 1',
      );
      const { status, stderr } = await bot.stop();
      expect(status).toBe(0);
      expect(stderr).not.toMatch(/523\.06|xoxb-|"level":"(warn|error)"/);
    },
  );
});

it("answers once when one event is sent three times, with a restart between", async () => {
  const { slack, model, env, serve, answered } = await install({ script: revenueScript() });
  const event = slack.mention("Revenue by country?");
  const first = await serve("bot");
  expect((await slack.deliver(event, first.events, PATIENT)).acknowledged).toBe(true);
  await first.stop("SIGKILL");

  const second = await serve();
  expect((await slack.deliver(event, second.events, { ...PATIENT, retry: 1 })).acknowledged).toBe(true);
  await answered(event);
  expect((await slack.deliver(event, second.events, { ...PATIENT, retry: 2 })).acknowledged).toBe(true);

  expect(JSON.parse((await runCommand(["runs", "--json"], { env })).stdout)).toMatchObject([
    { status: "answered", platform: "slack" },
  ]);
  expect([slack.answers(event.channel, event.ts).length, model.requests.length]).toEqual([1, 2]);
});

it("asks which source to use, with buttons, and then keeps to it in the thread", async () => {
  const installation = await install({ script: revenueScript() });
  const { slack, shop, serve, answered } = installation;
  installation.configure({ settings: { sources: { archive: { url: shop.readerUrl } } } });
  const bot = await serve();
  const event = slack.mention("Revenue by country?");
  await slack.deliver(event, bot.events, PATIENT);
  const asking = await slack.waitFor(() =>
    slack.answers(event.channel, event.ts).find(({ reading }) => reading.includes("Which source")),
  );
  await slack.deliver(slack.press(asking, "archive"), bot.events, PATIENT);
  expect((await answered(event)).reading).toContain("archive · ");

  await slack.deliver(slack.mention("Again?", { thread: event.ts }), bot.events, PATIENT);
  const { rows } = await installation.ledger.query("select source from footnote.runs order by number");
  expect(rows.map(({ source }) => source)).toEqual([null, "archive", "archive"]);
});
