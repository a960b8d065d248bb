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
