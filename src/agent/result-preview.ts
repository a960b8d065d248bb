import { fence } from "../core/fence.ts";
import { exactOf } from "../core/format-value.ts";
import type { Cell, ResultSet } from "../core/result-set.ts";
import { countOf, shorten } from "../core/text.ts";

/** With the lines around it, a reply stays under 8 KB. */
const PREVIEW_BYTES = 7_000;
const LONGEST_CELL = 120;
const ROWS_AT_EACH_END = 20;

/** A result as the model sees it: whole if it fits, otherwise both ends and a summary of each column. */
export function previewResult(name: string, result: ResultSet, maxBytes = PREVIEW_BYTES): string {
  if (result.said !== undefined && result.columns.length === 0)
    return `${name}: another system's reply, which can be quoted.\n${fence("reply", shorten(result.said, maxBytes))}`;
  const size = `${name}: ${countOf(result.rows.length, "row")}`;
  const header = JSON.stringify(result.columns);
  const whole = takeWithin([header, ...result.rows.slice(0, maxBytes).map((row) => JSON.stringify(row))], maxBytes);
  if (whole.length === result.rows.length + 1) return `${size}.\n${fence("rows", whole.join("\n"))}`;

  const summaries = takeWithin(
    result.columns.map((_, index) => summarise(result, index)),
    maxBytes / 3,
  );
  const shortHeader = takeWithin([header], maxBytes / 6);
  const room = (maxBytes - bytesOf([...summaries, ...shortHeader])) / 2;
  const line = (row: readonly Cell[]) => JSON.stringify(row.map(shortCell));
  const head = takeWithin(result.rows.slice(0, ROWS_AT_EACH_END).map(line), room);
  const tail = takeWithin(
    result.rows.slice(head.length).slice(-ROWS_AT_EACH_END).toReversed().map(line),
    room,
  ).toReversed();
  const hidden = result.rows.length - head.length - tail.length;
  const body = [
    ...shortHeader,
    ...head,
    ...(hidden > 0 ? [`… ${countOf(hidden, "row")} not shown …`] : []),
    ...tail,
    `Summary of ${summaries.length} of ${countOf(result.columns.length, "column")}, over all rows:`,
    ...summaries,
  ];
  return (
    `${size}, too large to show whole: you see both ends, with long text shortened, and a summary. ` +
    `It is stored complete and can be presented and cited.\n${fence("rows", body.join("\n"))}`
  );
}

function summarise({ columns, types, rows }: ResultSet, index: number): string {
  const cells = rows.map((row) => row[index] ?? null).filter((cell) => cell !== null);
  const facts = [`${new Set(cells).size} distinct`, `${rows.length - cells.length} null`];
  const ordered =
    types[index] === "number" ? byValue(cells) : types[index] === "string" ? [] : cells.map(String).sort();
  if (ordered.length > 0) facts.push(`from ${shortCell(ordered[0] ?? null)} to ${shortCell(ordered.at(-1) ?? null)}`);
  return `${JSON.stringify(shortCell(columns[index] ?? ""))} (${types[index]}): ${facts.join(", ")}`;
}

function byValue(cells: readonly Cell[]): Cell[] {
  return cells
    .flatMap((cell) => {
      const value = exactOf(cell);
      return value ? [{ cell, value }] : [];
    })
    .sort((a, b) => a.value.comparedTo(b.value))
    .map(({ cell }) => cell);
}

function shortCell(cell: Cell): Cell {
  return typeof cell === "string" ? shorten(cell, LONGEST_CELL) : cell;
}

function takeWithin(lines: readonly string[], maxBytes: number): string[] {
  let left = maxBytes;
  const firstOver = lines.findIndex((line) => (left -= bytesOf([line])) < 0);
  return lines.slice(0, firstOver < 0 ? undefined : firstOver);
}

/** Counts each `<` as the wider character that a fence may turn it into. */
function bytesOf(lines: readonly string[]): number {
  return lines.reduce((total, line) => total + Buffer.byteLength(line.replaceAll("<", "‹")) + 1, 0);
}
