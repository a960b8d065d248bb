import { countOf, listOf } from "../core/text.ts";
import { isFigure, kindOf } from "./cells.ts";
import { quoted } from "./file-fault.ts";
import { IS_UNIT } from "./numbers.ts";

type Row = readonly string[];

export interface Headings {
  /** Empty for a column that has none. */
  readonly names: Row;
  /** The index of the first row of data. */
  readonly start: number;
  readonly assumptions: readonly string[];
}

const filled = (row: Row = []) => row.filter(Boolean);
const isWords = (row: Row = []) => filled(row).length > 0 && filled(row).every((cell) => kindOf(cell) === "text");
const isLabelled = (row: Row) => filled(row).length <= 2 && /^[^:\d]+:(?: |$)/.test(row[0] ?? "");
const hasRepeats = (row: Row) => new Set(filled(row)).size < filled(row).length;

/** Finds the headings among a table's first rows, whose cells are trimmed. At least one row has a value. */
export function findHeadings(rows: readonly Row[]): Headings {
  let at = firstOfTable(rows);
  const [first = [], second = [], third = []] = rows.slice(at);
  const overFigures = second.filter((_, column) => isFigure(third[column] ?? ""));
  const isUnderGroups =
    hasRepeats(first) ||
    filled(second).length > filled(first).length + Number(first[0] === "") ||
    (filled(overFigures).length > 1 && !isUnits(second) && !/\d/.test(overFigures.join("")));
  if (isUnderGroups && isWords(second) && third.some(isFigure)) at++;

  const [row = [], next = []] = rows.slice(at);
  const above = rows.slice(0, at).filter((each) => filled(each).length > 0);
  const skipped = above.length > 0 ? [skippedNote(above)] : [];
  if (isData(row, rows.slice(at + 1).find((each) => each.some(isFigure)) ?? next))
    return { names: row.map(() => ""), start: at, assumptions: [...skipped, "It has no row of headings."] };
  const hasUnits = isUnits(next) && rows[at + 2]?.some((cell, column) => next[column] && isFigure(cell));
  return {
    names: withGroups(row, rows[at - 1] ?? []).map((name) => name.replace(/\s+/g, " ")),
    start: at + (hasUnits ? 2 : 1),
    assumptions: [...skipped, ...(hasUnits ? [`Skipped a row of units (${listOf(filled(next).map(quoted))}).`] : [])],
  };
}

function skippedNote(above: readonly Row[]): string {
  // A title may well say "in thousands".
  const said = above.slice(0, 3).map((row) => quoted(filled(row).join(" ")));
  return `Skipped ${countOf(above.length, "row")} above the headings (${said.join(", ")}).`;
}

/** The first row that is neither a title nor a detail of the export. */
function firstOfTable(rows: readonly Row[]): number {
  const width = Math.max(...rows.map((row) => filled(row).length));
  const isWide = (row: Row) => filled(row).length * 2 > width || (width === 2 && !row[0] && Boolean(row[1]));
  const isDetail = (row: Row, next: Row = []) => isLabelled(row) && (isLabelled(next) || !next.some(isFigure));
  const found = rows.findIndex((row, at) => isWide(row) && !isDetail(row, rows[at + 1]) && !isPreamble(rows.slice(at)));
  return found < 0 ? rows.findIndex((row) => filled(row).length > 0) : found;
}

/** A few short rows, then an empty one, then what is surely a table. */
function isPreamble(rows: readonly Row[]): boolean {
  const gap = rows.findIndex((row) => filled(row).length === 0);
  if (gap < 0 || gap > 10) return false;
  const block = rows.slice(0, gap);
  const [headings, data] = rows.slice(gap).filter((row) => filled(row).length > 0);
  const isTable = block.length > 2 && block.slice(1).every((row) => row.some((cell) => kindOf(cell) === "number"));
  const widest = Math.max(...block.map((row) => filled(row).length));
  const isShort = widest <= Math.max(2, filled(headings).length - 1) && widest <= filled(headings).length;
  return isShort && !isTable && isWords(headings) && data?.some(isFigure) === true;
}

/** Years, or 1, 2, 3, may well be headings over numbers. */
function isData(row: Row, next: Row): boolean {
  const figures = row.filter(isFigure);
  const areHeadings =
    figures.every((cell) => /^(?:19|20)\d\d$/.test(cell)) ||
    (figures.length > 1 && figures.every((cell, at) => Number(cell) === Number(figures[0]) + at));
  return (
    !areHeadings &&
    next.length > 0 &&
    next.every((cell, at) => !isFigure(cell) || kindOf(row[at] ?? "") === kindOf(cell))
  );
}

function isUnits(row: Row): boolean {
  const isUnit = (cell: string) => IS_UNIT.test(cell) || /^(?:\(\D+\)|\[\D+\]|in \S+)$/.test(cell);
  return filled(row).some(isUnit) && !row.some(isFigure);
}

/** A row above names the columns that have no heading of their own, and tells apart those that share one. */
function withGroups(row: Row, groups: Row): Row {
  if (filled(groups).length < 2) return row;
  return row.map((name, at) => {
    if (name === "") return groups[at] ?? "";
    const isShared = row.indexOf(name) !== row.lastIndexOf(name);
    return isShared ? filled([groups.slice(0, at + 1).findLast(Boolean) ?? "", name]).join(" ") : name;
  });
}
