import type { Decimal } from "decimal.js";
import { Exact, exactOf } from "../../core/format-value.ts";
import type { ResultSet, ValueFormat } from "../../core/result-set.ts";
import { CHANGE_PHRASES } from "../change-phrases.ts";
import { reject } from "../fact.ts";
import { comparedName } from "../name-periods.ts";
import { scopeOf } from "../subject.ts";
import type { Table } from "../table.ts";
import type { Writer } from "../writer.ts";
import type { Kind } from "./kind.ts";

export const ALL_OTHERS = "All others";
export const OVERALL = "Overall";
export const LONGEST_MEMBER = 80;

type Move = Readonly<Record<"before" | "after", Decimal | null>>;

/** The rows of an explained change, by the part that each plays. */
export function partsOf(rows: ResultSet["rows"]) {
  const all = rows.map(([, member, before, after, , , rate, mix]) => ({
    member: String(member),
    before: exactOf(before),
    after: exactOf(after),
    rate: exactOf(rate),
    mix: exactOf(mix),
  }));
  const overall = all.find(({ member }) => member === OVERALL);
  const total = (side: keyof Move) => overall?.[side] ?? Exact.sum(0, ...all.map((row) => row[side] ?? 0));
  const whole = { before: total("before"), after: total("after") };
  const drivers = all.filter((row) => row !== overall && row.member !== ALL_OTHERS);
  const direction = (move?: Move) => move?.after?.comparedTo(move.before ?? 0) ?? 0;
  return {
    dimension: String(rows[0]?.[0] ?? ""),
    drivers,
    /** The first driver of a sum stands out by not moving with the rest. */
    isException: !overall && drivers.length > 0 && direction(whole) !== 0 && direction(drivers[0]) !== direction(whole),
    others: all.find(({ member }) => member === ALL_OTHERS),
    overall,
    whole,
  };
}

/** Both ends of a move, as they are shown. */
export function endsOf(w: Writer, { before, after }: Move, format: ValueFormat | null, isCount: boolean) {
  const shown = w.figures([before ?? after ?? new Exact(0), after ?? before ?? new Exact(0)], format, isCount);
  const [from = "", to = ""] = [before, after].map((end, at) => (end ? shown[at] : w.from(CHANGE_PHRASES).nothing));
  return { from, to };
}

/** What was compared, in words. */
export function headingOf(w: Writer, table: Table) {
  const { measure, before, after } = table.shape.change ?? notExplained(table);
  const scope = scopeOf(w, { table: { ...table, naming: [] }, rows: [], by: [] });
  return {
    measure: w.say.subject(w.say.name(measure), scope),
    before: comparedName(before, w),
    after: comparedName(after, w),
  };
}

function notExplained({ name }: Table): never {
  return reject("FACT_INVALID", `${name} is not a result of explain_change. Use "change" or "rank".`);
}

function wordsFor(w: Writer, table: Table) {
  if (!table.shape.change) notExplained(table);
  const say = w.from(CHANGE_PHRASES);
  const { format = null, amount } = table.columns[2] ?? {};
  const moved = ({ before, after }: Move) => {
    const { from, to } = endsOf(w, { before, after }, format, amount === "count");
    if (!before || !after) return say.went(from, to);
    const { direction, relative } = w.movement(before, after, format);
    if (!direction) return say.stayed(to);
    return relative ? say.moved(direction, relative, from, to) : say.went(from, to);
  };
  return { say, format, moved, ...partsOf(table.rows.map(({ cells }) => cells)) };
}

/** The `change` of the whole. Its `test` is what the question took for granted, which is corrected first. */
export const wholeChange: Kind = ({ fact: { test }, table, w }) => {
  const { say, moved, whole } = wordsFor(w, table);
  const { measure, before, after } = headingOf(w, table);
  const isOpposite = test === (whole.after.gt(whole.before) ? "<" : ">") && !whole.after.eq(whole.before);
  return w.paragraph(isOpposite && say.opposite, say.whole(measure, before, after, moved(whole)));
};

/** Where a change happened. */
export const explanation: Kind = ({ table, w }) => {
  const { say, format, moved, dimension, drivers, others, overall, whole, isException } = wordsFor(w, table);
  const [first, ...rest] = drivers;
  const by = w.say.name(dimension);
  if (!first || !others)
    return w.paragraph(dimension ? say.lumpy(by) : whole.before.eq(whole.after) ? say.noGroup : say.broad);
  const effect = (size: Decimal) => `${size.lt(0) ? "-" : ""}${w.movement(new Exact(0), size, format).absolute}`;
  const how = first.mix?.abs().gt(first.rate?.abs() ?? 0) ? "mix" : isException ? "exception" : "size";
  return w.paragraph(
    say.first(by, w.label(first.member, LONGEST_MEMBER), how, moved(first)),
    ...rest.map((row) => say.next(w.label(row.member, LONGEST_MEMBER), moved(row))),
    say.others(moved(others)),
    overall?.rate && overall.mix && say.effects(effect(overall.rate), effect(overall.mix)),
  );
};
