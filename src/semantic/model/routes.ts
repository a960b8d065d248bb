import { memoise } from "../../core/memoise.ts";
import { impliedDimension, METRIC_TIME } from "./metric-time.ts";
import type { Aggregate, Dimension, Join, SemanticModel, Table } from "./model.ts";
import { nameKey } from "./sql-name.ts";

export interface Step {
  readonly join: Join;
  /** True where the step goes against the join, from one row to many. */
  readonly toMany: boolean;
  readonly table: Table;
}

export type Route = readonly Step[];

export type Joined = Pick<SemanticModel, "tables" | "joins">;

/** The steps that lead away from a table. */
export function stepsFrom(model: Joined, table: Table): readonly Step[] {
  return stepIndex(model).get(table) ?? [];
}

const stepIndex = memoise((model: Joined) => {
  const index = new Map([...model.tables.values()].map((table): [Table, Step[]] => [table, []]));
  for (const join of model.joins) {
    index.get(join.from)?.push({ join, toMany: false, table: join.to });
    index.get(join.to)?.push({ join, toMany: true, table: join.from });
  }
  return index;
});

function fansOut(route: Route): boolean {
  return route.some((step) => step.toMany);
}

/**
 * The best routes between two tables: none, one, or two of several that are equally good.
 *
 * A route that is many to one throughout beats any other. Next come those that never go up to a shared table and down
 * again, then the shortest. Such a turn may enter a bridge or a detail table, but not a table of other events: a
 * customer's tickets have nothing to do with the dates of that customer's orders.
 */
export function routesBetween(model: SemanticModel, from: Table, to: Table): readonly Route[] {
  return routeIndex(model)(from).get(to) ?? [];
}

/** As `routesBetween`, but only those that never multiply a row. */
export function toOneRoutes(model: SemanticModel, from: Table, to: Table): readonly Route[] {
  return toOneIndex(model)(from).get(to) ?? [];
}

/** The routes that a dimension's dbt name spells out, with a join for each entity in it. */
export function namedRoutes(model: Joined, from: Table, { entities = [], table, ownIn }: Dimension): Route[] {
  if (ownIn?.has(from) || (from === table && entities.length === 1)) return [[]];
  let routes: Route[] = [[]];
  for (const entity of entities) {
    routes = routes.flatMap((route) =>
      stepsFrom(model, route.at(-1)?.table ?? from)
        .filter((step) => !step.toMany && step.join.entity === entity)
        .map((step) => [...route, step]),
    );
  }
  return routes.filter((route) => route.at(-1)?.table === table);
}

/** The two ends of a table's `span`, as dimensions that no spec can name. */
export const endsOfSpan = memoise((table: Table) => {
  const end = (key: "from" | "until") =>
    table.span && impliedDimension(`span.${key} of ${table.name}`, table, table.span[key].sql, table.span[key].type);
  return { from: end("from"), until: end("until") };
});

/** The date that puts each row in a period: `timeOf`, which for a span with no `time` is the day that it starts. */
export function dateOfRows(model: SemanticModel, table: Table): Dimension | null {
  const time = timeOf(model, table);
  return time === METRIC_TIME ? endsOfSpan(table).from : time;
}

/** Whether it is taken of the rows that are live on a date, by their `span`. */
export const isOverSpans = ({ table, balance }: Aggregate) => !!table.span && !!balance && !balance.accumulation;

/** The dimension by which a spec chooses a measure's periods. No column of a span holds the dates of its balances. */
export function timeOfAggregate(model: SemanticModel, measure: Aggregate): Dimension | null {
  if (measure.rules) return measure.rules.time;
  return isOverSpans(measure) ? METRIC_TIME : timeOf(model, measure.table);
}

/**
 * A table's own `time`, or else that of the one nearest table that it joins to, many to one. A span with no `time`
 * goes by Metric Time.
 */
export function timeOf(model: SemanticModel, table: Table): Dimension | null {
  if (table.span && table.time === null) return METRIC_TIME;
  const own = table.time === null ? undefined : model.fields.get(table.time);
  if (own?.kind === "dimension") return own;
  const dated = [...toOneIndex(model)(table)].flatMap(([{ time }, routes]) =>
    routes.flatMap((route) => (time === null ? [] : { time, steps: route.length })),
  );
  const fewest = Math.min(...dated.map(({ steps }) => steps));
  const [nearest, tied] = dated.filter(({ steps }) => steps === fewest);
  const field = nearest && !tied ? model.fields.get(nearest.time) : undefined;
  return field?.kind === "dimension" ? field : null;
}

/** `orders → customers (customer_id) ← tickets (customer_id)`: each arrow points to the one side. */
export function describeRoute(from: Table, route: Route): string {
  const steps = route.map(
    ({ join, toMany, table }) =>
      `${toMany ? "←" : "→"} ${table.name} (${join.columns.map((pair) => pair.from.text).join(", ")})`,
  );
  return [from.name, ...steps].join(" ");
}

const routeIndex = memoise((model: SemanticModel) => memoise((from: Table) => explore(model, from, true)));
/** Apart, since these reach a few tables where the others reach them all. */
const toOneIndex = memoise((model: SemanticModel) => memoise((from: Table) => explore(model, from, false)));

const isTurn = (before: Step | undefined, step: Step) => step.toMany && before?.toMany === false;

function costOf(route: Route): number {
  const turns = route.filter((step, at) => isTurn(route[at - 1], step)).length;
  return turns * 1e6 + (fansOut(route) ? 1e3 : 0) + route.length;
}

function holdsEvents(model: SemanticModel, table: Table): boolean {
  const joins = stepsFrom(model, table).filter((step) => !step.toMany);
  const joined = joins.flatMap(({ join }) => join.columns.map((pair) => nameKey(pair.from)));
  const isBridge = table.key.length > 1 && table.key.every((column) => joined.includes(nameKey(column)));
  return (table.time !== null || table.span !== null) && !isBridge;
}

/** Keeps a route if it is as good as the best so far, up to two: enough to show that there is a tie. */
function keep<Key>(best: Map<Key, Route[]>, key: Key, route: Route): boolean {
  const [first, second] = best.get(key) ?? [];
  const gain = first ? costOf(first) - costOf(route) : 1;
  if (gain < 0 || (gain === 0 && second)) return false;
  best.set(key, first && gain === 0 ? [first, route] : [route]);
  return true;
}

function explore(model: SemanticModel, from: Table, mayFanOut: boolean): ReadonlyMap<Table, Route[]> {
  const byTable = new Map<Table, Route[]>([[from, [[]]]]);
  const byArrival = new Map<string, Route[]>();
  const queue: Route[] = [[]];
  for (const route of queue) {
    for (const step of stepsFrom(model, route.at(-1)?.table ?? from)) {
      if (step.toMany && !mayFanOut) continue;
      if (step.table === from || route.some(({ table }) => table === step.table)) continue;
      if (isTurn(route.at(-1), step) && holdsEvents(model, step.table)) continue;
      const longer = [...route, step];
      if (!keep(byArrival, `${step.toMany} ${fansOut(longer)} ${step.table.name}`, longer)) continue;
      keep(byTable, step.table, longer);
      queue.push(longer);
    }
  }
  return byTable;
}
