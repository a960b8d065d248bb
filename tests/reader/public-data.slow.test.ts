import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { draftModel } from "../../src/semantic/draft/draft-model.ts";
import { probeTables } from "../../src/semantic/draft/probe-tables.ts";
import type { QuestionContext } from "../../src/reader/read-question.ts";
import { suggestQuestions } from "../../src/reader/suggest-questions.ts";
import { DATA, loadPublicDatabase } from "../support/public-data.ts";
import { type Engine, engineAt, fixture, modelOf, valueOf, within } from "../semantic/support/engines.ts";
import { answer, contextOn } from "./answering.ts";

const SOLD =
  "FROM InvoiceLine l JOIN Invoice i USING (InvoiceId) JOIN Customer c USING (CustomerId) JOIN Track t USING (TrackId)";
const PAID = "sum(l.UnitPrice * l.Quantity)";
const inYear = (year: number) => `substr(i.InvoiceDate, 1, 4) = '${year}'`;
const paidIn = (year: number) => `(SELECT ${PAID} ${SOLD} WHERE ${inYear(year)})`;

/** A conversation, the SQL for its last question, and words that its finding must have. */
type Case = readonly [questions: string, sql: string, finding?: string];

const CHINOOK: readonly Case[] = [
  ["What were total sales?", "SELECT sum(Total) FROM Invoice", "2,328.60"],
  [
    "revenue by billing country",
    "SELECT BillingCountry, sum(Total) FROM Invoice GROUP BY 1",
    "USA had the highest revenue",
  ],
  [
    "how many invoices were there in 2022?",
    `SELECT count(*) FROM Invoice i WHERE ${inYear(2022)}`,
    "There were 83 invoices in 2022.",
  ],
  ["how many customers are in Brazil", "SELECT count(*) FROM Customer WHERE Country = 'Brazil'"],
  ["how many Rock tracks are there", "SELECT count(*) FROM Track JOIN Genre g USING (GenreId) WHERE g.Name = 'Rock'"],
  [
    "revenue last quarter",
    "SELECT sum(Total) FROM Invoice WHERE InvoiceDate >= '2025-01-01' AND InvoiceDate < '2025-04-01'",
  ],
  [
    "monthly revenue in 2023",
    `SELECT substr(InvoiceDate, 1, 8) || '01', sum(Total) FROM Invoice i WHERE ${inYear(2023)} GROUP BY 1`,
  ],
  [
    "top 3 genres by revenue excluding the USA",
    `SELECT g.Name, ${PAID} ${SOLD} JOIN Genre g USING (GenreId) WHERE c.Country <> 'USA' GROUP BY 1 ORDER BY 2 DESC LIMIT 3`,
  ],
  ["revenue 2024 vs 2023", `SELECT ${paidIn(2024)}, ${paidIn(2023)}, ${paidIn(2024)} / ${paidIn(2023)} - 1`, "up 1.7%"],
  [
    "what share of sales comes from Canada?",
    "SELECT Country, sum(Total), sum(Total) / (SELECT sum(Total) FROM Invoice) FROM Invoice JOIN Customer USING (CustomerId) GROUP BY 1",
    "Canada made up 13.1%",
  ],
  ["average revenue per invoice in 2021", `SELECT avg(Total) FROM Invoice i WHERE ${inYear(2021)}`],
  ["average invoices per customer", "SELECT 1.0 * (SELECT count(*) FROM Invoice) / count(*) FROM Customer"],
  [
    "revenue by genre > now by year > only Germany > and invoices?",
    "SELECT substr(InvoiceDate, 1, 4) || '-01-01', count(*) FROM Invoice JOIN Customer c USING (CustomerId) WHERE c.Country = 'Germany' GROUP BY 1",
  ],
];

const LINES =
  "FROM order_details d JOIN orders o USING (order_id) JOIN products USING (product_id) JOIN categories c USING (category_id)";

