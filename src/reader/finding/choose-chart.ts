import { checkChart } from "../../../charts/check-chart.ts";
import { LIMITS } from "../../../charts/limits.ts";
import type { ChartSpec } from "../../../charts/spec.ts";
import { capitalised } from "../../core/text.ts";
import { takenAt } from "../../facts/members.ts";
import { scopeOf } from "../../facts/subject.ts";
import { shownNameIn } from "../../semantic/model/dbt-rules.ts";
import { hasNoShares } from "./choose-facts.ts";
import { FINDING_PHRASES } from "./phrases.ts";
import { cellsOf, type Sheet } from "./sheet.ts";

type Shape = Omit<ChartSpec, "caption">;

/** A line needs enough points to have a shape. */
const FEWEST_POINTS = 6;
const MOST_SLICES = 5;

/** The most fitting chart that can be drawn, or null where a table or one number says it better. */
export function chooseChart(asked: Sheet): ChartSpec | null {
  // Where there are no shares, the amounts are drawn.
  const figures = asked.reading.figures.map((figure) =>
    hasNoShares(asked, figure) ? { ...figure, share: null, addsUp: false } : figure,
  );
  const sheet = { ...asked, reading: { ...asked.reading, figures } };
  const { shown } = sheet.reading;
  if (shown === "table") return null;
  const shapes = shapesOf(sheet);
  const [usual] = shapes;
  const isAllowed = shown && shown !== "chart" && usual && (shown !== "pie" || isWhole(sheet));
  const caption = captionOf(sheet);
  const charts = [...(isAllowed ? [{ ...usual, type: shown }] : []), ...shapes].map((shape) => ({ ...shape, caption }));
  return charts.find((chart) => checkChart(chart, sheet.evidence.result).ok) ?? null;
}

/** Why the chart that was asked for is not the one chosen. Null where it is. */
export function whyUndrawn(sheet: Sheet, chosen: ChartSpec | null): string | null {
  const { shown, groups, time } = sheet.reading;
  if (!shown || shown === "table" || (chosen && [chosen.type, "chart"].includes(shown))) return null;
  const say = sheet.w.from(FINDING_PHRASES).undrawn;
  if (sheet.table.rows.length < 2 || (groups.length === 0 && !time)) return say.one;
  if (shown === "pie") return isWhole(sheet) ? say.slices(LIMITS.slices) : say.parts;
  return (shown === "line" || shown === "headline") && !time ? say.line : say.many;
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
  const variety = (column: string) => cellsOf(sheet, column).length;
  const isLine = time?.grain && !ranking?.ofTime && period?.kind !== "each" && variety(x) >= FEWEST_POINTS;
  const stacked = figure.addsUp ? (["stacked-bar", "bar"] as const) : (["bar"] as const);

  if (time && group) {
    // Two members with one name would be drawn as one line.
    if (group.identity && variety(group.identity) !== variety(group.column)) return [];
    const types = isLine ? (["line"] as const) : figure.share ? stacked : (["bar", ...stacked] as const);
    return [...types, "heatmap" as const].map((type) => ({
      type,
      x,
      y: [figure.share ?? figure.column],
      series: group.column,
    }));
  }
  if (group && second) {
    const [many, few] = variety(group.column) >= variety(second.column) ? [group, second] : [second, group];
    const bars = stacked.map((type) => ({ type, x: many.column, y: [figure.column], series: few.column }));
    return [...bars, { type: "heatmap", x: few.column, y: [figure.column], series: many.column }];
  }
  const all = figures.flatMap(({ column, earlier }) => (earlier ? [column, earlier] : [column]));
  const isPie = figure.share && isWhole(sheet) && sheet.table.rows.length <= MOST_SLICES;
  const types = isLine ? (["line", "bar"] as const) : (["bar"] as const);
  return [
    ...(isPie ? [{ type: "pie" as const, x, y: [figure.column] }] : []),
    ...[figure.share ? [figure.share] : all, [figure.column]].flatMap((y) => types.map((type) => ({ type, x, y }))),
  ];
}

function captionOf({ reading, table, model, w }: Sheet): string {
  const { figures, groups, time, ranking, shift } = reading;
  const say = w.from(FINDING_PHRASES);
  const nameOf = ({ column }: { column: string }) => w.say.name(shownNameIn(model, column));
  const names = w.list(figures.map(nameOf));
  const measures = figures[0]?.share ? say.shareOf(names) : names;
  const unit = time && say.units[time.cycle === "hour" ? "hour_of_day" : (time.cycle ?? time.grain ?? "day")];
  const axes = [...groups.map(nameOf), ...(unit ? [time.fiscal ? say.fiscal(unit) : unit] : [])];
  const [first = "", ...rest] = axes;
  const ranked = ranking && !time?.cycle && say.ranking(ranking.direction, w.say.plural(first), measures);
  const subject = !ranked
    ? say.by(measures, w.list(axes))
    : rest.length > 0
      ? say.by(`${ranked},`, w.list(rest))
      : ranked;
  const scope = scopeOf(w, { table, rows: table.rows, by: [] }, { free: table.naming });
  const day = takenAt(
    w,
    table.rows,
    table.columns.find(({ name }) => name === figures[0]?.earlier),
  );
  const against = shift ? w.say.against(day ? `${names} ${day}` : w.say.earlier(shift, false)) : "";
  const full = w.say.subject(subject, scope) + against;
  return capitalised([full, subject].find(({ length }) => length <= LIMITS.caption) ?? "The result");
}
