import { type Amount, assertAlike, assertRead, comparable, finiteAmounts, rowsFor } from "../arithmetic.ts";
import { reject, type Selector } from "../fact.ts";
import { findMeasure, narrow, onlyRow, type Picked, varying } from "../select.ts";
import { figuresOf, placeOf } from "../members.ts";
import { scopeOf, subjectOf } from "../subject.ts";
import { type Column, formatOf, inTimeOrder, keyOf, type Row } from "../table.ts";
import type { Writer } from "../writer.ts";
import { valueSentence } from "./cells.ts";
import type { Asked, Kind } from "./kind.ts";

/** The amount of the one row that was picked. */
function only(picked: Picked, column: Column, field: string): Amount {
  onlyRow(picked, field);
  return comparable(picked, column)[0];
}

/** What a cell is set against may have been typed in, if a person gave it: a target from the question. */
export function yardsticks({ isGiven }: Asked, rows: readonly Row[], column: Column): Amount[] {
  const amounts = finiteAmounts(rows, column);
  assertRead(
    amounts.filter(({ value }) => !isGiven(value)).map(({ row }) => row),
    column,
  );
  return amounts;
}

/** The column that `against` names, for a kind that sets each row against itself. */
export function baseOf({ fact: { against = {} }, table, other }: Asked): Column {
  if (against.column === undefined || Object.keys(against.where ?? {}).length > 0 || other !== table)
    reject("FACT_INVALID", 'Here "against" takes only a column of the same rows. For one other cell, use "compare".');
  return findMeasure(table, against.column);
}

export function assertInOrder(from: Row, to: Row, { index }: Column): void {
  const [start, end] = [from.starts[index], to.starts[index]];
  if (start && end && start > end) reject("FACT_INVALID", '"from" is later than "to". Swap the two.');
}

/** From one period to another. Without `from` and `to`, from the first whole period to the last. */
export const change: Kind = (asked) => {
  const { fact, table, w } = asked;
  if (fact.against && !fact.from) return compare(asked);
  const picked = rowsFor(table, fact);
  const column = findMeasure(table, fact.column);
  if (!fact.from && !fact.to && picked.rows.length === 1 && column.earlier)
    return w.paragraph(valueSentence(w, picked, column));
  const { axis } = picked.table;
  const side = (selector: Selector | undefined, field: string, at: number) => {
    if (selector) return only(narrow(picked, selector), column, field);
    const dated = axis ? inTimeOrder(picked.rows, axis) : [];
    const whole = dated.filter(({ partial }) => !partial);
    const edge = (whole.length > 1 ? whole : dated).at(at);
    if (!axis || !edge) return reject("FACT_INVALID", 'This needs "from" and "to", each picking one row.');
    return only(
      { ...picked, rows: dated.filter((row) => keyOf(row, [axis]) === keyOf(edge, [axis])) },
      column,
      "where",
    );
  };
  const [from, to] = [side(fact.from, "from", 0), side(fact.to, "to", -1)];
  if (from.row === to.row) reject("FACT_INVALID", '"from" and "to" are the same row. Pick two.');
  assertAlike(from, column, to, column);
  const pair = { ...picked, rows: [from.row, to.row] };
  const [time, other] = varying(pair);
  // Between two things that are not periods, nothing rose or fell.
  if (!time?.period || other)
    return w.paragraph(comparison(w, { picked, column, amount: to }, { picked, column, amount: from }));
  assertInOrder(from.row, to.row, time);
  return w.paragraph(changeSentence(w, pair, column, time, from, to));
};

/** Two amounts, each with its period. */
export function datedEnds(w: Writer, column: Column, time: Column, from: Amount, to: Amount): [string, string] {
  const [start = "", end = ""] = figuresOf(w, to.row, [from.value, to.value], column);
  const dated = (shown: string, { row }: Amount) => w.say.placed(shown, placeOf(w, [row], [time], column).join(" "));
  return [dated(start, from), dated(end, to)];
}

export function changeSentence(
  w: Writer,
  pair: Picked,
  column: Column,
  time: Column,
  from: Amount,
  to: Amount,
): string {
  const subject = subjectOf(w, pair, column, { free: [time], isDated: true });
  const [start, end] = datedEnds(w, column, time, from, to);
  const { direction, relative, absolute } = w.movement(
    from.value,
    to.value,
    formatOf(to.row, column),
    column.amount === "count",
  );
  const isShort = !column.balance && (from.row.partial || (to.row.partial && direction !== "up"));
  if (isShort || pair.table.isDoubtful) return w.say.values({ ...subject, tense: "past" }, end) + w.say.against(start);
  if (!direction) return w.say.stayed(subject, start, end);
  if (relative) return w.say.changed(subject, direction, relative, start, end);
  return w.say.went(subject, start, end, `${direction === "up" ? "+" : "-"}${absolute}`);
}

interface Side {
  readonly picked: Picked;
  readonly column: Column;
  readonly amount: Amount;
}

