import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { fanOutsIn } from "../../src/sources/fan-out.ts";
import { openSource } from "../../src/sources/open-source.ts";
import { createDatabase } from "../support/postgres.ts";
import { open, sqliteFile, valueOf } from "./support.ts";

const SCHEMA = `
  create table customers (id int primary key, name text, country text, credit numeric, referrer_id int references customers);
  create table orders (id int primary key, customer_id int references customers, total numeric, placed date, status text);
  create table products (id int primary key, name text, kind text, price numeric);
  create table lines (
    order_id int references orders, position int, product_id int references products, quantity int,
    primary key (order_id, position));
  create table picks (
    id int primary key, order_id int, position int, weight int, foreign key (order_id, position) references lines);
  create table payments (id int primary key, order_id int references orders, amount numeric);
  create table invoices (id int primary key, order_id int unique references orders, tax numeric);
  create table tags (id int primary key, name text, family text);
  create table product_tags (product_id int references products, tag_id int references tags, primary key (product_id, tag_id));
  create table customer_tags (id int primary key, customer_id int references customers, tag_id int references tags, created_at date);
  create table stock (id int primary key, product_id int references products, owner_id int references customers);
  create table prices (id int primary key, product_id int references products, starts date, ends date, is_current bool);
  create table countries (id int primary key, code text, people int);
  create table reviews (id int primary key, product_id int, stars int);
  create table remarks (order_id int references orders, body text);
  create table imports (order_id int, amount numeric);
  create view paid as select order_id, sum(amount) as amount from payments group by 1;
  create schema archive;
  create table archive.payments (order_id int primary key, amount numeric);
  create table archive."Refunds" (id int primary key, "OrderId" int references orders);`;

let database, catalogue;
beforeAll(async () => {
  database = await createDatabase();
  await database.query(SCHEMA);
  const source = openSource({ name: "shop", location: { dialect: "postgres", url: await database.readerUrl() } });
  catalogue = valueOf(await source.catalogue());
  await source.close();
});
afterAll(() => database.drop());

/** Each warning as "repeated table < many side", for a statement that PostgreSQL accepts. */
async function repeatsIn(sql: string) {
  await database.query(sql);
  const fanOuts = await fanOutsIn(catalogue, sql);
  return fanOuts.map(({ warning }) => [...warning.matchAll(/row of (\w+)/g)].map(([, table]) => table).join(" < "));
}

const LINES = "orders o join lines l on l.order_id = o.id";
const ORDERS = "customers c join orders o on o.customer_id = c.id";
const TWO_FACTS = `${LINES} join payments y on y.order_id = o.id`;
const TAGS = "products p join product_tags b on b.product_id = p.id join tags t on t.id = b.tag_id";
const PRICES = "lines l join orders o on o.id = l.order_id join prices r on r.product_id = l.product_id";

