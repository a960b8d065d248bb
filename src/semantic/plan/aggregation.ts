import { listOf } from "../../core/text.ts";
import { termsOf } from "../model/dbt-rules.ts";
import { columnsOf } from "../model/expression.ts";
import { leavesOf } from "../model/formula.ts";
import { isTime, METRIC_TIME } from "../model/metric-time.ts";
import type { Aggregate, DbtRules, Dimension, SemanticModel, Table } from "../model/model.ts";
import {
  dateOfRows,
  describeRoute,
  endsOfSpan,
  isOverSpans,
  namedRoutes,
  type Route,
  routesBetween,
  stepsFrom,
  timeOf,
  toOneRoutes,
} from "../model/routes.ts";
import { nameKey } from "../model/sql-name.ts";
import { isFiscalName, NO_FISCAL_YEAR } from "../spec/periods.ts";
import { reject } from "../spec/rejection.ts";
import { attributesIn } from "./conditions.ts";
import { isManySide } from "./contents.ts";
import { timedAsDbt } from "./dbt-timing.ts";
import type { Aggregation, Attribute, DbtScan, Relation, RowFilter, Scan } from "./plan.ts";
import type { Planning } from "./planning.ts";
import { isMasked, restrictionsOf } from "./policies.ts";
import { asItIs, checkPeriods, dayOf, fillsPeriods } from "./timing.ts";

/** SQLite joins at most 64 tables. */
const MOST_JOINS = 40;

/** One scan for each table that has a measure, and each way in which those treat time. With no measure, one that lists the groups. */
export function aggregationOf(
  planning: Planning,
  groups: readonly Attribute[],
  aggregates: readonly Aggregate[],
  filter: RowFilter,
): Aggregation {
  const attributes = [...groups, ...attributesIn(filter)];
  if (aggregates.length === 0 && attributes.some(({ dimension }) => dimension === METRIC_TIME))
    reject("InvalidSpec", `${METRIC_TIME.name} is each measure's own date. Add a measure, or name a table's date.`);
  const alike = new Map<string, Aggregate[]>();
  for (const aggregate of new Set(aggregates)) {
    const { table, balance, earlier, conversion, name, rules } = aggregate;
    const key = JSON.stringify([
      table.name,
      balance,
      earlier,
      conversion && name,
      currencyOf(planning, aggregate)?.name,
      rules && [rules.time?.name, rules.filters.map(({ text }) => text), rules.offsets, rules.listsEveryPeriod],
      rules && [rules.conversion && name, balance && rules.fill],
    ]);
    alike.set(key, [...(alike.get(key) ?? []), aggregate]);
  }
  if (alike.size > MOST_JOINS) reject("InvalidSpec", `The measures span over ${MOST_JOINS} tables. Ask for fewer.`);
  const untimed =
    alike.size > 0
      ? [...alike.values()].flatMap((own) => (own[0] ? scanOf(planning, own[0].table, own, attributes) : []))
      : listingRoot(planning.model, groups).map((root) => scanOf(planning, root, [], attributes));
  const scans = untimed.map((scan) => timedAsDbt(scan, groups));
  if (!planning.addsPeriods) for (const scan of scans) checkPeriods(scan, { groups, filter });
  return { groups, filter, scans, filled: !planning.keepsGaps && fillsPeriods({ groups, filter, scans }) };
}

/** A count goes with the amounts of its own table. */
function currencyOf({ currencies }: Planning, { currency, table }: Aggregate): Dimension | undefined {
  return currency ?? currencies.dimensions.find((dimension) => dimension.table === table);
}

export function aggregatesIn({ scans }: Aggregation): Aggregate[] {
  return scans.flatMap((scan) => scan.aggregates);
}

/** The table whose rows say which values go together: the nearest that reaches every group many to one. */
function listingRoot(model: SemanticModel, groups: readonly Attribute[]): Table[] {
  const tables = [...new Set(groups.map(({ dimension }) => dimension.table))];
  const distance = (root: Table) =>
    tables.reduce((steps, table) => steps + (toOneRoutes(model, root, table)[0]?.length ?? Infinity), 0);
  const own = tables.find((table) => distance(table) < Infinity);
  if (own || tables.length === 0) return own ? [own] : [];

  const below = [...model.tables.values()].filter((table) => distance(table) < Infinity);
  const fewest = Math.min(...below.map(distance));
  const nearest = below.filter((table) => distance(table) === fewest);
  if (nearest.length > 1) {
    const through = listOf(nearest.map(({ name }) => name));
    reject("Unresolvable", `These dimensions are related through both ${through}. Add a measure to say which.`);
  }
  return nearest.length === 1 ? nearest : tables.slice(0, 1);
}

