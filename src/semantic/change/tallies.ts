import type { Decimal } from "decimal.js";
import { Exact, exactOf } from "../../core/format-value.ts";
import type { Cell, ResultSet } from "../../core/result-set.ts";
import type { Attribute } from "../plan/plan.ts";
import { reject } from "../spec/rejection.ts";
import { indent, layOut, type Lines } from "../sql/layout.ts";
import { startStatement } from "../sql/statement.ts";
import type { Sides } from "./compared-periods.ts";
import type { ChangePlan } from "./plan-change.ts";
import type { Term } from "./quantity.ts";
import { hasBalances, type Scope, sharesEvents, termsOf, writeRows } from "./write-rows.ts";

/** A dimension with more members than this names things rather than groups. */
export const MOST_MEMBERS = 100;

const FLOAT_DIGITS = 15;
const WHOLE = -1;

/**
 * Sums over events, from which the noise follows. `x` is an event's share of the top, and `y` of the bottom. What a
 * balance holds in both periods is noisy only by how much it moved, which the two periods then share.
 */
const MOMENTS = {
  events: "1",
  size: "ABS(x)",
  xx: "x * x",
  xy: "x * y",
  yy: "y * y",
  positives: "CASE WHEN x > 0 THEN 1 ELSE 0 END",
  logs: "CASE WHEN x > 0 THEN LN(x) ELSE 0 END",
  squaredLogs: "CASE WHEN x > 0 THEN LN(x) * LN(x) ELSE 0 END",
};
const PAIRED_MOMENTS = { ...MOMENTS, xx: "dx * dx / sides", xy: "dx * dy / sides", yy: "dy * dy / sides" };

type Moment = keyof typeof MOMENTS;
const MOMENT_NAMES = Object.keys(MOMENTS) as Moment[];

/** What some rows came to in one period. `top` and `bottom` are exact. */
export type Tally = { readonly top: Decimal; readonly bottom: Decimal } & Readonly<Record<Moment, number>>;

export interface Member extends Sides<Tally> {
  /** Its value as the database spells it in text. */
  readonly key: string | null;
}

export interface Split {
  readonly dimension: Attribute;
  readonly members: readonly Member[];
}

export interface Tallies {
  readonly whole: Sides<Tally>;
  /** Only the dimensions that have from two to `MOST_MEMBERS` members. */
  readonly splits: readonly Split[];
  readonly tooFine: readonly Attribute[];
  /** The day at which each period's balances stand, where they stand at one. */
  readonly dates: Sides<string | null>;
}

function tallyOf(top: Decimal, bottom: Decimal, moment: (name: Moment, at: number) => number): Tally {
  const moments = Object.fromEntries(MOMENT_NAMES.map((name, at) => [name, moment(name, at)]));
  return { top, bottom, ...(moments as Record<Moment, number>) };
}

const NONE = tallyOf(new Exact(0), new Exact(0), () => 0);

/** The tallies of some members together. */
export function together(members: readonly Sides<Tally>[]): Sides<Tally> {
  const add = (a: Tally, b: Tally) => tallyOf(a.top.plus(b.top), a.bottom.plus(b.bottom), (name) => a[name] + b[name]);
  const side = (name: keyof Sides<Tally>) => members.map((member) => member[name]).reduce(add, NONE);
  return { before: side("before"), after: side("after") };
}

export function without(whole: Sides<Tally>, part: Sides<Tally>): Sides<Tally> {
  const less = (a: Tally, b: Tally) =>
    tallyOf(a.top.minus(b.top), a.bottom.minus(b.bottom), (name) => a[name] - b[name]);
  return { before: less(whole.before, part.before), after: less(whole.after, part.after) };
}

