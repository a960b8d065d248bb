import { asEvidence } from "../../../agent/as-evidence.ts";
import type { AgentContext } from "../../../agent/context.ts";
import { accept, type Outcome } from "../../../core/refusal.ts";
import { wallClock } from "../../../facts/time-columns.ts";
import { rounded } from "../../../forecast/forecast-result.ts";
import { historyOf, SEASONS } from "../../../forecast/history.ts";
import { usualRanges } from "../../../forecast/usual-ranges.ts";
import { filterList } from "../../../semantic/spec/resolve-names.ts";
import { readSaved } from "../../saved/read-saved.ts";
import type { Watch } from "../schedule.ts";

/** How many periods teach what is usual. */
const HISTORY = { day: 140, week: 156, month: 60 };

/** What a period is judged by. Null on a side that has no limit. */
export interface Limits {
  readonly low: string | null;
  readonly high: string | null;
}

/** Reads the figure for each of the last `count` whole periods. */
export function readLast(count: number, { spec, date, grain }: Watch, run: AgentContext) {
  const period = { field: date, predicate: "in_period", value: `last_${count}${grain.charAt(0)}` } as const;
  return readSaved({ spec: { ...spec, filters: [...filterList(spec.filters), period] } }, run);
}

/** The usual range of each of the last `count` periods that has one, by its first day. */
export async function readUsual(
  watch: Watch,
  count: number,
  run: AgentContext,
): Promise<Outcome<ReadonlyMap<string, Limits>>> {
  const { grain } = watch;
  const fresh = await readLast(HISTORY[grain], watch, run);
  if (!fresh.ok) return fresh;
  const evidence = asEvidence(fresh.value.read, fresh.value.result, run.command);
  // A week whose last rows came on Friday is over all the same. Whether data is late is judged apart.
  const history = historyOf({ ...evidence, shape: { ...evidence.shape, reaches: evidence.today } });
  if (!history.ok) return accept(new Map());
  const { amounts: recorded, first, isZeroWhenAbsent } = history.value;
  // The latest periods may have no rows, as on every weekend of a shop that closes.
  const over = Math.floor(wallClock(evidence.today).diff(first, grain).as(grain));
  // A longer silence than any before is data that has stopped, and must not come to be usual.
  const length = Math.min(over, recorded.length + longestSilence(recorded) + 1);
  const amounts = isZeroWhenAbsent ? Array.from({ length }, (_, at) => recorded[at] ?? 0) : recorded;
  const ranges = usualRanges(amounts, SEASONS[grain], count).flatMap((range, at, all): [string, Limits][] => {
    if (!range) return [];
    const [, low, high] = rounded(range, amounts.every(Number.isInteger));
    return [[first.plus({ [grain]: amounts.length - all.length + at }).toFormat("yyyy-MM-dd"), { low, high }]];
  });
  return accept(new Map(ranges));
}

function longestSilence(amounts: readonly number[]): number {
  let length = 0;
  return Math.max(0, ...amounts.map((amount) => (length = amount === 0 ? length + 1 : 0)));
}
