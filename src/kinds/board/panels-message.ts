import type { Panel } from "../../agent/job-events.ts";
import type { RunState } from "../../agent/run-state.ts";
import { countOf } from "../../core/text.ts";
import type { View } from "../../delivery/round.ts";
import { Writer } from "../../facts/writer.ts";
import type { Picture, Pictures } from "../../messages/draw-answer.ts";
import { info, type Message, type Part, type TablePart, warning } from "../../messages/message.ts";
import { resultParts, tableOf } from "../../messages/result-parts.ts";
import { answerOf } from "../../runs/answer.ts";
import { panelsOf, rowsOf, stepsOf } from "../../runs/job-steps.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { controlsOf } from "../question/controls.ts";
import { questionMessage } from "../question/question.ts";
import { quietLine } from "../question/quiet-line.ts";
import { besidePrevious } from "./change.ts";

/** So that a full board fits one message. */
const ROWS_AMONG_OTHERS = 8;
const ROWS_IN_SUMMARY = 3;

/** A board, a digest of saved queries, or an alert. */
function panelsMessage(stored: StoredRun, pictures: Pictures, { sharedCopy = false } = {}): Message {
  const { state } = stored;
  const [answer, panels] = [answerOf(state), panelsOf(state)];
  const numberOf = (name: string) => answer.cited.findIndex((read) => read.name === name) + 1;
  const clip = (part: Part): Part =>
    part.kind === "table" && panels.length > 1 ? { ...part, rows: part.rows.slice(0, ROWS_AMONG_OTHERS) } : part;

  const sections = panels.flatMap((panel): Part[] => {
    if (!panel.result) return [warning(`${panel.title}: not shown. ${panel.warnings.join(" ")}`)];
    const claims = panel.claims.map(({ text, evidence }) => ({ text, footnotes: evidence.map(numberOf) }));
    return [
      { kind: "claims", claims },
      ...rowParts(panel, state, pictures[panel.result] ?? null, answer.language).map(clip),
      ...panel.warnings.map(warning),
      ...panel.notes.map(info),
    ];
  });
  // An alert reads a run of periods, whose dates would be taken for those of its figure.
  const hasOneScope = panels.length === 1 && stepsOf(state, "checked").length === 0;
  const only = hasOneScope ? state.results.get(panels[0]?.result ?? "") : undefined;
  return {
    summary: panels.map((panel) => findingOf(panel, state, answer.language)).join(" "),
    parts: [...sections, ...quietLine(stored, answer, only?.read.gist), ...controlsOf(stored, { sharedCopy })],
  };
}

/** A panel in words. One whose only claim is its title is told by its first rows. */
function findingOf(panel: Panel, state: RunState, language: string): string {
  const { title, claims, saidInFull } = panel;
  if (!panel.result) return `${title}: not shown.`;
  const result = rowsOf(panel, state);
  if (saidInFull || claims.length > 1 || !result?.rows.length)
    return claims.map(({ text }) => (/[.!?]$/.test(text) ? text : `${text}:`)).join(" ");
  const { rows, totalRows } = tableOf(result, language);
  const first = rows.slice(0, ROWS_IN_SUMMARY).map((row) => row.join(", "));
  const rest = totalRows > first.length ? [countOf(totalRows - first.length, "more row")] : [];
  return `${title}: ${[...first, ...rest].join("; ")}.`;
}

function rowParts(panel: Panel, state: RunState, picture: Picture | null, language: string): Part[] {
  const result = rowsOf(panel, state);
  if (!result || panel.saidInFull) return [];
  const chart: Part[] = picture ? [{ kind: "chart", ...picture, fallback: tableOf(result, language) }] : [];
  const before = panel.previous && state.results.get(panel.previous.result)?.result;
  if (!panel.previous || !before) return picture ? chart : resultParts(result, "", language);
  const compared: TablePart = tableOf(besidePrevious(result, before, panel.previous, new Writer(language)), language);
  return [...chart, compared];
}

/** A run of saved queries may also have ended with none to show. */
export function boardMessage(stored: StoredRun, view: View): Message {
  const { pictures, sharedCopy } = view;
  return panelsOf(stored.state).length > 0
    ? panelsMessage(stored, pictures, { sharedCopy })
    : questionMessage(stored, view);
}
