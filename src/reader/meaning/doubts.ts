import { counts } from "../lexicon/things.ts";
import { doubtful, impossible, type Objection, type Request } from "./request.ts";
import type { Sketch } from "./sketch.ts";

/** Where the words ask for another kind of answer than this request would give. */
export function doubtAbout(request: Request, { one }: Sketch, follows: boolean): Objection | null {
  const unclear = one("unclear");
  if (unclear) return doubtful(unclear.message, [request]);
  if (follows) return null;

  const { metrics, groups, grain, cycle, baseline, period, filters, share } = request;
  const isListed = period?.kind === "each" || filters.some(({ values, negated }) => !negated && values.length > 1);
  const isSpread =
    metrics.length > 1 || groups.length > 0 || (grain ?? cycle ?? baseline) !== null || isListed || share;
  if (one("spread") && !isSpread) {
    return impossible("That would be a single number. Say what to break it down by.", [{ ...request, grain: "any" }]);
  }

  const [mention] = one("metrics")?.metrics ?? [];
  const [first] = metrics;
  const countsUnasked = mention?.as === null && first?.per === null && counts(first.measure);
  const mayWantRows = one("list") ? !one("ranked") : mention?.isListable && !isSpread && !period;
  return countsUnasked && mayWantRows
    ? doubtful(`I can count ${mention.measure.text}, but not list them.`, [request])
    : null;
}
