import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startFootnote } from "../support/in-process.ts";
import { POLICED_SHOP } from "../support/policed-shop.ts";
import { answerRevenue, SHOP_MODEL } from "../support/shop.ts";

const MODELLED = { files: { "shop.model.yml": SHOP_MODEL }, shop: { semantic: "shop.model.yml" } };
const NOTED = {
  ...MODELLED,
  shop: { ...MODELLED.shop, note: "Sales leaves out cancelled baskets. We close on Sundays." },
};

async function start(options) {
  const footnote = await startFootnote(options);
  onTestFinished(footnote.close);
  return footnote;
}

describe("with a model", () => {
  let footnote;
  beforeAll(async () => void (footnote = await startFootnote(MODELLED)));
  afterAll(() => footnote.close());

  it("answers a plain question with no tokens, through the same tools and verdict", async () => {
    const run = await footnote.ask("revenue by country", []);
    expect(run).toMatchObject({
      status: "answered",
      basis: "metrics",
      answer: { chart: { type: "bar" } },
      usage: { modelCalls: 0, statements: 1, inputTokens: 0, costUsd: 0 },
    });
    expect(run.claims[0].text).toMatch(/USA.*\$523\.06/);
    const replies = run.stored.state.events.filter(({ type }) => type === "tool-replied");
    expect(replies.map(({ tool, code }) => [tool, code])).toEqual([
      ["run_query", null],
      ["present_answer", null],
      ["compose_report", null],
    ]);
    expect(footnote.model.requests).toEqual([]);
  });

  it("follows up on the thread's last spec, and leaves a follow-up on SQL to the model", async () => {
    await footnote.ask("revenue by month", [], { thread: "spec" });
    const narrowed = await footnote.ask("only germany", [], { thread: "spec" });
    expect(narrowed.answer).toMatchObject({
      result: "r2",
      rows: [
        ["2025-01-01", "101.32"],
        ["2025-02-01", "101.32"],
        ["2025-03-01", "101.32"],
      ],
    });

    expect((await footnote.ask("median revenue by country", answerRevenue(), { thread: "spec" })).basis).toBe("sql");
    expect((await footnote.ask("only germany", answerRevenue(), { thread: "spec" })).usage.modelCalls).toBe(2);
  });

  it("leaves a reply to the model's own question to the model, though it would read as a follow-up", async () => {
    const thread = { thread: "asked back" };
    await footnote.ask("revenue by country", [], thread);
    const which = [[{ name: "decline", input: { reason: "ambiguous", message: "Which year?" } }]];
    await footnote.ask("Who did best?", which, thread);
    expect((await footnote.ask("in 2025", answerRevenue(), thread)).usage.modelCalls).toBe(2);
  });

  it("defines a metric with no tokens, and gives a model the same words for any other wording", async () => {
    const plain = await footnote.ask("how is revenue calculated?", []);
    const script = [[{ name: "compose_report", input: { facts: [{ kind: "definition", name: "Revenue" }] } }]];
    const worded = await footnote.ask("I never understood this revenue thing", script);
    expect([plain.status, plain.usage.modelCalls, worded.status]).toEqual(["answered", 0, "answered"]);
    expect(worded.claims).toEqual(plain.claims);
  });

  it("offers Ask the model, which puts the same question to it", async () => {
    const { slack } = footnote;
    footnote.model.setScript(answerRevenue());
    const event = slack.mention("revenue by country");
    await footnote.send(event);
    await footnote.settled();
    const moreOf = async (answer) => {
      await footnote.send(slack.press(answer, "More"));
      return slack.waitFor(() => slack.ephemerals.pop());
    };
    await footnote.send(slack.press(await moreOf(slack.answers(event.channel, event.ts)[0]), "Ask the model"));
    await footnote.settled();
    const [plain, asked] = slack.answers(event.channel, event.ts);
    expect([plain.reading, asked.reading]).toEqual([
      expect.stringContaining("defined metrics"),
      expect.stringContaining("ad-hoc SQL"),
    ]);
    expect((await moreOf(asked)).buttons.map(({ label }) => label)).not.toContain("Ask the model");
  });

  it("says in help what can be asked, and each suggestion works", async () => {
    const { slack } = footnote;
    await footnote.send(slack.mention("help"));
    const { reading } = await slack.waitFor(() => slack.ephemerals[0]);
    const suggestions = /Try\n(.*?)\nData/s
      .exec(reading)[1]
      .split("\n")
      .map((line) => line.replace(/^\W+/, ""));
    expect(suggestions.length).toBeGreaterThan(2);
    for (const question of suggestions) expect((await footnote.ask(question, [])).status, question).toBe("answered");
  });

  it.each(["", "Hello!", "What can you do?"])("takes %j as a call for help, and pays no model for it", async (text) => {
    const { slack, model } = footnote;
    const [replies, calls] = [slack.ephemerals.length, model.requests.length];
    await footnote.send(slack.mention(text));
    const { reading } = await slack.waitFor(() => slack.ephemerals[replies]);
    expect(reading).toContain("Good to know");
    expect(reading, "what this asker would be refused").not.toMatch(/ops:|Verify/);
    expect(model.requests).toHaveLength(calls);
  });

  it("can be turned off", async () => {
    const own = await start({ ...MODELLED, settings: { plainQuestions: false } });
    expect((await own.ask("revenue by country", answerRevenue())).usage.modelCalls).toBe(2);
  });

  it("leaves a question that a business note mentions to the model, and no other", async () => {
    const own = await start(NOTED);
    expect((await own.ask("revenue by country", answerRevenue())).usage.modelCalls).toBe(2);
    expect((await own.ask("customers by country", [])).usage.modelCalls).toBe(0);
  });

  it("gives way to the model, on a fresh transcript, when its query fails", async () => {
    const own = await start({
      ...MODELLED,
      files: { "shop.model.yml": SHOP_MODEL.replace("sql: total", "sql: gone") },
    });
    const run = await own.ask("revenue by country", answerRevenue());
    expect(run).toMatchObject({ status: "answered", answer: { result: "r2" } });
    expect([own.model.requests[0].turn, own.model.violations]).toEqual([0, []]);
  });
});

