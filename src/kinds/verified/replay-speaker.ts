import { asEvidence, type Found } from "../../agent/as-evidence.ts";
import type { AgentContext } from "../../agent/context.ts";
import type { Speaker } from "../../agent/loop.ts";
import { sayCalls } from "../../agent/plain-speaker.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { stateFacts } from "../../agent/tools/state-facts.ts";
import { capitalised } from "../../core/text.ts";
import type { Fact } from "../../facts/fact.ts";
import { tableOf } from "../../facts/table.ts";
import { Writer } from "../../facts/writer.ts";
import { FINDING_PHRASES } from "../../reader/finding/phrases.ts";
import { panelChart } from "../board/panel-chart.ts";
import { callsFor } from "../saved/recipe.ts";
import { factsAbout } from "./facts.ts";
import type { Verification } from "./verified-answer.ts";

/** What a replay's briefing keeps, so that it resumes with the same query. */
export type Replayed = Pick<
  Verification,
  "spec" | "sql" | "recipe" | "columns" | "chart" | "order" | "facts" | "language"
>;

/** To read, to present and report, and to do that again without a chart that was refused. */
const MOST_TURNS = 3;

/**
 * Takes a model's place for a verified query. The first answer's sentences spoke of other rows, perhaps of rows that this
 * asker may not see, so only its facts are asked again, and never its comment.
 */
export function replaySpeaker(query: Replayed): Speaker {
  return async (run) => {
    const state = run.journal.state();
    const { spec, sql, columns, order, recipe = [{ spec, sql, columns }], language = run.language } = query;
    const replies = eventsOf(state, "tool-replied");
    if (replies.length === 0) return sayCalls(callsFor(recipe, state.nextResult), run);
    const { read, result } = [...state.results.values()][recipe.length - 1] ?? {};
    if (!read || !result) return { reason: "declined" };
    if (eventsOf(state, "reader-replied").length >= MOST_TURNS) return { reason: "figures-refused" };

    const shape = replies.some(({ tool }) => tool === "present_answer") || query.chart === "auto" ? null : query.chart;
    const w = new Writer(language);
    const table = tableOf(asEvidence(read, result, run.command));
    const named = (column: string) => w.say.name(table.columns.find(({ name }) => name === column)?.label ?? column);
    const measures = w.list(shape?.y.map(named) ?? []);
    const caption = capitalised(shape?.x ? w.from(FINDING_PHRASES).by(measures, named(shape.x)) : measures);
    const chart = panelChart(shape, result, { caption, keys: [] });
    const facts = await standingFacts({ read, result }, query, w, run);
    if (facts.length === 0) return { reason: "declined" };
    const present = state.presentation
      ? []
      : [{ name: "present_answer", input: { result: read.name, chart, ...(order && { order }) } }];
    return sayCalls([...present, { name: "compose_report", input: { facts, language } }], run);
  };
}

/** The verified facts, as long as their headline stands on today's rows. Otherwise what can be said of any result. */
async function standingFacts({ read, result }: Found, query: Replayed, w: Writer, run: AgentContext): Promise<Fact[]> {
  const general = factsAbout(asEvidence(read, result, run.command), query.chart === "auto" ? null : query.chart);
  for (const set of [query.facts ?? [], ...general]) {
    const facts = set.map((fact) => ({ ...fact, result: read.name }));
    const stated = await stateFacts(facts, w, run);
    if (stated[0]?.ok) return facts.filter((_, at) => stated[at]?.ok);
  }
  return [];
}
