import type { Span, WallTime } from "../../core/wall-time.ts";
import type { Shift } from "../../engines/sql-writer.ts";
import { isTime, METRIC_TIME } from "../model/metric-time.ts";
import type { Dimension } from "../model/model.ts";
import { isMidnight } from "../spec/periods.ts";
import { reject } from "../spec/rejection.ts";
import { attributesIn, checksIn, mapChecks, mapSpans, spanOf } from "./conditions.ts";
import { isManySide } from "./contents.ts";
import type { Aggregation, Attribute, Condition, RowFilter, Scan } from "./plan.ts";

/** The day on which a date or a timestamp falls. */
export function dayOf(dimension: Dimension): Attribute {
  const { name } = dimension;
  return { kind: "attribute", name, dimension, grain: "day", part: null, type: "date", format: null, masked: false };
}

/** A dimension's own values, for the planner's use. */
export const asItIs = (dimension: Dimension): Attribute => ({ ...dayOf(dimension), grain: null, type: dimension.type });

export function during(date: Attribute, spans: readonly Span[]): Condition<Attribute> {
  return { kind: "check", subject: date, test: { kind: "within", spans }, negated: false };
}

export const ownDimension = ({ standIns }: Scan, dimension: Dimension) => standIns.get(dimension) ?? dimension;

/** Whether an attribute is of the date that puts the scan's rows in periods. */
export function isOnTime(scan: Scan, { dimension, masked }: Attribute): boolean {
  return !masked && ownDimension(scan, dimension) === scan.time;
}

/** Where the groups name a date one way and the filter another, as Metric Time and as itself, the groups' name stands. */
export function underOneDate(aggregation: Aggregation): Aggregation {
  const { groups, filter, scans } = aggregation;
  const isOwnDate = (attribute: Attribute) => scans.every((scan) => isOnTime(scan, attribute));
  const shown = groups.filter(isOwnDate).map(({ dimension }) => dimension);
  const [dimension] = shown;
  if (!dimension) return aggregation;
  const conditions = filter.conditions.map((condition) =>
    mapChecks(condition, (check) =>
      isOwnDate(check.subject) && !shown.includes(check.subject.dimension)
        ? { ...check, subject: { ...check.subject, dimension } }
        : check,
    ),
  );
  return { ...aggregation, filter: { ...filter, conditions } };
}

export const periodsOf = (scan: Scan, groups: readonly Attribute[]) => groups.filter((group) => isOnTime(scan, group));

/** `mixed` are the alternatives between a date and something else. */
export function splitByTime(scan: Scan, conditions: readonly Condition<Attribute>[]) {
  const kindOf = (condition: Condition<Attribute>) => {
    const timed = checksIn([condition]).map(({ subject }) => isOnTime(scan, subject));
    return timed.includes(true) ? (timed.includes(false) ? "mixed" : "onTime") : "others";
  };
  const of = (kind: ReturnType<typeof kindOf>) => conditions.filter((condition) => kindOf(condition) === kind);
  return { onTime: of("onTime"), mixed: of("mixed"), others: of("others") };
}

export function hasPeriod(scan: Scan, { groups, filter }: Pick<Aggregation, "groups" | "filter">): boolean {
  return [...groups, ...checksIn(filter.conditions).map(({ subject }) => subject)].some((each) => isOnTime(scan, each));
}

/** A bound on a day that the earlier month lacks falls at that month's end: 1–30 March meets all of February. */
export function moveBack(time: WallTime, { unit, count }: Shift): WallTime {
  const moved = time.minus({ [unit]: count });
  return unit === "month" && moved.day !== time.day ? moved.startOf("day").plus({ day: 1 }) : moved;
}

/**
 * The conditions as one scan applies them: to its own dimensions, and to the dates that its earlier rows bear.
 * `inWholeDays` takes in every day that a period touches.
 */
