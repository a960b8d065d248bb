import type { Decimal } from "decimal.js";
import { describe, expect, it } from "vitest";
import { evidenceOf, RESULTS, said } from "./results.ts";

type Case = [result: keyof typeof RESULTS, fact: object, text: string];

/** The targets were in the question. */
const circumstances = { isGiven: (value: Decimal) => value.gte(480_000) };

// oxfmt-ignore
const STATED: Case[] = [
  ["counted", { kind: "count" },
    "There are 412 orders."],
  ["counted", { kind: "average" },
    "There are 412 orders."],
  ["states", { kind: "count", column: "votes", where: { state: "CA" } },
    "There are 20 votes for CA."],
  ["states", { kind: "count", where: { state: ["CA", "OR"] } },
    "There are 2 states for CA and OR."],
  ["states", { kind: "count" },
    "There are 2 states."],
  ["largest", { kind: "total", where: { customer: "Ann" } },
    "Total for Ann among the 3 shown comes to 16 in total."],
  ["losses", { kind: "rank" },
    "Free had the least negative seats, at -1."],
  ["qualified", { kind: "rank", end: "lowest" },
    "South had the fewest orders among the 2 shown, at 7."],
  ["firsts", { kind: "series" },
    "There were 30 customers in Sep 2026 (the latest full month), up 150% from 12 in Aug 2026. The data ends in Oct 2026, which may be incomplete: it stands at 21."],
  ["spine", { kind: "series" },
    "Paid in Sep 2026 (the latest full month) came to 0, down 100% from 120 in Aug 2026. The data ends in Oct 2026, which may be incomplete: it stands at 90."],
  ["histogram", { kind: "rank" },
    "Visits 1 had the most customers, at 30, or 65.2% of the total of 46."],
  ["carried", { kind: "total", column: "visits" },
    "There are 42 visits in total."],
  ["idle", { kind: "value" },
    "There are 71 artists with no albums."],
  ["unsold", { kind: "value" },
    "Tracks never sold come to 1,519."],
  ["japan", { kind: "none" },
    "There are no invoices with country containing “japan” or country JP or JPN."],
  ["helena", { kind: "record" },
    "Helena Holý: city Prague."],
  ["spend", { kind: "value" },
    "Spend in 2025 (from 2024 to 2025) came to 85.14."],
  ["budget", { kind: "value", column: "budget", where: { month: "2026-12" } },
    "Budget in Dec 2026 comes to 950."],
  ["budget", { kind: "value", column: "budget", where: { month: "2027-01" } },
    "Budget in Jan 2027 comes to 990."],
  ["ages", { kind: "value", column: "accounts" },
    "There were 46 accounts in Jan 2026 (filtered)."],
  ["account", { kind: "record", columns: ["account", "seats"] },
    "Acme Corp: seats 40."],
  ["countries", { kind: "value", column: "revenue", where: { country: "canada" } },
    "Revenue for Canada in 2025 (excluding void) came to $303.96."],
  ["countries", { kind: "value", column: "orders", where: { country: "USA" } },
    "There were 91 orders for USA in 2025 (excluding void)."],
  ["countries", { kind: "rank", column: "revenue", top: 2 },
    "USA had the highest revenue in 2025 (excluding void), at $5.3M, or 99.99% of the total of $5.3M. Next is Canada at $303.96, and last is Portugal at $77.24."],
  ["countries", { kind: "rank", column: "orders", top: 2 },
    "USA had the most orders in 2025 (excluding void), at 91, or 41.9% of the total of 217. Next are Canada at 56 and France at 56, and last is Portugal at 14."],
  ["countries", { kind: "rank", column: "orders", end: "lowest" },
    "Portugal had the fewest orders in 2025 (excluding void), at 14."],
  ["countries", { kind: "rank", column: "revenue", row: { country: "Portugal" } },
    "Portugal ranks 4th of 4 countries by revenue in 2025 (excluding void), at $77.24."],
  ["countries", { kind: "total", column: "orders", where: { country: ["Canada", "France"] } },
    "There were 112 orders for Canada and France in 2025 (excluding void) in total."],
  ["countries", { kind: "average", column: "orders" },
    "Orders in 2025 (excluding void) averaged 54.25 over 4 countries."],
  ["countries", { kind: "share", column: "orders", row: { country: ["Canada", "France"] } },
    "Canada and France made up 51.6% of orders in 2025 (excluding void), with 112 of 217."],
  ["countries", { kind: "compare", column: "revenue", where: { country: "Canada" }, against: { where: { country: "France" } } },
    "Revenue for Canada in 2025 (excluding void) came to $303.96, which is $108.86 (55.8%) more than $195.10 for France."],
  ["countries", { kind: "change", column: "revenue", from: { country: "Canada" }, to: { country: "France" } },
    "Revenue for France in 2025 (excluding void) came to $195.10, which is $108.86 (35.8%) less than $303.96 for Canada."],
  ["countries", { kind: "count" },
    "There are 4 countries in 2025 (excluding void)."],
  ["countries", { kind: "count", column: "revenue", test: ">", than: 100 },
    "Revenue in 2025 (excluding void) was above $100.00 for 3 of 4 countries (USA, Canada and France)."],
  ["regions", { kind: "rank", column: "revenue", where: { month: "2025-10" } },
    "North had the highest revenue in Oct 2025, at 38,900.25, or 50.6% of the total of 76,900.25."],
  ["regions", { kind: "rank", column: "revenue" },
    "North (Sep 2025) had the highest revenue, at 41,200.00."],
  ["regions", { kind: "rank", column: "revenue", by: "region" },
    "North had the highest revenue, at 80,100.25, or 47.7% of the total of 168,100.25."],
  ["regions", { kind: "value", column: "revenue", where: { region: "North", month: "Oct 2025" } },
    "Revenue for North in Oct 2025 came to 38,900.25."],
  ["regions", { kind: "change", column: "revenue", where: { region: "North" }, from: { month: "2025-09" }, to: { month: "2025-10" } },
    "Revenue for North fell 5.6%, from 41,200.00 in Sep 2025 to 38,900.25 in Oct 2025."],
  ["regions", { kind: "change", column: "revenue", by: "month" },
    "Revenue fell 15.7%, from 91,200.00 in Sep 2025 to 76,900.25 in Oct 2025."],
  ["regions", { kind: "total", column: "revenue" },
    "Revenue from Sep 2025 to Oct 2025 came to 168,100.25 in total."],
  ["regions", { kind: "share", column: "revenue", where: { month: "2025-10" }, row: { region: "West" } },
    "West made up 15.6% of revenue in Oct 2025, with 12,000.00 of 76,900.25."],
  ["regions", { kind: "count", column: "revenue", test: "<", from: { month: "2025-09" }, to: { month: "2025-10" } },
    "Revenue fell from Sep 2025 to Oct 2025 for 2 of 3 regions (North and West)."],
  ["regions", { kind: "rank", column: "revenue", end: "lowest", from: { month: "2025-09" }, to: { month: "2025-10" } },
    "The biggest drop in revenue was for West: 18,000.00, from 30,000.00 in Sep 2025 to 12,000.00 in Oct 2025."],
  ["top", { kind: "rank", column: "revenue", top: 3 },
    "Helena Holý had the highest revenue, at 49.62. Next are Richard Cunningham at 47.62 and Luis Rojas at 46.62."],
  ["top", { kind: "rank", column: "orders" },
    "Richard Cunningham had the most orders among the 3 shown, at 9."],
  ["top", { kind: "total", column: "revenue" },
    "Revenue among the 3 shown comes to 143.86 in total."],
  ["top", { kind: "list", column: "first_name" },
    "Customers among the 3 shown: Helena Holý, Richard Cunningham and Luis Rojas."],
  ["churn", { kind: "rank", end: "lowest" },
    "Churn was most negative in May 2026, at -$18,421.00."],
  ["churn", { kind: "change", from: { month: "2026-04" }, to: { month: "2026-05" } },
    "Churn went from -$9,100.00 in Apr 2026 to -$18,421.00 in May 2026, a change of -$9,321.00."],
  ["churn", { kind: "compare", where: { month: "2026-05" }, against: { where: { month: "2026-04" } }, as: "multiple" },
    "Churn in May 2026 came to -$18,421.00, which is 2.02 times -$9,100.00 in Apr 2026."],
  ["funnel", { kind: "list" },
    "Accounts since 1 Jan 2026 (by account created date) stand at 560 for signed_up, 534 for project_created, 402 for teammate_invited and 214 for report_shared."],
  ["funnel", { kind: "compare", where: { step: "report_shared" }, against: { where: { step: "signed_up" } }, as: "percent" },
    "There are 214 accounts for report_shared since 1 Jan 2026 (by account created date), which is 38.2% of 560 for signed_up."],
  ["weeks", { kind: "series" },
    "There were 1,796 active users in the week of 14 Dec 2026 (the latest full week), up 2% from 1,760 in the week of 7 Dec 2026. That is the peak. The week of 21 Dec 2026 is not over, and stands at 900 so far."],
  ["weeks", { kind: "series", as: "range" },
    "Active users since 23 Nov 2026 (full weeks only) ranged between 1,712 in the week of 30 Nov 2026 and 1,796 in the week of 14 Dec 2026."],
  ["weeks", { kind: "series", as: "streak" },
    "Active users rose for 2 weeks in a row, from 1,712 in the week of 30 Nov 2026 to 1,796 in the week of 14 Dec 2026."],
  ["weeks", { kind: "rank", end: "lowest" },
    "Active users since 23 Nov 2026 (full weeks only) were lowest in the week of 30 Nov 2026, at 1,712."],
  ["weeks", { kind: "change", from: { week: "2026-12-14" }, to: { week: "2026-12-21" } },
    "Active users came to 900 in the week of 21 Dec 2026 so far, against 1,796 in the week of 14 Dec 2026."],
  ["cohorts", { kind: "rank", column: "retention_pct", end: "lowest", where: { months_since: 1 } },
    "Retention for months since 1 was lowest in Oct 2026, at 83.7%."],
  ["cohorts", { kind: "change", column: "retention_pct", where: { months_since: 1 } },
    "Retention for months since 1 fell 4.5 percentage points, from 88.2% in Sep 2026 to 83.7% in Oct 2026."],
  ["targets", { kind: "count", column: "revenue_usd", test: "<", against: { column: "target_usd" } },
    "Revenue was below “Target” in all 3 months (Sep 2026, Oct 2026 and Nov 2026)."],
  ["targets", { kind: "compare", column: "revenue_usd", where: { month: "2026-11" }, against: { column: "target_usd" } },
    "Revenue in Nov 2026 came to $490,928.00, which is $29,072.00 (5.6%) less than “Target” ($520,000.00)."],
  ["players", { kind: "value" },
    "Average earnings for players with height over 200 is 309,445."],
  ["flights", { kind: "rank" },
    "AAF and AXG tie for the most flights, at 40 each."],
  ["orchestras", { kind: "none" },
    "There are no orchestras with more than 1 performance."],
  ["waits", { kind: "value", where: { priority: "urgent" } },
    "Median first response for urgent is 21 min."],
  ["profits", { kind: "rank" },
    "Kind ‘new’ had the highest profit, at 125."],
  ["scores", { kind: "list" },
    "Score is 3.5 for West. Score for North and South is not a finite number. Nothing is recorded for score for East."],
  ["states", { kind: "rank" },
    "CA had the most votes among named states, at 20, or 20% of the total of 100. There are 70 votes for the group with no state."],
  ["payments", { kind: "list" },
    "Amount comes to $100.00 for US, $200.00 for Ecuador and ¥15,000 for Japan."],
  ["payments", { kind: "total", where: { currency: "USD" } },
    "Amount for USD comes to $300.00 in total."],
  ["account", { kind: "record" },
    "Acme Corp: segment Enterprise; seats 40; customer since 5 Mar 2024."],
  ["account", { kind: "value", column: "customer_since" },
    "Customer since for Acme Corp: 5 Mar 2024."],
  ["typed", { kind: "rank", column: "orders" },
    "“small” had the most orders, at 9, or 75% of the total of 12."],
];

