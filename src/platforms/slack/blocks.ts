import type { KnownBlock, PlainTextElement } from "@slack/web-api";
import type { Button, ChartPart, CitedClaim, Field, Part, TablePart } from "../../messages/message.ts";
import { clip, split } from "../common/clip.ts";
import { alignedText, marksOf, partText, progressLines } from "../common/part-text.ts";
import { startsSection } from "../common/sections.ts";
import { splitThumbs } from "../common/thumbs.ts";
import { formBlocks } from "./form.ts";
import { LIMITS } from "./limits.ts";
import { dataTable, feedback, plan } from "./new-blocks.ts";
import { BLANK, bold, bullets, paragraph, plain, preformatted, raw, rich, spans } from "./text-blocks.ts";

/** More than this in bold is a wall, not a lead. */
const LONGEST_BOLD_LEAD = 240;
const LONGEST_UNWRAPPED_CELL = 30;
const JOINS_TEXT: ReadonlySet<Part["kind"]> = new Set(["claims", "headline", "notice"]);

/** With Slack's sortable tables, plans and feedback buttons. */
export function richBlocks(parts: readonly Part[]): KnownBlock[] {
  return layOut(parts, (part) => {
    if (part.kind === "table") return part.rows.length > 0 && part.columns.length > 0 ? [dataTable(part)] : null;
    if (part.kind === "progress") return part.checklist?.length ? [plan(part.now, part.checklist)] : null;
    if (part.kind !== "buttons") return null;
    const { thumbs, others } = splitThumbs(part.buttons);
    return thumbs && [...blocksOf({ ...part, buttons: others }), feedback(thumbs)];
  });
}

/** For a workspace that refuses those. */
export function classicBlocks(parts: readonly Part[]): KnownBlock[] {
  return layOut(parts, () => null);
}

function layOut(parts: readonly Part[], newBlocksOf: (part: Part) => KnownBlock[] | null): KnownBlock[] {
  const blocks: KnownBlock[] = [];
  for (const [index, part] of parts.entries()) {
    if (startsSection(parts, index)) blocks.push({ type: "divider" });
    // A message can hold only one table block.
    const isFurtherTable = part.kind === "table" && blocks.some(({ type }) => type === "table");
    const own = newBlocksOf(part) ?? (isFurtherTable ? rich(preformatted(alignedText(part))) : blocksOf(part));
    for (const block of own) {
      const joined = join(blocks.at(-1), block, part);
      if (joined) blocks.splice(-1, 1, joined);
      else blocks.push(block);
    }
  }
  return blocks;
}

/** Slack puts a gap around each block. So quiet lines share one, and so do findings, figures and warnings. */
function join(above: KnownBlock | undefined, below: KnownBlock, { kind }: Part): KnownBlock | null {
  if (above?.type === "rich_text" && below.type === "rich_text" && JOINS_TEXT.has(kind)) {
    const [last, [next]] = [above.elements.at(-1), below.elements];
    if (last?.type !== "rich_text_section" || next?.type !== "rich_text_section")
      return { ...above, elements: [...above.elements, ...below.elements] };
    const elements = [...last.elements, ...spans("\n"), ...next.elements];
    return { ...above, elements: above.elements.with(-1, { ...last, elements }) };
  }
  if (above?.type !== "context" || below.type !== "context") return null;
  const text = [...above.elements, ...below.elements].map((each) => ("text" in each ? each.text : "")).join("\n");
  return text.length <= LIMITS.textObject ? { type: "context", elements: [plain(text)] } : null;
}

/** The same content in the oldest kinds of block. */
export function simpleBlocks(parts: readonly Part[]): KnownBlock[] {
  return parts.flatMap((part): KnownBlock[] => {
    if (part.kind === "buttons") return [...input(part.field), ...formBlocks(part.form), ...actions(part.buttons)];
    if (part.kind === "footnotes" || part.kind === "reading" || part.kind === "footer") return quiet(partText(part));
    return plainPieces(partText(part)).map((text) => ({ type: "section", text }));
  });
}

function blocksOf(part: Part): KnownBlock[] {
  switch (part.kind) {
    case "progress":
      return [...quiet(progressLines(part).join("\n")), ...rich(paragraph(spans(`⏳ ${part.now}`)))];
    case "claims":
      return finding(part.claims);
    case "text":
      return part.heading ? [{ type: "header", text: plain(part.text) }] : rich(paragraph(spans(part.text)));
    case "list":
      return rich(paragraph(bold(part.title)), bullets(part.items.map((item) => spans(item))));
    case "notice":
      return part.tone === "warning" ? rich(paragraph(spans(partText(part)))) : quiet(part.text);
    case "headline":
      return rich(paragraph([...spans(part.label && `${part.label}: `), ...bold(part.value)]));
    case "chart":
      return [image(part)];
    case "table":
      return part.columns.length === 0 ? [] : [table(part)];
    case "code":
      return rich(paragraph(bold(part.title)), preformatted(part.code));
    case "link":
      return rich({ type: "rich_text_section", elements: [{ type: "link", url: part.url, text: part.label }] });
    case "buttons":
      return [...input(part.field), ...formBlocks(part.form), ...actions(part.buttons)];
    case "footnotes":
    case "reading":
    case "footer":
      return quiet(partText(part));
  }
}

function finding([lead, ...others]: readonly CitedClaim[]): KnownBlock[] {
  if (!lead) return [];
  const leadText = lead.text.length <= LONGEST_BOLD_LEAD ? bold(lead.text) : spans(lead.text);
  return rich(
    paragraph([...leadText, ...spans(marksOf(lead))]),
    bullets(others.map((claim) => spans(claim.text + marksOf(claim)))),
  );
}

function image({ image: id, title, alt }: ChartPart): KnownBlock {
  const block = { type: "image", slack_file: { id }, alt_text: alt.trim() || "Chart" } as const;
  return title.trim() === "" ? block : { ...block, title: plain(title) };
}

function table({ columns, rows }: TablePart): KnownBlock {
  return {
    type: "table",
    rows: [columns.map(({ label }) => rich(paragraph(bold(label)))[0] ?? raw("")), ...rows.map((row) => row.map(raw))],
    column_settings: columns.map(({ align }, index) => ({
      align,
      is_wrapped: rows.some((row) => (row[index]?.length ?? 0) > LONGEST_UNWRAPPED_CELL),
    })),
  };
}

function input(field: Field | undefined): KnownBlock[] {
  if (!field) return [];
  const element = { type: "plain_text_input", action_id: "text", multiline: true, max_length: field.longest } as const;
  return [{ type: "input", block_id: "field", label: plain(field.label), element }];
}

function actions(buttons: readonly Button[]): KnownBlock[] {
  if (buttons.length === 0) return [];
  const elements = buttons.slice(0, LIMITS.buttonsInRow).map(({ id, label, style }, index) => ({
    type: "button" as const,
    action_id: `button-${index}`,
    text: plain(clip(label.trim(), LIMITS.buttonLabel) || BLANK),
    value: id,
    ...(style && { style }),
  }));
  return [{ type: "actions", elements }, ...actions(buttons.slice(LIMITS.buttonsInRow))];
}

function quiet(text: string): KnownBlock[] {
  return plainPieces(text).map((piece) => ({ type: "context", elements: [piece] }));
}

function plainPieces(text: string): PlainTextElement[] {
  return split(text, LIMITS.textObject)
    .filter((piece) => piece.trim() !== "")
    .map(plain);
}
