import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { admit } from "../../src/runs/admission/admit.ts";
import { startFootnote, startInProcess } from "../support/in-process.ts";
import { GROUPS, POLICED_SHOP } from "../support/policed-shop.ts";
import {
  answerRevenue,
  answerSpec,
  claim,
  firstResultOf,
  present,
  query,
  read,
  report,
  REVENUE_SPEC,
  REVENUE_SQL,
} from "../support/shop.ts";

const HOLIDAYS = answerSpec({ projections: [{ field: "Holidays" }] }, "There are {Holidays} holidays.");
const GIVE_UP = [{ name: "decline", input: { reason: "not_in_data", message: "I cannot say." } }];
let footnote, slack;
beforeAll(async () => {
  footnote = await startFootnote(POLICED_SHOP);
  slack = footnote.slack;
});
afterAll(() => footnote.close());

const prompt = () => footnote.model.requests[0];

async function mention(text: string, script, writing = {}) {
  footnote.model.setScript(script);
  footnote.model.requests.length = 0;
  const event = slack.mention(text, writing);
  await footnote.send(event, { timeoutMs: 20_000 });
  await footnote.settled();
  return { event, message: slack.answers(event.channel, writing["thread"] ?? event.ts).at(-1) };
}

it("builds on no private answer in a group chat, so that later answers are not private for ever", async () => {
  const place = { platform: "cli", workspace: "local", channel: "group", thread: null, direct: false, shared: false };
  const ask = (text: string, script) => footnote.ask(text, script, { as: "U0ADMIN", place });
  const runs = [
    await ask("Public holidays?", HOLIDAYS),
    await ask("Secret revenue?", answerSpec({ projections: [{ field: "Revenue" }] }, "Revenue is {Revenue}.")),
    await ask("Days off?", HOLIDAYS),
  ];
  expect(runs.map(({ audience }) => audience)).toEqual(["thread", "asker", "thread"]);
  expect(prompt().text).toContain("Public holidays?");
  expect(prompt().text).not.toContain("Secret revenue?");
});

async function privateReply(message, label: string, user: string) {
  await footnote.send(slack.press(message, label, { user }));
  await slack.waitFor(() => slack.ephemerals.length > 0);
  return slack.ephemerals.pop().reading;
}

