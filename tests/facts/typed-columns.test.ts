import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { relationOf } from "../../src/facts/sql/query.ts";
import { treeOf } from "../../src/facts/sql/tree.ts";
import { typedColumns } from "../../src/facts/sql/typed-columns.ts";
import { tokenize } from "../../src/sources/tokenize.ts";
import { claim, evidence } from "./evidence.ts";

const one = (sql: string, cell: string | number) =>
  evidence(sql, `v:${typeof cell === "number" ? "n" : "s"}`, [[cell]]);

describe.each(["postgres", "sqlite"] as const)("in %s", (dialect) => {
  it.each([
    "SELECT 999",
    "SELECT 999 v FROM t",
    "SELECT DISTINCT (999) AS v FROM t",
    "SELECT CAST('999' AS numeric(10, 2)) FROM t",
    "SELECT 900 + 99 FROM t",
    "SELECT 0x3E7 FROM t",
    "SELECT power(999, 1) FROM t",
    "SELECT max(999) FROM t",
    "SELECT sum(333) FROM t",
    "SELECT sum(total) + 900 FROM t",
    "SELECT count(*) - 12 FROM t",
    "SELECT 2000 - sum(total) FROM t",
    "SELECT sum(total + 900) FROM t",
    "SELECT sum(total) + power(30, 2) FROM t",
    "SELECT sum(total) + CAST('900' AS numeric) FROM t",
    "SELECT sum(total) + CASE WHEN land = 'Peru' THEN 900 ELSE 0 END FROM t GROUP BY land",
    "SELECT round(v / n, 2) FROM (SELECT sum(total) + 900 AS v, count(*) AS n FROM t) s",
    "SELECT 999 * (EXISTS (SELECT 1 FROM t))",
    "SELECT 0 * x + 999 FROM t",
    "SELECT (1 - 1) * sum(x) + 999 FROM t",
    "SELECT sum(x) - sum(x) + 999 FROM t",
    "SELECT 999 * count(*) / count(*) FROM t",
    "SELECT (count(*) > 0) * 999 FROM t",
    "SELECT CASE WHEN x > 0 THEN 999 ELSE x END FROM t",
    "SELECT round(CASE WHEN x > 0 THEN 998.2 ELSE x END) + 1 FROM t",
    "SELECT sum(CASE WHEN id = 1 THEN 999 ELSE 0 END) FROM t",
    "SELECT coalesce(sum(x), 999) FROM t",
    "SELECT (SELECT 999) FROM t",
    "SELECT s.v FROM (SELECT 999 AS v) s JOIN t ON true",
    "SELECT * FROM (SELECT * FROM (SELECT 999 AS v FROM t) a) b",
    "WITH a AS (SELECT 999 AS n), b(m) AS (SELECT n FROM a) SELECT max(m) FROM b, t",
    "WITH invoice AS (SELECT 999 AS total) SELECT sum(total) FROM invoice",
    "SELECT column1 FROM (VALUES (999)) s",
    "VALUES (999)",
    "SELECT x FROM t UNION ALL SELECT 999",
    "SELECT * FROM t UNION ALL SELECT 999",
    "SELECT count(*) FROM generate_series(1, 999)",
    "SELECT value FROM t, json_each('[999]')",
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 999) SELECT max(i) FROM n",
    `SELECT ${"(".repeat(500)}999${")".repeat(500)}`,
  ])("finds the number typed into %s", (sql) => {
    expect(typedColumns(dialect, sql, one(sql, 999).result)).toEqual([0]);
    expect(claim("It is 999.", { ...one(sql, 999), dialect })).toMatchObject({ code: "FIGURE_NOT_IN_EVIDENCE" });
  });

  it.each([
    ["SELECT SUM(CASE WHEN paid THEN 1 ELSE 0 END) FROM t", 1],
    ["SELECT AVG(CASE WHEN paid THEN 100.0 ELSE 0 END) FROM t", 100],
    ["SELECT sum(CASE WHEN EXISTS (SELECT 1 FROM l WHERE l.id = t.id) THEN 1 ELSE 0 END) FROM t", 7],
    ["SELECT 100.0 * sum(a) / sum(b) - 100 FROM t", 7],
    ["SELECT sum(price * (1 - discount)) FROM t", 7],
    ["SELECT avg(2025 - birth_year) FROM t", 7],
    ["SELECT (month + 2) / 3 FROM t", 2],
    ["SELECT date '2025-05-06' - max(day) FROM t", 7],
    ["SELECT ROUND(x, 2) FROM t", 2],
    ["SELECT COALESCE(SUM(x), 0) FROM t", 0],
    ["SELECT 100.0 * a / NULLIF(b, 0) FROM t", 100],
    ["SELECT COUNT(1) FROM t", 1],
    ["SELECT SUM(1) FROM t", 7],
    ["SELECT COUNT(*) FILTER (WHERE x > 5) FROM t", 5],
    ["SELECT x FROM t WHERE x = 999", 999],
    ["SELECT x / 100.0 FROM t", 100],
    ["SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM t", 0.5],
    ["SELECT ntile(4) OVER (ORDER BY x) FROM t", 4],
    ["SELECT julianday('2025-01-01') - julianday(day) FROM t", 2025],
    ["WITH p AS (SELECT 30 AS days) SELECT count(*) FROM t, p WHERE age < days", 30],
    [
      "WITH RECURSIVE up AS (SELECT id, 1 AS depth FROM e UNION ALL SELECT e.id, depth + 1 FROM e JOIN up ON true) SELECT max(depth) FROM up",
      3,
    ],
  ])("trusts %s", (sql, cell) => {
    expect(typedColumns(dialect, sql, one(sql, cell).result)).toEqual([]);
  });
});

