import { DateTime } from "luxon";
import type { Span } from "../../core/wall-time.ts";
import type { Dimension } from "../model/model.ts";
import type { Calendar } from "../spec/periods.ts";
import { checksIn, spanOf } from "./conditions.ts";
import type { Plan } from "./plan.ts";

/** ISO dates. `to` is the day after the last, and at most today, which is not over. */
interface Days {
  readonly from: string;
  readonly to: string;
}

/** The earliest and the latest of the periods in which a measure is set against itself. */
export interface Comparison {
  readonly measure: string;
  readonly date: string;
  readonly first: Days;
  readonly last: Days;
}

/** One for each table that is measured. A trend has none, as its rows show where the data begins and ends. */
export function comparisonsOf(plan: Plan, { now }: Calendar): Comparison[] {
  const daysOf = ({ from, to }: Span) => {
    const [start, end] = [from?.toISODate(), to && DateTime.min(to, now).toISODate()];
    return start && end && start < end ? { from: start, to: end } : [];
  };
  return comparedSpans(plan)
    .slice(0, 1)
    .flatMap(({ dimension, spans }) => {
      const periods = spans.flatMap(daysOf).sort((a, b) => a.from.localeCompare(b.from));
      const [first, last] = [periods[0], periods.at(-1)];
      if (!first || !last || first === last) return [];
      // A balance gives its own date, so it does not need the whole of a period.
      const flows = plan.aggregation.scans.filter(({ balance, earlier }) => !balance && earlier.length === 0);
      const measures = flows.flatMap(({ aggregates }) => aggregates.slice(0, 1));
      return measures.map(({ name }) => ({ measure: name, date: dimension.name, first, last }));
    });
}

function comparedSpans({ aggregation, derivations }: Plan): { dimension: Dimension; spans: readonly Span[] }[] {
  const shifted = [...derivations.values()].flatMap((derivation) => {
    if (derivation.kind !== "earlier" || derivation.axis) return [];
    const { dimension, earlier } = derivation;
    return { dimension, spans: [earlier, aggregation].map(({ filter }) => spanOf(filter.conditions, dimension)) };
  });
  const listed = checksIn(aggregation.filter.conditions).flatMap(({ subject: { dimension }, test, negated }) =>
    test.kind === "within" && !negated && aggregation.groups.some((group) => group.dimension === dimension)
      ? { dimension, spans: test.spans }
      : [],
  );
  return [...shifted, ...listed];
}