describe("with a semantic model", () => {
  it("tells the model to prefer specs, formats figures, and says which kind of answer it is", async () => {
    const run = await footnote.ask("Revenue?", answerSpec(), { as: "U0ADMIN" });
    expect(prompt().system).toMatch(/SQL only for what run_query cannot express.*Revenue.*# Catalogue/s);
    expect(run).toMatchObject({ status: "answered", basis: "metrics", claims: [{ text: "USA led with $523.06." }] });
    expect(run.text).toMatch(/France +\$39\.60.*shop · defined metrics/s);
    expect((await footnote.ask("Revenue?", answerRevenue(), { as: "U0ADMIN" })).text).toContain("shop · ad-hoc SQL");
  });

  it("mentions a corrected name, hints at a near value, and names a wrong spec's error", async () => {
    const misspelt = {
      projections: [{ field: "Revenu" }],
      filters: [{ field: "Country", predicate: "equals", value: "Germny" }],
    };
    const run = await footnote.ask(
      "Revenue in Germny?",
      [
        [
          query({ projections: [{ field: "Profit" }] }),
          query({ select: 1 }),
          { name: "search_fields", input: { query: "sales" } },
          query(misspelt),
        ],
        [present("r3"), report(claim("Nothing matched.", "r3"))],
      ],
      { as: "U0ADMIN" },
    );
    expect(run.codes.slice(0, 2)).toEqual(["FieldNotFound", "InvalidSpec"]);
    expect(run.replies[2]).toContain("Revenue");
    expect(run.replies[3]).toContain('Did you mean "Germany"?');
    expect(run.text).toMatch(/Did you mean "Germany".*I read “Revenu” as Revenue/s);
  });

  it("keeps everyone to specs where the source sets sql: false", async () => {
    const own = await startFootnote({ ...POLICED_SHOP, shop: { ...POLICED_SHOP.shop, sql: false } });
    onTestFinished(own.close);
    expect((await own.ask("Revenue?", [[read(REVENUE_SQL)], GIVE_UP], { as: "U0ADMIN" })).codes[0]).toBe(
      "TOOL_UNKNOWN",
    );
  });
});

describe("an asker whom a policy binds", () => {
  it("sees only their rows, and gets nothing that takes SQL or reads around the model", async () => {
    const around = [
      read(REVENUE_SQL),
      { name: "profile_table", input: { table: "orders" } },
      { name: "inspect_plan", input: { sql: REVENUE_SQL } },
      { name: "inspect_schema", input: {} },
    ];
    const withSql = { name: "present_answer", input: { result: "r1", fullSql: REVENUE_SQL } };
    const run = await footnote.ask(
      "Revenue?",
      [
        [...around, query(REVENUE_SPEC), withSql],
        [present(), report(claim("Germany led."))],
      ],
      { as: "U0EMEA" },
    );
    expect(run.codes.slice(0, 6)).toEqual([...Array(4).fill("TOOL_UNKNOWN"), null, "INPUT_INVALID"]);
    expect(run.answer.rows.map(([country]) => country)).toEqual(["Germany", "France"]);
    expect(JSON.stringify(prompt().tools)).not.toMatch(/fullSql|run_read_query/);
    expect(prompt().system).not.toContain("# Catalogue");
  });

  it("sees no rows with no matching value, and no hint from values that others have cached", async () => {
    const near = (as) =>
      footnote.ask(
        "USA?",
        [[query({ ...REVENUE_SPEC, filters: [{ field: "Country", predicate: "equals", value: "US" }] })], GIVE_UP],
        { as },
      );
    expect((await near("U0ADMIN")).replies[0]).toContain('"USA"');
    expect((await near("U0EMEA")).replies[0]).not.toContain("USA");
    expect(
      (await footnote.ask("Revenue?", [[query(REVENUE_SPEC)], GIVE_UP], { as: "U0NOBODY" })).results.r1.rowCount,
    ).toBe(0);
  });

  it("has neither another's private run in their history nor its results to cite", async () => {
    await footnote.ask("Secret revenue?", answerSpec(), { as: "U0ADMIN", thread: "mixed" });
    const run = await footnote.ask("Repeat that", [[present("r1")], GIVE_UP], { as: "U0EMEA", thread: "mixed" });
    expect(prompt().text).not.toMatch(/523\.06|Secret/);
    expect([firstResultOf(prompt()), run.codes[0]]).toEqual(["r2", "RESULT_UNKNOWN"]);
  });
});

describe("the audience", () => {
  it("is the asker alone for covered data, even an admin, with only a note in the thread", async () => {
    const { message } = await mention("Revenue?", answerSpec(), { user: "U0ADMIN" });
    expect(message.reading).toContain("direct message");
    expect(message.history.map(({ reading }) => reading).join()).not.toMatch(/523|USA/);
    expect(slack.answers("D0ADMIN", null).at(-1).reading).toMatch(/Revenue\?.*USA led with \$523\.06/s);
  });

  it("follows the chat identity, by e-mail address too", async () => {
    await mention("Revenue?", answerSpec());
    expect(slack.answers("D0ASKER", null).at(-1).reading).toMatch(/Germany led.*restricted by Country/s);
  });

  it("is the thread for what no policy covers, unless private history was used", async () => {
    const open = await mention("Holidays?", HOLIDAYS);
    expect(open.message.reading).toContain("There are 2 holidays.");
    await mention("Revenue?", answerSpec(), { thread: open.event.ts });
    expect((await mention("Holidays again?", HOLIDAYS, { thread: open.event.ts })).message.reading).toContain(
      "direct message",
    );
    expect(
      (await mention("Holidays?", HOLIDAYS, { thread: open.event.ts, user: "U0COLLEAGUE" })).message.reading,
    ).toContain("2 holidays");
  });

  it("is the asker alone after any ad-hoc SQL, even one that only failed", async () => {
    const run = await footnote.ask("Peek?", [[read("select phone::integer from customers")], GIVE_UP], {
      as: "U0ADMIN",
    });
    expect([run.codes[0], run.audience]).toEqual(["DATABASE_ERROR", "asker"]);
  });

  it("is the thread in a cleared channel, where a bound colleague still gets neither SQL nor stored rows", async () => {
    const cleared = { channel: "C0CLEARED" };
    const { event, message } = await mention("Revenue?", answerRevenue(), { ...cleared, user: "U0ADMIN" });
    expect(message.reading).toContain("USA led with 523.06.");
    expect(await privateReply(message, "Show work", "U0ADMIN")).toContain("sum(o.total)");
    expect(await privateReply(message, "Show work", "U0ASKER")).not.toContain("sum(o.total)");

    await mention("More?", [GIVE_UP], { ...cleared, thread: event.ts });
    expect(prompt().firstUserText).toContain("USA led with 523.06.");
    expect(prompt().firstUserText).not.toMatch(/303\.96|sum\(o\.total\)/);
  });
});

describe("rights that change", () => {
  async function withGroups(own, groups, options?) {
    own.configure({ ...POLICED_SHOP, settings: { ...POLICED_SHOP.settings, groups, worker: { drainSeconds: 0 } } });
    const next = await startInProcess(own, options);
    onTestFinished(next.stop);
    return next;
  }
  const granting = (...country) => ({ ...GROUPS, emea: { ...GROUPS.emea, values: { country } } });

  async function start() {
    const own = await startFootnote({ ...POLICED_SHOP, workers: false });
    onTestFinished(own.close);
    return own;
  }

  it("are those at admission intersected with those at execution", async () => {
    const own = await start();
    own.model.setScript([[query(REVENUE_SPEC)], [present(), report(claim("Here it is."))]]);
    const { runId } = await admit(own.question("Revenue?", { as: "U0EMEA" }), own.services);
    await withGroups(own, granting("France", "USA"));
    expect((await own.ended(runId)).answer.rows.map(([country]) => country)).toEqual(["France"]);
  });

  it("end a run whose asker loses them, showing nothing that it read", async () => {
    const own = await start();
    const before = await withGroups(own, GROUPS);
    own.model.setScript([[query(REVENUE_SPEC), present()], { hang: true }]);
    const { runId } = await admit(own.question("Revenue?", { as: "U0EMEA" }), own.services);
    await expect.poll(() => own.model.requests).toHaveLength(2);
    await before.stop();
    await withGroups(own, granting("France"));
    const run = await own.ended(runId);
    expect(run).toMatchObject({ status: "failed", stopReason: "rights-changed", answer: null });
    expect(run.text).toContain("Your access changed");
    expect(own.model.requests).toHaveLength(2);
  });

  it("close the asker's own stored answers to them", async () => {
    const own = await start();
    const before = await withGroups(own, GROUPS);
    await before.ask("Old revenue?", answerSpec(), { as: "U0EMEA", thread: "t" });
    await before.stop();
    const after = await withGroups(own, granting("France"));
    await after.ask("Again?", [GIVE_UP], { as: "U0EMEA", thread: "t" });
    expect(own.model.requests[0].text).not.toMatch(/303\.96|Old revenue/);
  });
});
