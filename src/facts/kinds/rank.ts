import { added, type Amount, comparable, rowsFor } from "../arithmetic.ts";
import { type End, reject } from "../fact.ts";
import type { Extreme } from "../phrases.ts";
import { findMeasure, narrow, onlyRow, type Picked, varying } from "../select.ts";
import { figureOf, figuresOf, memberOf, nounOf, opening, placeOf, subjectOf } from "../subject.ts";
import { amountOf, cellOf, type Column, formatOf, isBlank, type Row } from "../table.ts";
import type { Writer } from "../writer.ts";
import { valueSentence, withCompanions } from "./cells.ts";
import type { Asked, Kind } from "./kind.ts";
import { type Pair, pairsOver } from "./pairs.ts";
import { isHandPicked, whyNoShares } from "./sums.ts";

const MOST_TIED = 4;

export function ranked<Item extends Pick<Amount, "value">>(amounts: readonly Item[], end: End): Item[] {
  return amounts.toSorted((a, b) => (end === "highest" ? b.value.cmp(a.value) : a.value.cmp(b.value)));
}

const level = <Item extends Pick<Amount, "value">>(order: readonly Item[], at = 0) =>
  order.filter(({ value }) => order.at(at)?.value.eq(value));

/** Who is first, with `top` who follows, with `row` where one stands, and with `from` and `to` who moved furthest. */
export const rank: Kind = (asked) => {
  const { fact, table, w } = asked;
  const [picked, column, end] = [rowsFor(table, fact), findMeasure(table, fact.column), fact.end ?? "highest"];
  if (fact.from || fact.to || fact.against) return mover(asked, picked, column, end);
  const { cut } = table.shape;
  const isKeptEnd = cut?.kept?.column === column.index && cut.kept.end === end;
  if (cut?.kept?.column === column.index && !isKeptEnd)
    reject(
      "FACT_MEANINGLESS",
      `A limit cut off the ${end} end of ${table.name}. Read it sorted the other way, or without a limit.`,
    );
  if (picked.rows.length === 1 && !isKeptEnd) return w.paragraph(valueSentence(w, picked, column));

  const all = comparable(picked, column);
  const free =
    picked.rows.length > 1 ? varying(picked) : picked.table.naming.filter((each) => !picked.by.includes(each));
  if (free.length === 0)
    return w.paragraph(
      valueSentence(
        w,
        {
          ...picked,
          rows: ranked(all, end)
            .slice(0, 1)
            .map(({ row }) => row),
        },
        withoutName(column, picked),
      ),
    );
  const isNamed = ({ row }: Amount) => !free.every((each) => isBlank(cellOf(row, each)));
  // A total can only be too low for being unfinished, where an average can be anything.
  const isFair = ({ row }: Amount) =>
    !row.partial || (end === "highest" && column.adds === true) || Boolean(column.balance);
  const fair = all.some(isFair) ? all.filter(isFair) : all;
  const order = ranked(fair.some(isNamed) ? fair.filter(isNamed) : fair, end);
  const [leader = all[0]] = order;
  const unnamed = ranked(fair, end).find(
    (each) => !isNamed(each) && each !== leader && ranked([each, leader], end)[0] === each,
  );
  const noun = nounOf(picked.table, free);
  const time = free.find(({ period }) => period);
  const isSome =
    (cut && !isKeptEnd) ||
    (!cut && isHandPicked(table, free)) ||
    free.some((each) => picked.by.includes(each) && !each.period);
  // A member that has none of it is not in the result, though it has less than any that is.
  const lacksZeros = column.sparse && end === "lowest" && leader.value.gt(0) && !isSome;
  const among = [
    ...(isSome ? [w.say.amongShown(w.count(picked.rows.length))] : []),
    ...(fair.length < all.length && time?.period ? [w.say.amongFull(time.period.grain)] : []),
    ...(unnamed ? [w.say.amongNamed(w.things(order.length, noun))] : []),
    ...(lacksZeros ? [w.say.amongAny(w.things(order.length, noun))] : []),
  ];
  const subject = subjectOf(w, picked, column, {
    free: free.filter((each) => !(each.period && picked.by.includes(each))),
    among,
  });
  const isNegative = all.some(({ value }) => value.lt(0)) && all.every(({ value }) => value.lte(0));
  const extreme: Extreme = isNegative ? (end === "lowest" ? "most-negative" : "least-negative") : end;

  if (fact.row) {
    const row = onlyRow(narrow(picked, fact.row), "row");
    const own =
      order.find((each) => each.row === row) ??
      reject("FACT_MEANINGLESS", 'That row has no name or amount, or its period is not all there. Use "value".');
    if (cut && isKeptEnd)
      reject(
        "FACT_MEANINGLESS",
        `A limit cut ${table.name}, so it does not show how many there are. Read it without one.`,
      );
    const tied = order.filter(({ value }) => value.eq(own.value));
    const place = order.findIndex(({ value }) => value.eq(own.value)) + 1;
    const of = w.things(order.length, noun);
    return w.paragraph(
      w.say.place(subject, opening(w, row, free), place, of, extreme, figureOf(w, own, column), tied.length > 1),
    );
  }

  const leaders = level(order);
  const { shown, clause } = withCompanions(w, picked.table, leader, column, subject.tense === "running");
  const names = leaders.map(({ row }, at) => (at === 0 ? opening : memberOf)(w, row, free));
  const mayGoOn = isKeptEnd && leaders.length === order.length;
  const hasShare =
    !clause &&
    end === "highest" &&
    !isSome &&
    order.length > 1 &&
    (column.amount === "total" || column.amount === "count") &&
    !isNegative &&
    !time &&
    !whyNoShares(picked, column);
  const share = hasShare
    ? w.say.ofTotal(w.percent(leader.value.div(added(all))), figureOf(w, { ...leader, value: added(all) }, column))
    : "";
  const first =
    leaders.length > 1
      ? w.say.tie(
          subject,
          mayGoOn ? w.list([...names.slice(0, MOST_TIED), w.say.perhapsMore]) : w.list(names, MOST_TIED),
          extreme,
          shown,
        )
      : time && free.length === 1
        ? w.say.peak(subject, placeOf(w, [leader.row], free, column).join(" "), extreme, shown) + clause
        : w.say.leader(subject, names[0] ?? "", extreme, shown) + clause + share;
  return w.paragraph(
    first,
    followers(w, order, column, free, { from: leaders.length, to: fact.top ?? 1, isWhole: !cut }),
    unnamed && valueSentence(w, { ...picked, rows: [unnamed.row] }, column),
  );
};

