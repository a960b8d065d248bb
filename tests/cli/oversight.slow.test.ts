import { afterAll, beforeAll, expect, it } from "vitest";
import { runCommand } from "../support/command.ts";
import { startFootnote } from "../support/in-process.ts";
import { GROUPS, POLICED_SHOP } from "../support/policed-shop.ts";

const DECLINE = { name: "decline", input: { reason: "not_in_data", message: "That is not in the data." } };

let footnote: Awaited<ReturnType<typeof startFootnote>>;
beforeAll(async () => {
  footnote = await startFootnote({
    ...POLICED_SHOP,
    script: () => [DECLINE],
    settings: ({ shop }) => ({
      groups: GROUPS,
      timezone: "Asia/Tokyo",
      sources: { pay: { url: shop.readerUrl, groups: ["admins"] } },
    }),
  });
  const { slack } = footnote;
  const asked = [slack.mention("holidays"), slack.mention("What is churn?"), slack.mention("board")];
  for (const event of [...asked, slack.mention("in pay: Who earns most?", { user: "U0ADMIN" })]) {
    await footnote.send(event, { timeoutMs: 20_000 });
    await slack.waitFor(() => slack.answers(event.channel, event.ts).some(({ reading }) => !reading.includes("⏳")));
  }
  await footnote.services.ledger.query(
    "update footnote.runs set admitted_at = '2025-03-31 15:30Z' where command::text like '%\"holidays\"%'",
  );
});
afterAll(() => footnote.close());

const run = (line: string) => runCommand(line.split(" "), { env: footnote.env });
const json = async (line: string) => JSON.parse((await run(`${line} --json`)).stdout);

it.each([
  ["--person asker@example.com --status declined", ["board", "What is churn?"]],
  ["--source pay", ["Who earns most?"]],
  ["--since 2025-04-01 --until 2025-04-01", ["holidays"]],
])("lists runs %s", async (flags, questions) => {
  expect((await json(`runs ${flags}`)).map(({ question }) => question)).toEqual(questions);
});

it("names each run's asker, and refuses a day that is none", async () => {
  expect((await run("runs --person U0ADMIN")).stdout).toMatch(/Asker.*\n.*\n.*declined +Admin +pay.*\n$/);
  expect(await run("runs --since yesterday")).toMatchObject({ stderr: expect.stringContaining("YYYY-MM-DD") });
});

it("adds up questions and spend by person and by source", async () => {
  const { questions, usd, people, sources } = await json("usage --since 2025-01-01");
  expect(Object.fromEntries(people.map((each) => [each.name, each.questions]))).toEqual({ Asker: 2, Admin: 1 });
  expect(sources.map(({ source }) => source).sort()).toEqual(["pay", "shop"]);
  expect([questions, people[0].usd > 0, usd]).toEqual([3, true, expect.closeTo(people[0].usd + people[1].usd)]);
});

it("says what someone may see, by an id that their group knows only as an address", async () => {
  const { stdout } = await run("access U0ASKER");
  expect(stdout).toMatch(/^Asker, U0ASKER, asker@example.com\n- In emea/);
  expect(stdout).toContain("only rows where it is France or Germany, from “values.country” of emea");
  expect(stdout).toContain("Phone is masked");
  expect(stdout).toContain("pay\n- They may not ask, because it is kept to admins.");
});
