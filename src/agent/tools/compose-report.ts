import { z } from "zod";
import type { Outcome, Refusal } from "../../core/refusal.ts";
import type { Claim, Report } from "../events.ts";
import { eventsOf, since } from "../run-state.ts";
import { SHORTFALLS } from "../verdict.ts";
import type { AgentContext } from "../context.ts";
import { WORKFLOWS } from "../workflows.ts";
import { checkCited, checkRemark, checkUncited } from "./evidence.ts";
import { defineTool, done, refused, refusedOverData } from "./tool.ts";

const note = z.string().trim().min(1).max(500);

const input = z.strictObject({
  claims: z
    .array(
      z.strictObject({
        text: z.string().trim().min(1).max(4_000),
        evidence: z.array(z.string().max(40)).min(1).max(8).describe("The results that its figures come from."),
      }),
    )
    .min(1)
    .max(40),
  assumptions: z
    .union([z.array(note).max(8), note])
    .optional()
    .describe("How you read the question, in short plain lines."),
  notAnswered: note.optional().describe("The part of the question that the data cannot serve, if any."),
});

export const composeReport = defineTool({
  name: "compose_report",
  description:
    "Ends the run with the finding. Each claim is a sentence or two for the reader, and every figure in it is " +
    "checked against the results that it cites. It can follow other calls in the same turn.",
  input,
  example: {
    claims: [{ text: "North led with 1,250.40 in revenue.", evidence: ["r1"] }],
    assumptions: ["Revenue is the sum of order totals, over all dates."],
  },
  async run(draft, run) {
    const { report, problems } = await checkDraft(draft, run);
    const effect = { kind: "reported", report } as const;
    const [first] = problems;
    if (first) {
      const code = problems.find((problem) => problem.code === "FIGURE_NOT_IN_EVIDENCE")?.code ?? first.code;
      const message = problems.map((problem) => problem.message).join("\n");
      const lead = "Mend these and send the whole report again. If it fails again, what fails is withheld.";
      return refusedOverData({ code, message }, lead, effect);
    }
    const remedy = remedyFor(report, run) ?? unseenRefusal(run);
    return remedy ? refused({ code: remedy.code, message: remedy.text }, effect) : done("Reported.", effect);
  },
});

async function checkDraft(
  draft: z.infer<typeof input>,
  run: AgentContext,
): Promise<{ report: Report; problems: Refusal[] }> {
  const problems: Refusal[] = [];
  const passed = (checked: Outcome<string>, where: string): string[] => {
    if (!checked.ok) problems.push({ ...checked, message: `${where}: ${checked.message}` });
    return checked.ok ? [checked.value] : [];
  };

  const claims: Claim[] = [];
  for (const [index, claim] of draft.claims.entries()) {
    const evidence = [...new Set(claim.evidence.map((name) => inFull(name, run)))];
    const texts = passed(await checkCited(claim.text, evidence, run), `Claim ${index + 1}`);
    claims.push(...texts.map((text) => ({ text, evidence })));
  }
  const withheld = problems.length;
  const assumptions = [draft.assumptions ?? []]
    .flat()
    .flatMap((text, index) => passed(checkRemark(text, run), `Assumption ${index + 1}`));
  const missing = draft.notAnswered?.replace(/^(?:none|nothing|n\/a|null|-)\.?$/i, "");
  const [notAnswered = null] = missing ? passed(checkUncited(missing, run), "notAnswered") : [];
  return {
    report: { claims, withheld, assumptions, notAnswered, withheldNotes: problems.length - withheld },
    problems,
  };
}

/** The examples say `r1`, which in a step can only mean its own. */
function inFull(name: string, { command }: AgentContext): string {
  return command.job.stepId && /^r\d+$/.test(name) ? `${command.job.stepId}.${name}` : name;
}

/** A shortfall that can be mended is pointed out once, and again only if the model has not yet seen why it arose. */
function remedyFor(report: Report, { journal, command }: AgentContext) {
  const state = journal.state();
  const [shortfall] = WORKFLOWS[command.workflow].verdict.shortfalls({ ...state, report });
  const remedy = shortfall ? SHORTFALLS[shortfall].remedy : null;
  const toldBefore = eventsOf(state, "tool-replied").some(({ code }) => code === remedy?.code);
  const refusedThisTurn = eventsOf(since(state, "model-replied"), "tool-replied").some(({ code }) => code !== null);
  return toldBefore && !refusedThisTurn ? null : remedy;
}

/** A report must not end the run while it speaks of a statement that was refused a moment ago. */
function unseenRefusal({ journal }: AgentContext) {
  const latest = eventsOf(since(journal.state(), "model-replied"), "tool-replied").find(
    ({ tool, code }) => code !== null && (tool === "recommend_change" || tool === "draft_statement"),
  );
  const text = `${latest?.tool} was refused in this turn. Mend it or leave it out, then call compose_report again.`;
  return latest ? { code: "EARLIER_CALL_REFUSED", text } : null;
}
