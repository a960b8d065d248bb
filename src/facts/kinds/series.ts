import { type Amount, comparable, rowsFor, ranked } from "../arithmetic.ts";
import { reject } from "../fact.ts";
import { findMeasure, type Picked, varying } from "../select.ts";
import { amongShown, figureOf, figuresOf, memberOf, placeOf } from "../members.ts";
import { subjectOf } from "../subject.ts";
import { type Column, formatOf, inTimeOrder, spanOf, type Table } from "../table.ts";
import { wallClock } from "../time-columns.ts";
import type { Writer } from "../writer.ts";
import { valueSentence, withCompanions } from "./cells.ts";
import type { Kind } from "./kind.ts";
import { changeSentence, datedEnds } from "./pairs.ts";

interface Line {
  readonly picked: Picked;
  readonly column: Column;
  readonly axis: Column;
  /** In time order. */
  readonly points: readonly Amount[];
  /** Those that can be set against each other. */
  readonly whole: readonly Amount[];
}

/** Where a line stands, where it peaked and what its end lacks; or `as` a range or a streak. */
export const series: Kind = ({ fact, table, w, onRunning }) => {
  const [picked, column] = [rowsFor(table, fact), findMeasure(table, fact.column)];
  const amounts = comparable(picked, column);
  if (picked.rows.length === 1) return w.paragraph(valueSentence(w, picked, column));
  if (fact.as === "range") return w.paragraph(range(w, picked, column, amounts));
  const { axis } = picked.table;
  if (!axis)
    return reject(
      "FACT_INVALID",
      `${table.name} has no column of dates or periods such as 2025-03. Use "list" or "rank".`,
    );
  const others = varying(picked).filter((each) => each !== axis);
  if (others.length > 0 || new Set(picked.rows.map((row) => row.cells[axis.index])).size < picked.rows.length)
    reject(
      "FACT_INVALID",
      `That is several rows for each period. Pick one line with "where", or add them up with "by": "${axis.name}".`,
    );
  if (table.shape.cut && table.shape.cut.kept?.column !== axis.index)
    reject("FACT_MEANINGLESS", `A limit left periods out of ${table.name}. Use "rank" or "list".`);
  const byRow = new Map(amounts.map((amount) => [amount.row, amount]));
  const points = withOpenEnd(
    picked.table,
    axis,
    inTimeOrder(picked.rows, axis).flatMap((row) => byRow.get(row) ?? []),
  );
  const line = {
    picked,
    column,
    axis,
    points,
    whole: column.balance ? points : points.filter(({ row }) => !row.partial),
  };
  return fact.as === "streak" ? w.paragraph(streak(w, line)) : latest(w, line, onRunning);
};

/** Data that stops well before the dates asked for do may stop in the middle of its last period. */
export function withOpenEnd({ shape, today }: Table, axis: Column, points: readonly Amount[]): readonly Amount[] {
  const last = points.at(-1);
  const [span, grain] = [last && spanOf(last.row, axis), axis.period?.grain ?? "day"];
  if (!last || !span || last.row.partial || grain === "day" || grain === "hour" || shape.cut) return points;
  const end = [today, shape.period?.to ?? today].sort()[0] ?? today;
  const stops = shape.reaches
    ? wallClock(shape.reaches).plus({ day: 1 }) < span.to
    : points.length > 2 && span.to.plus({ [grain]: 1 }) <= wallClock(end);
  return stops ? [...points.slice(0, -1), { ...last, row: { ...last.row, partial: "data" } }] : points;
}

/** The period in which the data begins, which it may do in the middle. */
function openStart({ shape }: Table, axis: Column, [first]: readonly Amount[]): Amount | undefined {
  const [start, grain] = [first?.row.starts[axis.index], axis.period?.grain ?? "day"];
  if (!start || grain === "day" || grain === "hour" || shape.cut || shape.filters.some(({ test }) => test === "other"))
    return undefined;
  return !shape.period?.from || wallClock(shape.period.from) < start ? first : undefined;
}

function follows(axis: Column, before: Amount | undefined, after: Amount): before is Amount {
  return Boolean(before && spanOf(before.row, axis)?.to.equals(spanOf(after.row, axis)?.from ?? wallClock("")));
}

