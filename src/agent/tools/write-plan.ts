import { z } from "zod";
import { describeModel } from "../../semantic/catalogue/describe-model.ts";
import type { PlannedStep } from "../deep/events.ts";
import { asksFor } from "../deep/map-rows.ts";
import { MOST_ITEMS, MOST_STEPS, repairPlan } from "../deep/repair-plan.ts";
import { unknownNamesFinder } from "../deep/unknown-names.ts";
import { eventsOf, since } from "../run-state.ts";
import type { AgentContext } from "../context.ts";
import { checkText } from "./model-text.ts";
import { defineTool, done, refusedOverData } from "./tool.ts";

const PLAN_INVALID = "PLAN_INVALID";

const text = (longest: number) => z.string().trim().min(1).max(longest);

const step = z.strictObject({
  id: text(40).describe("s1, s2, …"),
  goal: text(400).describe("What to find out, in one short line."),
  criterion: text(600).describe("What a finding must contain to be enough."),
  dependsOn: z.array(text(40)).max(24).optional().describe("The steps whose findings it needs."),
  forEach: z
    .strictObject({
      step: text(40).describe("The step that finds the items."),
      column: text(80).describe("The column that holds them. That step is told to name it so."),
      differs: z.string().trim().max(400).optional().describe("Required: how the work differs between the items."),
      most: z.number().int().min(1).optional().describe(`How many items at most, up to ${MOST_ITEMS}.`),
    })
    .optional(),
});

const WHOLE_QUESTION: PlannedStep = {
  id: "s1",
  goal: "Answer the question",
  criterion: "The finding answers the question as it was asked.",
  dependsOn: [],
};

export const writePlan = defineTool({
  name: "write_plan",
  description: `Sets the investigation going, in at most ${MOST_STEPS} steps. Dependencies must name other steps, and form no cycle.`,
  // A plan that is somewhat too long is repaired, like any other fault in it.
  input: z.strictObject({
    steps: z
      .array(step)
      .min(1)
      .max(3 * MOST_STEPS),
    assumptions: z.array(text(500)).max(8).optional().describe("How you read the question, in short plain lines."),
  }),
  example: {
    steps: [
      { id: "s1", goal: "Find the regions whose revenue fell most last quarter", criterion: "Ranks them by the fall." },
      {
        id: "s2",
        goal: "Find where the region lost its revenue",
        criterion: "Names the products or customers behind most of the fall, or says that it was spread evenly.",
        forEach: {
          step: "s1",
          column: "region",
          differs: "What to drill into depends on what stands out there.",
          most: 5,
        },
      },
    ],
    assumptions: ["Worst means the largest fall in revenue on the quarter before."],
  },
  async run({ steps: draft, assumptions = [] }, run) {
    const {
      problems: faults,
      steps,
      repairs,
      dropped,
    } = repairPlan(draft, {
      unknownNames: unknownNamesFinder(givenTo(run)),
      unchecked(goal) {
        // Braces would be shown as they are, and "step 2" is no figure.
        if (/[{}]/.test(goal)) return "Write it in plain words, without braces.";
        const checked = checkText("remark", goal.replace(/\b(?:steps? |s)\d\b/gi, "that"), run, { about: [] });
        return checked.ok ? null : checked.message;
      },
    });
    const readings = assumptions.map((line) => checkText("remark", line, run, { about: [] }));
    const unsound = readings.flatMap((checked, index) =>
      checked.ok ? [] : [`Assumption ${index + 1} has an unchecked figure. ${checked.message}`],
    );
    const problems = [...faults, ...unsound];
    const state = run.journal.state();
    const refusals = (events: Pick<typeof state, "events">) =>
      eventsOf(events, "tool-replied").filter(({ code }) => code === PLAN_INVALID).length;
    const wasShown = refusals(state) > refusals(since(state, "model-replied"));
    if (problems.length > 0 && !wasShown && !state.warnedOf) {
      const lead = "Mend these and send the whole plan again. If it fails again, it is repaired by cutting.";
      return refusedOverData({ code: PLAN_INVALID, message: problems.join("\n") }, lead);
    }
    const isEmpty = steps.length === 0;
    const plan = {
      steps: isEmpty ? [WHOLE_QUESTION] : steps.map((each) => markAsked(each, run.command.question)),
      repairs: [
        ...repairs,
        ...(isEmpty ? ["No step was left, so the whole question became one."] : []),
        ...unsound.map((problem) => `${problem} It was dropped.`),
      ],
      dropped: isEmpty ? 0 : dropped,
      assumptions: readings.flatMap((checked) => (checked.ok ? [checked.value] : [])),
    };
    return done("Planned.", { kind: "planned", plan });
  },
});

function markAsked(planned: PlannedStep, question: string): PlannedStep {
  const { forEach } = planned;
  return forEach && asksFor(question, forEach.most) ? { ...planned, forEach: { ...forEach, asked: true } } : planned;
}

/** The opening holds the question and the thread. A refusal is left out, as it repeats the planner's own words. */
function givenTo({ journal, catalogue, semantics, note, sqlAllowed, skills = [] }: AgentContext): string {
  const tables = (sqlAllowed ? catalogue.tables : []).flatMap(({ reference, comment, columns }) => [
    reference,
    comment,
    ...columns.flatMap((column) => [column.name, column.comment, ...(column.labels ?? [])]),
  ]);
  const fields = semantics
    ? [describeModel(semantics.model), ...[...semantics.model.fields.values()].map(({ name }) => name)]
    : [];
  const playbooks = skills.flatMap(({ name, description, steps }) => [name, description, steps]);
  const [briefed] = eventsOf(journal.state(), "briefed");
  return [briefed?.content?.opening, note, ...playbooks, ...tables, ...fields].join(" ");
}
