// The home, through each platform's own requests.
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { partText } from "../../src/platforms/common/part-text.ts";
import { GROUPS, POLICED_SHOP } from "../support/policed-shop.ts";
import { DRIVERS } from "./contract-drivers.ts";
import { type Stage, startStage } from "./contract-stage.ts";

const ADMIN = "U0ADMIN";
const DECLINE = { name: "decline", input: { reason: "not_in_data", message: "That is not in the data." } };
const MODEL = POLICED_SHOP.files["shop.model.yml"]
  .replace("      Holidays: { agg: count }\n", "$&      Payroll: { agg: count }\n")
  .concat("  - { mask: Payroll, unless: [support] }\n");

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({
    ...POLICED_SHOP,
    files: { "shop.model.yml": MODEL },
    script: () => [DECLINE],
    shop: { ...POLICED_SHOP.shop, approvers: "admins" },
    settings: ({ shop }) => ({
      groups: GROUPS,
      sources: { merger: { url: shop.readerUrl, groups: ["admins"], channels: ["C0VAULT", "D0ADMIN"] } },
    }),
    slack: { ...POLICED_SHOP.slack, channels: [{ id: "C0CLEARED" }, { id: "C0PRIVATE", kind: "private" }] },
  });
});
afterAll(() => stage.close());
afterEach(() => {
  const broken = [stage.slack, stage.teams].flatMap(({ violations }) => violations.splice(0));
  if (broken.length > 0) throw new Error(broken.join("\n"));
});

async function inSlack(event) {
  await stage.slack.deliver(event, `${stage.url}/slack/events`, { timeoutMs: 30_000 });
  const owed =
    "select from footnote.runs left join footnote.deliveries on id = run_id where state <> 'ended' or not settled";
  await stage.slack.waitFor(async () => (await stage.services.ledger.query(owed)).length === 0);
}

async function homeTab(user: string): Promise<string> {
  stage.slack.homes.delete(user);
  await inSlack(stage.slack.openApp({ user, tab: "home" }));
  return (await stage.slack.waitFor(() => stage.slack.homes.get(user))).reading;
}

describe.for(["slack", "teams", "console"] as const)("%s", (platform) => {
  it("shows a person their metrics, schedules and spend, and keeps that current", async () => {
    const thread = DRIVERS[platform](stage);
    await thread.write("every day at 9am: holidays")();
    await stage.settled();
    await thread.press("Confirm");
    await thread.write("home")();
    await expect.poll(() => thread.privately()).toMatch(/Metrics of shop.*Revenue.*Try.*A digest, sent.*Today: \$0/s);
    expect(await thread.privately()).not.toMatch(/For admins|merger|payroll|phone/i);

    await thread.pressPrivately("Delete");
    await expect.poll(() => thread.privately()).toMatch(/Deleted “Holidays”.*Metrics of shop.*You have no schedules/s);
  });
});

it("serves the console's home page without storing it", async () => {
  const { message } = await (await fetch(`${stage.url}/api/home`)).json();
  expect(message.parts.map(partText).join("\n")).toContain("Metrics of shop");
});

describe("Slack's Home tab", () => {
  beforeAll(async () => {
    const { slack, services } = stage;
    const asked = [
      slack.mention("What is our churn?"),
      slack.mention("what is our churn?", { user: "U0COLLEAGUE" }),
      slack.mention("Is there a SECRET in a private channel?", { channel: "C0PRIVATE" }),
      slack.mention("Is there a SECRET in a cleared channel?", { channel: "C0CLEARED" }),
      slack.mention("Is there a SECRET in a shared channel?", { channel: "C0SHARED" }),
      slack.dm("Is there a SECRET in a direct chat?"),
      slack.mention("Is there a SECRET that was retracted?"),
      slack.mention("holidays"),
      slack.mention("revenue by country"),
      slack.mention("remember: churn is not measured"),
    ];
    for (const event of asked) await inSlack(event);
    await services.ledger.query(
      "update footnote.runs set withdrawn = 'retracted' where command::text like '%retracted%'",
    );
    const answers = {
      "Too few.": slack.answers("C0GENERAL", asked[7].ts),
      "A SECRET figure.": slack.answers("D0ASKER", null),
    };
    for (const [typed, messages] of Object.entries(answers)) {
      slack.ephemerals.length = 0;
      await inSlack(slack.press(messages.at(-1), "👎"));
      await inSlack(slack.press(await slack.waitFor(() => slack.ephemerals.pop()), "Send", { typed }));
    }
  });

  it("shows an admin what went wrong in the open, and only counts the rest", async () => {
    const home = await homeTab(ADMIN);
    expect(home).toContain("“what is our churn?”: declined, 2 times");
    expect(home).toContain("“holidays”: thumbs down. “Too few.”");
    expect(home).toContain("5 questions that I may not quote here");
    expect(home).not.toMatch(/SECRET|“revenue by country”/);
    expect(home).toMatch(/Metrics of shop.*Payroll.*Metrics of merger.*Asker: .*on 8 questions.*Colleague: /s);
  });

  it("shows an admin what doctor finds, without a call to the model", async () => {
    await homeTab(ADMIN);
    await expect.poll(() => stage.slack.homes.get(ADMIN).reading).toMatch(/Broken, policies of shop: .*"support"/);
    expect(JSON.stringify(stage.model.requests)).not.toContain("a test of the connection");
  });

  it("has an admin confirm a waiting note there", async () => {
    expect(await homeTab(ADMIN)).toContain("churn is not measured");
    await inSlack(stage.slack.pressAtHome("Confirm", { user: ADMIN }));
    await expect
      .poll(() => stage.slack.homes.get(ADMIN).reading)
      .toMatch(/is confirmed.*No note or approval is waiting/s);
  });

  it("lists a waiting approval without its private question", async () => {
    const presenting = {
      name: "present_answer",
      input: { result: "r1", fullSpec: { projections: [{ field: "Revenue" }] } },
    };
    const reporting = {
      name: "compose_report",
      input: { facts: [{ kind: "value", result: "r1", column: "Revenue" }] },
    };
    stage.model.setScript([[{ name: "run_query", input: { spec: presenting.input.fullSpec } }, presenting, reporting]]);
    await inSlack(stage.slack.mention("Export the SECRET accounts"));
    const home = await homeTab(ADMIN);
    expect(home).toMatch(/Waiting for a member of admins: a full run on shop, for Asker\n• A private question/);
    expect(home).not.toContain("SECRET");
  });

  it("shows a member nothing of other people's, and a guest nothing at all", async () => {
    const home = await homeTab("U0COLLEAGUE");
    expect(home).toContain("Metrics of shop");
    expect(home).not.toMatch(/churn|SECRET|Asker|merger|payroll|For admins/i);
    expect(await homeTab("U0GUEST")).toBe("I answer only full members of this workspace.");
  });
});
