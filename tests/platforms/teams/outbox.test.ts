import { describe, expect, it, onTestFinished } from "vitest";
import { postOnce } from "../../../src/delivery/post-once.ts";
import { dropMemosBefore } from "../../../src/ledger/teams-memos.ts";
import { renderChart } from "../../../charts/render-chart.ts";
import { AWKWARD_CHARTS } from "../../charts/awkward-charts.ts";
import { startTeamsServer } from "../../support/teams-server/index.ts";
import { ASKER, GENERAL, GROUP, OTHER_TENANT, personalChat } from "../../support/teams-server/tenant.ts";
import { messageOf, saying, tableOf, valueOf } from "../slack/harness.ts";
import { open, useLedger } from "./harness.ts";

const stores = useLedger();
const WORKING = messageOf({ kind: "progress", done: [], now: "Reading…" });
const chartOf = (image: string) =>
  ({ kind: "chart", image, title: "Revenue", alt: "Bars", fallback: tableOf(2, 2) }) as const;
const drawing = async () => ({ png: await renderChart(AWKWARD_CHARTS["bar-two-rows"]()), title: "", alt: "" });

describe("an error from Teams", () => {
  it("is translated, and never retried by the SDK", async () => {
    const { teams, outbox, place, post } = await open(stores);
    const { id } = await post(WORKING);
    const errors = [
      [401, "BotNotRegistered", "REFUSED", /TEAMS_APP_ID/],
      [403, "BotNotInConversationRoster", "REFUSED", /Add the app/],
      [403, "ConversationBlockedByUser", "REFUSED", /blocked or removed/],
      [403, "BotDisabledByAdmin", "REFUSED", /administrator/],
      [403, "ForbiddenOperationException", "REFUSED", /not installed/],
      [403, "NotEnoughPermissions", "REFUSED", /settings/],
      [404, "ConversationNotFound", "REFUSED", /conversation was deleted/],
      [404, "ActivityNotFoundInConversation", "MESSAGE_GONE", /message was deleted/],
      [412, "PreconditionFailed", "RETRY", /busy/],
      [429, "Throttled", "RETRY", /rate limit/],
      [502, "ServiceError", "UNCERTAIN", /failed/],
      [503, undefined, "RETRY", /unavailable/],
      [504, undefined, "UNCERTAIN", /HTTP 504/],
    ] as const;
    for (const [status, code, expected, message] of errors) {
      teams.fail("update", { status, code });
      expect(await outbox.update(place, id, saying("Done"), "final")).toMatchObject({
        code: expected,
        message: expect.stringMatching(message),
      });
    }
    teams.fail("update", { status: 403, code: "Forbidden", message: '{"subCode":"MessageWritesBlocked"}' });
    expect((await outbox.update(place, id, saying("Done"), "final")).message).toMatch(/blocked or removed/);
    expect(teams.calls.filter((call) => call === "update")).toHaveLength(errors.length + 1);
  });

  it("leaves a post uncertain after a 500 or a lost reply, and sends no other in its place", async () => {
    const { teams, outbox, place } = await open(stores);
    for (const fault of [{ status: 500, code: "ServiceError" }, {}]) {
      teams.fail("send", fault);
      expect((await outbox.post(place, WORKING, "tag")).code).toBe("UNCERTAIN");
    }
    expect(teams.calls.filter((call) => call === "send")).toHaveLength(2);
  });

  it("gets a new token when the old one is refused or about to expire", async () => {
    const { teams, outbox, place, post } = await open(stores);
    const tokens = () => teams.calls.filter((call) => call === "token").length;
    await Promise.all([post(WORKING), post(WORKING)]);
    expect(tokens()).toBe(1);
    teams.login.granted.clear();
    teams.login.settings.lifetimeSeconds = 60;
    expect((await outbox.post(place, WORKING, "tag")).code).toBe("RETRY");
    await post(WORKING);
    await post(WORKING);
    expect(tokens()).toBe(3);
  });

  it("sends the token neither after a redirect nor to an address stored for something else", async () => {
    const { teams, outbox, place } = await open(stores);
    const elsewhere = await startTeamsServer();
    onTestFinished(() => elsewhere.close());
    const reference = `${elsewhere.settings.standIn}/emea/`;
    teams.fail("send", { status: 307, headers: { location: `${reference}v3/conversations/x/activities` } });
    for (const change of [{}, { reference }, { reference: undefined }, { workspace: OTHER_TENANT }]) {
      expect((await outbox.post({ ...place, ...change }, WORKING, "tag")).code).toBe("REFUSED");
    }
    expect([elsewhere.calls, teams.messages]).toEqual([[], []]);
  });
});

