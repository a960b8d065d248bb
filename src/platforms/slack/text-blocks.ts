// Only rich text, plain text and raw cells are used: unlike `mrkdwn`, Slack finds no markup, link or ping in them.
import type { PlainTextElement, RichTextBlock, RichTextBlockElement, RichTextText } from "@slack/web-api";
import { split } from "../common/clip.ts";
import { LIMITS } from "./limits.ts";

/** Slack refuses an empty cell or label. */
export const BLANK = "\u200B";

export function raw(text: string) {
  return { type: "raw_text", text: text.trim() === "" ? BLANK : text } as const;
}

export function plain(text: string): PlainTextElement {
  return { type: "plain_text", text, emoji: false };
}

export function rich(...all: readonly RichTextBlockElement[]): RichTextBlock[] {
  const elements = all.filter((element) => element.elements.length > 0);
  return elements.length === 0 ? [] : [{ type: "rich_text", elements }];
}

export function paragraph(elements: RichTextText[]) {
  return { type: "rich_text_section", elements } as const;
}

export function bullets(items: readonly RichTextText[][]): RichTextBlockElement {
  return { type: "rich_text_list", style: "bullet", elements: items.filter((item) => item.length > 0).map(paragraph) };
}

export function preformatted(text: string): RichTextBlockElement {
  return { type: "rich_text_preformatted", elements: spans(text) };
}

export function spans(text: string): RichTextText[] {
  return split(text, LIMITS.textObject).map((piece) => ({ type: "text", text: piece }));
}

export function bold(text: string): RichTextText[] {
  return spans(text).map((span) => ({ ...span, style: { bold: true } }));
}
