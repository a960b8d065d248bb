import { describe, expect, it, onTestFinished } from "vitest";
import { departuresIn } from "../../../src/semantic/defined/departures.ts";
import { parseSemanticModel } from "../../../src/semantic/model/parse-model.ts";
import type { Dialect } from "../../../src/sources/source.ts";
import { DIALECTS, engineWith, valueOf } from "../support/engines.ts";
import { draftOf, plainly } from "./drafted.ts";

/** A draft in which `doctor` finds nothing wrong, and warns of only what is expected. */
async function drafted(dialect: Dialect, script: string, warnings: RegExp[] = []) {
  const draft = await draftOf(dialect, script);
  onTestFinished(() => draft.close());
  expect(await draft.failedChecks()).toEqual([]);
  expect(await draft.trapWarnings()).toEqual(warnings.map((each) => expect.stringMatching(each)));
  return draft;
}

const plain = (...rows: string[]) => ({ rows, cautions: [] });
const warned = (caution: RegExp, ...rows: string[]) => ({ rows, cautions: [expect.stringMatching(caution)] });
const rowsOf = (count: number, row: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => `(${row(at + 1)})`).join(", ");
const march = (day: number) => `'2025-03-${String(day).padStart(2, "0")}'`;

describe.each(DIALECTS)("a draft on %s", (dialect) => {
  const json = dialect === "postgres" ? "jsonb" : "text";
  const joinsOf = ({ model }) =>
    model.joins.map(({ from, to, columns }) => `${from.name}.${columns[0].from.text} ${to.name}`);

  describe("joins", () => {
    it("by name beside declared keys, as far as the rows bear it out", async () => {
      const draft = await drafted(
        dialect,
        `create table organizations (id int primary key, name text);
        create table teams (id int primary key, organization_id int references organizations);
        create table calls (id int primary key, org_id int);
        create table notes (id int primary key, organization_id int, stripe_team_id int);
        create table visits (id int primary key, organization_id int);
        create table imports (id int primary key, organization_id int);
        insert into organizations values (1, 'One'), (2, 'Two');
        insert into teams values (1, 1);
        insert into calls values (1, 1), (2, 2), (3, null);
        insert into notes values (1, 1, 1);
        insert into visits values (1, 1), (2, 2), (3, 2), (4, 9);
        insert into imports values (1, 7), (2, 8), (3, 1);`,
        [/visits to organizations finds few rows: only 3 of the 4 keys/],
      );
      expect(joinsOf(draft).sort()).toEqual([
        "calls.org_id organizations",
        "notes.organization_id organizations",
        "teams.organization_id organizations",
        "visits.organization_id organizations",
      ]);
      expect(draft.text).toMatch(
        /DECIDE: imports.organization_id is not joined to organizations, since only 1 of the 3/,
      );
      expect(await draft.answer("visits by organization")).toMatchObject(
        warned(/only 75% of visits/, "One | 1", "Two | 2", "null | 1"),
      );
      expect(await draft.answer("how many visits")).toMatchObject(plain("4"));
    });

    it("to a table with no declared key that is too long to count whole, only if its id is unique", async () => {
      const script = (last: number) => `create table customers (id int, segment text);
        create table orders (id int primary key, customer_id int);
        insert into customers values ${rowsOf(20_001, (at) => `${at}, 's'`)}, (${last}, 's');
        insert into orders values (1, 20001);`;
      expect(joinsOf(await drafted(dialect, script(0)))).toEqual(["orders.customer_id customers"]);
      expect(joinsOf(await drafted(dialect, script(1)))).toEqual([]);
    });

    it("by a column called an identifier, which is never an amount", async () => {
      const draft = await drafted(
        dialect,
        `create table claim (claim_identifier int, party_name int);
        create table claim_amount (claim_amount_identifier int, claim_identifier int, claim_amount numeric);
        insert into claim values (1, null), (2, null); insert into claim_amount values (7, 1, 5), (8, 1, 6);`,
      );
      expect([joinsOf(draft), draft.summed]).toEqual([["claim_amount.claim_identifier claim"], ["claim_amount"]]);
      expect(draft.text).not.toMatch(/party_name/);
    });

    const flights = `create table airports (code text primary key, country text);
      create table flights (id int primary key, airport text ${dialect === "sqlite" ? "references airports" : ""},
        ${dialect === "sqlite" ? "foreign key (airport) references airports (code)" : "check (id > 0)"});
      insert into airports values ('LIM', 'Peru'); insert into flights values (1, ' LIM'), (2, ' LIM');
      ${dialect === "postgres" ? "alter table flights add foreign key (airport) references airports not valid;".repeat(2) : ""}`;

    it("by a foreign key that matches nothing, and says so until the caution is removed", async () => {
      const draft = await drafted(dialect, flights, [/finds nothing: none of the 2 keys .* have spaces around them/]);
      expect(await draft.answer("how many flights in Peru")).toMatchObject(
        warned(/flights to airports finds nothing/, "0"),
      );
      const onSql = (sql: string) => departuresIn(draft.model, draft.catalogue, sql).map(({ warning }) => warning);
      expect(onSql("select count(*) from flights join airports on code = airport")).toEqual([
        expect.stringMatching(/finds nothing/),
      ]);
      expect(onSql("select count(*) from flights")).toEqual([]);
      const decided = draft.open(draft.text.replace(/, caution: .* \}$/m, " }"));
      expect(await decided.run({ projections: [{ field: "Country" }, { field: "Flights" }] })).toMatchObject({
        cautions: [],
      });
    });

    it("once by a foreign key that is declared twice", async () => {
      const engine = await engineWith(dialect, flights.replaceAll("' LIM'", "'LIM'"));
      onTestFinished(() => engine.close());
      const { tables } = valueOf(await engine.source.catalogue());
      expect(tables.flatMap(({ foreignKeys }) => foreignKeys)).toHaveLength(1);
    });
  });

  describe("currencies", () => {
    it("are never added", async () => {
      const draft = await drafted(
        dialect,
        `create table payments (currency text, country text, amount numeric, fee_usd numeric);
        insert into payments values ('USD', 'US', 100, 1), ('USD', 'US', 200, 1), ('JPY', 'Japan', 15000, 1);`,
      );
      expect(await draft.answer("revenue")).toMatchObject(plain("JPY | 15000", "USD | 300"));
      expect(await draft.answer("revenue in USD")).toMatchObject(plain("300"));
      expect(draft.model.fields.get("Fee USD")).toMatchObject({ format: { currency: "USD" }, currency: null });
    });

    it("of an order hold for its lines, through a table of currencies too", async () => {
      const draft = await drafted(
        dialect,
        `create table currencies (id int primary key, iso_code text);
        create table orders (id int primary key, currency_id int references currencies);
        create table order_lines (id int primary key, order_id int references orders, price numeric, quantity int);
        insert into currencies values (1, 'EUR'), (2, 'SEK'); insert into orders values (1, 1), (2, 2), (3, 2);
        insert into order_lines values (1, 1, 5, 2), (2, 1, 1, 1), (3, 2, 100, 1), (4, 3, 300, 1);`,
      );
      expect(await draft.answer("revenue")).toMatchObject(plain("EUR | 11", "SEK | 400"));
      expect(await draft.answer("average order value")).toMatchObject(plain("EUR | 11", "SEK | 200"));
    });

    it("split nothing where there is one, and are a caution where only the customer has one", async () => {
      const script = (second: string) => `create table customers (id int primary key, currency text);
        create table invoices (id int primary key, customer_id int references customers, total numeric);
        insert into customers values (1, 'EUR'), (2, '${second}'); insert into invoices values (1, 1, 5), (2, 2, 7);`;
      expect(await (await drafted(dialect, script("EUR"))).answer("revenue")).toMatchObject(plain("12"));
      const mixed = await drafted(dialect, script("GBP"));
      expect(await mixed.answer("revenue")).toMatchObject(warned(/may mix currencies/, "12"));
      expect(await mixed.answer("revenue by currency")).toMatchObject(plain("EUR | 5", "GBP | 7"));
    });

    it("are scaled by the unit in an amount's name, and are a caution on a plain integer", async () => {
      const draft = await drafted(
        dialect,
        `create table payments (currency text, amount_minor int, tax_in_minor_units int, fee_pence int, spend_micros int,
          tip int, latency_micros int);
        insert into payments values ('gbp', 500, 400, 300, 2000000, 100, 7);`,
      );
      expect(await draft.answer("revenue, tax, fee and spend")).toMatchObject(plain("5 | 4 | 3 | 2"));
      expect(await draft.answer("average latency micros")).toMatchObject(plain("7"));
      expect(await draft.answer("tip")).toMatchObject(warned(/100 times too high/, "100"));
    });

    it("without hundredths are a caution on amounts in cents", async () => {
      const draft = await drafted(
        dialect,
        `create table payments (currency text, amount_cents int); insert into payments values ('jpy', 500), ('usd', 500);`,
      );
      expect(await draft.answer("revenue")).toMatchObject(warned(/in jpy may not be/, "jpy | 5", "usd | 5"));
    });
  });

  describe("balances", () => {
    const daily = (table: string, date: string, amount: string) =>
      `create table ${table} (${date} date, warehouse text, ${amount} int, units_sold int);
      insert into ${table} values ${["A", "B"].map((name) => rowsOf(31, (day) => `${march(day)}, '${name}', 100, 1`)).join()};`;

    it.each([
      ["inventory_snapshots", "snapshot_date", "quantity", "quantity"],
      ["inventory_snapshots", "snapshot_date", "quantity", "inventory"],
      ["stock_levels", "recorded_on", "qty", "quantity"],
      ["warehouse_daily", "day", "on_hand", "on hand"],
      ["positions", "as_of", "units", "units"],
      ["cash", "reported_on", "balance", "cash balance"],
    ])("in %s (%s, %s) are taken at a date when asked for %s, and flows add up", async (table, date, amount, name) => {
      const draft = await drafted(dialect, daily(table, date, amount));
      expect(await draft.answer(`${name} in March 2025`)).toMatchObject(plain("200"));
      expect(await draft.answer("units sold in March 2025")).toMatchObject(plain("62"));
    });

    it("are not seen in movements or in a list of products, and are a caution where it cannot tell", async () => {
      const draft = await drafted(
        dialect,
        `${daily("stock_movements", "day", "quantity")}
        create table products (id int primary key, name text, units_in_stock int, created_at date);
        insert into products values (1, 'a', 5, ${march(1)}), (2, 'b', 6, ${march(2)});
        create table inventory (id int primary key, counted_on date, total int);
        insert into inventory values (1, ${march(1)}, 3), (2, ${march(1)}, 3), (3, ${march(9)}, 4);`,
        [/Inventory Total looks like a balance/],
      );
      expect(await draft.answer("stock movement quantity")).toMatchObject(plain("6200"));
      expect(await draft.answer("units in stock")).toMatchObject(plain("11"));
      expect(await draft.answer("inventory total")).toMatchObject(warned(/adds up the total of every date/, "10"));
    });

    it("on a span count the rows that are live, through a last day that ends the month", async () => {
      const draft = await drafted(
        dialect,
        `create table clients (id int primary key, name text);
        create table leases (id int primary key, client_id int, monthly_rent numeric, start_date date, end_date date, status text);
        insert into clients values (1, 'a'), (2, 'b');
        insert into leases values (1, 1, 10, '2025-01-01', '2025-02-28', 'ended'), (2, 1, 20, '2025-03-01', null, 'active'),
          (3, 2, 400, '2025-01-01', '2025-01-31', 'ended');`,
      );
      const february = { field: "Metric Time", predicate: "in_period", value: "2025-02" };
      expect(plainly(await draft.fields(["Monthly Rent", "Paying Customers"], february))).toEqual(["10 | 1"]);
      expect(await draft.answer("monthly rent")).toMatchObject(plain("20"));
      expect(await draft.answer("how many active leases")).toMatchObject(plain("1"));
      expect(await draft.answer("how many leases")).toMatchObject(warned(/past leases as well/, "3"));
    });

    it("are a caution where a day has no row for most things, or several for one", async () => {
      const draft = await drafted(
        dialect,
        `create table calendar (day date primary key);
        create table wallets (owner int, day date references calendar, balance int, primary key (owner, day));
        create table queue_snapshots (taken_at timestamp, backlog int);
        insert into calendar values ${rowsOf(9, march)};
        insert into wallets values ${rowsOf(9, (at) => `${at}, ${march(at)}, 5`)};
        insert into queue_snapshots values ('2025-03-01 08:00:00', 3), ('2025-03-01 09:00:00', 4);`,
      );
      expect(await draft.answer("balance")).toMatchObject(warned(/many things have no row/, "5"));
      expect(await draft.answer("backlog")).toMatchObject(warned(/several of one thing/, "7"));
    });

    it("are not seen in trades of stock, and are in a daily total of people", async () => {
      const draft = await drafted(
        dialect,
        `${daily("stock_trades", "day", "quantity")} ${daily("kpis", "day", "total_members")}`,
      );
      expect(await draft.answer("stock trade quantity")).toMatchObject(plain("6200"));
      expect(await draft.answer("total members")).toMatchObject(plain("200"));
    });

    it("are not seen in trips, which also start and end", async () => {
      const draft = await drafted(
        dialect,
        `create table trips (id int primary key, started_at timestamp, ended_at timestamp, seats int);
        insert into trips values (1, '2025-01-01 10:00:00', '2025-01-01 11:00:00', 2);`,
      );
      expect(await draft.answer("how many trips")).toMatchObject(plain("1"));
      expect(await draft.answer("seats")).toMatchObject(plain("2"));
    });
  });

  describe("rows that do not count", () => {
    const shop = `create table customers (id int primary key, is_test boolean, deleted_at timestamp);
      create table products (id int primary key, name text, is_deleted int);
      create table orders (id int primary key, customer_id int references customers, product_id int references products, status text, total numeric);
      create table orders_bak_20240101 as select * from orders;
      insert into customers values (1, false, null), (2, null, null), (3, true, null), (4, false, '2025-01-01 00:00:00');
      insert into products values (1, 'Lamp', 0), (2, 'Desk', 1);
      insert into orders values (1, 1, 1, 'paid', 1), (2, 2, 2, null, 20), (3, 3, 1, 'paid', 300), (4, 4, 1, 'paid', 4000),
        (5, 1, 1, 'Cancelled', 50000);`;

    it("are test and deleted customers and cancelled orders, but not the sales of a deleted product", async () => {
      const draft = await drafted(dialect, shop);
      expect(await draft.answer("revenue")).toEqual({
        ...plain("21"),
        notes: [expect.stringMatching(/is taken without cancelled orders and without test or deleted customers\.$/)],
      });
      expect(await draft.answer("average order value")).toMatchObject(plain("10.5"));
      expect(await draft.answer("how many customers")).toMatchObject(plain("2"));
      expect(await draft.answer("how many products")).toMatchObject(plain("1"));
      expect(await draft.answer("how many orders")).toMatchObject(warned(/counts cancelled orders too/, "3"));
      expect(await draft.answer("how many cancelled orders")).toMatchObject(plain("1"));
      expect(await draft.answer("how many test customers")).toBeNull();
      expect(draft.tablesLeftOut).toEqual([["a backup or copy of another table", ["orders_bak_20240101"]]]);
    });

    it("are a caution where the status is disputable, or every row is marked", async () => {
      const draft = await drafted(
        dialect,
        `create table users (id int primary key, is_test boolean);
        create table payments (id int primary key, status text, amount numeric);
        insert into users values (1, true); insert into payments values (1, 'paid', 1), (2, 'refunded', 2);`,
        [/include the rows of users that is_test marks/],
      );
      expect(await draft.answer("how many users")).toMatchObject(warned(/may include test users/, "1"));
      expect(await draft.answer("revenue")).toMatchObject(warned(/does not leave out refunded payments/, "3"));
      expect(await draft.answer("revenue by status")).toMatchObject(plain("paid | 1", "refunded | 2"));
    });

    it("are a caution on money that is no sale, which is dated by the event and not by its loading", async () => {
      const draft = await drafted(
        dialect,
        `create table transfers (id int primary key, status text, amount numeric, wait_seconds int, booked date, created_at timestamp);
        create table grants_made (id int primary key, created_at date, grant_date date);
        insert into grants_made values (1, ${march(1)}, '2025-02-01'), (2, ${march(2)}, '2025-02-02');
        insert into transfers values (1, 'done', 1, 2, ${march(1)}, '2025-04-01 10:00:00'), (2, 'failed', 2, 4, ${march(2)}, '2025-04-01 10:00:01');`,
      );
      expect(await draft.answer("transfer amount in March 2025")).toMatchObject(warned(/failed transfers too/, "3"));
      expect(await draft.answer("transfer amount by status")).toMatchObject(plain("done | 1", "failed | 2"));
      expect(await draft.answer("average wait")).toMatchObject(plain("3"));
      expect(draft.model.fields.get("Average Wait")).toMatchObject({ format: { style: "duration" } });
      expect(draft.timeOf("grants_made")).toBe("Grant Date");
    });

    it("leave a model that loads where every one of many joined tables has them", async () => {
      const tables = Array.from({ length: 9 }, (_, at) => {
        const keys = Array.from({ length: at }, (__, to) => `, level${to}_id int references level${to}`);
        return `create table level${at} (id int primary key, is_test boolean${keys.join("")});`;
      });
      expect((await drafted(dialect, tables.join(""))).text).toMatch(/may include test level/);
    });
  });

  it("takes an event's name for its kind, and finds the common keys of its JSON", async () => {
    const doc = (at: number) =>
      JSON.stringify({
        plan: at % 4 ? "free" : "pro",
        seats: at === 1 ? null : 2,
        email: "a@b.c",
        api_key: "k",
        [`u${at}`]: 1,
      });
    const draft = await drafted(
      dialect,
      `create table events (id int primary key, name text, properties ${json});
      insert into events values ${rowsOf(12, (at) => `${at}, '${at % 3 ? "login" : "export"}', '${doc(at)}'`)}, (13, 'login', '[1]');`,
    );
    expect(await draft.answer("events by event")).toMatchObject(plain("export | 4", "login | 9"));
    expect(await draft.answer("events by plan")).toMatchObject(plain("free | 9", "null | 1", "pro | 3"));
    expect(await draft.answer("seats")).toMatchObject(plain("22"));
    expect([...draft.model.fields.keys()]).toEqual(["Event", "Plan", "Events", "Seats"]);
    expect(draft.statements.join()).not.toMatch(/email|api_key/);
  });

  it("gives a country one spelling, and reads no value beyond its own lists", async () => {
    const draft = await drafted(
      dialect,
      `create table shops (id int primary key, country text, tier text);
      insert into shops values (1, 'US', 'gold'), (2, 'US', 'Gold'), (3, 'United States', 'gold'), (4, 'UK', 'gold'), (5, 'Narnia', 'gold');`,
    );
    expect(await draft.answer("shops by country")).toMatchObject(plain("Narnia | 1", "UK | 1", "US | 3"));
    expect(await draft.answer("shops by tier")).toMatchObject(warned(/several ways/, "Gold | 1", "gold | 4"));
    expect(draft.seen.filter((cell) => Number.isNaN(Number(cell)))).toEqual(["US", "UK", "United States"]);
  });

  describe("and doctor, on a written model,", () => {
    it("warns of each trap, and of nothing once it is mended", async () => {
      const draft = await drafted(
        dialect,
        `create table stock (day date, on_hand int); insert into stock values (${march(1)}, 1), (${march(2)}, 1);
        create table contracts (mrr numeric, start_date date, end_date date);
        create table sales (day date, amount numeric, currency text, is_test boolean);
        insert into sales values (${march(1)}, 1, 'EUR', false), (${march(1)}, 1, 'USD', false), (${march(1)}, 1, 'USD', true);
        create table desks (bought date);`,
      );
      const model = (mended: boolean) => {
        const once = (text: string) => (mended ? text : "");
        return `tables:
  stock:
    time: Day
    dimensions: { Day: { sql: day, type: date } }
    measures: { On Hand: { agg: sum, sql: on_hand${once(", balance: closing")} } }
  contracts:
    time: Start
    ${once("span: { from: start_date, until: end_date }")}
    dimensions: { Start: { sql: start_date, type: date } }
    measures: { MRR: { agg: sum, sql: mrr${once(", balance: closing")} }, New MRR: { agg: sum, sql: mrr } }
  sales:
    time: Sold
    ${once("where: not is_test")}
    dimensions: { Sold: { sql: day, type: date } }
    measures: { Revenue: { agg: sum, sql: amount${once(", currency_column: currency")} }, Count: { agg: count } }
  desks:
    ${once("time: Bought")}
    dimensions: { Bought: { sql: bought, type: date } }
    measures: { Desks: { agg: count }, Per Desk: { formula: "[Count] / [Desks]" } }`;
      };
      expect(await draft.open(model(false)).trapWarnings()).toEqual(
        [
          /^Answers include the rows of sales that is_test marks/,
          /^On Hand looks like a balance/,
          /^MRR looks like a balance.* Give contracts a `span`/,
          /^Revenue mixes amounts in 2 currencies/,
          /^Per Desk cannot be grouped by time. Give desks a `time`/,
        ].map((each) => expect.stringMatching(each)),
      );
      expect(await draft.open(model(true)).trapWarnings()).toEqual([]);
      expect(await draft.open(model(true).replace("until: end_date", "until: gone")).failedChecks()).toEqual([
        expect.stringMatching(/^the span of contracts can be read/),
      ]);
    });
  });
});

