import { describe, expect, it } from "vitest";
import type { RunEvent } from "../../src/agent/events.ts";
import { isPassageOf } from "../../src/agent/tools/quotes.ts";
import { mcpServers } from "../../src/config/mcp-servers.ts";
import { consentReason } from "../../src/external/consent-rule.ts";
import { formOf, readForm } from "../../src/external/form.ts";
import { besideTable, resultOf } from "../../src/external/result-table.ts";
import { shownWhole } from "../../src/kinds/tools/make-call.ts";
import { PROMPT_LIMITS } from "../../src/kinds/tools/prompts.ts";
import { wasBriefedWithRows } from "../../src/kinds/tools/seen-rows.ts";
import { promptMessage } from "../../src/messages/prompt-message.ts";
import { render as forSlack } from "../../src/platforms/slack/render.ts";
import { render as forTeams } from "../../src/platforms/teams/render.ts";

const HARMLESS = { destructiveHint: false, idempotentHint: true, openWorldHint: false };

describe("whether a call asks for consent", () => {
  it.for([
    ["no hints", undefined, {}, false, "changes"],
    ["read-only", { readOnlyHint: true }, {}, false, null],
    ["harmless", HARMLESS, {}, false, null],
    ["maybe destructive", { ...HARMLESS, destructiveHint: undefined }, {}, false, "changes"],
    ["maybe not idempotent", { ...HARMLESS, idempotentHint: undefined }, {}, false, "changes"],
    ["maybe open-world", { ...HARMLESS, openWorldHint: undefined }, {}, false, "changes"],
    ["read-only, after rows", { readOnlyHint: true }, {}, true, "data"],
    ["trusted, after rows", { readOnlyHint: true }, { trusted: ["t"] }, true, null],
    ["trusted, but writing", {}, { trusted: ["t"] }, false, "changes"],
    ["trusted and confirmed", { readOnlyHint: true }, { trusted: ["t"], confirm: ["t"] }, false, "confirm"],
  ] as const)("%s", ([, annotations, lists, hasSeenRows, reason]) => {
    expect(consentReason({ confirm: [], trusted: [], ...lists }, { name: "t", annotations }, hasSeenRows)).toBe(reason);
  });
});

it("shows arguments with nothing hidden in them, as JSON that means the same", () => {
  const input = { title: "a\u202eb\u200bc\u{e0041}\u00a0\u3164\n", name: "Zoë 東京" };
  expect(shownWhole(input)).toBe(String.raw`{
  "title": "a\u202eb\u200bc\udb40\udc41\u00a0\u3164\n",
  "name": "Zoë 東京"
}`);
  expect(JSON.parse(shownWhole(input))).toEqual(input);
});

it.for(["x", '"', "\n"])("has room for the longest arguments of %j in every form of message", (character) => {
  const call = {
    server: "s".repeat(25),
    tool: "t".repeat(30),
    arguments: "END".padStart(PROMPT_LIMITS.arguments, character),
  };
  const prompt = { about: "consent", reason: "data", number: 1, until: "2026-01-01", call };
  const message = promptMessage(prompt, "run_0123456789abcdef", { asker: { id: "U1" }, timeZone: "UTC" });
  const rendered = [
    ...["rich", "classic", "simple"].map((form) => forSlack(message, form)),
    ...["rich", "simple"].map((form) => forTeams(message, form)),
  ];
  for (const each of rendered) expect(JSON.stringify(each)).toMatch(/^(?!.*Shortened).*END.*Approve/);
});

it.for([
  ["down for 14", "was down for 14 minutes", true],
  ["down for 1", "was down for 14 minutes", false],
  ["12", "fell by -12", false],
  ["200 users", "1,200 users", false],
  ["rose 3", "rose 3.5", false],
  ["safe", "unsafe, then safe.", true],
  ["able", "unable", false],
] as const)("takes %j from %j as a quote: %s", ([passage, whole, expected]) => {
  expect(isPassageOf(passage, whole)).toBe(expected);
});

