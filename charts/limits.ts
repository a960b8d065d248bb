/** Past these a chart cannot be read on a phone, so it is refused. docs/figures.md states them too. */
export const LIMITS = {
  /** Also the number of colours in the palette. */
  series: 8,
  slices: 8,
  panels: 3,
  /** In characters. */
  caption: 200,
  /** Rows of a waterfall or a funnel, and steps of a bridge. */
  steps: 20,
  /** Columns, and rows, of a heatmap: three years of months and a month zero. */
  cells: 37,
  /** Bars that each need a label of their own. A stack counts as one. */
  namedBars: 60,
  /** Bars along a time or number axis, counting the empty places between them. */
  axisBars: 400,
  /** Named points along a line. */
  lineCategories: 60,
  /** A scatter with more points than this leaves them unnamed. */
  namedPoints: 25,
  labelLength: 120,
  /** Characters in all the names of bars together, which bounds the picture's height. */
  barNameCharacters: 3_000,
} as const;
