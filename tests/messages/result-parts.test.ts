import { expect, it } from "vitest";
import { resultParts, tableOf } from "../../src/messages/result-parts.ts";
import { renderForTerminal } from "../../src/platforms/terminal/render.ts";

const column = (name, type, cells, format = null) =>
  tableOf({ columns: [name], types: [type], rows: cells.map((cell) => [cell]), formats: [format] }).rows.flat();

it.each([
  ["revenue", "number", ["1523.06", "39.60", 7, null], ["1,523.06", "39.60", "7.00", "–"]],
  ["total", "number", ["12345678901234567890123456.1250000000"], ["12,345,678,901,234,567,890,123,456.13"]],
  ["rate", "number", [0.000123456, 0.5], ["0.000123", "0.5"]],
  ["year", "number", [2024, "2025"], ["2024", "2025"]],
  ["CustomerId", "number", [12345], ["12345"]],
  ["orders_per_year", "number", [12345], ["12,345"]],
  ["day", "timestamp", ["2025-03-30T00:00:00", null], ["2025-03-30", "–"]],
  ["hour", "timestamp", ["2025-03-30T00:00:00", "2025-03-30T02:00:00"], ["2025-03-30 00:00:00", "2025-03-30 02:00:00"]],
  ["zip", "string", ["01234"], ["01234"]],
])("formats a column called %s", (name, type, cells, texts) => {
  expect(column(name, type, cells)).toEqual(texts);
});

it.each([
  [{ style: "currency", currency: "EUR" }, "1234.5", "€1,234.50"],
  [{ style: "percent" }, 0.1234, "12.3%"],
  [{ style: "percent" }, 0.9996, "99.96%"],
  [null, "0.99996", "0.99996"],
  [{ style: "currency", currency: "USD" }, "0.004", "$0.004"],
  [{ style: "duration" }, 5_430, "1 h 31 min"],
])("follows the format %j", (format, cell, text) => {
  expect(column("value", "number", [cell], format)).toEqual([text]);
});

it("makes a headline only of one number", () => {
  const kindOf = (type, ...cells) =>
    resultParts({ columns: ["n"], types: [type], rows: cells.map((cell) => [cell]) })[0]?.kind;
  expect([
    kindOf("number", 5),
    kindOf("number", null),
    kindOf("string", "5"),
    kindOf("number", 5, 6),
    kindOf("number"),
  ]).toEqual(["headline", "table", "table", "table", undefined]);
});

it.each([
  ["2328.60", "Revenue came to $2,328.60.", true],
  ["2328.60", "Revenue came to 2,329.", true],
  [-5, "It fell by 5.", true],
  ["2328.60", "Revenue came to about 2.3k.", false],
  [25, "Revenue in 2025 was healthy.", false],
  [1, "Q1 went well.", false],
  [5, "It was 5.5 or 15.", false],
  [0.8, "It led for 1 year.", false],
])("leaves out the number %s only if the finding states it: %s", (cell, finding, isStated) => {
  const parts = resultParts({ columns: ["n"], types: ["number"], rows: [[cell]] }, finding);
  expect(parts.map(({ kind }) => kind)).toEqual(isStated ? [] : ["headline"]);
});

it("leaves out one row only if the finding states all of it", () => {
  const result = { columns: ["country", "n"], types: ["string", "number"], rows: [["USA", 91]] } as const;
  expect([resultParts(result, "USA led with 91."), resultParts(result, "USA led.")]).toMatchObject([
    [],
    [{ kind: "table" }],
  ]);
});

it("lines a terminal table up, and lets no escape sequence through", () => {
  const table = tableOf({
    columns: ["city", "n"],
    types: ["string", "number"],
    rows: [
      ["東京", 1200],
      ["\u001b[2J", 5],
    ],
  });
  expect(renderForTerminal({ summary: "", parts: [table] })).toBe(
    "City      N\n────  ─────\n東京  1,200\n\uFFFD[2J      5\n",
  );
});
