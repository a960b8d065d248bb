import type { Estimator } from "./methods.ts";
import { type Estimate, predict, USUAL } from "./predict.ts";

/** With fewer periods before it, nothing is known well enough to be called unusual. */
function historyForUsual(season: number): number {
  return season === 7 ? 4 * season : 12;
}

/** The usual range of each of the last `count` periods, from those before it alone. Null where they are too few. */
export function usualRanges(history: readonly number[], season: number, count: number): (Estimate | null)[] {
  const known = history.slice(0, -count);
  const fitted = new Map<string, Estimator>();
  return history.slice(-count).map((actual) => {
    const [range = null] =
      known.length >= historyForUsual(season) ? predict(known, season, 1, USUAL, fitted).steps : [];
    // One wild period would widen the range enough to hide the next, so it is remembered as only just unusual.
    known.push(range && range.high > range.low ? Math.min(range.high, Math.max(range.low, actual)) : actual);
    return range;
  });
}