// oxfmt-ignore
const REFUSED: Case[] = [
  ["countries", { kind: "rank", column: "revenue", against: { column: "orders" } },
    "FACT_MEANINGLESS: Those two are in different units or currencies. State each by itself."],
  ["countries", { kind: "count", column: "orders", test: ">", against: { column: "orders", where: { country: "France" } } },
    "FACT_INVALID: Here \"against\" takes only a column of the same rows. For one other cell, use \"compare\"."],
  ["regions", { kind: "rank", where: { region: "South" }, from: { month: "2025-09" }, to: { month: "2025-10" } },
    "FACT_INVALID: There is only one to rank. Use \"change\"."],
  ["countries", { kind: "value", column: "revenue", where: { country: "Kanada" } },
    "FACT_INVALID: r1 has no row whose country is \"Kanada\". It has \"USA\", \"Canada\", \"France\" and \"Portugal\"."],
  ["countries", { kind: "value", column: "profit" },
    "FACT_INVALID: r1 has no column \"profit\". It has \"country\", \"revenue\", \"orders\" and \"avg_order\"."],
  ["regions", { kind: "value", where: { region: "North" } },
    "FACT_INVALID: That is 2 rows of r1, not one. Narrow \"where\" by month, or add the rows up with \"by\" or the kind \"total\"."],
  ["regions", { kind: "change", where: { region: "North" }, from: { month: "2025-10" }, to: { month: "2025-09" } },
    "FACT_INVALID: \"from\" is later than \"to\". Swap the two."],
  ["regions", { kind: "series" },
    "FACT_INVALID: That is several rows for each period. Pick one line with \"where\", or add them up with \"by\": \"month\"."],
  ["countries", { kind: "total", column: "avg_order" },
    "FACT_MEANINGLESS: avg_order does not add up: it holds averages, rates, distinct counts, running values or groups that overlap. Read the overall figure itself."],
  ["countries", { kind: "average", column: "avg_order" },
    "FACT_MEANINGLESS: avg_order holds averages or rates, whose mean is not the overall one. Read that itself."],
  ["funnel", { kind: "total" },
    "FACT_MEANINGLESS: accounts does not add up: it holds averages, rates, distinct counts, running values or groups that overlap. Read the overall figure itself."],
  ["countries", { kind: "compare", column: "revenue", where: { country: "USA" }, against: { column: "orders" } },
    "FACT_MEANINGLESS: Those two are in different units or currencies. State each by itself."],
  ["top", { kind: "rank", column: "revenue", end: "lowest" },
    "FACT_MEANINGLESS: A limit cut off the lowest end of r1. Read it sorted the other way, or without a limit."],
  ["top", { kind: "share", column: "revenue", row: { last_name: "Holý" } },
    "FACT_MEANINGLESS: A limit cut r1, so its rows are not the whole. Read the total too, and use \"compare\"."],
  ["top", { kind: "count" },
    "FACT_MEANINGLESS: A limit cut r1, so its rows are not all there are. Count in the query."],
  ["profits", { kind: "share", row: { kind: "new" } },
    "FACT_MEANINGLESS: profit has both positive and negative amounts, so it has no shares. Give the amounts."],
  ["scores", { kind: "rank" },
    "FACT_MEANINGLESS: score holds \"NaN\", which is not a finite number. The kind \"list\" says so."],
  ["payments", { kind: "total" },
    "FACT_MEANINGLESS: amount is in several currencies. Pick one by currency in \"where\", or use \"list\"."],
  ["payments", { kind: "rank" },
    "FACT_MEANINGLESS: amount is in several currencies. Pick one by currency in \"where\", or use \"list\"."],
  ["typed", { kind: "value", column: "goal", where: { size: "large" } },
    "FIGURE_NOT_IN_EVIDENCE: goal holds numbers typed into the statement. Read them from the data. To use a number of the question, give it a column of its own and \"compare\" against that."],
  ["typed", { kind: "compare", column: "orders", where: { size: "large" }, against: { column: "goal" } },
    "FIGURE_NOT_IN_EVIDENCE: goal holds numbers typed into the statement. Read them from the data. To use a number of the question, give it a column of its own and \"compare\" against that."],
  ["countries", { kind: "none" },
    "FACT_INVALID: r1 is not empty. State what it holds."],
  ["orchestras", { kind: "rank" },
    "FACT_INVALID: r1 has no rows. Say so with the kind \"none\"."],
];

