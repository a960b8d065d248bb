import { Exact } from "../src/core/format-value.ts";
import { type ChartData, type Format, headlinePlace, type Series, seriesOf, type Value } from "./chart.ts";
import { numberText, placeLabel } from "./labels.ts";
import { fullLabel, valueLabels } from "./number-labels.ts";
import { wordsIn } from "./words.ts";

// Figures that are in no cell, worded once for the picture and for its alt text.

function shareOf(part: Value, whole: Value, language?: string): string | null {
  if (part === null || whole === null || new Exact(whole).isZero()) return null;
  return numberText(new Exact(part).div(whole), { style: "percent", language });
}

/** For each step of a funnel its share of the one before, where it has one; and the last step's share of the first. */
export function conversionsOf(chart: ChartData): { steps: (string | null)[]; overall: string[] } {
  const values = seriesOf(chart)[0]?.values ?? [];
  const say = wordsIn(chart.language);
  const shares = values.map((value, at) => shareOf(value, values[at - 1] ?? null, chart.language));
  const overall = values.length > 2 && shareOf(values.at(-1) ?? null, values[0] ?? null, chart.language);
  return {
    steps: shares.map((share) => share && `${share} ${say.ofStepBefore}`),
    overall: overall ? [`${say.firstToLast}: ${overall}.`] : [],
  };
}

/** The latest whole period, set against the one just before it where that is whole too. */
export function headlineOf(chart: ChartData) {
  const { format = null, series: [{ values } = { values: [] }] = [] } = chart.panels[0] ?? {};
  const place = headlinePlace(chart);
  const [value = null, before = null] = [values[place], values[place - 1]];
  const figure = { place, value: fullLabel(value, format), period: placeLabel(chart.x, place) };
  if (value === null || before === null || chart.unfinished?.includes(place - 1)) return { ...figure, change: null };
  const gap = new Exact(value).minus(before);
  const hasShare = Number(before) > 0 && Number(value) >= 0;
  const size =
    format?.style === "percent"
      ? `${numberText(gap.abs().times(100).toSignificantDigits(2), { style: "number", language: chart.language })} ${wordsIn(chart.language).points}`
      : (hasShare && shareOf(gap.abs().toString(), before, chart.language)) || fullLabel(gap.abs().toString(), format);
  const change = {
    size: `${gap.isZero() ? "±" : gap.gt(0) ? "+" : "−"}${size}`,
    against: `${wordsIn(chart.language).versus} ${placeLabel(chart.x, place - 1)} (${fullLabel(before, format)})`,
  };
  return { ...figure, change };
}

/** A guide's name, with its level where it has only one. */
export function guideLabel({ name, values }: Series, format: Format): string {
  const [level = null, other] = new Set(values);
  if (other !== undefined) return name;
  const [short = ""] = valueLabels([level], format);
  // A limit that was rounded could seem to be on the other side of a figure.
  return `${name}: ${new Exact(level ?? 0).precision() <= 3 ? short : fullLabel(level, format)}`;
}