describe("warns about", () => {
  it.each([
    ["a sum of the one side", `select sum(o.total) from ${LINES}`],
    ["an average", `select avg(total) from ${LINES}`],
    ["a count", `select count(o.id) from ${LINES}`],
    ["an expression", `select round(sum(coalesce(o.total, 0)::numeric * 1.2), 2) from ${LINES}`],
    [
      "an expression over two coarse tables",
      `select sum(c.credit - o.total) from ${LINES} join customers c on c.id = customer_id`,
    ],
    [
      "a CASE that only tests the many side",
      `select sum(case when l.quantity > 1 then o.total else 0 end) from ${LINES}`,
    ],
    ["a comma join", "select sum(total) from lines, orders where orders.id = order_id and status = 'paid'"],
    ["an outer join", "select sum(total) from orders left join lines on id = order_id where quantity is null"],
    ["qualified names", "select sum(public.orders.total) from public.orders join public.lines on id = order_id"],
    ["renamed columns", "select sum(t) from orders o (k, c, t) join lines l on l.order_id = k"],
    ["a join with an alias", `select sum(j.total) from (${LINES}) j`],
    ["a group that leaves the key open", `select product_id, sum(total) from ${LINES} group by 1`],
    ["the grand total of a rollup", `select sum(total) from ${LINES} group by rollup (position)`],
    ["a sum for each row of the one side", `select o.id, sum(total) from ${LINES} group by o.id`],
    ["several values for the rest of the key", `select sum(total) from ${LINES} where position in (1, 2)`],
    ["a pin under OR", `select sum(total) from ${LINES} where position = 1 or quantity = 1`],
    ["HAVING", `select status from ${LINES} group by 1 having sum(total) > 5`],
    ["ORDER BY", `select status from ${LINES} group by 1 order by sum(total)`],
    ["a window", `select sum(total) over (partition by status) from ${LINES}`],
    ["an aggregate inside a window", `select sum(sum(total)) over () from ${LINES} group by status`],
    ["a CTE", `with t as (select sum(total) from ${LINES}) select * from t`],
    ["a scalar subquery", `select (select sum(total) from ${LINES} where customer_id = c.id) from customers c`],
    ["a subquery in WHERE", `select 1 from orders where total > (select avg(total) from ${LINES})`],
    ["an arm of a UNION", `select 1 union all select sum(total) from ${LINES} union select 2`],
    ["a join passed through a CTE", `with j (worth) as (select total * 2, l.* from ${LINES}) select sum(worth) from j`],
    [
      "tables passed through",
      "with a as (select * from orders), b as (select order_id as id from lines) select sum(total) from a join b using (id)",
    ],
    [
      "a CTE named as its table",
      "with orders as (select * from orders) select sum(total) from orders join lines on id = order_id",
    ],
    [
      "a summary that is too fine",
      "select sum(total) from orders join (select order_id, product_id from lines group by 1, 2) l on id = order_id",
    ],
    [
      "a ranking that is not cut",
      "select sum(total) from orders join (select *, row_number() over (partition by order_id) n from lines) l on id = order_id",
    ],
  ])("%s", async (_, sql) => {
    expect(await repeatsIn(sql)).toEqual(["orders < lines"]);
  });

  it.each([
    ["a chain", `select sum(credit) from ${ORDERS} join lines on order_id = o.id`, "customers < orders"],
    ["a lookup's column", "select sum(price) from lines join products on id = product_id", "products < lines"],
    ["a bridge", `select sum(price) from ${TAGS}`, "products < product_tags"],
    ["a coarse group across a bridge", `select count(p.id) from ${TAGS} group by t.family`, "products < product_tags"],
    ["parents counted by an attribute", `select count(c.id) from ${ORDERS} group by country`, "customers < orders"],
    [
      "copies that look like a bridge",
      "select count(p.id) from products p join stock on product_id = p.id group by owner_id",
      "products < stock",
    ],
    ["two facts", `select sum(quantity), sum(amount) from ${TWO_FACTS}`, "lines < payments", "payments < lines"],
    ["two facts with USING", "select sum(amount) from payments join lines using (order_id)", "payments < lines"],
    ["the rows of two facts", `select count(*) from ${TWO_FACTS}`, "lines < payments"],
    ["two facts under one parent", `select count(o.id) from ${TWO_FACTS} group by o.id`, "lines < payments"],
    ["a composite key", "select sum(quantity) from lines natural join picks", "lines < picks"],
    ["half a composite key", "select sum(weight) from picks join lines using (order_id)", "picks < lines"],
    [
      "a self-join",
      "select sum(a.credit) from customers a join customers b on b.referrer_id = a.id",
      "customers < customers",
    ],
    [
      "another schema",
      `select sum(total) from orders o join archive."Refunds" on "OrderId" = o.id`,
      "orders < Refunds",
    ],
    [
      "an undeclared reference to a key",
      "select sum(price) from products p join reviews on product_id = p.id",
      "products < reviews",
    ],
    ["a foreign key alone", "select sum(total) from orders join remarks on order_id = id", "orders < remarks"],
    [
      "a repeated summary",
      "select sum(s) from (select order_id, sum(amount) s from payments group by 1) y join lines using (order_id)",
      "payments < lines",
    ],
    [
      "a many side beyond a view",
      "select sum(total) from orders join paid on order_id = id join lines using (order_id)",
      "orders < lines",
    ],
  ])("%s", async (_, sql, ...repeats) => {
    expect(await repeatsIn(sql)).toEqual(repeats);
  });
});

