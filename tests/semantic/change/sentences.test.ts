import { expect, it } from "vitest";
import { sentencesOf } from "../../../src/semantic/change/sentences.ts";
import { valueOf } from "../support/engines.ts";

const COLUMNS = ["dimension", "member", "before", "after", "change", "contribution", "rate", "mix"];
const HEADING = { measure: "Profit", before: "1–24 Nov 2025", after: "1–24 Dec 2025" };
const SQL = "SELECT 1 FROM t WHERE day >= '2025-11-01' AND day < '2025-12-25'";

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

it.each([
  [
    "names with digits",
    resultOf(sums(["Area 51", 500, 200], ["42", 90, 170], ["Top Shop", 30, 80], ["All others", 900, 910])),
  ],
  ["a first name with braces", resultOf(sums(["{a}, [b]", 500, 200], ["All others", 900, 900]))],
  [
    "a member that came, and one that went",
    resultOf(sums(["New", 0, 300], ["(no value)", 200, 0], ["All others", 50, 55])),
  ],
  ["losses", resultOf(sums(["East", -20, -300], ["All others", 10, 40]), { style: "currency", currency: "EUR" })],
  ["a total that stayed", resultOf(sums(["East", 100, 40], ["All others", 100, 160]))],
  [
    "durations",
    resultOf(sums(["East", 7_200, 90_000], ["West", 100, 4_000], ["All others", 45, 50]), { style: "duration" }),
  ],
  ["a broad change", resultOf(sums(["Overall", 100, 120]))],
  ["no change", resultOf(sums(["Overall", 100, 100]))],
  [
    "a rate with a new member",
    resultOf(
      [
        ["App", null, 0.5, null, 0.04, 0, 0.04],
        ["Web", 0.2, 0.1, -0.1, -0.02, -0.021, 0.001],
        ["All others", 0.1, 0.1, 0, 0.001, 0, 0.001],
        ["Overall", 0.12, 0.141, 0.021, 0.021, -0.021, 0.042],
      ],
      { style: "percent" },
    ),
  ],
])("passes the figure check with %s, and then reads as the plain text does", (_, result) => {
  const cited = [{ name: "r1", result, sql: SQL, dialect: "sqlite", written: "server" } as const];
  const checked = sentencesOf(result, HEADING, "claims").map((text) =>
    valueOf(checkClaim(text, { cited, question: "why?", today: "2025-12-25" }), text),
  );
  expect(checked).toEqual(sentencesOf(result, HEADING, "text"));
});
