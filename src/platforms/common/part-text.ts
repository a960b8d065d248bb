import type { Button, ChecklistItem, CitedClaim, Part, TablePart } from "../../messages/message.ts";
import { clip } from "./clip.ts";

const LONGEST_LABELS = 300;

/** In brackets, since a superscript after a figure reads as an exponent. */
export function marksOf({ footnotes }: CitedClaim): string {
  return footnotes.length === 0 ? "" : `\u00A0${footnotes.map((number) => `[${number}]`).join("")}`;
}

/** A part as plain lines. */
export function partText(part: Part): string {
  switch (part.kind) {
    case "progress":
      return lines(...progressLines(part), `⏳ ${part.now}`);
    case "claims":
      return lines(...part.claims.map((claim, index) => `${index === 0 ? "" : "• "}${claim.text}${marksOf(claim)}`));
    case "text":
    case "footer":
      return part.text;
    case "list":
      return lines(part.title, ...part.items.map((item) => `• ${item}`));
    case "notice":
      return part.tone === "warning" ? `⚠️ ${part.text}` : part.text;
    case "headline":
      return lines(part.value, part.label);
    case "chart":
      return lines(part.title, partText(part.fallback));
    case "table":
      return lines(...gridOf(part).map((row) => row.join(" | ")));
    case "footnotes":
      return lines(...part.notes.map(({ number, text }) => `[${number}] ${text}`));
    case "reading":
      return lines(...part.lines);
    case "code":
      return lines(part.title, part.code);
    case "link":
      return `${part.label}: ${part.url}`;
    case "buttons":
      return part.buttons.length === 0 ? "" : `Buttons that could not be shown: ${labelsOf(part.buttons)}`;
  }
}

/** A table for a fixed-width font. */
export function alignedText(table: TablePart): string {
  const grid = gridOf(table);
  const widths = table.columns.map((_, index) => Math.max(...grid.map((row) => row[index]?.length ?? 0)));
  const pad = (cell: string, index: number): string =>
    table.columns[index]?.align === "right" ? cell.padStart(widths[index] ?? 0) : cell.padEnd(widths[index] ?? 0);
  return lines(...grid.map((row) => row.map(pad).join("  ").trimEnd()));
}

function labelsOf(buttons: readonly Button[]): string {
  return clip(buttons.map(({ label }) => label).join(" · "), LONGEST_LABELS);
}

/** A line break in a cell would pass for the start of another row. */
function gridOf({ columns, rows }: TablePart): string[][] {
  return [columns.map(({ label }) => label), ...rows].map((row) => row.map((cell) => cell.replace(/\s*\n\s*/g, " ")));
}

function lines(...texts: readonly string[]): string {
  return texts.filter((text) => text !== "").join("\n");
}

const CHECK_MARKS: Record<ChecklistItem["state"], string> = {
  waiting: "○",
  active: "▸",
  done: "✓",
  short: "◐",
  failed: "✗",
};

/** All of a progress part but its present step. The indent is an em space, since chats fold ordinary ones. */
export function progressLines({
  done,
  checklist = [],
}: Pick<Extract<Part, { kind: "progress" }>, "done" | "checklist">): string[] {
  return [
    ...done.map((step) => `✓ ${step}`),
    ...checklist.map(({ text, state, nested }) => `${nested ? "\u2003" : ""}${CHECK_MARKS[state]} ${text}`),
  ];
}
