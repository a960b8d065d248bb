import { Duration } from "luxon";
import { listOf } from "../../core/text.ts";
import { isCount, leavesOf } from "../model/formula.ts";
import { lengthInWords } from "../model/lengths.ts";
import { startOf, type WallTime } from "../spec/periods.ts";
import { isFigure } from "./columns.ts";
import { unreviewedScope } from "./cautions.ts";
import { attributesIn, spanOf } from "./conditions.ts";
import { isManySide, plansIn, tablesIn } from "./contents.ts";
import { dbtNotes } from "./dbt-notes.ts";
import { grainAsked } from "./dbt-timing.ts";
import { grainOf } from "./earlier.ts";
import type { Attribute, Condition, Derivation, Figure, Plan, Scan } from "./plan.ts";
import type { Planning } from "./planning.ts";
import { policiesOn } from "./policies.ts";
import { daysAsked, hasPeriod, otherDatesOf } from "./timing.ts";

/** Months and years differ in length by less than this. */
const LONGER = 1.1;

const namesOf = (items: readonly { readonly name: string }[]) => listOf([...new Set(items.map(({ name }) => name))]);

/** What a reader should know before trusting the figures. */
export function notesOf(plan: Plan, planning: Planning): string[] {
  const { model, rights, usedFields } = planning;
  const drafts = [...usedFields].filter((field) => field.kind !== "dimension" && field.draft);
  const policed = rights.admin ? [] : tablesIn(plan).flatMap((table) => policiesOn(model, table));
  const masked = plan.columns.filter((column) => column.masked);
  const when = (items: readonly { readonly name: string }[], note: (names: string) => string) =>
    items.length > 0 ? [note(namesOf(items))] : [];
  const notes = [
    ...plan.aggregation.scans.flatMap((scan) => manySideNotes(plan, scan)),
    ...plan.aggregation.groups.flatMap((group) => partPeriodNotes(plan, group, planning)),
    ...plan.aggregation.scans.flatMap((scan) => [...conversionNotes(plan, scan, planning)]),
    ...dbtNotes(plan.aggregation, planning),
    ...[...plan.derivations].flatMap(([figure, derivation]) => comparisonNotes(plan, figure, derivation, planning)),
    ...(planning.addsPeriods ? [] : [...latestDateNotes(plan), ...allTimeNotes(plan), ...shortLookNotes(plan)]),
    ...plansIn(plan).flatMap(emptyGroupNotes),
    ...when(
      drafts,
      (names) => `Not yet reviewed: the definition of ${names} is a draft.${unreviewedScope(plan, planning)}`,
    ),
    ...when(
      policed.map(({ dimension }) => dimension),
      (names) => `Rows are restricted by ${names} to those that you may see.`,
    ),
    ...when(masked, (names) => `Masked for you: ${names}.`),
  ];
  return [...new Set(notes)];
}

function manySideNotes({ aggregation }: Plan, { root, relations, aggregates }: Scan): string[] {
  if (aggregates.length === 0) return [];
  const onManySide = (attributes: readonly Attribute[]) =>
    attributes.map(({ dimension }) => dimension).filter(({ table }) => isManySide(relations.get(table)));
  const [grouped, filtered] = [onManySide(aggregation.groups), onManySide(attributesIn(aggregation.filter))];
  const [row, measures] = [`row of ${root.table.name}`, namesOf(aggregates)];
  if (grouped.length > 0) {
    return [
      `The groups overlap: a ${row} counts once in each ${namesOf(grouped)} that it has, so the groups' ${measures} can add up to more than the total.`,
    ];
  }
  if (filtered.length === 0) return [];
  return [
    `For ${measures}, a ${row} counts once and in full if any ${namesOf(filtered)} that it has passes the filter.`,
  ];
}

/** A short first or last period looks like a rise or a fall. */
function partPeriodNotes(
  { aggregation }: Plan,
  { dimension, grain, fiscal }: Attribute,
  { calendar }: Planning,
): string[] {
  if (!grain || aggregation.scans.every(({ balance }) => balance && balance.takes !== "average")) return [];
  const { from, to } = spanOf(aggregation.filter.conditions, dimension);
  const cuts = (bound: WallTime | null) => bound && !startOf(bound, grain, calendar.weekStart, fiscal).equals(bound);
  const ends = [...(cuts(from) ? ["first"] : []), ...(cuts(to) ? ["last"] : [])];
  return ends.length > 0
    ? [`The date filter covers only part of the ${listOf(ends)} ${fiscal ? "fiscal " : ""}${grain}.`]
    : [];
}

