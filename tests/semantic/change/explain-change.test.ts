import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { NO_RIGHTS } from "../../../src/access/rights.ts";
import { Exact } from "../../../src/core/format-value.ts";
import { refuse } from "../../../src/core/refusal.ts";
import { seededRandom } from "../../../src/sample/random.ts";
import { stateFact } from "../../../src/facts/state-fact.ts";
import { Writer } from "../../../src/facts/writer.ts";
import { AGENT_READ_LIMITS } from "../../../src/sources/source.ts";
import { ADMIN, CONTEXT, DIALECTS, engineWith, modelOf, valueOf } from "../support/engines.ts";
import { explainChange } from "../support/explain.ts";
import { runTrial } from "./planted.ts";

const MODEL = `
tables:
  orders:
    key: [id]
    time: Day
    dimensions:
      Day: { sql: day, type: date }
      Placed At: { sql: placed_at, type: timestamp }
      Region: { sql: region, values: true }
      Channel: { sql: channel, values: true }
      Gift: { sql: gift, type: boolean }
      Reference: { sql: reference }
      Owner: { sql: owner }
    measures:
      Orders: { agg: count }
      Late Orders: { agg: count, where: late = 1 }
      Late Rate: { formula: "[Late Orders] / [Orders]", format: percent }
      Faults: { agg: count, where: "late = 1 and channel = 'Phone' and id > 3200" }
      Wait: { agg: avg, sql: wait }
      Buyers: { agg: count_distinct, sql: reference }
      Order Value: { formula: "[Revenue] / [Orders]", currency: USD }
      Per Buyer: { formula: "[Revenue] / [Buyers]" }
  lines:
    key: [id]
    dimensions:
      Kind: { sql: kind }
    measures:
      Revenue: { agg: sum, sql: cents, scale: 0.01, currency: USD }
joins:
  - { from: lines.order_id, to: orders.id }
`;
const POLICED = `${MODEL}policies:
  - { filter: Region, by: region }
  - { mask: Owner, unless: [support] }
`;
const WEST = "W'est";

/**
 * February is January again. In March the West loses its web orders, and orders with no region start to be late.
 * Only in the West is the wait long.
 */
function script(dialect) {
  const random = seededRandom(7);
  const [orders, lines]: string[][] = [[], []];
  for (const month of ["01", "02", "03"]) {
    for (let count = 0; count < 1_600; count++) {
      const region = ["'North'", "'South'", "'W''est'", "NULL"][count % 4];
      const channel = ["Web", "Web", "Web", "Shop", "Phone"][count % 5];
      if (month === "03" && count % 4 === 2 && channel === "Web") continue;
      const id = orders.length + 1;
      const late = random.chance(month === "03" && region === "NULL" ? 0.5 : 0.1);
      const wait = random.between(1, 3) + (count % 4 === 2 ? 10 : 0);
      const day = `2025-${month}-${String(random.between(1, 28)).padStart(2, "0")}`;
      orders.push(
        `(${id}, '${day}', ${region}, '${channel}', ${random.chance(0.3)}, 'R${id}', 'O${count % 7}', ${Number(late)}, ${wait})`,
      );
      for (let line = random.between(1, 4); line > 0; line--)
        lines.push(
          `(${lines.length + 1}, ${id}, '${random.chance(0.5) ? "Tea" : "Cup"}', ${random.between(100, 9_999)})`,
        );
    }
  }
  return `
    CREATE TABLE orders (id integer PRIMARY KEY, day date, region text, channel text, gift boolean, reference text, owner text, late integer, wait integer);
    CREATE TABLE lines (id integer PRIMARY KEY, order_id integer, kind text, cents integer);
    INSERT INTO orders VALUES ${orders.join(", ")}; INSERT INTO lines VALUES ${lines.join(", ")};
    ALTER TABLE orders ADD placed_at timestamp; UPDATE orders SET placed_at = CAST(day || ' 23:30:00' AS ${dialect === "sqlite" ? "text" : "timestamp"})`;
}

const sumOf = (rows, column) => Exact.sum(...rows.map((row) => row[column]));

