import { Exact } from "../../core/format-value.ts";
import { amountsOf, assertAlike, comparable, rowsFor, TESTS } from "../arithmetic.ts";
import { reject } from "../fact.ts";
import { findColumn, findMeasure, type Picked, varying } from "../select.ts";
import { amongShown, memberOf, nounOf } from "../members.ts";
import { scopeOf, subjectOf } from "../subject.ts";
import { cellOf, type Column, formatOf, isBlank, isSummary, type Row } from "../table.ts";
import { none, value } from "./cells.ts";
import type { Asked, Kind } from "./kind.ts";
import { baseOf, pairsOver, yardsticks } from "./pairs.ts";

const MOST_NAMED = 6;

/** How many rows there are, or how many pass a `test`: against a number, another column, or their own earlier amount. */
export const count: Kind = (asked) => {
  const { fact, table, w } = asked;
  if (table.rows.length === 0) return none(asked);
  const picked = rowsFor(table, fact);
  if (!fact.test) return howMany(asked, picked);
  const column = findMeasure(table, fact.column);
  const { judged, members, steps, condition } = judge(asked, picked, column);
  const { test } = fact;
  const passing = judged.filter(({ order }) => TESTS[test](order));
  const free = [...members.filter((each) => !picked.by.includes(each)), ...steps];
  const subject = subjectOf(w, picked, column, { free, isDated: steps.length > 0, among: amongShown(w, picked.table) });
  const noun = nounOf(picked.table, members);
  const worded = steps.length > 0 ? w.say.trend(test, condition) : w.say.bound(subject, test, condition);
  const sentence = w.say.meeting(subject, worded, w.things(passing.length, noun), w.things(judged.length, noun));
  const names = passing.map(({ row }) => memberOf(w, row, members));
  const areFew = members.length > 0 && names.length > 0 && names.length <= MOST_NAMED;
  return w.paragraph(areFew ? `${sentence} (${w.list(names)})` : sentence);
};

interface Judged {
  /** `order` is the sign of a row's amount less what it is held against. */
  readonly judged: readonly { readonly row: Row; readonly order: number }[];
  readonly members: readonly Column[];
  readonly steps: readonly Column[];
  readonly condition: string;
}

function judge(asked: Asked, picked: Picked, column: Column): Judged {
  const { fact, table, w } = asked;
  const members = varying(picked);
  if (fact.from && fact.to) {
    if (table.isDoubtful)
      reject("FACT_MEANINGLESS", `${table.name} has a warning, so a fall may be missing data. Use "list".`);
    const { pairs, first, steps } = pairsOver(picked, column, fact.from, fact.to);
    return {
      judged: pairs.map(({ from, to }) => ({ row: to.row, order: to.value.cmp(from.value) })),
      members: members.filter((each) => !steps.includes(each)),
      steps,
      condition: w.say.fromTo(memberOf(w, first.from.row, steps), memberOf(w, first.to.row, steps)),
    };
  }
  if (fact.against) {
    const base = baseOf(asked);
    const bases = new Map(yardsticks(asked, picked.rows, base).map((amount) => [amount.row, amount]));
    const judged = amountsOf(picked.rows, column).flatMap((amount) => {
      const other = bases.get(amount.row);
      if (other) assertAlike(amount, column, other, base);
      return other ? [{ row: amount.row, order: amount.value.cmp(other.value) }] : [];
    });
    if (judged.length === 0) reject("FACT_MEANINGLESS", `No row has both ${column.name} and ${base.name}.`);
    const isTyped = picked.rows.some(({ typed }) => typed.includes(base.index));
    return { judged, members, steps: [], condition: isTyped ? `“${base.label}”` : w.say.name(base.label) };
  }
  const bound = new Exact(
    fact.than ?? reject("FACT_INVALID", '"test" needs "than", a column in "against", or "from" and "to".'),
  );
  const amounts = comparable(picked, column);
  const format = formatOf(amounts[0].row, column);
  // Rounded, the bound would not be the one that was tested.
  const places = bound.decimalPlaces() - (format?.style === "percent" && !format.of ? 1 : 0);
  if (places > (format?.style === "duration" ? 0 : 2) || (format?.style === "percent" && format.of && places > 1))
    reject("FACT_INVALID", '"than" has more decimals than are shown. Round it.');
  const judged = amounts.map((amount) => ({ row: amount.row, order: amount.value.cmp(bound) }));
  return { judged, members, steps: [], condition: w.figure(bound, format, true) };
}

/** The rows, or with a column of labels, its different values. */
function howMany(asked: Asked, picked: Picked): string {
  const { fact, table, w } = asked;
  const named = fact.column === undefined ? null : findColumn(table, fact.column);
  const free = picked.table.naming.filter((each) => !picked.by.includes(each));
  const isOfRows = named?.role === "measure" || (!named && table.columns.some(({ role }) => role === "measure"));
  // Where the query did the counting, the answer is in the row.
  if (isOfRows && picked.rows.length === 1 && (isSummary(table) || (table.shape.grouped && free.length === 0)))
    return value(asked);
  if (table.shape.cut)
    reject("FACT_MEANINGLESS", `A limit cut ${table.name}, so its rows are not all there are. Count in the query.`);
  const label = named && !isOfRows ? named : table.shape.grouped && free.length === 1 ? free[0] : null;
  const cells = label ? new Set(picked.rows.map((row) => cellOf(row, label)).filter((cell) => !isBlank(cell))) : null;
  const isRows = !label || cells?.size === picked.rows.length;
  const noun = isRows ? nounOf(picked.table, label && table.shape.grouped ? [label] : free) : label.label;
  const scope = scopeOf(w, { ...picked, table: { ...picked.table, naming: [] } });
  return w.paragraph(w.say.rows(w.things(cells?.size ?? picked.rows.length, noun), scope));
}
