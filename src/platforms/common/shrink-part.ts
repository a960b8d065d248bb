import { actionOf } from "../../messages/buttons.ts";
import type { Button, Part, TablePart } from "../../messages/message.ts";
import { countOf } from "../../core/text.ts";
import { clip } from "./clip.ts";

/** How much of each kind of part a platform shows. Lengths are in UTF-16 units. */
export interface Bounds {
  readonly tableRows: number;
  readonly tableColumns: number;
  readonly tableCell: number;
  readonly tableText: number;
  readonly imageText: number;
  readonly progressSteps: number;
  /** With a longer label, the options are also listed in full. */
  readonly visibleButtonLabel: number;
}

export interface Shrunk {
  readonly parts: readonly Part[];
  /** Something was left out that the parts themselves do not own up to. */
  readonly shortened: boolean;
}

/** What a line costs besides its text, so that a thousand empty ones are not free. */
const LINE_COST = 4;
const WARNING_WEIGHT = 3;

/** Brings a part down to about `room` characters. */
export function shrinkPart(part: Part, room: number, bounds: Bounds): Shrunk {
  let shortened = false;

  function cut(text: string, length: number = room): string {
    shortened ||= text.length > length;
    return clip(text, length);
  }

  /** Keeps whole items, since half a sentence can say the opposite. Only a first item that is too long is cut. */
  function leading<Item>(items: readonly Item[], textOf: (item: Item) => string): Item[] {
    let used = 0;
    const kept = items.filter((item, index) => (used += textOf(item).length + LINE_COST) <= room || index === 0);
    shortened ||= kept.length < items.length;
    return kept;
  }

  const lines = (items: readonly string[]): string[] => leading(items, String).map((line) => cut(line));
  const sentences = <Item extends { readonly text: string }>(items: readonly Item[]): Item[] =>
    leading(items, ({ text }) => text).map((item) => ({ ...item, text: cut(item.text) }));

  function shrink(): Part | Part[] {
    switch (part.kind) {
      case "progress": {
        const step = (text: string): string => clip(text, Math.floor(room / bounds.progressSteps));
        const checklist = part.checklist && sentences(part.checklist);
        return {
          ...part,
          done: part.done.slice(-bounds.progressSteps).map(step),
          now: clip(part.now, room),
          checklist,
        };
      }
      case "claims":
        return { ...part, claims: sentences(part.claims) };
      case "footnotes":
        return { ...part, notes: sentences(part.notes) };
      case "text":
      case "footer":
        return { ...part, text: cut(part.text) };
      case "notice":
        return { ...part, text: cut(part.text, part.tone === "warning" ? room * WARNING_WEIGHT : room) };
      case "list":
        return { ...part, title: cut(part.title), items: lines(part.items) };
      case "reading":
        return { ...part, lines: lines(part.lines) };
      case "headline":
        return { ...part, value: cut(part.value), label: cut(part.label) };
      case "code":
        return { ...part, title: cut(part.title), code: cut(part.code) };
      case "chart":
        return { ...part, title: clip(part.title, bounds.imageText), alt: clip(part.alt, bounds.imageText) };
      case "table":
        return shrinkTable(part, Math.min(room, bounds.tableText), bounds);
      case "link":
        return part;
      case "buttons": {
        const isCut = ({ label }: Button) => label.length > bounds.visibleButtonLabel;
        if (!part.buttons.some(isCut)) return part;
        const options = part.buttons.filter((each) => isCut(each) || actionOf(each.id)?.kind === "choose");
        return [{ kind: "list", title: "", items: lines(options.map(({ label }) => label)) }, part];
      }
    }
  }

  const parts = [shrink()].flat();
  return { parts, shortened };
}

function shrinkTable(table: TablePart, room: number, bounds: Bounds): Part[] {
  const cells = [table.columns.map(({ label }) => label), ...table.rows.slice(0, bounds.tableRows)].map((row) =>
    table.columns.slice(0, bounds.tableColumns).map((_, index) => clip(row[index] ?? "", bounds.tableCell)),
  );
  const size = (height: number, width: number): number =>
    cells
      .slice(0, height)
      .flatMap((row) => row.slice(0, width))
      .reduce((sum, cell) => sum + cell.length + LINE_COST, 0);

  let height = cells.length;
  let width = Math.min(table.columns.length, bounds.tableColumns);
  while (height > 2 && size(height, width) > room) height--;
  while (width > 1 && size(height, width) > room) width--;

  const [labels = [], ...rows] = cells.slice(0, height).map((row) => row.slice(0, width));
  const columns = table.columns.slice(0, width).map((column, index) => ({ ...column, label: labels[index] ?? "" }));
  const totalRows = Math.max(table.totalRows, table.rows.length);
  const shown = [
    ...(rows.length < totalRows ? [`${rows.length} of ${countOf(totalRows, "row")}`] : []),
    ...(width < table.columns.length ? [`${width} of ${countOf(table.columns.length, "column")}`] : []),
  ];
  const shrunk: Part = { kind: "table", columns, rows, totalRows };
  if (shown.length === 0) return [shrunk];
  return [shrunk, { kind: "notice", tone: "info", text: `Showing the first ${shown.join(" and ")}.` }];
}