it("refuses a caution or a currency that names what the model lacks", () => {
  const problems = (measure: string) =>
    parseSemanticModel(
      `tables: { shops: { key: id }, sales: { measures: { Sales: { agg: sum, sql: x, ${measure} } } } }`,
      "m.yml",
    );
  expect(problems("caution: { text: Beware., unless_with: Sale }")).toMatchObject({
    message: 'm.yml:1: "Sale" is not a field. Did you mean "Sales"?',
  });
  expect(problems("currency_column: shops.currency")).toMatchObject({
    message: expect.stringMatching(/does not have exactly one row of shops. Add a join/),
  });
});

it("joins by a comment on PostgreSQL, to the table of the schema that it names", async () => {
  const draft = await drafted(
    "postgres",
    `create schema app; create schema crm;
    create table app.accounts (id int primary key); create table crm.accounts (id int primary key);
    create table plans (id int primary key);
    create table tickets (id int primary key, requester int, tier int, score int);
    comment on column tickets.requester is 'app.accounts.id';
    comment on column tickets.tier is 'References plans(id), e.g. 1';
    comment on column tickets.score is 'Lower for plans without support.';
    insert into app.accounts values (1); insert into plans values (1); insert into tickets values (1, 1, 1, 1);`,
  );
  expect(draft.model.joins.map(({ to }) => to.name)).toEqual(["app_account", "plans"]);
});

