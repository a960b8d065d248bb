import { expect, it } from "vitest";
import { findingsOf } from "../../src/agent/profile-findings.ts";
import { Writer } from "../../src/facts/writer.ts";

const TABLE = { reference: "visits", columns: [{ name: "note", type: "text" }], foreignKeys: [] };
const PROFILE = { columns: ["column", "sampled_rows", "nulls"], types: [], rows: [["note", 50_000, 49_000]] };

it.each([
  ["en", "visits.note is mostly null: in 49,000 of the first 50,000 rows."],
  ["de", "visits.note ist meist NULL: in 49.000 von den ersten 50.000 Zeilen."],
])("words what a profile finds in %s", (language, text) => {
  expect(findingsOf(TABLE, PROFILE, new Writer(language))).toEqual([
    { kind: "mostly-null", subject: "visits.note", text },
  ]);
});
