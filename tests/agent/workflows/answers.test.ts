import { join } from "node:path";
import pg from "pg";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { SHORTFALLS } from "../../../src/agent/verdict.ts";
import { Database } from "../../sources/support.ts";
import { startFootnote } from "../../support/in-process.ts";
import { claim, read, report, REVENUE_SQL, revenueScript } from "../../support/shop.ts";
import { call, draft, planOf, profile, reading, recommend } from "./script.ts";

const TABLES = `
  create table visits (
    id integer primary key, customer_id integer references customers, day date, channel text, tenant text,
    contact text, coupon text, address_2 varchar(40), note varchar(200)
  );
  insert into visits (id, customer_id, day, channel, tenant, contact, coupon, address_2, note)
    select n, 1 + n % 4, date '2020-01-01' + n % 2000, 'c' || n % 3, 'only', 'p' || n || '@example.com',
      case when n % 10 = 0 then 'x' || n end, 'a' || n, 'n' || n
    from generate_series(1, 5000) n;
  create index visits_day_idx on visits (day);
  create table huge as select n as id, 1 as flag, n as a, n as b, n as c, n as d, n as e, n as f, n as g, n as h
    from generate_series(1, 60000) n;
  create table tidy (id integer primary key); insert into tidy values (1), (2);
  analyze;`;

const ITEMS =
  "create table item (id integer primary key, name text); insert into item (name) values ('a'), ('b'), ('c')";

let footnote;
beforeAll(async () => {
  footnote = await startFootnote({
    sql: TABLES,
    shop: { default: true },
    settings: {
      groups: { admins: { admin: true, members: ["U0ADMIN"] } },
      sources: { file: { url: "sqlite:file.db" } },
    },
  });
  new Database(join(footnote.folder, "file.db")).exec(ITEMS).close();
});
afterAll(() => footnote.close());
afterEach(() => {
  if (footnote.model.violations.length > 0) throw new Error(footnote.model.violations.splice(0).join("\n"));
});

const onSchema = (text: string) => report(claim(text, "schema"));
const ANSWERED = { status: "answered", shortfalls: [] };

/** The model is told how to mend the shortfall, insists, and the reader is told of it. */
async function fallsShort(shortfall: string, question: string, work: object[], last: object, options = {}) {
  const run = await footnote.ask(question, [[...work, last], [last]], options);
  const { reader, remedy } = SHORTFALLS[shortfall];
  expect(run.text.replace(/\s+/g, " ")).toContain(reader);
  expect(run.replies.slice(work.length, -1)).toEqual(remedy ? [`${remedy.code}: ${remedy.text}`] : []);
  return [run.status, ...run.shortfalls];
}

it.each(["investigate", "optimize", "assess", "ops", "plan"])("%s: ending in prose is no report", async (word) => {
  const run = await footnote.ask(`${word}: anything`, () => ({ text: "Fine." }), { as: "U0ADMIN" });
  expect(run).toMatchObject({ status: "unanswered", shortfalls: ["no-report"] });
  expect(footnote.model.requests[1].lastUserText).toMatch(/^(?!.*present_answer).*compose_report/s);
});