describe("under a rate limit", () => {
  it("makes no call in that chat until the pause is over, and goes on in others", async () => {
    const { teams, outbox, place, post } = await open(stores);
    teams.fail("send", { status: 429, code: "Throttled", headers: { "retry-after": "60" } });
    expect(await outbox.post(place, WORKING, "a")).toMatchObject({ code: "RETRY", retryAfterMs: 60_000 });
    expect((await outbox.post({ ...place, thread: "2" }, WORKING, "b")).retryAfterMs).toBeGreaterThan(0);
    await post(WORKING, { ...place, channel: GROUP, thread: null });
    expect(teams.calls.filter((call) => call === "send")).toHaveLength(2);
  });

  it("holds progress back, so that an answer gets through", async () => {
    const { outbox, place, post } = await open(stores, { rateLimits: true });
    const card = await post(WORKING);
    const burst = await Promise.all(
      Array.from({ length: 20 }, () => outbox.update(place, card.id, WORKING, "progress")),
    );
    expect(burst.filter(({ ok }) => ok)).toHaveLength(3);
    valueOf(await outbox.update(place, card.id, saying("Done"), "final"));
    expect(card.reading).toBe("Done");
  });
});

describe("a message that is posted once", () => {
  async function prepare() {
    const opened = await open(stores);
    let stored;
    const record = async (id) => ((stored = id), true);
    const show = (posting = {}) =>
      postOnce(
        opened.outbox,
        { place: opened.place, tag: "tag", since: new Date(0), id: stored, record, ...posting },
        saying("The answer"),
      );
    return { ...opened, show, readings: () => opened.teams.messages.map(({ reading }) => reading) };
  }

  it("notifies with its summary, from a line that holds nothing else", async () => {
    const { teams, show } = await prepare();
    valueOf(await show());
    expect(teams.messages[0].history.map(({ activity, reading }) => [activity.summary, reading])).toEqual([
      [saying("The answer").summary, "My reply follows."],
      [saying("The answer").summary, "The answer"],
    ]);
  });

  it.for(["send", "update"] as const)(
    "doubles at most that line when the reply to its %s is lost",
    async (operation) => {
      const { teams, show, readings } = await prepare();
      teams.fail(operation, {});
      expect((await show()).code).toBe("UNCERTAIN");
      valueOf(await show());
      expect(readings()).toEqual([...(operation === "send" ? ["My reply follows."] : []), "The answer"]);
    },
  );

  it("is taken back by a worker that finds that it was overtaken", async () => {
    const { show, readings } = await prepare();
    expect((await show({ id: null, record: async () => false })).code).toBe("RETRY");
    expect(readings()).toEqual([]);
  });
});

describe("a chart", () => {
  it("travels in the card under a short handle, beside others, and one that is not kept becomes its table", async () => {
    const { teams, outbox, place, post } = await open(stores);
    const handle = valueOf(await outbox.upload(place, await drawing()));
    const card = await post(messageOf(chartOf(handle), chartOf(handle), chartOf("dropped")));
    expect([handle.length, card.images.length, teams.violations]).toEqual([36, 2, []]);
    expect(card.reading).toBe("Revenue\ncol0 | col1\nr0c0 | r0c1\nr1c0 | r1c1");
  });

  it("goes as it was drawn, and is squeezed only if Teams counts it towards the card's size", async () => {
    const { teams, outbox, place, post } = await open(stores);
    const png = await renderChart(AWKWARD_CHARTS["line-eight"](), { maxSize: 1_024 });
    const message = messageOf(chartOf(valueOf(await outbox.upload(place, { png, title: "", alt: "" }))));
    expect((await post(message)).images[0].equals(png)).toBe(true);
    teams.quirks.picturesCount = true;
    expect((await post(message)).images[0].length).toBeLessThanOrEqual(21_000);
    expect([teams.messages.length, teams.violations]).toEqual([2, []]);
  });

  it.for([400, 413, 500])("gives way to its table, and then to plain lines, on a %i", async (status) => {
    const { teams, outbox, place, post } = await open(stores);
    const chart = chartOf(valueOf(await outbox.upload(place, await drawing())));
    const message = messageOf(chart, { kind: "buttons", buttons: [{ id: "w", label: "Show work" }] });
    const card = await post(WORKING);
    for (const times of [1, 2]) {
      teams.fail("update", { status, times });
      valueOf(await outbox.update(place, card.id, message, "final"));
      expect([card.images, card.reading]).toEqual([[], expect.stringMatching(/r1c0 \| r1c1\n\[Show work\]/)]);
      expect(JSON.stringify(card.activity).includes('"Table"')).toBe(times === 1);
    }
  });

  it("is dropped after the retention period, when its table is shown instead", async () => {
    const { outbox, place, post } = await open(stores);
    const old = valueOf(await outbox.upload(place, await drawing()));
    await stores.ledger.query("update footnote.teams_memos set at = now() - interval '31 days'");
    await dropMemosBefore(stores.ledger, new Date(Date.now() - 30 * 86_400_000));
    expect(await post(messageOf(chartOf(old)))).toMatchObject({ images: [], reading: expect.stringContaining("r1c1") });
  });
});

it("reaches the asker's personal chat after the app has left the team", async () => {
  const { teams, outbox, place } = await open(stores);
  teams.uninstalled.add(GENERAL);
  expect(valueOf(await outbox.directChat(place, ASKER.aadObjectId)).channel).toBe(personalChat(ASKER));
});
