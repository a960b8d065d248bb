import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { isQuotable } from "../../../src/access/audience.ts";
import { verify } from "../../../src/kinds/verified/verify.ts";
import { deepScript, plan, RANK } from "../../kinds/deep/script.ts";
import { keptToTheRules, labelsOf, startScene } from "../../kinds/schedule/scene.ts";
import { GROUPS } from "../../support/policed-shop.ts";
import { createShop } from "../../support/shop.ts";
import { answering, combine, fields, GIVE_UP, query, read } from "./script.ts";

const GOALS =
  "create table goals (country text, goal numeric); insert into goals values ('USA', 500), ('Germany', 400), ('France', 20);";
const AGAINST = `select "Country", "Revenue" - goal as gap from r1 join r2 using ("Country") order by 2`;

let scene, finance;
const settings = (more = {}) => {
  const url = finance.readerUrl;
  const sources = {
    plans: { url, description: "Sales goals", note: "A goal is for the year.", ...more },
    secret: { url, private: true, cleared: ["cleared"] },
    payroll: { url, groups: ["admins"] },
    elsewhere: { url, channels: ["C0OTHER"] },
    down: { url: "sqlite:missing.db" },
  };
  return { groups: GROUPS, timezone: "UTC", plainQuestions: false, sources };
};
const SHOP = { semantic: "shop.model.yml", default: true };

beforeAll(async () => {
  finance = await createShop(GOALS);
  scene = await startScene({ shop: SHOP, settings: settings(), reloads: true });
});
beforeEach(() => scene.nextChannel());
afterEach(() => keptToTheRules(scene));
afterAll(() => scene.close().then(finance.drop));

const goals = (source: string) => read("select country, goal from goals", { source });
const revenueAgainst = (source: string) =>
  answering([query(fields("Country", "Revenue")), goals(source), combine(AGAINST)], {
    kind: "rank",
    column: "gap",
    end: "highest",
  });
const onlyGoals = (source: string) => answering([goals(source)]);

async function reconfigure(more?: object) {
  scene.configure({ shop: SHOP, settings: settings(more) });
  await scene.reloadNow();
}

async function say(text: string, script, writing = {}) {
  scene.model.setScript(script);
  scene.model.requests.length = 0;
  return scene.say(text, writing);
}

