import { expect, it } from "vitest";
import { checkChart } from "../../charts/check-chart.ts";
import { layOut } from "../../charts/draw/lay-out.ts";
import type { ResultSet } from "../../src/core/result-set.ts";

const RESULT: ResultSet = {
  columns: ["month", "rev"],
  labels: ["Monat", "Umsatz"],
  types: ["date", "number"],
  formats: [
    { style: "period", grain: "month" },
    { style: "currency", currency: "EUR" },
  ],
  rows: [
    ["2025-03-01", 2_500_000],
    ["2025-04-01", 1_250_000],
    ["2025-05-01", 500_000],
  ],
  unfinished: [{ column: 0, cell: "2025-05-01", label: "May 2025", cause: "clock" }],
};

function textsIn(language: string): string {
  const chart = checkChart({ type: "bar", x: "month", y: ["rev"], caption: "Verlauf" }, RESULT, language);
  const { items } = layOut(chart.value, 1_200);
  return items
    .flatMap((item) => (item.kind === "text" ? item.text : []))
    .join(" ")
    .replace(/\s/g, " ");
}

it.each([
  ["de", ["Umsatz nach Monat", "Mär", "1,25 Mio. €", "Unvollständig: Mai 2025."]],
  ["en", ["Umsatz by monat", "Mar", "€1.25M", "Unfinished: May 2025."]],
  ["ja", ["Umsatz · Monat", "3月", "€125万"]],
])("draws labels, numbers, dates and notes in %s", (language, texts) => {
  for (const text of texts) expect(textsIn(language)).toContain(text);
});

it.each([
  ["Order Date", "Revenue by order date"],
  ["Day in Germany", "Revenue by day in Germany"],
])("writes the column %j as it reads in a sentence", (x, subtitle) => {
  const result = { ...RESULT, columns: [x, "Revenue"], labels: undefined };
  expect(checkChart({ type: "bar", x, y: ["Revenue"], caption: "Sales" }, result).value.subtitle).toBe(subtitle);
});
