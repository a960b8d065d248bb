import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startServe } from "../support/command.ts";
import { createInstallation } from "../support/installation.ts";
import { DATA, loadPublicDatabase } from "../support/public-data.ts";
import { BAR, present, query } from "../support/shop.ts";

const PATIENT = { timeoutMs: 30_000 };
const MODEL = `
tables:
  invoice:
    time: Day
    dimensions:
      Day: { sql: invoice_date, type: date }
      Country: { sql: billing_country, type: string }
    measures:
      Revenue: { agg: sum, sql: total, format: currency }
`;
// The invoices end yesterday, and that day has a large one.
const UP_TO_DATE = `
  update invoice set invoice_date = invoice_date + (current_date - 1 - (select max(invoice_date)::date from invoice)) * interval '1 day';
  update invoice set total = 250, billing_country = 'India' where invoice_date = (select max(invoice_date) from invoice);`;

describe.skipIf(!DATA)("the real serve process on Chinook", () => {
  let site, slack, chinook, bot;
  beforeAll(async () => {
    chinook = await loadPublicDatabase("chinook/chinook.postgres.sql");
    await chinook.query(`set timezone = 'UTC'; ${UP_TO_DATE}`);
    site = await createInstallation({
      files: { "chinook.model.yml": MODEL },
      shop: { url: await chinook.readerUrl(), semantic: "chinook.model.yml" },
      settings: { timezone: "UTC", worker: { leaseSeconds: 5 } },
      slack: { rateLimits: true, fileReadyMs: 500, channels: [{ id: "C0DIGEST" }, { id: "C0ALERT" }] },
    });
    slack = site.slack;
    bot = await startServe(site.env);
  });
  afterAll(async () => {
    await bot.stop();
    await Promise.all([site.remove(), chinook.drop()]);
  });

  const send = (event) => slack.deliver(event, bot.events, PATIENT);
  const owed = "select from footnote.deliveries where not settled";
  const settled = () => expect.poll(async () => (await site.ledger.query(owed)).rowCount).toBe(0);

  async function say(text: string, channel?: string) {
    const event = slack.mention(text, { channel });
    await send(event);
    return event;
  }

  /** Checks that one message stands there, and that its post alone showed the chart and told the finding. */
  async function expectOneMessage(channel: string, ts: string | null, finding: RegExp, drawn: RegExp) {
    await slack.waitFor(() => slack.answers(channel, ts).some(({ images }) => images.length > 0), 40_000);
    await settled();
    const [message, ...others] = slack.answers(channel, ts);
    expect([others, slack.violations]).toEqual([[], []]);
    expect(message.history[0]).toMatchObject({ text: expect.stringMatching(finding), images: message.images });
    expect(slack.notifications(channel, ts).at(-1)).toBe(message.text);
    const { alt, bytes } = slack.files().find(({ id }) => id === message.images[0]);
    expect([alt, bytes.subarray(1, 4).toString()]).toEqual([expect.stringMatching(drawn), "PNG"]);
  }

  async function scheduleAndRun(request: string, channel: string) {
    const { ts } = await say(request, channel);
    await settled();
    await send(slack.press(slack.answers(channel, ts).at(-1), "Confirm"));
    await settled();
    slack.ephemerals.length = 0;
    await say("schedules", channel);
    await send(slack.press(await slack.waitFor(() => slack.ephemerals[0]), "Run now"));
  }

  it("answers a quick question", async () => {
    const { channel, ts } = await say("top 5 countries by revenue");
    await expectOneMessage(channel, ts, /USA.*523\.06/, /USA.*523.*Canada.*30[34]/s);
  });

  it("answers a slow one, after a progress message", async () => {
    let showProgress;
    const progress = new Promise((resolve) => (showProgress = resolve));
    site.model.setScript(async () => {
      await progress;
      return [
        query({ projections: [{ field: "Country" }, { field: "Revenue", order_by: "desc" }], limit: 3 }),
        present("r1", { ...BAR, x: "Country", y: ["Revenue"] }),
        { name: "compose_report", input: { facts: [{ kind: "rank", result: "r1", column: "Revenue" }] } },
      ];
    });
    const { channel, ts } = await say("Which three would you call our best markets?");
    showProgress(
      await slack.waitFor(() => slack.answers(channel, ts).some(({ reading }) => reading.includes("[Stop]"))),
    );
    await expectOneMessage(channel, ts, /USA.*523\.06/, /USA.*523/s);
  });

  it("posts a digest", async () => {
    await scheduleAndRun("every monday at 9am: top 5 countries by revenue", "C0DIGEST");
    await expectOneMessage("C0DIGEST", null, /USA.*523\.06/, /USA.*523/s);
  });

  it("posts an alert", async () => {
    await scheduleAndRun("alert me when daily revenue goes above 100", "C0ALERT");
    await expectOneMessage("C0ALERT", null, /revenue.*250/is, /250/);
  });
});
