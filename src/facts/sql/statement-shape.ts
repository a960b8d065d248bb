import pluralize from "pluralize";
import { labelFor } from "../../../charts/labels.ts";
import { exactOf } from "../../core/format-value.ts";
import type { Cell, ValueFormat } from "../../core/result-set.ts";
import { tokenize } from "../../sources/tokenize.ts";
import { capitalised } from "../names.ts";
import type { ColumnShape, Cut, Filter, Period, Shape } from "../shape.ts";
import { timeColumnsOf } from "../time-columns.ts";
import { type Condition, clauseOf, conditionsOf, liveUntil, merged } from "./conditions.ts";
import { truncationOf } from "./dates.ts";
import { type Selection, selectionOf } from "./filters.ts";
import { isTyped, OPAQUE, type Origin, type Trait } from "./origin.ts";
import { originsOf } from "./origins.ts";
import {
  type Expression,
  locate,
  type Located,
  outputOf,
  referenceOf,
  type Select,
  selectOf,
  tableOfColumn,
} from "./select.ts";
import type { Statement } from "./statement.ts";
import { inParentheses, is, isQuery, type Node, spellingOf, treeOf } from "./tree.ts";
import { hasAggregate, plainName, Words } from "./words.ts";

const AGGREGATES: readonly Trait[] = ["sum", "count", "average", "extreme", "window"];
const KEY = /\b(?:id|key|pid|uuid)$/i;
const NAMING = /\b(?:id|key|pid|code|zip|postcode|sku|phone|no|year|yr|month|quarter|week|day|hour|dow|weekday|rank)$/i;
const AVERAGES = /\b(?:average|mean|median|percentile|rate|ratio|per|aov|arpu)\b/i;
const LEVELS = /\b(?:cumulative|running|rolling|min|max|distinct|unique|rank|age|ytd)\b/i;
const MONEY = /\b(?:revenue|sales|profit|cost|price|salary|amount|spend|spent|balance|fee|budget|mrr|total)\b/i;
const PERCENT = /\bpercent(?:age)?\b|\bpct\b|%/i;
const TOTAL = /^\(?(?:(?:grand |sub ?)?totals?|overall|all(?: \w+s)?)\)?$/i;
const UNNAMED = /^(?:\?column\?|count|sum|avg|min|max|round|coalesce|n|cnt|num|value|percentile_cont|.*\(.*\))$/is;
/** Rows that nobody means, which the reading mentions and a sentence need not. */
export const HOUSEKEEPING = /\b(?:test|deleted|archived|demo)\b/i;
const EVENT = /^(?:created|placed|ordered|occurred|issued|sold|time|timestamp)(?: at| on| date)?$/;

export function parse({ dialect, sql }: Pick<Statement, "dialect" | "sql">): Select {
  return selectOf(treeOf(tokenize(dialect, sql)) ?? []);
}

/** What the text of a statement says about its result. `today` dates its relative periods. */
export function statementShape(statement: Statement, today: string): Shape {
  const { result } = statement;
  const [select, origins, selection] = [parse(statement), originsOf(statement), selectionOf(statement)];
  const outputs = result.columns.map((name, at) => outputOf(select, at, name));
  const isAggregate = (origin: Origin) => origin.traits.some((trait) => AGGREGATES.includes(trait));
  const grouped = (selection.grouped && origins.some(isAggregate)) || select.groups.length > 0 || select.isDistinct;
  const times = timeColumnsOf(result, statement.sql);
  const words = new Words(today);
  const columns = result.columns.map((name, at): ColumnShape => {
    const [origin, output] = [origins[at] ?? OPAQUE, outputs[at]];
    const isGroupKey =
      grouped && !isAggregate(origin) && origins.some(isAggregate) && output?.select.groups.length !== 0;
    const column = columnOf(statement, at, origin, isGroupKey);
    const format = column.role === "label" ? times.find(({ index }) => index === at)?.format : undefined;
    const label =
      output && UNNAMED.test(name) ? describe(words, output) : (column.label ?? vagueName(words, output, name));
    return { ...column, ...(format && { format }), ...(label && { label }) };
  });
  const labels = columns.flatMap(({ role }, at) => (role === "label" ? at : []));
  const isTotal = (row: readonly Cell[]) =>
    labels.some(
      (at) =>
        (row[at] === null && selection.subtotalled) ||
        (TOTAL.test(String(row[at])) && origins[at]?.texts.includes(String(row[at]))),
    );
  const things = thingsOf(
    select,
    outputs[labels[0] ?? 0] ?? null,
    new Set(result.rows.map((row) => row[labels[0] ?? 0])).size === result.rows.length,
  );
  return {
    columns,
    ...scopeOf(select, outputs, grouped || labels.length === 1 ? labels : [], words),
    cut: cutOf(select, selection, result.columns),
    grouped,
    ...(things && { things }),
    totals: result.rows.flatMap((row, at) => (isTotal(row) ? at : [])),
  };
}

