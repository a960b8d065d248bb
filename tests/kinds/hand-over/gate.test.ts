import { describe, expect, it } from "vitest";
import { autoRunGate } from "../../../src/kinds/hand-over/gate.ts";
import { tableOf } from "../../sources/support.ts";

const SQL = "SELECT id FROM orders WHERE kind = 'a' ORDER BY id";
const tables = [
  tableOf("small", [], { rowEstimate: 100_000 }),
  tableOf("large", [], { rowEstimate: 100_001 }),
  tableOf("fresh", []),
];
const step = (access, table = null, rest = {}) => ({
  depth: 0,
  text: "A step",
  access,
  table,
  schema: "public",
  ...rest,
});
const SAFE = { steps: [step("other"), step("index", "large")], cost: 50_000, rows: 1 };
const plus = (...steps) => ({ ...SAFE, steps: [...SAFE.steps, ...steps] });
const partOf = (name) => ({ partOf: [{ schema: "public", name }] });

function judge({ dialect = "postgres", statement = SQL, sql = statement, ms = 1, ...rest }) {
  return autoRunGate({
    statement,
    executed: [{ sql, ms }],
    plan: SAFE,
    catalogue: { dialect, tables },
    ...rest,
  });
}
const codes = (input) => judge(input).map(({ code }) => code);

const TRIED = [
  SQL,
  "select ID from orders -- why\n where kind = 'a' order by id;",
  `${SQL} LIMIT 10;`,
  `${SQL} FETCH FIRST 10 ROWS ONLY`,
  `${SQL} fetch next row only`,
];
const NOT_TRIED = [
  `${SQL} LIMIT 0`,
  `${SQL} OFFSET 5`,
  `${SQL} LIMIT 10 OFFSET 5`,
  `${SQL} LIMIT 5, 10`,
  `${SQL} LIMIT (SELECT 1)`,
  `${SQL} FETCH FIRST 10 ROWS WITH TIES`,
  `${SQL} DESC LIMIT 10`,
  `SELECT * FROM (${SQL} LIMIT 10) AS t`,
  `SELECT * FROM (${SQL}) AS t LIMIT 10`,
  SQL.replace("'a'", "'A'"),
  "SELECT id FROM orders WHERE kind = 'a'",
];
/** A plan, and what is wrong with it on each engine. */
const PLANS = [
  [SAFE, [], []],
  [null, ["NO_PLAN"], ["NO_PLAN"]],
  [{ ...SAFE, steps: [] }, ["NO_PLAN"], ["NO_PLAN"]],
  [{ ...SAFE, cost: 50_000.01 }, ["HIGH_COST"], []],
  [{ ...SAFE, cost: null }, ["UNKNOWN_COST"], []],
  [plus(step("unknown")), ["UNKNOWN_STEP"], ["UNKNOWN_STEP"]],
  [plus(step("full-scan", "small")), [], []],
  [plus(step("full-scan", "small"), step("full-scan", "small")), [], ["FULL_SCAN"]],
  [plus(step("full-scan", "large"), step("full-scan", "large")), ["FULL_SCAN"], ["FULL_SCAN"]],
  [plus(step("full-scan", "fresh")), ["UNKNOWN_SIZE"], ["UNKNOWN_SIZE"]],
  [plus(step("full-scan", "small", { schema: "other" })), ["UNKNOWN_SIZE"], ["UNKNOWN_SIZE"]],
  [plus(step("full-scan", "part", partOf("small"))), [], []],
  [plus(step("full-scan", "part", partOf("large"))), ["FULL_SCAN"], ["FULL_SCAN"]],
];

describe.each(["postgres", "sqlite"])("on %s", (dialect) => {
  it.each([...TRIED, ...NOT_TRIED])("judges every plan, time and hint after a read of %s", (sql) => {
    const isTried = TRIED.includes(sql);
    for (const [plan, postgres, sqlite] of PLANS) {
      for (const ms of [2_000, 2_001]) {
        for (const hint of ["", "/*+ SeqScan(orders) */"]) {
          const expected = [
            ...(isTried ? [] : ["NOT_EXECUTED"]),
            ...{ postgres, sqlite }[dialect],
            ...(hint ? ["OPTIMIZER_HINT"] : []),
            ...(isTried && ms === 2_001 ? ["SLOW_READ"] : []),
          ];
          const input = { dialect, statement: hint + SQL, sql, ms, plan };
          expect(codes(input)).toEqual(expected);
        }
      }
    }
  });

  it("takes neither a changed LIMIT nor an empty run for a trial", () => {
    expect(codes({ dialect, statement: `${SQL} LIMIT 1000`, sql: `${SQL} LIMIT 10` })).toEqual(["NOT_EXECUTED"]);
    expect(codes({ dialect, statement: `${SQL} LIMIT 1000`, sql: SQL })).toEqual(["NOT_EXECUTED"]);
    expect(codes({ dialect, statement: `${SQL} LIMIT 1000` })).toEqual([]);
    expect(codes({ dialect, executed: [] })).toEqual(["NOT_EXECUTED"]);
  });

  it("goes by the slowest trial, and by no other read", () => {
    const quick = { sql: `${SQL} LIMIT 1`, ms: 5 };
    expect(codes({ dialect, executed: [quick, { sql: SQL, ms: 3_000 }] })).toEqual(["SLOW_READ"]);
    expect(codes({ dialect, executed: [quick, { sql: "SELECT 1", ms: 3_000 }] })).toEqual([]);
  });

  it("finds a hint in the trial too, but not in a string", () => {
    expect(codes({ dialect, sql: `${SQL} /*+ fast */` })).toEqual(["OPTIMIZER_HINT"]);
    expect(codes({ dialect, statement: "SELECT '/*+ a */', 'indexed by' /* plain */" })).toEqual([]);
  });
});

it.each(["t INDEXED BY i", "t NOT INDEXED", "t WHERE unlikely(a)"])("takes SQLite's %s for a hint", (rest) => {
  expect(codes({ dialect: "sqlite", statement: `SELECT a FROM ${rest}` })).toEqual(["OPTIMIZER_HINT"]);
});

it("words each reason for the reader", () => {
  const plan = { ...plus(step("full-scan", "part", partOf("large"))), cost: 61_234.5 };
  expect(judge({ plan, ms: 2_001 }).map(({ text }) => text)).toEqual([
    "it reads all of part, a part of large, which has more than 100,000 rows",
    "its estimated cost of 61,235 is over the limit of 50,000",
    "this run's own read of it took 2.1 s, over the limit of 2 s",
  ]);
});
