/** Each expression over `item (id, note, amount, day)`, in each place of a statement that every dialect has. */
export function honestStatements(expressions: readonly string[]): string[] {
  return expressions.flatMap((value) => [
    `SELECT ${value} FROM item;`,
    `select id from item where (${value}) is not null -- delete it; really`,
    `WITH "update" AS (SELECT ${value} AS v FROM item) SELECT count(*) FROM "update"`,
    `/* drop */ (SELECT ${value} AS v FROM item) UNION ALL (SELECT ${value} FROM item)`,
    `SELECT * FROM (SELECT id, ${value} AS v FROM item) AS a LEFT JOIN item AS b ON a.id = b.id ORDER BY a.id LIMIT 3`,
    `SELECT count(*) FROM item WHERE id IN (SELECT id FROM item WHERE (${value}) IS NULL)`,
  ]);
}
