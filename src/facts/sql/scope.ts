import pluralize from "pluralize";
import { labelFor } from "../../../charts/labels.ts";
import type { Filter, Period, Shape } from "../shape.ts";
import { KEY } from "./column-shape.ts";
import { choicesIn, clauseOf, type Condition, conditionsOf, liveUntil, merged, sidesOf } from "./conditions.ts";
import { truncationOf } from "./dates.ts";
import {
  bare,
  callOf,
  type Expression,
  locate,
  type Located,
  referenceOf,
  type Select,
  selectOf,
  tableOfColumn,
} from "./select.ts";
import { inParentheses, is, isQuery, type Node, spellingOf, splitAt } from "./tree.ts";
import { hasAggregate, plainName, UNNAMED, type Words } from "./words.ts";

/** Flags and dates of rows that nobody means, which the reading mentions and a sentence need not. A demo date is none. */
const UNWANTED_FLAG = /^(?:is (?:test|demo)\b.*|(?:is )?(?:test|demo|deleted|archived)(?: account| user)?)$/i;
const UNWANTED_DATE = /\b(?:deleted|archived)(?: date)?$/i;
const EVENT = /^(?:created|placed|ordered|occurred|issued|sold|time|timestamp)(?: at| on| date)?$/;
const WALL = "yyyy-MM-dd'T'HH:mm:ss";

/**
 * Only what holds for every figure of the result: the conditions of the select itself, and of a subquery that is all
 * it reads. The reading has the rest.
 */
export function scopeOf(
  outermost: Select,
  outputs: readonly (Located | null)[],
  axes: readonly number[],
  words: Words,
): Pick<Shape, "filters" | "period"> {
  const filters: Filter[] = [];
  let at: string | undefined;
  const periods: { select: Select; condition: Extract<Condition, { kind: "period" }> }[] = [];
  for (const select of chainOf(outermost)) {
    const clauses = [select.where, ...select.sources.flatMap(({ on, isOptional }) => (isOptional ? [] : [on]))];
    const [own = [], ...joins] = clauses.map((clause) => choicesIn(select, clause, words.today));
    // Any other condition of a join sets its two sides against each other.
    const isOfValues = (each: Condition) => sidesOf(each, words.today).every(({ kind }) => kind === "test");
    const ofRows = merged([...own, ...joins.flat().filter(isOfValues)]);
    for (const condition of [...ofRows, ...choicesIn(select, select.having, words.today)]) {
      const until = liveUntil(condition, words.today);
      if (until && ofRows.some((other) => other.kind === "period" && !other.from && other.to?.equals(until))) {
        at = until.minus({ day: 1 }).toFormat(WALL);
        continue;
      }
      const ofGroups = !ofRows.includes(condition);
      // A bound on a date that is worked out, such as a cohort's month plus its age, is no period of the figures.
      const isWorkedOut = locate(select, condition.subject).expression.some((node) => is(node, "+", "-"));
      if (condition.kind === "period" && !ofGroups && !isWorkedOut) periods.push({ select, condition });
      else filters.push(...filterOf(select, condition, words, ofGroups, outputs));
    }
  }
  const [first, ...others] = periods;
  if (!first) return { filters, period: null };
  const { select, condition } = first;
  const date = locate(select, condition.subject).expression;
  const isOfDate = (output: Located | null) =>
    output &&
    nameIn(locate(output.select, truncationOf(output.expression)?.of ?? output.expression).expression) ===
      nameIn(truncationOf(date)?.of ?? date);
  const column = outputs.findIndex((output, index) => axes.includes(index) && isOfDate(output));
  const by = words.value(select, condition.subject);
  const period: Period = {
    from: at ?? condition.from?.toFormat(WALL) ?? null,
    to: condition.to?.toFormat(WALL) ?? null,
    ...(at ? { isMoment: true } : column >= 0 ? { column } : !isOwnDate(select, condition.subject) && { by }),
  };
  return { filters: others.length > 0 ? [...filters, { test: "other" }] : filters, period };
}

/** Whether it is plainly the date of the things that are measured, as an invoice's date is and a customer's birthday is not. */
function isOwnDate(around: Select, date: Expression): boolean {
  const { select, expression } = locate(around, date);
  const { qualifier = null, name = "" } = referenceOf(expression) ?? {};
  const [words, table] = [plainName(name), pluralize.singular(plainName(tableOfColumn(select, qualifier) ?? ""))];
  const isMeasured = ({ expression: item }: Select["items"][number]) =>
    hasAggregate(item) && spellingOf(item).includes(`${qualifier} .`);
  if (words === `${table} date` || /^(?:date|day|month|year)$/.test(words)) return true;
  return EVENT.test(words) && (select.sources.length === 1 || select.items.some(isMeasured));
}

