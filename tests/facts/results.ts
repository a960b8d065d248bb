import type { ResultSet } from "../../src/core/result-set.ts";
import { factSchema } from "../../src/facts/fact.ts";
import type { Evidence } from "../../src/facts/shape.ts";
import { statementShape } from "../../src/facts/sql/statement-shape.ts";
import { type Circumstances, type ResultFact, stateFact } from "../../src/facts/state-fact.ts";
import { Writer } from "../../src/facts/writer.ts";

export const TODAY = "2026-12-24";
const USD = { style: "currency", currency: "USD" } as const;

/** Rows as this statement would give them. The first line of `table` names the columns. */
export function evidenceOf(sql: string, table: ResultSet["rows"], more: Partial<ResultSet> = {}): Evidence {
  const [names = [], ...rows] = table;
  const types = names.map((_, at) => (rows.some((row) => typeof row[at] === "number") ? "number" : "string"));
  const result: ResultSet = { columns: names.map(String), types, rows, ...more };
  const shape = statementShape({ dialect: "postgres", sql, result, written: "model" }, TODAY);
  return { name: "r1", result, shape, today: TODAY };
}

/** The fact's sentences, or its refusal. */
export function said(evidence: Evidence, fact: object, language = "en", circumstances?: Circumstances): string {
  const stated = stateFact(factSchema.parse(fact) as ResultFact, evidence, new Writer(language), circumstances);
  return stated.ok ? stated.value : `${stated.code}: ${stated.message}`;
}

