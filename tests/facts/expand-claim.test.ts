import { describe, expect, it } from "vitest";
import {
  claim,
  countries,
  customers,
  evidence,
  growth,
  months,
  nothing,
  pivot,
  topCountries,
  totals,
} from "./evidence.ts";

const small = evidence(
  "SELECT count(*) AS orders, count(DISTINCT customer_id) AS customers FROM o",
  "orders:n customers:n",
  [[10, 4]],
);
const awkward = evidence(
  "SELECT team, sum(x) AS profit, avg(x) AS avg_deal FROM t GROUP BY 1",
  "team:s profit:n avg_deal:n",
  [
    ["North, East", 0, 4],
    ["South [old]", -5, 6],
    ["West", null, 8],
    ["Core", 20, 2],
  ],
);
const formatted = evidence(
  "SELECT month, sum(a), avg(b), avg(c) FROM t GROUP BY 1",
  "month:d sales:n margin:n wait:n",
  [
    ["2025-01-01", "1200.5", 0.25, 45],
    ["2025-02-01", "900", 0.275, 7_500],
  ],
  {
    written: "server",
    formats: [
      { style: "period", grain: "month" },
      { style: "currency", currency: "EUR" },
      { style: "percent" },
      { style: "duration" },
    ],
  },
);
const withTotal = evidence(
  "SELECT coalesce(zone, 'Total') AS zone, sum(x) AS units FROM t GROUP BY ROLLUP (zone)",
  "zone:s units:n",
  [
    ["North", 30],
    ["South", 10],
    ["Total", 40],
  ],
);

