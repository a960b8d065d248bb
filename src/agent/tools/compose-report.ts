import { z } from "zod";
import { languageTag } from "../../config/fields.ts";
import { distinctBy } from "../../core/group-by.ts";
import { accept, type Outcome, type Refusal } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";
import { factSchema, offeredFactSchema } from "../../facts/fact.ts";
import { Writer } from "../../facts/writer.ts";
import type { AgentContext } from "../context.ts";
import type { Claim, Report } from "../events.ts";
import { eventsOf, isDataRead, type RunState, since } from "../run-state.ts";
import { SHORTFALLS } from "../verdict.ts";
import { WORKFLOWS } from "../workflows.ts";
import { checkCited, inFull } from "./evidence.ts";
import { allRead, checkText } from "./model-text.ts";
import { quote, quotesSchema } from "./quotes.ts";
import { stateFacts } from "./state-facts.ts";
import { defineTool, done, refused, refusedOverData, type Tool } from "./tool.ts";

const MOST_FACTS = 40;

const note = z.string().trim().min(1).max(500);

const offered = z.strictObject({
  facts: z.array(offeredFactSchema).min(1).max(MOST_FACTS),
  comment: z.string().trim().max(1_500).optional(),
  assumptions: z.array(note).max(8).optional(),
  notAnswered: note.optional(),
  language: languageTag.optional().describe("The question's, as a BCP 47 tag."),
});

/** `claims` is the released form, which a run in flight may still send. */
const input = offered
  .extend({
    facts: z.array(factSchema).max(MOST_FACTS).optional(),
    claims: z
      .array(
        z.strictObject({
          text: z.string().trim().min(1).max(4_000),
          evidence: z.array(z.string().max(40)).min(1).max(8),
        }),
      )
      .min(1)
      .max(MOST_FACTS)
      .optional(),
    quotes: quotesSchema.optional(),
    assumptions: z.union([z.array(note).max(8), note]).optional(),
  })
  .refine(({ facts, claims, quotes }) => facts?.length || claims || quotes?.length, {
    path: ["facts"],
    error: "give at least one",
  });

type Draft = z.infer<typeof input>;

export const composeReport = defineTool({
  name: "compose_report",
  description:
    "Ends the run with the finding, as facts that the server computes and words. It can follow other calls in the same turn.",
  input,
  shownAs: offered,
  example: {
    facts: [
      { kind: "rank" as const, result: "r1", column: "revenue", end: "highest" as const },
      {
        kind: "change" as const,
        result: "r1",
        column: "revenue",
        where: { region: "South" },
        from: { month: "2025-09" },
        to: { month: "2025-10" },
      },
    ],
    assumptions: ["Revenue is before refunds."],
    language: "en",
  },
  async run(draft, run) {
    const { report, problems, unseen } = await checkDraft(draft, run);
    const effect = { kind: "reported", report } as const;
    const message = problems.map((problem) => problem.message).join("\n");
    const why = draft.facts && whyHandBack(unseen, problems.length > 0, run.journal.state());
    if (why) {
      const lead = `${why} Read again if need be, and then report. You may present anew.`;
      return message
        ? refusedOverData({ code: HANDED_BACK, message }, lead, effect)
        : refused({ code: HANDED_BACK, message: lead }, effect);
    }
    const [first] = problems;
    if (first) {
      const code = problems.find((problem) => problem.code === "FIGURE_NOT_IN_EVIDENCE")?.code ?? first.code;
      const lead = "Mend these and send the whole report again. If it fails again, what fails is withheld.";
      return refusedOverData({ code, message }, lead, effect);
    }
    const remedy = remedyFor(report, run) ?? unseenRefusal(run);
    return remedy ? refused({ code: remedy.code, message: remedy.text }, effect) : done("Reported.", effect);
  },
});

/** The same tool as it is shown where other systems can be called. */
export function withQuotes(tool: Tool): Tool {
  return { ...tool, shownAs: QUOTING };
}

const QUOTING = offered.extend({ facts: offered.shape.facts.optional(), quotes: quotesSchema.optional() });

/** The report came with its read, and the model has yet to see rows that it would not have expected. */
export const HANDED_BACK = "RESULT_UNSEEN";