/** One statement that reads the rows once, and tallies each period whole and by each dimension. */
export function writeTallies(plan: ChangePlan, scope: Scope): string {
  const statement = startStatement(plan.model, plan.target);
  const { sql } = statement.engine;
  const rows = statement.define("both periods", writeRows(statement, plan, scope), { hint: "MATERIALIZED" });
  const terms = termsOf(plan);
  const byEvent = sharesEvents(plan);
  const valueOf = (term: Term) => (byEvent ? `SUM(term_${terms.indexOf(term)})` : `term_${terms.indexOf(term)}`);
  const weighted = (part: readonly Term[]) =>
    part
      .map((term) => `${sql.cast(valueOf(term), "double")} * ${statement.literal(term.factor.toNumber())}`)
      .join(" + ") || "0";

  const isPaired = hasBalances(plan);
  const tally = (at: number): Lines => {
    const member = at === WHOLE ? sql.cast("NULL", "text") : `member_${at}`;
    const pair = `OVER (PARTITION BY ${at === WHOLE ? "" : `${member}, `}event)`;
    const moved = (part: readonly Term[]) => `SUM((${weighted(part)}) * (2 * later - 1)) ${pair}`;
    const paired = [
      `${moved(plan.quantity.top)} AS dx`,
      `${moved(plan.quantity.bottom)} AS dy`,
      `COUNT(*) ${pair} AS sides`,
      "MIN(taken_at) AS first_date",
      "MAX(taken_at) AS last_date",
    ];
    const events = layOut({
      columns: [
        `${member} AS member`,
        "later",
        // Under its old name, ClickHouse would take the columns below to mean this one.
        ...terms.map((term, index) => `${valueOf(term)} AS part_${index}`),
        `${weighted(plan.quantity.top)} AS x`,
        `${weighted(plan.quantity.bottom)} AS y`,
        ...(isPaired ? paired : []),
      ],
      from: [`FROM ${rows}${byEvent ? " GROUP BY 1, 2, event" : ""}`],
    });
    const moments = Object.values(isPaired ? PAIRED_MOMENTS : MOMENTS);
    const sums = [
      ...[...terms.map((_, index) => `part_${index}`), ...moments].map((each) => `SUM(${each})`),
      ...(isPaired ? ["CASE WHEN MIN(first_date) = MAX(last_date) THEN MAX(last_date) END"] : []),
    ];
    return [
      `SELECT ${at} AS dimension, member, later, ${sums.map((sum, index) => `${sum} AS sum_${index}`).join(", ")}`,
      "FROM (",
      ...indent(events),
      `) AS events GROUP BY member, later LIMIT ${2 * MOST_MEMBERS + 1}`,
    ];
  };
  const parts = [
    statement.define("in all", tally(WHOLE)),
    ...scope.dimensions.map(({ name }, at) => statement.define(`by ${name}`, tally(at))),
  ];
  return statement.finish(parts.map((part, at) => `${at === 0 ? "" : "UNION ALL "}SELECT * FROM ${part}`));
}

export function readTallies(plan: ChangePlan, { dimensions }: Scope, { rows }: ResultSet): Tallies {
  const terms = termsOf(plan);
  const exact = (cell: Cell | undefined) =>
    exactOf(typeof cell === "number" && !Number.isInteger(cell) ? cell.toPrecision(FLOAT_DIGITS) : cell) ??
    reject("Unresolvable", `${plan.measure.name} is not a finite number in these periods. Check its values.`);

  const membersOf = (at: number): Member[] => {
    const members = new Map<Member["key"], Member>();
    for (const [, cell = null, later, ...sums] of rows.filter(([dimension]) => Number(dimension) === at)) {
      const total = (part: readonly Term[]) =>
        Exact.sum(0, ...part.map((term) => exact(sums[terms.indexOf(term)]).times(term.factor)));
      const moment = (_: Moment, index: number) => Number(sums[terms.length + index]);
      const tally = tallyOf(total(plan.quantity.top), total(plan.quantity.bottom), moment);
      const key = cell === null ? null : String(cell);
      const known = members.get(key) ?? { key, before: NONE, after: NONE };
      members.set(key, Number(later) === 1 ? { ...known, after: tally } : { ...known, before: tally });
    }
    return [...members.values()];
  };
  const all = dimensions.map((dimension, at) => ({ dimension, members: membersOf(at) }));
  const dateOf = (side: number) => {
    const date = rows.find(([dimension, , later]) => Number(dimension) === WHOLE && Number(later) === side)?.at(-1);
    return hasBalances(plan) && typeof date === "string" ? date : null;
  };
  return {
    dates: { before: dateOf(0), after: dateOf(1) },
    whole: together(membersOf(WHOLE)),
    splits: all.filter(({ members }) => members.length > 1 && members.length <= MOST_MEMBERS),
    tooFine: all.filter(({ members }) => members.length > MOST_MEMBERS).map(({ dimension }) => dimension),
  };
}
