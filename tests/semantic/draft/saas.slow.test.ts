import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { loadSaas, SAAS_NOW } from "../../support/saas/index.ts";
import { draftAt, type Drafted, plainly } from "./drafted.ts";

const REAL = "not a.is_test and a.deleted_at is null";
const TODAY = "'2026-12-24'";
const COUNTRY = "case a.country when 'USA' then 'US' when 'Germany' then 'DE' else a.country end";

const grouped = (keys: string, value: string, from: string) =>
  keys ? `select ${keys}, ${value} from ${from} group by ${keys}` : `select ${value} from ${from}`;
const during = (date: string, from: string, until: string) => `${date} >= '${from}' and ${date} < '${until}'`;

const live = (keys: string, value: string, day = TODAY, where = "true") =>
  grouped(
    keys,
    value,
    `billing.subscriptions s join app.accounts a on a.id = s.account_id join billing.plans p on p.id = s.plan_id
    where ${REAL} and started_on <= ${day} and (ended_on is null or ended_on > ${day}) and ${where}`,
  );
const billed = (keys: string, value: string, where = "true") =>
  grouped(
    keys,
    value,
    `billing.invoices i join app.accounts a on a.id = i.account_id join billing.subscriptions s on s.id = i.subscription_id
    join billing.plans p on p.id = s.plan_id where ${REAL} and ${where}`,
  );
const revenue = (keys: string, where = "true", value = "sum(amount_cents) / 100.0") =>
  billed(keys, value, `status <> 'void' and ${where}`);
const accounts = (keys: string, where = "true") =>
  grouped(keys, "count(*)", `app.accounts a where ${REAL} and ${where}`);
const topOf = (count: number, sql: string) =>
  `select name, currency, amount from (select *, rank() over (partition by currency order by amount desc) as place
  from (${sql}) as t (name, currency, amount)) as ranked where place <= ${count}`;

const MRR = "sum(mrr_cents) / 100.0";
const PAYING = "count(distinct a.id)";
const NOVEMBER = during("issued_on", "2026-11-01", "2026-12-01");
const THIS_YEAR = during("issued_on", "2026-01-01", "2027-01-01");

/** Model-written questions, each with the statement that answers it. */
const RIGHT = {
  "What is our MRR?": live("currency", MRR),
  "monthly recurring revenue": live("currency", MRR),
  "MRR last quarter": live("currency", MRR, "'2026-09-30'"),
  "MRR at the end of 2025": live("currency", MRR, "'2025-12-31'"),
  "mrr in march 2026": live("currency", MRR, "'2026-03-31'"),
  "MRR in USD": live("", MRR, TODAY, "currency = 'USD'"),
  "MRR by plan": live("p.name, currency", MRR),
  "mrr by segment": live("segment, currency", MRR),
  "MRR from the Team plan": live("currency", MRR, TODAY, "p.name = 'Team'"),
  "what's our ARR": live("currency", `12 * ${MRR}`),
  "how many paying customers do we have?": live("", PAYING),
  "how many customers do we have?": live("", PAYING),
  "how many customers did we have in June 2026": live("", PAYING, "'2026-06-30'"),
  "how many customers in the US": live("", PAYING, TODAY, `${COUNTRY} = 'US'`),
  "customers by plan": live("p.name", PAYING),
  "customers by industry": live("industry", PAYING),
  "how many active subscriptions": live("", "count(*)"),
  "how many subscriptions ended in 2026": `select count(*) from billing.subscriptions join app.accounts a on a.id = account_id
    where ${REAL} and ended_on >= '2026-01-01'`,
  "how many seats": live("", "sum(seats)"),
  "seats by plan": live("p.name", "sum(seats)"),
  revenue: revenue("i.currency"),
  "revenue in November 2026": revenue("i.currency", NOVEMBER),
  "what was revenue last month?": revenue("i.currency", NOVEMBER),
  "total sales this year": revenue("i.currency", THIS_YEAR),
  "revenue in EUR": revenue("", "i.currency = 'EUR'"),
  "revenue by country": revenue(`${COUNTRY}, i.currency`),
  "revenue in DE": revenue("i.currency", "a.country in ('DE', 'Germany')"),
  "revenue by plan": revenue("p.name, i.currency"),
  "revenue by segment in 2026": revenue("segment, i.currency", THIS_YEAR),
  "quarterly revenue in 2026": revenue("date_trunc('quarter', issued_on)::date, i.currency", THIS_YEAR),
  "top 3 customers by revenue": topOf(3, revenue("a.name, i.currency")),
  "average invoice value": revenue("i.currency", "true", "avg(amount_cents) / 100.0"),
  "tax in 2026": revenue("i.currency", THIS_YEAR, "sum(tax_cents) / 100.0"),
  "how many void invoices": billed("", "count(*)", "status = 'void'"),
  "how many open invoices": billed("", "count(*)", "status = 'open'"),
  "how many accounts do we have": accounts(""),
  "accounts by country": accounts(COUNTRY),
  "how many accounts were created in 2026": accounts("", "created_at >= '2026-01-01'"),
  "how many users": `select count(*) from app.users u join app.accounts a on a.id = account_id where ${REAL} and u.deleted_at is null`,
  "tickets by segment": `select segment, count(*) from support.tickets join app.accounts a on a.id = org_id where ${REAL} group by 1`,
  "what is our headcount": "select sum(heads) from finance.headcount where month = '2026-12-01'",
  "headcount last quarter": "select sum(heads) from finance.headcount where month = '2026-09-01'",
};

const WARNED = {
  "how many subscriptions do we have": /past subscriptions as well/,
  "how many invoices last month": /void invoices too/,
  "how many customers ended in 2026": /those that ended are not in it/,
  "customers by end reason": /those that ended are not in it/,
  "MRR started in 2026": /not what was new/,
  "how many accounts by plan": /not only the live ones/,
};

/** The draft has nothing that answers these. */
const DECLINED = [
  "new MRR last month",
  "how many customers churned last month",
  "how many test accounts",
  "average revenue per account",
];

describe("the unedited draft of a software company's database", () => {
  let draft: Drafted;
  beforeAll(async () => {
    const database = await loadSaas();
    draft = await draftAt({ dialect: "postgres", url: await database.readerUrl() }, () => database.drop(), SAAS_NOW);
  });
  afterAll(() => draft.close());

  it("has every join and no backup, and passes doctor", async () => {
    expect(draft.model.joins).toHaveLength(8);
    expect(draft.tablesLeftOut.flatMap(([, tables]) => tables)).toEqual(["billing.invoices_backup_2025"]);
    expect(draft.sampled).toEqual(expect.arrayContaining(["Event", "Feature", "Platform"]));
    expect([await draft.failedChecks(), await draft.trapWarnings()]).toEqual([[], []]);
  });

  it.each(Object.entries(RIGHT))("answers %j rightly, with no warning", async (question, sql) => {
    const rows = plainly(await draft.sql(sql));
    expect(rows).not.toEqual([]);
    expect(await draft.answer(question)).toMatchObject({ rows, cautions: [] });
  });

  it.each(Object.entries(WARNED))("warns with its answer to %j", async (question, warning) => {
    expect(await draft.answer(question)).toMatchObject({ cautions: [expect.stringMatching(warning)] });
  });

  it.each(DECLINED)("declines %j", async (question) => {
    expect(await draft.answer(question)).toBeNull();
  });
});
