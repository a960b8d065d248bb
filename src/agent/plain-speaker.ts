import { LIMITS } from "../../charts/limits.ts";
import { shorten } from "../core/text.ts";
import { FORECAST_PHRASES } from "../facts/forecast-phrases.ts";
import { forecastSubject } from "../facts/kinds/forecast.ts";
import { tableOf } from "../facts/table.ts";
import { Writer } from "../facts/writer.ts";
import { forecastResult } from "../forecast/forecast-result.ts";
import type { ToolCall } from "../models/model.ts";
import { asksForecast, type ForecastReading } from "../reader/read-forecast.ts";
import { asksWhy } from "../reader/read-why.ts";
import type { Reading } from "../reader/reading.ts";
import { whyFinding, writeFinding } from "../reader/write-finding.ts";
import { asEvidence, type Found } from "./as-evidence.ts";
import type { Speaker } from "./loop.ts";
import type { Stop } from "./next-step.ts";
import { eventsOf, since } from "./run-state.ts";
import { findResult } from "./tools/evidence.ts";
import { semanticsOf, type AgentContext } from "./context.ts";

type Call = Omit<ToolCall, "id">;

/** To read, to present and report, and to do that again without a chart that was refused. */
const MOST_TURNS = 3;

const REASONS: Readonly<Record<string, string>> = {
  TOO_MANY_ROWS: "That would give more rows than I can show. Narrow it with a period, a filter or “top 10”.",
  RESULT_TOO_LARGE: "That would give more data than I can show. Narrow it with a period, a filter or “top 10”.",
  NOTHING_TO_EXPLAIN:
    "I have nothing to compare: one of the two periods has no rows, or there is no dimension to split them by.",
  SecurityPolicy: "That uses a field that you may not see in full.",
  TOO_COSTLY: "That would scan more data than I may pay for without asking. Narrow it with a period.",
  STATEMENT_TIMEOUT: "That took the database too long. Narrow it with a period or a filter.",
};

/** Takes a model's place for a question that was read without one, through the same tools and checks. */
export function plainSpeaker(reading: Reading): Speaker {
  return async (run) => {
    const state = since(run.journal.state(), "briefed");
    const turn = eventsOf(state, "reader-replied").length;
    // Where only the view has changed, the briefing names the result that is to be shown again.
    const [earlier] = Object.keys(run.journal.state().briefing?.earlier ?? {});
    const hasRead = eventsOf(state, "tool-replied").length > 0 || (earlier && (await findResult(earlier, run)).ok);
    const wanted = hasRead ? conclusion(reading, turn, run) : [firstCall(reading)];
    return Array.isArray(wanted) ? sayCalls(wanted, run) : wanted;
  };
}

/** Records a turn that no model wrote. */
export async function sayCalls(wanted: readonly Call[], { journal }: AgentContext): Promise<null> {
  const turn = eventsOf(journal.state(), "reader-replied").length;
  const calls = wanted.map((call, index) => ({ id: `plain-${turn}-${index}`, ...call }));
  await journal.record({ type: "reader-replied", calls: calls.map(({ name }) => name), content: { calls } });
  return null;
}

function firstCall(reading: Reading): Call {
  return asksWhy(reading)
    ? { name: "explain_change", input: reading.why.input }
    : { name: "run_query", input: { spec: reading.spec } };
}

function conclusion(reading: Reading, turn: number, run: AgentContext): Call[] | Stop {
  const state = run.journal.state();
  const [stored] = state.results.values();
  if (!stored?.result) {
    const code = eventsOf(since(state, "briefed"), "tool-replied")[0]?.code ?? "";
    const otherwise = `The query for that failed (${code}). An admin can check the semantic model with “footnote doctor”.`;
    return { reason: "declined", message: REASONS[code] ?? otherwise };
  }
  if (turn >= MOST_TURNS) return { reason: "figures-refused" };
  if (asksForecast(reading)) return forecastCalls(reading, { read: stored.read, result: stored.result }, run);

  const [evidence, w] = [asEvidence(stored.read, stored.result, run.command), new Writer(run.language)];
  const { chart, order, facts, assumptions, undrawn } = asksWhy(reading)
    ? whyFinding(reading, evidence, w)
    : writeFinding(reading, evidence, { model: semanticsOf(run).model, asked: run.command.question, w });
  if (undrawn && stored.recalled) return { reason: "declined", message: undrawn };
  const { name } = stored.read;
  const triedChart = eventsOf(state, "tool-replied").some(({ tool }) => tool === "present_answer");
  return [
    ...(state.presentation
      ? []
      : [{ name: "present_answer", input: { result: name, chart: triedChart ? null : chart, order } }]),
    { name: "compose_report", input: { facts, assumptions } },
  ];
}

/** What follows the read of a forecast's history. */
function forecastCalls({ forecast, shown }: ForecastReading, history: Found, run: AgentContext): Call[] | Stop {
  const w = new Writer(run.language);
  const { results, presentation } = run.journal.state();
  const [, { read, result } = {}] = results.values();
  if (!read || !result) {
    const made = forecastResult(asEvidence(history.read, history.result, run.command), forecast, w);
    if (!made.ok) return { reason: "declined", message: made.message };
    return [{ name: "forecast", input: { result: history.read.name, ...forecast } }];
  }
  const subject = forecastSubject(w, tableOf(asEvidence(read, result, run.command)));
  const caption = shorten(w.from(FORECAST_PHRASES).title(subject), LIMITS.caption);
  const chart = shown === "table" ? null : { type: "line", x: result.columns[0], y: ["forecast"], caption };
  return [
    ...(presentation ? [] : [{ name: "present_answer", input: { result: read.name, chart } }]),
    { name: "compose_report", input: { facts: [{ kind: "forecast", result: read.name }] } },
  ];
}