describe("a fact", () => {
  it.each(STATED)("of %s is stated: %j", (result, fact, text) => {
    expect(said(RESULTS[result], fact, "en", circumstances)).toBe(text);
  });

  it.each(REFUSED)("of %s is refused with a remedy: %j", (result, fact, text) => {
    expect(said(RESULTS[result], fact, "en", circumstances)).toBe(text);
  });

  it.each([
    ["de", "Revenue für North: ein Rückgang um 5,6 %, von 41.200,00 im September 2025 auf 38.900,25 im Oktober 2025."],
    ["fr", "Revenue pour North : en baisse de 5,6 %, de 41 200,00 en septembre 2025 à 38 900,25 en octobre 2025."],
    [
      "es",
      "Revenue para North: una caída de 5,6 %, de 41.200,00 en septiembre de 2025 a 38.900,25 en octubre de 2025.",
    ],
    [
      "pt-BR",
      "Revenue para North: uma queda de 5,6%, de 41.200,00 em setembro de 2025 para 38.900,25 em outubro de 2025.",
    ],
    ["ja", "North · Revenue: 38,900.25 (2025年10月) ▼ 5.6% ← 41,200.00 (2025年9月)"],
  ])("is worded in %s", (language, text) => {
    const fact = {
      kind: "change",
      column: "revenue",
      where: { region: "North" },
      from: { month: "2025-09" },
      to: { month: "2025-10" },
    };
    expect(said(RESULTS.regions, fact, language).replace(/\s/g, " ")).toBe(text);
  });
});

