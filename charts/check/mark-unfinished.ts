import type { ResultSet, UnfinishedPeriod } from "../../src/core/result-set.ts";
import type { ChartData } from "../chart.ts";
import { timeLabel } from "../labels.ts";
import { listIn, wordsIn } from "../words.ts";
import { readTimes } from "./read-times.ts";
import type { Column } from "./find-columns.ts";
import type { Placement } from "./place-rows.ts";

const MOST_NAMED = 3;

/** The axis, with the result's unfinished periods marked: by their places, or in their names where they are categories. */
export function markUnfinished(
  { x, places }: Placement,
  { name, cells, language }: Column,
  { columns, unfinished = [] }: ResultSet,
): Pick<ChartData, "x" | "unfinished" | "cut"> {
  const placesOf = (periods: readonly UnfinishedPeriod[]) => {
    const own = new Set(periods.filter(({ column }) => columns[column] === name).map(({ cell }) => cell));
    return [...new Set(places.filter((_, row) => own.has(cells[row] ?? null)))].sort((a, b) => a - b);
  };
  const [marked, cut] = [placesOf(unfinished), placesOf(unfinished.filter(isCut))];
  if (marked.length === 0) return { x };
  if (x.kind !== "category") return { x, unfinished: marked, ...(cut.length > 0 && { cut }) };
  const say = wordsIn(language);
  const remark = (place: number) =>
    cut.includes(place) ? ` (${say.inPart})` : marked.includes(place) ? ` (${say.unfinished})` : "";
  return { x: { ...x, labels: x.labels.map((label, place) => label + remark(place)) } };
}

const isCut = ({ cause }: UnfinishedPeriod) => cause === "filter";

/** Names them under the picture too, as they may be its series or its points. */
export function unfinishedNote(
  { columns, unfinished = [] }: ResultSet,
  drawn: readonly Column[] = [],
  language?: string,
): string[] {
  const say = wordsIn(language);
  const labelOf = ({ column, cell, label }: UnfinishedPeriod) => {
    const own = language ? drawn.find(({ name }) => name === columns[column]) : undefined;
    const times = own && readTimes(own);
    const time = times?.positions[own?.cells.indexOf(cell) ?? -1];
    return times && typeof time === "number" ? timeLabel(time, times) : label;
  };
  const note = (lead: string, periods: readonly UnfinishedPeriod[]) => {
    const labels = [...new Set(periods.map(labelOf))];
    const named = labels.length > MOST_NAMED ? [...labels.slice(0, MOST_NAMED - 1), say.others] : labels;
    return labels.length > 0 ? [`${lead}: ${listIn(language, named)}.`] : [];
  };
  return [
    ...note(say.partlyWithin, unfinished.filter(isCut)),
    ...note(
      say.unfinished.replace(/^./, (first) => first.toUpperCase()),
      unfinished.filter((period) => !isCut(period)),
    ),
  ];
}
