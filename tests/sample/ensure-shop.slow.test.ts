import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { truncateSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { SetupError } from "../../src/core/setup-error.ts";
import { ensureSampleShop } from "../../src/sample/ensure-shop.ts";
import { openModelled } from "../support/modelled.ts";

const root = mkdtempSync(join(tmpdir(), "footnote-sample-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const NOW = "2026-03-17T12:00:00Z";
const shared = join(root, "shared");
const freshHome = () => mkdtempSync(join(root, "home-"));
const during = (value: string) => ({ field: "Date", predicate: "in_period", value });

async function openShop(at = NOW, home = shared, timeZone = "UTC") {
  const settings = await ensureSampleShop({ home, now: new Date(at), timeZone });
  const shop = openModelled(settings.location, settings.semantic ?? "", new Date(at));
  onTestFinished(shop.close);
  return { ...shop, settings, path: settings.location["path"] };
}

describe("the sample shop's data", () => {
  it("is labelled as made up, and has about 50,000 orders up to today", async () => {
    const shop = await openShop();
    expect(shop.settings).toMatchObject({ name: "shop", madeUp: true });
    const [[orders, first, last]] = await shop.sql("SELECT count(*), min(ordered_on), max(ordered_on) FROM orders");
    expect(orders).toBeGreaterThan(40_000);
    expect(orders).toBeLessThan(55_000);
    expect([first, last]).toEqual(["2024-01-01", "2026-03-17"]);
  });

  it("has no orphan, nothing in the future, and nothing before its order", async () => {
    const shop = await openShop();
    const faults = await shop.sql(`SELECT
      (SELECT count(*) FROM orders WHERE id NOT IN (SELECT order_id FROM order_lines)),
      (SELECT count(*) FROM orders o LEFT JOIN customers c ON c.id = customer_id WHERE (joined_on <= ordered_on) IS NOT TRUE),
      (SELECT count(*) FROM orders WHERE date(ordered_on, delivery_days || ' days') > '2026-03-17'),
      (SELECT count(*) FROM refunds LEFT JOIN order_lines l ON l.id = order_line_id LEFT JOIN orders o ON o.id = order_id
        WHERE (refunded_on BETWEEN ordered_on AND '2026-03-17'
          AND amount_cents = quantity * unit_price_cents - discount_cents) IS NOT TRUE),
      (SELECT count(*) FROM complaints LEFT JOIN orders o ON o.id = order_id
        WHERE (received_on BETWEEN ordered_on AND '2026-03-17') IS NOT TRUE)`);
    expect(faults).toEqual([[0, 0, 0, 0, 0]]);
  });

  it("grows, peaks before Christmas and is busiest on Sundays", async () => {
    const shop = await openShop();
    const orders = async (period: string) => Number((await shop.fields(["Orders"], during(period)))[0][0]);
    expect(await orders("2025")).toBeGreaterThan(1.15 * (await orders("2024")));
    expect(await orders("2024-12")).toBeGreaterThan(1.15 * (await orders("2025-01")));
    const [[busiest]] = await shop.sql(
      "SELECT strftime('%w', ordered_on) FROM orders GROUP BY 1 ORDER BY count(*) DESC",
    );
    expect(busiest).toBe("0");
  });

  // March gains three days on February, November is the steepest season, and January falls anyway.
  it.each([
    ["2027-04-01", "2027-02"],
    ["2026-12-31", "2026-10"],
    ["2028-02-29", "2027-12"],
  ])("on %s shows that revenue fell last month, in the region that complains", async (today, monthBefore) => {
    const shop = await openShop(`${today}T12:00:00Z`, freshHome());
    const byRegion = async (measure: string, period: string) =>
      Object.fromEntries(await shop.fields(["Region", measure], during(period)));
    const total = (regions: Record<string, number>) => Object.values(regions).reduce((sum, each) => sum + each);
    const [before, after] = [await byRegion("Revenue", monthBefore), await byRegion("Revenue", "last_month")];

    expect(total(after)).toBeLessThan(0.95 * total(before));
    expect(Object.keys(after).filter((region) => after[region] < 0.5 * before[region])).toEqual(["West"]);
    const late = { field: "Complaint Reason", predicate: "equals", value: "Late delivery" };
    const complaints = Object.fromEntries(await shop.fields(["Region", "Complaints"], during("last_month"), late));
    expect(complaints.West).toBeGreaterThan(0.75 * total(complaints));
  });
});

describe("the sample shop's model", () => {
  it("passes every check against the data", async () => {
    expect(await (await openShop()).failedChecks()).toEqual([]);
  });

  it("gives revenue to the cent", async () => {
    const shop = await openShop();
    const cents = await shop.sql(`
      SELECT r.name, sum(quantity * unit_price_cents - discount_cents)
      FROM order_lines JOIN orders o ON o.id = order_id JOIN customers c ON c.id = customer_id JOIN regions r ON r.id = region_id
      WHERE ordered_on LIKE '2026-02-%' GROUP BY 1 ORDER BY 2 DESC`);
    expect(cents).toHaveLength(5);
    expect(await shop.fields(["Region", "Revenue"], during("last_month"))).toEqual(
      cents.map(([region, amount]) => [region, Number(amount) / 100]),
    );
  });

  it("counts each kind of event by its own date", async () => {
    const shop = await openShop();
    expect(await shop.fields(["Orders", "Refunds", "Complaints", "New Customers"], during("last_month"))).toEqual(
      await shop.sql(`SELECT
        (SELECT count(*) FROM orders WHERE ordered_on LIKE '2026-02-%'),
        (SELECT count(*) FROM refunds WHERE refunded_on LIKE '2026-02-%'),
        (SELECT count(*) FROM complaints WHERE received_on LIKE '2026-02-%'),
        (SELECT count(*) FROM customers WHERE joined_on LIKE '2026-02-%')`),
    );
  });
});

describe("the sample shop's files", () => {
  it("are kept for the day, and replaced on the next without changing the past", async () => {
    const home = freshHome();
    const shop = await openShop(NOW, home);
    const past = () => shop.fields(["Revenue", "Refunds", "Complaints"], during("2026-02"));
    const [made, before] = [statSync(shop.path).ino, await past()];
    await openShop("2026-03-17T23:59:00Z", home);
    expect(statSync(shop.path).ino).toBe(made);

    const abandoned = join(home, "sample", "old.unfinished");
    writeFileSync(abandoned, "");
    utimesSync(abandoned, 0, 0);
    await openShop("2026-03-18T00:01:00Z", home);
    expect(await shop.sql("SELECT max(ordered_on) FROM orders")).toEqual([["2026-03-18"]]);
    expect(await past()).toEqual(before);
    expect(readdirSync(join(home, "sample"))).toEqual(["shop-UTC.sqlite", "shop.model.yml"]);
  });

  it("end on the day of the configured zone", async () => {
    const shop = await openShop(NOW, shared, "Pacific/Auckland");
    expect(await shop.sql("SELECT max(ordered_on) FROM orders")).toEqual([["2026-03-18"]]);
  });

  it("come out the same when damaged and made again twice at once", async () => {
    const { path, settings } = await openShop();
    const whole = readFileSync(path);
    truncateSync(path, 8_192);
    writeFileSync(settings.semantic ?? "", "tables: [");
    await Promise.all([openShop(), openShop()]);
    expect(readFileSync(path).equals(whole)).toBe(true);
  });

  it("name the remedy when the home cannot be written to", async () => {
    const home = join(root, "a-file");
    writeFileSync(home, "");
    const making = ensureSampleShop({ home, now: new Date(NOW), timeZone: "UTC" });
    await expect(making).rejects.toThrow(SetupError);
    await expect(making).rejects.toThrow(/Set FOOTNOTE_HOME/);
  });
});