function columnOf({ result }: Statement, at: number, origin: Origin, isGroupKey: boolean): ColumnShape {
  const name = labelFor(result.columns[at] ?? "");
  const cells = result.rows.map((row) => row[at] ?? null);
  const has = (...traits: Trait[]) => traits.some((trait) => origin.traits.includes(trait));
  const given = result.formats?.[at];
  // SQLite has no type for a column that holds only nulls.
  const isNumber =
    result.types[at] === "number" || (has("sum", "count", "average") && cells.every((cell) => cell === null));
  if (!isNumber) {
    // Digits can also be joined on to what was read.
    const digits = [...origin.texts.map((text) => text.trim()), ...origin.literals.map(({ value }) => value.toFixed())];
    const isTypedText = (cell: string) =>
      origin.texts.includes(cell) ||
      (origin.texts.length > 0 && digits.some((each) => /\d\d/.test(each) && cell.includes(each)));
    const typed = cells.flatMap((cell, row) => (typeof cell === "string" && isTypedText(cell) ? row : []));
    return { role: has(...AGGREGATES) ? "detail" : KEY.test(name) ? "key" : "label", typed };
  }
  const values = cells.map(exactOf);
  const typed = values.flatMap((value, row) => (value && isTyped(origin, value.toNumber()) ? row : []));
  const isWhole = values.every((value) => !value || value.isInteger());
  const isComputed = has("sum", "count", "average", "divided", "subtracted");
  // An amount that rows are grouped by names them only where nothing else does.
  const hasNames = result.types.some((type) => type !== "number");
  const isGroup =
    isGroupKey &&
    typed.length === 0 &&
    !(hasNames && (MONEY.test(name) || /\([A-Z]{3}\)$/.test(name) || !isWhole || given));
  const names =
    isGroup || (given ? given.style === "label" : isWhole && !isComputed && (has("rank") || NAMING.test(name)));
  if (names) return { role: has("rank", "extreme") ? "detail" : KEY.test(name) ? "key" : "label", typed };

  const code = /\b(USD|EUR|GBP)\)?$/.exec(name)?.[1];
  const isPercent = given ? given.style === "percent" : PERCENT.test(name) && (has("hundredfold") || !has("divided"));
  const isAverage = isPercent || has("average", "divided") || AVERAGES.test(name);
  const isLevel = has("extreme", "window") || LEVELS.test(name.replace(/\b(?:distinct|unique)\b/i, ""));
  const isCount =
    isWhole &&
    !given &&
    (has("count") ||
      (has("sum") &&
        pluralize.isPlural(name) &&
        !MONEY.test(name) &&
        !/seconds|minutes|hours|days|cents|bytes/i.test(name)));
  const amount = isAverage
    ? "average"
    : isLevel
      ? "level"
      : isCount
        ? "count"
        : has("sum", "count")
          ? "total"
          : "level";
  const currency = result.columns.findIndex((other) => /^currency(?:.?code)?$/i.test(other));
  const isMoney = given
    ? given.style === "currency" && !given.currency
    : !isCount && !isPercent && !code && MONEY.test(name) && !/cents/i.test(name);
  const format: ValueFormat | null = isPercent
    ? { style: "percent", of: 100 }
    : code && !isCount
      ? { style: "currency", currency: code }
      : isMoney && !isWhole && !isAverage
        ? { style: "currency" }
        : null;
  return {
    role: "measure",
    amount,
    adds: !isAverage && !isLevel && !has("distinct") && !LEVELS.test(name),
    typed,
    ...(format && { format }),
    ...((given ?? format) && { label: name.replace(/ \((?:%|USD|EUR|GBP)\)$| seconds$/, "") }),
    ...(isMoney && currency >= 0 && { currency }),
  };
}