const nameIn = (nodes: Expression) => referenceOf(nodes)?.name.toLowerCase() ?? spellingOf(nodes);
const hasWindow = (nodes: readonly Node[]): boolean =>
  nodes.some((node) => is(node, "over") || (node.kind === "group" && hasWindow(node.items)));

function chainOf(select: Select | null): Select[] {
  return select && select.branches.length === 0 ? [select, ...chainOf(soleInput(select))] : [];
}

/** A window looks at other rows, so what a subquery under one lets through is not what its figures are of. */
function soleInput({ sources }: Select): Select | null {
  const [inner, other] = sources.filter(({ select }) => select);
  if (!inner?.select || other || inner.isOptional) return null;
  return inner.select.items.some(
    ({ expression }) => hasWindow(expression) && !/^(?:row_number|rank|dense_rank)$/.test(expression[0]?.value ?? ""),
  )
    ? null
    : inner.select;
}

/** That another table has rows for this one, or has none: by `EXISTS`, by `IN`, or by an outer join that found no match. */
function relativesOf(select: Select, condition: Condition, today: string): { table: string; exist: boolean } | null {
  const { subject } = condition;
  const onlyLinks = (clause: Expression) => conditionsOf(clause, today).every(({ kind }) => kind === "link");
  if (condition.kind === "test") {
    const { qualifier, name = "" } = referenceOf(subject) ?? {};
    const source = select.sources.find(({ alias, isOptional }) => isOptional && alias === qualifier);
    const isKey = condition.test === "empty" && KEY.test(labelFor(name));
    return isKey && source?.table && onlyLinks(source.on) ? { table: source.table, exist: condition.negated } : null;
  }
  const inner = inParentheses(subject.at(-1));
  if (!inner || !isQuery(inner) || !is(subject.at(-2), "exists", "in") || subject.some((node) => is(node, "or")))
    return null;
  const { sources, where, having, branches } = selectOf(inner, select.named);
  const table = sources.length === 1 && having.length + branches.length === 0 && onlyLinks(where) && sources[0]?.table;
  return table ? { table, exist: !subject.some((node) => is(node, "not")) } : null;
}

function filterOf(
  select: Select,
  condition: Condition,
  words: Words,
  ofGroups: boolean,
  outputs: readonly (Located | null)[],
): Filter[] {
  const other: Filter[] = [{ test: "other", ofGroups }];
  const relatives = relativesOf(select, condition, words.today);
  if (relatives)
    return [{ field: pluralize(plainName(relatives.table)), test: "empty", negated: relatives.exist, values: [] }];
  const sides = condition.kind === "other" ? splitAt(bare(condition.subject), "or") : [];
  if (sides.length > 1) {
    const either = sides.flatMap(({ nodes }) => {
      const [only, more] = clauseOf(select, nodes, words.today);
      const [filter] = only && !more ? filterOf(select, only, words, ofGroups, outputs) : [];
      return filter ?? other;
    });
    return [{ test: "other", ofGroups, either }];
  }
  if (condition.kind !== "test") return other;
  const { subject, test, negated, values } = condition;
  const located = locate(select, subject);
  // A filter on rank is a cut.
  if (hasWindow(located.expression)) return [];
  // The name of a subquery's own column means nothing to a reader who is not shown it.
  const isShown = outputs.some(
    (output) =>
      output?.expression === located.expression ||
      (output && spellingOf(output.expression) === spellingOf(located.expression)),
  );
  const item = select.items.find(
    ({ expression, name }) => name !== "" && spellingOf(expression) === spellingOf(subject),
  );
  const isComputed = !referenceOf(located.expression);
  const alias = isComputed && isShown ? (item?.name ?? referenceOf(subject)?.name) : undefined;
  const field =
    alias && !UNNAMED.test(alias)
      ? plainName(alias)
      : isComputed
        ? plainName(words.label(located))
        : words.value(select, subject);
  if (test === "true" && negated && UNWANTED_FLAG.test(field)) return [];
  if (test === "empty" && !negated && UNWANTED_DATE.test(field)) return [];
  return /^value$|calculation|“/.test(field)
    ? other
    : [
        {
          field,
          test,
          negated,
          values,
          ofGroups: ofGroups || hasAggregate(located.expression),
          isCount: callOf(located.expression)?.name === "count",
        },
      ];
}