describe("with no model", () => {
  const NONE = { env: { FOOTNOTE_MODEL: "none" } };

  it("declines what it cannot read, naming the words and suggesting questions that it answers", async () => {
    const own = await start({ ...MODELLED, ...NONE });
    const run = await own.ask("median revenue by country", []);
    expect(run).toMatchObject({
      status: "declined",
      message: expect.stringMatching(/"median"/),
      usage: { statements: 0 },
    });
    expect(run.options).toEqual(["Define revenue", "What can I ask?"]);

    expect((await own.ask("tell me a joke", [])).options).toEqual(["What can I ask?"]);
    const { options } = await own.ask("What can I ask?", []);
    expect(options.length).toBeGreaterThan(1);
    for (const option of new Set([...run.options, ...options]))
      expect((await own.ask(option, [])).status, option).toBe("answered");
  });

  it("shows a business note that it cannot apply", async () => {
    const own = await start({ ...NOTED, ...NONE });
    for (const question of ["what is revenue?", "what does cancelled mean?"])
      expect((await own.ask(question, [])).text).toContain("notes say: Sales leaves out cancelled baskets.");
    const run = await own.ask("revenue by country", []);
    expect(run.status).toBe("answered");
    expect(run.text).toContain("Sales leaves out cancelled baskets.");
    expect(run.text).not.toContain("Sundays");
  });

  it("knows only the values that the asker may see, and offers none of them in the thread", async () => {
    const own = await start({ ...POLICED_SHOP, ...NONE });
    expect(await own.ask("revenue in germany", [], { as: "U0EMEA" })).toMatchObject({
      answer: { rows: [["303.96"]] },
      audience: "asker",
    });
    expect((await own.ask("revenue in USA", [], { as: "U0EMEA" })).status).toBe("declined");
    for (const question of ["what countries do we have?", "revenue by country in Narnia"])
      expect((await own.ask(question, [], { as: "U0EMEA" })).text).not.toMatch(/Germany|France/);
    const near = await own.ask("revenue in germny", [], { as: "U0EMEA" });
    expect([near.audience, `${near.text} ${near.options.join()}`]).toEqual([
      "thread",
      expect.not.stringMatching(/Germany|France/),
    ]);

    const whyAfter = async (question: string) => {
      await own.ask(question, [], { as: "U0EMEA", thread: question });
      return own.ask("why did it drop?", [], { as: "U0EMEA", thread: question });
    };
    expect((await whyAfter("total revenue")).options[0]).toMatch(/^Why did revenue/);
    expect(await whyAfter("revenue in germany")).toMatchObject({
      message: expect.stringContaining("could give away a private answer"),
      options: ["What can I ask?"],
    });
  });

  it("says what to set up where there is no semantic model either", async () => {
    const own = await start(NONE);
    expect((await own.ask("what data do we have?", [])).claims[0].text).toMatch(/^The database has .*customers/);
    const run = await own.ask("revenue by country", []);
    expect(run).toMatchObject({
      status: "declined",
      message: expect.stringMatching(/ANTHROPIC_API_KEY.*footnote init/),
    });
  });
});
