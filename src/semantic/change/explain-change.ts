import type { GistLine } from "../../core/account.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { CHANGE_PHRASES } from "../../facts/change-phrases.ts";
import { LONGEST_MEMBER, partsOf } from "../../facts/kinds/explanation.ts";
import type { Shape } from "../../facts/shape.ts";
import { Writer } from "../../facts/writer.ts";
import { type CoverageCheck, coverageChecks } from "../coverage.ts";
import { shownName } from "../model/dbt-rules.ts";
import type { PlanContext } from "../plan-query.ts";
import type { Attribute } from "../plan/plan.ts";
import type { Period } from "../spec/periods.ts";
import { orRefusal } from "../spec/rejection.ts";
import { periodText, type Sides } from "./compared-periods.ts";
import { driverRows, memberLabel } from "./driver-rows.ts";
import { findLeads, type Lead } from "./find-drivers.ts";
import { type ChangePlan } from "./plan-change.ts";
import { notesOf, readingOf, shapeOfChange, standOutText } from "./describe-change.ts";
import { type Member, MOST_MEMBERS, readTallies, type Tallies, writeTallies } from "./tallies.ts";
import { hasBalances, type Scope } from "./write-rows.ts";

/** Plain JSON data. Its notes quote members' names, so they are untrusted text. */
export interface Explanation {
  /**
   * One row for each driver, strongest first, and then "All others": `dimension`, `member`, `before`, `after` and
   * `change`. A ratio also has `contribution`, `rate` and `mix`, and a last row, "Overall", which is the only row of a
   * change with no driver. That row names a dimension only where a few large rows in one member hold most of the change.
   */
  readonly result: ResultSet;
  readonly shape: Shape;
  /** Exact decimals. */
  readonly totals: Sides<string> & { readonly change: string };
  /** Half-open, as wall times in the context's zone. */
  readonly periods: Sides<{ readonly from: string; readonly to: string }> & { readonly likeForLike: boolean };
  readonly broad: boolean;
  /** For a ratio with drivers: the two add up to its change. */
  readonly effects: { readonly rate: string; readonly mix: string } | null;
  /** The same analysis inside the first driver. Null where there is none, or nothing else to split it by. */
  readonly drillDown: { readonly within: string; readonly result: ResultSet; readonly sentence: string } | null;
  readonly sql: readonly string[];
  /** Whether it reads anything that a policy covers, whoever asks. */
  readonly covered: boolean;
  readonly reading: readonly string[];
  readonly gist: readonly GistLine[];
  readonly notes: readonly string[];
}

type Read = (sql: string) => Promise<Outcome<ResultSet>>;

/**
 * Finds where a measure changed between two periods, in at most two statements. `read` must run them through the guard,
 * in the context's time zone. Besides the refusals of `read`, it gives `NOTHING_TO_EXPLAIN`.
 */
export async function explainPlanned(plan: ChangePlan, read: Read, w: Writer): Promise<Outcome<Explanation>> {
  const say = w.from(CHANGE_PHRASES);
  const isRatio = plan.quantity.bottom.length > 0;
  const sql: string[] = [];
  async function analyse(scope: Scope) {
    const written = orRefusal(() => writeTallies(plan, scope));
    if (!written.ok) return written;
    sql.push(written.value);
    const rows = await read(written.value);
    const tallies = rows.ok ? orRefusal(() => readTallies(plan, scope, rows.value)) : rows;
    if (!tallies.ok) return tallies;
    const obstacle = obstacleIn(tallies.value, plan);
    if (obstacle) return refuse("NOTHING_TO_EXPLAIN", obstacle);
    const leads = findLeads(tallies.value, isRatio);
    const table = driverRows(tallies.value.whole, leads[0], isRatio, plan.measure.format);
    const lump = leads.length === 0 && !isRatio ? findLump(tallies.value, hasBalances(plan)) : null;
    const result = lump
      ? { ...table, rows: table.rows.map((row) => row.with(0, shownName(lump.dimension.dimension))) }
      : table;
    return accept({ tallies: tallies.value, leads, lump, result });
  }

  const found = await analyse({ dimensions: plan.aggregation.groups });
  if (!found.ok) return found;
  const { tallies, leads, lump, result } = found.value;
  const { whole, overall, drivers, isException } = partsOf(result.rows);
  const scope = isException ? null : drillScope(tallies, leads[0]);
  const inner = scope && (await analyse(scope));
  const within = drivers[0]?.member ?? "";
  const drillDown = inner?.ok
    ? {
        within,
        result: inner.value.result,
        sentence: w.paragraph(say.within(w.label(within, LONGEST_MEMBER), standOutText(plan, inner.value.result, w))),
      }
    : null;
  const failedInside = inner && !inner.ok && inner.code !== "NOTHING_TO_EXPLAIN";

  const bounds = (side: keyof Sides<unknown>) => {
    const [from = "", to = ""] = [plan.periods[side].from, plan.periods[side].to].map((time) =>
      time.toFormat("yyyy-MM-dd'T'HH:mm"),
    );
    return { from, to };
  };
  return accept({
    result,
    shape: shapeOfChange(plan, result, w),
    totals: {
      before: whole.before.toFixed(),
      after: whole.after.toFixed(),
      change: whole.after.minus(whole.before).toFixed(),
    },
    periods: { before: bounds("before"), after: bounds("after"), likeForLike: plan.periods.likeForLike },
    broad: leads.length === 0,
    effects: overall?.rate && overall.mix ? { rate: overall.rate.toFixed(), mix: overall.mix.toFixed() } : null,
    drillDown,
    sql,
    covered: plan.covered,
    ...readingOf(plan, tallies),
    notes: [
      ...(lump
        ? [
            w.paragraph(
              say.lump(
                w.say.name(shownName(lump.dimension.dimension)),
                w.label(memberLabel(lump.member, lump.dimension), LONGEST_MEMBER),
              ),
            ),
          ]
        : []),
      ...notesOf(plan, tallies, leads, w),
      ...(failedInside ? [`I could not look one level further down (${inner.code}).`] : []),
    ],
  });
}

