import { type Account, accountOf, inGist } from "../../core/account.ts";
import { fiscalYearInWords } from "../../core/fiscal-year.ts";
import { listOf, shorten } from "../../core/text.ts";
import type { Span } from "../../core/wall-time.ts";
import { shownName } from "../model/dbt-rules.ts";
import { AGGREGATES, alwaysInWords, fieldInWords, formulaInWords } from "../model/definitions.ts";
import { METRIC_TIME } from "../model/metric-time.ts";
import { toOneRoutes } from "../model/routes.ts";
import { type Calendar, isMidnight, type WallTime } from "../spec/periods.ts";
import { isFigure, spaced } from "./columns.ts";
import { spanOf } from "./conditions.ts";
import { tablesIn } from "./contents.ts";
import { grainOf } from "./earlier.ts";
import type { Attribute, Column, Condition, Derivation, Figure, Membership, Plan, Test } from "./plan.ts";
import type { Planning } from "./planning.ts";

const MOST_VALUES_SHOWN = 8;
const OPERATORS = { "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least" };
const MATCHES = {
  anywhere: ["contains", "does not contain"],
  start: ["starts with", "does not start with"],
  end: ["ends with", "does not end with"],
};

/** How the query was defined, in plain words: one sentence for each measure, grouping and filter. */
export function readingOf(plan: Plan, { model, calendar, usedFields }: Planning): Account {
  const { groups, filter, scans, filled } = plan.aggregation;
  const measures = [...usedFields].filter((field) => field.kind !== "dimension");
  const computed = plan.columns.filter(isFigure).flatMap((figure) => {
    const derivation = plan.derivations.get(figure);
    if (derivation) return `${figure.name}: ${derived(figure, derivation, plan)}`;
    return model.fields.has(figure.of) ? [] : `${figure.name}: ${formulaInWords(figure.of)}`;
  });
  const read = tablesIn(plan);
  const standing = [...model.tables.values()].flatMap((table) =>
    read.some((each) => toOneRoutes(model, each, table).length > 0) ? (alwaysInWords(table) ?? []) : [],
  );
  const hasTimes = [...usedFields].some((field) => field.kind === "dimension" && field.type === "timestamp");
  const dates = scans.flatMap(({ time }) => (time && model.fields.has(time.name) ? shownName(time) : []));
  const lines = [
    ...measures.map((measure) => `${shownName(measure)}: ${fieldInWords(measure)}`),
    ...measures.flatMap(({ dbt }) => (dbt?.place ? `Defined in dbt as the ${dbt.place}` : [])),
    ...computed,
    ...(groups.length > 0 ? [`Grouped by ${names(groups)}`] : []),
    ...filter.conditions.map((condition) => inGist(`Only where ${described(condition)}`)),
    ...filter.memberships.map(membership).map(inGist),
    ...plan.having.map((condition) => inGist(`Only groups where ${described(condition)}`)),
    ...(usedFields.has(METRIC_TIME) && dates.length > 0 ? [`Going by ${listOf([...new Set(dates)])}`] : []),
    ...(filled && scans.some(({ balance, dbt }) => !balance && !dbt)
      ? ["A period with no rows has sums and counts of zero"]
      : []),
    ...standing,
    ...calendarLines(groups, calendar).map(inGist),
    ...(hasTimes ? [`Times are in ${calendar.timeZone}`] : []),
  ];
  return accountOf(lines, (line) => `${line.replace(/\s+/g, " ").replace(/\.$/, "")}.`);
}

/** Where there are two kinds of year, the reader is told which the groups are. */
function calendarLines(groups: readonly Attribute[], { now, fiscalYear }: Calendar): string[] {
  if (!fiscalYear) return [];
  const isLong = ({ grain, part, fiscal }: Attribute) => !fiscal && /^(?:quarter|year)$/.test(grain ?? part ?? "");
  return [
    ...(groups.some(({ fiscal }) => fiscal) ? [`By the fiscal calendar, ${fiscalYearInWords(now, fiscalYear)}`] : []),
    ...groups
      .filter((group) => fiscalYear.firstMonth > 1 && isLong(group))
      .map(({ grain, part }) => `These are calendar ${grain ?? part}s, not fiscal ones`),
  ];
}

function nameOf(column: Column): string {
  if (isFigure(column)) return column.name;
  const unit = column.grain ?? column.part;
  if (column.dimension === METRIC_TIME) return unit ? `${column.fiscal ? "fiscal " : ""}${spaced(unit)}` : "the date";
  const name = shownName(column.dimension);
  return unit ? `${column.fiscal ? "fiscal " : ""}${spaced(unit)} of ${name}` : name;
}