/** What a scan's measures, which are alike in this, do with time and currencies. */
function timingOf(planning: Planning, measure: Aggregate | undefined) {
  const { model, currencies, calendar } = planning;
  const standIns = new Map<Dimension, Dimension>();
  if (!measure) return { time: null, standIns, balance: null, earlier: [] };
  const { name, table, balance, earlier, rules } = measure;
  const own = isOverSpans(measure) ? endsOfSpan(table).from : dateOfRows(model, table);
  const time = rules ? rules.time : own;
  const currency = currencyOf(planning, measure);
  if (time) standIns.set(METRIC_TIME, time);
  if (currency) for (const other of currencies.dimensions) standIns.set(other, currency);
  const period = balance?.accumulation && "period" in balance.accumulation ? balance.accumulation.period : "";
  if (isFiscalName(period) && !calendar.fiscalYear)
    reject("Unresolvable", `${name} needs a fiscal year. ${NO_FISCAL_YEAR}`);
  return { time, standIns, balance, earlier };
}

function conversionOf(planning: Planning, { name, conversion }: Aggregate, joined: readonly Relation[]) {
  if (!conversion) return null;
  const events = (measure: Aggregate) => scanOf(planning, measure.table, [measure], [dayOf(METRIC_TIME)]);
  const [from, to] = [events(conversion.from), events(conversion.to)];
  if (conversion.within.unit === "second" && [from, to].some(({ time }) => time?.type === "date"))
    reject("Unresolvable", `${name} is within hours or minutes, so both its events need a timestamp, not a date.`);
  const { table } = conversion.to;
  const alias = freeAlias(planning.model, table, [from.root, ...joined]);
  return { ...conversion, from, to, converted: { table, alias } };
}

function dbtScanOf(planning: Planning, { filters, conversion, offsets }: DbtRules): DbtScan {
  const everything = { conditions: [], memberships: [] };
  const lookUps = termsOf(filters)
    .filter((term) => "formula" in term)
    .map((term) => [term, aggregationOf(planning, [asItIs(term.entity)], leavesOf(term.formula), everything)] as const);
  const eventsOf = (to: Aggregate) => scanOf(planning, to.table, [to], [dayOf(METRIC_TIME)]);
  return {
    filters,
    lookUps: new Map(lookUps),
    conversion: conversion && { ...conversion, events: eventsOf(conversion.to) },
    offsets,
    dates: "one",
  };
}

/** The table's own column for a dbt entity, or its own dimension under another of its entities. */
function ownTwin(table: Table, { ownIn, original, entities }: Dimension): Dimension | undefined {
  return ownIn?.get(table) ?? (original?.table === table && entities?.length === 1 ? original : undefined);
}

/** What a stand-in gives away. A span's ends are no fields, but a masked field may read the same columns. */
function fieldsBehind({ masks }: SemanticModel, standIn: Dimension, measure: Aggregate | undefined): Dimension[] {
  const { from, until } = endsOfSpan(standIn.table);
  if (standIn !== from) return [standIn];
  const ends = until && measure && isOverSpans(measure) ? [from, until] : [from];
  const columns = ends.flatMap(({ sql }) => columnsOf(sql)).map(nameKey);
  const masked = masks.flatMap(({ field }) => (field.kind === "dimension" && field.table === from.table ? field : []));
  return [from, ...masked.filter(({ sql }) => columnsOf(sql).some((column) => columns.includes(nameKey(column))))];
}

