import { distinctBy } from "../../core/group-by.ts";
import { added, comparable, hasBothSigns, rowsFor, sumOf, whyNoSum } from "../arithmetic.ts";
import { reject } from "../fact.ts";
import { findMeasure, narrow, type Picked, varying } from "../select.ts";
import { amongShown, figureOf, figuresOf, memberOf, MOST_NAMED, nounOf, opening } from "../members.ts";
import { type Framing, shownIn, subjectOf } from "../subject.ts";
import { amountOf, type Column, keyOf, type Table } from "../table.ts";
import type { Writer } from "../writer.ts";
import { valueSentence } from "./cells.ts";
import type { Kind } from "./kind.ts";

/** Rows that are taken together: over time they are named by their span, and from a cut list by their number. */
function together(w: Writer, picked: Picked): [Picked, Framing] {
  const { table, rows, by } = picked;
  const isOverTime =
    table.axis &&
    varying(picked).includes(table.axis) &&
    (!table.shape.period || rows.some(({ partial }) => partial === "data"));
  // A group is all there. Of records with one name, a limit may have kept only some.
  const isListed = table.shape.grouped && varying(picked).every((column) => by.includes(column));
  const among = isListed ? [] : amongShown(w, table);
  return [isOverTime && table.axis && !table.shape.cut ? { ...picked, by: [...by, table.axis] } : picked, { among }];
}

export const total: Kind = ({ fact, table, w }) => {
  const picked = rowsFor(table, fact);
  const column = findMeasure(table, fact.column);
  if (picked.rows.length === 1) return w.paragraph(valueSentence(w, picked, column));
  const amount = { ...comparable(picked, column)[0], value: sumOf(picked, column) };
  const [all, framing] = together(w, picked);
  return w.paragraph(w.say.total(subjectOf(w, all, column, framing), figureOf(w, amount, column)));
};

/** The mean of the rows. A period that is not all there would drag it down, and is left out. */
export const average: Kind = ({ fact, table, w }) => {
  const asked = rowsFor(table, fact);
  const column = findMeasure(table, fact.column);
  if (asked.rows.length === 1) return w.paragraph(valueSentence(w, asked, column));
  if (column.amount === "average")
    reject(
      "FACT_MEANINGLESS",
      `${column.name} holds averages or rates, whose mean is not the overall one. Read that itself.`,
    );
  const whole = asked.rows.filter(({ partial }) => !partial);
  const { axis } = asked.table;
  const picked = whole.length > 0 && whole.length < asked.rows.length && axis ? { ...asked, rows: whole } : asked;
  const amounts = comparable(picked, column);
  const [all, { among = [] }] = together(w, picked);
  const full = picked !== asked && axis?.period ? [w.say.amongFull(axis.period.grain)] : [];
  const mean = figureOf(w, { ...amounts[0], value: added(amounts).div(amounts.length) }, column);
  const over = w.things(amounts.length, nounOf(picked.table, varying(picked)));
  return w.paragraph(w.say.average(subjectOf(w, all, column, { among: [...among, ...full] }), mean, over));
};

/** Why the rows are not the parts of a whole, or null where they are. */
export function whyNoShares(picked: Picked, column: Column): string | null {
  const { table, rows } = picked;
  const values = rows.flatMap((row) => amountOf(row, column) ?? []);
  if (table.shape.cut)
    return `A limit cut ${table.name}, so its rows are not the whole. Read the total too, and use "compare".`;
  if (hasBothSigns(rows, column))
    return `${column.name} has both positive and negative amounts, so it has no shares. Give the amounts.`;
  return values.every((each) => each.isZero()) ? `${column.name} adds up to zero.` : whyNoSum(picked, column);
}

/** Whether a filter chose the very rows, so that their total is not one that a reader has in mind. */
export function isHandPicked(table: Table, columns: readonly Column[]): boolean {
  return table.shape.filters.some(
    (filter) => filter.ofGroups || columns.some((each) => each === shownIn(table, filter)),
  );
}

/** The rows of `row` as a part of those of `where`. Without `row`, `where` picks the part, of all the rows. */
export const share: Kind = ({ fact, table, w }) => {
  const column = findMeasure(table, fact.column);
  const selector = fact.row ?? fact.where ?? reject("FACT_INVALID", 'A share needs "row", to pick the part.');
  const whole = rowsFor(table, fact.row ? fact : { ...fact, where: undefined });
  const part = narrow({ ...whole, by: [] }, selector);
  const isOne = part.rows.length === 1;
  const named = isOne
    ? table.naming.filter((each) => part.by.includes(each) || varying(whole).includes(each))
    : part.by;
  const members = distinctBy(part.rows, (row) => keyOf(row, named));
  const member = w.list(
    members.map((row, at) => (at === 0 ? opening : memberOf)(w, row, named)),
    MOST_NAMED,
  );
  const amount = { ...comparable(part, column)[0], value: sumOf(part, column) };

  // The spec's own share is of the true whole, which a cut list does not show.
  const given = isOne && !fact.by && table.columns[column.share ?? -1];
  const own = given && (table.shape.cut || !column.adds) && amountOf(amount.row, given);
  if (own && own.gte(0) && own.lte(1)) {
    const subject = subjectOf(w, part, column, { free: named });
    return w.paragraph(w.say.share(subject, member, w.percent(own), figureOf(w, amount, column), null));
  }
  const why = whyNoShares(whole, column);
  if (why) reject("FACT_MEANINGLESS", why);
  if (part.rows.length === whole.rows.length) reject("FACT_INVALID", 'That is every row. Pick the part with "row".');
  const sum = sumOf(whole, column);
  const [shown = "", all = ""] = figuresOf(w, amount.row, [amount.value, sum], column);
  const subject = subjectOf(w, together(w, whole)[0], column);
  return w.paragraph(w.say.share(subject, member, w.percent(amount.value.div(sum)), shown, all));
};
