import type { ResultSet, UnfinishedPeriod } from "../../src/core/result-set.ts";
import { listOf } from "../../src/core/text.ts";
import type { ChartData } from "../chart.ts";
import type { Column } from "./find-columns.ts";
import type { Placement } from "./place-rows.ts";

const MOST_NAMED = 3;

/** The axis, with the result's unfinished periods marked: by their places, or in their names where they are categories. */
export function markUnfinished(
  { x, places }: Placement,
  { name, cells }: Column,
  { columns, unfinished = [] }: ResultSet,
): Pick<ChartData, "x" | "unfinished" | "cut"> {
  const placesOf = (periods: readonly UnfinishedPeriod[]) => {
    const own = new Set(periods.filter(({ column }) => columns[column] === name).map(({ cell }) => cell));
    return [...new Set(places.filter((_, row) => own.has(cells[row] ?? null)))].sort((a, b) => a - b);
  };
  const [marked, cut] = [placesOf(unfinished), placesOf(unfinished.filter(isCut))];
  if (marked.length === 0) return { x };
  if (x.kind !== "category") return { x, unfinished: marked, ...(cut.length > 0 && { cut }) };
  const remark = (place: number) =>
    cut.includes(place) ? " (in part)" : marked.includes(place) ? " (unfinished)" : "";
  return { x: { ...x, labels: x.labels.map((label, place) => label + remark(place)) } };
}

const isCut = ({ cause }: UnfinishedPeriod) => cause === "filter";

/** Names them under the picture too, as they may be its series or its points. */
export function unfinishedNote({ unfinished = [] }: ResultSet): string[] {
  const note = (lead: string, periods: readonly UnfinishedPeriod[]) => {
    const labels = [...new Set(periods.map(({ label }) => label))];
    const named = labels.length > MOST_NAMED ? [...labels.slice(0, MOST_NAMED - 1), "others"] : labels;
    return labels.length > 0 ? [`${lead}: ${listOf(named)}.`] : [];
  };
  return [
    ...note("Only partly within the dates asked for", unfinished.filter(isCut)),
    ...note(
      "Unfinished",
      unfinished.filter((period) => !isCut(period)),
    ),
  ];
}