/** Rows that nothing names have no leader, and only a list that a limit sorted has a first. */
function withoutName(column: Column, { rows, table }: Picked): Column {
  if (rows.length > 1)
    reject("FACT_INVALID", `Nothing names the rows of ${table.name}. Use "series" with "as": "range".`);
  return column;
}

/** Those behind the leaders. Rows that are level are all named or all counted, so that none seems ahead of its equal. */
function followers(
  w: Writer,
  order: readonly Amount[],
  column: Column,
  free: readonly Column[],
  { from, to, isWhole }: { from: number; to: number; isWhole: boolean },
): string | false {
  const last = order.slice(from, to).at(-1);
  if (!last) return false;
  const upTo = order.findLastIndex(({ value }) => value.eq(last.value)) + 1;
  const item = (amount: Amount) => w.say.item(memberOf(w, amount.row, free), figureOf(w, amount, column));
  const items = order.slice(from, upTo).map(item);
  const [bottom, equal] = level(order, -1);
  const trails = isWhole && bottom && !equal && upTo < order.length ? w.say.last(item(bottom)) : "";
  return w.say.next(w.list(items, to - from + 2), items.length) + trails;
}

/** By amount and not by percentage, which favours the tiny. */
function mover({ fact, table, w }: Asked, picked: Picked, column: Column, end: End): string {
  if (table.isDoubtful)
    reject("FACT_MEANINGLESS", `${table.name} has a warning, so a move may be missing data. Use "list".`);
  const moves = movesOf({ fact, table }, picked, column);
  const order = ranked(
    moves.pairs.map((pair) => ({ ...pair, value: pair.to.value.minus(pair.from.value) })),
    end,
  );
  const [first] = order;
  comparable({ ...picked, rows: order.map(({ to }) => to.row) }, column);
  const direction = end === "highest" ? "up" : "down";
  if (!first || first.value.cmp(0) !== (direction === "up" ? 1 : -1))
    return reject("FACT_MEANINGLESS", `Nothing went ${direction}. The kind "count" can say so.`);
  const leaders = level(order);
  const among = table.shape.cut || !moves.isEveryone ? [w.say.amongShown(w.count(order.length))] : [];
  const subject = subjectOf(w, picked, column, {
    free: [...moves.members.filter((each) => varying(picked).includes(each)), ...moves.steps],
    isDated: moves.steps.length > 0,
    among,
  });
  const named = moves.members.filter((each) => varying(picked).includes(each));
  const [start = "", stop = ""] = figuresOf(w, first.to.row, [first.from.value, first.to.value], column);
  const when = (row: Row) => placeOf(w, [row], moves.steps, column).join(" ");
  const earlier =
    column.earlier && moves.base?.index === column.earlier.column
      ? w.say.earlier(column.earlier.unit, false)
      : `(${moves.base?.label})`;
  const fromTo =
    moves.steps.length > 0
      ? w.say.fromTo(w.say.placed(start, when(first.from.row)), w.say.placed(stop, when(first.to.row)))
      : w.say.fromTo(w.say.placed(start, earlier), stop);
  const whose = placeOf(
    w,
    leaders.map(({ to }) => to.row),
    named,
  ).join(" ");
  const { absolute } = w.movement(
    first.from.value,
    first.to.value,
    formatOf(first.to.row, column),
    column.amount === "count",
  );
  const span =
    moves.steps.length > 0
      ? w.say.fromTo(memberOf(w, first.from.row, moves.steps), memberOf(w, first.to.row, moves.steps))
      : earlier;
  return w.paragraph(w.say.mover(subject, whose, direction, absolute, leaders.length > 1 ? span : fromTo));
}

function movesOf({ fact, table }: Pick<Asked, "fact" | "table">, picked: Picked, column: Column) {
  if (fact.from && fact.to) return { ...pairsOver(picked, column, fact.from, fact.to), base: null };
  const base = findMeasure(
    table,
    fact.against?.column ?? reject("FACT_INVALID", 'This needs both "from" and "to", or a column in "against".'),
  );
  comparable(picked, base);
  const pairs = comparable(picked, column).flatMap((to): Pair[] => {
    const value = amountOf(to.row, base);
    return value ? [{ from: { row: to.row, value }, to }] : [];
  });
  return { pairs, steps: [], members: picked.table.naming, base, isEveryone: pairs.length === picked.rows.length };
}
