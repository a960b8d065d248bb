// What the catalogue and the data show to be wrong with an ad-hoc statement's filters.
import { formatPeriod } from "../core/format-value.ts";
import type { Outcome } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { shorten } from "../core/text.ts";
import type { Catalogue } from "../engines/catalogue.ts";
import { conditionsOf, lastDaysIn } from "../facts/sql/conditions.ts";
import { type Expression, referenceOf, type Select, selectsIn } from "../facts/sql/select.ts";
import { parse } from "../facts/sql/statement-shape.ts";
import type { Statement } from "../facts/sql/statement.ts";
import { flatten, is } from "../facts/sql/tree.ts";
import { plainName } from "../facts/sql/words.ts";
import type { Departure } from "../semantic/defined/departures.ts";

const MOST_CHECKED = 4;

/** The catalogue's column that is all of an expression, where only one of the select's tables has it. */
function columnOf(subject: Expression, { sources }: Select, catalogue: Catalogue) {
  const reference = referenceOf(subject);
  if (!reference) return null;
  const names = sources
    .filter(({ alias }) => !reference.qualifier || alias === reference.qualifier)
    .map(({ table }) => table.toLowerCase());
  const [found, other] = catalogue.tables
    .filter(({ name }) => names.includes(name.toLowerCase()))
    .flatMap((table) => {
      const column = table.columns.find(({ name }) => name.toLowerCase() === reference.name.toLowerCase());
      return column ? [{ table, column }] : [];
    });
  return found && !other ? found : null;
}

/** A time of day compared with a date stops at that day's first moment, while facts name the whole day. */
export function lostLastDays(catalogue: Catalogue, sql: string): Departure[] {
  return selectsIn(parse({ dialect: catalogue.dialect, sql })).flatMap((select) =>
    lastDaysIn(select.where).flatMap(({ subject, day }) => {
      const { column } = columnOf(subject, select, catalogue) ?? {};
      if (!column || !/timestamp|datetime/i.test(column.type)) return [];
      const warning = `The query stops at the start of ${formatPeriod(day, { style: "period", grain: "day" })}, so rows from later on that day are left out.`;
      const next = day.plus({ day: 1 }).toISODate();
      return [{ warning, advice: `${column.name} has a time of day. To take in the whole day, end with < '${next}'.` }];
    }),
  );
}

/**
 * A misspelt value finds nothing, just as a true "none" does. So where a statement found nothing, each text that it
 * filters by is looked up on its own, and a warning names those that no row has.
 */
export async function unknownValues(
  statement: Statement,
  catalogue: Catalogue,
  read: (sql: string) => Promise<Outcome<ResultSet>>,
): Promise<string[]> {
  const { rows } = statement.result;
  if (rows.length > 1 || rows[0]?.some((cell) => cell !== null && Number(cell) !== 0)) return [];
  const checks = selectsIn(parse(statement)).flatMap((select) => {
    const nodes = flatten(select.where);
    // One that is compared without regard to case would not be found as it stands.
    if (nodes.some((node) => is(node, "lower", "upper", "trim", "like", "ilike"))) return [];
    return conditionsOf(select.where, "2000-01-01").flatMap((condition) => {
      if (condition.kind !== "test" || condition.test !== "is" || condition.negated) return [];
      const { table, column } = columnOf(condition.subject, select, catalogue) ?? {};
      if (!table || !column) return [];
      return condition.values.flatMap((value) => {
        const literal = nodes.find((node) => node.kind === "string" && node.value === value);
        if (literal?.kind !== "string") return [];
        const sql = `SELECT 1 FROM ${table.reference} WHERE ${column.reference ?? column.name} = ${literal.text} LIMIT 1`;
        return {
          sql,
          filter: `“${shorten(literal.value, 80)}” as its ${plainName(column.name)}`,
          table: plainName(table.name),
        };
      });
    });
  });
  const warnings: string[] = [];
  for (const { sql, filter, table } of checks.slice(0, MOST_CHECKED)) {
    const found = await read(sql);
    if (!found.ok) warnings.push(`I could not check that any row of ${table} has ${filter}.`);
    else if (found.value.rows.length === 0)
      warnings.push(`No row of ${table} has ${filter}, so it may be spelled another way.`);
  }
  return warnings;
}
