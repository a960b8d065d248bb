import { afterAll, beforeAll, expect, it } from "vitest";
import { answering, fields, query, read } from "../agent/workspace/script.ts";
import { startFootnote } from "../support/in-process.ts";

const SQL = `
  create table sales (id integer primary key, shop_id integer, rep_id integer, item_id integer, amount integer);
  create table shops (id integer, city text);
  create table reps (id integer, team text, is_current boolean);
  create table items (id integer, kind text);
  create table vans (id integer, make text);
  create table tags (shop_id integer, tag text);
  create table stalls (id integer, shop_id integer, rent integer);
  insert into vans values (null, 'Ford'), (null, 'Fiat');
  insert into tags values (1, 'New');
  insert into stalls values (null, 1, 5), (null, 1, 5);
  insert into sales values (1, 1, 1, 1, 5);
  insert into shops values (1, 'Oslo'), (1, 'Oslo');
  insert into reps values (1, 'Old', false), (1, 'New', true), (null, 'None', true), (null, 'None', true);
  insert into items select generate_series(1, 200001), 'Plain';`;
const MODEL = `
tables:
  sales: { key: [id], measures: { Takings: { agg: sum, sql: amount } } }
  shops: { key: [id], dimensions: { City: { sql: city } } }
  reps: { key: [id], where: is_current, dimensions: { Team: { sql: team } } }
  items: { key: [id], dimensions: { Kind: { sql: kind } } }
  vans: { key: [id], dimensions: { Make: { sql: make } } }
  malls: { sql: select 1 as id, key: [id] }
  tags: { key: [shop_id, tag], dimensions: { Tag: { sql: tag } } }
  stalls: { key: [id], measures: { Rent: { agg: sum, sql: rent } } }
joins:
  - { from: sales.id, to: vans.id }
  - { from: tags.shop_id, to: malls.id }
  - { from: stalls.shop_id, to: malls.id }
  - { from: sales.shop_id, to: shops.id }
  - { from: sales.rep_id, to: reps.id }
  - { from: sales.item_id, to: items.id }`;

let footnote;
beforeAll(async () => {
  footnote = await startFootnote({ sql: SQL, files: { "model.yml": MODEL }, shop: { semantic: "model.yml" } });
});
afterAll(() => footnote.close());

const REPEATS = [expect.stringMatching(/more than once: several rows of shops have the same id/)];

it.each([
  ["a spec that joins on a key that repeats", query(fields("City", "Takings")), REPEATS],
  ["SQL that does", read("select sum(amount) as total from sales join shops s on s.id = shop_id"), REPEATS],
  ["a spec that does not join on it", query(fields("Takings")), []],
  ["a key that repeats only in rows left out", query(fields("Team", "Takings")), []],
  ["a key that is always null", query(fields("Make", "Takings")), [expect.stringMatching(/vans finds nothing/)]],
  ["rows that only a null key tells apart", query(fields("Tag", "Rent")), [expect.stringMatching(/stalls for one/)]],
  ["a table too long to check", query(fields("Kind", "Takings")), [expect.stringMatching(/items.*first 200,000/)]],
])("says what is known of %s", async (_, call, said) => {
  const { stored } = await footnote.ask("How much?", answering([call]));
  const { warnings, notes } = stored.state.results.get("r1").read;
  expect([...warnings, ...notes].filter((text) => /the same|finds nothing/.test(text))).toEqual(said);
});