export function conditionsFor(
  scan: Scan,
  conditions: readonly Condition<Attribute>[],
  inWholeDays = scan.balance !== null,
): readonly Condition<Attribute>[] {
  const own = conditions.map((condition) =>
    mapChecks(condition, (check) => {
      const dimension = ownDimension(scan, check.subject.dimension);
      return { ...check, subject: { ...check.subject, dimension } };
    }),
  );
  if (!scan.time) return own;
  const bound = (time: WallTime | null, isEnd: boolean) => {
    const moved = time && scan.earlier.reduceRight(moveBack, time);
    return moved && inWholeDays && !isMidnight(moved) ? moved.startOf("day").plus({ day: Number(isEnd) }) : moved;
  };
  const filter = { conditions: own, memberships: [] };
  return mapSpans(filter, scan.time, ({ from, to }) => ({ from: bound(from, false), to: bound(to, true) })).conditions;
}

/** The days outside which no row of the scan passes the filter. */
export function daysAsked(scan: Scan, { conditions }: RowFilter): Span {
  return scan.time ? spanOf(conditionsFor(scan, conditions, true), scan.time) : { from: null, to: null };
}

/** Rejects the ways of picking periods that mean nothing for a balance, or for a measure of an earlier period. */
export function checkPeriods(scan: Scan, aggregation: Pick<Aggregation, "groups" | "filter">): void {
  const { groups, filter } = aggregation;
  const name = scan.aggregates[0]?.name;
  if (!scan.balance && scan.earlier.length === 0) return;
  const attributes = [...groups, ...attributesIn(filter)];
  const periods = periodsOf(scan, groups);
  const byHour = attributes.filter((each) => isOnTime(scan, each) && (each.grain ?? each.part) === "hour");
  const [tooFine] = [...byHour, ...periods.filter(({ type }) => type === "timestamp")];
  if (tooFine)
    reject("InvalidSpec", `${name} goes by whole days. Truncate ${tooFine.dimension.name} to day or longer.`);

  const picked = periodsOf(
    scan,
    filter.memberships.flatMap(({ keys }) => keys),
  ).find((key) => !groups.includes(key));
  if (picked) reject("InvalidSpec", `For ${name}, top_n or a segment can pick ${picked.name} only as it is projected.`);

  const { from, to } = daysAsked(scan, filter);
  if (scan.earlier.length > 0 && periods.length === 0 && !(from && to)) {
    reject(
      "InvalidSpec",
      `An earlier ${name} needs a period: project ${METRIC_TIME.name} with truncate, or filter it with in_period or between.`,
    );
  }
  if (!scan.balance) return;
  if (splitByTime(scan, filter.conditions).mixed.length > 0)
    reject("InvalidSpec", `${name} is taken at a date, so one "or" cannot mix its dates with other dimensions.`);
  const foreign = otherDatesOf(scan, attributes).find(({ table }) => isManySide(scan.relations.get(table)));
  if (foreign) {
    reject("Unresolvable", `${name} is taken at a date, and ${foreign.name} is not its own. Use ${METRIC_TIME.name}.`);
  }
}

export function otherDatesOf(scan: Scan, attributes: readonly Attribute[]): Dimension[] {
  return attributes
    .filter((each) => !isOnTime(scan, each))
    .map(({ dimension }) => dimension)
    .filter(({ type }) => isTime(type));
}

/** A dbt metric lists them only where it is joined to the time spine. */
export const listsEmptyPeriods = ({ aggregates: [measure] }: Scan) => measure?.rules?.listsEveryPeriod ?? true;

/** Whether periods with no rows get one. They cannot where more than the calendar decides which periods are shown. */
export function fillsPeriods({ groups, filter, scans }: Omit<Aggregation, "filled">): boolean {
  const keys = filter.memberships.flatMap((membership) => membership.keys);
  const isPlain = (scan: Scan) =>
    periodsOf(scan, groups).every(({ dimension }) => dimension === METRIC_TIME) &&
    periodsOf(scan, keys).length + splitByTime(scan, filter.conditions).mixed.length === 0;
  return (
    groups.some(({ dimension }) => dimension === METRIC_TIME) && scans.every(isPlain) && scans.some(listsEmptyPeriods)
  );
}
