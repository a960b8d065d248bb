// Conversations on the sample shop with no language model, in Slack's threads and as a client's.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ensureSampleShop } from "../../src/sample/ensure-shop.ts";
import { startFootnote } from "../support/in-process.ts";

const NOW = new Date("2026-12-15T12:00:00Z");
const home = mkdtempSync(join(tmpdir(), "footnote-conversation-"));

let footnote;
beforeAll(async () => {
  const { location, semantic } = await ensureSampleShop({ home, now: NOW, timeZone: "UTC" });
  const shop = { url: `sqlite:${location["path"]}`, semantic };
  footnote = await startFootnote({ shop, env: { FOOTNOTE_MODEL: "none" } });
  footnote.clock.aheadMs = NOW.getTime() - Date.now();
});
afterAll(async () => {
  await footnote.close();
  rmSync(home, { recursive: true });
});

/** Says each thing in turn in a new thread, and gives the runs. */
async function talk(...said: string[]) {
  const [thread, runs] = [randomUUID(), []];
  for (const text of said) runs.push(await footnote.ask(text, [], { thread }));
  return runs;
}

const last = async (...said: string[]) => (await talk(...said)).at(-1);
const readAs = (run) => run.stored.state.briefing?.speaker.reading.question ?? run.message;

describe("a whole question", () => {
  it.each([
    ["How many complaints did we get last week?", "Who are our top 5 customers this year?"],
    ["What's the average delivery time by region?", "What's our biggest region?"],
    ["sales in the West last month", "Who are our biggest customers?"],
  ])("inherits nothing from %j", async (first, question) => {
    const [{ message, options }, fresh] = await Promise.all([last(first, question), last(question)]);
    expect({ message, options }).toEqual({ message: "By which measure?", options: fresh.options });
    expect(options[0]).toMatch(/revenue/);
    expect(options.join()).not.toMatch(/West|last month|customers by customers/);
  });

  it.each([
    ["How much did we sell last month?", "Revenue last month"],
    ["How much did we refund last month?", "Refunded amount last month"],
    ["Which channel brings in the most money?", "Which channel has the highest revenue"],
    ["What are the most common complaint reasons?", "Top 10 complaint reasons by complaints"],
    ["which region sold the most?", "Which region has the highest revenue"],
    ["Are complaints going up?", "Complaints by month"],
    ["what happened to revenue last month?", "Revenue last month vs a month earlier"],
    ["revenue for Account 13425", "Revenue where customer is Account 13425"],
    ["Why were sales down in November?", "Why did revenue change in November 2026?"],
  ])("reads %j", async (question, meant) => {
    const run = await last(question);
    expect([run.status, readAs(run)]).toEqual(["answered", meant]);
  });
});

it("follows up an answer that found nothing, and shows no empty table for it", async () => {
  const [empty, next] = await talk("monthly revenue by region in 2019", "what about 2025");
  expect(empty.text).toMatch(/Nothing is recorded/);
  expect(empty.text).not.toContain("↓");
  expect(readAs(next)).toBe("Revenue by region and month in 2025");
});

describe("an open question", () => {
  it.each([
    [
      ["complaints last week", "Who are our top 5 customers this year?", "by revenue"],
      "Top 5 customers by revenue this year",
    ],
    [["What's our biggest region?", "gross profit"], "Which region has the highest gross profit"],
    [["complaints last week", "why is revenue down?", "October"], "Why did revenue change in October 2026?"],
    [["revenue in Q3 2025", "what about Q2", "2025"], "Revenue in Q2 2025"],
    [["What's our biggest region?", "hmm", "orders"], "Which region has the most orders"],
    [["revnue by region", "yes"], "Revenue by region"],
    [["What's our biggest region?", "orders by channel"], "Orders by channel"],
  ])("%j comes to %j", async (said, meant) => {
    expect(readAs(await last(...said))).toBe(meant);
  });

  it("is not needed for a year, and the answer says which it took", async () => {
    const [, first, second] = await talk("complaints last week", "Show me sales by channel for Q3", "Q3 2026");
    expect(first.text).toMatch(/in Q3 2026[^]*No year was given/);
    expect(second.text).toContain("Read as a follow-up: Revenue by channel in Q3 2026");
  });

  it("keeps a fragment from building on the answer before a question that was declined", async () => {
    expect(await last("complaints by region", "median revenue", "last month")).toMatchObject({
      status: "declined",
      options: ["Complaints by region last month"],
    });
  });

  it.each([
    ["orders by channel", "just web", "and last month?"],
    ["hello there?", "how is the West doing this quarter?", "sales"],
    ["orders by channel", "just web", "Website only", "and last month?"],
    ["How did the East fare on sales last quarter?", "and West?", "what about refunds"],
  ])("only offers a fragment that follows one that was declined: %j, %j, %j", async (...said) => {
    expect(await last(...said)).toMatchObject({
      status: "declined",
      message: expect.stringContaining("nothing of it is carried over"),
    });
  });

  it("is asked where “overall” may lift a filter", async () => {
    const { status, options } = await last("orders by channel in the West last month", "How about revenue overall?");
    expect([status, options]).toEqual(["declined", expect.arrayContaining(["Revenue last month"])]);
    expect(options.join()).not.toContain("by channel");
  });

  it("is asked where a period is added to another", async () => {
    expect(await last("revenue last month", "September too")).toMatchObject({
      status: "declined",
      options: ["Revenue in September 2026"],
    });
  });

  it("is settled in a channel with no mention, where other talk is left alone", async () => {
    const { slack } = footnote;
    const asked = slack.mention("Who are our top 3 customers?");
    const { channel } = asked;
    for (const event of [
      asked,
      ...["one moment", "by net revenue"].map((text) => slack.say(text, { channel, thread: asked.ts })),
    ]) {
      await footnote.send(event);
      await footnote.settled();
    }
    expect(slack.answers(channel, asked.ts).map(({ reading }) => reading)).toEqual([
      expect.stringContaining("By which measure?"),
      expect.stringContaining("highest net revenue"),
    ]);
  });
});

