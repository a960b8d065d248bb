import type { Decimal } from "decimal.js";
import { DateTime } from "luxon";
import { Exact } from "../../core/format-value.ts";
import { added, type Amount, comparable, level, ranked, rowsFor } from "../arithmetic.ts";
import { type End, reject, type Selector } from "../fact.ts";
import { cellText, figureOf, memberOf, MOST_NAMED, nounOf, opening, placeOf } from "../members.ts";
import { asNoun } from "../names.ts";
import type { Extreme, Subject } from "../phrases.ts";
import { findColumn, findMeasure, narrow, onlyRow, type Picked, varying } from "../select.ts";
import { scopeOf, subjectOf } from "../subject.ts";
import { cellOf, type Column, isBlank, type Row } from "../table.ts";
import type { Writer } from "../writer.ts";
import { valueSentence, withCompanions } from "./cells.ts";
import type { Kind } from "./kind.ts";
import { mover } from "./mover.ts";
import { isHandPicked, whyNoShares } from "./sums.ts";

interface Ranking {
  readonly picked: Picked;
  readonly column: Column;
  /** The columns that name its members. */
  readonly members: readonly Column[];
  readonly order: readonly Amount[];
  readonly leader: Amount;
  /** A row with no name is no member, but it matters where it outdoes them all. */
  readonly unnamed: Amount | undefined;
  /** The rows are some that a limit or a filter chose, and not the first of all. */
  readonly isOfSome: boolean;
  readonly extreme: Extreme;
  readonly subject: Subject;
}

/** Who is first, with `top` who follows, with `row` where one stands, and with `from` and `to` who moved furthest. */
export const rank: Kind = (asked) => {
  const { fact, table, w } = asked;
  const [picked, end] = [rowsFor(table, fact), fact.end ?? "highest"];
  const named = fact.column === undefined ? null : findColumn(table, fact.column);
  const isOfDates = named !== null && named.type !== "number" && picked.rows.some((row) => timeOf(row, named));
  const column = isOfDates ? named : findMeasure(table, fact.column);
  if (fact.from || fact.to || fact.against) return mover(asked, picked, column, end);
  const kept = table.shape.cut?.kept;
  const isKept = kept?.column === column.index;
  if (isKept && kept.end !== end)
    reject(
      "FACT_MEANINGLESS",
      `A limit cut off the ${end} end of ${table.name}. Read it sorted the other way, or without a limit.`,
    );

  if (isOfDates) return w.paragraph(dateSentence(w, picked, column, end));

  // One row has won only where a limit left the others out.
  const isAlone = picked.rows.length === 1;
  const members = isAlone ? picked.table.naming.filter((each) => isKept && !picked.by.includes(each)) : varying(picked);
  if (members.length === 0 && isAlone) return w.paragraph(valueSentence(w, picked, column));
  if (members.length === 0)
    reject("FACT_INVALID", `Nothing names the rows of ${table.name}. Use "series" with "as": "range".`);

  const ranking = rankingOf(w, picked, column, members, end);
  if (fact.row) return w.paragraph(placeSentence(w, ranking, fact.row));
  return w.paragraph(
    leaderSentence(w, ranking),
    followers(w, ranking, fact.top ?? 1),
    ranking.unnamed && valueSentence(w, { ...picked, rows: [ranking.unnamed.row] }, column),
  );
};

function timeOf(row: Row, column: Column): Decimal | null {
  const time = DateTime.fromISO(String(cellOf(row, column)).replace(" ", "T"), { zone: "utc" });
  return /^\d{4}-/.test(String(cellOf(row, column))) && time.isValid ? new Exact(time.toMillis()) : null;
}

/** The earliest or the latest, and whose it is. */
function dateSentence(w: Writer, picked: Picked, column: Column, end: End): string {
  const { table, rows, by } = picked;
  const times = rows.flatMap((row) => {
    const value = timeOf(row, column);
    if (!value && cellOf(row, column) !== null)
      reject("FACT_MEANINGLESS", `Not every cell of ${column.name} is a date. Use "list".`);
    return value ? [{ row, value }] : [];
  });
  const first = level(ranked(times, end)).map(({ row }) => row);
  const members = table.naming.filter((each) => each !== column && !by.includes(each));
  const { cut } = table.shape;
  const isOfSome = cut ? cut.kept?.column !== column.index : isHandPicked(table, members);
  const scope = scopeOf(w, picked, {
    free: [column, ...members],
    among: isOfSome ? [w.say.amongShown(w.count(rows.length))] : [],
  });
  const subject = w.say.subject(asNoun(w.say.name(column.label)), scope);
  const [date = ""] = first.map((row) => cellText(w, row, column));
  return w.say.dated(subject, end, date, placeOf(w, first, members).join(" "));
}

