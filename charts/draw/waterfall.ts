import { type Chart, placeCount } from "../chart.ts";
import { placeLabel } from "../labels.ts";
import { valueLabels } from "../number-labels.ts";
import { wordsIn } from "../words.ts";
import { type Block, type Frame, type Item, paragraph, rule, text } from "./scene.ts";
import { colourAt, FONTS, GRID, INK, PAPER, QUIET } from "./theme.ts";
import { fitsIn, widest, wrap } from "./typeset.ts";
import { projection, type Range, rangeOf } from "./value-scale.ts";

const COLOURS = { whole: colourAt(0), rise: colourAt(2), fall: { mark: "#c8440c", text: "#c8440c" } };
const THICKNESS = 52;
const ROW_GAP = 24;
const LABEL_GAP = 20;
const VALUE_GAP = 14;
const NAME_SHARE = 0.34;
const THINNEST = 4;
/** Steps that span less of the scale than this would be slivers, so the scale then starts nearer to them. */
const LEAST_SPAN = 0.25;
const BREAK_AT = 44;

/** Horizontal, so that names have room: the earlier whole, each step from where the last one ended, the later whole. */
export function layOutWaterfall(chart: Chart, frame: Frame): Block {
  const { format = null, series = [] } = chart.panels[0] ?? {};
  const values = series[0]?.values ?? [];
  const say = wordsIn(chart.language);
  const last = placeCount(chart.x) - 1;
  const numbers = values.map(Number);
  const levels = numbers.map((value, at) => (at === last ? value : numbers.slice(0, at + 1).reduce((a, b) => a + b)));
  const [opening = "", closing = ""] = valueLabels([values[0] ?? null, values[last] ?? null], format);
  const steps = valueLabels(values.slice(1, -1), format).map((label, at) =>
    values[at + 1] === null ? say.noData : (numbers[at + 1] ?? 0) > 0 ? `+${label}` : label,
  );
  const figures = [opening, ...steps.map((step) => step.replace(/\s?%$/, ` ${say.points}`)), closing];

  const names = values.map((_, at) => placeLabel(chart.x, at));
  const width = frame.right - frame.left;
  const beside = names.every((name) => fitsIn(name, FONTS.label, width * NAME_SHARE, 2));
  const fontAt = (at: number) => (at === 0 || at === last ? FONTS.strong : FONTS.label);
  const lines = names.map((name, at) => wrap(name, fontAt(at), beside ? width * NAME_SHARE : width));
  const left = frame.left + (beside ? Math.max(...lines.map((each, at) => widest(each, fontAt(at)))) + LABEL_GAP : 0);
  const { range, base } = scaleOf(levels);
  const xOf = projection(range, left, frame.right - widest(figures, FONTS.value) - VALUE_GAP - THINNEST);

  const [links, marks]: [Item[], Item[]] = [[], []];
  let top = frame.top;
  let previousY = top;
  for (const [at, level] of levels.entries()) {
    const isWhole = at === 0 || at === last;
    const name = lines[at] ?? [];
    const nameHeight = name.length * FONTS.label.lineHeight;
    const height = beside ? Math.max(nameHeight, THICKNESS) : nameHeight + THICKNESS + 4;
    const y = beside ? top + height / 2 : top + height - THICKNESS / 2;
    const anchor = beside ? { x: left - LABEL_GAP, y: y - nameHeight / 2 } : { x: left, y: top };
    const from = isWhole ? base : (levels[at - 1] ?? 0);
    const start = Math.min(xOf(from), xOf(level));
    const end = Math.max(xOf(from), xOf(level), start + THINNEST);
    const colour = COLOURS[isWhole ? "whole" : level < from ? "fall" : "rise"];
    const isFlat = !isWhole && numbers[at] === 0;

    const joint = xOf(levels[at - 1] ?? 0);
    // A name above its bar lies where the link would run, and a rule through it would hide letters.
    if (beside && at > 0) links.push(rule({ x: joint, y: previousY }, { x: joint, y: y + THICKNESS / 2 }, QUIET));
    marks.push(
      rule({ x: start, y }, { x: end, y }, isFlat ? QUIET : colour.mark, THICKNESS),
      ...(isWhole && base !== 0 ? breakIn(xOf(base) + Math.sign(level) * BREAK_AT, y) : []),
      ...paragraph(name, fontAt(at), anchor, { align: beside ? "right" : "left" }).items,
      text(
        figures[at] ?? "",
        FONTS.value,
        { x: end + VALUE_GAP, y },
        { colour: isWhole || isFlat ? INK : colour.text, halo: true },
      ),
    );
    previousY = y;
    top += height + ROW_GAP;
  }
  const notes = base === 0 ? [] : [say.cutBars];
  const crossesZero = beside && range.min < 0 && range.max > 0;
  if (crossesZero) links.unshift(rule({ x: xOf(0), y: frame.top - 10 }, { x: xOf(0), y: top - ROW_GAP + 10 }, GRID, 4));
  return { items: [...links, ...marks], bottom: top - ROW_GAP, notes };
}

/** `base` is where the bars of the wholes start. */
function scaleOf(levels: readonly number[]): { range: Range; base: number } {
  const { min, max } = rangeOf(levels);
  const span = max - min;
  if (span > 0 && span < LEAST_SPAN * max && min > 0)
    return { range: { min: min - span / 2, max }, base: min - span / 2 };
  if (span > 0 && span < LEAST_SPAN * -min && max < 0)
    return { range: { min, max: max + span / 2 }, base: max + span / 2 };
  const whole = rangeOf([0, ...levels]);
  return { range: whole.min === whole.max ? { min: 0, max: 1 } : whole, base: 0 };
}

function breakIn(x: number, y: number): Item[] {
  const reach = THICKNESS / 2 + 4;
  return [0, 16].map((offset) => rule({ x: x + offset - 16, y: y + reach }, { x: x + offset, y: y - reach }, PAPER, 6));
}
