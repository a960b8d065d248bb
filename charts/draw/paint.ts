import { createCanvas, type SKRSContext2D } from "@napi-rs/canvas";
import * as chartJs from "chart.js";
import { canvasFont, textContext } from "./fonts.ts";
import type { Fill, Item, Marks, Rule, Scene, Shape, Swatch, Text } from "./scene.ts";
import { PAPER } from "./theme.ts";

chartJs.Chart.register(
  chartJs.BarController,
  chartJs.LineController,
  chartJs.ScatterController,
  chartJs.DoughnutController,
  chartJs.BarElement,
  chartJs.LineElement,
  chartJs.PointElement,
  chartJs.ArcElement,
  chartJs.LinearScale,
  chartJs.Filler,
);

/** Room around a plot for the half of a point or line that lies outside it. */
const BLEED = 20;
const DASHES = [16, 10];

/** Inter's capitals and digits are centred this share of the font size above the baseline. */
const MIDDLE_ABOVE_BASELINE = 0.36;

const OUTLINES: Record<Exclude<Shape, "circle">, readonly (readonly [number, number])[]> = {
  rect: [
    [-12, -12],
    [12, -12],
    [12, 12],
    [-12, 12],
  ],
  rectRot: [
    [0, -14],
    [14, 0],
    [0, 14],
    [-14, 0],
  ],
  triangle: [
    [0, -13],
    [14, 11],
    [-14, 11],
  ],
};

export async function paint(scene: Scene, scale: number): Promise<Uint8Array> {
  const canvas = createCanvas(Math.round(scene.width * scale), Math.round(scene.height * scale));
  const context = textContext(canvas);
  context.fillStyle = PAPER;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(scale, scale);
  context.lineJoin = "round";
  for (const item of scene.items) paintItem(context, item);
  return canvas.encode("png");
}

function paintItem(context: SKRSContext2D, item: Item): void {
  switch (item.kind) {
    case "text":
      return paintText(context, item);
    case "rule":
      return paintRule(context, item);
    case "fill":
      return paintFill(context, item);
    case "swatch":
      return paintSwatch(context, item);
    case "marks":
      return paintMarks(context, item);
  }
}

function paintText(context: SKRSContext2D, item: Text): void {
  const { text, font, colour, at, halo, upright } = item;
  if (upright) {
    context.save();
    context.translate(at.x, at.y);
    context.rotate(-Math.PI / 2);
    paintText(context, { ...item, at: { x: 0, y: 0 }, upright: false });
    return context.restore();
  }
  const baseline = Math.round(at.y + font.size * MIDDLE_ABOVE_BASELINE);
  context.font = canvasFont(text, font);
  if (halo) {
    context.strokeStyle = PAPER;
    context.lineWidth = 8;
    context.strokeText(text, at.x, baseline);
  }
  context.fillStyle = colour;
  context.fillText(text, at.x, baseline);
}

function paintRule(context: SKRSContext2D, { from, to, colour, thickness, dashed }: Rule): void {
  context.setLineDash(dashed ? DASHES : []);
  context.strokeStyle = colour;
  context.lineWidth = thickness;
  context.beginPath();
  context.moveTo(Math.round(from.x), Math.round(from.y));
  context.lineTo(Math.round(to.x), Math.round(to.y));
  context.stroke();
  context.setLineDash([]);
}

function paintFill(context: SKRSContext2D, { outline, colour }: Fill): void {
  context.fillStyle = colour;
  context.beginPath();
  for (const { x, y } of outline) context.lineTo(Math.round(x), Math.round(y));
  context.fill();
}

function paintSwatch(context: SKRSContext2D, { at, colour, shape }: Swatch): void {
  context.fillStyle = colour;
  context.beginPath();
  if (shape === "circle") context.arc(at.x, at.y, 12, 0, 2 * Math.PI);
  else for (const [x, y] of OUTLINES[shape]) context.lineTo(at.x + x, at.y + y);
  context.fill();
}

/** Chart.js clears its canvas and takes all of it, so each plot gets one of its own. */
function paintMarks(context: SKRSContext2D, { box, config }: Marks): void {
  const canvas = createCanvas(box.right - box.left + 2 * BLEED, box.bottom - box.top + 2 * BLEED);
  const chart = new chartJs.Chart(canvas as unknown as chartJs.ChartItem, {
    ...config,
    options: {
      ...config.options,
      responsive: false,
      animation: false,
      events: [],
      devicePixelRatio: 1,
      locale: "en-US",
      layout: { padding: BLEED, autoPadding: false },
    },
  });
  try {
    context.drawImage(canvas, box.left - BLEED, box.top - BLEED);
  } finally {
    // Chart.js keeps every chart in a global table until it is destroyed.
    chart.destroy();
  }
}