/** "MRR where Start Date is in March" is easily taken for March's MRR. */
function latestDateNotes({ aggregation }: Plan): string[] {
  return aggregation.scans.flatMap((scan) => {
    const dates = otherDatesOf(scan, [...aggregation.groups, ...attributesIn(aggregation.filter)]);
    if (!scan.balance || scan.dbt || dates.length === 0 || hasPeriod(scan, aggregation)) return [];
    return `${namesOf(scan.aggregates)} is taken at the latest date, whatever the ${namesOf(dates)}.`;
  });
}

function allTimeNotes({ columns, aggregation }: Plan): string[] {
  if (aggregation.scans.some((scan) => scan.dbt ?? hasPeriod(scan, aggregation))) return [];
  return columns.filter(isFigure).flatMap(({ name, formula }) => {
    const leaves = leavesOf(formula);
    const [flows, balances] = [leaves.filter(({ balance }) => !balance), leaves.filter(({ balance }) => balance)];
    return flows.length > 0 && balances.length > 0
      ? `With no period, ${name} sets ${namesOf(flows)} of all time against ${namesOf(balances)} at the latest date.`
      : [];
  });
}

/** A balance less that of a month before is still one month's change, and is easily taken for the quarter's. */
function shortLookNotes({ columns, aggregation }: Plan): string[] {
  const scan = aggregation.scans.find(({ balance, dbt }) => balance && !dbt);
  if (!scan) return [];
  const { from, to } = daysAsked(scan, aggregation.filter);
  const grain = grainAsked(scan, aggregation.groups);
  const days = grain ? Duration.fromObject({ [grain]: 1 }).as("days") : from && to ? to.diff(from).as("days") : 0;
  return columns.filter(isFigure).flatMap(({ name, formula }) => {
    const closing = leavesOf(formula).filter(({ balance }) => balance?.takes === "closing");
    const [shift, more] = closing.flatMap(({ earlier }) => earlier);
    if (!shift || more || closing.length < 2) return [];
    return days > LONGER * Duration.fromObject({ [shift.unit]: shift.count }).as("days")
      ? `${name} looks back ${lengthInWords(shift)} from the end of the ${grain ?? "period"}, not over all of it.`
      : [];
  });
}

function conversionNotes({ aggregation }: Plan, scan: Scan, { calendar }: Planning): string[] {
  if (!scan.conversion) return [];
  const { within } = scan.conversion;
  const { to } = daysAsked(scan, aggregation.filter);
  if (to && to.plus({ [within.unit]: within.count }) <= calendar.now) return [];
  return [`${namesOf(scan.aggregates)} can still rise for the last ${lengthInWords(within)}.`];
}

const UNEVEN = "is not over, but is compared with a whole one.";
export const UNEVEN_PERIOD = `The period ${UNEVEN}`;

function comparisonNotes(
  { aggregation }: Plan,
  { formula }: Figure,
  derivation: Derivation,
  { calendar }: Planning,
): string[] {
  if (derivation.kind !== "earlier") return [];
  const { axis, dimension } = derivation;
  const { from, to } = spanOf(aggregation.filter.conditions, dimension);
  const tomorrow = calendar.now.startOf("day").plus({ day: 1 });
  const grows = leavesOf(formula).some(({ balance }) => !balance || balance.accumulation?.kind === "to-date");
  const isUnfinished = grows && (!from || from <= calendar.now) && (!to || to > tomorrow);
  const uneven = axis ? `Where the current ${grainOf(axis)} is shown, it ${UNEVEN}` : UNEVEN_PERIOD;
  return [
    ...(isUnfinished ? [uneven] : []),
    ...(aggregation.groups.some((group) => group !== axis)
      ? ["A group with rows only in the earlier period is not listed."]
      : []),
  ];
}

/** "Customers with fewer than two orders" has no row for a customer with none, which is easy to miss. */
function emptyGroupNotes({ aggregation: { groups }, having }: Plan): string[] {
  if (groups.length === 0 || having.length === 0 || !having.every(acceptsNothing)) return [];
  return [
    `A ${namesOf(groups)} with no rows at all is not counted as passing the filter. An exclude segment finds those.`,
  ];
}

function acceptsNothing(condition: Condition<Figure>): boolean {
  if (condition.kind !== "check") return condition.parts[condition.kind === "and" ? "every" : "some"](acceptsNothing);
  const { subject, test, negated } = condition;
  if (subject.type !== "number" || subject.decorator) return false;
  const counts = subject.formula.kind === "measure" && isCount(subject.formula.measure);
  if (test.kind === "null") return !counts && !negated;
  if (test.kind === "one-of") return test.values.includes(0) !== negated;
  if (test.kind !== "compare") return false;
  const bound = Number(test.value);
  return { "<": 0 < bound, "<=": 0 <= bound, ">": 0 > bound, ">=": 0 >= bound }[test.operator];
}
