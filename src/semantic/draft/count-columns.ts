import type { ResultSet } from "../../core/result-set.ts";
import type { Engine } from "../../engines/engine.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { CatalogueTable, Dialect } from "../../sources/source.ts";
import { aggregateWhere } from "../sql/groups.ts";
import type { Column, ColumnCounts, TableCounts } from "./draft.ts";
import { personNameIn, spaced } from "./label.ts";
import { readColumns } from "./read-columns.ts";

const MOST_ROWS = 20_000;
const MOST_CELLS = 400_000;

type Tests = Partial<Record<Exclude<keyof ColumnCounts, "filled" | "distinct">, string>>;

const numberTests = (value: string): Tests => ({
  bits: `${value} IN (0, 1)`,
  fractions: `${value} BETWEEN 0 AND 1`,
  unixSeconds: `${value} BETWEEN 3e8 AND 4e9`,
  unixMilliseconds: `${value} BETWEEN 3e11 AND 4e12`,
});

const textTests = (value: string): Tests => ({
  unlikeCategories: `length(${value}) > 60 OR ${value} LIKE '%_@_%'`,
  spaced: `${value} LIKE '% %'`,
});

function testsOf({ types }: Engine, value: string, { type }: Column): Tests {
  const [number, text] = [types.asNumber(value, type), types.asText(value, type)];
  return { ...(number && numberTests(number)), ...(text && textTests(text)), ...types.unenforced?.tests(value) };
}

export interface Counting {
  /** One statement over the table's first rows. It returns one row of counts, and never a value. */
  readonly sql: string;
  readonly toCounts: (result: ResultSet) => TableCounts;
}

/** Columns that look secret or personal are not even counted. */
export function countColumns(dialect: Dialect, table: CatalogueTable): Counting {
  const engine = ENGINES[dialect];
  const all = readColumns(dialect, table, null);
  const columns = all.filter(({ omission }) => omission === null || omission === "free text");
  const most = Math.min(MOST_ROWS, Math.floor(MOST_CELLS / Math.max(1, columns.length)));
  const aliasOf = (column: Column) => `c${columns.indexOf(column)}`;
  const tallies = columns.map((column) => {
    const value = aliasOf(column);
    const tests = Object.entries(testsOf(engine, value, column));
    const counted = tests.map(([sort, test]) => [sort, aggregateWhere(engine, "count(", null, test)] as const);
    return { column, parts: [["filled", `count(${value})`], ["distinct", `count(DISTINCT ${value})`], ...counted] };
  });
  const names = personNameIn(columns)?.map(aliasOf);
  const fullName = names && spaced(engine, names);
  const totals = ["count(*)", fullName ? `count(${fullName}) - count(DISTINCT ${fullName})` : "0"];
  const counts = [...totals, ...tallies.flatMap(({ parts }) => parts.map(([, sql]) => sql))];
  const values = ["1 AS one", ...columns.map((column) => `${engine.sql.quoteName(column.name)} AS ${aliasOf(column)}`)];

  return {
    sql: `SELECT ${counts.join(", ")} FROM (SELECT ${values.join(", ")} FROM ${table.reference} LIMIT ${most}) AS counted`,
    toCounts({ rows: [row = []] }) {
      const [rows = 0, namesakes = 0, ...rest] = row.map(Number);
      const byColumn = tallies.map(({ column, parts }): [string, ColumnCounts] => {
        const found = Object.fromEntries(parts.map(([sort = ""]) => [sort, rest.shift() ?? 0]));
        return [column.name, { filled: 0, ...found }];
      });
      return { rows, complete: rows < most, namesakes, columns: new Map(byColumn) };
    },
  };
}
