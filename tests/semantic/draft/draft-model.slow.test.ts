import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { STANDARD_SQL } from "../../../src/engines/sql-writer.ts";
import { draftModel } from "../../../src/semantic/draft/draft-model.ts";
import { parseSemanticModel } from "../../../src/semantic/model/parse-model.ts";
import { toOneRoutes } from "../../../src/semantic/model/routes.ts";
import type { CatalogueTable, Dialect } from "../../../src/sources/source.ts";
import { draftOf, plainly } from "./drafted.ts";

async function checkedDraft(dialect: Dialect, script: string) {
  const draft = await draftOf(dialect, script);
  onTestFinished(() => draft.close());
  expect(await draft.failedChecks()).toEqual([]);
  return { ...draft, ask: async (...names: string[]) => plainly(await draft.fields(names)) };
}

const tenOf = (row: (at: number) => string) => Array.from({ length: 10 }, (_, at) => `(${row(at + 1)})`).join(", ");

describe.each(["postgres", "sqlite"] as const)("a draft on %s", (dialect) => {
  it("adds up amounts and nothing else, and dates rows by the event", async () => {
    const draft = await checkedDraft(
      dialect,
      `
      create table products (id int primary key, name text, unit_price numeric, tax_rate numeric, launch_year int, created_at timestamp);
      create table orders (id int primary key, updated_at timestamp, shipped_at timestamp, created_at timestamp,
        order_number int, store_id int, shipping_fee_cents int, zip int, status text);
      create table order_items (id int primary key, order_id int references orders, product_id int references products,
        unit_price numeric, qty int, discount_pct numeric);
      insert into products values (1, 'Lamp', 10, 0.2, 2020, '2020-01-01 00:00:00');
      insert into orders values (1, '2025-03-01 00:00:00', '2025-02-01 00:00:00', '2024-12-31 10:00:00', 7, 3, 499, 10115, 'paid');
      insert into order_items values (1, 1, 1, 10, 3, 10), (2, 1, 1, 5, 1, null);`,
    );

    expect(draft.summed).toEqual([
      "qty",
      "shipping_fee_cents",
      "unit_price * qty * (1 - coalesce(discount_pct, 0) / 100.0)",
    ]);
    expect(await draft.ask("Revenue", "Shipping Fee", "Average Order Value")).toEqual(["32 | 4.99 | 32"]);
    expect([draft.timeOf("orders"), draft.timeOf("order_items")]).toEqual(["Order Created Date", "Order Created Date"]);
    const measures = [...draft.model.fields.values()].filter(({ kind }) => kind !== "dimension");
    expect(measures.filter((measure) => !measure["draft"])).toEqual([]);
  });

  it("neither applies a discount of unknown unit nor calls purchases revenue", async () => {
    const lines = (
      table: string,
    ) => `create table ${table} (id int primary key, price numeric, quantity int, discount numeric);
      insert into ${table} values (1, 20, 2, 5);`;
    const sold = await checkedDraft(dialect, lines("order_lines"));
    expect(await sold.ask("Revenue")).toEqual(["40"]);
    expect(sold.text).toMatch(/before discount, whose unit/);
    expect((await checkedDraft(dialect, lines("purchase_order_lines"))).model.fields.has("Revenue")).toBe(false);
  });

  it("leaves out secrets and personal columns without reading them, and samples only categories", async () => {
    const draft = await checkedDraft(
      dialect,
      `
      create table users (id int primary key, first_name text, last_name text, email text, password_hash text, "apiKey" text,
        reset_token text, birth_date date, ssn text, workphone text, gender text, plan text, country text, referrer_source text);
      create table tickets (id int primary key, user_id int references users, status text, flavour text, handled_by text, kunde text, subject text);
      insert into users values ${tenOf((at) => `${at}, 'A', 'B', 'e', 'p', 'k', 't', '1990-01-01', 's', 'w', 'f', 'pro', 'NZ', 'a@example.com'`)};
      insert into tickets values ${tenOf((at) => `${at}, ${at}, 'open', 'mint', 'ab', 'Two Words', 's${at}'`)};`,
    );

    expect(draft.sampled).toEqual(["Country", "Flavour", "Plan", "Ticket Status"]);
    expect(draft.secretColumns).toEqual(["users.password_hash", "users.apiKey", "users.reset_token"]);
    expect(draft.personalColumns).toEqual(["users.email", "users.birth_date", "users.ssn", "users.workphone"]);
    const used = [...draft.statements, ...[...draft.model.fields.values()].map((field) => field["sql"]?.text)].join();
    expect(used).not.toMatch(/email|password|apiKey|token|birth|ssn|phone/);
    expect(draft.timeOf("users")).toBeNull();
    expect(await draft.ask("User", "User ID", "Tickets")).toHaveLength(10);
  });

  it("gives a second key, a key to itself and a composite key each its own meaning", async () => {
    const draft = await checkedDraft(
      dialect,
      `
      create table countries (code text primary key, name text);
      create table airports (id int primary key, iata text unique, name text, country_code text references countries);
      create table pilots (id int primary key, name text, mentor_id int references pilots);
      create table flights (line text, number int, origin_id int references airports, destination text references airports (iata),
        pilot_id int references pilots, primary key (line, number));
      create table seats (id int primary key, line text, number int, foreign key (line, number) references flights);
      insert into countries values ('N', 'Norway'), ('P', 'Peru');
      insert into airports values (1, 'OSL', 'Oslo', 'N'), (2, 'LIM', 'Lima', 'P');
      insert into pilots values (1, 'Senior', null), (2, 'Junior', 1);
      insert into flights values ('a', 1, 1, 'LIM', 2), ('b', 1, 2, 'OSL', 1);
      insert into seats values (1, 'a', 1), (2, 'a', 1), (3, 'b', 1);`,
    );

    expect(await draft.ask("Origin", "Destination Country", "Seats")).toEqual(["Lima | Norway | 1", "Oslo | Peru | 2"]);
    expect(await draft.ask("Pilot", "Mentor", "Flights")).toEqual(["Junior | Senior | 1", "Senior | null | 1"]);
  });

  it("splits a table that two equally short routes reach", async () => {
    const draft = await checkedDraft(
      dialect,
      `
      create table regions (id int primary key, name text);
      create table customers (id int primary key, region_id int references regions);
      create table shops (id int primary key, region_id int references regions);
      create table visits (id int primary key, customer_id int references customers, shop_id int references shops);
      insert into regions values (1, 'North'), (2, 'South');
      insert into customers values (1, 1); insert into shops values (1, 2); insert into visits values (1, 1, 1);`,
    );

    expect(await draft.ask("Customer Region", "Shop Region", "Visits")).toEqual(["North | South | 1"]);
    expect(draft.text).toMatch(/DECIDE: "region" alone means this, rather than Shop Region/);
  });

  it("does not let customers inherit the date on which their rep was hired", async () => {
    const draft = await checkedDraft(
      dialect,
      `
      create table employees (id int primary key, hire_date date);
      create table customers (id int primary key, rep_id int references employees);`,
    );
    expect(draft.timeOf("employees")).toBeNull();
  });

  it("counts every column of a wide table", async () => {
    const names = Array.from({ length: 150 }, (_, at) => `size${at}_tier`);
    const row = `(${names.map(() => "'s'").join()})`;
    const draft = await draftOf(
      dialect,
      `create table forms (${names.join(" text, ")} text); insert into forms values ${row};`,
    );
    onTestFinished(() => draft.close());
    expect(draft.sampled).toHaveLength(150);
  });

  it("copes with awkward names", async () => {
    const draft = await checkedDraft(
      dialect,
      `
      create table "Order" ("Order Id" int primary key, "group" text, "end" date, "leading" text, "a.b [c]" text, "say ""hi"": #1" text, "Total Amount" numeric);
      create table "注文 明細" ("番号" int primary key, "Order Id" int references "Order", "Größe" text, "数量" int, "null" text, "?" text);
      create table "__proto__" ("constructor" text, "two\nlines" text);
      insert into "Order" values (1, 'g', '2025-01-01', 'l', 'x', 'y', 9.5);
      insert into "注文 明細" values (1, 1, 'M', 2, 'n', 'q');`,
    );

    expect(await draft.ask("Order Group", "Leading", "A B C", "Größe", "Revenue")).toEqual(["g | l | x | M | 9.5"]);
    expect(await draft.ask("Null", "Average 数量")).toEqual(["n | 2"]);
    expect(await draft.ask("Protos")).toEqual(["0"]);
  });

  it("guesses keys and joins where none are declared, and says so", async () => {
    const draft = await checkedDraft(
      dialect,
      `
      create table dim_channels (id int, name text);
      create table fct_sales (channel_id int, amount numeric, sold_at bigint, is_gift int);
      create view refunds as select amount from fct_sales where amount < 0;
      create table schema_migrations (version text);
      insert into dim_channels values (1, 'Web'), (2, 'Phone');
      insert into fct_sales values (1, 5, 1735732800, 1), (1, 5, 1735732800, 0), (2, -1, 1735819200, 0);`,
    );

    expect(await draft.ask("Channel", "Revenue", "Number of Sales")).toEqual(["Phone | -1 | 1", "Web | 10 | 2"]);
    expect(await draft.ask("Sold Date", "Is Gift", "Revenue")).toContain("2025-01-01T12:00:00 | true | 5");
    expect(await draft.ask("Refunds")).toEqual(["1"]);
    expect(draft.text).toMatch(/No foreign key: it goes by the column's name, and 3 of 3 keys tried match/);
    expect(draft.tablesLeftOut).toEqual([["a framework's bookkeeping", ["schema_migrations"]]]);
  });
});

describe("a draft's types", () => {
  it("follow what SQLite holds rather than what it declares", async () => {
    const draft = await checkedDraft(
      "sqlite",
      `
      create table codes (code text);
      create table events (day text, noted date, amount, fee real, code text references codes (code));
      insert into codes values ('a'), ('a');
      insert into events values ('2025-01-02', '2/1/2025', 3, 'n/a', 'a');`,
    );
    const types = ["Event Day", "Noted", "Event Amount", "Fee"].map((name) => draft.model.fields.get(name)?.["type"]);
    expect(types).toEqual(["date", "string", "number", "string"]);
    expect(draft.model.joins).toEqual([]);
  });

  it("cover PostgreSQL's schemas, enums, money and comments", async () => {
    const draft = await checkedDraft(
      "postgres",
      `
      create schema eu; create type mood as enum ('glad', 'sad');
      create table orders (id uuid primary key, mood mood, fee money, tags text[], extra jsonb, span interval);
      create table eu.orders (id int primary key);
      comment on column orders.fee is E'Charged: once.\\n# Really';
      insert into orders (id, mood, fee) values (gen_random_uuid(), 'glad', 2.5); insert into eu.orders values (1), (2);`,
    );
    expect(await draft.ask("Orders", "EU Orders", "Fee")).toEqual(["1 | 2 | 2.5"]);
    expect(draft.sampled).toEqual(["Mood"]);
    expect(draft.model.fields.get("Fee")?.description).toBe("Charged: once. # Really");
  });
});

function tableOf(name: string, columns: string[], targets: string[] = []): CatalogueTable {
  const keys = targets.map((_, at) => `ref${at}_id`);
  return {
    schema: null,
    name,
    reference: STANDARD_SQL.quoteName(name),
    kind: "table",
    comment: name,
    rowEstimate: null,
    columns: [...new Set(["id", ...keys, ...columns])].map((column, at) => ({
      name: column,
      reference: STANDARD_SQL.quoteName(column),
      type: ["integer", "text", "date"][at % 3],
      nullable: true,
      comment: null,
    })),
    primaryKey: ["id"],
    uniqueKeys: [],
    foreignKeys: targets.map((target, at) => ({
      columns: [keys[at]],
      references: { schema: null, name: target, columns: ["id"] },
    })),
  };
}

function load(tables: CatalogueTable[]) {
  const draft = draftModel({ dialect: "sqlite", tables }, new Map());
  const model = parseSemanticModel(draft?.text ?? "", "draft.yml");
  if (!model.ok) throw new Error(model.message);
  return { draft, model: model.value };
}

describe("any catalogue", () => {
  it("gives a model that loads, with one route up to each table or a comment saying why not", () => {
    const name = fc.oneof(
      fc.constantFrom(
        "order",
        "orders",
        "Orders",
        "order_items",
        "name",
        "total",
        "revenue",
        "date",
        "price",
        "quantity",
        ..."subscriptions snapshots currencies currency mrr balance status is_test".split(" "),
        ..."start_date end_date as_of deleted_at amount_usd order_id".split(" "),
        "1",
        "~",
        "x".repeat(90),
      ),
      fc.string({ minLength: 1, maxLength: 12 }),
      fc.string({ unit: "binary", minLength: 1, maxLength: 40 }),
    );
    const shape = fc.tuple(name, fc.array(name, { maxLength: 6 }), fc.array(fc.nat(), { maxLength: 3 }));
    const shapes = fc.uniqueArray(shape, { minLength: 1, maxLength: 8, selector: ([table]) => table });
    fc.assert(
      fc.property(shapes, (all) => {
        const tables = all.map(([table, columns, targets]) =>
          tableOf(
            table,
            columns,
            targets.map((at) => all[at % all.length][0]),
          ),
        );
        const { draft, model } = load([...tables, tableOf("one that is always fit", [])]);
        const entries = [...model.tables.values()];
        const hasTie = entries.some((from) => entries.some((to) => toOneRoutes(model, from, to).length > 1));
        expect(hasTie && !draft?.text.includes("some tables reach this one by two")).toBe(false);
      }),
      { seed: 4, numRuns: 300 },
    );
  });

  it("whose rows could not be read has a caution on each join that it guesses", () => {
    const { model } = load([tableOf("shops", []), tableOf("visits", ["a", "b", "shop_id"])]);
    expect(model.cautions).toMatchObject([{ part: model.joins[0], text: expect.stringMatching(/was not checked/) }]);
  });

  it("of 1,000 tables keeps joined ones together within the limits, and names the rest", () => {
    const columns = Array.from({ length: 19 }, (_, at) => `column_${at}`);
    const tables = Array.from({ length: 1_000 }, (_, at) =>
      tableOf(`table${at}`, columns, at < 500 ? [`table${999 - at}`] : []),
    );
    const { draft, model } = load(tables);
    expect(model.joins).toHaveLength(Math.floor(model.tables.size / 2));
    const [[reason, names]] = draft?.tablesLeftOut ?? [];
    expect(reason).toMatch(/at most 500 tables, 5000 fields/);
    expect(model.tables.size).toBeGreaterThan(200);
    expect(model.tables.size + names.length).toBe(1_000);
  });
});
