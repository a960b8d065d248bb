import { DateTime } from "luxon";
import type { Grain } from "../../core/result-set.ts";
import type { FilterTest } from "../shape.ts";
import { momentOf, spelledPeriod, truncationOf } from "./dates.ts";
import { bare, callOf, type Expression, locate, referenceOf, type Select } from "./select.ts";
import { inParentheses, is, isQuery, spellingOf, splitAt, splitWhere } from "./tree.ts";

/** One of the conditions that must all hold. */
export type Condition =
  | {
      readonly kind: "test";
      readonly subject: Expression;
      readonly test: FilterTest;
      readonly negated: boolean;
      readonly values: readonly (string | number)[];
    }
  /** Half-open, and unbounded where null. */
  | {
      readonly kind: "period";
      readonly subject: Expression;
      readonly from: DateTime | null;
      readonly to: DateTime | null;
    }
  /** Two columns are equal, as in a join. */
  | { readonly kind: "link"; readonly subject: Expression; readonly other: Expression }
  | { readonly kind: "other"; readonly subject: Expression };

const COMPARISONS = ["=", "==", "<>", "!=", "<", "<=", ">", ">="];
const OPERATORS = [...COMPARISONS, "is", "in", "like", "ilike", "between"];

export function conditionsOf(written: Expression, today: string): Condition[] {
  const nodes = bare(written);
  if (nodes.length === 0) return [];
  if (nodes.some((node) => is(node, "or"))) return [eitherOf(nodes, today)];
  const parts = partsOf(nodes);
  const conditions = parts.length > 1 ? parts.flatMap((part) => conditionsOf(part, today)) : oneOf(nodes, today);
  return merged(conditions);
}

/** The conditions of one of a select's clauses. A bound on a column of months takes in the whole of its month. */
export function clauseOf(select: Select, clause: Expression, today: string): Condition[] {
  return conditionsOf(clause, today).map((condition) => {
    if (condition.kind !== "period" || !condition.to) return condition;
    const named = /(?:^|_)(week|month|quarter|year)$/i
      .exec(referenceOf(condition.subject)?.name ?? "")?.[1]
      ?.toLowerCase();
    const grain = truncationOf(locate(select, condition.subject).expression)?.grain ?? (named as Grain | undefined);
    const last = condition.to.minus({ day: 1 });
    return grain && last.startOf(grain).equals(last) ? { ...condition, to: last.plus({ [grain]: 1 }) } : condition;
  });
}

/** The same, without the equalities that only join two tables. */
export function choicesIn(select: Select, clause: Expression, today: string): Condition[] {
  const joins = select.sources.slice(1).some(({ on, isJoined }) => on === clause || !isJoined);
  return clauseOf(select, clause, today).filter(({ kind }) => kind !== "link" || !joins);
}

/** The conditions on all sides of an `OR`. */
export function sidesOf({ kind, subject }: Condition, today: string): Condition[] {
  return kind === "other" ? splitAt(subject, "or").flatMap((part) => conditionsOf(part.nodes, today)) : [];
}

/** The columns that a clause compares as they are with a last day: `placed_at <= '2025-01-31'`. */
export function lastDaysIn(clause: Expression): { subject: Expression; day: DateTime }[] {
  return partsOf(bare(clause)).flatMap((nodes) => {
    const [subject, bound, more] = splitAt(nodes, "<=", "=", "between");
    const last = bound && !more && literalOf(splitAt(bound.nodes, "and").at(-1)?.nodes ?? []);
    const period = typeof last === "string" && spelledPeriod(last);
    return subject && period && period.grain === "day" ? [{ subject: subject.nodes, day: period.start }] : [];
  });
}

/** `ended_on IS NULL OR ended_on > day`: the first moment at which it may have ended. */
export function liveUntil(condition: Condition, today: string): DateTime | null {
  const either = sidesOf(condition, today);
  const [open, bound] = [either.find(({ kind }) => kind === "test"), either.find(({ kind }) => kind === "period")];
  const isOpen = open?.kind === "test" && open.test === "empty" && !open.negated;
  return either.length === 2 && isOpen && bound?.kind === "period" && !bound.to ? bound.from : null;
}

/** Split at each `AND` but that of a `BETWEEN`. */
export function partsOf(nodes: Expression): Expression[] {
  const isOfBetween = (at: number) =>
    is(
      nodes.slice(0, at).findLast((node) => is(node, "and", "between")),
      "between",
    );
  return splitWhere(nodes, (node, at) => is(node, "and") && !isOfBetween(at)).map((part) => part.nodes);
}

/** The bounds on one date make one period. */
export function merged(conditions: readonly Condition[]): Condition[] {
  const all: Condition[] = [];
  for (const condition of conditions) {
    const at = all.findIndex(
      ({ kind, subject }) => kind === "period" && spellingOf(subject) === spellingOf(condition.subject),
    );
    const known = all[at];
    if (condition.kind !== "period" || known?.kind !== "period") all.push(condition);
    else {
      const [starts, ends] = [
        [known.from ?? [], condition.from ?? []].flat(),
        [known.to ?? [], condition.to ?? []].flat(),
      ];
      all[at] = { ...known, from: DateTime.max(...starts) ?? null, to: DateTime.min(...ends) ?? null };
    }
  }
  return all;
}

/** `a = 1 OR a = 2` is a list. */
function eitherOf(nodes: Expression, today: string): Condition {
  const all = splitAt(nodes, "or").map((part) => conditionsOf(part.nodes, today));
  const tests = all.flatMap(([each, more]) =>
    each?.kind === "test" && each.test === "is" && !each.negated && !more ? each : [],
  );
  const [first] = tests;
  const isList =
    first &&
    tests.length === all.length &&
    tests.every(({ subject }) => spellingOf(subject) === spellingOf(first.subject));
  return isList ? { ...first, values: tests.flatMap(({ values }) => values) } : { kind: "other", subject: nodes };
}

