import { listOf } from "../../core/text.ts";
import type { Aggregate, SemanticModel, Table } from "../model/model.ts";
import { describeRoute, type Route, routesBetween, timeOf, toOneRoutes } from "../model/routes.ts";
import { reject } from "../spec/rejection.ts";
import { attributesIn } from "./conditions.ts";
import type { Aggregation, Attribute, Derivation, Plan, Relation, RowFilter, Scan } from "./plan.ts";
import type { Planning } from "./planning.ts";
import { restrictionsOf } from "./policies.ts";

/** SQLite joins at most 64 tables. */
const MOST_JOINS = 40;

/** One scan for each table that has a measure. With no measure, one scan that lists the groups. */
export function aggregationOf(
  planning: Planning,
  groups: readonly Attribute[],
  aggregates: readonly Aggregate[],
  filter: RowFilter,
): Aggregation {
  const measured = [...new Set(aggregates.map(({ table }) => table))];
  if (measured.length > MOST_JOINS)
    reject("InvalidSpec", `The measures span over ${MOST_JOINS} tables. Ask for fewer.`);
  const roots = measured.length > 0 ? measured : listingRoot(planning.model, groups);
  const attributes = [...groups, ...attributesIn(filter)];
  const scans = roots.map((root) => {
    const own = [...new Set(aggregates)].filter(({ table }) => table === root);
    return scanOf(planning, root, own, attributes);
  });
  return { groups, filter, scans };
}

export function aggregatesIn({ scans }: Aggregation): Aggregate[] {
  return scans.flatMap((scan) => scan.aggregates);
}

/** Whether one row of the scan's root can meet several rows of this relation. */
export function isManySide(relation: Relation | undefined): boolean {
  return relation?.via ? relation.via.step.toMany || isManySide(relation.via.from) : false;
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

function scanOf(planning: Planning, table: Table, aggregates: Aggregate[], attributes: readonly Attribute[]): Scan {
  const { model } = planning;
  const subject = aggregates[0]?.name ?? table.name;
  const root: Relation = { table, alias: table.name, via: null, restrictions: restrictionsOf(planning, table, null) };
  const joined: Relation[] = [];
  const relations = new Map([[table, root]]);

  for (const attribute of attributes) {
    let from = root;
    for (const step of routeTo(model, table, attribute, subject)) {
      let next = joined.find(({ via }) => via?.from === from && via.step === step);
      if (!next) {
        const alias = freeAlias(model, step.table, joined);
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
    relations.set(attribute.dimension.table, from);
  }
  if (joined.length > MOST_JOINS)
    reject("InvalidSpec", `${subject} would need over ${MOST_JOINS} joins. Use fewer fields.`);

  const countsRows = aggregates.some(({ agg }) => agg === "count" || agg === "sum" || agg === "avg");
  const deduplicated = countsRows && joined.some(isManySide);
  if (deduplicated && table.key.length === 0) {
    reject(
      "Unresolvable",
      `The joins would repeat rows of ${table.name}, which has no \`key\` to count each once by. Add one to the model.`,
    );
  }
  return { root, joined, relations, aggregates, deduplicated };
}

function freeAlias(model: SemanticModel, table: Table, joined: readonly Relation[]): string {
  let alias = table.name;
  const isTaken = () => joined.some((each) => each.alias === alias) || (model.tables.get(alias) ?? table) !== table;
  for (let count = 2; isTaken(); count++) alias = `${table.name}_${count}`;
  return alias;
}

function routeTo(model: SemanticModel, from: Table, { dimension }: Attribute, subject: string): Route {
  const [route, other] = routesBetween(model, from, dimension.table);
  if (route && other) {
    reject(
      "Unresolvable",
      `${subject} reaches ${dimension.name} by two equally short routes: ${describeRoute(from, route)}, and ${describeRoute(from, other)}. Use a measure of a table on the route that you mean, or give each role its own entry in the model.`,
    );
  }
  if (route) return route;
  const time = dimension.type === "date" || dimension.type === "timestamp" ? timeOf(model, from) : null;
  const remedy = time
    ? `Its own date is ${time.name}: ask for it in a separate query.`
    : "Ask for it in a separate query, or use a segment on a dimension that the two share.";
  return reject(
    "Unresolvable",
    `${subject} cannot be grouped or filtered by ${dimension.name}: no join ties a row of ${from.name} to rows of ${dimension.table.name}. ${remedy}`,
  );
}

function aggregationsOf(derivation: Derivation): Aggregation[] {
  switch (derivation.kind) {
    case "share":
      return [derivation.total];
    case "earlier":
      return [derivation.earlier];
    case "window":
      return derivation.extended ? [derivation.extended] : [];
    case "rank":
      return [];
  }
}

/** A plan, and the plans of its segments and rankings at any depth. */
export function plansIn(plan: Plan): Plan[] {
  const inner = plan.aggregation.filter.memberships.flatMap(({ population }) => plansIn(population));
  return [...new Set([plan, ...inner])];
}

/** Every table in a FROM clause that the spec asked for. */
export function tablesIn(plan: Plan): Table[] {
  const scans = plansIn(plan)
    .flatMap(({ aggregation, derivations }) => [aggregation, ...[...derivations.values()].flatMap(aggregationsOf)])
    .flatMap((aggregation) => aggregation.scans);
  return [...new Set(scans.flatMap(({ root, joined }) => [root, ...joined]).map(({ table }) => table))];
}