function latest(w: Writer, { picked, column, axis, points, whole }: Line, onRunning: () => void): string {
  const [now, before, last] = [whole.at(-1), whole.at(-2), points.at(-1)];
  const grain = axis.period?.grain ?? "day";
  const at = (amount: Amount, shown = figureOf(w, amount, column)) =>
    w.say.placed(shown, placeOf(w, [amount.row], [axis], column).join(" "));
  if (!now)
    return w.paragraph(
      w.say.values(
        subjectOf(w, picked, column, { free: [axis], isDated: true }),
        w.list(points.map((each) => at(each))),
      ),
    );
  const among = now === last ? [] : [w.say.latestFull(grain)];
  const subject = subjectOf(w, { ...picked, rows: [now.row] }, column, { among, isDated: true });
  let { shown, clause } = withCompanions(w, picked, now, column, false);
  const head = column.sparse && !column.balance ? openStart(picked.table, axis, points) : undefined;
  const then = column.earlier && now.row.starts[axis.index]?.minus({ [column.earlier.unit]: 1 });
  if (head && (then ? head.row.starts[axis.index]?.equals(then) : head === before)) {
    clause = w.say.against(at({ ...head, row: { ...head.row, partial: "data" } }));
  } else if (before && !column.earlier) {
    const [current = "", previous = ""] = figuresOf(w, now.row, [now.value, before.value], column);
    const { direction, relative } = w.movement(before.value, now.value, formatOf(now.row, column));
    const from = at(before, previous);
    shown = current;
    if (!relative || picked.table.isDoubtful || !follows(axis, before, now)) clause = w.say.against(from);
    else clause = direction ? w.say.moved(direction, relative, from) : w.say.unchanged(from);
  }
  const [peak, second] = ranked(column.adds ? points : whole, "highest");
  const hasPeak =
    peak &&
    second &&
    whole.length > 2 &&
    peak.value.gt(second.value) &&
    peak.value.gt(0) &&
    !peak.row.partial &&
    !picked.table.shape.cut;
  const cause = last !== now && last?.row.partial;
  if (cause === "clock") onRunning();
  return w.paragraph(
    w.say.value(subject, shown) + clause,
    hasPeak && (peak === now ? w.say.isPeak : w.say.peakWas(at(peak))),
    cause && w.say.unfinished(memberOf(w, { ...last.row, partial: null }, [axis]), cause, figureOf(w, last, column)),
  );
}

function range(w: Writer, picked: Picked, column: Column, amounts: readonly [Amount, ...Amount[]]): string {
  const whole = amounts.filter(({ row }) => !row.partial);
  const order = ranked(whole.length > 1 ? whole : amounts, "lowest");
  const free = varying(picked);
  const { axis } = picked.table;
  const among = [
    ...amongShown(w, picked.table),
    ...(order.length < amounts.length && axis?.period ? [w.say.amongFull(axis.period.grain)] : []),
  ];
  const ends = [order[0], order.at(-1)].flatMap((end) => end ?? []);
  const shown = figuresOf(
    w,
    amounts[0].row,
    ends.map(({ value }) => value),
    column,
  );
  const [low = "", high = ""] = ends.map(({ row, value }, at) => {
    const isAlone = free.length > 0 && order.filter((other) => other.value.eq(value)).length === 1;
    return isAlone ? w.say.placed(shown[at] ?? "", placeOf(w, [row], free, column).join(" ")) : shown[at];
  });
  return w.say.range(
    subjectOf(w, picked, column, { free: free.filter((each) => !picked.by.includes(each)), among }),
    low,
    high,
  );
}

/** The unbroken run of rises or of falls that ends in the latest whole period. */
function streak(w: Writer, { picked, column, axis, whole }: Line): string {
  const [end, before] = [whole.at(-1), whole.at(-2)];
  if (!end || !before) return reject("FACT_MEANINGLESS", 'A streak needs two whole periods. Use "list".');
  const sign = end.value.cmp(before.value);
  const breaks = (amount: Amount, at: number) => {
    const previous = whole[at - 1];
    return !follows(axis, previous, amount) || amount.value.cmp(previous.value) !== sign;
  };
  const run = whole.slice(whole.findLastIndex(breaks));
  const [start = before] = run;
  if (run.length < 3 || sign === 0 || picked.table.isDoubtful)
    return changeSentence(w, { ...picked, rows: [before.row, end.row] }, column, axis, before, end);
  const [from, to] = datedEnds(w, column, axis, start, end);
  const subject = subjectOf(w, picked, column, { free: [axis], isDated: true });
  return w.say.streak(
    subject,
    sign > 0 ? "up" : "down",
    w.count(run.length - 1),
    axis.period?.grain ?? "day",
    w.say.fromTo(from, to),
  );
}
