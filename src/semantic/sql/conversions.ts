import type { Aggregate, SqlName } from "../model/model.ts";
import type { Scan, ScanConversion } from "../plan/plan.ts";
import { dayOf } from "../plan/timing.ts";
import { filterOf } from "./days.ts";
import { allOf, layOut, type Lines } from "./layout.ts";
import { rowsOf } from "./rows.ts";
import type { Statement } from "./statement.ts";
import { bareSql, columnSql, tableSql } from "./tables.ts";

/** Joins each row of the scan's root to the later events that belong to it. */
export function joinConverted(statement: Statement, { root }: Scan, conversion: ScanConversion): Lines {
  const { engine, quote } = statement;
  const { from, to, by, within, converted } = conversion;
  const isByDay = [from, to].some(({ time }) => time?.type === "date");
  const numbered = (table: string, prefix: string, columns: readonly unknown[]) =>
    columns.map((_, at) => `${table}.${quote(`${prefix}_${at + 1}`)}`);

  function events(scan: Scan, measure: Aggregate | undefined, owner: readonly SqlName[], role: string) {
    const rows = rowsOf(statement, scan, filterOf([]));
    const named = (prefix: string, columns: readonly SqlName[]) =>
      columns.map((name, at) => `${columnSql(statement, scan.root.alias, name)} AS ${quote(`${prefix}_${at + 1}`)}`);
    const day = scan.time && dayOf(scan.time);
    const moment = day ? rows.attribute(isByDay ? day : { ...day, grain: null, type: "timestamp" }) : "NULL";
    const { key, name } = scan.root.table;
    const table = statement.define(
      `${name} ${role}`,
      layOut({
        columns: [...named(role, key), ...named("by", owner), `${moment} AS ${quote("moment")}`],
        from: rows.from,
        where: [...rows.where, ...(measure?.where ? [`(${bareSql(statement, scan.root, measure.where)})`] : [])],
      }),
      { hint: "MATERIALIZED" },
    );
    return {
      table,
      key: numbered(table, role, key),
      by: numbered(table, "by", owner),
      at: `${table}.${quote("moment")}`,
    };
  }

  const first = events(
    from,
    from.aggregates[0],
    by.map((pair) => pair.from),
    "first",
  );
  const then = events(
    to,
    to.aggregates[0],
    by.map((pair) => pair.to),
    "then",
  );
  const seconds = (moment: string) => (isByDay ? moment : engine.sql.elapsed(moment, "second"));
  const earliest =
    within.unit === "second"
      ? `${seconds(then.at)} - ${within.count}`
      : seconds(engine.sql.moveBack(then.at, { ...within, unit: within.unit }, isByDay ? "date" : "timestamp"));
  const isAnother = first.key.map((column, at) => `${column} <> ${then.key[at]}`).join(" OR ");
  const latestFirst = [first.at, ...first.key].map((column) => `${column} DESC`).join(", ");
  const pairs = statement.define(
    `${root.table.name} followed`,
    layOut({
      columns: [
        ...first.key,
        ...then.key,
        `ROW_NUMBER() OVER (PARTITION BY ${then.key.join(", ")} ORDER BY ${latestFirst}) AS ${quote("recency")}`,
      ],
      from: [
        `FROM ${then.table}`,
        ...allOf(`JOIN ${first.table} ON`, [
          ...first.by.map((column, at) => `${column} = ${then.by[at]}`),
          `${first.at} <= ${then.at}`,
          `${seconds(first.at)} > ${earliest}`,
          ...(from.root.table === to.root.table ? [`(${isAnother})`] : []),
        ]),
      ],
    }),
    { hint: "MATERIALIZED" },
  );
  const matches = (role: string, { table, alias }: Pick<Scan["root"], "table" | "alias">) =>
    numbered(pairs, role, table.key).flatMap((column, at) =>
      table.key[at] ? `${column} = ${columnSql(statement, alias, table.key[at])}` : [],
    );
  return [
    ...allOf(`JOIN ${pairs} ON`, [...matches("first", root), `${pairs}.${quote("recency")} = 1`]),
    ...allOf(`JOIN ${tableSql(statement, converted)} ON`, matches("then", converted)),
  ];
}
