import type { ReadFigure } from "../reading.ts";
import { isPlural } from "../text/inflect.ts";
import type { Sheet } from "./sheet.ts";
import { comparisonText, isRunning, nameOf, scopeText } from "./wording.ts";

/** A sentence for each measure of a result that has one row and no axis. */
export function headlineClaims(sheet: Sheet): string[] {
  return sheet.reading.figures.map((figure, at) => headline(sheet, figure, at === 0 ? scopeText(sheet) : ""));
}

function headline(sheet: Sheet, figure: ReadFigure, scope: string): string {
  const [row] = sheet.rows;
  const { column, earlier, isTotal } = figure;
  const subject = `${nameOf(figure)}${scope}`;
  const isNumber = sheet.result.types[sheet.result.columns.indexOf(column)] === "number";
  if (!row || row.cell(column) === null || (isNumber && !row.amount(column))) {
    const before = earlier && row?.amount(earlier) ? ` A ${sheet.reading.shift} earlier it was {${earlier}}.` : "";
    return `nothing is recorded for ${subject}.${before}`;
  }
  const isPast = sheet.span.to !== null && !isRunning(sheet);
  const compared = comparisonText(row, figure, sheet, isRunning(sheet));
  if (figure.isCount && isPlural(nameOf(figure)) && !row.amount(column)?.eq(1)) {
    return `there ${isPast ? "were" : "are"} {${column}} ${subject}${compared}.`;
  }
  const verb = isPast
    ? isTotal
      ? "came to"
      : "was"
    : `${isPlural(nameOf(figure)) && isTotal ? "stand" : "stands"} at`;
  return `${subject} ${isNumber ? verb : "is"} {${column}}${compared}.`;
}