function rankingOf(w: Writer, picked: Picked, column: Column, members: readonly Column[], end: End): Ranking {
  const all = comparable(picked, column);
  const isNamed = ({ row }: Amount) => !members.every((each) => isBlank(cellOf(row, each)));
  // A total can only be too low for being unfinished, where an average can be anything.
  const isFair = ({ row }: Amount) => !row.partial || (end === "highest" && column.adds === true) || column.balance;
  const fair = ranked(all.some(isFair) ? all.filter(isFair) : all, end);
  const order = fair.some(isNamed) ? fair.filter(isNamed) : fair;
  const [leader = all[0]] = order;
  const unnamed = level(fair).find((each) => !order.includes(each));

  const { cut } = picked.table.shape;
  const isChosen = members.some((each) => picked.by.includes(each) && !each.period);
  const isOfSome = isChosen || (cut ? cut.kept?.column !== column.index : isHandPicked(picked.table, members));
  const things = w.things(order.length, nounOf(picked.table, members));
  const grain = members.find(({ period }) => period)?.period?.grain;
  // A member that has none of it is not in the result, though it has less than any that is.
  const lacksZeros = column.sparse && end === "lowest" && leader.value.gt(0) && !isOfSome;
  const among = [
    ...(isOfSome ? [w.say.amongShown(w.count(picked.rows.length))] : []),
    ...(fair.length < all.length && grain ? [w.say.amongFull(grain)] : []),
    ...(unnamed ? [w.say.amongNamed(things)] : []),
    ...(lacksZeros ? [w.say.amongAny(things)] : []),
  ];
  const free = members.filter((each) => !(each.period && picked.by.includes(each)));
  const isNegative = all.some(({ value }) => value.lt(0)) && all.every(({ value }) => value.lte(0));
  const extreme = isNegative ? (end === "lowest" ? "most-negative" : "least-negative") : end;
  return {
    picked,
    column,
    members,
    order,
    leader,
    unnamed,
    isOfSome,
    extreme,
    subject: subjectOf(w, picked, column, { free, among }),
  };
}

function placeSentence(
  w: Writer,
  { picked, column, members, order, isOfSome, extreme, subject }: Ranking,
  selector: Selector,
): string {
  const { table } = picked;
  const row = onlyRow(narrow(picked, selector), "row");
  const own = order.find((each) => each.row === row);
  if (!own)
    return reject("FACT_MEANINGLESS", 'That row has no name or amount, or its period is not all there. Use "value".');
  if (table.shape.cut && !isOfSome)
    reject(
      "FACT_MEANINGLESS",
      `A limit cut ${table.name}, so it does not show how many there are. Read it without one.`,
    );
  const place = order.findIndex(({ value }) => value.eq(own.value));
  const [of, isTied] = [w.things(order.length, nounOf(table, members)), level(order, place).length > 1];
  return w.say.place(subject, opening(w, row, members), place + 1, of, extreme, figureOf(w, own, column), isTied);
}

function leaderSentence(w: Writer, ranking: Ranking): string {
  const { picked, column, members, order, leader, isOfSome, extreme, subject } = ranking;
  const { shown, clause } = withCompanions(w, picked, leader, column, subject.tense === "running");
  const names = level(order).map(({ row }, at) => (at === 0 ? opening : memberOf)(w, row, members));
  if (names.length > 1) {
    const mayGoOn = picked.table.shape.cut && !isOfSome && names.length === order.length;
    const all = mayGoOn ? w.list([...names.slice(0, MOST_NAMED), w.say.perhapsMore]) : w.list(names, MOST_NAMED);
    return w.say.tie(subject, all, extreme, shown);
  }
  if (members.every(({ period }) => period))
    return w.say.peak(subject, placeOf(w, [leader.row], members, column).join(" "), extreme, shown) + clause;
  return w.say.leader(subject, names.join(""), extreme, shown) + (clause || shareClause(w, ranking));
}

/** Only the largest part of a whole is given with its share. */
function shareClause(w: Writer, { picked, column, members, order, leader, isOfSome, extreme }: Ranking): string {
  const isPart = (column.amount === "total" || column.amount === "count") && members.every(({ period }) => !period);
  if (!isPart || extreme !== "highest" || isOfSome || order.length < 2 || whyNoShares(picked, column)) return "";
  const whole = added(comparable(picked, column));
  return w.say.ofTotal(w.percent(leader.value.div(whole)), figureOf(w, { ...leader, value: whole }, column));
}

/** Those behind the leaders. Rows that are level are all named or all counted, so that none seems ahead of its equal. */
function followers(w: Writer, { picked, column, members, order }: Ranking, top: number): string | false {
  const leaders = level(order).length;
  const last = order.slice(leaders, top).at(-1);
  if (!last) return false;
  const upTo = order.findLastIndex(({ value }) => value.eq(last.value)) + 1;
  const item = (amount: Amount) => w.say.item(memberOf(w, amount.row, members), figureOf(w, amount, column));
  const items = order.slice(leaders, upTo).map(item);
  const [bottom, equal] = level(order, -1);
  const trails = !picked.table.shape.cut && bottom && !equal && upTo < order.length ? w.say.last(item(bottom)) : "";
  return w.say.next(w.list(items, top - leaders + 2), items.length) + trails;
}