/** A column that its author did not name is called by what it is. */
function describe(words: Words, { select, expression }: Located): string {
  const text = words
    .value(select, expression)
    .replace(
      /^count of (?:rows of |distinct )?(.+?)(?: ID)?$/,
      (_, things: string) => `number of ${pluralize(things)}`,
    );
  return capitalised(
    text.length > 60
      ? "value"
      : text
          .replace(/^sum of (?:total$)?/, "total ")
          .replace(/^(average|lowest|highest|median) of/, "$1")
          .trim(),
  );
}

/** `name` is the `customer name`. */
function vagueName(words: Words, output: Located | null | undefined, name: string): string | undefined {
  const isOwn =
    output &&
    /^(?:name|title|id)$/i.test(name) &&
    referenceOf(output.expression)?.name.toLowerCase() === name.toLowerCase();
  return isOwn ? capitalised(words.value(output.select, output.expression)) : undefined;
}

function thingsOf(select: Select, label: Located | null, isUnique: boolean): string | undefined {
  const reference = label && referenceOf(label.expression);
  const own = reference && tableOfColumn(label.select, reference.qualifier);
  const table =
    select.groups.length > 0 || select.isDistinct ? own : (tableOfColumn(select, null) ?? (isUnique ? own : null));
  return table ? pluralize.singular(plainName(table)) : undefined;
}

/**
 * Only what holds for every figure of the result: the conditions of the select itself, and of a subquery that is all
 * it reads. The reading has the rest.
 */
function scopeOf(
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
    const [own = [], ...joins] = clauses.map((clause) => clauseOf(select, clause, words.today));
    const ofRows = merged([...own, ...joins.flat().filter(({ kind }) => kind !== "other")]);
    for (const condition of [...ofRows, ...clauseOf(select, select.having, words.today)]) {
      const until = liveUntil(condition, words.today);
      if (until && ofRows.some((other) => other.kind === "period" && !other.from && other.to?.equals(until))) {
        at = until.minus({ day: 1 }).toFormat(WALL);
        continue;
      }
      const ofGroups = !ofRows.includes(condition);
      if (condition.kind === "period" && !ofGroups) periods.push({ select, condition });
      else if (condition.kind !== "link" || select.sources.length === 1)
        filters.push(...filterOf(select, condition, words, ofGroups, outputs));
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

const WALL = "yyyy-MM-dd'T'HH:mm:ss";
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
        ? plainName(describe(words, located))
        : words.value(select, subject);
  if (HOUSEKEEPING.test(field) && ((test === "true" && negated) || (test === "empty" && !negated))) return [];
  return /^value$|calculation/.test(field)
    ? other
    : [{ field, test, negated, values, ofGroups: ofGroups || hasAggregate(located.expression) }];
}

function cutOf(select: Select, selection: Selection, names: readonly string[]): Cut | null {
  if (!selection.cut) return null;
  const [key] = select.order;
  if (!key || !selection.isFirstRows) return { kept: null };
  const name = referenceOf(key.expression)?.name.toLowerCase();
  const spelling = spellingOf(key.expression);
  const ways = [
    key.expression.length === 1 && key.expression[0]?.kind === "number" ? Number(spelling) - 1 : -1,
    names.findIndex((each) => each.toLowerCase() === name),
    select.items.findIndex(
      ({ expression }) => spellingOf(expression).replace(/^round \((.*?)(?: , \d+)?\)$/, "$1") === spelling,
    ),
  ];
  const column = ways.find((at) => at >= 0);
  return { kept: column === undefined ? null : { column, end: key.descends ? "highest" : "lowest" } };
}
