import type { Cell } from "../../core/result-set.ts";
import { wallTimeOf } from "../../core/wall-time.ts";
import type { Engine } from "../../engines/engine.ts";
import { literal } from "../../engines/sql-writer.ts";
import type { SemanticModel } from "../model/model.ts";
import { parseSemanticModel } from "../model/parse-model.ts";

export const NOW = new Date("2025-04-16T10:00:00Z");

/** In UTC: a leap day, New Year in Berlin, a Sunday, and either side of the change of Berlin's clocks. */
const SALES = [
  [1, 1, "2024-02-29 12:00:00", "north", 10.1],
  [2, 1, "2024-12-31 23:30:00", "north", 0.2],
  [3, 2, "2025-01-05 12:00:00", "south", 5],
  [4, 2, "2025-03-30 00:30:00", "south", 20],
  [5, null, "2025-03-30 01:30:00", null, 0.1],
  [6, 2, null, "SÜD_%", null],
];
const BUYERS = [
  [1, "ann"],
  [2, "bo"],
  [3, "cy"],
];

export function timeLiteral({ sql }: Engine, text: Cell, type: "date" | "timestamp"): string {
  if (text === null) return "NULL";
  const zones = { timeZone: "UTC", sourceTimeZone: "UTC", now: wallTimeOf(NOW.getTime(), "UTC"), define: () => "" };
  return sql.local({ sql: literal(sql, text), physical: null, type }, zones, { from: null, to: null });
}

export function decimalLiteral({ sql, types: { decimal = "DECIMAL(38, 9)" } }: Engine, digits: Cell): string {
  if (digits === null) return "NULL";
  return decimal === null ? String(digits) : `CAST(${sql.quoteText(String(digits))} AS ${decimal})`;
}

/** A model whose tables are the rows above, so that it needs nothing of the database and writes nothing to it. */
export function literalModel(engine: Engine): SemanticModel {
  const plain = (cell: Cell) => literal(engine.sql, cell);
  const select = (rows: readonly Cell[][], columns: Record<string, (cell: Cell) => string>) =>
    rows
      .map((row) => Object.entries(columns).map(([name, write], at) => `${write(row[at] ?? null)} AS ${name}`))
      .map((cells) => `SELECT ${cells.join(", ")}`)
      .join(" UNION ALL ");
  const amount = (agg: string, more = {}) => ({ agg, sql: "amount", ...more });

  const sales = {
    sql: select(SALES, {
      id: plain,
      buyer_id: plain,
      sold_at: (cell) => timeLiteral(engine, cell, "timestamp"),
      region: plain,
      amount: (cell) => decimalLiteral(engine, cell),
    }),
    key: ["id"],
    time: "Sold",
    dimensions: { Sold: { sql: "sold_at", type: "timestamp" }, Region: { sql: "region" } },
    measures: {
      Sales: { agg: "count" },
      Large: { agg: "count", where: "amount > 1" },
      Regions: { agg: "count_distinct", sql: "region" },
      Amount: amount("sum"),
      Least: amount("min"),
      Mean: { agg: "avg", sql: "id" },
      Median: amount("median"),
      High: amount("percentile", { percentile: 0.9 }),
      Closing: amount("sum", { balance: "closing" }),
      Lifetime: amount("sum", { accumulate: "all_time" }),
      Quarterly: amount("sum", { accumulate: "3 months" }),
      Rate: { formula: "[Large] / [Sales] / 7" },
      Rounded: { formula: "round(([Sales] - 1) / 2, 0)" },
      Undefined: { formula: "[Sales] / ([Large] - 3)" },
      Returns: { conversion: { from: "Sales", to: "Sales", by: "buyer_id", within: "90 days" } },
    },
  };
  const buyers = {
    sql: select(BUYERS, { id: plain, buyer: plain }),
    key: ["id"],
    dimensions: { Buyer: { sql: "buyer" } },
    measures: { Buyers: { agg: "count" } },
  };
  const file = { tables: { sales, buyers }, joins: [{ from: "sales.buyer_id", to: "buyers.id" }] };
  const model = parseSemanticModel(JSON.stringify(file), "literal rows");
  if (!model.ok) throw new Error(model.message);
  return model.value;
}