/** One cell against another: of another row, column or result. */
export const compare: Kind = (asked) => {
  const { fact, table, other, w } = asked;
  const against = fact.against ?? reject("FACT_INVALID", 'This needs "against": another column, row or result.');
  const [picked, column] = [rowsFor(table, fact), findMeasure(table, fact.column)];
  const amount = only(picked, column, "where");
  const inherited = Object.entries(fact.where ?? {}).filter(
    ([name]) => other === table || other.columns.some((each) => each.name === name),
  );
  const name = against.column ?? (other.columns.some((each) => each.name === column.name) ? column.name : undefined);
  const base = findMeasure(other, name);
  const where = { ...Object.fromEntries(inherited), ...against.where };
  const theirs = rowsFor(other, {
    kind: fact.kind,
    where,
    column: base.name,
    by: other === table ? fact.by : undefined,
  });
  const [yardstick] = yardsticks(asked, [onlyRow(theirs, "against.where")], base);
  if (!yardstick) return reject("FACT_MEANINGLESS", `${base.name} is null in that row. The kind "value" says so.`);
  if (
    base === column &&
    keyOf(yardstick.row, picked.table.naming) === keyOf(amount.row, picked.table.naming) &&
    yardstick.value.eq(amount.value)
  )
    reject("FACT_INVALID", '"against" picks the same cell. Give it another column, "where" or result.');
  assertAlike(amount, column, yardstick, base);
  const as = fact.as === "multiple" || fact.as === "percent" ? fact.as : "difference";
  return w.paragraph(
    comparison(w, { picked, column, amount }, { picked: theirs, column: base, amount: yardstick }, as),
  );
};

function comparison(w: Writer, a: Side, b: Side, as: "difference" | "multiple" | "percent" = "difference"): string {
  const alone = ({ picked, amount }: Side) => ({ ...picked, rows: [amount.row] });
  const [mine, theirs] = [a, b].map((side) => scopeOf(w, alone(side), {}, side.column));
  const isSameTable = a.picked.table.name === b.picked.table.name;
  const own = theirs?.filter((part) => !mine?.includes(part)) ?? [];
  const format = formatOf(a.amount.row, a.column) ?? formatOf(b.amount.row, b.column);
  const [shown = "", base = ""] = w.figures([a.amount.value, b.amount.value], format, a.column.amount === "count");
  const label = b.amount.row.typed.includes(b.column.index) ? `“${b.column.label}”` : w.say.name(b.column.label);
  // The short form implies that the rest of the scope is the same.
  const other =
    a.column.label === b.column.label && own.length > 0 && (isSameTable || mine?.length === theirs?.length)
      ? w.say.placed(base, own.join(" "))
      : `${w.say.subject(label, isSameTable ? own : (theirs ?? []))} (${base})`;
  const stated = w.say.value(subjectOf(w, alone(a), a.column), shown);
  if (as !== "difference") {
    const ratio = a.amount.value.div(b.amount.value);
    if (!ratio.isFinite() || ratio.lt(0))
      reject("FACT_MEANINGLESS", 'The base is zero or the signs differ, so there is no ratio. Use "as": "difference".');
    return (
      stated +
      (as === "percent" ? w.say.percentOf(w.percent(ratio), other) : w.say.multiple(w.figure(ratio, null), other))
    );
  }
  const { direction, relative, absolute } = w.movement(
    b.amount.value,
    a.amount.value,
    format,
    a.column.amount === "count",
  );
  if (!direction) return stated + w.say.equal(other);
  return (
    stated + w.say.gap(direction, relative && relative !== absolute ? `${absolute} (${relative})` : absolute, other)
  );
}

/** Each member's two amounts. */
export interface Pair {
  readonly from: Amount;
  readonly to: Amount;
}

/** The members that have both a `from` and a `to` row, and the column in which those differ. */
export function pairsOver(picked: Picked, column: Column, from: Selector, to: Selector) {
  const [before, after] = [narrow({ ...picked, by: [] }, from), narrow({ ...picked, by: [] }, to)];
  const steps = [...new Set([...before.by, ...after.by])];
  const members = picked.table.naming.filter((each) => !steps.includes(each));
  const index = (side: Picked, field: string) => {
    if (
      new Set(side.rows.map((row) => keyOf(row, steps))).size > 1 ||
      new Set(side.rows.map((row) => keyOf(row, members))).size < side.rows.length
    )
      reject("FACT_INVALID", `"${field}" must pick one row for each member. Narrow it.`);
    assertRead(side.rows, column);
    return new Map(finiteAmounts(side.rows, column).map((amount) => [keyOf(amount.row, members), amount]));
  };
  const [starts, ends] = [index(before, "from"), index(after, "to")];
  const pairs = [...ends].flatMap(([key, end]): Pair[] => {
    const start = starts.get(key);
    return start ? [{ from: start, to: end }] : [];
  });
  const [first] = pairs;
  if (!first) return reject("FACT_MEANINGLESS", 'No member has an amount in both "from" and "to".');
  for (const step of steps) assertInOrder(first.from.row, first.to.row, step);
  if (pairs.some((pair) => pair.from.row.partial || pair.to.row.partial) && !column.balance)
    reject("FACT_MEANINGLESS", "One of those periods is not all there, so a fall may be none. Use whole periods.");
  // A member that has rows in only one of the two may have moved furthest of all.
  return { pairs, first, steps, isEveryone: pairs.length === Math.max(starts.size, ends.size) };
}
