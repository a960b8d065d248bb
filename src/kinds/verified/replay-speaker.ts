import type { Speaker } from "../../agent/loop.ts";
import { sayCalls } from "../../agent/plain-speaker.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { checkCited, type Found } from "../../agent/tools/evidence.ts";
import type { AgentContext } from "../../agent/context.ts";
import { listOf } from "../../core/text.ts";
import type { SavedQuery } from "../schedule/schedule.ts";
import { panelChart } from "../board/panel-chart.ts";
import { capitalised } from "../../reader/text/words.ts";
import { claimsAbout, nameOf } from "./claims.ts";

type Query = Pick<SavedQuery, "spec" | "sql" | "chart">;

/** To read, to present and report, and to do that again without a chart that was refused. */
const MOST_TURNS = 3;

/**
 * Takes a model's place for a verified query. The first answer's sentences spoke of other rows, perhaps of rows that this
 * asker may not see, so none of their words is used again.
 */
export function replaySpeaker(query: Query): Speaker {
  return async (run) => {
    const state = run.journal.state();
    const { spec, sql } = query;
    const replies = eventsOf(state, "tool-replied");
    if (replies.length === 0)
      return sayCalls(
        [spec ? { name: "run_query", input: { spec } } : { name: "run_read_query", input: { sql } }],
        run,
      );
    const [{ read, result } = {}] = state.results.values();
    if (!read || !result) return { reason: "declined" };
    if (eventsOf(state, "reader-replied").length >= MOST_TURNS) return { reason: "figures-refused" };

    const shape = replies.some(({ tool }) => tool === "present_answer") || query.chart === "auto" ? null : query.chart;
    const caption = shape ? capitalised(`${listOf(shape.y.map(nameOf))} by ${nameOf(shape.x)}`) : "";
    const chart = panelChart(shape, result, { caption, keys: [] });
    const claims = (await soundClaims({ read, result }, query, run)).map((text) => ({ text, evidence: [read.name] }));
    const present = state.presentation ? [] : [{ name: "present_answer", input: { result: read.name, chart } }];
    return sayCalls([...present, { name: "compose_report", input: { claims } }], run);
  };
}

/** Any statement can be verified, so what can be said of its rows is left to the figure check. */
async function soundClaims(found: Found, { chart }: Query, run: AgentContext): Promise<string[]> {
  const sound: string[] = [];
  for (const forms of claimsAbout(found.result, chart === "auto" ? null : chart)) {
    for (const text of forms) {
      if (!(await checkCited(text, [found.read.name], run)).ok) continue;
      sound.push(text);
      break;
    }
  }
  if (sound.length > 0) return sound;
  return [
    found.result.rows.length > 0 ? "This is what the verified query gives." : "The verified query finds nothing.",
  ];
}
