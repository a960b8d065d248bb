import { DateTime } from "luxon";
import { describe, expect, it } from "vitest";
import { isDated } from "../../../src/kinds/verified/dates.ts";
import { questionKey } from "../../../src/kinds/verified/question-key.ts";
import { dependsOnAsker, soundsLikeFollowUp } from "../../../src/kinds/verified/stands-alone.ts";

describe("the same question", () => {
  it.each([
    ["Revenue by country", "  revenue,  BY\ncountry?! "],
    ["What's the top-5 list?", "whats the top 5 list"],
    ["orders > 5", "orders>5."],
    ["“Alder Works” (net) — in Q1", '"alder works" net in q 1'],
    ["caf\u00e9 sales", "cafe\u0301 sales…"],
  ])("is %j and %j", (a, b) => expect(questionKey(a)).toBe(questionKey(b)));

  it.each([
    ["orders > 5", "orders < 5"],
    ["orders >= 5", "orders > 5"],
    ["status != paid", "status = paid"],
    ["over 1.5", "over 15"],
    ["over 1.5", "over 1 5"],
    ["over 1,500", "over 1.500"],
    ["over .5", "over 5"],
    ["below -5", "below 5"],
    ["below −5", "below 5"],
    ["off by 5%", "off by 5"],
    ["over $5", "over €5"],
    ["in 2023-2025", "in 2023, 2025"],
    ["revenue - refunds", "revenue, refunds"],
    ["(a or b) and c", "a or (b and c)"],
    ["jobs in C++", "jobs in C"],
    ["grade A-", "grade A"],
    ["各国の売上", "各国の返金"],
  ])("is not %j and %j", (a, b) => expect(questionKey(a)).not.toBe(questionKey(b)));
});

describe("dates that would go stale", () => {
  const today = DateTime.fromISO("2025-04-10");
  const where = (condition: string) => ({ sql: `select count(*) from orders where ${condition}` });
  const period = (value: string) => ({
    spec: { filters: [{ field: "Date", predicate: "in_period" as const, value }] },
  });
  const MARCH = where("day >= '2025-03-01' and day < '2025-04-01'");

  it.each([
    ["orders last month", MARCH],
    ["orders in March", MARCH],
    ["Bestellungen im letzten Monat", MARCH],
    ["orders last month", where("extract(month from day) = 3")],
    ["today's orders", where("at > 1744243200")],
    ["orders in the past 30 days", where("day > 20250311")],
    ["orders this year", where("day >= '2025-01-01' and day <= current_date")],
    ["orders this year against 2024", where("year in (2024, 2025)")],
    ["orders since 2024", where("day >= '2024-01-01' and day < '2025-04-01'")],
    ["orders in 2025", where("day between '2025-01-01' and '2025-04-10'")],
    ["overdue orders of 2025", where("year = 2025 and due < '2025-04-01'")],
    ["orders last month", period("2025-03")],
    ["largest order last month", { sql: "select max(total) from orders where extract(month from day) = 3" }],
    ["orders last month", where("extract(month from day) = 3 and extract(year from day) = extract(year from now())")],
    ["orders last month", where("strftime('%m', day) = '03' and day > date('now', 'start of year')")],
    ["orders yesterday", where("at > 1744156800 -- up to now")],
    ["orders in March", period("last_month")],
    ["orders last March", period("last_month")],
    ["orders in 2025", period("year_to_date")],
    ["orders in Q1", period("last_quarter")],
    ["orders in FY25", period("this_fiscal_year")],
    ["orders on Wednesday", period("yesterday")],
    ["orders in 2024", where("extract(year from day) = extract(year from current_date) - 1")],
  ])("are in %j as %j", (question, query) => expect(isDated(question, query, today)).toBe(true));

  it.each([
    ["orders in March 2025", MARCH],
    ["orders in 2024", where("day >= '2024-01-01' and day < '2025-01-01'")],
    ["orders since 2024", where("day >= '2024-01-01'")],
    ["orders last month", where("day >= date_trunc('month', now()) - interval '1 month'")],
    ["orders last week", where("day > (select max(o.order_date) from orders o) - 7")],
    ["orders last month", where("day >= date_trunc('month', now()) - interval '1 month' and paid = 1")],
    ["orders since 2024", where("day >= '2024-01-01' and day <= current_date")],
    ["overdue orders", where("due < current_date")],
    ["orders by last name", where("total > 20.25")],
    ["orders over 2000", where("total > 2000")],
    ["orders last month", period("last_month")],
    ["orders in the last 8 weeks", period("last_8w")],
    ["orders in Q1 2025", period("2025-Q1")],
  ])("are not in %j as %j", (question, query) => expect(isDated(question, query, today)).toBe(false));
});

it("tells a question that depends on who asks", () => {
  const asker = { id: "U1", name: "Asker One", email: "asker@example.com" };
  const depends = (question: string, owner = "nobody") =>
    dependsOnAsker(question, { sql: `select 1 from accounts where owner = '${owner}'` }, asker);
  expect(["my accounts", "what did I sell", "deals assigned to me"].map((each) => depends(each))).not.toContain(false);
  expect(["show me our accounts", "can I see revenue", "I'd like sales"].map((each) => depends(each))).not.toContain(
    true,
  );
  expect(depends("meine Kunden", "asker@example.com")).toBe(true);
  expect(depends("accounts of Asker One", "Asker One")).toBe(false);
});

it("tells words that lean on their thread", () => {
  expect(["now by month", "What about France?", "split that by city"].map(soundsLikeFollowUp)).not.toContain(false);
  expect(["revenue by month", "products that sold out"].map(soundsLikeFollowUp)).not.toContain(true);
});
