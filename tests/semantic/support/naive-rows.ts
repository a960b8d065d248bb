// Half of an evaluator that answers specs over the shop by looping over rows. It shares no code with the planner.
import type { Data, Row, Value } from "./shop-data.ts";

export interface Setting {
  readonly data: Data;
  readonly timeZone: string;
  readonly weekStart: "monday" | "sunday";
}

/** One row of each of several tables, or null where a join found none. */
export type Tuple = Record<string, Row | null>;

const EDGES = [
  ["orders", "customer_id", "customers"],
  ["tickets", "customer_id", "customers"],
  ["lines", "order_id", "orders"],
  ["lines", "product_id", "products"],
  ["product_tags", "product_id", "products"],
  ["product_tags", "tag_id", "tags"],
] as const;

const DIMENSIONS: Record<string, [table: string, read: (row: Row, setting: Setting) => Value]> = {
  Customer: ["customers", (row) => row.name],
  Country: ["customers", (row) => row.country],
  Tier: ["customers", (row) => row.tier],
  Size: ["customers", (row) => (row.tier > 1 ? "large" : "small")],
  "Order Date": ["orders", (row, { timeZone }) => row.placed_at && localTime(row.placed_at, timeZone)],
  Status: ["orders", (row) => row.status],
  Gift: ["orders", (row) => row.gift],
  Quantity: ["lines", (row) => row.quantity],
  Opened: ["tickets", (row) => row.opened_on && `${row.opened_on}T00:00:00`],
  Priority: ["tickets", (row) => row.priority],
  Category: ["products", (row) => row.category],
  Tag: ["tags", (row) => row.label],
};

export const isDimension = (name: string) => name in DIMENSIONS;
export const isDate = (name: string) => ["Order Date", "Opened", "Metric Time"].includes(name);
export const tableOf = (dimension: string) => DIMENSIONS[dimension]?.[0] ?? "";

const localTimes = new Map<string, string>();

export function localTime(utc: string, timeZone: string): string {
  const local =
    localTimes.get(utc + timeZone) ?? new Date(`${utc}Z`).toLocaleString("sv-SE", { timeZone }).replace(" ", "T");
  localTimes.set(utc + timeZone, local);
  return local;
}

export function valueIn(tuple: Tuple, dimension: string, setting: Setting) {
  const row = tuple[tableOf(dimension)];
  return row ? DIMENSIONS[dimension]?.[1](row, setting) : null;
}

/** The data without test orders and their lines. */
export function withoutTests(data: Data): Data {
  const tests = (data.orders ?? []).filter((order) => order.status === "test").map((order) => order.id);
  const kept = (table: string, column: string) => (data[table] ?? []).filter((row) => !tests.includes(row[column]));
  return { ...data, orders: kept("orders", "id"), lines: kept("lines", "order_id") };
}

function pathBetween(from: string, to: string, before = ""): string[] | null {
  if (from === to) return [to];
  const neighbours = EDGES.flatMap(([many, , one]) => (many === from ? [one] : one === from ? [many] : []));
  const rest = neighbours
    .filter((next) => next !== before)
    .map((next) => pathBetween(next, to, from))
    .find(Boolean);
  return rest ? [from, ...rest] : null;
}

/** Every row of `root`, left-joined to the tables of some dimensions. */
export function tuplesOf(data: Data, root: string, dimensions: string[]): Tuple[] {
  let tuples: Tuple[] = (data[root] ?? []).map((row) => ({ [root]: row }));
  const joined = new Set([root]);
  for (const path of dimensions.map((dimension) => pathBetween(root, tableOf(dimension)) ?? [])) {
    for (const [at, table] of path.entries()) {
      if (joined.has(table)) continue;
      joined.add(table);
      const from = path[at - 1] ?? "";
      const [many, column] =
        EDGES.find((edge) => edge.some((end) => end === from) && edge.some((end) => end === table)) ?? [];
      const meets = (a: Row, b: Row) => (many === from ? a[column ?? ""] === b.id : b[column ?? ""] === a.id);
      tuples = tuples.flatMap((tuple) => {
        const matches = (data[table] ?? []).filter((row) => tuple[from] && meets(tuple[from], row));
        return (matches.length > 0 ? matches : [null]).map((row) => ({ ...tuple, [table]: row }));
      });
    }
  }
  return tuples;
}

