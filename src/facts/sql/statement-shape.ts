import { isDeepStrictEqual } from "node:util";
import pluralize from "pluralize";
import { labelFor } from "../../../charts/labels.ts";
import type { PeriodFormat } from "../../core/format-value.ts";
import type { Cell, ResultSet } from "../../core/result-set.ts";
import { capitalised } from "../../core/text.ts";
import { tokenize } from "../../sources/tokenize.ts";
import type { ColumnShape, Cut, Shape } from "../shape.ts";
import { timeColumnsOf } from "../time-columns.ts";
import { columnShape, isAggregate } from "./column-shape.ts";
import { truncationOf } from "./dates.ts";
import { type Selection, selectionOf } from "./filters.ts";
import { OPAQUE, type Origin } from "./origin.ts";
import { originsOf } from "./origins.ts";
import { scopeOf } from "./scope.ts";
import {
  bare,
  callOf,
  type Expression,
  locate,
  type Located,
  outputOf,
  referenceOf,
  type Select,
  selectOf,
  siftsIn,
  tableOfColumn,
} from "./select.ts";
import type { Statement } from "./statement.ts";
import { is, spellingOf, splitAt, treeOf } from "./tree.ts";
import { plainName, UNNAMED, Words } from "./words.ts";

const TOTAL =
  /^\(?(?:(?:grand |sub ?)?total(?:e?s| g[eé]n[eé]ral| geral)?|totaux|overall|all(?: \w+s)?|(?:ins)?gesamt|(?:gesamt|zwischen)?summe|alle|tous|todos)\)?$/i;

export function parse({ dialect, sql }: Pick<Statement, "dialect" | "sql">): Select {
  return selectOf(treeOf(tokenize(dialect, sql)) ?? []);
}

const latest = new WeakMap<ResultSet["rows"], { readonly from: object; readonly shape: Shape }>();

/**
 * What the text of a statement says about its result. `today` dates its relative periods. It goes over every cell, so it
 * is not done again for a result that has only gained labels or marks.
 */
export function statementShape({ result, ...statement }: Statement, today: string): Shape {
  const { columns, types, rows, formats = columns.map(() => null) } = result;
  const [from, known] = [{ ...statement, columns, types, formats, today }, latest.get(rows)];
  if (known && isDeepStrictEqual(known.from, from)) return known.shape;
  const shape = shapeOf({ ...statement, result: { columns, types, rows, formats } }, today);
  latest.set(rows, { from, shape });
  return shape;
}

