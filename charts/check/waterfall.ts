import type { Decimal } from "decimal.js";
import { Exact, exactOf } from "../../src/core/format-value.ts";
import { accept, type Outcome } from "../../src/core/refusal.ts";
import { countOf } from "../../src/core/text.ts";
import type { ChartData, ChartRefusalCode } from "../chart.ts";
import { humanise, inSentence } from "../labels.ts";
import { LIMITS } from "../limits.ts";
import { wordsIn } from "../words.ts";
import { categoriesOf } from "./categories.ts";
import { type ChartColumns, type Column, mismatch, quoted } from "./find-columns.ts";

const NAMES_THE_WHOLE = /^(?:overall|total)$/i;
/** Cells that are floats add up only this closely, as a share of the largest. */
export const DUST = 1e-9;

interface Bridge {
  readonly start: Decimal;
  readonly steps: readonly Decimal[];
  readonly end: Decimal;
}

/** One series: the earlier whole, each part's step, and the later whole. */
export function waterfallOf({
  x,
  y,
  series,
  others,
}: ChartColumns): Outcome<ChartData & { subtitle: string }, ChartRefusalCode> {
  const [earlier, later, contribution, extra] = y;
  if (!earlier || !later || extra || series) {
    return mismatch(
      "A waterfall takes no series, and y is the earlier and the later column, in that order. For signed steps in one column, use bridge.",
    );
  }
  if (JSON.stringify(earlier.format) !== JSON.stringify(later.format)) {
    return mismatch(`${quoted(earlier.name)} and ${quoted(later.name)} are in different units. Use a bar chart.`);
  }
  const { labels } = categoriesOf(x);
  if (labels.length < x.cells.length) return mismatch(`${quoted(x.name)} repeats a value. Give each part one row.`);
  if (labels.length > LIMITS.steps) {
    return mismatch(
      `A waterfall has at most ${LIMITS.steps} steps, and this has ${countOf(labels.length, "row")}. Query again with the smallest grouped as "Other".`,
    );
  }
  const bridge = contribution ? stated(earlier, later, contribution) : summed(earlier, later, labels);
  if (typeof bridge === "string") return mismatch(bridge);

  const { start, steps, end } = bridge;
  // The rows of an explained change say what their members are members of.
  const [kind, another] = new Set(others.find(({ name }) => name === "dimension")?.cells);
  const name =
    typeof kind === "string" && another === undefined
      ? humanise(/^[\p{L} ]+$/u.test(kind) ? kind.replaceAll(" ", "_") : kind)
      : x.label;
  const { language } = x;
  const say = wordsIn(language);
  const values = [start, ...steps, end].map((value) => value.toString());
  return accept({
    type: "waterfall",
    ...(language && { language }),
    x: {
      kind: "category",
      name,
      labels: [earlier.label, ...labels.slice(0, steps.length), later.label],
    },
    panels: [{ name: say.change, format: earlier.format, series: [{ name: say.change, values }] }],
    subtitle: `${contribution ? say.contribution : say.change} ${say.by} ${inSentence(name, language)}`,
  });
}

function summed(earlier: Column, later: Column, labels: readonly string[]): Bridge | string {
  if (earlier.format?.style === "percent" || labels.some((label) => NAMES_THE_WHOLE.test(label))) {
    return "These rows are not parts that add up. Add each row's contribution as a third y, with the whole as the last row, or use a bar chart.";
  }
  const [from, to] = [known(earlier), known(later)];
  if (!from || !to) return "A waterfall cannot bridge a missing value. Query again with 0 for it, or use a bar chart.";
  return { start: Exact.sum(...from), steps: to.map((value, at) => value.minus(from[at] ?? 0)), end: Exact.sum(...to) };
}

function stated(earlier: Column, later: Column, contribution: Column): Bridge | string {
  const [start, end] = [exactOf(earlier.cells.at(-1)), exactOf(later.cells.at(-1))];
  const steps = known({ cells: contribution.cells.slice(0, -1) });
  const problem = `The last row must be the whole, and the other rows' ${quoted(contribution.name)} must add up to its change. Use a bar chart.`;
  if (!start || !end || !steps) return problem;
  const largest = Exact.max(...[start, end, ...steps].map((value) => value.abs()));
  return Exact.sum(start, ...steps)
    .minus(end)
    .abs()
    .gt(largest.times(DUST))
    ? problem
    : { start, steps, end };
}

function known({ cells }: Pick<Column, "cells">): Decimal[] | null {
  const values = cells.map(exactOf);
  return values.every((value) => value !== null) ? values : null;
}