describe("a question about meaning", () => {
  it.each([
    ["what is revenue?", /What customers paid[^]*by customer, segment, region/],
    ["what does active mean?", /placed at least one order[^]*active customers/],
    ["how is net revenue defined?", /less the refunds paid/],
    ["what regions do we have?", /Central, East, North, South and West/],
    ["what data do we have?", /Refunds: refunds, refunded amount and refund rate/],
  ])("%j is answered, and reads no rows", async (question, text) => {
    const run = await last(question);
    expect(run).toMatchObject({ status: "answered", usage: { statements: 0 } });
    expect(run.claims.map((claim) => claim.text).join(" ")).toMatch(text);
  });

  it("offers the total, and is built on only where it changes the subject", async () => {
    const [defined, first, meaning, second] = await talk(
      "what is revenue?",
      "last month",
      "what does that mean?",
      "by region",
    );
    expect(defined.options).toContain("Revenue for all time");
    expect(meaning.claims[0].text).toMatch(/^Revenue is defined/);
    expect([first, second].map(readAs)).toEqual(["Revenue last month", "Revenue by region last month"]);
  });

  it("says so where nothing defines the word", async () => {
    expect((await last("how is MRR defined?")).message).toBe("No metric or note defines “MRR”.");
  });
});

describe("a view", () => {
  it("changes with no new query, keeps a ranking's members, and lasts", async () => {
    const [top, sorted, table, later] = await talk(
      "top 3 products by revenue",
      "sort ascending",
      "as a table",
      "in 2025",
    );
    expect([sorted, table].map(({ usage }) => usage.statements)).toEqual([0, 0]);
    expect(table.answer).toMatchObject({ chart: null, rows: top.answer.rows.toReversed() });
    const figures = later.answer.rows.map((row) => Number(row.at(-1)));
    expect([later.answer.chart, figures]).toEqual([null, figures.toSorted((a, b) => a - b)]);
  });

  it("is drawn as asked, or says why not", async () => {
    const [, chart, , line, pie] = await talk(
      "revenue in 2025",
      "as a chart",
      "by quarter",
      "make that a line chart",
      "as a pie chart",
    );
    expect(chart.message).toMatch(/^One row makes no chart/);
    expect([line, pie].map(({ answer }) => answer.chart.type)).toEqual(["line", "pie"]);
    expect((await last("monthly revenue as a headline")).answer.chart.type).toBe("headline");
    expect((await last("gross margin by region as a pie chart")).text).toContain("A pie shows all the parts");
  });

  it("undoes a filter, and lists the values that there are", async () => {
    const [, unknown, , all, before] = await talk(
      "sales in the West last month",
      "only Germany",
      "only East",
      "all regions",
      "and the month before?",
    );
    expect(unknown.message).toContain("Region is one of Central, East, North, South or West.");
    expect([all, before].map(readAs)).toEqual(["Revenue last month", "Revenue in October 2026"]);
  });
});

it("asks why after any answer, and follows a why up", async () => {
  const [, why, table, west, split] = await talk(
    "revenue by month",
    "why did it drop?",
    "as a table",
    "only West",
    "by channel",
  );
  expect([why, west, split].map(readAs)).toEqual([
    "Why did revenue change in November 2026?",
    "Why did revenue where region is West change in November 2026?",
    "Revenue by channel where region is West in November 2026 vs a month earlier",
  ]);
  expect(table).toMatchObject({ answer: { chart: null, rows: why.answer.rows }, usage: { statements: 0 } });
});

it("asks why after a comparison of the month so far", async () => {
  const why = await last("orders this month vs last month", "why did it change?");
  expect(why.text).toContain("Between 1–14 Nov 2026 and 1–14 Dec 2026");
});

it("offers nothing that drops a word", async () => {
  expect((await last("how many customers complained last month")).options).toEqual([
    "Define complaints",
    "Define customers",
    "What can I ask?",
  ]);
});

describe("a ranking in the past tense, with no period", () => {
  it("takes the last answer's, and its measure where it ranks those very things", async () => {
    expect(readAs(await last("complaints in the West last month", "what were the main reasons?"))).toBe(
      "Top 10 complaint reasons by complaints where region is West last month",
    );
  });

  it("keeps it in every option where the measure is open", async () => {
    const { message, options } = await last("complaints last month", "who were the top 5 customers?");
    expect(message).toBe("By which measure?");
    expect(options.join()).toMatch(/by complaints.*by revenue/);
    expect(options.filter((option) => !option.endsWith("last month"))).toEqual([]);
  });

  it("is not answered for all time", async () => {
    const { options } = await last("complaints last month", "what were the most common complaint reasons?");
    expect(options).toContain("Top 10 complaint reasons by complaints last month");
  });
});
