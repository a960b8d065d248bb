import { expect, it } from "vitest";
import { parseCases } from "../../src/eval/cases.ts";

it("reads lines as editors leave them, and passes over the keys of other tools", () => {
  const text =
    '\uFEFF{"question":" A? ","sql":"select 1","instructions":"Be brief.","db":"x"}\r\n\r\n{"id":7,"question":"B?","sql":" "}';
  expect(parseCases(text).value).toMatchObject([
    { line: 1, text: "A?\n\nBe brief.", gold: { sql: "select 1" } },
    { line: 3, id: 7, text: "B?", gold: null },
  ]);
});

it.each([
  ["", "It has no questions"],
  ["{", "Line 1 is not JSON"],
  ['[\n  {"question":"A?","sql":"select 1"}\n]', "It is one JSON list"],
  ["7", "Line 1 is not an object"],
  ['{"question":"A?","query":"select 1"}', 'Line 1 has no "sql"'],
  ['{"question":"A?","sql":1}', '"sql" must be text'],
  ['{"question":"A?","sql":["select 1",2]}', '"sql" must be text, a list of statements'],
  [JSON.stringify({ question: "A?", sql: Array(21).fill("select 1") }), "over 20 gold statements"],
  ['{"question":"A?","sql":"select 1","spec":{}}', 'both "sql" and "spec"'],
  ['{"question":"","sql":"select 1","instructions":"x"}', "The question is empty"],
  ['{"question":"A?","sql":"select 1","instruction":"x"}', 'Rename it to "instructions"'],
  [JSON.stringify({ question: "A?", sql: "select 1", instructions: "x".repeat(4_000) }), "the limit is 4,000"],
  ["x\n".repeat(12), "And 2 more lines."],
])("refuses bad input %#, naming the line and the cause", (text, message) => {
  expect(parseCases(text)).toMatchObject({ ok: false, message: expect.stringContaining(message) });
});
