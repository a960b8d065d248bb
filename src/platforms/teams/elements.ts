// Text goes only into TextRuns: unlike a TextBlock's, their text is never read as Markdown.
import { fieldId, FORM_LIMITS, type FormField } from "../../core/form.ts";
import type { Button, ChartPart, CitedClaim, Field, Part, TablePart } from "../../messages/message.ts";
import { clip } from "../common/clip.ts";
import { marksOf, partText, progressLines } from "../common/part-text.ts";
import { splitThumbs } from "../common/thumbs.ts";
import { inert } from "./inert.ts";
import { LIMITS } from "./limits.ts";

export type Element = { readonly type: string } & Readonly<Record<string, unknown>>;

const BOLD = { weight: "Bolder" };
const QUIET = { size: "Small", isSubtle: true };
const CLOSE = { spacing: "Small" };
/** More than this in bold is a wall, not a lead. */
const LONGEST_BOLD_LEAD = 240;
/** In characters: what a cell's padding takes, and the most that a column claims for its text. */
const CELL = { padding: 4, widest: 30 };

/** A chart part's `image` must be the picture's data URI by now. Thumbs are left to Teams, outside the card. */
export function richElements(part: Part): Element[] {
  switch (part.kind) {
    case "progress":
      return [...quiet(progressLines(part).join("\n")), ...line(`⏳ ${part.now}`, {}, CLOSE)];
    case "claims":
      return finding(part.claims);
    case "text":
      return part.heading ? line(part.text, { ...BOLD, size: "Medium" }, { spacing: "Large" }) : line(part.text);
    case "list":
      return [...line(part.title, BOLD), ...part.items.map((item) => bullet([run(item)]))];
    case "notice":
      return part.tone === "warning" ? boxed("warning", line(partText(part))) : quiet(part.text);
    case "headline":
      return [
        ...line(part.value, { ...BOLD, size: "ExtraLarge" }),
        ...line(part.label, { isSubtle: true }, { spacing: "None" }),
      ];
    case "chart":
      return [image(part)];
    case "table":
      return part.columns.length === 0 ? [] : [table(part)];
    case "code":
      return [...line(part.title, BOLD), ...boxed("emphasis", code(part.code), CLOSE)];
    case "link":
      return [{ type: "ActionSet", actions: [{ type: "Action.OpenUrl", title: part.label, url: part.url }] }];
    case "buttons":
      return [...input(part.field), ...form(part.form), ...actions(splitThumbs(part.buttons).others)];
    case "footnotes":
    case "reading":
    case "footer":
      return quiet(partText(part));
  }
}

/** The same content in the oldest kinds of element. */
export function simpleElements(part: Part): Element[] {
  return part.kind === "buttons"
    ? [...input(part.field), ...form(part.form), ...actions(part.buttons)]
    : line(partText(part));
}

function finding([lead, ...others]: readonly CitedClaim[]): Element[] {
  if (!lead) return [];
  const cited = (claim: CitedClaim, style = {}) => [
    run(claim.text, style),
    ...(claim.footnotes.length > 0 ? [run(marksOf(claim), QUIET)] : []),
  ];
  const leadStyle = lead.text.length <= LONGEST_BOLD_LEAD ? { ...BOLD, size: "Medium" } : {};
  return [paragraph(cited(lead, leadStyle)), ...others.map((claim) => bullet(cited(claim)))];
}

function image({ image: url, alt }: ChartPart): Element {
  return { type: "Image", url, altText: alt.trim() || "Chart", size: "Stretch", msteams: { allowExpand: true } };
}

function table({ columns, rows }: TablePart): Element {
  const row = (cells: readonly string[], style = {}) => ({
    type: "TableRow",
    cells: columns.map(({ align }, index) => ({
      type: "TableCell",
      items: line(cells[index] ?? "", style, align === "right" ? { horizontalAlignment: "Right" } : {}),
    })),
  });
  const labels = columns.map(({ label }) => label);
  return {
    type: "Table",
    columns: labels.map((label, index) => ({ width: widthOf([label, ...rows.map((cells) => cells[index] ?? "")]) })),
    rows: [{ ...row(labels, BOLD), style: "emphasis" }, ...rows.map((cells) => row(cells))],
    firstRowAsHeaders: true,
  };
}

/** A column's share of the table. On a phone, prose can wrap to three lines, but a figure or a word cannot. */
function widthOf(texts: readonly string[]): number {
  const needs = texts.flatMap((text) => [Math.ceil(text.length / 3), ...text.split(" ").map(({ length }) => length)]);
  return Math.min(CELL.widest, Math.max(...needs)) + CELL.padding;
}

function code(text: string): Element[] {
  // A card closes up runs of spaces, which would flatten indentation and misquote a literal.
  const spaced = text.replace(/^ +| {2,}/gm, (spaces) => "\u00A0".repeat(spaces.length));
  return line(spaced, { fontType: "Monospace", size: "Small" });
}

/** Teams adds the value to the data of whichever action is pressed, under the input's id. */
function input(field: Field | undefined): Element[] {
  if (!field) return [];
  return [{ type: "Input.Text", id: "text", label: field.label, isMultiline: true, maxLength: field.longest }];
}

function form(fields: readonly FormField[] = []): Element[] {
  return fields.map(({ label, options, multiple = false, initial: value }, at) => {
    const common = { id: fieldId(at), label: inert(label), value };
    const choices = options?.map((title, index) => ({ title: inert(title), value: String(index) }));
    return choices
      ? { type: "Input.ChoiceSet", choices, isMultiSelect: multiple, ...common }
      : { type: "Input.Text", maxLength: FORM_LIMITS.text, ...common };
  });
}

function actions(buttons: readonly Button[]): Element[] {
  if (buttons.length === 0) return [];
  const row = buttons.slice(0, LIMITS.buttonsInRow).map(({ id, label }) => ({
    type: "Action.Execute",
    title: clip(label.trim(), LIMITS.buttonLabel) || "…",
    verb: "press",
    data: { button: id },
  }));
  return [{ type: "ActionSet", actions: row }, ...actions(buttons.slice(LIMITS.buttonsInRow))];
}

function bullet(runs: readonly Element[]): Element {
  const columns = [
    { type: "Column", width: "auto", items: line("•") },
    { type: "Column", width: "stretch", items: [paragraph(runs)] },
  ];
  return { type: "ColumnSet", columns, ...CLOSE };
}

function boxed(style: string, items: readonly Element[], layout = {}): Element[] {
  return items.length === 0 ? [] : [{ type: "Container", style, items, ...layout }];
}

function quiet(text: string): Element[] {
  return line(text, QUIET, CLOSE);
}

function line(text: string, style = {}, layout = {}): Element[] {
  return text.trim() === "" ? [] : [{ ...paragraph([run(text, style)]), ...layout }];
}

function paragraph(inlines: readonly Element[]): Element {
  return { type: "RichTextBlock", inlines };
}

function run(text: string, style = {}): Element {
  return { type: "TextRun", text: inert(text), ...style };
}