const NORTHWIND: readonly Case[] = [
  [
    "units sold by category in 1997",
    `SELECT category_name, sum(quantity) ${LINES} WHERE extract(year FROM order_date) = 1997 GROUP BY 1`,
  ],
  ["how many orders shipped in 1997", "SELECT count(*) FROM orders WHERE extract(year FROM shipped_date) = 1997"],
  ["employees by country", "SELECT country, count(*) FROM employees GROUP BY 1"],
  ["suppliers by country", "SELECT country, count(*) FROM suppliers GROUP BY 1"],
  ["customers by region", "SELECT region, count(*) FROM customers GROUP BY 1"],
  ["orders by ship country", "SELECT ship_country, count(*) FROM orders GROUP BY 1", "Germany and USA tie"],
  [
    "orders by year",
    "SELECT date_trunc('year', order_date)::date, count(*) FROM orders GROUP BY 1",
    "The data ends in 1998",
  ],
];

const SAKILA: readonly Case[] = [
  ["how many PG-13 films", "SELECT count(*) FROM film WHERE rating = 'PG-13'"],
  [
    "rentals by film category",
    "SELECT c.name, count(*) FROM rental JOIN inventory USING (inventory_id) JOIN film_category USING (film_id) JOIN category c USING (category_id) GROUP BY 1",
  ],
  // Two actors are called Susan Davis, and together they would come first.
  [
    "top 2 actors by films",
    "SELECT first_name || ' ' || last_name, actor_id, count(*) FROM actor JOIN film_actor USING (actor_id) GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 2",
    "GINA DEGENERES",
  ],
];

const sqlite = (path: string) => () => engineAt({ dialect: "sqlite", path: join(DATA ?? "", path) }, () => {});

const postgres = (script: string) => async () => {
  const database = await loadPublicDatabase(script);
  return engineAt({ dialect: "postgres", url: await database.readerUrl() }, () => database.drop());
};

async function drafted(engine: Engine): Promise<string> {
  const catalogue = valueOf(await engine.source.catalogue());
  const { counts } = await probeTables(catalogue, async (sql) => (await engine.read(sql)).rows);
  return draftModel(catalogue, counts)?.text ?? "";
}

const byLabel = (rows: readonly (readonly unknown[])[]) =>
  rows.toSorted((a, b) => String(a[0]).localeCompare(String(b[0])));

describe.skipIf(!DATA).each([
  [
    "Chinook, with a written model",
    sqlite("chinook/chinook.sqlite"),
    () => fixture("chinook.sqlite.model.yml"),
    CHINOOK,
  ],
  ["Chinook, with a draft", sqlite("chinook/chinook.sqlite"), drafted, CHINOOK],
  ["Northwind, with a draft", postgres("northwind/northwind.postgres.sql"), drafted, NORTHWIND],
  ["Sakila, with a draft", sqlite("sakila/sakila.sqlite"), drafted, SAKILA],
])("%s", (_, open, modelText, cases) => {
  let engine: Engine;
  let context: QuestionContext;
  beforeAll(async () => {
    engine = await open();
    context = await contextOn(engine, modelOf(await modelText(engine)), new Date("2025-04-16T10:00:00Z"));
  });
  afterAll(() => engine.close());

  it.each(cases)("answers %j as written SQL does", async (...[questions, sql, finding = ""]) => {
    const [first = "", ...rest] = questions.split(" > ");
    let last = await answer(first, engine, context);
    for (const next of rest)
      last = await answer(next, engine, { ...context, previous: last.reading.spec, inThread: true });
    const gold = await engine.read(sql);
    const expected = gold.rows.map((row) => row.map((cell, at) => (gold.types[at] === "number" ? Number(cell) : cell)));
    expect(expected.flat().some(Boolean)).toBe(true);
    expect(byLabel(last.rows)).toEqual(within(byLabel(expected), byLabel(last.rows)));
    expect(last.claims.join(" ")).toContain(finding);
  });

  it("answers its own suggestions with figures", async () => {
    const questions = suggestQuestions(context, 6);
    expect(questions).toHaveLength(6);
    for (const question of questions)
      expect((await answer(question, engine, context)).claims.join(" "), question).toMatch(/\d/);
  });
});
