import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { readQuestion } from "../../../src/reader/read-question.ts";
import { DATA, loadPublicDatabase } from "../../support/public-data.ts";
import { draftAt, type Drafted, plainly } from "./drafted.ts";

const CHINOOK = {
  "revenue by country": "select c.country, sum(i.total) from invoice i join customer c using (customer_id) group by 1",
  "top 5 artists by revenue": `select r.name, sum(l.unit_price * l.quantity) from invoice_line l join track using (track_id)
    join album using (album_id) join artist r using (artist_id) group by 1 order by 2 desc limit 5`,
  "how many orders by year":
    "select substr(cast(invoice_date as text), 1, 4) || '-01-01', count(*) from invoice group by 1",
  "how many customers in Brazil": "select count(*) from customer where country = 'Brazil'",
  "revenue by support rep": `select e.first_name || ' ' || e.last_name, sum(total) from invoice join customer using (customer_id)
    join employee e on e.employee_id = support_rep_id group by 1`,
  "average order value": "select avg(total) from invoice",
};

const AMOUNT = "sum(d.unit_price::text::numeric * quantity * (1 - discount::text::numeric))";
const NORTHWIND = {
  "revenue by country": `select country, ${AMOUNT} from order_details d join orders using (order_id) join customers using (customer_id) group by 1`,
  "revenue by category in 1997": `select category_name, ${AMOUNT} from order_details d join orders using (order_id)
    join products using (product_id) join categories using (category_id) where extract(year from order_date) = 1997 group by 1`,
  "freight by shipper":
    "select company_name, sum(freight::text::numeric) from orders join shippers on shipper_id = ship_via group by 1",
  "how many orders by year": "select date_trunc('year', order_date)::date, count(*) from orders group by 1",
  "how many discontinued products": "select count(*) from products where discontinued = 1",
};

const SAKILA = {
  "revenue by country": `select country, sum(amount) from payment join customer using (customer_id) join address using (address_id)
    join city using (city_id) join country using (country_id) group by 1`,
  "revenue by category": "select category, total_sales from sales_by_film_category",
  "revenue by inventory store":
    "select store_id, sum(amount) from payment join rental using (rental_id) join inventory using (inventory_id) group by 1",
  "rentals by month": "select substr(cast(rental_date as text), 1, 7) || '-01', count(*) from rental group by 1",
  "films by rating": "select rating, count(*) from film group by 1",
  "how many active customers": "select count(*) from customer where active = '1'",
};

const asWritten = (sql: string) => sql;

describe.skipIf(!DATA).each([
  ["chinook/chinook.postgres.sql", CHINOOK, asWritten],
  ["chinook/chinook.sqlite", CHINOOK, (sql: string) => sql.replaceAll("_", "")],
  ["northwind/northwind.postgres.sql", NORTHWIND, asWritten],
  ["sakila/sakila.postgres.sql", SAKILA, asWritten],
  ["sakila/sakila.sqlite", SAKILA, asWritten],
])("the unedited draft of %s", (file, questions, spell) => {
  let draft: Drafted;
  const values = new Map<string, string[]>();

  beforeAll(async () => {
    const database = file.endsWith(".sql") ? await loadPublicDatabase(file) : null;
    draft = database
      ? await draftAt({ dialect: "postgres", url: await database.readerUrl() }, () => database.drop())
      : await draftAt({ dialect: "sqlite", path: join(DATA ?? "", file) });
    for (const name of draft.sampled)
      values.set(
        name,
        (await draft.fields([name])).flatMap(([value]) => (value ? String(value) : [])),
      );
  });
  afterAll(() => draft.close());

  it("passes every check, and reads nobody's name", async () => {
    expect(await draft.failedChecks()).toEqual([]);
    expect(draft.sampled.filter((name) => /^(?:Customer|Employee|Staff|Actor|Manager)$|Name|City/.test(name))).toEqual(
      [],
    );
  });

  it.each(Object.entries(questions))("answers %j", async (question, sql) => {
    const context = { model: draft.model, values, now: new Date(), timeZone: "UTC", previous: null, inThread: false };
    const read = readQuestion(question, context);
    if (!read.ok) throw new Error(read.message);
    const expected = plainly(await draft.sql(spell(sql)));
    expect(expected).not.toEqual([]);
    // A few of Sakila's payments belong to no rental, and the inner joins above drop them.
    const rows = (await draft.query(read.value.spec)).filter(([first]) => first !== null);
    expect(plainly(rows)).toEqual(expected);
  });
});
