import { countOf } from "../../core/text.ts";
import { HAND_OVER_LIMITS } from "../../sources/source.ts";

/** The hand-over profile, in words. */
export const HAND_OVER_BOUNDS = {
  rows: countOf(HAND_OVER_LIMITS.rows, "row"),
  size: `${HAND_OVER_LIMITS.bytes / 2 ** 20} MiB`,
  time: countOf(HAND_OVER_LIMITS.timeoutMs / 60_000, "minute"),
};
