import { type Block, type Frame, type Item, paragraph, rule, type Shape } from "./scene.ts";
import { type Colour, FONTS } from "./theme.ts";
import { widest, wrap } from "./typeset.ts";

export interface Entry {
  readonly name: string;
  readonly colour: Pick<Colour, "mark">;
  /** A `line` or `dashes` stand for a guide or an estimate, and are shown even as the only entry. */
  readonly shape?: Shape | "line" | "dashes";
}

const SWATCH_ROOM = 36;
const LINE_ROOM = 54;
const GAP = 34;

const isStroke = (shape: Entry["shape"]) => shape === "line" || shape === "dashes";

/** Entries flow like words. A single series needs no legend, since the subtitle names it. */
export function layOutLegend(entries: readonly Entry[], frame: Frame): Block {
  const items: Item[] = [];
  let [x, y, bottom] = [frame.left, frame.top, frame.top];
  for (const { name, colour, shape = "rect" } of entries.length > 1 || isStroke(entries[0]?.shape) ? entries : []) {
    const room = isStroke(shape) ? LINE_ROOM : SWATCH_ROOM;
    const lines = wrap(name, FONTS.tick, frame.right - frame.left - room);
    const width = room + widest(lines, FONTS.tick);
    if (x > frame.left && x + width > frame.right) [x, y] = [frame.left, bottom + 6];
    const label = paragraph(lines, FONTS.tick, { x: x + room, y });
    const at = { x: x + 12, y: y + FONTS.tick.lineHeight / 2 };
    const key: Item = isStroke(shape)
      ? { ...rule({ x, y: at.y }, { x: x + room - 12, y: at.y }, colour.mark, 5), dashed: shape === "dashes" }
      : { kind: "swatch", at, colour: colour.mark, shape };
    items.push(key, ...label.items);
    x += width + GAP;
    bottom = Math.max(bottom, label.bottom);
  }
  return { items, bottom };
}
