// A join takes a key on trust. Where the database does not enforce it, rows that share it are counted twice.
import { listOf } from "../core/text.ts";
import type { SemanticModel } from "./model/model.ts";
import { nameKey } from "./model/sql-name.ts";
import type { PlanContext } from "./plan-query.ts";
import { calendarOf } from "./spec/periods.ts";
import { indent, layOut } from "./sql/layout.ts";
import { startStatement } from "./sql/statement.ts";
import { catalogueTableOf, columnSql, expressionSql, tableSql, underOwnName } from "./sql/tables.ts";
import type { TrustedKey } from "./trusted-keys.ts";

/** So that no question waits on a large scan. `doctor` reads every row. */
const MOST_KEY_ROWS = 200_000;

/** A statement whose one cell `keyRemarks` takes. Null where the database enforces the key. It gives away no value. */
export function keyCheckSql(model: SemanticModel, key: TrustedKey, context: PlanContext): string | null {
  const { dialect, catalogue, timeZone, sourceTimeZone = timeZone } = context;
  const table = model.tables.get(key.table);
  if (!table) return null;
  const statement = startStatement(model, { dialect, calendar: calendarOf(context), sourceTimeZone, catalogue });
  // The catalogue of a dbt project also has the keys that it only tests.
  const mayEnforce = !statement.engine.lacks?.includes("enforced keys") && !model.dbt?.tables.has(table);
  const { primaryKey = [], uniqueKeys = [] } = (mayEnforce && catalogueTableOf(statement, table)) || {};
  const isInKey = (name: string) => key.columns.some((column) => nameKey(column) === name.toLowerCase());
  if ([primaryKey, ...uniqueKeys].some((names) => names.length > 0 && names.every(isInKey))) return null;

  const rows = underOwnName(table);
  const values = key.columns.map((column) => columnSql(statement, rows.alias, column));
  const names = values.map((_, at) => `k${at}`);
  const first = layOut({
    columns: values.map((value, at) => `${value} AS ${names[at]}`),
    from: [`FROM ${tableSql(statement, rows)}`],
    where: [
      ...(key.isIdentity ? [] : values.map((value) => `${value} IS NOT NULL`)),
      ...(table.where ? [expressionSql(statement, rows, table.where).sql] : []),
    ],
    limit: MOST_KEY_ROWS,
  });
  return statement.finish([
    `SELECT CASE WHEN MAX(n) > 1 THEN 'repeated' WHEN SUM(n) = ${MOST_KEY_ROWS} THEN 'unfinished'`,
    "  WHEN COUNT(*) = 0 THEN 'none' ELSE 'unique' END",
    "FROM (SELECT COUNT(*) AS n FROM (",
    ...indent(first),
    `) AS first_rows GROUP BY ${names.join(", ")}) AS counted`,
  ]);
}

/** What a reader is told of a key. `found` is null where its check failed or came too late. */
export function keyRemarks({ table, columns, isIdentity }: TrustedKey, found: string | null) {
  const key = listOf(columns.map(({ text }) => text));
  const warning = (text: string) => ({ warnings: [text], notes: [] });
  if (found === "repeated") {
    return warning(
      isIdentity
        ? `These figures may take several rows of ${table} for one: they have the same ${key}, or none, though it is declared their key.`
        : `These figures may count some rows more than once: several rows of ${table} have the same ${key}, which is declared unique.`,
    );
  }
  if (found === "none" && !isIdentity)
    return warning(`The join to ${table} finds nothing: no row there has any ${key}.`);
  if (found === "none" || found === "unique") return { warnings: [], notes: [] };
  const basis = found ? `as in its first ${MOST_KEY_ROWS.toLocaleString("en-US")}` : "which I could not check";
  return { warnings: [], notes: [`I take it that no two rows of ${table} have the same ${key}, ${basis}.`] };
}
