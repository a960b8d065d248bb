import { assertAlike, comparable, level, ranked } from "../arithmetic.ts";
import { type End, reject } from "../fact.ts";
import { earlierPlace, figuresOf, memberOf, placeOf } from "../members.ts";
import { type Picked, varying } from "../select.ts";
import { subjectOf } from "../subject.ts";
import { amountOf, type Column, formatOf, type Row } from "../table.ts";
import type { Asked } from "./kind.ts";
import { baseOf, type Pair, pairsOver } from "./pairs.ts";
import { isHandPicked } from "./sums.ts";

/** Each member's move: between two periods, which differ in `steps`, or from its amount in the column `base`. */
function movesOf(asked: Asked, picked: Picked, column: Column) {
  const { fact } = asked;
  if (fact.from && fact.to) return { ...pairsOver(picked, column, fact.from, fact.to), base: null };
  if (!fact.against) reject("FACT_INVALID", 'This needs both "from" and "to", or a column in "against".');
  const base = baseOf(asked);
  const amounts = comparable(picked, column);
  assertAlike(amounts[0], column, comparable(picked, base)[0], base);
  const pairs = amounts.flatMap((to): Pair[] => {
    const value = amountOf(to.row, base);
    return value ? [{ from: { row: to.row, value }, to }] : [];
  });
  return { pairs, steps: [], base, isEveryone: pairs.length === picked.rows.length };
}

/** Who rose or fell furthest: by amount and not by percentage, which favours the tiny. */
export function mover(asked: Asked, picked: Picked, column: Column, end: End): string {
  const { table, w } = asked;
  if (table.isDoubtful)
    reject("FACT_MEANINGLESS", `${table.name} has a warning, so a move may be missing data. Use "list".`);
  const { pairs, steps, base, isEveryone } = movesOf(asked, picked, column);
  comparable({ ...picked, rows: pairs.map(({ to }) => to.row) }, column);
  const moves = pairs.map((pair) => ({ ...pair, value: pair.to.value.minus(pair.from.value) }));
  const leaders = level(ranked(moves, end));
  const [first] = leaders;
  const direction = end === "highest" ? "up" : "down";
  if (first?.value.cmp(0) !== (direction === "up" ? 1 : -1))
    return reject("FACT_MEANINGLESS", `Nothing went ${direction}. The kind "count" can say so.`);

  const { from, to } = first;
  const members = varying(picked).filter((each) => !steps.some((step) => step === each));
  if (members.length === 0) reject("FACT_INVALID", 'There is only one to rank. Use "change".');
  const isOfSome = table.shape.cut || isHandPicked(table, members) || members.some((each) => picked.by.includes(each));
  const some = w.count(pairs.length);
  const among = isOfSome ? [w.say.amongShown(some)] : isEveryone ? [] : [w.say.amongBoth(some)];
  const subject = subjectOf(w, picked, column, { free: [...members, ...steps], isDated: !base, among });
  const isEarlier = base !== null && base.index === column.earlier?.column;
  if (isEarlier && direction === "down" && !column.balance && (subject.tense === "running" || to.row.partial))
    reject("FACT_MEANINGLESS", "That period is not all there, so a fall may be none. Use whole periods.");
  const when = (row: Row) => placeOf(w, [row], steps, column).join(" ");
  const before = base && (isEarlier ? earlierPlace(w, table, to.row, column) : `(${base.label})`);
  const [start = "", stop = ""] = figuresOf(w, to.row, [from.value, to.value], column);
  const amounts = w.say.fromTo(
    w.say.placed(start, before ?? when(from.row)),
    before ? stop : w.say.placed(stop, when(to.row)),
  );
  const periods = before ?? w.say.fromTo(memberOf(w, from.row, steps), memberOf(w, to.row, steps));
  const rows = leaders.map((leader) => leader.to.row);
  const { absolute } = w.movement(from.value, to.value, formatOf(to.row, column), column.amount === "count");
  return w.paragraph(
    w.say.mover(subject, placeOf(w, rows, members).join(" "), direction, absolute, rows.length > 1 ? periods : amounts),
  );
}
