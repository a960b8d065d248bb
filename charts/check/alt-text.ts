import { Exact } from "../../src/core/format-value.ts";
import { countOf, shorten } from "../../src/core/text.ts";
import { type Chart, type ChartType, placeCount, type Series, seriesOf, type Format, type Value } from "../chart.ts";
import { conversionsOf, guideLabel, headlineOf } from "../derived.ts";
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
  bridge: "Bridge chart",
  funnel: "Funnel chart",
  heatmap: "Heatmap",
  headline: "Headline with trend",
};

type Described = Omit<Chart, "alt">;

/** Every value where few enough; else each series' ends and extremes. It is never cut inside a figure. */
export function altText(chart: Described): string {
  const name = chart.isForecast ? "Forecast chart" : NAMES[chart.type];
  const isNews = chart.subtitle.toLowerCase() !== chart.title.toLowerCase();
  const opening = [
    `${name}: ${chart.title}`,
    isNews ? shorten(chart.subtitle, 200) : "",
    ...extent(chart),
    ...leadOf(chart),
  ].filter(Boolean);
  const several = seriesOf(chart).length > 1;
  const describeWith = (describe: typeof listing): string[] =>
    chart.panels.flatMap(({ series, format }) =>
      series.map((one) => `${several ? `${shorten(one.name, 40)}:` : ""} ${describe(chart, one, format)}`.trim()),
    );
  const fits = (sentences: readonly string[]): boolean => joined(sentences).length <= MOST_CHARACTERS;

  const isListed = placeCount(chart.x) <= MOST_LISTED || ["waterfall", "bridge", "funnel"].includes(chart.type);
  const whole = isListed ? [...opening, ...describeWith(listing), ...chart.notes] : undefined;
  if (whole && fits(whole)) return joined(whole);
  const summaries = chart.type === "heatmap" ? [hottestAndColdest(chart)] : describeWith(summary);
  for (let kept = summaries.length; kept > 0; kept--) {
    const rest = kept < summaries.length ? [`And ${summaries.length - kept} more series`] : [];
    const sentences = [...opening, ...summaries.slice(0, kept), ...rest];
    if (fits(sentences))
      return joined(fits([...sentences, ...chart.notes]) ? [...sentences, ...chart.notes] : sentences);
  }
  return joined(opening);
}

/** What the picture says besides its values. */
function leadOf(chart: Described): string[] {
  const format = chart.panels[0]?.format ?? null;
  const latest = (values: readonly Value[]) => fullLabel(values.findLast((value) => value !== null) ?? null, format);
  const guides = (chart.guides ?? []).map((guide) => {
    const label = guideLabel({ ...guide, name: shorten(guide.name, 40) }, format);
    const amounts = guide.values.filter((value) => value !== null).sort((a, b) => Number(a) - Number(b));
    return new Set(guide.values).size > 1
      ? `${label}: from ${latest(amounts.slice(0, 1))} to ${latest(amounts)}`
      : label;
  });
  const { band } = chart;
  const headline = chart.type === "headline" && headlineOf(chart);
  const change = headline && headline.change ? `, ${headline.change.size} ${headline.change.against}` : "";
  return [
    ...(headline ? [`${headline.period}: ${headline.value}${change}`] : []),
    ...(chart.type === "funnel" ? conversionsOf(chart).overall : []),
    ...guides,
    ...(band ? [`${band.name}, at the end: ${latest(band.low)} to ${latest(band.high)}`] : []),
  ];
}

/** A heatmap's cells as one series, since it has too many rows to sum up one by one. */
function hottestAndColdest(chart: Described): string {
  const rows = seriesOf(chart);
  const labels = rows.flatMap(({ name, values }) =>
    values.map((_, place) => `${shorten(name, 24)}, ${shorten(placeLabel(chart.x, place), 24)}`),
  );
  const cells = { name: "", values: rows.flatMap(({ values }) => values) };
  const extremes = summary(
    { ...chart, x: { kind: "category", name: "", labels } },
    cells,
    chart.panels[0]?.format ?? null,
  );
  return `${countOf(rows.length, "row")} by ${countOf(placeCount(chart.x), "column")}. ${extremes}`;
}

function joined(sentences: readonly string[]): string {
  return sentences.map((sentence) => (/[.!?。]$/.test(sentence) ? sentence : `${sentence}.`)).join(" ");
}

function extent({ x, type }: Described): string[] {
  const count = placeCount(x);
  if (count <= MOST_LISTED || type === "heatmap") return [];
  if (x.kind === "category") return [countOf(count, "category", "categories")];
  return [`From ${shorten(placeLabel(x, 0), 40)} to ${shorten(placeLabel(x, count - 1), 40)}`];
}

function nameAt({ x, pointNames, unfinished, cut }: Described, place: number): string {
  const label = `${shorten(placeLabel(x, place), 50)}${cut?.includes(place) ? ", in part" : unfinished?.includes(place) ? ", unfinished" : ""}`;
  return pointNames ? `${shorten(pointNames[place] ?? "", 40)} at ${label}` : label;
}

function listing(chart: Described, { values }: Series, format: Format): string {
  const skipsNulls = chart.type === "scatter" || chart.type === "heatmap" || chart.isForecast;
  const shares = chart.type === "funnel" ? conversionsOf(chart).steps : [];
  return values
    .flatMap((value, place) =>
      value === null && skipsNulls
        ? []
        : `${nameAt(chart, place)}: ${fullLabel(value, format)}${shares[place] ? ` (${shares[place]})` : ""}`,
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
  const isSequence =
    chart.type === "waterfall" || chart.type === "bridge" || (chart.x.kind !== "category" && chart.type !== "scatter");
  const ends = isSequence
    ? `; starts at ${fullLabel(first.value, format)}, ends at ${fullLabel(last.value, format)}${chart.cut?.includes(last.place) ? " (in part)" : chart.unfinished?.includes(last.place) ? " (unfinished)" : ""}`
    : "";
  return `Highest ${say(highest)}, lowest ${say(lowest)}${ends}`;
}
