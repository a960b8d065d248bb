import stringWidth from "string-width";
import type { Message, Part, TablePart } from "../../messages/message.ts";
import { countOf, shorten } from "../../core/text.ts";

const MOST_ROWS = 60;
const WIDEST_CELL = 60;

/** A message as text for a terminal. A chart is shown as its table and the path of its picture. */
export function renderForTerminal({ parts }: Message): string {
  return `${parts.flatMap((part) => linesOf(part)?.map(inert).join("\n") ?? []).join("\n\n")}\n`;
}

/** Escape sequences and direction overrides in a cell could redraw or reorder the screen. */
export function inert(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD");
}

function linesOf(part: Part): string[] | null {
  switch (part.kind) {
    case "progress":
      return [part.now];
    case "claims":
      return part.claims.map(({ text, footnotes }) => `${text} ${footnotes.map((number) => `[${number}]`).join("")}`);
    case "text":
    case "footer":
      return [part.text];
    case "list":
      return [part.title, ...part.items.map((item) => `- ${item}`)];
    case "notice":
      return [`${part.tone === "warning" ? "! " : ""}${part.text}`];
    case "headline":
      return [`${part.label}: ${part.value}`];
    case "chart":
      return [...tableLines(part.fallback), "", `Chart: ${part.image}`];
    case "table":
      return tableLines(part);
    case "footnotes":
      return part.notes.map(({ number, text }) => `[${number}] ${text}`);
    case "reading":
      return ["How I read it:", ...part.lines.map((line) => `- ${line}`)];
    case "code":
      return [part.title, ...part.code.split(/\r?\n/).map((line) => `    ${line}`)];
    case "link":
      return [`${part.label}: ${part.url}`];
    case "buttons":
      return null;
  }
}

export function tableLines({ columns, rows, totalRows }: Omit<TablePart, "kind">, mostRows = MOST_ROWS): string[] {
  const shown = rows.slice(0, mostRows);
  const grid = [columns.map(({ label }) => label), ...shown].map((row) =>
    row.map((cell, index) => {
      const oneLine = inert(cell.replace(/\s+/g, " "));
      // A number that is cut reads as another number.
      return columns[index]?.align === "right" ? oneLine : shorten(oneLine, WIDEST_CELL);
    }),
  );
  const widths = columns.map((_, index) => Math.max(...grid.map((row) => stringWidth(row[index] ?? ""))));
  const pad = (cell: string, index: number) => {
    const padding = " ".repeat((widths[index] ?? 0) - stringWidth(cell));
    return columns[index]?.align === "right" ? padding + cell : cell + padding;
  };
  const [header = "", ...body] = grid.map((row) => row.map(pad).join("  ").trimEnd());
  const note =
    totalRows > shown.length ? [`… ${countOf(totalRows - shown.length, "more row")}; --json has them all.`] : [];
  return [header, widths.map((width) => "─".repeat(width)).join("  "), ...body, ...note];
}
