import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { checkSource } from "../../src/cli/doctor/check-source.ts";
import { draftFor } from "../../src/cli/init.ts";
import { ALL_EVENTS, startScene } from "../kinds/hand-over/scene.ts";
import { GROUPS } from "../support/policed-shop.ts";
import { answerSpec, claim, query, read, report } from "../support/shop.ts";

const GIVE_UP = [{ name: "decline", input: { reason: "not_in_data", message: "I cannot say." } }];
const SECURED = ["closed", "own", "open", "fenced"];
const VIEWS = ["invoked", "nested", "lent", "owned"];
const MODEL = `
tables:
  parcels:
    key: [id]
    dimensions:
      Country: { sql: country }
      Shipped: { sql: "shipped::date", type: date }
      Phone: { sql: phone }
    measures:
      Parcels: { agg: count }
${[...SECURED, ...VIEWS].map((name) => `  ${name}: { measures: { ${name} rows: { agg: count } } }`).join("\n")}
policies:
  - { filter: Country, by: country }
`;
const SQL = `
  create table parcels (id int primary key, country text, shipped text, phone text);
  insert into parcels values (1, 'France', '2025-01-01', '1'), (2, 'USA', 'SECRET-CELL', '2');
  create function slow_to_judge(text) returns text language plpgsql cost 100000 as 'begin return $1; end';
  ${SECURED.map((name) => `create table ${name} as select generate_series(1, 5) as n; alter table ${name} enable row level security;`).join("\n")}
  create policy others on closed to pg_monitor using (true);
  create policy own on own using (n < 3);
  create policy everyone on open for select using (true);
  create policy everyone on fenced using (true);
  create policy fence on fenced as restrictive using (n = 1);
  create view invoked with (security_invoker = on) as select * from own;
  create view nested as select * from invoked;
  create view owned as select * from own;
  create view lent as select * from fenced;
  alter view lent owner to pg_read_all_data;`;

let scene;
beforeAll(async () => {
  scene = await startScene({
    sql: SQL,
    // The planner then tests the cheap condition first, as any engine is free to.
    files: { "shop.model.yml": MODEL.replace("sql: country", 'sql: "slow_to_judge(country)"') },
    shop: { semantic: "shop.model.yml", cleared: ["C0CLEARED"] },
    settings: { plainQuestions: false, groups: GROUPS },
  });
});
afterAll(() => scene.close());

describe("a cell that a policy hides, and that the database fails on", () => {
  const count = { projections: [{ field: "Parcels" }] };
  const spec = { ...count, filters: [{ field: "Shipped", predicate: "is_not_null" }] };
  const stored = async () =>
    JSON.stringify((await scene.ledger.query("select facts, content from footnote.events")).rows);

  it("is not quoted to a bound asker's model, nor after Run in full, but is to an admin", async () => {
    const run = await scene.ask("Shipped?", [[query(spec)], GIVE_UP], { as: "U0EMEA" });
    expect([run.codes[0], run.replies[0]]).toEqual(["DATABASE_ERROR", expect.stringContaining("withheld")]);

    const staged = { name: "run_query", input: { spec: { projections: [{ field: "Country" }] }, stage: true } };
    const combine = { name: "combine", input: { sql: 'select cast("Country" as integer) from r1' } };
    const calls = [staged, combine, { name: "run_query", input: { spec, stage: true } }];
    const { replies } = await scene.ask("Combined?", [calls, GIVE_UP], { as: "U0EMEA" });
    expect(replies.slice(1, 3)).toEqual([expect.stringContaining("France"), expect.stringContaining("withheld")]);

    const offer = { name: "present_answer", input: { result: "r1", fullSpec: spec } };
    const script = [[query(count)], [offer, report(claim("There is {Parcels}."))]];
    const { message, messages } = await scene.asks("Export", script, { channel: "C0CLEARED" });
    await scene.presses(message, "Run in full");
    expect(messages().at(-1).reading).toContain("withheld");
    expect(await stored()).not.toContain("SECRET-CELL");

    expect((await scene.ask("Shipped?", [[query(spec)], GIVE_UP], { as: "U0ADMIN" })).replies[0]).toContain(
      "SECRET-CELL",
    );
  });
});

describe("PostgreSQL's own row-level security", () => {
  const ask = (table: string) =>
    scene.ask("How many?", answerSpec({ projections: [{ field: `${table} rows`, alias: "n" }] }, "It has {n}."));

  it.each([
    ["own", /It has 2\..*may hide rows of own .*CREATE POLICY/s],
    ["fenced", /It has 1\..*may hide rows of fenced .*BYPASSRLS/s],
    ["invoked", /It has 2\..*may hide rows of invoked .*CREATE POLICY \w+ ON public\.own /s],
    ["nested", /It has 2\..*may hide rows of nested .*CREATE POLICY \w+ ON public\.own /s],
    ["lent", /It has 1\..*may hide rows of lent .*ALTER ROLE pg_read_all_data BYPASSRLS/s],
    ["owned", /^(?!.*row-level).*It has 5\./s],
    ["open", /^(?!.*row-level).*It has 5\./s],
  ])("on %s is told as far as it binds the role", async (table, text) => {
    expect((await ask(table)).text).toMatch(text);
  });

  it("that stops a run is its one cause, with no offer to run an earlier read in full", async () => {
    const script = [[read(ALL_EVENTS)], [read("select count(*) from closed")]];
    const { message } = await scene.asks("Export", script, { user: "U0ADMIN", channel: "C0CLEARED" });
    expect(message.reading).toContain("hides every row of closed");
    expect(message.reading).not.toContain("Run in full");
  });

  it("that hides every row stops the answer, and is told by init and doctor, until its remedy is run", async () => {
    const { settings } = scene.services;
    const { text, status } = await ask("closed");
    const [remedy] = /CREATE POLICY[^;]*;/.exec(text);
    expect([status, text]).toEqual(["failed", expect.stringContaining("hides every row of closed")]);
    const { shop } = settings.sources;
    const finding = async (source) =>
      (await checkSource(source, settings)).find(({ name }) => name === "row security of shop");
    expect((await draftFor(shop)).draft.text).not.toContain("closed");
    expect(await finding(shop)).toMatchObject({ status: "warning", message: expect.stringContaining(remedy) });

    const { rows } = await scene.shop.query(
      "select tablename from pg_tables where schemaname = 'public' and tablename <> 'closed'",
    );
    const alone = { ...shop, semantic: undefined, exclude: [...VIEWS, ...rows.map(({ tablename }) => tablename)] };
    await expect(draftFor(alone)).rejects.toThrow(remedy);
    expect(await finding(alone)).toMatchObject({ status: "failed" });

    await scene.shop.query(remedy);
    expect((await ask("closed")).text).toContain("It has 5.");
    expect(await finding(shop)).toMatchObject({
      message: expect.stringContaining("fenced, invoked, lent, nested and own"),
    });
  });
});
