import { Exact, exactOf } from "../../src/core/format-value.ts";
import { accept, type Outcome } from "../../src/core/refusal.ts";
import type { ResultSet } from "../../src/core/result-set.ts";
import { countOf } from "../../src/core/text.ts";
import type { ChartData, ChartRefusalCode, Value } from "../chart.ts";
import { humanise, inSentence } from "../labels.ts";
import { LIMITS } from "../limits.ts";
import { fullLabel } from "../number-labels.ts";
import type { ChartSpec } from "../spec.ts";
import { wordsIn } from "../words.ts";
import { categoriesOf } from "./categories.ts";
import { type ChartColumns, columnOf, findColumn, mismatch, quoted, refuseUnlessNumeric } from "./find-columns.ts";
import { DUST } from "./waterfall.ts";

/** As a share of the largest amount. */
const UNSEEN = 1e-5;

type Checked = Outcome<ChartData & { subtitle: string }, ChartRefusalCode>;

/** The columns of a result whose one row has a step in each `y`, turned so that each step is a row. */
export function stepsAsRows(
  spec: ChartSpec,
  result: ResultSet,
  language?: string,
): Outcome<ChartColumns, ChartRefusalCode> {
  if (result.rows.length !== 1) return mismatch("Give x, the column that names the steps, and one y.");
  const all = result.columns.map((_, index) => columnOf(result, index, language));
  const found = spec.y.map((name) => findColumn(name, all));
  const steps = found.flatMap((each) => (each.ok ? each.value : []));
  const refusal = found.find((each) => !each.ok) ?? steps.map((step) => refuseUnlessNumeric(step, [])).find(Boolean);
  if (refusal) return refusal;
  const [format = null, ...others] = steps.map((step) => step.format);
  if (others.some((other) => JSON.stringify(other) !== JSON.stringify(format)))
    return mismatch(
      "The y columns are in different units, so they are not steps. Give them one format, or present a table.",
    );
  const unnamed = { name: "", label: "", language };
  return accept({
    x: { ...unnamed, type: "string", format: null, cells: steps.map(({ label }) => label) },
    y: [{ ...unnamed, type: "number", format, cells: steps.map(({ cells }) => cells[0] ?? null) }],
    series: undefined,
    others: [],
  });
}

/** One series, with a named place for each row, in their order. */
function stepsOf(type: "bridge" | "funnel", { x, y: [amounts, extra], series }: ChartColumns, most: number): Checked {
  if (!amounts || extra || series)
    return mismatch(`A ${type} takes one y column and no series, with a row for each step.`);
  const { labels } = categoriesOf(x);
  if (labels.length < x.cells.length) return mismatch(`${quoted(x.name)} repeats a value. Give each step one row.`);
  if (labels.length > most)
    return mismatch(
      `A ${type} has at most ${most} rows, and this has ${countOf(labels.length, "row")}. Use a bar chart.`,
    );
  const { language } = x;
  const values = amounts.cells.map((cell): Value => (typeof cell === "boolean" ? null : cell));
  // Steps are often the names of events, such as signed_up.
  const areCodes = labels.every((label) => /^[\p{Ll}\d_]+$/u.test(label));
  return accept({
    type,
    ...(language && { language }),
    x: { kind: "category", name: x.label, labels: areCodes ? labels.map(humanise) : labels },
    panels: [{ name: amounts.label, format: amounts.format, series: [{ name: amounts.label, values }] }],
    subtitle: x.label && `${amounts.label} ${wordsIn(language).by} ${inSentence(x.label, language)}`,
  });
}

export function funnelOf(columns: ChartColumns): Checked {
  const funnel = stepsOf("funnel", columns, LIMITS.steps);
  if (!funnel.ok) return funnel;
  const amounts = columns.y[0]?.cells.map(exactOf) ?? [];
  if (amounts.some((amount) => amount === null || amount.lt(0)) || amounts[0]?.isZero())
    return mismatch("A funnel starts above zero, and has no missing or negative step. Use a bar chart.");
  const grown = amounts.findIndex((amount, at) => amount?.gt(amounts[at - 1] ?? amount));
  if (grown < 0) return funnel;
  return mismatch(
    `${quoted(String(columns.x.cells[grown]))} is larger than the step before it, so it has no conversion. Order the ` +
      "rows by step and count in each only those who made the one before, or use a bar chart.",
  );
}

/** A missing step counts for nothing, which holds only if the others then lead to the closing amount. */
export function bridgeOf(columns: ChartColumns): Checked {
  const bridge = stepsOf("bridge", columns, LIMITS.steps + 2);
  if (!bridge.ok) return bridge;
  const { cells = [], format = null } = columns.y[0] ?? {};
  const amounts = cells.map(exactOf).filter((amount) => amount !== null);
  const closing = exactOf(cells.at(-1));
  if (cells.length < 3 || cells[0] === null || !closing)
    return mismatch("A bridge needs the opening amount first, then at least one step, and the closing amount last.");

  const reached = Exact.sum(...amounts.slice(0, -1));
  const largest = Exact.max(...amounts.map((amount) => amount.abs()));
  // Each cell may have been rounded on its own, but that never excuses a gap that a reader could see.
  const lastDigit = new Exact(10).pow(-Math.max(...amounts.map((amount) => amount.decimalPlaces())));
  const rounding = Exact.min(lastDigit.times(amounts.length / 2), largest.times(UNSEEN));
  if (
    reached
      .minus(closing)
      .abs()
      .lte(Exact.max(rounding, largest.times(DUST)))
  )
    return bridge;
  const [sum, end] = [reached, closing].map((amount) => fullLabel(amount.toString(), format));
  return mismatch(
    `The first row and the steps add up to ${sum}, but the last row is ${end}. Give falls a minus sign, leave out ` +
      "subtotals and add what is missing as a step, or use a bar chart.",
  );
}