function scanOf(planning: Planning, table: Table, aggregates: Aggregate[], attributes: readonly Attribute[]): Scan {
  const { model } = planning;
  const [measure] = aggregates;
  const subject = measure?.name ?? table.name;
  const timing = timingOf(planning, measure);
  const root: Relation = { table, alias: table.name, via: null, restrictions: restrictionsOf(planning, table, null) };
  const joined: Relation[] = [];
  const relations = new Map<Table | Dimension, Relation>([[table, root]]);

  const dbt = measure?.rules ? dbtScanOf(planning, measure.rules) : null;
  const isTimed = timing.balance ?? dbt?.conversion ?? timing.earlier[0] ?? dbt?.offsets[0];
  const needed = [
    ...attributes.map(({ dimension }) => dimension),
    ...termsOf(dbt?.filters ?? []).map((term) => ("formula" in term ? term.entity : term.dimension)),
    ...(isTimed ? [METRIC_TIME] : []),
  ];
  for (const wanted of needed) {
    const twin = ownTwin(table, wanted);
    if (twin) timing.standIns.set(wanted, twin);
    const dimension = timing.standIns.get(wanted) ?? wanted;
    if (dimension === METRIC_TIME)
      reject("Unresolvable", `${subject} has no date to go by. Give ${table.name} a \`time\` in the model.`);
    for (const field of dimension === wanted || twin ? [] : fieldsBehind(model, dimension, measure)) {
      if (isMasked(planning, field))
        reject("SecurityPolicy", `${subject} goes by ${field.name}, which is masked for this asker.`);
      planning.usedFields.add(field);
    }
    let from = root;
    for (const step of routeTo(model, table, dimension, subject)) {
      let next = joined.find(({ via }) => via?.from === from && via.step === step);
      if (!next) {
        const alias = freeAlias(model, step.table, [root, ...joined]);
        next = {
          table: step.table,
          alias,
          via: { step, from },
          restrictions: restrictionsOf(planning, step.table, step),
        };
        joined.push(next);
      }
      from = next;
    }
    relations.set(dimension.entities ? dimension : dimension.table, from);
  }
  if (joined.length > MOST_JOINS)
    reject("InvalidSpec", `${subject} would need over ${MOST_JOINS} joins. Use fewer fields.`);

  const countsRows = aggregates.some(({ agg }) => agg !== "count_distinct" && agg !== "min" && agg !== "max");
  const deduplicated = countsRows && joined.some(isManySide);
  if (deduplicated && table.key.length === 0) {
    reject(
      "Unresolvable",
      `The joins would repeat rows of ${table.name}, which has no \`key\` to count each once by. Add one to the model.`,
    );
  }
  const conversion = measure ? conversionOf(planning, measure, joined) : null;
  return { root, joined, relations, aggregates, deduplicated, ...timing, conversion, dbt };
}

function freeAlias(model: SemanticModel, table: Table, joined: readonly Relation[]): string {
  let alias = table.name;
  const isTaken = () => joined.some((each) => each.alias === alias) || (model.tables.get(alias) ?? table) !== table;
  for (let count = 2; isTaken(); count++) alias = `${table.name}_${count}`;
  return alias;
}

/** A dbt name says which joins to take. Beyond those, only one way that never multiplies a row has a plain meaning. */
function routesTo(model: SemanticModel, from: Table, dimension: Dimension): readonly Route[] {
  const { entities, table } = dimension;
  if (!entities) return routesBetween(model, from, table);
  const named = namedRoutes(model, from, dimension);
  if (named.length > 0) return named;
  const spelling = (route: Route) => route.map(({ join }) => join.entity).join();
  const isFirstItself = stepsFrom(model, from).some(({ toMany, join }) => toMany && join.entity === entities[0]);
  const routes = toOneRoutes(model, from, table);
  if (routes.flat().some(({ join }) => join.lacksPartition)) return [];
  return routes.filter(
    (route) => entities.length < 2 || (isFirstItself && spelling(route) === entities.slice(1).join()),
  );
}

function routeTo(model: SemanticModel, from: Table, dimension: Dimension, subject: string): Route {
  const [route, other] = routesTo(model, from, dimension);
  if (route && other) {
    reject(
      "Unresolvable",
      `${subject} reaches ${dimension.name} by two equally short routes: ${describeRoute(from, route)}, and ${describeRoute(from, other)}. Use a measure of a table on the route that you mean, or give each role its own entry in the model.`,
    );
  }
  if (route) return route;
  const time = isTime(dimension.type) ? timeOf(model, from) : null;
  const remedy = time
    ? `${time === METRIC_TIME ? "" : `Its own date is ${time.name}. `}Use ${METRIC_TIME.name}, which means each measure's own date.`
    : "Ask for it in a separate query, or use a segment on a dimension that the two share.";
  return reject(
    "Unresolvable",
    `${subject} cannot be grouped or filtered by ${dimension.name}: no join ties a row of ${from.name} to ${dimension.entities ? "one row" : "rows"} of ${dimension.table.name}. ${remedy}`,
  );
}
