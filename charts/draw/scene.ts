import type { ChartConfiguration } from "chart.js";
import { type Font, INK } from "./theme.ts";
import { widthOf } from "./typeset.ts";

/** A laid-out picture. Items are painted in order. */
export interface Scene {
  readonly width: number;
  readonly height: number;
  readonly items: readonly Item[];
}

export type Item = Text | Rule | Fill | Swatch | Marks;

export interface Text {
  readonly kind: "text";
  readonly text: string;
  readonly font: Font;
  readonly colour: string;
  /** The left end and the vertical middle of the line. */
  readonly at: Point;
  readonly width: number;
  /** An outline in the paper's colour, for text that may cross a line. */
  readonly halo: boolean;
  /** It reads upwards from `at`. */
  readonly upright?: boolean;
}

export interface Rule {
  readonly kind: "rule";
  readonly from: Point;
  readonly to: Point;
  readonly colour: string;
  readonly thickness: number;
  readonly dashed?: boolean;
}

export interface Fill {
  readonly kind: "fill";
  readonly outline: readonly Point[];
  readonly colour: string;
}

export interface Swatch {
  readonly kind: "swatch";
  readonly at: Point;
  readonly colour: string;
  readonly shape: Shape;
}

export type Shape = "circle" | "rect" | "triangle" | "rectRot";

/** Bars, lines, points or slices, which Chart.js draws so that their scales span `box` exactly. */
export interface Marks {
  readonly kind: "marks";
  readonly box: Box;
  readonly config: ChartConfiguration<"bar" | "line" | "scatter" | "doughnut", (number | Point)[]>;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** Where a block may go. It takes as much height as it needs. */
export interface Frame {
  readonly left: number;
  readonly right: number;
  readonly top: number;
}

export interface Box extends Frame {
  readonly bottom: number;
}

export interface Block {
  readonly items: readonly Item[];
  readonly bottom: number;
  /** Remarks on how it was drawn, for the foot of the picture. */
  readonly notes?: readonly string[];
}

interface TextStyle {
  readonly colour?: string;
  readonly align?: keyof typeof SHARE_BEFORE_ANCHOR;
  readonly halo?: boolean;
}

const SHARE_BEFORE_ANCHOR = { left: 0, centre: 0.5, right: 1 };

export function text(content: string, font: Font, anchor: Point, style: TextStyle = {}): Text {
  const { colour = INK, align = "left", halo = false } = style;
  const width = widthOf(content, font);
  const at = { x: anchor.x - width * SHARE_BEFORE_ANCHOR[align], y: anchor.y };
  return { kind: "text", text: content, font, colour, at, width, halo };
}

/** Lines one under another, with the top of the first at the anchor. */
export function paragraph(lines: readonly string[], font: Font, anchor: Point, style: TextStyle = {}): Block {
  return {
    items: lines.map((line, row) =>
      text(line, font, { x: anchor.x, y: anchor.y + (row + 0.5) * font.lineHeight }, style),
    ),
    bottom: anchor.y + lines.length * font.lineHeight,
  };
}

export function rule(from: Point, to: Point, colour: string, thickness = 2): Rule {
  return { kind: "rule", from, to, colour, thickness };
}

export function rectangle({ left, right, top, bottom }: Box, colour: string): Fill {
  const outline = [
    { x: left, y: top },
    { x: right, y: top },
    { x: right, y: bottom },
    { x: left, y: bottom },
  ];
  return { kind: "fill", outline, colour };
}

export function boxOf({ at, width, font, upright }: Text): Box {
  if (upright) return { left: at.x - font.size / 2, right: at.x + font.size / 2, top: at.y - width, bottom: at.y };
  return { left: at.x, right: at.x + width, top: at.y - font.size / 2, bottom: at.y + font.size / 2 };
}

export function overlap(a: Box, b: Box, gap = 0): boolean {
  return a.left < b.right + gap && b.left < a.right + gap && a.top < b.bottom && b.top < a.bottom;
}

/** Whether any two texts come within `gap` of each other side by side. */
export function crowded(texts: readonly Text[], gap: number): boolean {
  const boxes = texts.map(boxOf);
  return boxes.some((box, index) => boxes.slice(index + 1).some((other) => overlap(box, other, gap)));
}

/** Blocks one under another. An empty block takes no gap. */
export function stack(frame: Frame, gap: number, parts: readonly ((frame: Frame) => Block)[]): Block {
  return parts.reduce<Block>(
    (above, part) => {
      const block = part({ ...frame, top: above.bottom + (above.items.length > 0 ? gap : 0) });
      if (block.items.length === 0) return above;
      const notes = [...(above.notes ?? []), ...(block.notes ?? [])];
      return { items: [...above.items, ...block.items], bottom: block.bottom, notes };
    },
    { items: [], bottom: frame.top },
  );
}
