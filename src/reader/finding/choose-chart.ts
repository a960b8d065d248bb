import { checkChart } from "../../../charts/check-chart.ts";
import type { ChartSpec } from "../../../charts/spec.ts";
import { listOf } from "../../core/text.ts";
import { CYCLES } from "../meaning/phrase-request.ts";
import { grainName } from "../meaning/request.ts";
import { plural } from "../text/inflect.ts";
import { capitalised, inSentence } from "../text/words.ts";
import type { Sheet } from "./sheet.ts";
import { filtersText, nameOf, whenText } from "./wording.ts";

type Shape = Omit<ChartSpec, "caption">;

/** A line needs enough points to have a shape. */
const FEWEST_POINTS = 6;
const MOST_SLICES = 5;
const LONGEST_CAPTION = 200;

/** The most fitting chart that can be drawn, or null where a table or one number says it better. */
export function chooseChart(sheet: Sheet): ChartSpec | null {
  const { shown } = sheet.reading;
  if (shown === "table") return null;
  const shapes = shapesOf(sheet);
  const [usual] = shapes;
  const isAllowed = shown && usual && (shown !== "pie" || isWhole(sheet));
  const caption = captionOf(sheet);
  const charts = [...(isAllowed ? [{ ...usual, type: shown }] : []), ...shapes].map((shape) => ({ ...shape, caption }));
  return charts.find((chart) => checkChart(chart, sheet.result).ok) ?? null;
}

function isWhole({ reading: { figures, ranking, groups, time } }: Sheet): boolean {
  return figures.every(({ addsUp }) => addsUp) && !ranking && groups.length + Number(time !== null) === 1;
}

/** Best first. */
function shapesOf(sheet: Sheet): Shape[] {
  const { figures, groups, time, ranking, period } = sheet.reading;
  const [figure, [group, second]] = [figures[0], groups];
  const x = (time ?? group)?.column;
  if (!figure || x === undefined) return [];
  const variety = (column: string) => new Set(sheet.rows.map(({ cell }) => cell(column))).size;
  const isLine = time?.grain && !ranking?.ofTime && period?.kind !== "each" && variety(x) >= FEWEST_POINTS;
  const stacked = figure.addsUp ? (["stacked-bar", "bar"] as const) : (["bar"] as const);

  if (time && group) {
    // Two members with one name would be drawn as one line.
    if (group.identity && variety(group.identity) !== variety(group.column)) return [];
    const types = isLine ? (["line"] as const) : figure.share ? stacked : (["bar", ...stacked] as const);
    return types.map((type) => ({ type, x, y: [figure.share ?? figure.column], series: group.column }));
  }
  if (group && second) {
    const [many, few] = variety(group.column) >= variety(second.column) ? [group, second] : [second, group];
    return stacked.map((type) => ({ type, x: many.column, y: [figure.column], series: few.column }));
  }
  const all = figures.flatMap(({ column, earlier }) => (earlier ? [column, earlier] : [column]));
  const isPie = figure.share && isWhole(sheet) && sheet.rows.length <= MOST_SLICES;
  const types = isLine ? (["line", "bar"] as const) : (["bar"] as const);
  return [
    ...(isPie ? [{ type: "pie" as const, x, y: [figure.column] }] : []),
    ...[figure.share ? [figure.share] : all, [figure.column]].flatMap((y) => types.map((type) => ({ type, x, y }))),
  ];
}

function captionOf(sheet: Sheet): string {
  const { figures, groups, time, ranking, shift } = sheet.reading;
  const measures = `${figures[0]?.share ? "share of " : ""}${listOf(figures.map(nameOf))}`;
  const unit = time && (time.cycle ? CYCLES[time.cycle] : grainName(time));
  const axes = [...groups.map(({ column }) => inSentence(column)), ...(unit ? [unit] : [])];
  const [first = "", ...rest] = axes;
  const subject =
    ranking && !time?.cycle
      ? `${ranking.direction === "highest" ? "top" : "bottom"} ${plural(first)} by ${measures}${rest.map((axis) => `, by ${axis}`).join("")}`
      : `${measures} by ${listOf(axes)}`;
  const full = `${subject}${filtersText(sheet)}${whenText(sheet)}${shift ? `, against a ${shift} earlier` : ""}`;
  return capitalised([full, subject].find(({ length }) => length <= LONGEST_CAPTION) ?? "The result");
}