function shapeOf(statement: Statement, today: string): Shape {
  const { result } = statement;
  const [select, origins, selection] = [parse(statement), asKeys(originsOf(statement), result), selectionOf(statement)];
  const outputs = result.columns.map((name, at) => outputOf(select, at, name));
  const grouped = (selection.grouped && origins.some(isAggregate)) || select.groups.length > 0 || select.isDistinct;
  const times = timeColumnsOf(result, statement.sql);
  const words = new Words(today);
  const columns = result.columns.map((name, at): ColumnShape => {
    const [origin, output] = [origins[at] ?? OPAQUE, outputs[at]];
    const isGroupKey =
      grouped && !isAggregate(origin) && origins.some(isAggregate) && output?.select.groups.length !== 0;
    const column = columnShape(result, at, origin, isGroupKey);
    const format =
      column.role === "label"
        ? (times.find(({ index }) => index === at)?.format ?? periodOf(output, outputs))
        : undefined;
    const label = output && UNNAMED.test(name) ? words.label(output) : (column.label ?? vagueName(words, output, name));
    const of = output && column.role !== "measure" && fieldsIn(output, name, today);
    return { ...column, ...(format && { format }), ...(label && { label }), ...(of && { of }) };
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
  const { filters, period } = scopeOf(select, outputs, grouped || labels.length === 1 ? labels : [], words);
  // An offset can leave no row to show that there was a cut.
  const dropsRows =
    select.branches.some(({ operator }) => operator !== "union") ||
    siftsIn(select, selection.cut).size > 0 ||
    (selection.cut && result.rows.length === 0);
  return {
    columns,
    filters: dropsRows ? [...filters, { test: "other" }] : filters,
    period,
    cut: cutOf(select, selection, result.columns, words),
    grouped,
    ...(things && { things }),
    totals: result.rows.flatMap((row, at) => (isTotal(row) ? at : [])),
  };
}

/** The columns that an output is made of and, where it is computed, its own name, which a filter on it takes. */
function fieldsIn({ select, expression }: Located, name: string, today: string): string[] {
  const words = new Words(today);
  const within = (nodes: Expression): string[] =>
    splitAt(bare(nodes), "||", "+").flatMap((part) =>
      referenceOf(part.nodes) ? words.value(select, part.nodes) : (callOf(part.nodes)?.args.flatMap(within) ?? []),
    );
  return [...within(expression), ...(referenceOf(expression) ? [] : [name])];
}

/**
 * An aggregate that is then grouped by, such as a cohort's first month or a histogram's count, is no longer an amount.
 * One that tells no rows apart was only carried through the grouping, and still is.
 */
function asKeys(origins: readonly Origin[], { rows }: ResultSet): Origin[] {
  const variety = (columns: readonly number[]) =>
    new Set(rows.map((row) => JSON.stringify(columns.map((at) => row[at])))).size;
  const keys = origins.flatMap((origin, at) => (isAggregate(origin) ? [] : at));
  return origins.map((origin, at) => {
    if (!isAggregate(origin) || !origin.traits.includes("key") || variety([...keys, at]) <= variety(keys))
      return origin;
    keys.push(at);
    return { ...origin, traits: origin.traits.filter((trait) => trait === "padded") };
  });
}

/** A date that was cut down to a period, whatever it is called, unless another column has a further part of it. */
function periodOf(output: Located | null | undefined, outputs: readonly (Located | null)[]): PeriodFormat | undefined {
  const cut = output && truncationOf(output.expression);
  const isPart = (other: Located | null) =>
    cut && other && other !== output && spellingOf(other.expression).includes(spellingOf(cut.of));
  return cut && !outputs.some(isPart) ? { style: "period", grain: cut.grain } : undefined;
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

function cutOf(select: Select, selection: Selection, names: readonly string[], words: Words): Cut | null {
  if (!selection.cut) return null;
  const [key] = select.order;
  if (!key || !selection.isFirstRows) return { kept: null };
  const reference = referenceOf(key.expression);
  const name = reference?.qualifier === null ? reference.name.toLowerCase() : undefined;
  const spelling = spellingOf(key.expression);
  const ways = [
    key.expression.length === 1 && key.expression[0]?.kind === "number" ? Number(spelling) - 1 : -1,
    names.findIndex((each) => each.toLowerCase() === name),
    select.items.findIndex(
      ({ expression }) => spellingOf(sortedAs(expression)) === spellingOf(sortedAs(key.expression)),
    ),
  ];
  const column = ways.find((at) => at >= 0);
  const end = key.descends ? "highest" : "lowest";
  const own = names[column ?? -1];
  const output = (own !== undefined && outputOf(select, column ?? -1, own)) || locate(select, key.expression);
  const by = own !== undefined && !UNNAMED.test(own) ? labelFor(own) : words.label(output);
  return { kept: column === undefined ? null : { column, end }, by: { name: by, end } };
}

/** Without what leaves the order of its values as it is: rounding, a cast to a day, and a positive factor. */
function sortedAs(written: Expression): Expression {
  const nodes = bare(written);
  const call = callOf(nodes);
  if (call?.name === "round" || (call?.name === "date" && call.args.length === 1)) return sortedAs(call.args[0] ?? []);
  const isScaled =
    nodes.at(-1)?.kind === "number" && is(nodes.at(-2), "*", "/") && !nodes.some((node) => is(node, "+", "-"));
  return isScaled ? sortedAs(nodes.slice(0, -2)) : nodes;
}