it.each([
  ["brand", "region = 'North'", "North Face", "Revenue for North Face with region North comes to 5."],
  ["billing_country", "ship_country = 'Peru'", "Peru", "Revenue for Peru with ship country Peru comes to 5."],
  ["brand", "brand = 'North Face'", "North Face", "Revenue for North Face comes to 5."],
  ["brand", "lower(brand) = 'north face'", "North Face", "Revenue for North Face comes to 5."],
  ["concat(given, ' ', surname)", "surname = 'Holý'", "Helena Holý", "Revenue for Helena Holý comes to 5."],
])("by %s, says the filter %s unless the label is of that field", (label, filter, cell, text) => {
  const sql = `select ${label} as label, sum(total) as revenue from orders where ${filter} group by 1`;
  const rows = [
    ["label", "revenue"],
    [cell, 5],
  ];
  expect(said(evidenceOf(sql, rows), { kind: "value", column: "revenue" })).toBe(text);
});

const overall = (sql: string) => evidenceOf(sql, [["revenue"], [5]]);
const SUM = "select sum(total) as revenue";
const JOINED = "from orders o join customers c on c.id = o.customer_id";

it.each([
  [`${SUM} from (select total from orders order by total desc limit 10) o`, "(filtered) comes to"],
  [`${SUM} from orders tablesample system (10)`, "(filtered) comes to"],
  [`${SUM} from orders prewhere region = 'North'`, "(filtered) comes to"],
  [`${SUM} from orders o anti join refunds r on r.order_id = o.id`, "(filtered) comes to"],
  [`${SUM} ${JOINED} where o.ship_country = c.country`, "(filtered) comes to"],
  [`${SUM} from orders o, customers c where c.id = o.customer_id`, "comes to"],
  [`${SUM} ${JOINED} and (c.tier = 'Gold' or o.channel = 'Web')`, "with tier Gold or channel Web comes to"],
  [`from orders ${SUM} where region = 'North'`, "for North comes to"],
  [`${SUM} from orders where placed_at >= now() - interval '2 hours'`, "(filtered) comes to"],
  [`${SUM} from orders where date_trunc('month', placed_at) >= '2026-06-24'`, "since 1 Jul 2026 stands at"],
  [`${SUM} from orders where deleted_at is null and not is_test`, "comes to"],
  [`${SUM} from orders where demo_at is null`, "for orders with no demo date comes to"],
  [`${SUM} from orders where sku like '2025%'`, "for orders with SKU starting with 2025 comes to"],
  [`${SUM} from orders where order_date like '2025%'`, "in 2025 came to"],
  [`${SUM} from orders where lat > 40.7128`, "for orders with lat over 40.7128 comes to"],
])("says what narrows %s", (sql, text) => {
  expect(said(overall(sql), { kind: "value" })).toBe(`Revenue ${text} 5.`);
});