// oxfmt-ignore
export const RESULTS = {
  countries: evidenceOf("select country, sum(total) as revenue, count(*) as orders, avg(total) as avg_order from orders where placed_at >= '2025-01-01' and placed_at < '2026-01-01' and status <> 'void' group by 1",
    [["country", "revenue", "orders", "avg_order"], ["USA", 5_320_000, 91, 58_461.5], ["Canada", 303.96, 56, 5.43], ["France", 195.1, 56, 3.48], ["Portugal", 77.24, 14, 5.52]], { formats: [null, USD, null, USD] }),
  regions: evidenceOf("select region, to_char(day, 'YYYY-MM') as month, sum(total) as revenue from orders group by 1, 2",
    [["region", "month", "revenue"], ["North", "2025-09", 41_200], ["North", "2025-10", 38_900.25], ["South", "2025-09", 20_000], ["South", "2025-10", 26_000], ["West", "2025-09", 30_000], ["West", "2025-10", 12_000]]),
  top: evidenceOf("select c.first_name, c.last_name, c.id as customer_id, sum(total) as revenue, count(*) as orders from orders o join customers c on c.id = o.customer_id group by 1, 2, 3 order by revenue desc limit 3",
    [["first_name", "last_name", "customer_id", "revenue", "orders"], ["Helena", "Holý", 6, 49.62, 7], ["Richard", "Cunningham", 26, 47.62, 9], ["Luis", "Rojas", 57, 46.62, 7]]),
  churn: evidenceOf("select date_trunc('month', ended_on) as month, sum(-mrr) as churn from subscriptions group by 1",
    [["month", "churn"], ["2026-03-01", -8_000], ["2026-04-01", -9_100], ["2026-05-01", -18_421]], { formats: [null, USD] }),
  funnel: evidenceOf("select e.name as step, count(distinct account_id) as accounts from events e join accounts a on a.id = e.account_id and not a.is_test where a.created_at >= '2026-01-01' group by 1",
    [["step", "accounts"], ["signed_up", 560], ["project_created", 534], ["teammate_invited", 402], ["report_shared", 214]]),
  weeks: evidenceOf("select date_trunc('week', at) as week, count(distinct user_id) as active_users from events where at >= '2026-11-23' group by 1",
    [["week", "active_users"], ["2026-11-23", 1_750], ["2026-11-30", 1_712], ["2026-12-07", 1_760], ["2026-12-14", 1_796], ["2026-12-21", 900]], { unfinished: [{ column: 0, cell: "2026-12-21", label: "", cause: "clock" }] }),
  cohorts: evidenceOf("select cohort, months_since, round(100.0 * count(*) / max(size), 1) as retention_pct from activity group by 1, 2",
    [["cohort", "months_since", "retention_pct"], ["2026-09", 1, 88.2], ["2026-09", 2, 80], ["2026-10", 1, 83.7]]),
  targets: evidenceOf("select t.month, sum(total) as revenue_usd, t.target_usd from invoices i join (values ('2026-09', 480000), ('2026-10', 500000), ('2026-11', 520000)) t(month, target_usd) on t.month = i.month group by 1, 3",
    [["month", "revenue_usd", "target_usd"], ["2026-09", 440_000, 480_000], ["2026-10", 470_000, 500_000], ["2026-11", 490_928, 520_000]]),
  budget: evidenceOf("select date_trunc('month', due_on) as month, sum(amount) as budget from plans group by 1",
    [["month", "budget"], ["2026-11-01", 900], ["2026-12-01", 950], ["2027-01-01", 990]], { unfinished: [{ column: 0, cell: "2026-12-01", label: "", cause: "clock" }] }),
  ages: evidenceOf("select date_trunc('month', joined_at at time zone 'UTC') as cohort, count(*) as accounts from accounts where joined_at + age * interval '1 month' < date '2026-12-01' group by 1",
    [["cohort", "accounts"], ["2026-01-01", 46]]),
  idle: evidenceOf("select count(*) as artists_with_no_albums from artists a where not exists (select 1 from albums b where b.artist_id = a.id)", [["artists_with_no_albums"], [71]]),
  unsold: evidenceOf("select sum(copies) as tracks_never_sold from stock", [["tracks_never_sold"], [1_519]]),
  japan: evidenceOf("select id, total from invoices where country ilike '%japan%' or country in ('JP', 'JPN')", [["id", "total"]], { types: ["number", "number"] }),
  helena: evidenceOf("select first_name || ' ' || last_name as customer, city from customers where first_name = 'Helena' and last_name = 'Holý'", [["customer", "city"], ["Helena Holý", "Prague"]]),
  spend: evidenceOf("select sum(total) filter (where day >= '2025-01-01') as spend_in_2025 from invoices where day >= '2024-01-01' and day < '2026-01-01'", [["spend_in_2025"], [85.14]]),
  players: evidenceOf("select avg(earnings) from players where height > 200", [["avg"], [309_445]]),
  flights: evidenceOf("select airport, count(*) from flights group by 1", [["airport", "count"], ["AAF ", 40], ["AXG ", 40], ["ABR ", 12]]),
  orchestras: evidenceOf("select o.name, count(*) as performances from orchestras o join performances p on p.orchestra_id = o.id group by o.name having count(*) > 1", [["name", "performances"]], { types: ["string", "number"] }),
  waits: evidenceOf("select priority, percentile_cont(0.5) within group (order by wait) as first_response_p50 from tickets group by 1",
    [["priority", "first_response_p50"], ["urgent", 1_260], ["low", 98_400]], { formats: [null, { style: "duration" }] }),
  profits: evidenceOf("select kind, sum(profit) as profit from deals group by 1", [["kind", "profit"], ["new", 125], ["renewal", -30], ["upsell", -90]]),
  scores: evidenceOf("select region, avg(score) as score from surveys group by 1", [["region", "score"], ["North", "NaN"], ["South", "Infinity"], ["West", 3.5], ["East", null]]),
  states: evidenceOf("select state, count(*) as votes from votes group by 1", [["state", "votes"], [null, 70], ["CA", 20], ["OR", 10]]),
  payments: evidenceOf("select country, currency, sum(amount) as amount from payments group by 1, 2", [["country", "currency", "amount"], ["US", "USD", 100], ["Ecuador", "USD", 200], ["Japan", "JPY", 15_000]]),
  account: evidenceOf("select a.name as account, segment, seats, created_at::date as customer_since from accounts a where a.name = 'Acme Corp'", [["account", "segment", "seats", "customer_since"], ["Acme Corp", "Enterprise", 40, "2024-03-05"]]),
  firsts: evidenceOf("with c as (select customer_id, date_trunc('month', min(day)) as cohort from orders group by 1) select cohort, count(*) as customers from c group by cohort",
    [["cohort", "customers"], ["2026-08-01", 12], ["2026-09-01", 30], ["2026-10-01", 21]]),
  spine: evidenceOf("with p as (select date_trunc('month', day) as month, sum(amount) as paid from payments group by 1), m as (select generate_series(min(month), max(month), interval '1 month') as month from p) select m.month, coalesce(paid, 0) as paid from m left join p using (month)",
    [["month", "paid"], ["2026-08-01", 120], ["2026-09-01", 0], ["2026-10-01", 90]]),
  histogram: evidenceOf("select n as visits, count(*) as customers from (select count(*) as n from visits group by customer_id) s group by 1", [["visits", "customers"], [1, 30], [2, 12], [3, 4]]),
  carried: evidenceOf("with v as (select shop, count(*) as visits from visits group by 1) select shop, visits, count(*) as orders from v join orders using (shop) group by 1, 2", [["shop", "visits", "orders"], ["Hull", 30, 7], ["York", 12, 9]]),
  counted: evidenceOf("select count(*) as orders from orders", [["orders"], [412]]),
  largest: evidenceOf("select customer, total from orders order by total desc limit 3", [["customer", "total"], ["Ann", 9], ["Bob", 8], ["Ann", 7]]),
  losses: evidenceOf("select plan, sum(seats) as seats from moves group by 1", [["plan", "seats"], ["Pro", -9], ["Free", -1]]),
  qualified: evidenceOf("select region, count(*) as orders from orders group by 1 qualify rank() over (order by count(*) desc) <= 2", [["region", "orders"], ["North", 9], ["South", 7]]),
  typed: evidenceOf("select case when total > 100 then 'large' else 'small' end as size, count(*) as orders, 999 as goal from orders group by 1", [["size", "orders", "goal"], ["large", 3, 999], ["small", 9, 999]]),
};