describe("placeholders", () => {
  it.each([
    [small, "There are {ratio(orders, customers)} orders per customer.", "There are 2.5 orders per customer."],
    [
      countries,
      "USA led with {revenue[USA]}, {share(revenue[USA])} of the total of {sum(revenue)}.",
      "USA led with 523.06, 31.7% of the total of 1,649.04.",
    ],
    [
      countries,
      "{country[highest revenue]} led with {highest(revenue)}, and {country[lowest revenue]} came last with {lowest(revenue)}.",
      "USA led with 523.06, and Portugal came last with 77.24.",
    ],
    [
      countries,
      "Canada trails the USA by {difference(revenue[USA], revenue[Canada])}.",
      "Canada trails the USA by 219.10.",
    ],
    [
      countries,
      "Canada trails the USA by {difference(revenue[Canada], revenue[USA])}.",
      "Canada trails the USA by 219.10.",
    ],
    [
      countries,
      "The USA made {ratio(revenue[USA], revenue[Canada])} times as much as Canada.",
      "The USA made 1.72 times as much as Canada.",
    ],
    [
      countries,
      "The USA and Canada together made {sum(revenue[USA, Canada])}, or {share(revenue[usa,canada])}%.",
      "The USA and Canada together made 827.02, or 50.2%.",
    ],
    [
      countries,
      "Total revenue is ${{ SUM( Revenue ) }} across {count(country)} countries.",
      "Total revenue is $1,649.04 across 8 countries.",
    ],
    [
      countries,
      "Canada made 303.96, {difference(revenue[USA], revenue[Canada])} less than the leader.",
      "Canada made 303.96, 219.10 less than the leader.",
    ],
    [
      evidence("SELECT rate, count(*) AS films FROM film GROUP BY 1", "rate:n films:n", [
        [0.99, 30],
        [4.99, 10],
      ]),
      "The cheap tier has {films[0.99]} films.",
      "The cheap tier has 30 films.",
    ],
    [countries, "The average country made {average(revenue)}.", "The average country made 206.13."],
    [topCountries, "The top five made {sum(revenue)}.", "The top five made 1,368.70."],
    [
      topCountries,
      "The USA has {share(revenue[USA])} of the top five's revenue.",
      "The USA has 38.2% of the top five's revenue.",
    ],
    [
      [topCountries, totals],
      "The USA has {share(revenue[USA], total_revenue)} of revenue.",
      "The USA has 22.5% of revenue.",
    ],
    [
      [topCountries, totals],
      "The top five have {share(revenue, total_revenue)} of revenue.",
      "The top five have 58.8% of revenue.",
    ],
    [[topCountries, totals], "There are {r2.orders} orders.", "There are 412 orders."],
    [months, "Revenue {change(revenue)} from January to June.", "Revenue rose 48.6% from January to June."],
    [months, "Revenue rose by {change(revenue[2025-01], revenue[June 2025])}.", "Revenue rose by 48.6%."],
    [months, "May was {change(revenue[April], revenue[May])} on April.", "May was down 7.1% on April."],
    [
      months,
      "Q2 brought {sum(revenue[Q2])}, {change(sum(revenue[Q1]), sum(revenue[Q2]))} on Q1.",
      "Q2 brought 163,225.85, up 28.1% on Q1.",
    ],
    [months, "Revenue peaked in {month[highest revenue]}.", "Revenue peaked in Jun 2025."],
    [months, "Revenue fell by {difference(revenue[April], revenue[May])} in May.", "Revenue fell by 3,775.65 in May."],
    [growth, "Revenue fell {growth_pct[2025]} in {year[last]}.", "Revenue fell 5.6% in 2025."],
    [
      pivot,
      "Canada has {share(revenue[Canada, 2025], sum(revenue[2025]))} of 2025 revenue.",
      "Canada has 40.6% of 2025 revenue.",
    ],
    [customers, "Helena Holý spent {total_spent[Helena Holý]}.", "Helena Holý spent 49.62."],
    [awkward, "The values are {profit[North, East]} and {profit[South [old]]}.", "The values are 0 and -5."],
    [awkward, "The result is {difference(avg_deal[Core], avg_deal[West])}.", "The result is -6."],
    [
      formatted,
      "In {month[last]} sales were €{sales[last]} and the wait was {wait[last]}.",
      "In Feb 2025 sales were €900.00 and the wait was 2 h 5 min.",
    ],
    [formatted, "Margin {change(margin)}, to {margin[Feb 2025]}.", "Margin rose 2.5 percentage points, to 27.5%."],
    [
      withTotal,
      "North is highest, with {share(units[North])} of the {sum(units)} units.",
      "North is highest, with 75% of the 40 units.",
    ],
  ])("computes %#: $1", (cited, text, value) => {
    expect(claim(text, cited)).toEqual({ ok: true, value });
  });

  it.each([
    [countries, "{revenue[Canda]}", "Did you mean Canada?"],
    [countries, "{revnue[USA]}", 'It has "country", "revenue" and "orders"'],
    [countries, "{revenue}", "names 8 rows"],
    [countries, "{median(revenue)}", "no median()"],
    [countries, "{constructor(revenue)}", "no constructor()"],
    [countries, "{r9.revenue[USA]}", "r9 must be cited"],
    [countries, "{revenue[USA]", "no partner"],
    [countries, "{sum(revenue[USA], orders[USA])}", "different units"],
    [countries, "{sum(revenue[USA], revenue)}", "twice"],
    [countries, "{share(revenue[USA], revenue[Canada])}", "is the whole"],
    [countries, "It is {revenue[USA]}k.", "no digit, sign or scale"],
    [countries, "It is -{revenue[USA]}.", "no digit, sign or scale"],
    [countries, "{orders[USA]}{orders[USA]}", "no digit, sign or scale"],
    [[countries, totals], "{orders}", "r1 and r2 each have"],
    [pivot, "{revenue[USA]}", "names 3 rows"],
    [pivot, "{share(revenue[Canada, 2025])}", "several wholes"],
    [months, "{change(revenue[June], revenue[January])}", "Swap the two"],
    [nothing, "{sum(total)}", "no rows"],
    [awkward, "{profit[West]}", "is null"],
    [awkward, "{change(profit[North, East], profit[Core])}", "base is zero"],
    [awkward, "{change(profit[South [old]], profit[Core])}", "base is negative"],
    [awkward, "{share(profit[Core])}", "no shares"],
    [awkward, "{sum(avg_deal)}", "does not add up"],
    [awkward, "{average(avg_deal)}", "already holds averages"],
    [growth, "{sum(growth_pct)}", "does not add up"],
    [growth, "{sum(year)}", "not an amount"],
    [evidence("SELECT a.n, b.n FROM a, b", "n:n n:n", [[1, 2]]), "{n}", "two columns"],
    [evidence("SELECT 999 AS n FROM a", "n:n", [[999]]), "{n}", "typed into"],
  ])("refuses as invalid %#: $1", (cited, text, cause) => {
    expect(claim(text, cited)).toMatchObject({ code: "PLACEHOLDER_INVALID", message: expect.stringContaining(cause) });
  });

  it("refuses a change that went the other way than its verb", () => {
    expect(claim("Revenue rose {change(revenue[April], revenue[May])} in May.", months).ok).toBe(false);
  });
});

describe("a numeral in a claim", () => {
  it.each([
    [countries, "The USA made 523.06, or $523, from 91 orders in 8 countries."],
    [countries, "Die USA erzielten 523,06."],
    [months, "June 2025 brought 61.2k, and Q1 began on 1 January."],
    [growth, "Revenue fell 5.6% in 2025."],
    [formatted, "The margin was 27.5% and the wait 2 h 5 min."],
  ])("passes where a cell, a row count or a period holds it %#: $1", (cited, text) => {
    expect(claim(text, cited)).toEqual({ ok: true, value: text });
  });

  it.each([
    [countries, "The USA made 524."],
    [countries, "The USA made 523.07."],
    [countries, "The USA made 523k."],
    [countries, "The USA made ٥٢٤."],
    [countries, "The USA made 91\u200b91."],
    [months, "Revenue was $2025."],
    [evidence("SELECT 999 AS n FROM a", "n:n", [[999]]), "There are 999."],
  ])("is refused otherwise %#: $1", (cited, text) => {
    expect(claim(text, cited)).toMatchObject({ code: "FIGURE_NOT_IN_EVIDENCE" });
  });
});
