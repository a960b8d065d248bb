import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startInProcess } from "../../support/in-process.ts";
import { GROUPS, POLICED_SHOP } from "../../support/policed-shop.ts";
import { answerRevenue, claim, firstResultOf, query, read, report, REVENUE_SQL } from "../../support/shop.ts";
import { labelsOf, linesOf, ownScene, restart, sceneOf, startScene, summarise } from "./scene.ts";

const ORDERS = { projections: [{ field: "Order Date", order_by: "asc" }, { field: "Country" }, { field: "Revenue" }] };
const widerSpec =
  (spec = ORDERS, fullSpec: object = spec) =>
  (request) => {
    const result = firstResultOf(request);
    return [
      [query({ ...spec, limit: 2 })],
      [{ name: "present_answer", input: { result, fullSpec } }, report(claim("Here are the first.", result))],
    ][request.turn];
  };
const everSaid = ({ messages }) =>
  messages()
    .flatMap(({ history }) => history.map(({ reading }) => reading))
    .join("\n");

describe("on a source with policies", () => {
  let scene;
  beforeAll(async () => void (scene = await startScene(POLICED_SHOP)));
  afterAll(() => scene.close());

  it("runs a wider spec under the asker's policy, whoever approves, and sends files to the asker alone", async () => {
    const thread = await scene.asks("Export orders", widerSpec());
    const answer = scene.directChat().messages().at(-1);
    const approval = scene.slack.press({ ...thread.message, buttons: answer.buttons }, "Run in full", {
      user: "U0ADMIN",
    });
    await scene.send(approval);
    await scene.presses(answer, "Download CSV");

    const files = scene.directChat().files().map(linesOf);
    expect(files.map(({ length }) => length).sort((a, b) => a - b)).toEqual([3, 6]);
    expect(files.join()).not.toContain("USA");
    expect([thread.files(), scene.directChat("U0ADMIN").files()]).toEqual([[], []]);
    expect(everSaid(thread)).not.toMatch(/Germany|SELECT|rows/);
  });

  it("keeps a private answer's work and rows from others who forge its buttons", async () => {
    const thread = await scene.asks("Export orders", widerSpec());
    const forged = { ...thread.message, buttons: scene.directChat().messages().at(-1).buttons };
    for (const label of ["Show work", "Download CSV", "Pin", "Schedule"])
      expect(await scene.isRefused(forged, label, "U0ADMIN")).toContain("access that you do not have");
    expect(await scene.isRefused(forged, "Share to thread", "U0ADMIN")).toContain("Only the person who asked");
  });

  it("lets the asker share an answer to its thread, once, on the record, and without its offer", async () => {
    const thread = await scene.asks("Revenue?", answerRevenue(), { user: "U0ADMIN" });
    const answer = scene.directChat("U0ADMIN").messages().at(-1);
    await Promise.all(
      [1, 2].map(() => scene.slack.press(answer, "Share to thread", { user: "U0ADMIN" })).map(scene.send),
    );
    await scene.settled();
    await scene.privately();
    expect(thread.messages()).toMatchObject([
      { reading: expect.stringMatching(/admin shared this answer.*USA led/s), images: answer.images },
    ]);
    const [shared] = thread.messages();
    expect([labelsOf(shared), labelsOf(answer)]).toEqual([
      ["Show work"],
      ["Show work", "Download CSV", "Pin", "Schedule"],
    ]);
    expect(await scene.eventsOfLatest("shared")).toMatchObject({ by: { id: "U0ADMIN" } });
    expect(await scene.isRefused(shared, "Show work", "U0ASKER")).not.toContain("sum(");
  });

  it("shows no SQL to a cleared channel, and no further rows to someone there who is bound", async () => {
    const { message } = await scene.asks("Export", summarise(), { user: "U0ADMIN", channel: "C0CLEARED" });
    expect(message.reading).not.toContain("select id");
    expect(await scene.isRefused(message, "Review", "U0ADMIN")).toContain("select id, note from events");
    expect(await scene.isRefused(message, "Review", "U0ASKER")).toContain("Only the person who asked");
    expect(await scene.isRefused(message, "Download CSV", "U0ASKER")).toContain("access that you do not have");
  });

  it("plans a wider spec again on the run's own clock", async () => {
    await scene.shop.query("insert into orders values (11, 3, (now() at time zone 'UTC')::date, 7)");
    await scene.asks(
      "Today's orders",
      widerSpec({ ...ORDERS, filters: [{ field: "Order Date", predicate: "in_period", value: "today" }] }),
    );
    scene.clock.aheadMs = 23.9 * 3_600_000;
    await scene.presses(scene.directChat().messages().at(-1), "Run in full");
    scene.clock.aheadMs = 0;
    expect(linesOf(scene.directChat().files().at(-1))[1]).toContain("7.00");
  });

  it("gives a file the warnings that its rows would have had in an answer", async () => {
    const spec = {
      projections: [
        { field: "Country" },
        { field: "Revenue", decorators: [{ type: "temporalize", transform: "year_over_year" }] },
      ],
      filters: [
        { field: "Order Date", predicate: "in_period", value: "2025" },
        { field: "Country", predicate: "in_list", value: ["USA", "Germny"] },
      ],
    };
    await scene.asks("Export", widerSpec(ORDERS, spec), { user: "U0ADMIN" });
    await scene.presses(scene.directChat("U0ADMIN").messages().at(-1), "Run in full", "U0ADMIN");
    expect(scene.slack.answers("D0ADMIN", null).at(-1).reading).toMatch(
      /^Run in full: .*Did you mean "Germany"\?.*may not be comparable: nothing is recorded for Revenue from/,
    );
  });

  it("says why the file of an ad-hoc statement may be empty", async () => {
    const script = summarise("select id from customers where country = 'Germny'");
    await scene.asks("Export", script, { user: "U0ADMIN" });
    await scene.presses(scene.directChat("U0ADMIN").messages().at(-1), "Run in full", "U0ADMIN");
    expect(scene.slack.answers("D0ADMIN", null).at(-1).reading).toMatch(/0 rows\. No row of customers has “Germny”/);
  });
});

