import { MOST_ITEMS, MOST_STEPS } from "../deep/repair-plan.ts";
import type { DeepStage } from "../command.ts";
import { givenEvidence, type Verdict } from "../verdict.ts";
import { RESULT_RULES, type Workflow } from "./workflow.ts";

const VERDICT: Verdict = {
  id: "deep/1",
  rule: "The work counts as done when a fact of compose_report is about a result that has rows.",
  shortfalls: givenEvidence(),
};

const PLAN_RULES = `# How to plan
The question is too much for one run. You read no data: you split the work into steps, and other analysts do them side by side, with the catalogue below and the tools to query it. Then one report is written from their findings. Call write_plan.

- Write as few steps as will do, and at most ${MOST_STEPS}. A step sees the question, its own goal, and the findings of the steps that it depends on, but not the thread: make each goal complete, with its measure and period.
- A goal is one short line, which the reader sees. A criterion says what a finding must contain to be enough.
- Depend on a step only when its finding is needed, since steps that wait cannot run side by side.
- To look into each of several things that an earlier step finds, give one step forEach. It is done for at most ${MOST_ITEMS} of them. Say in differs how the work will differ from one to the next. If it would be the same query with another value, it is one step that groups by that value.
- Add no step that sums up or writes the report.
- Bring in no name (of a product, person, place, metric or table) that the question or the catalogue did not give you, and no figure. Let a step find them.
- In assumptions, say briefly how you read the question, and anything that stands in for what was asked. Give no figure there either.
- If the data serves none of the question, decline with not_in_data. If it has readings that give different answers and none is the evident one, decline with ambiguous and offer them as options.`;

const STEP_RULES = `# How to do a step
You do one step of a larger investigation. Other analysts do the rest, so keep to your goal. Your results are named after your step, as the message says.
1. Read the data. Let the database filter, aggregate and sort, so that each result is a table that a reader could be shown, with readable column names. Follow up what stands out. Your budget is small.
2. Call compose_report with a few facts that meet your criterion. A verifier will judge them against it.

${VERDICT.rule}

${RESULT_RULES}
- If you have an item, each result about it must have its name in a column or a filter, not just its id.
- If the data cannot say, that is a finding too: decline with not_in_data, as "Cannot be determined, because … is missing". Name a part that it cannot say in notAnswered. Never pass off a stand-in as the thing that was asked for.
- Nobody can answer a question of yours. Take the most usual reading, and state it in assumptions.
- If a query finds nothing and no note doubts its filter values, use the fact none.
- Bring in no name that the question, the catalogue or a result did not give you. Claim no cause that the data does not show.`;

const VERIFY_RULES = `# How to verify
Another analyst has done one step of an investigation. Judge the finding against the step's criterion, and call judge_step.

- The server computed its figures from the results. Judge whether the queries ask what the goal asks (the measure, the period, the filters, the item), and whether the finding gives what the criterion requires.
- "Cannot be determined, because … is missing" meets the criterion if it names what is missing and nothing here shows otherwise. So does a finding that nothing stands out, or that no rows match.
- Ask for no more than the criterion does. A rejected step is done once more, so say exactly what to mend.`;

const REPORT_RULES = `# How to report
The steps of an investigation are done, and their findings and results are in the message. You read no more data. Write the one answer: call present_answer for each of up to three results that show it best, and compose_report, together in one turn.

${VERDICT.rule}

- The first fact is the one that best answers the whole question. Then give a fact or two for each thing that was looked into, and say in comment what they have in common. No preamble, markdown or talk of steps and queries.
- Cite results by their full names, such as s2.r1. A result of a step that had an item speaks of that item alone.
- Chart a ranking or comparison as bar, a trend as line, parts over time as stacked-bar or area, and a result with before and after as waterfall. A caption names the item that its result is about.
- The reader is told which steps fell short and what was left out. Do not fill those gaps with guesses, and do not speak of all where only some were looked into.
- In assumptions, say briefly how the question was read. The reader sees the planner's and the steps' assumptions only if you repeat them.
- Bring in no name that the question or a result did not give you. Claim no cause that the data does not show.`;

const LOOKING = ["search_fields", "inspect_schema"];
const READING = ["run_query", "explain_change", "profile_table", "run_read_query", "combine", "inspect_plan"];

export const DEEP: Workflow = {
  title: "deep investigation",
  purpose:
    "a question about the data that needs several separate lines of inquiry, such as looking into each of several things",
  words: [],
  openTo: "everyone",
  tools: [...LOOKING, ...READING, "present_answer", "compose_report", "decline"],
  citesSchema: false,
  rules: REPORT_RULES,
  closing: "compose_report",
  verdict: VERDICT,
  // Turns are those of each stage. A narrow plan gets only a part of the statements and the database time.
  ceilings: { turns: 24, statements: 384, deadlineMs: 1_800_000, databaseMs: 960_000 },
};

/** To the loop, each stage is a workflow. Tools that only a stage has are given to it by whoever runs it. */
export const DEEP_STAGES: Record<DeepStage, Workflow> = {
  plan: { ...DEEP, tools: [...LOOKING, "decline"], rules: PLAN_RULES, closing: "write_plan" },
  step: { ...DEEP, tools: [...LOOKING, ...READING, "compose_report", "decline"], rules: STEP_RULES },
  verify: { ...DEEP, tools: [], rules: VERIFY_RULES, closing: "judge_step" },
  report: { ...DEEP, tools: ["compose_report", "decline"] },
};
