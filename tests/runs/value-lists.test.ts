import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { accept, refuse } from "../../src/core/refusal.ts";
import { keepValueLists, LIST_TIMES } from "../../src/runs/reading/value-lists.ts";
import { startFootnote } from "../support/in-process.ts";
import { SHOP_MODEL } from "../support/shop.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];

/** Lists whose statements take as long as `tookMs` says, on a clock that only the test moves. */
function scene() {
  const clock = { now: 0 };
  const lists = keepValueLists(4, LIST_TIMES, () => clock.now);
  const [reads, failures] = [[], []];
  let marks = 0;
  const list = (key: string, state: { tookMs?: number; code?: string; values?: string[] } = {}) => ({
    key,
    table: key[0],
    onFailure: (code, againInMs) => failures.push([key, code, againInMs / HOUR]),
    async read({ inBackground, timeoutMs }) {
      const { tookMs = 1, code = tookMs > timeoutMs && "STATEMENT_TIMEOUT", values = [key] } = state;
      reads.push(inBackground ? `${key} behind` : key);
      await new Promise(setImmediate);
      return code ? refuse(code, "") : accept({ values, tookMs });
    },
  });
  /** The background is one queue, so it is empty once a list that joined it last has been read. */
  async function idle() {
    await new Promise((reached) => {
      const read = async () => refuse("", String(reached(null)));
      void lists.get([{ key: `last ${marks++}`, table: "", read, onFailure() {} }], "never");
    });
    return reads.splice(0);
  }
  return { clock, lists, list, failures, idle };
}

describe("lists of values", () => {
  it("finds a table slow by one scan, and reads its lists in the background with more time", async () => {
    const { clock, lists, list, idle } = scene();
    const wanted = [list("a1", { tookMs: 4_000 }), list("a2", { tookMs: 4_000 }), list("b1")];
    expect(await lists.get(wanted, "fresh")).toEqual([undefined, undefined, ["b1"]]);
    expect(lists.faultOf("a2")).toBe("LOADING");
    expect(await idle()).toEqual(["a1", "b1", "a1 behind", "a2 behind"]);

    clock.now += HOUR;
    expect(await lists.get(wanted, "fresh")).toEqual([["a1"], ["a2"], ["b1"]]);
    expect(await idle()).toEqual(["b1"]);
    clock.now += HOUR;
    expect(await lists.get(wanted, "fresh")).toEqual([["a1"], ["a2"], ["b1"]]);
    expect(await idle()).toEqual(["b1", "a1 behind", "a2 behind"]);
  });

  it("gives an expired list at once where that will do, but none that is a day old", async () => {
    const { clock, lists, list, idle } = scene();
    const state = { values: ["old"] };
    const get = async (wait) => (await lists.get([list("a", state)], wait))[0];
    await get("fresh");
    for (const [wait, afterMs, found] of [
      ["loaded", 11 * MINUTE, "before"],
      ["fresh", 11 * MINUTE, "now"],
      ["never", 11 * MINUTE, "none"],
      ["loaded", 25 * HOUR, "now"],
    ] as const) {
      const before = state.values;
      state.values = [`${(clock.now += afterMs)}`];
      expect(await get(wait), wait).toEqual({ before, now: state.values, none: undefined }[found]);
      await idle();
    }
  });

  it.each([
    [{ code: "DATABASE_ERROR" }, "DATABASE_ERROR", [1, 2, 4]],
    [{ tookMs: 2 * MINUTE }, "STATEMENT_TIMEOUT", [1, 2, 4]],
    [{ code: "SOURCE_UNAVAILABLE" }, "SOURCE_UNAVAILABLE", [1 / 60, 1 / 60, 1 / 60]],
  ])("backs off after %j", async (state, code, hours) => {
    const { clock, lists, list, failures, idle } = scene();
    for (const pause of hours) {
      await lists.get([list("a", state)], "fresh");
      await idle();
      clock.now += pause * HOUR - 1;
      await lists.get([list("a", state)], "fresh");
      expect(await idle()).toEqual([]);
      clock.now += 1;
    }
    expect(failures).toEqual(hours.map((pause) => ["a", code, pause]));
    expect(lists.faultOf("a")).toBe(code);
  });

  it("waits briefly and once where no field is named, and a question that needs the list still gets it", async () => {
    const lists = keepValueLists(4, { ...LIST_TIMES, briefMs: 20, patienceMs: HOUR });
    let arrive;
    const arrival = new Promise((resolve) => (arrive = resolve));
    const read = () => arrival.then(() => accept({ values: ["late"], tookMs: 1 }));
    const wanted = [{ key: "a", table: "a", read, onFailure() {} }];
    expect(await lists.get(wanted, "briefly")).toEqual([undefined]);
    const [again, needed] = [lists.get(wanted, "briefly"), lists.get(wanted, "loaded")];
    setImmediate(() => arrive());
    expect([await again, await needed]).toEqual([[undefined], [["late"]]]);
  });

  it("waits only once for a list that outlasts a question's patience", async () => {
    const lists = keepValueLists(4, { ...LIST_TIMES, patienceMs: 1 });
    let reads = 0;
    const stuck = ["a", "b"].map((key) => ({
      key,
      table: "t",
      onFailure() {},
      read: () => new Promise(() => reads++),
    }));
    await lists.get(stuck, "fresh");
    const again = lists.get(stuck, "fresh");
    expect(await Promise.race([again, new Promise(setImmediate)])).toEqual([undefined, undefined]);
    expect(reads).toBe(1);
  });
});

