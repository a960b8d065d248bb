import type { Cell, ColumnType, ValueFormat } from "../../src/core/result-set.ts";
import { expandClaim } from "../../src/facts/claims/expand-claim.ts";
import { spellingsOf } from "../../src/facts/spellings.ts";
import { statementShape } from "../../src/facts/sql/statement-shape.ts";
import type { Statement } from "../../src/facts/sql/statement.ts";

const TYPES: Record<string, ColumnType> = { s: "string", n: "number", d: "date", t: "timestamp", b: "boolean" };

/** `columns` is written `country:s revenue:n`. */
export function evidence(
  sql: string,
  columns: string,
  rows: Cell[][],
  more: Partial<Statement> & { formats?: (ValueFormat | null)[] } = {},
): Statement {
  const parts = columns.split(" ").map((column) => column.split(":"));
  const { formats, ...rest } = more;
  const result = {
    columns: parts.map(([name]) => name),
    types: parts.map(([, type]) => TYPES[type]),
    rows,
    ...(formats && { formats }),
  };
  return { dialect: "postgres", written: "model", sql, result, ...rest };
}

const TODAY = "2026-01-15";

export function claim(text: string, cited: Statement | Statement[]) {
  const named = [cited].flat().map((each, index) => ({
    name: `r${index + 1}`,
    result: each.result,
    shape: statementShape(each, TODAY),
    today: TODAY,
  }));
  return expandClaim(text, named, { names: named.flatMap((each) => spellingsOf(each, "en")), values: [] });
}

const BY_COUNTRY = `SELECT billing_country AS country, SUM(total) AS revenue, COUNT(*) AS orders FROM invoice
  GROUP BY 1 ORDER BY revenue DESC`;

export const countries = evidence(BY_COUNTRY, "country:s revenue:n orders:n", [
  ["USA", "523.06", 91],
  ["Canada", "303.96", 56],
  ["France", "195.10", 35],
  ["Brazil", "190.10", 35],
  ["Germany", "156.48", 28],
  ["United Kingdom", "112.86", 21],
  ["Czech Republic", "90.24", 14],
  ["Portugal", "77.24", 16],
]);

export const topCountries = {
  ...countries,
  sql: `${BY_COUNTRY} LIMIT 5`,
  result: { ...countries.result, rows: countries.result.rows.slice(0, 5) },
};

export const totals = evidence(
  "SELECT SUM(total) AS total_revenue, COUNT(*) AS orders, COUNT(DISTINCT customer_id) AS customers, AVG(total) AS avg_order_value FROM invoice",
  "total_revenue:n orders:n customers:n avg_order_value:n",
  [["2328.60", 412, 59, "5.6519417475728155"]],
);

export const months = evidence(
  `SELECT date_trunc('month', invoice_date)::date AS month, SUM(total) AS revenue, COUNT(*) AS orders FROM invoice
   WHERE invoice_date >= '2025-01-01' AND invoice_date < '2025-07-01' GROUP BY 1 ORDER BY 1`,
  "month:d revenue:n orders:n",
  [
    ["2025-01-01", "41200.50", 310],
    ["2025-02-01", "38950.00", 288],
    ["2025-03-01", "47310.25", 352],
    ["2025-04-01", "52880.75", 401],
    ["2025-05-01", "49105.10", 377],
    ["2025-06-01", "61240.00", 455],
  ],
);

export const growth = evidence(
  `WITH y AS (SELECT extract(year FROM invoice_date)::int AS year, SUM(total) AS revenue FROM invoice GROUP BY 1)
   SELECT year, revenue, ROUND(100.0 * (revenue - lag(revenue) OVER (ORDER BY year)) / lag(revenue) OVER (ORDER BY year), 1) AS growth_pct FROM y`,
  "year:n revenue:n growth_pct:n",
  [
    [2021, "449.46", null],
    [2022, "481.45", "7.1"],
    [2023, "469.58", "-2.5"],
    [2024, "477.53", "1.7"],
    [2025, "450.58", "-5.6"],
  ],
);

export const customers = evidence(
  `SELECT c.customer_id, c.first_name, c.last_name, c.country, SUM(i.total) AS total_spent, COUNT(*) AS invoices
   FROM customer c JOIN invoice i USING (customer_id) GROUP BY 1, 2, 3, 4 ORDER BY total_spent DESC LIMIT 5`,
  "customer_id:n first_name:s last_name:s country:s total_spent:n invoices:n",
  [
    [6, "Helena", "Holý", "Czech Republic", "49.62", 7],
    [26, "Richard", "Cunningham", "USA", "47.62", 7],
    [57, "Luis", "Rojas", "Chile", "46.62", 8],
    [45, "Ladislav", "Kovács", "Hungary", "45.62", 7],
    [46, "Hugh", "O'Reilly", "Ireland", "45.62", 6],
  ],
);

export const pivot = evidence(
  "SELECT country, extract(year FROM invoice_date)::int AS year, SUM(total) AS revenue FROM invoice GROUP BY 1, 2 ORDER BY 1, 2",
  "country:s year:n revenue:n",
  [
    ["Canada", 2023, "55.44"],
    ["Canada", 2024, "42.57"],
    ["Canada", 2025, "72.27"],
    ["France", 2023, "61.38"],
    ["France", 2024, "36.66"],
    ["France", 2025, "40.59"],
    ["USA", 2023, "103.01"],
    ["USA", 2024, "127.98"],
    ["USA", 2025, "65.14"],
  ],
);

export const nothing = evidence(
  "SELECT invoice_id, total FROM invoice WHERE total > 500 AND billing_country = 'Japan'",
  "invoice_id:n total:n",
  [],
);
