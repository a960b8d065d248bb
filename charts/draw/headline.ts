import type { Chart } from "../chart.ts";
import { headlineOf } from "../derived.ts";
import { layOutLines } from "./lines.ts";
import { type Block, type Frame, paragraph, stack, text } from "./scene.ts";
import { FONTS, QUIET } from "./theme.ts";
import { widthOf, wrap } from "./typeset.ts";

const TREND_HEIGHT = 190;

/** The change has no colour, since only the reader knows whether up is good. */
export function layOutHeadline(chart: Chart, frame: Frame): Block {
  const { value, period, change } = headlineOf(chart);
  const width = frame.right - frame.left;
  const font = widthOf(value, FONTS.figure) <= width ? FONTS.figure : FONTS.title;
  const compared = ({ left, top }: Frame): Block => {
    if (!change) return { items: [], bottom: top };
    const size = text(change.size, FONTS.title, { x: left, y: top + FONTS.title.lineHeight / 2 });
    const indent = size.width + 20;
    const lines = wrap(change.against, FONTS.label, width - indent);
    const against = paragraph(lines, FONTS.label, { x: left + indent, y: top + 13 }, { colour: QUIET });
    return { items: [size, ...against.items], bottom: against.bottom };
  };
  const figure = (rest: Frame) =>
    stack(rest, 0, [
      ({ left, top }) => paragraph([period], FONTS.strong, { x: left, y: top }, { colour: QUIET }),
      ({ left, top }) => paragraph(wrap(value, font, width), font, { x: left, y: top }),
      compared,
    ]);
  return stack(frame, 34, [figure, (rest) => layOutLines(chart, rest, TREND_HEIGHT)]);
}
