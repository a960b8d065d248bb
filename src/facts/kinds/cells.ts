import { capitalised } from "../../core/text.ts";
import { type Amount, amountsOf, assertRead, hasBothSigns, rowsFor } from "../arithmetic.ts";
import { reject } from "../fact.ts";
import { findColumn, findMeasure, onlyRow, pick, type Picked, varying } from "../select.ts";
import {
  amongShown,
  cellText,
  earlierPlace,
  figureOf,
  figuresOf,
  memberOf,
  nounOf,
  opening,
  placeOf,
} from "../members.ts";
import { asNoun } from "../names.ts";
import { scopeOf, subjectOf } from "../subject.ts";
import { amountOf, cellOf, type Column, formatOf, isBlank, type Row, type Table } from "../table.ts";
import type { Writer } from "../writer.ts";
import type { Kind } from "./kind.ts";

const MOST_LISTED = 8;
const MOST_FIELDS = 10;

/** One cell, with its earlier value or its share where the spec asked for those. */
export const value: Kind = ({ fact, table, w }) => {
  const picked = rowsFor(table, fact);
  const column = fact.column === undefined ? findMeasure(table, undefined) : findColumn(table, fact.column);
  const row = onlyRow(picked);
  if (column.role === "measure") return w.paragraph(valueSentence(w, picked, column));
  assertRead([row], column);
  const subject = w.say.subject(
    w.say.name(column.label),
    scopeOf(w, picked, { free: [column], among: whyFirst(w, table) }),
  );
  if (isBlank(cellOf(row, column))) return w.paragraph(w.say.missing(subject));
  return w.paragraph(w.say.named(capitalised(subject), cellText(w, row, column)));
};

/** A lone row that a limit picked would otherwise be taken for the whole. */
function whyFirst(w: Writer, { rows, columns, shape: { cut } }: Table): string[] {
  if (!cut?.by || rows.length > 1) return [];
  return [w.say.firstBy(asNoun(w.say.name(columns[cut.kept?.column ?? -1]?.label ?? cut.by.name)), cut.by.end)];
}

export function valueSentence(w: Writer, picked: Picked, column: Column): string {
  const subject = subjectOf(w, picked, column, { among: whyFirst(w, picked.table) });
  const [amount] = amountsOf(picked.rows, column);
  if (!amount) return w.say.missing(subject.text) + earlierAlone(w, picked, column);
  const { shown, clause } = withCompanions(w, picked, amount, column, subject.tense === "running");
  return w.say.value(subject, shown) + clause;
}

function earlierAlone(w: Writer, { table, rows: [row] }: Picked, column: Column): string {
  const before = table.columns[column.earlier?.column ?? -1];
  const amount = row && before && amountOf(row, before);
  if (!amount) return "";
  return w.say.against(w.say.placed(figureOf(w, { row, value: amount }, before), earlierPlace(w, table, row, column)));
}

/** An amount, and what other columns of its row say of it. A period that is not over is never said to be down. */
export function withCompanions(
  w: Writer,
  { table, source }: Picked,
  amount: Amount,
  column: Column,
  isRunning: boolean,
) {
  const { row, value: now } = amount;
  const [earlier, share] = [column.earlier?.column, column.share].map((at) => {
    const other = table.columns[at ?? -1];
    return other && amountOf(row, other);
  });
  if (!earlier || !column.earlier) {
    // A row that was added up here has no earlier amount, though its parts may.
    const lacking = column.earlier && !source ? w.say.noEarlier(w.say.earlier(column.earlier.unit, false)) : "";
    const part = share && !hasBothSigns(table.rows, column) ? w.say.ownShare(w.percent(share)) : "";
    return { shown: figureOf(w, amount, column), clause: part + lacking };
  }
  const [shown = "", before = ""] = figuresOf(w, row, [now, earlier], column);
  const from = w.say.placed(before, earlierPlace(w, table, row, column, isRunning && !table.axis));
  const { direction, relative } = w.movement(earlier, now, formatOf(row, column));
  const isUnfair = table.isDoubtful || ((isRunning || row.partial) && direction !== "up");
  if (isUnfair || !relative) return { shown, clause: w.say.against(from) };
  return { shown, clause: direction ? w.say.moved(direction, relative, from) : w.say.unchanged(from) };
}

