import { describe, expect, it } from "vitest";
import { reportNow } from "../../../src/agent/limit-words.ts";
import { foldRun } from "../../../src/agent/run-state.ts";
import { AGENT_TOOLS, toolsFor } from "../../../src/agent/tools/index.ts";
import { definitionOf } from "../../../src/agent/tools/tool.ts";
import { SHORTFALLS } from "../../../src/agent/verdict.ts";
import { WORKFLOW_NAMES, WORKFLOWS } from "../../../src/agent/workflows.ts";
import { readLeadingWords } from "../../../src/runs/admission/leading-words.ts";

const TOOL_NAMES = [...new Set(AGENT_TOOLS.map(({ name }) => name))];
const toolsIn = (text: string) => TOOL_NAMES.filter((name) => new RegExp(`\\b${name}\\b`).test(text));

const read = (kind: string, rest = {}) => ({ kind: "read", read: { name: kind, kind, rowCount: 1, ...rest } });
const recommended = (change: string) => ({ kind: "recommended", recommendation: { change, statement: "select 2" } });

/** Whatever each tool can leave on the record. */
const EFFECTS = {
  run_read_query: [read("sql"), read("sql", { name: "empty", rowCount: 0 })],
  profile_table: [read("profile")],
  inspect_plan: [read("plan")],
  compare_plans: [read("comparison", { dialect: "postgres", after: "select 1" })],
  inspect_operations: [read("reading", { rowCount: 0 })],
  recommend_change: [recommended("index"), recommended("rewrite")],
  present_answer: [{ kind: "presented", presentation: { result: "sql" } }],
  draft_statement: [{ kind: "drafted", draft: { sql: "select 1" } }],
};

const subsetsOf = (items: unknown[]) =>
  items.reduce((sets, item) => sets.flatMap((set) => [set, [...set, item]]), [[]]);

/** The verdicts on every record that these tools can make, with a claim on each result in turn, or with none. */
function verdictsWith({ verdict, citesSchema }, tools: readonly string[]): string[] {
  const given = [read("spec", { name: "earlier" }), ...(citesSchema ? [read("schema")] : [])];
  return subsetsOf(tools.flatMap((tool) => EFFECTS[tool] ?? [])).flatMap((made) => {
    const effects = [...given, ...made];
    const claimLists = [[], ...effects.flatMap(({ read }) => (read ? [[{ evidence: [read.name] }]] : []))];
    return claimLists.flatMap((claims) => {
      const all = [...effects, { kind: "reported", report: { claims } }];
      const shortfalls = verdict.shortfalls(foldRun(all.map((effect) => ({ type: "tool-replied", effect }))));
      return shortfalls.length > 0 ? shortfalls : ["answered"];
    });
  });
}

describe.each(WORKFLOW_NAMES)("%s", (name) => {
  const workflow = WORKFLOWS[name];
  const { verdict, rules, ceilings } = workflow;
  const tools = toolsFor(workflow, { sqlAllowed: true, semantics: {} });
  const outcomes = new Set(verdictsWith(workflow, workflow.tools));

  it("is offered exactly the tools that it lists, each with a valid example", () => {
    expect(tools.map((tool) => tool.name).toSorted()).toEqual(workflow.tools.toSorted());
    for (const tool of tools) expect(tool.input.safeParse(tool.example).error, tool.name).toBeUndefined();
  });

  it("names no tool that it lacks, in its rules, descriptions, warnings or remedies", () => {
    const told = [
      rules,
      // A kind of fact has the name of the tool whose results it states.
      ...tools.map((tool) => JSON.stringify(definitionOf(tool)).replace(',"forecast"', "")),
      reportNow("turns", { workflow: name, ceilings }),
      ...[...outcomes].map((outcome) => SHORTFALLS[outcome]?.remedy?.text),
    ];
    expect(workflow.tools).toEqual(expect.arrayContaining(toolsIn(told.join(" "))));
  });

  it("states its versioned verdict in its rules", () => {
    expect(verdict.id).toMatch(new RegExp(`^${name}/\\d+$`));
    expect(rules).toContain(verdict.rule);
    expect(rules.includes('"schema"')).toBe(workflow.citesSchema);
  });

  it("can be met with its tools, and can be missed", () => {
    expect([...outcomes]).toEqual(expect.arrayContaining(["answered", "no-report"]));
  });

  it("names in its rule each tool without which it cannot be met", () => {
    const without = (tool: string) => workflow.tools.filter((other) => other !== tool);
    const needed = workflow.tools.filter((tool) => !verdictsWith(workflow, without(tool)).includes("answered"));
    expect(toolsIn(verdict.rule)).toEqual(expect.arrayContaining(needed.filter((tool) => tool !== "run_read_query")));
  });

  it("may run statements exactly if it has a tool that does", () => {
    expect(ceilings.statements > 0).toBe(tools.some(({ reads }) => reads));
  });

  it("is chosen by its name and by each of its words", () => {
    for (const word of [name, ...workflow.words]) {
      expect(readLeadingWords(`${word.toUpperCase()}: Why?`)).toMatchObject({ workflow: name, text: "Why?" });
    }
  });
});

it("has a workflow for every shortfall and every tool", () => {
  const workflows = Object.values(WORKFLOWS);
  const outcomes = new Set(workflows.flatMap((workflow) => verdictsWith(workflow, workflow.tools)));
  expect(outcomes).toEqual(new Set(["answered", ...Object.keys(SHORTFALLS)]));
  expect(new Set(workflows.flatMap(({ tools }) => tools))).toEqual(new Set(TOOL_NAMES));
});
