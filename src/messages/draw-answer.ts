import { checkChart } from "../../charts/check-chart.ts";
import type { Log } from "../config/log.ts";
import { answerOf, type Shown } from "../runs/answer.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { panelsOf } from "../kinds/schedule/steps.ts";
import { ANSWER_PICTURE } from "../kinds/question/answer-message.ts";
import { sourceLabel } from "./wording.ts";

export interface Drawing {
  readonly png: Uint8Array;
  readonly title: string;
  readonly alt: string;
}

type Charted = Pick<Shown, "chart" | "result">;

/** What a run has to draw, by the names of its pictures. */
export function chartsOf({ state }: StoredRun): [string, Charted][] {
  const panels = panelsOf(state);
  const { shown, more } = answerOf(state);
  const further = more.map((each): [string, Charted] => [each.read.name, each]);
  if (panels.length === 0) return shown ? [[ANSWER_PICTURE, shown], ...further] : [];
  return panels.flatMap(({ result: name, chart }): [string, Charted][] =>
    name ? [[name, { chart, result: state.results.get(name)?.result ?? null }]] : [],
  );
}

/** A chart, drawn from the recorded rows. Null where there is none, or drawing fails and a table must do. */
export async function drawChart(
  shown: Charted | null,
  { run }: StoredRun,
  log: Log,
  maxSize?: number,
): Promise<Drawing | null> {
  const chart = shown?.chart && shown.result ? checkChart(shown.chart, shown.result) : null;
  if (!chart?.ok) return null;
  try {
    const { renderChart } = await import("../../charts/render-chart.ts");
    const png = await renderChart(chart.value, { footer: `Source: ${sourceLabel(run.command)}`, maxSize });
    return { png, title: chart.value.title, alt: chart.value.alt };
  } catch (err) {
    log.error({ runId: run.id, err }, "The chart could not be drawn");
    return null;
  }
}
