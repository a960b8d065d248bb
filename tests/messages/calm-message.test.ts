import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { votesOn } from "../../src/ledger/votes.ts";
import { keptToTheRules, labelsOf, startScene } from "../kinds/schedule/scene.ts";
import { claim, present, read, report } from "../support/shop.ts";

let scene: Awaited<ReturnType<typeof startScene>>;
beforeAll(async () => {
  scene = await startScene();
});
afterAll(() => scene.close());
beforeEach(() => {
  scene.nextChannel();
  scene.setTime("2025-04-01T07:00:00Z");
});
afterEach(async () => {
  await scene.forgetSchedules();
  keptToTheRules(scene);
});

const typesOf = ({ blocks }) => blocks.map(({ type }) => type);
const FOUR_BLOCKS = ["rich_text", "context", "actions", "context_actions"];

/** The shop has a policy, so an answer in ad-hoc SQL goes to its asker. */
async function askModel(sql: string, reply: object) {
  scene.model.setScript([[read(sql)], [present(), reply]]);
  await scene.say("What would you make of our refunds, roughly?", { user: "U0ADMIN" });
  return scene.directTo("U0ADMIN").at(-1);
}

it("gives one number once, in four blocks, and keeps its definition for Show work", async () => {
  const answer = await scene.say("refunded in March 2025");
  expect(typesOf(answer)).toEqual(FOUR_BLOCKS);
  expect(answer.text).toMatch(/^Refunded in Mar 2025 .* \$75\.00\.$/);
  expect(answer.reading.match(/75/g)).toHaveLength(1);
  expect(answer.reading).toContain(
    "[1] 1 row from refunds · Only where Refund Date is from 1 Mar 2025 to 31 Mar 2025 · shop",
  );
  expect(answer.reading).not.toContain("sum of amount");
  expect(labelsOf(answer)).toEqual(["Show work", "Download CSV", "Pin", "Schedule", "More", "👍", "👎"]);

  const work = await scene.pressForReply(answer, "Show work", "U0ADMIN");
  expect(work.reading).toMatch(/^\[1\] 1 row from refunds.*select.*Refunded: sum of amount in refunds/is);
  expect(labelsOf(await scene.pressForReply(answer, "More", "U0ADMIN"))).toEqual([
    "Ask the model",
    "Verify",
    "Retract…",
  ]);
});

it("stays within four blocks with a warning, and a number that the finding leaves out", async () => {
  const input = { claims: [claim("Refunds are modest.")], notAnswered: "Why they happen." };
  const answer = await askModel("select sum(amount) as refunded from refunds", { name: "compose_report", input });
  expect(typesOf(answer)).toEqual(FOUR_BLOCKS);
  expect(answer.reading).toMatch(/\nRefunds are modest\.\s\[1\]\nRefunded: 90\n⚠️ Not answered: Why they happen\./);
});

it("says how many assumptions wait in Show work, where they are long or in SQL", async () => {
  const assumptions = [
    "Refunds count on their own day.",
    "Refunded is sum(amount).",
    `It is ${"very ".repeat(50)}rough.`,
  ];
  const input = { claims: [claim("Refunds came to 90.")], assumptions };
  const answer = await askModel("select sum(amount) as refunded from refunds", { name: "compose_report", input });
  expect(answer.reading).toContain(
    "· Assumed: Refunds count on their own day · 2 more assumptions in Show work · shop",
  );
  const work = await scene.pressForReply(answer, "Show work", "U0ADMIN");
  for (const assumption of assumptions) expect(work.reading).toContain(assumption);
});

it("has a table's numbers and dates sort by their values, with empty cells lowest", async () => {
  const sql = `select * from (values (date '2025-02-01', 'b', 1200.5), (date '2024-12-01', 'a', -9), (null, 'c', null))
    as given (day, reason, amount)`;
  const { blocks } = await askModel(sql, report(claim("Refunds vary.")));
  const { rows } = blocks.find(({ type }) => type === "data_table");
  const sortedBy = (column: number) => {
    expect(rows.slice(1).map((row) => row[column].type)).toEqual(Array(3).fill("raw_number"));
    return rows
      .slice(1)
      .toSorted((a, b) => a[column].value - b[column].value)
      .map((row) => row[column].text);
  };
  expect([sortedBy(0), sortedBy(2)]).toEqual([
    ["–", "2024-12-01", "2025-02-01"],
    ["–", "-9.0", "1,200.5"],
  ]);
});

it("keeps the caution of a why, and leaves what it looked across to Show work", async () => {
  const { reading } = await scene.say("why did refunded change yesterday?");
  expect(reading).toContain("· This shows where the change happened, not what caused it ·");
  expect(reading).not.toContain("Looked across");
});

it("counts a press of Slack's feedback buttons as a vote", async () => {
  const answer = await scene.say("refunds in March 2025");
  const { type, value } = answer.buttons.find(({ label }) => label === "👍");
  await scene.pressForReply(answer, "👍");
  expect(type).toBe("feedback_buttons");
  expect(await votesOn(scene.services.ledger, value.split(":")[1])).toMatchObject([{ thumb: "up" }]);
});

it.each([
  ["every day at 9: refunded yesterday", /^Refunded.*\$45\.00, up 50% from \$30\.00/],
  [
    "every day at 9: refunded by reason yesterday",
    /^Refunded by reason.*: Broken, \$25\.00; Late, \$15\.00; Wrong size, \$5\.00\.$/i,
  ],
  ["alert me when daily refunded is above 40", /^Alert: .*\$45\.00/],
])("notifies with the figures for “%s”", async (request, finding) => {
  await scene.schedule(request);
  await scene.passTo("2025-04-01T09:00:30Z");
  const [post] = scene.posts();
  expect(post.text).toMatch(finding);
  expect(post.blocks[0].type).toBe("rich_text");
  expect(typesOf(post).slice(-3)).toEqual(FOUR_BLOCKS.slice(1));
  expect(post.reading).not.toContain("sum of amount");
});
