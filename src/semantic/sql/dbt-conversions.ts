import type { Aggregation, Attribute, DbtScan, Scan } from "../plan/plan.ts";
import { ownDimension } from "../plan/timing.ts";
import type { BalanceRows } from "./balances.ts";
import { DAY, filterOf } from "./days.ts";
import { aggregateSql, inputSql } from "./groups.ts";
import { allOf, layOut, lookUp, namer, namesFor } from "./layout.ts";
import { type Rows, rowsOf, startOfPeriod } from "./rows.ts";
import type { Statement } from "./statement.ts";
import { expressionSql } from "./tables.ts";

/**
 * The later events, each with the attributes of the latest of `earlier` that it follows. Neither table needs a key, so
 * the later ones are numbered, in a query that is read only once.
 */
export function convertedRows(
  statement: Statement,
  scan: Scan,
  { to, events, by, within, grain }: NonNullable<DbtScan["conversion"]>,
  { groups, filter }: Aggregation,
  earlier: Rows,
): BalanceRows {
  const { engine, quote } = statement;
  const own = ["event", "input", "moment", "recency", ...by.map((_, at) => `by_${at + 1}`)];
  const [event, input, moment, recency, ...keys] = own.map(quote);
  const attributes: Attribute[] = [...groups, ...filter.memberships.flatMap((each) => each.keys)];
  const names = namesFor(statement, [...new Set(attributes)], namer(statement, own));

  function define(side: "from" | "to", of: Scan, rows: Rows, columns: readonly string[]): string {
    const day = rowsOf(statement, { ...of, earlier: [] }, filterOf([])).attribute(DAY);
    const isCut = grain === (ownDimension(of, DAY.dimension).grain ?? "day");
    const matching = [
      ...by.map((pair, at) => `${expressionSql(statement, of.root, pair[side]).sql} AS ${keys[at]}`),
      `${isCut ? day : startOfPeriod(statement, { sql: day, physical: "date" }, grain).sql} AS ${moment}`,
    ];
    const name = `${of.root.table.name} ${side === "from" ? "first" : "then"}`;
    return statement.define(name, layOut({ ...rows, columns: [...columns, ...matching] }));
  }
  const shown = [...names].map(([attribute, name]) => `${earlier.attribute(attribute)} AS ${name}`);
  const first = define("from", scan, earlier, shown);
  const then = define("to", events, rowsOf(statement, events, filterOf([])), [
    `ROW_NUMBER() OVER () AS ${event}`,
    `${inputSql(statement, events.root, to) ?? "1"} AS ${input}`,
  ]);

  const carried = [...names.values()].map((name) => `${first}.${name}`);
  // MetricFlow leaves a tie to chance. Here the same rows always give the same answer.
  const latestFirst = [`${first}.${moment} DESC`, ...carried.map((column) => engine.sql.nullsLast(column))];
  const pairs = statement.define(`${scan.root.table.name} followed`, [
    ...layOut({
      columns: [
        ...carried,
        `${then}.${input}`,
        `ROW_NUMBER() OVER (PARTITION BY ${then}.${event} ORDER BY ${latestFirst.join(", ")}) AS ${recency}`,
      ],
      from: [
        `FROM ${then}`,
        ...allOf(`JOIN ${first} ON`, [
          ...keys.map((key) => `${first}.${key} = ${then}.${key}`),
          `${first}.${moment} <= ${then}.${moment}`,
          ...(within ? [`${first}.${moment} > ${engine.sql.moveBack(`${then}.${moment}`, within, "date")}`] : []),
        ]),
      ],
    }),
    // A group in which nothing converted is still a group.
    "UNION ALL",
    ...layOut({ columns: [...carried, "NULL", "1"], from: [`FROM ${first}`] }),
  ]);
  return {
    from: [`FROM ${pairs}`],
    where: [`${pairs}.${recency} = 1`],
    attribute: (attribute) => `${pairs}.${lookUp(names, attribute)}`,
    measure: () => aggregateSql(statement, to, `${pairs}.${input}`),
    average: null,
  };
}
