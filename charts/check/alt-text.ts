import { Exact } from "../../src/core/format-value.ts";
import { countOf, shorten } from "../../src/core/text.ts";
import { type Chart, type ChartType, placeCount, type Series, seriesOf, type Format } from "../chart.ts";
import { placeLabel } from "../labels.ts";
import { fullLabel } from "../number-labels.ts";

const MOST_CHARACTERS = 999;
const MOST_LISTED = 12;

const NAMES: Record<ChartType, string> = {
  bar: "Bar chart",
  "stacked-bar": "Stacked bar chart",
  line: "Line chart",
  area: "Area chart",
  pie: "Pie chart",
  scatter: "Scatter plot",
  waterfall: "Waterfall chart",
};

type Described = Omit<Chart, "alt">;

/** Every value where few enough; else each series' ends and extremes. It is never cut inside a figure. */
export function altText(chart: Described): string {
  const opening = [`${NAMES[chart.type]}: ${chart.title}`, shorten(chart.subtitle, 200), ...extent(chart)];
  const several = seriesOf(chart).length > 1;
  const describeWith = (describe: typeof listing): string[] =>
    chart.panels.flatMap(({ series, format }) =>
      series.map((one) => `${several ? `${shorten(one.name, 40)}:` : ""} ${describe(chart, one, format)}`.trim()),
    );
  const fits = (sentences: readonly string[]): boolean => joined(sentences).length <= MOST_CHARACTERS;

  const isListed = placeCount(chart.x) <= MOST_LISTED || chart.type === "waterfall";
  const whole = isListed ? [...opening, ...describeWith(listing), ...chart.notes] : undefined;
  if (whole && fits(whole)) return joined(whole);
  const summaries = describeWith(summary);
  for (let kept = summaries.length; kept > 0; kept--) {
    const rest = kept < summaries.length ? [`And ${summaries.length - kept} more series`] : [];
    const sentences = [...opening, ...summaries.slice(0, kept), ...rest];
    if (fits(sentences))
      return joined(fits([...sentences, ...chart.notes]) ? [...sentences, ...chart.notes] : sentences);
  }
  return joined(opening);
}

function joined(sentences: readonly string[]): string {
  return sentences.map((sentence) => (/[.!?。]$/.test(sentence) ? sentence : `${sentence}.`)).join(" ");
}

function extent({ x }: Described): string[] {
  const count = placeCount(x);
  if (count <= MOST_LISTED) return [];
  if (x.kind === "category") return [countOf(count, "category", "categories")];
  return [`From ${shorten(placeLabel(x, 0), 40)} to ${shorten(placeLabel(x, count - 1), 40)}`];
}

function nameAt({ x, pointNames, unfinished, cut }: Described, place: number): string {
  const label = `${shorten(placeLabel(x, place), 50)}${cut?.includes(place) ? ", in part" : unfinished?.includes(place) ? ", unfinished" : ""}`;
  return pointNames ? `${shorten(pointNames[place] ?? "", 40)} at ${label}` : label;
}

function listing(chart: Described, { values }: Series, format: Format): string {
  return values
    .flatMap((value, place) =>
      value === null && chart.type === "scatter" ? [] : `${nameAt(chart, place)}: ${fullLabel(value, format)}`,
    )
    .join("; ");
}

function summary(chart: Described, { values }: Series, format: Format): string {
  const points = values.flatMap((value, place) => (value === null ? [] : { value, exact: new Exact(value), place }));
  const [first] = points;
  const last = points.at(-1);
  if (!first || !last) return "No data";
  const say = ({ value, place }: typeof first): string => `${fullLabel(value, format)} (${nameAt(chart, place)})`;
  const highest = points.reduce((best, point) => (point.exact.gt(best.exact) ? point : best));
  const lowest = points.reduce((best, point) => (point.exact.lt(best.exact) ? point : best));
  if (highest === lowest) return points.length > 1 ? `Always ${fullLabel(first.value, format)}` : `Only ${say(first)}`;
  const isSequence = chart.type === "waterfall" || (chart.x.kind !== "category" && chart.type !== "scatter");
  const ends = isSequence
    ? `; starts at ${fullLabel(first.value, format)}, ends at ${fullLabel(last.value, format)}${chart.cut?.includes(last.place) ? " (in part)" : chart.unfinished?.includes(last.place) ? " (unfinished)" : ""}`
    : "";
  return `Highest ${say(highest)}, lowest ${say(lowest)}${ends}`;
}
