import { createCanvas } from "@napi-rs/canvas";
import { canvasFont, textContext } from "./fonts.ts";
import type { Font } from "./theme.ts";

const ruler = textContext(createCanvas(1, 1));
const graphemes = new Intl.Segmenter("en-US", { granularity: "grapheme" });

export function widthOf(text: string, font: Font): number {
  ruler.font = canvasFont(text, font);
  return ruler.measureText(text).width;
}

export function widest(texts: readonly string[], font: Font): number {
  return Math.max(0, ...texts.map((text) => widthOf(text, font)));
}

/** Whether the text fits in so many lines without splitting a word. */
export function fitsIn(text: string, font: Font, width: number, lines: number): boolean {
  return widest(wordsOf(text), font) <= width && wrap(text, font, width).length <= lines;
}

/** Breaks between words where it can, and inside a word that is longer than a line. */
export function wrap(text: string, font: Font, width: number): string[] {
  if (widthOf(text, font) <= width) return [text];
  const pieces = wordsOf(text).flatMap((word) => (widthOf(word, font) > width ? charactersOf(word) : [word]));
  const lines: string[] = [];
  let line = "";
  for (const piece of pieces) {
    if (line !== "" && widthOf((line + piece).trimEnd(), font) > width) {
      lines.push(line.trimEnd());
      line = "";
    }
    line = (line + piece).trimStart();
  }
  return [...lines, line.trimEnd()];
}

export function clip(text: string, font: Font, width: number): string {
  if (widthOf(text, font) <= width) return text;
  const kept = charactersOf(text);
  while (kept.length > 1 && widthOf(`${kept.join("")}…`, font) > width) kept.pop();
  return `${kept.join("").trimEnd()}…`;
}

/** As `wrap`, but text that would take more lines loses its middle, since names often differ only at the end. */
export function wrapWithin(text: string, font: Font, width: number, most: number): string[] {
  const characters = charactersOf(text);
  const shortened = (kept: number) =>
    `${characters
      .slice(0, Math.ceil(kept / 2))
      .join("")
      .trimEnd()}…${characters
      .slice(characters.length - Math.floor(kept / 2))
      .join("")
      .trimStart()}`;
  let lines = wrap(text, font, width);
  for (let kept = Math.ceil((characters.length * most) / (lines.length - 1)); lines.length > most && kept > 1; kept--)
    lines = wrap(shortened(Math.min(kept, characters.length - 1)), font, width);
  return lines;
}

function wordsOf(text: string): string[] {
  return text.split(/(?<=[ /_\u3001\u3002])|(?<=\p{L}-)|(?=\p{Script=Han})/u);
}

function charactersOf(text: string): string[] {
  return Array.from(graphemes.segment(text), ({ segment }) => segment);
}