describe("investigation", () => {
  const ask = (...script) => footnote.ask("investigate: where do we keep addresses?", script);

  it("answers from the catalogue alone, with a footnote, and names are not figures", async () => {
    const text = "The second line is visits.address_2, a varchar(40).";
    const run = await ask([onSchema(text)]);
    expect(run).toMatchObject({ ...ANSWERED, workflow: "investigation", verdict: "investigation/1" });
    expect(run.usage).toMatchObject({ modelCalls: 1, statements: 0 });
    expect(run.text).toContain(`${text} [1]`);
    expect(run.text).toMatch(/\[1\] The database's catalogue, on visits.*shop · investigation · /s);
  });

  it.each([
    "Nothing here keeps refunds.",
    "The orders table has 4 columns.",
    "The database has 5 tables.",
    "visits.customer_id has no index: the table has two indexes, visits_pkey and visits_day_idx.",
    'visits."address_2" is a character varying(40), and visits_day_idx covers the day.',
  ])("passes: %s", async (text) => {
    expect(await ask([onSchema(text)])).toMatchObject({ ...ANSWERED, claims: [{ text }] });
  });

  it.each([
    ["It is in orders.address_2.", "NAME_NOT_IN_SCHEMA"],
    ["It is in the postal_addresses table.", "NAME_NOT_IN_SCHEMA"],
    ["visits.address_2 is a varchar(200).", "FIGURE_NOT_IN_EVIDENCE"],
    ["visits has 5,000 rows.", "FIGURE_NOT_IN_EVIDENCE"],
    ["The orders table has 99 columns.", "FIGURE_NOT_IN_EVIDENCE"],
  ])("withholds: %s", async (text, code) => {
    const run = await ask([onSchema(text)], [onSchema(text)]);
    expect(run).toMatchObject({ codes: [code, code], status: "unanswered", claims: [], withheld: 1 });
  });

  it("withholds an assumption that invents a name", async () => {
    const assumptions = ["I took visits.address_2 to be meant.", "I left out visits.postal_code."];
    const last = call("compose_report", { ...onSchema("It is in visits.").input, assumptions });
    const run = await ask([last], [last]);
    expect(run.codes).toEqual(["NAME_NOT_IN_SCHEMA", "NAME_NOT_IN_SCHEMA"]);
    expect(run.stored.state.report.assumptions).toEqual(assumptions.slice(0, 1));
  });

  it.each([{ message: "Try orders.credit_note." }, { message: "Not here.", options: ["Look in credit_notes"] }])(
    "refuses a decline that invents a name, but not one that names what was asked for: %j",
    async (invented) => {
      const asked = { message: "There is no refund_reason, orders.refund_reason or sku_code, only orders.total." };
      const script = [invented, asked].map((input) => [call("decline", { reason: "not_in_data", ...input })]);
      const run = await footnote.ask("investigate: where are refund reasons, or sku_code?", script);
      expect(run).toMatchObject({ status: "declined", codes: ["NAME_NOT_IN_SCHEMA", null] });
    },
  );

  it("answers from a result", async () => {
    const sql = "select count(address_2) as filled from visits";
    const run = await ask([read(sql)], [report(claim("address_2 is filled in 5,000 visits."))]);
    expect(run).toMatchObject(ANSWERED);
  });

  it("falls short on empty evidence alone", async () => {
    const work = [read("select id from visits where id < 0")];
    const last = report(claim("No visit matches."));
    expect(await fallsShort("empty-evidence", "investigate: x", work, last)).toEqual(["unanswered", "empty-evidence"]);
  });

  it("keeps schema out of a data analysis", async () => {
    const run = await footnote.ask("Revenue?", () => [onSchema("It is in orders.total.")]);
    expect(run).toMatchObject({ codes: ["RESULT_UNKNOWN", "RESULT_UNKNOWN"], claims: [] });
  });
});

describe("query optimization", () => {
  const SLOW = "select id from visits where note = 'n7'";
  const CAST = "select id from visits where day::text = '2020-01-05'";
  const BARE = "select id from visits where day = '2020-01-05'";
  const INDEX = "CREATE INDEX CONCURRENTLY visits_note_idx ON visits (note)";
  const SCANS = report(claim("The Seq Scan reads all of visits, an estimated 5,000 rows, to return 1 row."));
  const compare = (before: string, after: string) => call("compare_plans", { before, after });
  const ask = (...script) => footnote.ask(`optimize: ${SLOW}`, script);

  it("is answered by an index that cites a plan, which is shown and never created", async () => {
    const run = await ask([planOf(SLOW)], [recommend("index", INDEX, "r1"), SCANS]);
    expect(run).toMatchObject({ ...ANSWERED, recommendations: [{ change: "index", statement: INDEX }] });
    expect(run.replies[0]).toContain("Seq Scan on visits");
    expect(run.replies[0]).toContain("Indexes of visits: visits_day_idx (day); visits_pkey (id)");
    expect(run.text).toMatch(/Recommended index, not created.*visits_note_idx.*gain is not\smeasured/s);
    expect((await footnote.shop.query("select from pg_class where relname = 'visits_note_idx'")).rowCount).toBe(0);
  });

  it("is answered by a rewrite with its comparison, which the reader sees", async () => {
    const run = await ask(
      [planOf(CAST), compare("r1", BARE)],
      [
        recommend("rewrite", `${BARE};`, "r2"),
        report(claim("The estimated cost {change(estimated_cost[before], estimated_cost[after])}.", "r2")),
      ],
    );
    expect(run).toMatchObject({ ...ANSWERED, claims: [{ text: expect.stringMatching(/cost fell \d+/) }] });
    expect(run.answer.rows.map((row) => [row[0], ...row.slice(3)])).toEqual([
      ["before", 1, 0],
      ["after", 0, 1],
    ]);
  });

  it("is answered on SQLite, which gives steps and no costs", async () => {
    const index = recommend("index", "create index item_name on item (name)", "r1");
    const script = [
      [planOf("select id from item where name = 'a'")],
      [index, report(claim("It scans all 3 rows of item."))],
    ];
    const run = await footnote.ask("optimize: in file: this", script);
    expect(run).toMatchObject({
      ...ANSWERED,
      results: { r1: { columns: ["full_scans", "index_reads", "estimated_rows_in_item"] } },
    });
  });

  it("is answered by a comparison that finds nothing to change", async () => {
    const run = await ask([compare(BARE, CAST)], [report(claim("It already uses an index."))]);
    expect(run).toMatchObject({ ...ANSWERED, recommendations: [] });
  });

  it.each([
    ["more", CAST],
    ["the same", `${BARE} and true`],
  ])("refuses a rewrite that costs %s", async (_, after) => {
    const fine = report(claim("It already uses an index."));
    const run = await ask([compare(BARE, after)], [recommend("rewrite", after, "r1")], [fine]);
    expect(run).toMatchObject({ codes: [null, "REWRITE_NOT_CHEAPER", null], recommendations: [] });
  });

  it("withdraws a costlier rewrite that was recommended before it was compared", async () => {
    const work = [planOf(BARE), recommend("rewrite", CAST, "r1"), compare(BARE, CAST)];
    const run = await ask(work, [report(claim("It already uses an index."))]);
    expect(run).toMatchObject({ ...ANSWERED, codes: [null, null, null, null], recommendations: [] });
  });

  it("keeps no comment in a recommendation", async () => {
    const run = await ask([planOf(SLOW)], [recommend("index", `${INDEX} -- cuts the time by 97%`, "r1"), SCANS]);
    expect(run.recommendations).toMatchObject([{ statement: INDEX }]);
  });

  it("falls short with a plan alone, and with a rewrite that was not compared", async () => {
    expect(await fallsShort("no-plan-comparison", "optimize: x", [planOf(SLOW)], SCANS)).toEqual([
      "unanswered",
      "no-plan-comparison",
    ]);
    const work = [planOf(SLOW), compare(SLOW, CAST), recommend("rewrite", BARE, "r2")];
    expect(await fallsShort("rewrite-uncompared", "optimize: x", work, SCANS)).toEqual([
      "unanswered",
      "rewrite-uncompared",
    ]);
  });

  it("refuses what is not one sound change, and the report beside it", async () => {
    const attempts = [
      [recommend("index", INDEX, "schema"), "PLAN_NOT_CITED"],
      [recommend("index", `${INDEX}; drop table visits`, "r1"), "INDEX_INVALID"],
      [recommend("index", "create index on visits (lower(nope))", "r1"), "INDEX_INVALID"],
      [recommend("index", "create index on orders (total)", "r1"), "INDEX_INVALID"],
      [recommend("index", "create index on visits (day)", "r1"), "INDEX_EXISTS"],
      [recommend("rewrite", "delete from visits", "r1"), "SQL_NOT_A_READ"],
      [recommend("rewrite", "select nope from visits", "r1"), "DATABASE_ERROR"],
      [compare("r1", SLOW), "PLANS_IDENTICAL"],
      [compare("r1", "delete from visits"), "SQL_NOT_A_READ"],
      [read(SLOW), "TOOL_UNKNOWN"],
      [recommend("index", INDEX, "r1"), null],
      [SCANS, "EARLIER_CALL_REFUSED"],
    ];
    const run = await ask(
      [planOf(SLOW)],
      attempts.map(([made]) => made),
      [SCANS],
    );
    expect(run.codes.slice(1, -1)).toEqual(attempts.map(([, code]) => code));
    expect(run).toMatchObject({ ...ANSWERED, recommendations: [{ statement: INDEX }] });
  });
});

describe("assessment", () => {
  const ask = (...script) => footnote.ask("assess: the tables", script);

  it("gives the reader the server's findings, whatever the model says, and shows nobody a value", async () => {
    const text = "coupon has 4,500 nulls in 5,000 rows, which is {share(nulls[coupon], rows[coupon])}.";
    const run = await ask([profile("visits", "basic"), profile("visits")], [report(claim(text, "r2"))]);
    expect(run).toMatchObject({
      ...ANSWERED,
      claims: [{ text: "coupon has 4,500 nulls in 5,000 rows, which is 90%." }],
    });
    expect(run.findings.map(({ text }) => text).toSorted()).toEqual([
      "visits.address_2 looks personal, going by its name.",
      "visits.channel has low cardinality: 3 values in 5,000 rows.",
      "visits.contact looks personal: shaped like an e-mail address in 5,000 of 5,000 rows.",
      "visits.coupon is mostly null: in 4,500 of 5,000 rows.",
      "visits.customer_id is a foreign key to customers without an index.",
      "visits.tenant is constant: one value in 5,000 rows.",
    ]);
    expect(run.text).toContain("visits.tenant is constant");
    expect(JSON.stringify(run.stored.state.events)).not.toContain("@example.com");
  });

  it("labels a sample, even where no claim cites it", async () => {
    const run = await ask([profile("huge")], [onSchema("The huge table has no key.")]);
    expect(run.findings).toMatchObject([{ text: "huge.flag is constant: one value in the first 50,000 rows." }]);
    expect(run.notices).toEqual([expect.stringMatching(/sample.*first 50,000 rows.*roughly 60,000 rows/)]);
  });

  it("is answered when nothing stands out", async () => {
    const run = await ask([profile("tidy")], [report(claim("The table is sound."))]);
    expect(run).toMatchObject({ ...ANSWERED, findings: [], text: expect.stringContaining("Nothing stands out.") });
  });

  it("runs every check unless told otherwise, and names those that a shallower depth skipped", async () => {
    const sound = [report(claim("The table is sound."))];
    const whole = await ask([profile("visits", "basic"), call("profile_table", { table: "visits" })], sound);
    expect(whole.text).toContain("shaped like an e-mail address");
    expect(whole.text).not.toContain("Not checked");
    const shallow = await ask([profile("tidy", "basic")], sound);
    expect(shallow.text.replace(/\s+/g, " ")).toMatch(
      /Nothing stands out in the checks that ran.*Not checked.*tidy: constant columns, low cardinality and values/,
    );
  });

  it("falls short without a profile", async () => {
    expect(await fallsShort("no-table-profile", "assess: x", [], onSchema("It has keys."))).toEqual([
      "unanswered",
      "no-table-profile",
    ]);
  });
});

describe("operations", () => {
  const ask = (...script) => footnote.ask("ops: is anything stuck?", script, { as: "U0ADMIN" });

  it("is answered by an empty reading, for the asker alone", async () => {
    const run = await ask([reading("locks")], [report(claim("No session is waiting for a lock."))]);
    expect(run).toMatchObject({ ...ANSWERED, audience: "asker", results: { r1: { rowCount: 0 } } });
    expect(run.text).toContain("[1] The locks reading: 0 rows");
  });

  it("shows who blocks whom", async () => {
    const [holder, waiter] = [new pg.Client(footnote.shop.url), new pg.Client(footnote.shop.readerUrl)];
    await Promise.all([holder.connect(), waiter.connect()]);
    await holder.query("begin; lock table tidy");
    const waiting = waiter.query("select * from tidy");
    onTestFinished(async () => {
      await holder.end();
      await waiting;
      await waiter.end();
    });
    await expect
      .poll(
        async () =>
          (await footnote.shop.query(`select from pg_locks where not granted and pid = ${waiter.processID}`)).rowCount,
      )
      .toBe(1);

    const text = `Session ${waiter.processID} is waiting for tidy, blocked by session ${holder.processID}.`;
    const run = await ask([reading("locks")], [report(claim(text))]);
    expect(run).toMatchObject({ ...ANSWERED, claims: [{ text }] });
    expect(run.answer.rows).toEqual([expect.arrayContaining([String(holder.processID), "tidy", "select * from tidy"])]);
    expect(run.notices).toEqual([expect.stringContaining("pg_read_all_stats")]);
  });

  it("says what is unavailable, whether or not the model cites it", async () => {
    const cited = await ask([reading("slow-queries")], [report(claim("Slow statements cannot be seen here."))]);
    expect(cited).toMatchObject({ ...ANSWERED, text: expect.stringContaining("slow-queries reading: not available") });
    const uncited = await ask(
      [reading("slow-queries"), reading("health")],
      [report(claim("There were {deadlocks} deadlocks.", "r2"))],
    );
    expect(uncited).toMatchObject({
      ...ANSWERED,
      notices: [expect.stringMatching(/not available.*pg_stat_statements/s)],
    });
  });

  it("falls short on an earlier result alone", async () => {
    const options = { as: "U0ADMIN", thread: "earlier" };
    await footnote.ask("Revenue?", revenueScript(), options);
    const last = report(claim("USA led with 523.06."));
    expect(await fallsShort("no-reading", "ops: x", [], last, options)).toEqual(["unanswered", "no-reading"]);
  });
});

describe("plan", () => {
  const WOULD = onSchema("It would add up orders.total for each country.");
  const ask = (...script) => footnote.ask("plan: revenue by country", script);

  it("is answered by a draft, with no statement run and no limit in sight", async () => {
    const run = await ask([draft(REVENUE_SQL), WOULD]);
    expect(run).toMatchObject({
      ...ANSWERED,
      draft: REVENUE_SQL,
      limit: null,
      usage: { modelCalls: 1, statements: 0 },
    });
    expect(run.text).toContain("sum(o.total) as revenue");
  });

  it("keeps no comment in a draft, and leaves its layout and its strings alone", async () => {
    const sql = "-- 97% faster\nselect/* 12 rows */o.total, -- up 5%\n  '-- kept' as note\nfrom orders o /* 3x */";
    expect((await ask([draft(sql), WOULD])).draft).toBe("select o.total,\n  '-- kept' as note\nfrom orders o");
  });

  it("is answered by naming the gap", async () => {
    const input = { ...onSchema("There are orders and customers.").input, notAnswered: "No table keeps refunds." };
    expect(await ask([call("compose_report", input)])).toMatchObject({ ...ANSWERED, draft: null });
  });

  it("refuses a write, an unknown name, and every tool that reads", async () => {
    const attempts = [
      draft("delete from orders"),
      draft("select * from order_s"),
      read("select 1"),
      planOf("select 1"),
    ];
    const run = await ask(attempts, [draft(REVENUE_SQL), WOULD]);
    expect(run.codes).toEqual(["SQL_NOT_A_READ", "NAME_NOT_IN_SCHEMA", "TOOL_UNKNOWN", "TOOL_UNKNOWN", null, null]);
    expect(run.replies[1]).toContain("Did you mean orders?");
  });

  it("falls short with neither a draft nor a gap", async () => {
    expect(await fallsShort("no-draft", "plan: x", [], WOULD)).toEqual(["unanswered", "no-draft"]);
  });
});