it.each(["sum(distinct total)", "avg(distinct total * 1.2)"])("warns that %s is no cure for repeats", async (call) => {
  expect(await fanOutsIn(catalogue, `select ${call} from ${LINES}`)).toMatchObject([
    { warning: expect.stringMatching(/may be wrong, because rows of orders that have the same value count as one/) },
  ]);
});

describe("says nothing about", () => {
  it.each([
    ["DISTINCT over one row a group", `select o.id, sum(distinct total) from ${LINES} group by 1`],
    [
      "DISTINCT over values that hold the key",
      `select sum(distinct o.id * 1e9 + total) - sum(distinct o.id * 1e9) from ${LINES}`,
    ],
    ["the many side", `select sum(quantity), avg(quantity), count(l.product_id), count(*), sum(1) from ${LINES}`],
    ["an expression with the finest table", "select sum(quantity * price) from lines join products on id = product_id"],
    ["aggregates that repeats cannot change", `select count(distinct o.id), min(total), max(total) from ${LINES}`],
    [
      "rows counted under a condition",
      `select sum(case status when 'paid' then 1 else 0 end), sum((total > 5)::int) from ${LINES}`,
    ],
    ["one to one", "select sum(total) from orders o join invoices on order_id = o.id"],
    [
      "a whole composite key",
      "select sum(weight) from picks k join lines l on (l.order_id, l.position) = (k.order_id, k.position)",
    ],
    ["a USING column", "select count(order_id) from lines join picks using (order_id, position)"],
    ["a self-join upwards", "select sum(b.credit) from customers a join customers b on b.referrer_id = a.id"],
    ["a namesake in another schema", "select sum(total) from orders join archive.payments on order_id = id"],
    [
      "a summary",
      "select sum(total), sum(n) from orders join (select order_id, count(*) n from lines group by order_id) l on id = order_id",
    ],
    [
      "a summary with dependent columns",
      `with s as (select customer_id k, name, country from ${ORDERS} group by k, 2, 3) select sum(credit) from customers join s on k = id`,
    ],
    [
      "a summary by an expression",
      "with s as (select customer_id, date_trunc('month', placed) m from orders o group by 1, date_trunc('month', o.placed)) select sum(total) from orders join s using (customer_id) where m = date_trunc('month', placed)",
    ],
    [
      "a CTE that hides a table",
      "with lines as (select distinct order_id from lines) select sum(total) from orders join lines on id = order_id",
    ],
    ["repeats removed by DISTINCT", `select sum(total) from (select distinct o.id, total from ${LINES}) d`],
    [
      "DISTINCT ON",
      "select sum(total) from orders join (select distinct on (order_id) * from lines) l on id = order_id",
    ],
    [
      "the first of a ranking",
      "select sum(total) from orders join (select *, row_number() over w n from lines window w as (partition by order_id)) l on id = order_id and n = 1",
    ],
    ["LIMIT 1", "select sum(total) from orders join (select * from lines limit 1) l on id = order_id"],
    [
      "a lateral summary",
      "select sum(total), sum(n) from orders, lateral (select count(*) n from lines where order_id = id) l",
    ],
    [
      "EXISTS and IN",
      "select sum(total) from orders o where exists (select from lines where order_id = o.id) and id in (select order_id from payments)",
    ],
    ["a key completed by a constant", `select sum(total) from ${LINES} and position in (1)`],
    [
      "a key completed by FILTER or CASE",
      `select sum(total) filter (where position = 1), sum(case position when 2 then total end) from ${LINES}`,
    ],
    ["a key completed by the group", `select position as p, sum(total) from ${LINES} group by p`],
    ["a key completed by the partition", `select sum(total) over (partition by position) from ${LINES}`],
    ["a window over groups", `select sum(total) over () from ${LINES} group by o.id`],
    ["an anti-join", "select sum(total) from orders o left join payments y on order_id = o.id where y.id is null"],
    [
      "an anti-join on the joined column",
      "select sum(total) from orders o left join payments on order_id = o.id where order_id is null",
    ],
    [
      "the latest row",
      `select sum(credit) from ${ORDERS} where placed = (select max(placed) from orders where customer_id = c.id)`,
    ],
    ["the current row", `select sum(quantity) from ${PRICES} and is_current`],
    ["the row valid at the time", `select sum(quantity) from ${PRICES} and placed between starts and ends`],
    ["a parent counted for each parent", `select count(c.id) from ${ORDERS} group by c.id`],
    ["a parent counted for each name", `select count(c.id) from ${ORDERS} group by c.name || ' ' || c.country`],
    ["a parent averaged for each parent", `select avg(credit) from ${ORDERS} group by c.id`],
    ["a bridge grouped by its far side", `select t.name, count(p.id), sum(price) from ${TAGS} group by 1`],
    ["a bridge filtered to one row of its far side", `select sum(price) from ${TAGS} where t.name = 'new'`],
    [
      "a bridge with an id of its own",
      "select count(c.id) from customers c join customer_tags on customer_id = c.id group by tag_id",
    ],
    [
      "pairs counted on purpose",
      "select count(*) from lines a join lines b using (order_id) group by a.product_id, b.product_id",
    ],
    ["a join on columns that are no keys", "select sum(credit) from customers join countries on code = country"],
    ["a table without keys", "select sum(total) from orders join imports on order_id = id"],
    ["a view", "select sum(total), sum(amount), count(*) from orders join paid on order_id = id"],
    ["a function", "select sum(total) from orders join generate_series(1, 3) g on g = id"],
    [
      "a recursive CTE",
      "with recursive r as (select id from customers union select c.id from customers c join r on referrer_id = r.id) select sum(credit) from customers join r using (id)",
    ],
    ["a CTE that is never read", `with unread as (select sum(total) from ${LINES}) select 1`],
  ])("%s", async (_, sql) => {
    expect(await repeatsIn(sql)).toEqual([]);
  });
});

