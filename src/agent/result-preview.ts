import { fence } from "../core/fence.ts";
import { exactOf, floatOf } from "../core/format-value.ts";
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
  const whole = takeWithin([result.columns, ...result.rows.slice(0, maxBytes)], maxBytes, (row) => JSON.stringify(row));
  if (whole.length === result.rows.length + 1) return `${size}.\n${fence("rows", whole.join("\n"))}`;

  const summaries = takeWithin([...result.columns.keys()], maxBytes / 3, (index) => summarise(result, index));
  const shortHeader = takeWithin([header], maxBytes / 6, String);
  const room = (maxBytes - bytesOf([...summaries, ...shortHeader])) / 2;
  const line = (row: readonly Cell[]) => JSON.stringify(row.map(shortCell));
  const head = takeWithin(result.rows.slice(0, ROWS_AT_EACH_END), room, line);
  const tail = takeWithin(
    result.rows.slice(head.length).slice(-ROWS_AT_EACH_END).toReversed(),
    room,
    line,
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
  const distinct = new Set(cells);
  const facts = [`${distinct.size} distinct`, `${rows.length - cells.length} null`];
  const ordered =
    types[index] === "number"
      ? endsByValue([...distinct])
      : types[index] === "string"
        ? []
        : [...distinct].map(String).sort();
  if (ordered.length > 0) facts.push(`from ${shortCell(ordered[0] ?? null)} to ${shortCell(ordered.at(-1) ?? null)}`);
  return `${JSON.stringify(shortCell(columns[index] ?? ""))} (${types[index]}): ${facts.join(", ")}`;
}

/** Those that are least or greatest as floats, in their exact order. */
function endsByValue(cells: readonly Cell[]): Cell[] {
  const floats = cells.map(floatOf);
  const least = floats.reduce<number>((end, float) => Math.min(end, float ?? end), Infinity);
  const greatest = floats.reduce<number>((end, float) => Math.max(end, float ?? end), -Infinity);
  return cells
    .filter((_, at) => floats[at] === least || floats[at] === greatest)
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

/** The lines of the first items, as many as fit. No further one is written. */
function takeWithin<Item>(items: readonly Item[], maxBytes: number, lineOf: (item: Item) => string): string[] {
  const lines: string[] = [];
  let left = maxBytes;
  for (const item of items) {
    const line = lineOf(item);
    if ((left -= bytesOf([line])) < 0) break;
    lines.push(line);
  }
  return lines;
}

/** Counts each `<` as the wider character that a fence may turn it into. */
function bytesOf(lines: readonly string[]): number {
  return lines.reduce((total, line) => total + Buffer.byteLength(line.replaceAll("<", "‹")) + 1, 0);
}