const KINDS = Array.from({ length: 20 }, (_, n) => `Kind ${String.fromCharCode(66 + n)}x`);
const MODEL = SHOP_MODEL.replace(
  "joins:",
  `  visits:
    dimensions: { ${KINDS.map((name) => `${name}: { sql: kind || '${name}', values: true }`).join(", ")} }
    measures: { Visits: { agg: count } }
  plans:
    dimensions: { Tier: { sql: "cast(cast(tier as integer) as text)", values: true } }
    measures: { Plans: { agg: count } }
joins:
  - { from: visits.customer_id, to: customers.id }`,
);
const SQL = `create view visits as select 1 as customer_id, 'web' as kind from pg_sleep(50);
  create table plans as select 'gold' as tier;`;

describe("beside a table that is slow to scan and has 20 listed dimensions", () => {
  let footnote;
  beforeAll(async () => {
    const shop = { semantic: "shop.model.yml" };
    footnote = await startFootnote({
      sql: SQL,
      files: { [shop.semantic]: MODEL },
      shop,
      env: { FOOTNOTE_MODEL: "none" },
    });
  });
  afterAll(() => footnote.close());
  const running = "select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
  const scans = async () => (await footnote.shop.query(running)).rowCount;

  it("does not scan it for a question about another", async () => {
    expect((await footnote.ask("revenue by country", [])).answer.rows).toHaveLength(3);
    expect(await scans()).toBe(0);
  });

  it("reads a value rightly while its lists load on one slot, and names them where a word is unknown", async () => {
    expect((await footnote.ask("revenue in France", [])).answer.rows[0].at(-1)).toBe("39.60");
    expect((await footnote.ask("visits for Kiosk", [])).message).toContain(
      "I am still reading the values of Kind Bx, Kind Cx, Kind Dx and 17 more",
    );
    await expect.poll(scans).toBe(1);
  });

  it("names a list that failed, to the asker and in the log", async () => {
    expect((await footnote.ask("plans for Gold", [])).message).toContain("I could not read the values of Tier.");
    expect(footnote.logLines.filter((line) => line.includes('"dimension":"Tier"'))).toHaveLength(1);
  });

  it("stops the scan when it shuts down", async () => {
    await footnote.stop();
    await expect.poll(scans, { timeout: 10_000 }).toBe(0);
  });
});
