import type { ChartSpec } from "../../../charts/spec.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { type Account, inGist } from "../../core/account.ts";
import { capitalised, listOf, shorten } from "../../core/text.ts";
import { CHANGE_PHRASES } from "../../facts/change-phrases.ts";
import { endsOf, headingOf, LONGEST_MEMBER, OVERALL, partsOf } from "../../facts/kinds/explanation.ts";
import type { ColumnShape, Compared, Evidence, Shape } from "../../facts/shape.ts";
import { tableOf } from "../../facts/table.ts";
import { wallClock } from "../../facts/time-columns.ts";
import type { Writer } from "../../facts/writer.ts";
import { wallText } from "../freshness/data-age.ts";
import { shownName } from "../model/dbt-rules.ts";
import type { Dimension } from "../model/model.ts";
import { fiscalLabel, type Period } from "../spec/periods.ts";
import { daysIn, periodInFull, periodText } from "./compared-periods.ts";
import { driverRows } from "./driver-rows.ts";
import type { Lead } from "./find-drivers.ts";
import type { ChangePlan } from "./plan-change.ts";
import { strengthOfChange } from "./surprise.ts";
import { MOST_MEMBERS, type Tallies } from "./tallies.ts";

const MOST_NAMED = 6;
const MOST_RIVALS = 2;
const BEYOND_CHANCE = 2;

const amountOf = ({ whole }: ChangePlan) => whole.shape.columns.at(-1)?.amount;

/** What facts need to know of the rows that explain a change. */
export function shapeOfChange(plan: ChangePlan, { columns, rows }: ResultSet, w: Writer): Shape {
  const { measure, periods, whole, quantity } = plan;
  const compared = (period: Period): Compared => {
    const name = fiscalLabel(period);
    return { from: wallText(period.from), to: wallText(period.to), ...(name && { name }) };
  };
  const [before, after] = [periodText(periods.before, w), periodText(periods.after, w)];
  const column = (name: string, at: number): ColumnShape => {
    if (at < 2) return { role: at === 0 ? "detail" : "label" };
    const label = `${shownName(measure)} (${[before, after][at - 2] ?? `${name}, ${before} → ${after}`})`;
    return { role: "measure", label, amount: amountOf(plan), adds: quantity.bottom.length === 0 || at > 4 };
  };
  return {
    columns: columns.map(column),
    filters: [...whole.shape.filters, ...(whole.shape.period ? [{ test: "other" } as const] : [])],
    period: null,
    cut: null,
    grouped: true,
    totals: rows.flatMap(([, member], at) => (member === OVERALL ? at : [])),
    change: { measure: shownName(measure), before: compared(periods.before), after: compared(periods.after) },
  };
}

/** `by channel, Web (from 240 to 0) stands out`. */
export function standOutText(plan: ChangePlan, { rows }: ResultSet, w: Writer): string {
  const { dimension, drivers } = partsOf(rows);
  const say = w.from(CHANGE_PHRASES);
  const moves = drivers.map((driver) => {
    const { from, to } = endsOf(w, driver, plan.measure.format, amountOf(plan) === "count");
    return `${w.label(driver.member, LONGEST_MEMBER)} (${w.say.fromTo(from, to)})`;
  });
  return moves.length > 0 ? say.standOut(w.say.name(dimension), w.list(moves), moves.length) : say.noSmallerGroup;
}

/** Null where the change is broad, and there are no steps to draw. */
export function waterfallOf(evidence: Evidence, w: Writer): ChartSpec | null {
  const { drivers, overall } = partsOf(evidence.result.rows);
  if (drivers.length === 0 || !evidence.shape.change) return null;
  const { measure, before, after } = headingOf(w, tableOf(evidence));
  const y = ["before", "after", ...(overall ? ["contribution"] : [])];
  const caption = shorten(capitalised(`${measure}, ${w.say.between(before, after)}`), 200);
  return { type: "waterfall", x: "member", y, caption };
}

function namesOf(fields: readonly Dimension[], most = MOST_NAMED): string {
  const names = fields.map(shownName);
  return listOf(names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names);
}

/** How the comparison was defined. */
export function readingOf(
  { whole, periods, date, target, leftOut }: ChangePlan,
  { splits, tooFine }: Tallies,
): Account {
  const zone = date.type === "timestamp" ? ` in ${target.calendar.timeZone}` : "";
  const examined = splits.map(({ dimension }) => dimension.dimension);
  const compared = `Before is ${periodInFull(periods.before)} and after is ${periodInFull(periods.after)}, going by ${shownName(date.dimension)}${zone}.`;
  const caution = "This shows where the change happened, not what caused it.";
  const reading = [
    ...whole.reading,
    compared,
    `Looked across ${namesOf(examined, Infinity)}. ${caution}`,
    ...(tooFine.length > 0
      ? [`Left out, with over ${MOST_MEMBERS} values: ${namesOf(tooFine.map(({ dimension }) => dimension))}.`]
      : []),
    ...(leftOut.length > 0 ? [`Left out, to keep the query small: ${namesOf(leftOut)}.`] : []),
  ];
  return { reading, gist: [...whole.gist, inGist(compared), inGist(caution)] };
}

/** What a reader should know before acting on it. */
export function notesOf(plan: ChangePlan, tallies: Tallies, leads: readonly Lead[], w: Writer): string[] {
  const { whole, periods, quantity, measure } = plan;
  const say = w.from(CHANGE_PHRASES);
  const isRatio = quantity.bottom.length > 0;
  const [earlier, later] = [daysIn(periods.before), daysIn(periods.after)];
  const rivals = leads
    .slice(1, 1 + MOST_RIVALS)
    .map((lead) => driverRows(tallies.whole, lead, isRatio, measure.format));
  const strength = strengthOfChange(tallies.whole, isRatio);
  const isNoise = leads.length === 0 && strength > 0 && strength < BEYOND_CHANCE;
  const [then, now] = [tallies.dates.before, tallies.dates.after].map((date) => date && w.period(wallClock(date)));
  const growsWithDays = !isRatio && quantity.top.some(({ aggregate }) => !aggregate.balance);
  const cautions = [
    then && now && say.balances(then, now),
    ...rivals.map((rows) => say.rival(standOutText(plan, rows, w))),
    periods.likeForLike && say.likeForLike,
    growsWithDays &&
      earlier !== later &&
      say.days(periodText(periods.before, w), earlier, periodText(periods.after, w), later),
    isNoise && say.chance,
  ];
  return [
    ...cautions.flatMap((caution) => (caution ? w.paragraph(caution) : [])),
    ...whole.corrections.map(({ from, to }) => `I read “${from}” as ${to}.`),
    ...whole.notes,
  ];
}