/** Such a turn is no failed report, so it does not count towards the refusals that end a run. */
function whyHandBack(unseen: readonly string[], hasProblems: boolean, state: RunState): string | null {
  const surprises = unseen.flatMap((name) => surpriseIn(name, state) ?? []);
  if (surprises.length > 0) return `${listOf(surprises)}.`;
  if (!hasProblems || state.briefing?.speaker.kind !== "model") return null;
  const hasFailed = eventsOf(since(state, "model-replied"), "tool-replied").some(
    ({ name, code }) => name && code !== null,
  );
  return hasFailed ? "A read of this turn failed." : unseen.length > 0 ? "The report does not fit the rows." : null;
}

function surpriseIn(name: string, { results }: RunState): string | null {
  const { read, result } = results.get(name) ?? {};
  if (!read || !result || !isDataRead(read)) return null;
  const measures = read.shape?.columns.flatMap(({ role }, at) => (role === "measure" ? at : [])) ?? [];
  const isNull = result.rows.every((row) =>
    row.every((cell, at) => cell === null || (measures.length > 0 && !measures.includes(at))),
  );
  if (isNull) return `${name} came back empty`;
  if (read.warnings.length > 0) return `${name} came with a warning`;
  return read.corrected ? `${name} came with a correction` : null;
}

async function checkDraft(
  draft: Draft,
  run: AgentContext,
): Promise<{ report: Report; problems: Refusal[]; unseen: string[] }> {
  const language = draft.language ?? run.language;
  const problems: Refusal[] = [];
  const passed = <Value>(checked: Outcome<Value>, where: string): Value[] => {
    if (!checked.ok) problems.push({ ...checked, message: `${where}: ${checked.message}` });
    return checked.ok ? [checked.value] : [];
  };

  const stated = await stateFacts(draft.facts ?? [], new Writer(language), run);
  const facts = stated.flatMap((each, index) => passed(each, `Fact ${index + 1}`).flat());
  const claims: Claim[] = distinctBy(facts, ({ text }) => text);
  for (const [index, claim] of (draft.claims ?? []).entries()) {
    const evidence = [...new Set(claim.evidence.map((name) => inFull(name, run)))];
    const texts = passed(await checkCited(claim.text, evidence, run), `Claim ${index + 1}`);
    claims.push(...texts.map((text) => ({ text, evidence, checked: false })));
  }
  for (const [index, each] of (draft.quotes ?? []).entries())
    claims.push(...passed(await quote(each, run), `Quote ${index + 1}`));
  const withheld = problems.length;

  const state = run.journal.state();
  const isModel = state.briefing?.speaker.kind === "model";
  const remark = (text: string, otherNames?: string[]) =>
    isModel ? checkText("remark", text, run, { language, otherNames }) : accept(text);
  const assumptions = [draft.assumptions ?? []]
    .flat()
    .flatMap((text, index) => passed(remark(text, []), `Assumption ${index + 1}`));
  const missing = draft.notAnswered?.replace(/^(?:none|nothing|n\/a|null|-)\.?$/i, "");
  const [notAnswered = null] = missing ? passed(remark(missing), "notAnswered") : [];
  const withheldNotes = problems.length - withheld;

  const asked = new Set([
    ...claims.flatMap(({ evidence }) => evidence),
    ...(draft.facts ?? []).map(({ result }) => result && inFull(result, run)),
  ]);
  const justRead = eventsOf(since(state, "model-replied"), "tool-replied").flatMap(({ name, code }) =>
    name && code === null ? name : [],
  );
  const unseen = isModel ? justRead.filter((name) => asked.has(name) || asked.has(undefined)) : [];
  // What was written before the rows were seen is no reading of them.
  const about = allRead(run).filter(({ read }) => asked.has(read.name));
  const checked =
    draft.comment && run.comments && unseen.length === 0
      ? checkText("comment", draft.comment, run, { about, language, otherNames: [] })
      : null;
  const wasRefused = eventsOf(state, "tool-replied").some(
    ({ tool, code }) => tool === "compose_report" && code !== null && code !== HANDED_BACK,
  );
  const [comment] = checked && (checked.ok || !wasRefused) ? passed(checked, "The comment") : [];
  return {
    report: { claims, withheld, assumptions, notAnswered, withheldNotes, ...(comment && { comment }), language },
    problems,
    unseen,
  };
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