describe("several sources in one question", () => {
  it("tells the model of those that this asker may use here, and keeps each one's rules", async () => {
    await say(
      "Goals?",
      [
        [{ name: "inspect_schema", input: { source: "plans", search: "goal" } }],
        [
          goals("payroll"),
          goals("elsewhere"),
          goals("down"),
          read("select * from orders"),
          goals("shop"),
          query(fields("Revenue"), { source: "plans" }),
        ],
        GIVE_UP,
      ],
      { user: "U0EMEA" },
    );
    const [first, second, third] = scene.model.requests;
    expect(first.firstUserText).toContain("plans (SQL): Sales goals\nsecret (SQL)\ndown (SQL)");
    expect(first.text).not.toMatch(/payroll|elsewhere \(|# Catalogue|# Defined tables|placed_on/);
    expect(second.text).toMatch(/goals.*plans is PostgreSQL.*A goal is for the year/s);
    expect(third.text.match(/SOURCE_UN\w+|SQL_NOT_ALLOWED|NO_SEMANTIC_MODEL/g)).toEqual([
      "SOURCE_UNKNOWN",
      "SOURCE_UNKNOWN",
      "SOURCE_UNAVAILABLE",
      "SQL_NOT_ALLOWED",
      "SQL_NOT_ALLOWED",
      "NO_SEMANTIC_MODEL",
    ]);
  });

  it("joins them, each under the asker's policies, and names both", async () => {
    const run = await scene.ask("Against goals?", revenueAgainst("plans"), { as: "U0EMEA" });
    expect(run.answer.rows).toEqual([
      ["Germany", "-96.04"],
      ["France", "19.60"],
    ]);
    expect(run.text).toMatch(/goals in plans.*shop and plans · ad-hoc SQL/s);
  });

  const inChannel = (channel: string) => ({
    place: { platform: "cli", workspace: "local", channel, thread: channel, direct: false, shared: false },
  });
  it.each([
    ["an open source", onlyGoals("plans"), {}, "thread", true],
    ["a private one", onlyGoals("secret"), {}, "asker", false],
    ["a private one, where it is cleared", onlyGoals("secret"), inChannel("cleared"), "thread", false],
    [
      "a look at a private one's tables",
      [[{ name: "inspect_schema", input: { source: "secret" } }], GIVE_UP],
      {},
      "asker",
      false,
    ],
    [
      "what another's policy covers",
      answering([query(fields("Revenue"), { source: "shop" })]),
      { source: "plans" },
      "asker",
      false,
    ],
    [
      "what it does not",
      answering([query(fields("Holidays"), { source: "shop" })]),
      { source: "plans" },
      "thread",
      true,
    ],
  ])("takes the audience of %s", async (_name, script, options, audience, quotable) => {
    const run = await scene.ask("How many?", script, { as: "U0ADMIN", ...options });
    expect(run.codes.filter(Boolean)).toEqual([]);
    expect([run.audience, isQuotable(run.stored.state)]).toEqual([audience, quotable]);
  });

  it("is not quoted elsewhere in a follow-up to an answer that was cleared for its channel", async () => {
    const options = { as: "U0ADMIN", ...inChannel("cleared") };
    await scene.ask("How many?", onlyGoals("secret"), options);
    expect(isQuotable((await scene.ask("Why?", [GIVE_UP], options)).stored.state)).toBe(false);
  });

  it("takes the audience of what a deep run's step read", async () => {
    const say = [{ name: "compose_report", input: { facts: [{ kind: "count", result: "s1.r1" }] } }];
    const script = deepScript({
      plan: () => plan(RANK),
      step: ({ turn }) => [[goals("secret")], say][turn],
      report: () => say,
    });
    expect(await scene.ask("deep: goals", script)).toMatchObject({ status: "answered", audience: "asker" });
  });

  it("gives no rows, statement or file to someone who may not use one of them", async () => {
    const answer = await say("Payroll?", onlyGoals("payroll"), { user: "U0ADMIN" });
    expect((await scene.pressForReply(answer, "Show work", "U0EMEA")).reading).not.toContain("select");
    for (const label of ["Download CSV", "Pin"])
      expect((await scene.pressForReply(answer, label, "U0EMEA")).reading).toContain("access that you do not have");
    await say("And now?", [[combine("select * from r1")], GIVE_UP], { user: "U0EMEA", thread: answer.threadTs });
    expect(scene.model.requests[1].text).toContain("There is no result r1");
  });

  it("stops a run whose asker loses one of them", async () => {
    const script = async ({ turn }) =>
      turn === 0 ? [goals("plans")] : reconfigure({ groups: ["admins"] }).then(() => GIVE_UP);
    expect((await scene.ask("Goals?", script)).stopReason).toBe("rights-changed");
    await reconfigure();
  });
});

describe("a recipe", () => {
  const lastTo = (user: string) => scene.directTo(user).at(-1);

  it("is pinned whole, and run again on fresh rows under the rights of the day", async () => {
    await say("Revenue against goals", revenueAgainst("plans"), { user: "U0EMEA" });
    await scene.pressForReply(lastTo("U0EMEA"), "Pin", "U0EMEA");
    await finance.query("update goals set goal = 30 where country = 'France'");
    await say("board", [], { user: "U0EMEA" });
    expect(scene.model.requests).toEqual([]);
    expect(lastTo("U0EMEA").reading).toMatch(/Revenue against goals.*Germany.*France\W+9\.6/s);
    expect(lastTo("U0EMEA").reading).not.toContain("USA");

    await reconfigure({ sql: false, semantic: "shop.model.yml" });
    await say("board", [], { user: "U0EMEA" });
    expect(lastTo("U0EMEA").reading).toContain("that your access here does not allow");
    await reconfigure();
  });

  it("is verified whole, and gives a restricted asker their own rows with no model", async () => {
    const { stored } = await scene.ask("Gap to goal by country", revenueAgainst("plans"), { as: "U0ADMIN" });
    expect(await verify(stored, { person: { id: "U0ADMIN" } }, scene.services)).toMatchObject({ ok: true });
    const again = await scene.ask("Gap to goal by country", [GIVE_UP], { as: "U0EMEA" });
    expect(scene.model.requests).toEqual([]);
    expect(again.answer.rows.map(([country]) => country)).toEqual(["Germany", "France"]);
    expect(again.claims[0].text).toMatch(/^France/);

    const quoting = [query(fields("Country", "Revenue")), combine(`select * from r1 where "Revenue" < 523.06`)];
    const second = await scene.ask("All but the best", answering(quoting), { as: "U0ADMIN" });
    expect(await verify(second.stored, { person: { id: "U0ADMIN" } }, scene.services)).toMatchObject({ ok: true });
    expect((await scene.ask("All but the best", [GIVE_UP], { as: "U0EMEA" })).status).toBe("declined");
  });

  it("is posted by a digest only with consent to each private source as it was", async () => {
    scene.setTime("2025-04-01T12:00:00Z");
    await say("Secret goals", onlyGoals("secret"), { user: "U0ADMIN" });
    const menu = await scene.pressForReply(lastTo("U0ADMIN"), "Schedule", "U0ADMIN");
    await scene.press(menu, labelsOf(menu)[0], "U0ADMIN");
    await scene.press(lastTo("U0ADMIN"), "Post it in the channel", "U0ADMIN");
    await scene.passTo("2025-04-02T09:30:00Z");
    expect(scene.posts().at(-1).reading).toMatch(/Secret goals.*Germany/s);

    await scene.services.ledger.query(
      `update footnote.schedules set body = replace(body::text, '"private":true', '"private":false')::json`,
    );
    await scene.passTo("2025-04-03T09:30:00Z");
    expect(scene.posts().filter(({ reading }) => reading.includes("Germany"))).toHaveLength(1);
    expect(lastTo("U0ADMIN").reading).toMatch(/Secret goals.*Germany/s);
  });
});