describe("a right revoked between the answer and the click", () => {
  const withGroups = (groups) => ({ ...POLICED_SHOP, settings: { ...POLICED_SHOP.settings, groups } });

  it("narrows what a spec hands over, and closes the rows already read", async () => {
    const before = await ownScene(POLICED_SHOP);
    await before.asks("Export orders", widerSpec());
    const after = await restart(before, withGroups({ emea: { ...GROUPS.emea, values: { country: ["France"] } } }));
    const answer = after.directChat().messages().at(-1);
    for (const label of ["Download CSV", "Share to thread"])
      expect(await after.isRefused(answer, label)).toContain("access that you do not have now");
    await after.presses(answer, "Run in full");
    expect(
      linesOf(after.directChat().files()[0])
        .slice(1)
        .map((line) => line.includes("France")),
    ).toEqual([true, true]);
  });

  it("never runs stored SQL for an asker whom a policy now binds", async () => {
    const before = await ownScene(POLICED_SHOP);
    await before.asks("Export", summarise(), { user: "U0ADMIN" });
    const after = await restart(before, withGroups({}));
    expect(await after.isRefused(after.directChat("U0ADMIN").messages().at(-1), "Run in full", "U0ADMIN")).toContain(
      "no longer has the access",
    );
  });

  it("is seen by the worker too, when it comes after the click", async () => {
    const before = await ownScene(POLICED_SHOP);
    await before.asks("Export", summarise(), { user: "U0ADMIN" });
    const answer = before.directChat("U0ADMIN").messages().at(-1);
    await before.stop();
    const botOnly = sceneOf(await startInProcess(before, { workers: false }));
    await botOnly.send(before.slack.press(answer, "Run in full", { user: "U0ADMIN" }));
    await (await restart(botOnly, withGroups({}))).settled();
    expect([answer.reading.includes("may no longer use SQL"), before.directChat("U0ADMIN").files()]).toEqual([
      true,
      [],
    ]);
  });
});

it("sends everything of a private source to the asker, progress included, and lets an approver review it", async () => {
  const scene = await ownScene({ shop: { private: true, cleared: ["C0CLEARED"], approvers: "leads" } });
  const thread = await scene.asks("Export", (request) => ({
    calls: summarise()(request),
    delayMs: request.turn * 3_000,
  }));
  expect(everSaid(thread)).not.toMatch(/events|first rows/);
  expect(await scene.isRefused(thread.message, "Review", "U0OTHER")).toContain("Only the person who asked");

  await scene.send(scene.slack.press(thread.message, "Review", { user: "U0LEAD" }));
  const review = await scene.privately();
  expect(review.reading).toContain("select id, note from events");
  await scene.presses(review, "Run in full", "U0LEAD");
  expect([scene.directChat().files().length, thread.files(), labelsOf(thread.message)]).toEqual([1, [], []]);

  expect((await scene.asks("Revenue?", answerRevenue(null), { channel: "C0CLEARED" })).message.reading).toMatch(
    /^USA led/,
  );
});

it("sends the answer to the asker when the channel is shared with another organisation", async () => {
  const scene = await ownScene({});
  const thread = await scene.asks("Revenue?", answerRevenue(null), { channel: "C0SHARED" });
  expect(everSaid(thread)).not.toMatch(/523|orders/);
  expect(scene.directChat().messages()[0].reading).toContain("USA led with 523.06.");
});

it("answers guests only where the settings allow them, and keeps a source to its groups", async () => {
  const settings = {
    allow: { guests: true },
    groups: { sales: { members: ["U0GUEST"] }, admins: { admin: true, members: ["U0ADMIN"] } },
  };
  const scene = await ownScene({ settings, shop: { groups: ["sales"] } });
  const answerTo = async (user) => (await scene.asks("Revenue?", answerRevenue(null), { user })).message;
  expect((await answerTo("U0EXTERNAL")).reading).toContain("only full members");
  expect((await answerTo("U0ASKER")).reading).toContain("kept to groups that you are not in");
  expect((await answerTo("U0ADMIN")).reading).toMatch(/^USA led/);
  const answer = await answerTo("U0GUEST");
  expect(answer.reading).toMatch(/^USA led/);
  expect(await scene.isRefused(answer, "Download CSV", "U0ASKER")).toContain("access that you do not have");
  expect((await scene.ask("Revenue?", [[read(REVENUE_SQL)]], { as: "" })).stopReason).toBe("refused");
});
