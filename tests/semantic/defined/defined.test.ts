import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { doubtsAbout } from "../../../src/agent/ad-hoc.ts";
import { describeForSql } from "../../../src/semantic/catalogue/describe-for-sql.ts";
import { departuresIn } from "../../../src/semantic/defined/departures.ts";
import { expandDefined } from "../../../src/semantic/defined/expand.ts";
import { CONTEXT, DIALECTS, type Engine, engineWith, modelOf, valueOf } from "../support/engines.ts";
import { FIRM, FIRM_SQL } from "./firm.ts";

describe.each(DIALECTS)("on %s", (dialect) => {
  let engine: Engine;
  let context;
  beforeAll(async () => {
    engine = await engineWith(dialect, FIRM_SQL);
    context = { ...CONTEXT, dialect, catalogue: valueOf(await engine.source.catalogue()) };
  });
  afterAll(() => engine.close());

  describe("defined.NAME", () => {
    it.each([
      ["select sum(amount) from defined.invoices", 11],
      [`select sum("Net Amount") from defined.lines;`, 7],
      ['SELECT sum(I.amount) FROM DEFINED."invoices" AS I JOIN defined.Account ON account.id = I.account_id', 1],
      ["select sum(defined.invoices.amount) from defined.invoices where invoices.id > 1", 10],
      ["select count(*) from defined.invoices a, defined.invoices b", 4],
      ["select sum(total) from billed", 111],
      ["select count(*) from account", 1],
      ["select sum(amount) from invoices", 1111],
      ["select (select count(*) from defined.account) + length('defined.account') /* defined.nothing */", 16],
      ["-- first\nwith invoices as (select * from defined.invoices) select sum(amount) from invoices", 11],
      [
        "with accounts as (select 2 as id, false as is_test, null as deleted_at) select sum(amount) from defined.invoices",
        11,
      ],
      [
        "with invoices as (select 1 as account_id, 5 as amount), totals as (select 1) select sum(total) from billed",
        111,
      ],
      ["with account as (select 7 as n) select n from account", 7],
      ["with account as (select * from account) select count(*) from account", 1],
      ["with defined_account as (select 7 as n) select n + id from defined_account, defined.account", 8],
      [
        "with recursive n (i) as (select 1 union all select i + 1 from n where i < 4) select count(*) from n join defined.invoices on id = i",
        2,
      ],
      ["select max(id) from defined.account union all select 9 from defined.invoices order by 1 limit 1", 1],
    ])("%s", async (sql, expected) => {
      const { rows } = await engine.read(valueOf(expandDefined(FIRM, sql, context)));
      expect(Number(rows[0]?.[0])).toBe(expected);
    });

    it("has the rows that a spec measures", async () => {
      expect((await engine.ask(FIRM, { projections: [{ field: "Revenue" }] })).rows).toEqual([[0.11]]);
    });

    it("names the table that was nearly meant", () => {
      expect(expandDefined(FIRM, "select * from defined.accounts", context)).toMatchObject({
        code: "SQL_UNKNOWN_TABLE",
        message: expect.stringContaining("It has defined.account."),
      });
    });

    it("is not for one whom a policy binds", () => {
      const policed = modelOf(
        "tables: { accounts: { dimensions: { Name: { sql: name } } } }\npolicies: [{ mask: Name, unless: [a] }]",
      );
      expect(expandDefined(policed, "select name from defined.accounts", context).code).toBe("SQL_NOT_ALLOWED");
    });

    it("leaves the guard to refuse what is no read", async () => {
      for (const sql of ["delete from defined.invoices", "select 1 from defined.account; drop table lines"]) {
        const limits = { rows: 10, bytes: 1_000, timeoutMs: 5_000 };
        const read = await engine.source.read(valueOf(expandDefined(FIRM, sql, context)), { limits, timeZone: "UTC" });
        expect(read.code).toMatch(/^SQL_(?:NOT_A_READ|MULTIPLE)/);
      }
    });

    it("is checked for joins that repeat rows, by the model's keys", async () => {
      const doubts = (sql: string) => doubtsAbout(sql, { catalogue: context.catalogue, semantics: { model: FIRM } });
      expect(
        await doubts("select sum(b.total) from billed b join defined.invoices i on i.account_id = b.account_id"),
      ).toMatchObject([
        { warning: expect.stringContaining("each row of billed is counted once for every matching row of invoices") },
      ]);
      expect(await doubts("select sum(i.amount) from defined.invoices i join billed b using (account_id)")).toEqual([]);
    });
  });

  const warningsOf = (sql: string) => departuresIn(FIRM, context.catalogue, sql).map(({ warning }) => warning);
  const LIVE = "not a.is_test and a.deleted_at is null";

  describe("a where that is left out", () => {
    it.each([
      ["select sum(amount) from invoices", "invoices, account"],
      ["select sum(amount) from invoices where status = 'paid'", "account"],
      ["select count(*) from lines", "invoices, account"],
      ["select count(*) from accounts where not is_test", "account"],
      ["select * from accounts", "account"],
      [
        `select sum(amount) from invoices i join accounts a on a.id = account_id where ${LIVE} and a.status = 'a'`,
        "invoices",
      ],
      [`select count(*) from tickets t left join accounts a on a.id = t.org_id and ${LIVE}`, "account"],
      ["select count(*) from tickets t left join defined.account a on a.id = t.org_id", "account"],
      ["with x as (select id, is_test, deleted_at from accounts) select count(*) from x", "account"],
      ["select count(*), (select count(*) from defined.account) from tickets", "account"],
      [
        "select count(*) from accounts a where not exists (select 1 from defined.tickets t where t.org_id = a.id)",
        "account",
      ],
      ["select id from defined.account union all select id from accounts", "account"],
      ["select count(*) from (select id from defined.account union all select id from accounts) x", "account"],
      [
        "with t as (select day, count(*) n from tickets group by 1), i as (select day, count(*) n from defined.invoices group by 1) select * from t join i using (day)",
        "account",
      ],
      [
        "select count(*) from accounts /* not is_test and deleted_at is null */ where name <> 'is_test deleted_at'",
        "account",
      ],
    ])("is found in %s", async (sql, owners) => {
      await engine.read(valueOf(expandDefined(FIRM, sql, context)));
      expect(
        warningsOf(sql)
          .map((warning) => /rule for (\w+)/.exec(warning)?.[1])
          .join(", "),
      ).toBe(owners);
    });

    it.each([
      "select sum(amount) from defined.invoices",
      "select sum(total) from billed",
      "select a.name, sum(amount) from defined.invoices i join accounts a on a.id = i.account_id group by 1",
      "select a.name from defined.tickets t left join accounts a on a.id = t.org_id",
      "select count(*) from tickets t join defined.account a on a.id = t.org_id",
      "select count(*) from lines l join defined.invoices i on i.id = l.invoice_id",
      "select count(*) from tickets where org_id in (select id from defined.account)",
      "select count(*) from tickets where org_id not in (select id from accounts where is_test or deleted_at is not null)",
      `select count(*) from tickets t where exists (select 1 from accounts a where a.id = t.org_id and ${LIVE})`,
      `select count(*) from tickets t left join accounts a on a.id = t.org_id where ${LIVE}`,
      `select i.status, sum(amount) from invoices i join accounts a on a.id = account_id and ${LIVE} group by 1`,
      `select sum(case when i.status = 'paid' then amount end) from invoices i, accounts a where a.id = account_id and ${LIVE}`,
      "select a.name, (select count(*) from tickets t where t.org_id = a.id) from defined.account a",
      "with t as (select org_id, count(*) n from tickets group by 1) select name, n from defined.account a left join t on org_id = a.id",
      "with a as (select * from accounts) select count(*) from a where not is_test and deleted_at is null",
      "select name, is_test, deleted_at from accounts",
      "select count(*) from people",
    ])("is not found in %s", async (sql) => {
      await engine.read(valueOf(expandDefined(FIRM, sql, context)));
      expect(warningsOf(sql)).toEqual([]);
    });

    it("is told to the reader without SQL, and to the model with it", () => {
      const [own, inherited] = departuresIn(FIRM, context.catalogue, "select sum(amount) from invoices");
      expect(own?.warning).toMatch(/rule for invoices: only where status is not “void”\.$/);
      expect(inherited?.warning).toMatch(/rule for account: without test and deleted accounts\.$/);
      expect(inherited?.advice).toContain("not is_test and deleted_at is null. Read defined.invoices instead");
    });
  });

  it.each<[string, boolean]>([
    ["select sum(paid) from payments", true],
    ["select account_id, sum(p.paid) / count(*) from defined.payments p group by 1", true],
    ["select sum(paid) from payments where currency in ('EUR', 'USD')", true],
    ["select sum(paid) from payments where currency <> 'EUR'", true],
    ["select sum(paid) from payments where currency = 'EUR' or paid > 5", true],
    ["select sum(t) from (select currency, sum(paid) as t from payments group by 1) c", true],
    ["select sum(paid) from payments p join subscriptions s on s.currency = p.currency", true],
    ["select currency, sum(paid) from payments group by 1", false],
    ["with p as (select upper(currency) as c, paid from payments) select c, sum(paid) from p group by c", false],
    ["select sum(paid) from payments p where paid > 0 and upper(p.currency) in ('EUR')", false],
    ["select sum(paid) from (select paid from payments where 'EUR' = payments.currency) p", false],
    ["select sum(paid) filter (where currency = 'EUR') from payments", false],
    ["select sum(paid * case currency when 'EUR' then 1.1 else 1 end), sum(paid * to_usd_rate) from payments", false],
    ["select sum(case when paid > 5 then 1 else 0 end), count(*) from payments", false],
  ])("takes %s to add up currencies: %s", async (sql, isMixed) => {
    await engine.read(valueOf(expandDefined(FIRM, sql, context)));
    expect(warningsOf(sql).join()).toMatch(isMixed ? /^The amounts behind Paid.*several currencies/ : /^$/);
  });

  it("does not take the rate in a measure's own amount for an exchange rate", () => {
    const model = modelOf(`
      tables:
        payments: { measures: { Fees: { agg: sum, sql: hours * rate, currency_column: currency } } }`);
    expect(departuresIn(model, context.catalogue, "select sum(hours * rate) from payments")).toHaveLength(1);
  });

  describe("a balance that is summed over time", () => {
    const month = (column: string) =>
      ({ postgres: `date_trunc('month', ${column})`, sqlite: `strftime('%Y-%m', ${column})` })[dialect];

    it.each([
      ["select sum(units) from stock", "On Hand"],
      ["select warehouse, round(sum(s.units * price) / 100.0, 2) from defined.stock s group by 1", "On Hand"],
      ["select sum(units) from stock where day between '2025-03-01' and '2025-03-31'", "On Hand"],
      ["select sum(units) from stock where day in ('2025-03-01', '2025-03-31')", "On Hand"],
      [`select ${month("day")} as period, sum(units) from stock group by period`, "On Hand"],
      [`select sum(units) from stock where ${month("day")} = ${month("current_date")}`, "On Hand"],
      [
        `with s as (select ${month("day")} as day, units from stock) select day, sum(units) from s group by day`,
        "On Hand",
      ],
      ["with d as (select day, sum(units) as held from stock group by day) select sum(held) from d", "On Hand"],
      ["select count(*) from stock where units = 0", "Empty Shelves"],
      ["select sum(heads) from headcount where month >= '2025-01-01' and month < '2025-04-01'", "Headcount"],
      ["select sum(mrr) from subscriptions", "MRR"],
      ["select sum(seats) from seat_changes", "Seats"],
    ])("is found in %s", async (sql, measure) => {
      await engine.read(valueOf(expandDefined(FIRM, sql, context)));
      expect(warningsOf(sql)).toEqual([expect.stringMatching(new RegExp(`^${measure} is a balance`))]);
    });

    it.each([
      "select day, sum(units) from stock group by 1",
      "select date(day) as d, warehouse, sum(units) from stock group by d, warehouse",
      "select sum(units) from stock where day = '2025-03-31'",
      "select sum(units) from stock where (day >= '2025-03-31' and day < '2025-04-01')",
      "select sum(units) from stock where day = (select max(day) from stock where day < '2025-04-01')",
      `select ${month("day")}, sum(units) from stock where day in (select max(day) from stock group by ${month("day")}) group by 1`,
      "with m as (select max(day) as latest from stock) select sum(units) from stock join m on day = latest",
      "select sum(units) filter (where day = '2025-03-31'), sum(case when day = '2025-02-28' then units end) from stock",
      "select sum(units) / count(distinct day), avg(units), max(units), count(*) from stock",
      "with d as (select day, sum(units) as held from stock group by day) select avg(held) from d",
      "with w as (select avg(units) as held from stock group by warehouse) select sum(held) from w",
      "with d as (select units - lag(units) over (order by day) as moved from stock) select sum(moved) from d",
      "select sum(received) from stock",
      "select sum(units) from stock where received = units",
      `select ${month("month")}, sum(heads) from headcount group by 1`,
      "select sum(heads) from headcount where month >= '2025-03-01' and month < '2025-04-01'",
      "select sum(mrr) from subscriptions where ended_on is null",
      `select ${month("started_on")}, sum(mrr) from subscriptions group by 1`,
      "select sum(seats) from (select seats, row_number() over (partition by team order by at desc) n from seat_changes) c where n = 1",
    ])("is not found in %s", async (sql) => {
      await engine.read(valueOf(expandDefined(FIRM, sql, context)));
      expect(warningsOf(sql)).toEqual([]);
    });
  });

  it("gives up on WITH queries that multiply", () => {
    const chain = Array.from(
      { length: 40 },
      (_, n) => `t${n + 1} as (select a.units + b.units as units from t${n} a, t${n} b)`,
    );
    expect(warningsOf(`with t0 as (select units from stock), ${chain.join(", ")} select sum(units) from t40`)).toEqual(
      [],
    );
  });

  it("describes what SQL must know, and nothing that the catalogue says already", () => {
    const lines = describeForSql(FIRM)(context.catalogue).split("\n");
    expect(lines).toEqual(
      expect.arrayContaining([
        "defined.account = accounts: where not is_test and deleted_at is null",
        "  Initial = substr(name, 1, 1)",
        "defined.billed = (with totals as (select account_id, sum(amount) as total from invoices group by 1) select * from totals): account_id -> account.id",
        "defined.invoices: where status <> 'void'; account_id -> account.id",
        "  Revenue = sum of amount, times 0.01",
        "defined.subscriptions: live from started_on to before ended_on",
      ]),
    );
    expect(lines.join("\n")).not.toContain("defined.stock");
  });
});