function drillScope({ splits }: Tallies, lead: Lead | undefined): Scope | null {
  const driver = lead?.drivers[0];
  const dimensions = splits.map(({ dimension }) => dimension).filter((dimension) => dimension !== lead?.dimension);
  if (!lead || !driver || dimensions.length === 0 || driver.before.events === 0 || driver.after.events === 0)
    return null;
  return { dimensions, within: { dimension: lead.dimension, key: driver.key } };
}

/** A period with no rows may be one that was never loaded, so it is not taken for zero. */
function obstacleIn({ whole, splits }: Tallies, plan: ChangePlan): string | null {
  const measure = `${shownName(plan.measure)}${plan.whole.shape.filters.length > 0 ? " (filtered)" : ""}`;
  const isRatio = plan.quantity.bottom.length > 0;
  const empty = (["before", "after"] as const).filter(
    (side) => whole[side].events === 0 || (isRatio && whole[side].bottom.isZero()),
  );
  if (empty.length > 0) {
    const periods = empty.map((side) => periodText(plan.periods[side])).join(" or ");
    return `Nothing is recorded for ${measure} in ${periods}, so there is no change to explain. Try another period.`;
  }
  return splits.length > 0
    ? null
    : `There is nothing to split ${measure} by: no dimension that it reaches has from 2 to ${MOST_MEMBERS} values here.`;
}

/** Half a month that was never loaded looks like a fall by half. */
export function coverageChecksFor(
  { model, whole, measure, date, periods, aggregation }: ChangePlan,
  context: PlanContext,
): CoverageCheck[] {
  if (aggregation.scans.some(({ balance, earlier }) => balance || earlier.length > 0)) return [];
  const daysOf = ({ from, to }: Period) => ({ from: from.toFormat("yyyy-MM-dd"), to: to.toFormat("yyyy-MM-dd") });
  const comparison = {
    measure: measure.name,
    date: date.dimension.name,
    first: daysOf(periods.before),
    last: daysOf(periods.after),
  };
  return coverageChecks(model, { ...whole, comparisons: [comparison] }, context);
}

/** A smaller change is mostly noise, of which some member always holds a large part. */
const LEAST_CHANGE = 0.1;
const MOST_OF_IT = 0.5;
/** A member that leaves the others less than this in both periods holds most of any change, which is no news. */
const LEAST_LEFT = 0.25;

interface Lump {
  readonly dimension: Attribute;
  readonly member: Member;
}

/**
 * A member that holds most of a sum's change beyond its share, from too few rows to be told from chance: one large
 * deal, say. Such a change has no driver, but it is not broad either.
 */
function findLump({ whole, splits }: Tallies, isBalance: boolean): Lump | null {
  const [before, change] = [whole.before.top, whole.after.top.minus(whole.before.top)];
  // Most of a balance stays as it was, so its change is set against what moved.
  const least = isBalance ? MOST_OF_IT * Math.sqrt(whole.before.xx + whole.after.xx) : before.abs().times(LEAST_CHANGE);
  if (change.abs().lte(least)) return null;
  const lumps = splits.flatMap(({ dimension, members }) =>
    members.flatMap((member) => {
      const [othersBefore, othersAfter] = [before.minus(member.before.top), whole.after.top.minus(member.after.top)];
      const isNearlyAll =
        othersBefore.lt(before.times(LEAST_LEFT)) && othersAfter.lt(whole.after.top.times(LEAST_LEFT));
      if (!othersBefore.gt(0) || isNearlyAll) return [];
      const excess = member.after.top.minus(member.before.top.times(othersAfter).div(othersBefore));
      // Where the others are few, it is their noise that makes a large member look odd.
      const share = othersAfter.minus(othersBefore).abs().lt(change.abs().times(MOST_OF_IT))
        ? excess.div(change).toNumber()
        : 0;
      return share > MOST_OF_IT ? [{ dimension, member, share }] : [];
    }),
  );
  return lumps.sort((a, b) => b.share - a.share)[0] ?? null;
}
