/** A phone shows this in about 360 points, so sizes here are a little over three times what a reader sees. */
export const WIDTH = 1_200;
export const MARGIN = 44;

export interface Font {
  readonly size: number;
  readonly bold: boolean;
  readonly lineHeight: number;
}

export const FONTS = {
  title: { size: 46, bold: true, lineHeight: 56 },
  figure: { size: 120, bold: true, lineHeight: 132 },
  cell: { size: 26, bold: false, lineHeight: 30 },
  label: { size: 32, bold: false, lineHeight: 40 },
  strong: { size: 32, bold: true, lineHeight: 40 },
  tick: { size: 30, bold: false, lineHeight: 38 },
  value: { size: 30, bold: true, lineHeight: 38 },
  smallValue: { size: 26, bold: true, lineHeight: 32 },
  note: { size: 27, bold: false, lineHeight: 36 },
} as const satisfies Record<string, Font>;

export const PAPER = "#ffffff";
export const INK = "#1a1d21";
export const QUIET = "#5c6470";
export const GRID = "#e2e5e9";

export interface Colour {
  readonly mark: string;
  /** The same hue, dark enough for text on paper. */
  readonly text: string;
  /** For text on top of the mark. */
  readonly over: string;
}

/** Every pair stays apart with each kind of colour blindness, on white and in the console's dark mode. A test measures it. */
const PALETTE = [
  { mark: "#0261c0", text: "#0261c0", over: PAPER },
  { mark: "#efae2e", text: "#966600", over: INK },
  { mark: "#449d69", text: "#267f4d", over: INK },
  { mark: "#aa6485", text: "#a0567a", over: "#000000" },
  { mark: "#6fc8df", text: "#1b7a92", over: INK },
  { mark: "#732a01", text: "#732a01", over: PAPER },
  { mark: "#987efd", text: "#7457db", over: INK },
  { mark: "#2c2c32", text: "#2c2c32", over: PAPER },
] as const satisfies readonly Colour[];

export function colourAt(index: number): Colour {
  return PALETTE[index] ?? PALETTE[0];
}

/** Red, green and blue at the pale end, the middle and the deep end. Blue and orange stay apart for every reader. */
const HEAT = {
  positive: [
    [226, 238, 248],
    [104, 168, 214],
    [8, 58, 120],
  ],
  negative: [
    [252, 234, 218],
    [240, 148, 74],
    [128, 42, 4],
  ],
} as const;
/** Deeper than this, white text is easier to read than black, though WCAG's formula says so only later. */
const LIGHT_TEXT_FROM = { positive: 0.6, negative: 0.65 };

/** A heatmap's colour, for a depth from 0 to 1. */
export function heatAt(depth: number, isNegative: boolean): Pick<Colour, "mark" | "over"> {
  const sign = isNegative ? "negative" : "positive";
  const [pale, middle, deep] = HEAT[sign];
  const [from, to, share] = depth < 0.5 ? [pale, middle, depth * 2] : [middle, deep, depth * 2 - 1];
  const channels = from.map((channel, at) => Math.round(channel + ((to[at] ?? 0) - channel) * share));
  return { mark: `#${Buffer.from(channels).toString("hex")}`, over: depth > LIGHT_TEXT_FROM[sign] ? PAPER : "#000000" };
}
