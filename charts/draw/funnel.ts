import type { Chart } from "../chart.ts";
import { conversionsOf } from "../derived.ts";
import { placeLabel } from "../labels.ts";
import { valueLabels } from "../number-labels.ts";
import { type Block, type Frame, paragraph, rectangle, stack, text } from "./scene.ts";
import { colourAt, FONTS, QUIET } from "./theme.ts";
import { widest, widthOf, wrap } from "./typeset.ts";

const THICKNESS = 48;
const THINNEST = 4;
const GAP = 28;

/** Each step's bar lies over a pale one as long as the step before, so that what was lost can be seen. */
export function layOutFunnel(chart: Chart, frame: Frame): Block {
  const { format = null, series = [] } = chart.panels[0] ?? {};
  const values = series[0]?.values ?? [];
  const labels = valueLabels(values, format);
  const { steps, overall } = conversionsOf(chart);
  const { left, right } = frame;
  const start = left + Math.ceil(widest(labels, FONTS.value)) + 16;
  const endOf = (at: number) => start + Math.max(THINNEST, ((right - start) * Number(values[at])) / Number(values[0]));
  const { mark } = colourAt(0);

  const step =
    (at: number) =>
    ({ top }: Frame): Block => {
      const share = steps[at] ?? "";
      const room = right - start - (share ? widthOf(share, FONTS.note) + GAP : 0);
      const name = paragraph(wrap(placeLabel(chart.x, at), FONTS.strong, room), FONTS.strong, { x: start, y: top });
      const bar = { left: start, top: name.bottom + 4, bottom: name.bottom + 4 + THICKNESS };
      const shareAt = { x: right, y: name.bottom - FONTS.note.lineHeight / 2 };
      const items = [
        ...name.items,
        ...(at > 0 ? [rectangle({ ...bar, right: endOf(at - 1) }, `${mark}2e`)] : []),
        rectangle({ ...bar, right: endOf(at) }, mark),
        text(labels[at] ?? "", FONTS.value, { x: start - 16, y: bar.top + THICKNESS / 2 }, { align: "right" }),
        ...(share ? [text(share, FONTS.note, shareAt, { align: "right", colour: QUIET })] : []),
      ];
      return { items, bottom: bar.bottom };
    };
  const total = ({ top }: Frame) =>
    paragraph(
      overall.map((line) => line.slice(0, -1)),
      FONTS.label,
      { x: start, y: top },
    );
  return stack(frame, GAP, [...values.map((_, at) => step(at)), total]);
}
