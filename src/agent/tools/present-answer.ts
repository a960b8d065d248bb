import { z } from "zod";
import { checkChart } from "../../../charts/check-chart.ts";
import { type ChartSpec, chartSpecSchema } from "../../../charts/spec.ts";
import { accept, type Outcome, type Refusal, refuse } from "../../core/refusal.ts";
import { listOf, shorten } from "../../core/text.ts";
import { valuesIn } from "../../facts/numerals.ts";
import { planQuery } from "../../semantic/plan-query.ts";
import { checkItems } from "../deep/items.ts";
import type { Presentation } from "../events.ts";
import { eventsOf, isDataRead, isOwnQuery, type RunState } from "../run-state.ts";
import { typedColumnNames } from "../typed-in.ts";
import { READ_THEM } from "../../facts/arithmetic.ts";
import type { Found } from "../as-evidence.ts";
import type { AgentContext } from "../context.ts";
import { HANDED_BACK } from "./compose-report.ts";
import { findResult } from "./evidence.ts";
import { checkText, typedTextFault } from "./model-text.ts";
import { rejectionOf } from "./run-statement.ts";
import { expanded } from "../ad-hoc.ts";
import { defineTool, done, refused, refusedOverData, type ToolOutcome } from "./tool.ts";

const YEAR = /^(?:19|20)\d\d$/;
const MOST_SHOWN = 3;
const MEND = "Nothing was presented. Mend this and call present_answer again.";
const WIDER = "Only for an export, or all of a top N: ";

const shown = z.strictObject({ result: z.string().max(40), chart: chartSpecSchema.optional() });
const withSql = shown.extend({
  fullSql: z
    .string()
    .optional()
    .describe(`${WIDER}the statement for every row, at best the result's own without its LIMIT.`),
});
const withSpec = shown.extend({
  fullSpec: z.record(z.string(), z.unknown()).optional().describe(`${WIDER}the spec for every row.`),
});

const COMMON = {
  name: "present_answer",
  description:
    "Shows the reader the data read that answers the question, as a chart or else as a table or one number. A broad " +
    `question may show up to ${MOST_SHOWN}, the main one first. Cite each in a fact.`,
  example: { result: "r1", chart: { type: "bar" as const, x: "region", y: ["revenue"], caption: "Revenue by region" } },
  run: present,
};

/** For the plain-question reader. A model sorts in its query. */
const ordered = z.object({ order: z.strictObject({ column: z.string(), descending: z.boolean() }).optional() });
const withBoth = withSql.extend(withSpec.shape);

/** One tool, whose wider query takes whichever forms the asker may use. */
export const PRESENT_ANSWER_FORMS = [
  defineTool({ ...COMMON, input: withSql, needs: "only-sql" }),
  defineTool({ ...COMMON, input: withSpec.extend(ordered.shape), shownAs: withSpec, needs: "only-semantics" }),
  defineTool({ ...COMMON, input: withBoth.extend(ordered.shape), shownAs: withBoth, needs: "both" }),
];

/** The same for the report of a deep run, which offers no wider query. */
export const presentFinding = defineTool({
  ...COMMON,
  input: shown,
  example: { ...COMMON.example, result: "s1.r1" },
});

/** What was presented before its rows were seen may be replaced, once the report has been handed back. */
function mayPresentAnew(state: RunState): boolean {
  const replies = eventsOf(state, "tool-replied");
  return (
    replies.findLastIndex(({ code }) => code === HANDED_BACK) >
    replies.findLastIndex(({ effect }) => effect?.kind === "presented")
  );
}

function alreadyPresented(name: string, { journal }: AgentContext): string | null {
  const { presentation, morePresented } = journal.state();
  if (!presentation || mayPresentAnew(journal.state())) return null;
  const names = [presentation, ...morePresented].map(({ result }) => result);
  if (names.length < MOST_SHOWN && !names.includes(name)) return null;
  return `Already presented: ${listOf(names)}. An answer shows up to ${MOST_SHOWN} results, each once. Call compose_report.`;
}