export const addDays = (time: string, days: number) =>
  new Date(Date.parse(`${time.slice(0, 10)}Z`) + days * 86_400_000).toISOString().slice(0, 10) + time.slice(10);

/** May give 31 February, which sorts where it should. */
export function addMonths(time: string, months: number): string {
  const month = new Date(Date.UTC(Number(time.slice(0, 4)), Number(time.slice(5, 7)) - 1 + months));
  return month.toISOString().slice(0, 7) + time.slice(7);
}

export function bucket(time: string, unit: string, { weekStart }: Setting) {
  const month = Number(time.slice(5, 7));
  const weekday = new Date(`${time.slice(0, 10)}Z`).getUTCDay();
  const buckets: Record<string, () => string | number> = {
    "truncate hour": () => `${time.slice(0, 13)}:00:00`,
    "truncate day": () => time.slice(0, 10),
    "truncate week": () => addDays(time.slice(0, 10), weekStart === "sunday" ? -weekday : -((weekday + 6) % 7)),
    "truncate month": () => `${time.slice(0, 7)}-01`,
    "truncate quarter": () => addMonths(`${time.slice(0, 7)}-01`, -((month - 1) % 3)),
    "truncate year": () => `${time.slice(0, 4)}-01-01`,
    "extract day_of_week": () => weekday || 7,
    "extract day_of_month": () => Number(time.slice(8, 10)),
    "extract month": () => month,
    "extract quarter": () => Math.ceil(month / 3),
    "extract year": () => Number(time.slice(0, 4)),
  };
  return buckets[unit]?.();
}

/** The first day in a period, and the first day after it. */
function daysOf(period: string): [string, string] {
  if (period.length === 10) return [period, addDays(period, 1)];
  if (period.length === 4) return [`${period}-01-01`, addMonths(`${period}-01-01`, 12)];
  if (!period.includes("Q")) return [`${period}-01`, addMonths(`${period}-01`, 1)];
  const first = addMonths(`${period.slice(0, 4)}-01-01`, 3 * (Number(period[6]) - 1));
  return [first, addMonths(first, 3)];
}

const POSITIVES: Record<string, string> = {
  does_not_equal: "equals",
  exclude_list: "in_list",
  is_not_null: "is_null",
  does_not_contain: "contains",
  does_not_start_with: "starts_with",
  does_not_end_with: "ends_with",
};

/** `earliest` moves the lower bound of a date filter. */
export function passes(actual: Value, filter: Row, earliest = (day: string) => day): boolean {
  const positive = POSITIVES[filter.predicate];
  if (positive) return !passes(actual, { ...filter, predicate: positive });
  if (filter.predicate === "is_null" || actual === null) return filter.predicate === "is_null" && actual === null;
  const plain = (value: Value) => (typeof value === "string" ? value.toLowerCase() : value);
  const dated = isDate(filter.field);
  const atLeast = (value: Value) => (dated ? actual >= earliest(daysOf(value)[0]) : plain(actual) >= plain(value));
  const above = (value: Value) => (dated ? actual >= earliest(daysOf(value)[1]) : plain(actual) > plain(value));
  const atMost = (value: Value) => (dated ? actual < daysOf(value)[1] : plain(actual) <= plain(value));
  const below = (value: Value) => (dated ? actual < daysOf(value)[0] : plain(actual) < plain(value));
  const { value } = filter;
  const isAny = () => [value].flat().some((each) => atLeast(each) && atMost(each));
  const tests: Record<string, () => boolean> = {
    equals: isAny,
    in_list: isAny,
    in_period: isAny,
    between: () => atLeast(value) && atMost(filter.value_end),
    greater_than: () => above(value),
    greater_than_or_equal_to: () => atLeast(value),
    less_than: () => below(value),
    less_than_or_equal_to: () => atMost(value),
    contains: () => plain(actual).includes(plain(value)),
    starts_with: () => plain(actual).startsWith(plain(value)),
    ends_with: () => plain(actual).endsWith(plain(value)),
  };
  return tests[filter.predicate]?.() ?? false;
}
