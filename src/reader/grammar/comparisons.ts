import type { Baseline, Clause, Shift } from "./clause.ts";
import { after, before, either, map, meanings, type Parser, say, sequence } from "./combinators.ts";
import { fiscalUnit } from "./fiscal.ts";
import { length, periodName, unit } from "./periods.ts";

export const VERSUS = "vs|against|(compared|compare|compares|relative) (to|with|against)";

const shifted = (shift: Shift): Baseline => ({ kind: "shift", shift });
const previous = (span: string | null): Baseline => ({ kind: "previous", length: span });

const span = either<string | null>(
  map(unit, (name) => `1${name[0]}`),
  length,
  meanings({ "period|one": null }),
);

const earlier = either<Baseline>(
  map(after("[the] (previous|prior|preceding)", span), previous),
  map(before(after("the", span), "before [that]"), previous),
  map(
    either(after("[the] (previous|prior|preceding)", fiscalUnit), before(after("the", fiscalUnit), "before [that]")),
    (name) => ({ kind: "previous", length: `1${name[0]}`, fiscal: true }),
  ),
  map(before(after("a|one", unit), "ago|earlier|before"), shifted),
  map(
    after(
      "[the] same (period|time|day|days|week|month|[fiscal] quarter) [of|in]",
      either(
        after("last|[the] (previous|prior)", either(unit, fiscalUnit)),
        before(after("a|the", unit), "ago|earlier|before"),
      ),
    ),
    shifted,
  ),
);

const rhythm = meanings<Shift>({
  "year (over|on) year|yoy": "year",
  "quarter (over|on) quarter|qoq": "quarter",
  "month (over|on) month|mom": "month",
  "week (over|on) week|wow": "week",
});

const baseline = either<Baseline>(
  after(VERSUS, earlier),
  map(after(`(${VERSUS}) [in]`, periodName), (name) => ({ kind: "period", name })),
  map(rhythm, shifted),
  map(say("growth [rate]|change|changed|grow|grown|[going] up or down"), () => ({ kind: "unsaid" })),
);

const named = map(periodName, (name): Baseline => ({ kind: "period", name }));
const against = (found: Baseline): Clause => ({ kind: "baseline", baseline: found });

const second = either<Clause[]>(
  map(after("with|to", either(earlier, named)), (found) => [against(found)]),
  map(sequence(after("from|between", periodName), after("to|and", named)), ([name, found]) => [
    { kind: "period", period: { kind: "in", name } },
    against(found),
  ]),
);

/** "Compare revenue this month with last month": the verb is far from its "with". */
const afterCompare: Parser<Clause[]> = (input, at) =>
  input.words.slice(0, at).some(({ key }) => key === "compare") ? second(input, at) : [];

export const comparisonRule: Parser<Clause[]> = either<Clause[]>(
  map(after("[the]", baseline), (found) => [against(found)]),
  map(say("[the] (growth|change) (in|of)"), () => [against({ kind: "unsaid" })]),
  afterCompare,
  map(after("[in|for]", earlier), (back) => [{ kind: "step", back }]),
);
