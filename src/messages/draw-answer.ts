import { type Drawing, drawInThread } from "../../charts/draw-in-thread.ts";
import { wordsIn } from "../../charts/words.ts";
import type { Log } from "../config/log.ts";
import { answerOf, type Shown } from "../runs/answer.ts";
import { panelsOf, rowsOf } from "../runs/job-steps.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { sourcesLabel } from "./footnotes.ts";
import type { ChartPart } from "./message.ts";

/** A run's chart, once a platform has it. */
export type Picture = Pick<ChartPart, "image" | "title" | "alt">;

/** All of a run's charts: an answer's under `ANSWER_PICTURE`, and others under their results' names. Null where one failed. */
export type Pictures = Readonly<Record<string, Picture | null>>;

export const ANSWER_PICTURE = "answer";

type Charted = Pick<Shown, "chart" | "result"> & { readonly language?: string | undefined };

/** What a run has to draw, by the names of its pictures. */
export function chartsOf({ state }: StoredRun): [string, Charted][] {
  const panels = panelsOf(state);
  const { shown, more } = answerOf(state);
  const further = more.map((each): [string, Charted] => [each.read.name, each]);
  if (panels.length === 0) return shown ? [[ANSWER_PICTURE, shown], ...further] : [];
  return panels.flatMap((panel): [string, Charted][] =>
    panel.result ? [[panel.result, { chart: panel.chart, result: rowsOf(panel, state) }]] : [],
  );
}

/** A chart, drawn from the recorded rows. Null where there is none, or drawing fails and a table must do. */
export async function drawChart(
  shown: Charted | null,
  { run, state }: StoredRun,
  log: Log,
  maxSize?: number,
): Promise<Drawing | null> {
  const language = shown?.language ?? state.report?.language;
  if (!shown?.chart || !shown.result) return null;
  try {
    const footer = `${wordsIn(language).source}: ${sourcesLabel(run.command, answerOf(state))}`;
    return await drawInThread({ spec: shown.chart, result: shown.result, language, footer, maxSize });
  } catch (err) {
    log.error({ runId: run.id, err }, "The chart could not be drawn");
    return null;
  }
}