/** The cells of a column, in the result's order. Those that are null or not finite are said to be. */
export const list: Kind = ({ fact, table, w }) => {
  const picked = rowsFor(table, fact);
  const column = fact.column === undefined ? findMeasure(table, undefined) : findColumn(table, fact.column);
  const free = varying(picked);
  assertRead(picked.rows, column);
  if (column.role !== "measure") {
    const { naming } = picked.table;
    const hasSurname = /first.?name$/i.test(column.name) && naming.includes(column);
    const columns = hasSurname ? naming.slice(naming.indexOf(column)).slice(0, 2) : [column];
    const text = (row: Row) => (columns.length > 1 ? memberOf(w, row, columns) : cellText(w, row, column));
    const cells = [...new Set(picked.rows.filter((row) => !isBlank(cellOf(row, column))).map(text))];
    const one = w.say.name(columns.length > 1 ? (table.shape.things ?? "Name") : column.label);
    const name = cells.length > 1 ? w.say.plural(one) : one;
    const among = table.rows.length === 1 && table.shape.cut?.by ? whyFirst(w, table) : amongShown(w, table);
    const subject = w.say.subject(
      name,
      scopeOf(w, picked, {
        free: [...table.naming.filter((each) => !picked.by.includes(each)), column],
        among,
      }),
    );
    if (cells.length === 0) return w.paragraph(w.say.missing(subject));
    return w.paragraph(w.say.named(capitalised(subject), w.list(cells, fact.top ? fact.top + 1 : MOST_LISTED)));
  }
  const items = picked.rows.flatMap((row) => {
    const amount = amountOf(row, column);
    if (!amount) return [];
    const shown = figureOf(w, { row, value: amount }, column);
    return free.length > 0 ? w.say.placed(shown, placeOf(w, [row], free, column).join(" ")) : shown;
  });
  const about = (rows: readonly Row[]) =>
    rows.length > 0 && subjectOf(w, { ...picked, rows, by: [...picked.by, ...free] }, column);
  const odd = about(picked.rows.filter((row) => cellOf(row, column) !== null && !amountOf(row, column)));
  const empty = about(picked.rows.filter((row) => cellOf(row, column) === null));
  const subject = subjectOf(w, picked, column, { free, isDated: free.some(({ period }) => period) });
  return w.paragraph(
    items.length > 0 && w.say.values(subject, w.list(items, fact.top ? fact.top + 1 : MOST_LISTED)),
    column.share !== undefined && hasBothSigns(picked.rows, column) && w.say.noShares,
    odd && w.say.notFinite(odd),
    empty && w.say.missing(empty.text),
  );
};

/** One row's fields, in full. */
export const record: Kind = ({ fact, table, w }) => {
  const picked = pick(table, fact.where);
  const row = onlyRow(picked);
  const rest = table.columns.filter((column) => !table.naming.includes(column) && !isBlank(cellOf(row, column)));
  const asked = fact.columns?.map((name) => findColumn(table, name));
  const others = asked?.filter((column) => !table.naming.includes(column));
  const columns = others?.length ? others : (asked ?? rest.slice(0, MOST_FIELDS));
  if (columns.length === 0) reject("FACT_INVALID", `That row has nothing but its name. Use "value".`);
  for (const column of columns) assertRead([row], column);
  const fields = columns.map((column) => `${w.say.name(column.label)} ${cellText(w, row, column)}`).join("; ");
  const name = opening(w, row, table.naming);
  const title = w.say.subject(name, scopeOf(w, picked, { free: table.columns })).trim();
  return w.paragraph(title ? w.say.named(name ? title : capitalised(title), fields) : capitalised(fields));
};

/** That the query found nothing. */
export const none: Kind = ({ fact, table, w }) => {
  const asked = fact.columns?.map((name) => findColumn(table, name)) ?? table.columns;
  const measures = asked.filter(({ role }) => role === "measure");
  const isEmpty = table.rows.every((row) => table.columns.every((column) => cellOf(row, column) === null));
  const [count, other] = measures;
  const isZero =
    count && !other && table.rows.length === 1 && table.rows.every((row) => amountOf(row, count)?.isZero());
  if (isZero) return w.paragraph(valueSentence(w, pick(table), count));
  if (!isEmpty) reject("FACT_INVALID", `${table.name} is not empty. State what it holds.`);
  const scope = scopeOf(w, { table, rows: [], by: [] }, { free: table.columns });
  const [label] = table.columns.filter(({ role, period }) => role !== "measure" && !period);
  const isSifted = table.shape.filters.some(({ ofGroups }) => ofGroups);
  if (measures.length > 0 && (!label || (table.shape.grouped && !isSifted)))
    return w.paragraph(w.say.missing(w.say.subject(w.list(measures.map((each) => w.say.name(each.label))), scope)));
  return w.paragraph(w.say.none(w.say.name(nounOf(table, label ? [label] : [])), scope));
};
