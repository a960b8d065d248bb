import { expect, it } from "vitest";
import { stateFact } from "../../src/facts/state-fact.ts";
import { Writer } from "../../src/facts/writer.ts";

const COLUMNS = ["dimension", "member", "before", "after", "change", "contribution", "rate", "mix"];
const CHANGE = {
  measure: "Profit",
  before: { from: "2025-11-01T00:00:00", to: "2025-11-25T00:00:00" },
  after: { from: "2025-12-01T00:00:00", to: "2025-12-25T00:00:00" },
};

function stated(fact, result, language = "en") {
  const columns = result.columns.map((_, at) => ({ role: ["detail", "label"][at] ?? "measure" }));
  const shape = { columns, filters: [], period: null, cut: null, grouped: true, change: CHANGE };
  return stateFact(fact, { name: "r1", result, shape, today: "2025-12-25" }, new Writer(language));
}
const said = (result, language = "en") =>
  ["change", "explanation"].map((kind) => stated({ kind }, result, language).value).join(" ");

function resultOf(rows, format = null) {
  const columns = COLUMNS.slice(0, rows[0].length + 1);
  return {
    columns,
    types: columns.map((_, at) => (at < 2 ? "string" : "number")),
    formats: columns.map((_, at) => (at < 2 ? null : format)),
    rows: rows.map((row) => ["Store", ...row]),
  };
}
const sums = (...rows) => rows.map(([member, before, after]) => [member, before, after, after - before]);

const BETWEEN = "Between 1–24 Nov 2025 and 1–24 Dec 2025, profit";

it.each([
  [
    resultOf(sums(["{a}, [b]", 500, 200], ["42", 0, 170], ["All others", 500, 500])),
    "fell 13%, from 1,000 to 870. By store, {a}, [b] stands out: it fell 60%, from 500 to 200. 42 went from 0 to 170. All others together stayed at 500.",
  ],
  [
    resultOf(sums(["East", -20, -300], ["All others", 10, 400])),
    "went from -10 to 100. By store, East is the exception: it went from -20 to -300. All others together rose 3,900%, from 10 to 400.",
  ],
  [
    resultOf(sums(["Overall", 100, 120])),
    "rose 20%, from 100 to 120. The change is not evenly spread by store, but it rests on too few rows to rule out chance.",
  ],
  [
    resultOf(
      [
        ["App", null, 0.5, null, 0.04, 0, 0.04],
        ["All others", 0.12, 0.1, -0.02, -0.019, -0.021, 0.002],
        ["Overall", 0.12, 0.141, 0.021, 0.021, -0.021, 0.042],
      ],
      { style: "percent" },
    ),
    "rose 2.1 percentage points, from 12% to 14.1%. By store, App stands out: its weight in the mix changed, and it went from nothing to 50%. All others together fell 2 percentage points, from 12% to 10%. Of the whole change, the rate effect (within groups) is -2.1 percentage points, and the mix effect (between them) is 4.2 percentage points.",
  ],
])("says how the whole moved, and where (%#)", (result, text) => {
  expect(said(result)).toBe(`${BETWEEN} ${text}`);
});

const FALL = resultOf(sums(["East", 1_500, 200], ["All others", 500, 500]));

it("corrects a question that assumed the other direction, and no other", () => {
  expect(stated({ kind: "change", test: ">" }, FALL).value).toMatch(/^It went the other way\. Between/);
  expect(stated({ kind: "change", test: "<" }, FALL).value).toMatch(/^Between/);
});

it("does not rank the few members that stand out as if they were all", () => {
  expect(stated({ kind: "rank", column: "after" }, FALL)).toMatchObject({ code: "FACT_MEANINGLESS" });
});

it.each([
  ["de", /Rückgang um 65\s%, von 2\.000 auf 700\. Nach Store fällt East auf/],
  ["fr", /en baisse de 65\s%, de 2\s000 à 700\. Par Store, East se distingue/],
  ["es", /una bajada de 65\s%, de 2000 a 700\. Por Store, East destaca/],
  ["pt", /uma queda de 65%, de 2\.000 para 700\. Por Store, East se destaca/],
  ["ja", /2,000 → 700 ▼ 65% Store = East: 1,500 → 200 ▼/],
])("is worded in %s", (language, text) => {
  expect(said(FALL, language)).toMatch(text);
});
