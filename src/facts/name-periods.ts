import type { ResultSet } from "../core/result-set.ts";
import type { Compared, Shape } from "./shape.ts";
import { wallClock } from "./time-columns.ts";
import type { Writer } from "./writer.ts";

export function comparedName({ from, to, name }: Compared, w: Writer): string {
  return name ?? w.stretch(wallClock(from), wallClock(to));
}

/** The rows of an explained change as readers see them, with its two periods in place of `before` and `after`. */
export function withPeriodsNamed(result: ResultSet, { change }: Shape, w: Writer): ResultSet {
  if (!change) return result;
  const labels = result.columns.map((name) =>
    name === "before" || name === "after" ? comparedName(change[name], w) : null,
  );
  return { ...result, labels };
}

/** The rows of a waterfall from a figure's earlier value to the figure, with its two ends named by their periods. */
export function withEndsNamed(
  result: ResultSet,
  { columns, period }: Shape,
  y: readonly string[],
  w: Writer,
): ResultSet {
  const [before, after = -1] = y.map((name) => result.columns.indexOf(name));
  const earlier = columns[after]?.earlier;
  if (!earlier || earlier.column !== before || !period?.from || !period.to || period.column !== undefined)
    return result;
  const [from, to, back] = [wallClock(period.from), wallClock(period.to), { [earlier.unit]: 1 }];
  const names = { [before]: w.stretch(from.minus(back), to.minus(back)), [after]: w.stretch(from, to) };
  return { ...result, labels: result.columns.map((_, at) => names[at] ?? result.labels?.[at] ?? null) };
}
