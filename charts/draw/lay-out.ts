import { shorten } from "../../src/core/text.ts";
import type { Chart, ChartType } from "../chart.ts";
import { oneLine } from "../labels.ts";
import { fitsAsColumns, layOutColumns } from "./columns.ts";
import { layOutFunnel } from "./funnel.ts";
import { layOutHeadline } from "./headline.ts";
import { layOutHeatmap } from "./heatmap.ts";
import { layOutLines } from "./lines.ts";
import { layOutPie } from "./pie.ts";
import { layOutRows } from "./rows.ts";
import { layOutScatter } from "./scatter.ts";
import { type Block, type Frame, paragraph, type Scene, stack } from "./scene.ts";
import { type Font, FONTS, INK, MARGIN, QUIET } from "./theme.ts";
import { wrap } from "./typeset.ts";
import { layOutWaterfall } from "./waterfall.ts";

const BODIES: Record<ChartType, (chart: Chart, frame: Frame) => Block> = {
  bar: layOutBars,
  "stacked-bar": layOutBars,
  line: layOutLines,
  area: layOutLines,
  pie: layOutPie,
  scatter: layOutScatter,
  waterfall: layOutWaterfall,
  bridge: layOutWaterfall,
  funnel: layOutFunnel,
  heatmap: layOutHeatmap,
  headline: layOutHeadline,
};

const LONG_TITLE: Font = { size: 38, bold: true, lineHeight: 48 };
const GAP = 30;
const MOST_CHARACTERS = 200;

export function layOut(chart: Chart, width: number, footer = ""): Scene {
  const page = { left: MARGIN, right: width - MARGIN, top: MARGIN - 6 };
  const titleFont = wrap(chart.title, FONTS.title, page.right - page.left).length > 2 ? LONG_TITLE : FONTS.title;
  const isInTitle = (word: string) => chart.title.toLowerCase().includes(word.toLowerCase());
  const subtitle = chart.subtitle.split(" ").every(isInTitle) ? "" : chart.subtitle;
  const heading = stack(page, 6, [
    prose(chart.title, titleFont, INK),
    prose(shorten(subtitle, MOST_CHARACTERS), FONTS.label),
  ]);
  const body = BODIES[chart.type](chart, { ...page, top: heading.bottom + GAP });
  const foot = stack({ ...page, top: body.bottom + GAP }, 0, [
    prose([...(body.notes ?? []), ...chart.notes].join(" "), FONTS.note),
    prose(shorten(oneLine(footer), MOST_CHARACTERS), FONTS.note),
  ]);
  const height = Math.ceil(foot.bottom + (foot.items.length > 0 ? GAP : 10));
  return { width, height, items: [...heading.items, ...body.items, ...foot.items] };
}

function layOutBars(chart: Chart, frame: Frame): Block {
  return chart.x.kind === "category" && !fitsAsColumns(chart, chart.x, frame)
    ? layOutRows(chart, chart.x, frame)
    : layOutColumns(chart, frame);
}

function prose(content: string, font: Font, colour = QUIET): (frame: Frame) => Block {
  return ({ left, right, top }) =>
    paragraph(content === "" ? [] : wrap(content, font, right - left), font, { x: left, y: top }, { colour });
}