describe("SQLite's mixed storage", () => {
  const numbered = (count: number) =>
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;

  it("is found beyond the first rows, and converted", async () => {
    const draft = await drafted(
      "sqlite",
      `create table orders (id integer primary key, created_at datetime, weight real);
      ${numbered(21_000)} insert into orders (created_at, weight) select '2025-01-15 10:00:00', 10 from n;
      ${numbered(4_000)} insert into orders (created_at, weight) select 1739613600000, '' from n;`,
    );
    expect(await draft.answer("how many orders in February 2025")).toMatchObject(plain("4000"));
    expect(await draft.answer("average weight")).toMatchObject(plain("10"));
    const written = draft.open("tables: { orders: { measures: { Weight: { agg: avg, sql: weight } } } }");
    expect(await written.trapWarnings()).toEqual([expect.stringMatching(/^Weight reads values that are not numbers/)]);
  });

  it("is a caution where some values cannot be converted", async () => {
    const draft = await drafted(
      "sqlite",
      `create table sales (day text, amount text, zone text, is_test);
      insert into sales values ('2025-01-01', '1.5', '01', 0), ('2025-01-02', '2', '02', 'false'), ('2025-01-02', 'n/a', '03', 'N'),
        ('3/1/2025', '4', '04', 0), ('2025-01-02', '100', '05', 'TRUE');`,
    );
    expect(await draft.answer("revenue")).toMatchObject(warned(/amount are not numbers/, "7.5"));
    expect(await draft.answer("number of sales in January 2025")).toMatchObject(warned(/day are not dates/, "3"));
    expect(draft.model.fields.get("Zone")).toMatchObject({ type: "string" });
  });
});
