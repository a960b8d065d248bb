import { type CategoryAxis, type Chart, isStacked, type Panel } from "../chart.ts";
import { guideEntries } from "./guides.ts";
import { layOutLegend } from "./legend.ts";
import { tracesOf } from "./plots.ts";
import { drawRowPanel, type RowGeometry } from "./row-panel.ts";
import { type Block, type Frame, type Item, paragraph, stack } from "./scene.ts";
import { FONTS } from "./theme.ts";
import { fitsIn, widest, wrap } from "./typeset.ts";

const LABEL_SHARE = 0.38;
const LABEL_GAP = 20;
const PANEL_GAP = 30;

/** Horizontal bars. Panels stand side by side and share the names. */
export function layOutRows(chart: Chart, { labels }: CategoryAxis, frame: Frame): Block {
  const traces = chart.panels.map((panel) => tracesOf(chart, panel));
  const width = frame.right - frame.left;
  const room = width * (chart.panels.length > 2 ? 0.24 : LABEL_SHARE);
  // A name too long to stand beside its bar goes above it, where it has the whole width.
  const beside = labels.every((label) => fitsIn(label, FONTS.label, room, 2));
  const names = labels.map((label) => wrap(label, FONTS.label, beside ? room : width));
  const left = frame.left + (beside ? widest(names.flat(), FONTS.label) + LABEL_GAP : 0);
  const panelWidth = (frame.right - left + PANEL_GAP) / chart.panels.length - PANEL_GAP;
  const sidesOf = (index: number) => {
    const start = left + index * (panelWidth + PANEL_GAP);
    return { left: Math.round(start), right: Math.round(start + panelWidth) };
  };

  const heading = ({ name }: Panel, index: number, top: number): Block =>
    paragraph(wrap(name, FONTS.value, panelWidth), FONTS.value, { x: sidesOf(index).left, y: top });
  const headings = ({ top }: Frame): Block => {
    const blocks = chart.panels.length > 1 ? chart.panels.map((panel, index) => heading(panel, index, top)) : [];
    return { items: blocks.flatMap(({ items }) => items), bottom: Math.max(...blocks.map(({ bottom }) => bottom)) };
  };
  const body = ({ top }: Frame): Block => {
    const barsInRow = isStacked(chart) ? 1 : Math.max(...traces.map(({ length }) => length));
    const axisRoom = isStacked(chart) ? FONTS.tick.lineHeight + 8 : 0;
    const rows = placeRows(names, { left, top: Math.round(top + axisRoom) }, barsInRow, beside);
    const bars = chart.panels.flatMap((panel, index) =>
      drawRowPanel(chart, panel, { ...sidesOf(index), top: Math.round(top + axisRoom), bottom: rows.bottom }, rows),
    );
    return { items: [...bars, ...rows.items], bottom: rows.bottom };
  };
  return stack(frame, 16, [
    (rest) =>
      layOutLegend([...(traces.some(({ length }) => length > 1) ? traces.flat() : []), ...guideEntries(chart)], rest),
    headings,
    body,
  ]);
}

function placeRows(
  names: readonly (readonly string[])[],
  { left, top }: Pick<Frame, "left" | "top">,
  barsInRow: number,
  beside: boolean,
): Block & RowGeometry {
  const isDense = names.length * barsInRow > 16;
  const thickness = isDense || barsInRow > 1 || !beside ? 32 : 44;
  const pitch = thickness + 4;
  const barsHeight = barsInRow * pitch;
  const gap = barsInRow > 1 || !beside ? 20 : isDense ? 4 : 12;
  const items: Item[] = [];
  const centres: number[] = [];
  let y = top + gap / 2;
  for (const lines of names) {
    const nameHeight = lines.length * FONTS.label.lineHeight;
    const height = beside ? Math.max(nameHeight, barsHeight) : nameHeight + barsHeight + 2;
    const anchor = beside ? { x: left - LABEL_GAP, y: y + (height - nameHeight) / 2 } : { x: left, y };
    items.push(...paragraph(lines, FONTS.label, anchor, { align: beside ? "right" : "left", halo: !beside }).items);
    centres.push(beside ? y + height / 2 : y + height - barsHeight / 2);
    y += height + gap;
  }
  return {
    items,
    centres,
    thickness,
    pitch,
    bandHeight: beside ? undefined : barsHeight,
    bottom: Math.round(y - gap / 2),
  };
}
