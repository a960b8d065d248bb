import { expect, it } from "vitest";
import { lostLastDays } from "../../src/agent/filter-doubts.ts";

const columns = [
  { name: "placed_at", type: "timestamp with time zone" },
  { name: "due_on", type: "date" },
];
const CATALOGUE = { dialect: "postgres", tables: [{ name: "orders", columns }] };
const doubtsAbout = (where: string) => lostLastDays(CATALOGUE, `select count(*) from orders o where ${where}`);

it.each([
  "placed_at between '2025-01-01' and '2025-01-31' and status = 'paid'",
  "o.placed_at >= '2025-01-01' and o.placed_at <= date '2025-01-31'",
  "placed_at = '2025-01-31'",
])("warns that %s loses its last day", (where) => {
  expect(doubtsAbout(where)).toEqual([
    {
      warning: "The query stops at the start of 31 Jan 2025, so rows from later on that day are left out.",
      advice: "placed_at has a time of day. To take in the whole day, end with < '2025-02-01'.",
    },
  ]);
});

it.each([
  "due_on between '2025-01-01' and '2025-01-31'",
  "placed_at::date between '2025-01-01' and '2025-01-31'",
  "date(placed_at) = '2025-01-31'",
  "placed_at <= '2025-01-31 23:59:59'",
  "placed_at < '2025-02-01'",
])("has nothing against %s", (where) => {
  expect(doubtsAbout(where)).toEqual([]);
});
