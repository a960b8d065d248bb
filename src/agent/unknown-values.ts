import type { Outcome } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { shorten } from "../core/text.ts";
import type { Catalogue } from "../engines/catalogue.ts";
import { conditionsOf } from "../facts/sql/conditions.ts";
import { referenceOf, selectsIn } from "../facts/sql/select.ts";
import { parse } from "../facts/sql/statement-shape.ts";
import type { Statement } from "../facts/sql/statement.ts";
import { flatten, is } from "../facts/sql/tree.ts";
import { plainName } from "../facts/sql/words.ts";

const MOST_CHECKED = 4;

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
  const checks = selectsIn(parse(statement)).flatMap(({ where, sources }) => {
    const nodes = flatten(where);
    return conditionsOf(where, "2000-01-01").flatMap((condition) => {
      const reference =
        condition.kind === "test" && condition.test === "is" && !condition.negated && referenceOf(condition.subject);
      if (!reference) return [];
      const names = sources
        .filter(({ alias }) => !reference.qualifier || alias === reference.qualifier)
        .map(({ table }) => table.toLowerCase());
      const columnOf = ({ columns }: Catalogue["tables"][number]) =>
        columns.find(({ name }) => name.toLowerCase() === reference.name.toLowerCase());
      const [table, other] = catalogue.tables.filter(
        (each) => names.includes(each.name.toLowerCase()) && columnOf(each),
      );
      const column = table && !other && columnOf(table);
      // One that is compared without regard to case would not be found as it stands.
      const isLoose = nodes.some((node) => is(node, "lower", "upper", "trim", "like", "ilike"));
      if (!column || isLoose) return [];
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