function oneOf(nodes: Expression, today: string): Condition[] {
  const other: Condition[] = [{ kind: "other", subject: nodes }];
  if (is(nodes[0], "not")) {
    const [inner, more] = conditionsOf(nodes.slice(1), today);
    return inner?.kind === "test" && !more ? [{ ...inner, negated: !inner.negated }] : other;
  }
  const at = nodes.findIndex((node) => is(node, ...OPERATORS));
  if (at < 0)
    return referenceOf(nodes) ? [{ kind: "test", subject: nodes, test: "true", negated: false, values: [] }] : other;
  const operator = nodes[at]?.value ?? "";
  const negated = is(nodes[at - 1], "not") || is(nodes[at + 1], "not") || operator === "<>" || operator === "!=";
  const subject = withoutCase(bare(nodes.slice(0, is(nodes[at - 1], "not") ? at - 1 : at)));
  const right = bare(nodes.slice(is(nodes[at + 1], "not") ? at + 2 : at + 1));
  const test = (name: FilterTest, values: readonly (string | number)[] = [], isNegated = negated): Condition[] => [
    { kind: "test", subject, test: name, negated: isNegated, values },
  ];

  if (right.length === 1 && is(right[0], "null")) return operator === "is" ? test("empty") : other;
  if (right.length === 1 && is(right[0], "true", "false")) return test("true", [], negated !== is(right[0], "false"));
  if (operator === "between") {
    const ends = splitAt(right, "and").map((part, end) =>
      compared(subject, end === 0 ? ">=" : "<=", part.nodes, today),
    );
    return negated || ends.length !== 2 || ends.includes(null) ? other : ends.flatMap((end) => end ?? []);
  }
  if (operator === "in") {
    const values =
      isQuery(right) || isQuery(inParentheses(right[0]) ?? [])
        ? [null]
        : splitAt(right, ",").map((part) => literalOf(part.nodes));
    return values.includes(null)
      ? other
      : test(
          "is",
          values.flatMap((value) => value ?? []),
        );
  }
  const value = literalOf(right);
  if (operator.endsWith("like")) {
    const [, before, text, after] = /^(%?)([^%_]+)(%?)$/.exec(String(value ?? "")) ?? [];
    // A code can start with four digits too.
    const isOfDates = text?.includes("-") || /date|time|day|month|period|_at$|_on$/i.test(spellingOf(subject));
    const period = isOfDates && !before && after && !negated && spelledPeriod(text?.replace(/-$/, "") ?? "");
    if (period) return [{ kind: "period", subject, from: period.start, to: period.start.plus({ [period.grain]: 1 }) }];
    return text ? test(before && after ? "contains" : before ? "ends" : after ? "starts" : "is", [text]) : other;
  }
  if (!COMPARISONS.includes(operator)) return other;
  if (negated) return value === null ? other : test("is", [value]);
  const isFlag =
    /^(?:is|has)_/i.test(referenceOf(subject)?.name ?? "") && operator.startsWith("=") && (value === 0 || value === 1);
  if (isFlag) return test("true", [], value === 0);
  // SQLite may read a lone name in double quotes as a string.
  const isColumn = referenceOf(right) && (right.length > 1 || right[0]?.kind !== "quoted");
  if (operator.startsWith("=") && referenceOf(subject) && isColumn) return [{ kind: "link", subject, other: right }];
  const condition = compared(subject, operator, right, today);
  return condition ? [condition] : other;
}

function compared(subject: Expression, operator: string, right: Expression, today: string): Condition | null {
  const [cut, value] = [truncationOf(subject), literalOf(right)];
  const isYear = /(?:^|_)year$/i.test(referenceOf(subject)?.name ?? "") && operator.startsWith("=");
  const spelled = cut || isYear || /^\d{4}-\d\d$/.test(String(value)) ? spelledPeriod(String(value)) : null;
  const start = spelled?.start ?? momentOf(right, today);
  if (start) {
    const isDay = start.startOf("day").equals(start);
    const grain = cut?.grain ?? spelled?.grain ?? (isDay ? "day" : "second");
    // A date that was cut down to its month passes a bound in mid-month only from the next. Weeks start as the engine likes.
    const floor = cut && grain !== "week" ? start.startOf(grain) : start;
    const end = floor.plus({ [grain]: 1 });
    const first = floor.equals(start) ? start : end;
    return {
      kind: "period",
      subject: cut?.of ?? subject,
      from: operator.startsWith("<") ? null : operator === ">" ? end : first,
      to: operator.startsWith(">") ? null : operator === "<" ? first : end,
    };
  }
  const test = (["<", "<=", ">", ">="] as const).find((each) => each === operator) ?? "is";
  return value === null ? null : { kind: "test", subject, test, negated: false, values: [value] };
}

function withoutCase(nodes: Expression): Expression {
  const call = callOf(nodes);
  return call && ["lower", "upper", "trim"].includes(call.name) ? withoutCase(bare(call.inside)) : nodes;
}

function literalOf(written: Expression): string | number | null {
  const nodes = withoutCase(bare(written));
  const [last, sign] = [nodes.at(-1), nodes.at(-2)];
  if (last?.kind === "string" && (nodes.length === 1 || (nodes.length === 2 && is(sign, "date", "timestamp"))))
    return last.value;
  if (last?.kind !== "number" || (nodes.length > 1 && !(nodes.length === 2 && is(sign, "-")))) return null;
  const number = Number(last.value) * (sign ? -1 : 1);
  // A key too long for a float is kept as it was written.
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : `${sign ? "-" : ""}${last.value}`;
}