describe("typed values", () => {
  it("are found in each dialect's own spelling", () => {
    expect(typedColumns("postgres", "SELECT $$999$$::numeric FROM t", one("", 999).result)).toEqual([0]);
    expect(typedColumns("postgres", "SELECT n FROM t, unnest(ARRAY[999]) AS n", one("", 999).result)).toEqual([0]);
    expect(typedColumns("sqlite", 'SELECT "999" FROM t', one("", "999").result)).toEqual([0]);
    expect(
      typedColumns("sqlite", "WITH a AS (SELECT n FROM b), b AS (SELECT 999 n) SELECT n FROM a", one("", 999).result),
    ).toEqual([0]);
  });

  it("are placed correctly beside a star, and words are not reported", () => {
    const { sql, result } = evidence("SELECT 'all' AS kind, t.*, 7 AS seven FROM t", "kind:s a:n b:n seven:n", [
      ["all", 7, 7, 7],
    ]);
    expect(typedColumns("postgres", sql, result)).toEqual([3]);
  });

  it("spoil only their own rows of a union", () => {
    const cited = evidence("SELECT land, sum(x) AS v FROM t GROUP BY 1 UNION ALL SELECT 'Mars', 999", "land:s v:n", [
      ["Peru", 71],
      ["Mars", 999],
    ]);
    expect(["Peru had 71.", "Mars had 999."].map((text) => claim(text, cited).ok)).toEqual([true, false]);
  });

  it.each([
    ["SELECT 'Revenue of 999' FROM t", "Revenue of 999"],
    ["SELECT name || ' made 999' FROM t", "Peru made 999"],
    ["SELECT '$999' FROM t", "$999"],
    ["SELECT printf('%s made %d', name, 999) FROM t", "Peru made 999"],
  ])("cannot hide in the label of %s", (sql, cell) => {
    expect(claim(`${cell}.`, one(sql, cell)).ok).toBe(false);
  });

  it("are not looked for in a statement that the server wrote", () => {
    expect(claim("It is 999.", { ...one("SELECT 999", 999), written: "server" }).ok).toBe(true);
  });
});

const data = process.env.FOOTNOTE_TEST_DATA;

describe.skipIf(!data)("gold statements", () => {
  it.each([
    ["defog/questions.jsonl", "postgres", 314],
    ["spider/dev.jsonl", "sqlite", 1_034],
  ] as const)("of %s have no typed column, whatever number of theirs the cells hold", (file, dialect, count) => {
    const statements = readFileSync(`${data}/${file}`, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).sql);
    const isFlagged = (sql: string) => {
      const around = { named: new Map(), outer: null, quotesStrings: dialect === "sqlite" };
      const { outputs } = relationOf(treeOf(tokenize(dialect, sql)), around);
      const rows = ["0", "1", ...(sql.match(/\d+/g) ?? [])].map((cell) => outputs.map(() => cell));
      const columns = rows[0].map((_, index) => `c${index}`);
      return (
        outputs.length === 0 ||
        typedColumns(dialect, sql, { columns, types: columns.map(() => "number"), rows }).length > 0
      );
    };
    expect(statements).toHaveLength(count);
    expect(statements.filter(isFlagged)).toEqual([]);
  });
});
