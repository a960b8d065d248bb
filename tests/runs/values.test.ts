import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startFootnote } from "../support/in-process.ts";
import { GROUPS } from "../support/policed-shop.ts";
import { query, SHOP_MODEL } from "../support/shop.ts";

const MODEL = `${SHOP_MODEL.replace("{ sql: name }", "{ sql: name, values: true }")}policies:
  - { filter: Country, by: country }
`;
const SQL = `
  insert into customers select n, 'Trader ' || n || ' Sales Corp', 'Germany' from generate_series(100, 1400) n;
  insert into customers values (5, 'Acme Corp', 'Germany'), (6, 'O''Hara & Sons, Inc.', 'France'),
    (7, 'Sales Corp', 'France'), (8, 'Hush Hush Ltd', 'USA');
  insert into orders values (11, 5, '2025-01-02', 70), (12, 6, '2025-01-02', 8), (13, 7, '2025-01-02', 9),
    (14, 8, '2025-01-02', 5), (15, 1234, '2025-01-02', 3);`;
const SHOP = { sql: SQL, files: { "shop.model.yml": MODEL }, shop: { semantic: "shop.model.yml" } };

describe("a dimension with too many values to list, and no language model", () => {
  let footnote;
  beforeAll(async () => {
    footnote = await startFootnote({ ...SHOP, settings: { groups: GROUPS }, env: { FOOTNOTE_MODEL: "none" } });
  });
  afterAll(() => footnote.close());
  const ask = (question: string, as = "U0EMEA") => footnote.ask(question, [], { as });

  it.each([
    ["revenue for Acme Corp", 70],
    ["what was acme corp's revenue in January 2025?", 70],
    ["revenue for O'Hara and Sons Inc", 8],
    ["revenue for Trader 1234 Sales Corp", 3],
    ["revenue for Sales Corp", 9],
    ["revenue excluding Acme Corp", 363.56],
  ])("is looked up for %j", async (question, revenue) => {
    const { answer, text } = await ask(question);
    expect(Number(answer?.rows[0].at(-1)), text).toBe(revenue);
  });

  it.each(["revenue for Acme Crop", "revenue for Acme"])(
    "offers the thread no covered value that %j nearly names",
    async (question) => {
      const { status, text } = await ask(question, "U0ADMIN");
      expect(status).toBe("declined");
      // Its name is covered, and a decline goes to the thread.
      expect(text).not.toContain("Acme Corp");
    },
  );

  it("answers of a value that the asker may not see just as of one that is not there", async () => {
    const [hidden, absent] = [await ask("revenue for Hush Hush Ltd"), await ask("revenue for Hash Hash Ltd")];
    expect(hidden.status).toBe("declined");
    expect(hidden.text).toContain('I do not know "Hush Hush Ltd"');
    expect(hidden.message.replaceAll("Hush", "Hash")).toBe(absent.message);
    expect((await ask("revenue for Hush Hush Ltd", "U0ADMIN")).answer.rows[0].at(-1)).toBe("5.00");
  });
});

describe("with a language model", () => {
  let footnote;
  beforeAll(async () => {
    footnote = await startFootnote({ ...SHOP, settings: { groups: GROUPS, plainQuestions: false } });
  });
  afterAll(() => footnote.close());
  const decline = (message: string) => [[{ name: "decline", input: { reason: "not_in_data", message } }]];
  const filteredBy = (value: string) => [
    [query({ projections: [{ field: "Revenue" }], filters: [{ field: "Customer", predicate: "equals", value }] })],
    ...decline("Nothing."),
  ];

  it("names the value that a spec nearly has, among those that the asker may see", async () => {
    const replyTo = async (value: string) =>
      (await footnote.ask("Revenue?", filteredBy(value), { as: "U0EMEA" })).replies[0];
    expect(await replyTo("Acme Crop")).toContain('No Customer matches "Acme Crop". Did you mean "Acme Corp"?');
    expect(await replyTo("acme corp")).not.toContain("No Customer");
    expect(await replyTo("Sales Corp")).not.toContain("No Customer");
    expect(await replyTo("Hush Hush")).not.toContain("Ltd");
  });

  it("shows each asker the few values that they may see, after the prefix", async () => {
    const requestOf = async (as: string) => {
      await footnote.ask("Anything by country?", decline("No."), { as });
      return footnote.model.requests[0];
    };
    const [emea, admin] = [await requestOf("U0EMEA"), await requestOf("U0ADMIN")];
    expect(emea.firstUserText).toContain("Country: France, Germany\n");
    expect(admin.firstUserText).toContain("Country: France, Germany, USA\n");
    expect(admin.firstUserText).not.toContain("Acme");
    expect(admin.system).not.toContain("Germany, USA");
  });

  it.each([
    ["Any churn?", "There is only revenue, as in the usa.", "asker"],
    ["Any churn in the USA?", "There is no churn for the USA.", "thread"],
    ["Any churn?", "There is only revenue and usage.", "thread"],
  ])("sends %j, declined with %j, to the %s", async (question, message, audience) => {
    const run = await footnote.ask(question, decline(message), { as: "U0ADMIN" });
    expect(run.stored.state.ending).toMatchObject({ status: "declined", audience });
  });
});