it.for([
  [
    "a list",
    [{ a: 1, b: { c: "2025-01-02" } }, { a: null }],
    ["a", "b.c"],
    ["number", "date"],
    [
      [1, "2025-01-02"],
      [null, null],
    ],
  ],
  ["the longest list", { few: [{ x: 1 }], many: [{ y: 1 }, { y: "two" }] }, ["y"], ["string"], [["1"], ["two"]]],
  ["a record", { id: 7, labels: [] }, ["id", "labels"], ["number", "string"], [[7, "[]"]]],
  ["an id with too many digits", [{ id: 2 ** 60 }], ["id"], ["string"], [["about 1152921504606847000"]]],
  ["an empty list", { issues: [] }, ["item"], ["string"], []],
  ["prose", "Done.", [], [], []],
  ["too many rows to keep whole", Array.from({ length: 5_001 }, () => ({ a: 1 })), [], [], []],
] as const)("reads the table of %s", ([, json, columns, types, rows]) => {
  expect(resultOf({ content: [{ type: "text", text: JSON.stringify(json) }] })).toMatchObject({ columns, types, rows });
});

describe("a server's request for input", () => {
  const server = { address: { url: "https://tracker.example/mcp", headers: {} } };
  it.for([
    ["https://tracker.example/link?a=1", true],
    ["https://tracker.example.evil.example/", false],
    ["https://tracker.example:8443/", false],
    ["http://tracker.example/", false],
    ["https://bank.example@tracker.example/", false],
    ["blob:https://tracker.example/1", false],
  ] as const)("links to %s: %s", ([url, ok]) => {
    expect(formOf({ mode: "url", message: "Go", url, elicitationId: "1" }, server).ok).toBe(ok);
  });

  it.for([
    [{ type: "number" }, "-1.5", -1.5],
    [{ type: "number" }, "1,500", null],
    [{ type: "integer", maximum: 5 }, "6", null],
    [{ type: "string", format: "date" }, "2026-02-30", null],
    [{ type: "string", format: "email" }, " a@example.com ", "a@example.com"],
    [{ type: "string", oneOf: [{ const: "a", title: "A" }] }, "1", null],
    [{ type: "boolean" }, "0,1", null],
    [{ type: "boolean" }, "1", false],
  ] as const)("reads %j from %j", ([schema, typed, value]) => {
    const read = readForm({ message: "", fields: [{ name: "f", required: true, schema }] }, { form0: typed });
    expect(read.ok ? read.value.f : null).toBe(value);
  });
});

it.for([
  [{ tools: ["a"] }, "url"],
  [{ url: "https://a.example" }, "tools"],
  [{ url: "https://a.example", tools: ["create"], confirm: ["craete"] }, "confirm"],
  [{ url: "https://a.example", tools: ["a.b", "a_b"] }, "tools"],
  [{ url: "https://a.example", tools: ["a".repeat(60)] }, "tools"],
  [{ command: "server", tools: ["a"], headers: { a: "b" } }, "headers"],
] as const)("refuses the server %j at its key %s", ([written, key]) => {
  expect(mcpServers("/").safeParse({ tracker: written }).error?.issues).toMatchObject([{ path: ["tracker", key] }]);
});

it.each([
  [{ total: 250, issues: [{ id: 1 }, { id: 2 }] }, '{"total":250,"issues":"2 items"}'],
  [{ id: 1, labels: [] }, null],
  [[{ id: 1 }], null],
])("tells what stands beside the table in %j", (json, beside) => {
  expect(besideTable({ content: [{ type: "text", text: JSON.stringify(json) }] })).toBe(beside);
});

it("counts a dimension's listed values as rows where a policy covers them", () => {
  const opening = '<data kind="values">\nClient: Acme\n</data>';
  const briefed = (content) => ({ events: [{ type: "briefed", speaker: { kind: "model" }, content } as RunEvent] });
  const seen = [{ opening }, { opening, coveredValues: ["Acme"] }].map((each) => wasBriefedWithRows(briefed(each)));
  expect(seen).toEqual([false, true]);
});