describe("the words", () => {
  it("give the reader tables, and the model aliases and a remedy, once for each fault", async () => {
    const [fanOut, ...others] = await fanOutsIn(catalogue, `select sum(o.total) from ${LINES} order by sum(total)`);
    expect(fanOut.warning).toBe(
      "The sum of total may be overstated, because each row of orders is counted once for every matching row of lines.",
    );
    expect(fanOut.advice).toMatch(
      /^The keys allow several rows of lines \(l\) for one of orders \(o\).*not checked.*EXISTS/,
    );
    expect(others).toEqual([]);
  });

  it("stop at three warnings", async () => {
    const sql = `select sum(total), avg(total), count(o.id), sum(amount), count(*) from ${TWO_FACTS}`;
    expect(await fanOutsIn(catalogue, sql)).toHaveLength(3);
  });
});

describe("odd statements", () => {
  const doubling = Array.from({ length: 60 }, (_, n) => `t${n + 1} as (select * from t${n} a, t${n} b)`).join();
  it.each([
    ["nothing", ""],
    ["bad syntax", "select sum( from"],
    ["no query", "drop table orders"],
    ["unknown names", "select sum(x.y), z.* from nowhere join orders using (what) group by 9"],
    ["a very long chain", `select sum(${"1 + ".repeat(20_000)} 1) from ${LINES}`],
    ["CTEs that double sixty times", `with t0 as (select * from orders), ${doubling} select count(*) from t60`],
  ])("yield no warning and no error: %s", async (_, sql) => {
    expect(await fanOutsIn(catalogue, sql)).toEqual([]);
  });

  it("keep what was found before the work ran out", async () => {
    const sql = `with t0 as (select 1), ${doubling} select sum(total) from ${LINES} union select count(*) from t60`;
    expect(await fanOutsIn(catalogue, sql)).toHaveLength(1);
  });
});

it("reads SQLite's names in any case and any quotes", async () => {
  const path = sqliteFile(`
    create table Invoice (InvoiceId integer primary key, Total real);
    create table "Invoice Line" (Id integer primary key, InvoiceId integer references Invoice, Quantity integer);`);
  const invoices = valueOf(await open({ dialect: "sqlite", path }).catalogue());
  const from = 'from INVOICE i join [invoice line] l on l.`InvoiceID` == "I".invoiceid';
  expect(await fanOutsIn(invoices, `select total(i.Total) ${from}`)).toMatchObject([
    { warning: expect.stringContaining("each row of Invoice is counted once for every matching row of Invoice Line") },
  ]);
  expect(await fanOutsIn(invoices, `select sum(Quantity) ${from}`)).toEqual([]);
});
