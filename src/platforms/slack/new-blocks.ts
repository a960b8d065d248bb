// Blocks that Slack added in 2025 and 2026. Each has a fallback in blocks.ts, for a workspace that refuses it.
import type { KnownBlock } from "@slack/web-api";
import type { Button, ChecklistItem, TablePart } from "../../messages/message.ts";
import { listOf } from "../../core/text.ts";
import { clip } from "../common/clip.ts";
import { progressLines } from "../common/part-text.ts";
import type { Thumbs } from "../common/thumbs.ts";
import { LIMITS } from "./limits.ts";
import { BLANK, paragraph, plain, raw, rich, spans } from "./text-blocks.ts";

/** Slack sorts a column as numbers only if every cell is one, so an empty cell is a number below all others. */
const NO_VALUE = -1e301;

const STATUSES = {
  waiting: "pending",
  active: "in_progress",
  done: "complete",
  short: "complete",
  failed: "error",
} as const satisfies Record<ChecklistItem["state"], string>;

export function isNewBlock({ type }: KnownBlock): boolean {
  return type === "data_table" || type === "plan" || type === "context_actions";
}

export function dataTable({ columns, rows }: TablePart): KnownBlock {
  const cellsOf = (row: readonly string[], at: number) =>
    columns.map(({ sortKeys }, index) => {
      const cell = raw(row[index] ?? "");
      return sortKeys ? ({ type: "raw_number", value: sortKeys[at] ?? NO_VALUE, text: cell.text } as const) : cell;
    });
  return {
    type: "data_table",
    caption: captionOf(columns),
    page_size: Math.min(rows.length, LIMITS.dataTablePage),
    rows: [columns.map(({ label }) => raw(label)), ...rows.map(cellsOf)],
  };
}

/** "Revenue by Country". */
function captionOf(columns: TablePart["columns"]): string {
  const labels = (side: string) =>
    listOf(columns.flatMap(({ label, align }) => (align === side && label.trim()) || []));
  return clip([labels("right"), labels("left")].filter(Boolean).join(" by "), LIMITS.title) || "Table";
}

/** Each edit folds a plan up again, so its title must tell how far the run is. */
export function plan(title: string, checklist: readonly ChecklistItem[]): KnownBlock {
  const steps: { step: ChecklistItem; items: ChecklistItem[] }[] = [];
  for (const each of checklist) {
    const above = steps.at(-1);
    if (each.nested && above) above.items.push({ ...each, nested: false });
    else steps.push({ step: each, items: [] });
  }
  const titled = (text: string) => clip(text.trim(), LIMITS.title) || BLANK;
  const tasks = steps.slice(0, LIMITS.planTasks).map(({ step: { text, state }, items }, index) => {
    const [details] = rich(paragraph(spans(progressLines({ done: [], checklist: items }).join("\n"))));
    return {
      task_id: `step-${index + 1}`,
      // Slack has no status for a step that fell short, and a bare tick would overstate it.
      title: titled(state === "short" ? `Partly done: ${text}` : text),
      status: STATUSES[state],
      ...(details && { details }),
    };
  });
  return { type: "plan", title: titled(title), tasks };
}

export function feedback({ up, down }: Thumbs): KnownBlock {
  const thumb = ({ id, label }: Button, meaning: string) => ({
    text: plain(label),
    value: id,
    accessibility_label: meaning,
  });
  const buttons = { positive_button: thumb(up, "Good answer"), negative_button: thumb(down, "Bad answer") };
  return { type: "context_actions", elements: [{ type: "feedback_buttons", action_id: "thumbs", ...buttons }] };
}
