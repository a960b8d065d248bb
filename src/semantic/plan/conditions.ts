import { DateTime } from "luxon";
import type { Span } from "../../core/wall-time.ts";
import type { Dimension } from "../model/model.ts";
import type { Filter } from "../spec/query-spec.ts";
import type { Attribute, Check, Condition, RowFilter } from "./plan.ts";

export function conjuncts(filter: Filter): Filter[] {
  if ("and" in filter) return filter.and.flatMap(conjuncts);
  return "or" in filter && filter.or.length === 1 ? filter.or.flatMap(conjuncts) : [filter];
}

export function checksIn<Subject>(conditions: readonly Condition<Subject>[]): Check<Subject>[] {
  return conditions.flatMap((condition) => (condition.kind === "check" ? condition : checksIn(condition.parts)));
}

export function mapChecks<From, To>(
  condition: Condition<From>,
  change: (check: Check<From>) => Check<To>,
): Condition<To> {
  if (condition.kind === "check") return change(condition);
  return { kind: condition.kind, parts: condition.parts.map((part) => mapChecks(part, change)) };
}

export function attributesIn({ conditions, memberships }: RowFilter): Attribute[] {
  return [...checksIn(conditions).map(({ subject }) => subject), ...memberships.flatMap(({ keys }) => keys)];
}

/** The filter with each period that it tests `dimension` against replaced. */
export function mapSpans(
  filter: RowFilter,
  dimension: Dimension,
  change: (span: Span, negated: boolean) => Span,
): RowFilter {
  const inCheck = (check: Check<Attribute>): Check<Attribute> =>
    check.test.kind === "within" && check.subject.dimension === dimension
      ? { ...check, test: { kind: "within", spans: check.test.spans.map((span) => change(span, check.negated)) } }
      : check;
  return { ...filter, conditions: filter.conditions.map((condition) => mapChecks(condition, inCheck)) };
}

/** A span outside which no row passes all the conditions. */
export function spanOf(conditions: readonly Condition<Attribute>[], dimension: Dimension): Span {
  const spans = conditions.map((condition): Span => {
    if (condition.kind === "check") {
      const { subject, test, negated } = condition;
      return test.kind === "within" && subject.dimension === dimension && !negated ? hull(test.spans) : hull([]);
    }
    if (condition.kind === "and") return spanOf(condition.parts, dimension);
    return hull(condition.parts.map((part) => spanOf([part], dimension)));
  });
  const [starts, ends] = boundsOf(spans);
  return { from: DateTime.max(...starts) ?? null, to: DateTime.min(...ends) ?? null };
}

function hull(spans: readonly Span[]): Span {
  const [starts, ends] = boundsOf(spans);
  return {
    from: starts.length === spans.length ? (DateTime.min(...starts) ?? null) : null,
    to: ends.length === spans.length ? (DateTime.max(...ends) ?? null) : null,
  };
}

function boundsOf(spans: readonly Span[]): [starts: DateTime[], ends: DateTime[]] {
  return [spans.flatMap(({ from }) => from ?? []), spans.flatMap(({ to }) => to ?? [])];
}