const names = (attributes: readonly Attribute[]) => listOf(attributes.map(nameOf));
const within = (partition: readonly Attribute[]) => (partition.length > 0 ? ` within each ${names(partition)}` : "");

function derived({ of }: Figure, derivation: Derivation, { aggregation, derivations }: Plan): string {
  switch (derivation.kind) {
    case "share": {
      const { groups, filter } = derivation.total;
      const isWider = filter.memberships.length < aggregation.filter.memberships.length;
      return `share of the total ${of}${within(groups)}${isWider ? ", including what is not in the top" : ""}`;
    }
    case "rank":
      return `rank by ${of}, highest first${within(derivation.partition)}`;
    case "earlier": {
      const { shift, earlier, dimension, asChange } = derivation;
      const [shown] =
        [...derivations].find(
          ([figure, other]) =>
            figure.of === of &&
            other.kind === "earlier" &&
            !other.asChange &&
            other.dimension === dimension &&
            other.shift.unit === shift.unit &&
            other.shift.count === shift.count,
        ) ?? [];
      if (asChange && shown) return `against ${shown.name}`;
      const span = spanOf(earlier.filter.conditions, dimension);
      const date = dimension === METRIC_TIME ? "date" : dimension.name;
      const dates = span.from || span.to ? ` (${date} ${spanText(span)})` : ` by ${date}`;
      const distance = `${shift.count} ${shift.unit}${shift.count === 1 ? "" : "s"}`;
      return `${asChange ? "change against " : ""}${of} ${distance} earlier${dates}`;
    }
    case "window": {
      const { size, axis, partition, emptyIsZero } = derivation;
      const reach = size ? `over ${size} ${grainOf(axis)}s ending with each row's` : `so far, by ${nameOf(axis)}`;
      const empties =
        derivation.function === "sum" ? "" : `; empty periods ${emptyIsZero ? "count as zero" : "are skipped"}`;
      return `${AGGREGATES[derivation.function]} of ${of} ${reach}${within(partition)}${empties}`;
    }
  }
}

function membership({ kind, keys, population }: Membership): string {
  if (kind === "top")
    return `Only the top ${population.limit} of ${names(keys.slice(0, 1))} by ${population.order[0]?.column.name}${within(population.limitWithin ? [population.limitWithin] : [])}`;
  const { conditions, memberships } = population.aggregation.filter;
  const parts = [
    ...[...conditions, ...population.having].map((condition) => described(condition, true)),
    ...memberships.map((inner) => membership(inner).replace(/^Only/, "it is in")),
  ];
  return `${kind === "include" ? "Only" : "Leaving out"} each ${names(keys)} for which ${listOf(parts)}`;
}

function described(condition: Condition<Column>, nested = false): string {
  if (condition.kind === "check") return `${nameOf(condition.subject)} ${testText(condition.test, condition.negated)}`;
  const text = condition.parts.map((part) => described(part, true)).join(` ${condition.kind} `);
  return nested ? `(${text})` : text;
}

function testText(test: Test, negated: boolean): string {
  const is = negated ? "is not" : "is";
  switch (test.kind) {
    case "null":
      return `${is} empty`;
    case "one-of":
      return `${is} ${some(test.values.map((value) => shorten(String(value), 80)))}`;
    case "compare":
      return `${OPERATORS[test.operator]} ${shorten(String(test.value), 80)}`;
    case "match":
      return `${MATCHES[test.position][Number(negated)]} "${shorten(test.text, 80)}"`;
    case "within":
      return `${is} ${some(test.spans.map(spanText))}`;
  }
}

function some(items: readonly string[]): string {
  const more = items.length - MOST_VALUES_SHOWN;
  return listOf(more > 1 ? [...items.slice(0, MOST_VALUES_SHOWN), `${more} others`] : items, "or");
}

function spanText({ from, to }: Span): string {
  const wholeDays = [from, to].every((time) => !time || isMidnight(time));
  const show = (time: WallTime) => time.toFormat(wholeDays ? "d LLL yyyy" : "d LLL yyyy HH:mm:ss");
  const first = from && show(from);
  const last = to && show(to.minus({ second: 1 }));
  if (first && last) return first === last ? `on ${first}` : `from ${first} to ${last}`;
  return first ? `on or after ${first}` : `on or before ${last}`;
}