const said = (kind, read) => valueOf(stateFact({ kind }, { ...read, name: "r1", today: "2025-04-16" }, new Writer()));

describe.each(DIALECTS)("explainChange on %s", (dialect) => {
  const [model, policed] = [modelOf(MODEL), modelOf(POLICED)];
  let engine;
  beforeAll(async () => void (engine = await engineWith(dialect, script(dialect))));
  afterAll(() => engine.close());

  const read = (sql) =>
    engine.source.read(sql, { limits: { ...AGENT_READ_LIMITS, timeoutMs: 50_000 }, timeZone: "UTC" });
  const attempt = (input, { using = model, reader = read, ...context } = {}) =>
    explainChange(using, { period: "last_month", ...input }, { ...CONTEXT, dialect, ...context }, reader);
  const explain = async (input, context?) => valueOf(await attempt(input, context));
  async function plainly(measure, period, filters = []) {
    const dated = [...filters, { field: "Day", predicate: "in_period", value: period }];
    return (await engine.ask(model, { projections: [{ field: measure }], filters: dated })).rows[0][0];
  }

  it("names the driver, adds up to the plain query's totals exactly, and drills into it", async () => {
    const { result, totals, drillDown, sql, shape, reading } = await explain({ measure: "Revenue" });
    expect(result.columns).toEqual(["dimension", "member", "before", "after", "change"]);
    expect(result.rows.map((row) => row.slice(0, 2))).toEqual([
      ["Region", WEST],
      ["Region", "All others"],
    ]);
    expect(Number(totals.before)).toBe(await plainly("Revenue", "2025-02"));
    expect(Number(totals.after)).toBe(await plainly("Revenue", "2025-03"));
    expect(sumOf(result.rows, 4).toFixed()).toBe(totals.change);
    expect(drillDown.result.rows[0]).toMatchObject({ 0: "Channel", 1: "Web", 3: 0 });
    expect(sql).toHaveLength(2);
    expect(said("change", { result, shape })).toMatch(
      /^Between Feb 2025 and Mar 2025, revenue fell 1\d(\.\d)?%, from \$/,
    );
    expect(reading).toContain("Left out, with over 100 values: Reference.");
  });

  it("calls a month like the one before it broad, in one statement", async () => {
    const { broad, result, sql, drillDown } = await explain({ measure: "Revenue", period: "2025-02" });
    expect({ broad, drillDown, statements: sql.length }).toEqual({ broad: true, drillDown: null, statements: 1 });
    expect(result.rows.map((row) => row[1])).toEqual(["Overall"]);
  });

  it("finds a rate that moved, even in the rows with no value", async () => {
    const { result, effects, totals } = await explain({ measure: "Late Rate" });
    expect(result.rows.map((row) => row[1])).toEqual(["(no value)", "All others", "Overall"]);
    expect(Number(totals.after)).toBeCloseTo(await plainly("Late Rate", "2025-03"), 12);
    expect(Number(effects.rate) + Number(effects.mix)).toBeCloseTo(Number(totals.change), 12);
    expect(sumOf(result.rows.slice(0, -1), 5).toNumber()).toBeCloseTo(Number(totals.change), 12);
    expect(Number(effects.rate)).toBeGreaterThan(5 * Math.abs(Number(effects.mix)));
  });

  it("puts an average that fell with no group's own average falling down to mix", async () => {
    const { result, effects, totals, shape } = await explain({ measure: "Wait" });
    expect(result.rows[0][1]).toBe(WEST);
    expect(Number(effects.mix) / Number(totals.change)).toBeCloseTo(1, 1);
    expect(said("explanation", { result, shape })).toContain("its weight in the mix changed");
  });

  it("does not blame a ratio across two tables on a member that only shrank", async () => {
    const { broad, totals } = await explain({ measure: "Order Value" });
    expect(Number(totals.after)).toBeCloseTo(await plainly("Order Value", "2025-03"), 9);
    expect(broad).toBe(true);
  });

  it("counts each row once under a filter on the many side", async () => {
    const filters = [{ field: "Kind", predicate: "equals", value: "tea" }];
    const { totals, result, shape } = await explain({ measure: "Orders", filters });
    expect(Number(totals.after)).toBe(await plainly("Orders", "2025-03", filters));
    expect(said("change", { result, shape })).toContain(", orders with kind tea ");
  });

  it("compares an unfinished month like for like", async () => {
    const now = new Date("2025-03-15T10:00:00Z");
    const { result, shape, totals } = await explain({ measure: "Orders", period: "this_month" }, { now });
    const early = [{ field: "Day", predicate: "less_than", value: "2025-02-15" }];
    expect(said("change", { result, shape })).toMatch(/^Between 1–14 Feb 2025 and 1–14 Mar 2025/);
    expect(Number(totals.before)).toBe(await plainly("Orders", "2025-02", early));
  });

  it("cuts timestamps into periods in the asker's zone", async () => {
    const zones = { timeZone: "Asia/Tokyo", sourceTimeZone: "UTC" };
    const { totals } = await explain({ measure: "Orders", period: "2025-03-11", date: "Placed At" }, zones);
    expect(Number(totals.after)).toBe(await plainly("Orders", "2025-03-10"));
    expect(Number(totals.before)).toBe(await plainly("Orders", "2025-03-09"));
  });

  it("finds where something that was zero began", async () => {
    const { totals, result } = await explain({ measure: "Faults" });
    expect(totals.before).toBe("0");
    expect(result.rows[0].slice(0, 2)).toEqual(["Channel", "Phone"]);
  });

  it("keeps to the asker's rows, and to no masked field", async () => {
    const rights = { ...NO_RIGHTS, values: { region: ["North", "South"] } };
    const bound = await explain({ measure: "Orders" }, { using: policed, rights });
    expect(bound).toMatchObject({ broad: true, covered: true, totals: { before: "800", after: "800" } });
    expect(bound.sql.join()).not.toMatch(/owner/i);
    expect(await explain({ measure: "Orders" }, { using: policed, rights: ADMIN })).toMatchObject({
      broad: false,
      covered: true,
    });
    expect(await attempt({ measure: "Orders" }, { using: policed })).toMatchObject({ code: "NOTHING_TO_EXPLAIN" });
  });

  it("still answers when only the drill-down fails", async () => {
    let reads = 0;
    const reader = async (sql) => (++reads > 1 ? refuse("STATEMENT_TIMEOUT", "Too slow.") : read(sql));
    const { drillDown, notes } = await explain({ measure: "Orders" }, { reader });
    expect(drillDown).toBeNull();
    expect(notes).toContain("I could not look one level further down (STATEMENT_TIMEOUT).");
  });

  it.each([
    [{ measure: "Buyers" }, "Buyers is a distinct count"],
    [{ measure: "Per Buyer" }, "uses Buyers, a distinct count"],
    [{ measure: "Region" }, "is a dimension"],
    [{ measure: "Orders", period: "2025-01" }, "Nothing is recorded for Orders in Dec 2024"],
    [{ measure: "Orders", filters: [{ field: "Day", predicate: "in_period", value: "2025" }] }, "Leave Day out"],
    [{ measure: "Orders", filters: [{ field: "Orders", predicate: "greater_than", value: 1 }] }, "not by a measure"],
  ])("refuses %j", async (input, words) => {
    expect(await attempt(input)).toMatchObject({ ok: false, message: expect.stringContaining(words) });
  });
});

describe("on seeded heavy-tailed data", () => {
  it.each([1_000, 1_001, 1_002, 1_003])("puts the planted member first (seed %i)", async (seed) => {
    const { planted, named } = await runTrial({ seed, change: "planted", rows: 8_000, spread: 1 });
    expect(named).toBe(planted);
  });

  it("names nothing in noise or in a uniform change", async () => {
    for (let seed = 0; seed < 12; seed++) {
      const change = seed % 4 < 2 ? "uniform" : "none";
      expect((await runTrial({ seed, change, rows: 1_500, spread: 2 })).named, `seed ${seed}`).toBeUndefined();
    }
  });
});
