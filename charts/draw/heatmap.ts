import { type Chart, placeCount, seriesOf, type Value } from "../chart.ts";
import { placeLabel } from "../labels.ts";
import { valueLabels } from "../number-labels.ts";
import { wordsIn } from "../words.ts";
import { type Block, type Frame, type Item, paragraph, rectangle, stack, text } from "./scene.ts";
import { FONTS, heatAt, QUIET } from "./theme.ts";
import { clip, fitsIn, widest, wrapWithin } from "./typeset.ts";
import { rangeOf } from "./value-scale.ts";

const FONT = FONTS.cell;
const GAP = 12;
const NAME_SHARE = 0.3;
const WIDEST_CELL = 240;
const LONGEST_UPRIGHT = 300;
const KEY = { width: 360, height: 24, steps: 60 };

interface Grid {
  readonly left: number;
  readonly pitch: number;
}

export function layOutHeatmap(chart: Chart, frame: Frame): Block {
  const rows = seriesOf(chart);
  const columns = placeCount(chart.x);
  const width = frame.right - frame.left;
  // Every column is at least as wide as its name is high, and the rows' names get what that leaves.
  const room = Math.min(width * NAME_SHARE, width - GAP - columns * (FONT.size + 0.1));
  const names = rows.map(({ name }) => wrapWithin(name, FONT, room, 2));
  const left = frame.left + widest(names.flat(), FONT) + GAP;
  const grid = { left, pitch: Math.min(WIDEST_CELL, (frame.right - left) / columns) };

  const values = rows.flatMap((row) => row.values);
  const format = chart.panels[0]?.format ?? null;
  const labels = [values, roughly(values, 3), roughly(values, 2)]
    .map((each) => valueLabels(each, format).map((label, at) => (values[at] === null ? "" : label)))
    .find((each) => widest(each, FONT) <= grid.pitch - 8);
  const heat = scaleOf(values);
  const height = Math.max(
    Math.max(...names.map(({ length }) => length)) * FONT.lineHeight + 4,
    Math.min(64, Math.round(grid.pitch), Math.floor(1_000 / rows.length)),
  );

  const cells = ({ top }: Frame): Block => ({
    bottom: top + rows.length * height,
    items: rows.flatMap((row, down) => {
      const [y, name] = [top + down * height, names[down] ?? []];
      const anchor = { x: left - GAP, y: y + (height - name.length * FONT.lineHeight) / 2 };
      const drawn = row.values.flatMap((value, across): Item[] => {
        if (value === null) return [];
        const [x, colour] = [left + across * grid.pitch, heat.colourOf(Number(value))];
        const label = labels?.[down * columns + across];
        const centre = { x: x + grid.pitch / 2, y: y + height / 2 };
        return [
          rectangle({ left: x + 1, right: x + grid.pitch - 1, top: y + 1, bottom: y + height - 1 }, colour.mark),
          ...(label ? [text(label, FONT, centre, { align: "centre", colour: colour.over })] : []),
        ];
      });
      return [...paragraph(name, FONT, anchor, { align: "right" }).items, ...drawn];
    }),
  });
  const key = ({ top }: Frame): Block => {
    const [low = "", high = ""] = valueLabels([heat.min, heat.max], format);
    const y = top + 16 + FONT.lineHeight / 2;
    const start = text(low, FONT, { x: frame.left, y }, { colour: QUIET });
    if (heat.min === heat.max) return { items: labels ? [] : [start], bottom: y + FONT.lineHeight / 2 };
    const [from, step] = [Math.round(frame.left + start.width + GAP), KEY.width / KEY.steps];
    const ramp = Array.from({ length: KEY.steps }, (_, at) =>
      rectangle(
        { left: from + at * step, right: from + (at + 1) * step, top: y - KEY.height / 2, bottom: y + KEY.height / 2 },
        heat.colourOf(heat.min + ((heat.max - heat.min) * at) / (KEY.steps - 1)).mark,
      ),
    );
    const end = text(high, FONT, { x: from + KEY.width + GAP, y }, { colour: QUIET });
    return { items: [start, ...ramp, end], bottom: y + FONT.lineHeight / 2 };
  };
  const block = stack(frame, 8, [(rest) => headingsOf(chart, grid, rest), cells, key]);
  return { ...block, notes: values.includes(null) ? [wordsIn(chart.language).blanks] : [] };
}

function roughly(values: readonly Value[], digits: number): Value[] {
  return values.map((value) => (value === null ? null : Number(Number(value).toPrecision(digits))));
}

/** Values of one sign run from pale to deep. Those of both meet at zero, and are as deep as they are far from it. */
function scaleOf(values: readonly Value[]) {
  const { min, max } = rangeOf(values.map((value) => Number(value ?? NaN)));
  const [near, far] = min < 0 && max > 0 ? [0, Math.max(-min, max)] : min < 0 ? [-max, -min] : [min, max];
  const depthOf = (value: number) => (far === near ? 0.3 : (Math.abs(value) - near) / (far - near));
  return { min, max, colourOf: (value: number) => heatAt(depthOf(value), value < 0) };
}

/** Names lie flat where they fit. Else numbers, which a reader can count between, are thinned out, and others stand up. */
function headingsOf({ x }: Chart, { left, pitch }: Grid, frame: Frame): Block {
  const labels = Array.from({ length: placeCount(x) }, (_, place) => placeLabel(x, place));
  const centre = (place: number) => left + (place + 0.5) * pitch;
  const areCounted = labels.every((label, at) => label === String(Number(labels[0]) + at));
  const title = areCounted
    ? paragraph([clip(x.name, FONT, frame.right - left)], FONT, { x: left, y: frame.top }, { colour: QUIET })
    : { items: [], bottom: frame.top };
  const every = areCounted ? Math.ceil((widest(labels, FONT) + GAP) / pitch) : 1;
  const room = every * pitch - 6;
  if (pitch > LONGEST_UPRIGHT / 2 || labels.every((label) => fitsIn(label, FONT, room, 3))) {
    const lines = labels.map((label, place) => (place % every === 0 ? wrapWithin(label, FONT, room, 3) : []));
    const bottom = title.bottom + Math.max(...lines.map(({ length }) => length)) * FONT.lineHeight + 4;
    const items = lines.flatMap((each, place) => {
      const anchor = { x: centre(place), y: bottom - each.length * FONT.lineHeight };
      return paragraph(each, FONT, anchor, { align: "centre" }).items;
    });
    return { items: [...title.items, ...items], bottom };
  }
  const most = Math.max(1, Math.min(2, Math.floor(pitch / (FONT.lineHeight + 4))));
  const lines = labels.map((label) => wrapWithin(label, FONT, LONGEST_UPRIGHT, most));
  const bottom = frame.top + Math.ceil(widest(lines.flat(), FONT));
  const items = lines.flatMap((each, place) =>
    each.map((line, row) => {
      const at = { x: centre(place) + (row - (each.length - 1) / 2) * FONT.lineHeight, y: bottom };
      return { ...text(line, FONT, at), upright: true };
    }),
  );
  return { items, bottom };
}