it("does not let another result's figure pass for one of the same scope", () => {
  const own = overall(`${SUM} from orders where region = 'North' and year = 2025`);
  const against = { ...overall(`${SUM} from orders where year = 2024`), name: "r2" };
  expect(said(own, { kind: "compare", against: { result: "r2" } }, "en", { against })).toBe(
    "Revenue for North in 2025 came to 5, the same as revenue in 2024 (5).",
  );
});

describe("of a column with its earlier value", () => {
  const read = evidenceOf(
    "select region, channel, sum(a) as revenue, sum(b) as previous from orders where year = 2026 group by 1, 2",
    [
      ["region", "channel", "revenue", "previous"],
      ["North", "Web", 5, 9],
      ["South", "Shop", 3, 2],
    ],
  );
  const columns = read.shape.columns.with(2, { ...read.shape.columns[2], earlier: { column: 3, unit: "year" } });
  const evidence = { ...read, shape: { ...read.shape, columns } };

  it("names no biggest drop in a period that is not over", () => {
    const fact = { kind: "rank", column: "revenue", end: "lowest", against: { column: "previous" } };
    expect(said(evidence, fact)).toMatch(/^FACT_MEANINGLESS: That period is not all there/);
  });

  it("does not say that a sum of its own has nothing to be compared with", () => {
    expect(said(evidence, { kind: "value", column: "revenue", by: "region", where: { region: "North" } })).toBe(
      "Revenue for North (Web) in 2026 so far stands at 5.",
    );
  });
});