async function present(
  input: z.infer<typeof withBoth> & z.infer<typeof ordered>,
  run: AgentContext,
): Promise<ToolOutcome> {
  const { result: name, chart: spec } = input;
  const message = alreadyPresented(name, run);
  if (message) return refused({ code: "ANSWER_ALREADY_RECORDED", message });
  const found = await findResult(name, run);
  if (!found.ok) return refused(found);
  if (!isDataRead(found.value.read)) {
    const message = `${name} is a ${found.value.read.kind}, not rows of data. Read the rows that answer the question, and present those.`;
    return refused({ code: "ANSWER_NOT_A_DATA_READ", message });
  }
  if (found.value.result.columns.length === 0 && found.value.read.call)
    return refused({ code: "ANSWER_NOT_A_DATA_READ", message: `${name} has no table. Quote it in compose_report.` });
  const chart = spec ? checkedChart(spec, found.value, run) : accept(null);
  if (!chart.ok) return refusedOverData(chart, MEND);
  const typed = typedFigureIn(found.value) ?? typedTextFault(found.value, run);
  if (typed) return refusedOverData(typed, MEND);
  const wider = { fullSql: input.fullSql || undefined, fullSpec: input.fullSpec };
  if ((wider.fullSql || wider.fullSpec) && !isOwnQuery(found.value.read)) {
    const message = `Only a query of ${run.source.name} alone can be run in full. Present ${name} without the wider query.`;
    return refused({ code: "NO_WIDER_QUERY", message });
  }
  const anew = mayPresentAnew(run.journal.state());
  if ((wider.fullSql ?? wider.fullSpec) && run.journal.state().presentation && !anew)
    return refused({ code: "INPUT_INVALID", message: `Only the first result can offer a wider query. ${MEND}` });
  const fault = await faultIn(wider, run);
  if (fault) return refusedOverData(fault, `In ${wider.fullSql ? "fullSql" : "fullSpec"}: ${MEND}`);

  const presentation = { result: name, chart: chart.value, order: input.order, ...wider };
  const effect = {
    kind: "presented",
    presentation,
    ...(anew && { anew }),
  } as const;
  const replaced = anew && run.journal.state().morePresented.length > 0 ? ", in place of all that was before" : "";
  return done(`${name} is presented${replaced}. A fact of compose_report must cite it.`, effect);
}

/** Finds out now, while it can be mended, whether the wider query would run. */
async function faultIn(
  { fullSql, fullSpec }: Pick<Presentation, "fullSql" | "fullSpec">,
  run: AgentContext,
): Promise<Refusal | null> {
  const { semantics } = run;
  if (fullSpec !== undefined && semantics) {
    const planned = planQuery(semantics.model, fullSpec, semantics.context);
    return planned.ok ? null : planned;
  }
  if (!fullSql) return null;
  const sent = expanded(fullSql, run);
  return sent.ok ? rejectionOf(sent.value, run) : sent;
}

function checkedChart(spec: ChartSpec, found: Found, run: AgentContext): Outcome<ChartSpec> {
  const drawable = checkChart(spec, found.result);
  if (!drawable.ok) return drawable;
  const typed = typedColumnNames(found.read, found.result);
  if (spec.y.every((column) => typed.includes(column))) {
    return refuse(
      "FIGURE_NOT_IN_EVIDENCE",
      "The values to draw were typed into the statement. Read them from the data.",
    );
  }
  const { target } = spec;
  // A target of 5% is 0.05 in a column of fractions.
  const scale = drawable.value.panels[0]?.format?.style === "percent" ? 100 : 1;
  const isGiven = (size: number) => valuesIn(run.command.question, run.note).some((value) => value.div(scale).eq(size));
  if (typeof target === "number" && target !== 0 && !isGiven(Math.abs(target))) {
    const unit = scale > 1 ? ", as a fraction" : "";
    return refuse("FIGURE_NOT_IN_EVIDENCE", `A target is a column, or a number that the question gives${unit}.`);
  }
  const isModel = run.journal.state().briefing?.speaker.kind === "model";
  const worded = isModel ? checkText("caption", spec.caption, run, { about: [found] }) : accept(spec.caption);
  const caption = worded.ok ? checkItems(worded.value, [found], run.command.items ?? []) : worded;
  if (!caption.ok) return refuse(caption.code, `In the caption: ${caption.message}`);
  // A picture gets passed on without the words around it.
  const { item } = found.read;
  const lead = item === undefined || caption.value.includes(item) ? "" : `${shorten(item, 60)}: `;
  return accept({ ...spec, caption: lead + caption.value });
}

/** One row reads as the finding itself. Several may be a generated series, and the reader is warned of those. */
function typedFigureIn({ read, result }: Found): Refusal | null {
  const typed = typedColumnNames(read, result);
  const figures = result.columns.filter(
    (_, index) => result.types[index] === "number" && result.rows.some((row) => !YEAR.test(String(row[index]))),
  );
  if (result.rows.length !== 1 || figures.length === 0 || !figures.every((name) => typed.includes(name))) return null;
  return refuse("FIGURE_NOT_IN_EVIDENCE", `Every number in it is typed, wholly or in part. ${READ_THEM}`);
}
