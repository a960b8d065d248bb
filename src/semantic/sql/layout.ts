/** Lines of SQL. A line break inside an entry may be part of a literal, so nothing is ever added after one. */
export type Lines = readonly string[];

/** PostgreSQL cuts a name at 63 bytes, the fewest of any engine. This leaves room for a number. */
const MOST_NAME_BYTES = 58;

export interface Select {
  readonly distinct?: boolean;
  readonly columns: readonly string[];
  readonly from: Lines;
  readonly where?: readonly string[];
  readonly groupBy?: readonly number[];
  readonly having?: readonly string[];
  readonly windows?: readonly string[];
  readonly orderBy?: readonly string[];
  readonly limit?: number | null;
}

export const indent = (lines: Lines): string[] => lines.map((line) => `  ${line}`);

export function allOf(keyword: string, conditions: readonly string[] = []): string[] {
  return conditions.map((condition, at) => (at === 0 ? `${keyword} ${condition}` : `  AND ${condition}`));
}

function listed(keyword: string, items: readonly (string | number)[] = [], width = 100): string[] {
  if (items.length === 0) return [];
  const line = `${keyword} ${items.join(", ")}`;
  if (items.length === 1 || line.length <= width) return [line];
  return [keyword, ...indent(items.map((item, at) => (at < items.length - 1 ? `${item},` : `${item}`)))];
}

export function layOut({ distinct, columns, from, where, groupBy, having, windows, orderBy, limit }: Select): Lines {
  return [
    ...listed(distinct ? "SELECT DISTINCT" : "SELECT", columns, 0),
    ...from,
    ...allOf("WHERE", where),
    ...listed("GROUP BY", groupBy),
    ...allOf("HAVING", having),
    ...listed("WINDOW", windows),
    ...listed("ORDER BY", orderBy),
    ...(limit ? [`LIMIT ${limit}`] : []),
  ];
}

type Quoting = { readonly quote: (name: string) => string };

/** Gives out quoted names that stay distinct in any engine, however long or alike the wanted ones are. */
export function namer({ quote }: Quoting, reserved: readonly string[] = []): (wanted: string) => string {
  const taken = new Set(reserved.map((name) => name.toLowerCase()));
  return (wanted) => {
    const bytes = Buffer.from(wanted.replace(/\s+/g, " ")).subarray(0, MOST_NAME_BYTES);
    const stem = bytes.toString().replaceAll("\uFFFD", "").trimEnd() || "column";
    let name = stem;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}_${count}`;
    taken.add(name.toLowerCase());
    return quote(name);
  };
}

export function namesFor<Named extends { readonly name: string }>(
  quoting: Quoting,
  columns: readonly Named[],
  freeName = namer(quoting),
): Map<Named, string> {
  return new Map(columns.map((column) => [column, freeName(column.name)]));
}

/** Asking for what a plan did not provide is a fault of the planner, never of the spec. */
export function lookUp<Key extends { readonly name: string }, Value>(map: ReadonlyMap<Key, Value>, key: Key): Value {
  const value = map.get(key);
  if (value === undefined) throw new Error(`The plan does not provide ${key.name}.`);
  return value;
}
