import { LIMITS } from "../../charts/limits.ts";
import { shorten } from "../core/text.ts";
import { FORECAST_PHRASES } from "../facts/forecast-phrases.ts";
import { forecastSubject } from "../facts/kinds/forecast.ts";
import { tableOf } from "../facts/table.ts";
import { Writer } from "../facts/writer.ts";
import { forecastResult } from "../forecast/forecast-result.ts";
import type { ToolCall } from "../models/model.ts";
import type { ForecastReading } from "../reader/read-forecast.ts";
import { asEvidence, type Found } from "./as-evidence.ts";
import type { AgentContext } from "./context.ts";
import type { Stop } from "./next-step.ts";

/** What follows the read of a forecast's history, for a question that was read with no model. */
export function forecastCalls(
  { forecast, shown }: ForecastReading,
  history: Found,
  run: AgentContext,
): Omit<ToolCall, "id">[] | Stop {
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
