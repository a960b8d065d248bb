import { expect, it } from "vitest";
import type { ResultSet } from "../../src/core/result-set.ts";
import { statementShape } from "../../src/facts/sql/statement-shape.ts";

const sqlWith = (total: string) =>
  `select zone, sum(x) as units from t group by zone union all select '${total}', sum(x) from t`;
const resultWith = (total: string): ResultSet => ({
  columns: ["zone", "units"],
  types: ["string", "number"],
  rows: [
    ["North", 1],
    ["South", 2],
    [total, 3],
  ],
});
const shapeOf = (sql: string, result: ResultSet) =>
  statementShape({ dialect: "postgres", sql, result, written: "model" }, "2026-01-15");

it.for(["Total", "Gesamt", "Total général", "Todos"])("knows a typed row called %s for a total", (total) => {
  expect(shapeOf(sqlWith(total), resultWith(total)).totals).toEqual([2]);
});

it("goes over the same rows again only where the shape could differ", () => {
  const [sql, result] = [sqlWith("Total"), resultWith("Total")];
  const shape = shapeOf(sql, result);
  expect(shapeOf(sql, { ...result, labels: ["Zone", "Units"], formats: [null, null] })).toBe(shape);
  expect(shapeOf(sql, { ...result, formats: [null, { style: "percent" }] }).columns[1].amount).toBe("average");
  expect(shapeOf("select * from t", result).totals).toEqual([]);
});
