import { humanise, inSentence } from "../../../charts/labels.ts";
import type { ChartSpec } from "../../../charts/spec.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { capitalised } from "../../reader/text/words.ts";

const MOST_FIGURES = 4;
const MOST_LABELS = 2;
/** Numbers that name a row rather than measure it. */
const IDENTIFIER = /(?:^| )(?:id|key|code|no|year|quarter|month|week|day|hour|rank)$/i;

export function nameOf(column: string): string {
  return inSentence(humanise(column));
}

/** What might be said of any result, in placeholders alone. Each claim comes in its forms, the fullest first. */
export function claimsAbout({ columns, types, rows }: ResultSet, chart: Omit<ChartSpec, "caption"> | null): string[][] {
  const typeOf = (column: string) => types[columns.indexOf(column)] ?? "";
  const isFigure = (column: string) => typeOf(column) === "number" && !IDENTIFIER.test(nameOf(column));
  const figures = chart?.y ?? columns.filter(isFigure);
  const labels = chart ? [chart.x, ...(chart.series ? [chart.series] : [])] : columns.filter((each) => !isFigure(each));
  const labelAt = (row: string) =>
    labels.map((label) => `${typeOf(label) === "number" ? `${nameOf(label)} ` : ""}{${label}${row}}`).join(", ");

  const [only, second] = rows;
  if (!only) return [];
  if (!second) {
    const whose = figures.length > 0 && labels.length > 0 ? ` for ${labelAt("")}` : "";
    const told = (figures.length > 0 ? figures : labels).filter((column) => only[columns.indexOf(column)] !== null);
    if (told.length > MOST_FIGURES || labels.length > MOST_LABELS) return [];
    return told.map((column) => [whose, ""].map((of) => `${capitalised(nameOf(column))}${of}: {${column}}.`));
  }

  const [figure] = figures;
  if (!figure || labels.length === 0 || labels.length > MOST_LABELS) return [];
  const extreme = (end: "highest" | "lowest") => [
    `Of these rows, ${labelAt(`[${end} ${figure}]`)} has the ${end} ${nameOf(figure)}, at {${figure}[${end} ${figure}]}.`,
    `The ${end} ${nameOf(figure)} in these rows is {${end}(${figure})}.`,
  ];
  if (labels.length === 1 && /^(?:date|timestamp)/.test(typeOf(labels.join())))
    return [[`${capitalised(nameOf(figure))} for ${labelAt("[last]")}: {${figure}[last]}.`], extreme("highest")];
  const amounts = rows.map((row) => Number(row[columns.indexOf(figure)]));
  const risesThroughout = amounts.every((amount, at) => amount >= (amounts[at - 1] ?? amount));
  return [extreme(risesThroughout ? "lowest" : "highest")];
}
