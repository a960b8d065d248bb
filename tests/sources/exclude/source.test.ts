import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { describeHidden, excludedIn } from "../../../src/sources/exclude/exclusion.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import type { Source, SourceLocation } from "../../../src/sources/source.ts";
import { createDatabase, type TestDatabase } from "../../support/postgres.ts";
import { sqliteFile, valueOf, within } from "../support.ts";

const SCHEMA = `
  create schema hr;
  create table hr.salaries (id integer primary key, amount integer);
  create table people (id integer primary key, name text, passport text unique, pay_id integer references hr.salaries);
  create index people_name_passport on people (name, passport);
  create index people_upper_passport on people (upper(passport));
  create index people_name on people (name);
  create table trips (id integer, document text references people (passport), name text);
  create table visits (day integer, address text) partition by range (day);
  create table visits_old partition of visits for values from (0) to (10);
  create table visits_new partition of visits for values from (10) to (20);
  create view names as select id, name from people;
  create view papers as select passport as code from people;
  create view papers_again as select code from papers;
  create view dump as select id, to_jsonb(people) as everything from people;
  create materialized view payroll as select count(*) from hr.salaries;
  create table "Odd.Name" ("Tax Id" text, kept text);
  insert into people values (1, 'a', 'X1', null);`;
const EXCLUDE = ["hr.*", "people.passport", "visits.address"];

let database: TestDatabase;
let readerUrl: string;
beforeAll(async () => {
  database = await createDatabase();
  await database.query(SCHEMA);
  readerUrl = await database.readerUrl();
});
afterAll(() => database.drop());

function excluding(exclude: string[], location: SourceLocation = { dialect: "postgres", url: readerUrl }) {
  const source = openSource({ name: "shop", location, exclude });
  onTestFinished(() => source.close());
  return source;
}
const exclusionOf = async (source: Source) => valueOf(await source.exclusion());
const hiddenBy = async (source: Source) => (await exclusionOf(source)).hidden.map(describeHidden);

describe("what a pattern hides", () => {
  it("reaches partitions and every view over it, and no other view", async () => {
    expect(await hiddenBy(excluding(EXCLUDE))).toEqual([
      "hr.salaries",
      "dump, a view over people",
      "papers, a view over people",
      "papers_again, a view over papers",
      "payroll, a view over hr.salaries",
      "people (passport)",
      "visits (address)",
      "visits_new (address), a part of visits",
      "visits_old (address), a part of visits",
    ]);
  });

  it.each([
    ["visits_old", ["visits, which includes visits_old", "visits_old"]],
    ["PUBLIC.Trips", ["trips"]],
    ["trips.*", ["trips"]],
    ["public.trips.doc*", ["trips (document)"]],
    ["*.document", ["trips (document)"]],
    ['"Odd.Name".tax id', ['"Odd.Name" (Tax Id)']],
  ])("%s", async (pattern, hidden) => expect(await hiddenBy(excluding([pattern]))).toEqual(hidden));

  it("is nothing for a misspelling, which is reported", async () => {
    const { unmatched } = await exclusionOf(excluding(["people.pasport", "hr", "trips", "trips.id"]));
    expect(unmatched).toEqual(["people.pasport", "hr"]);
  });

  it("is gone from the catalogue, with its keys and indexes", async () => {
    const { tables } = valueOf(await excluding(EXCLUDE).catalogue());
    expect(tables.map(({ name }) => name)).toEqual(["Odd.Name", "names", "people", "trips", "visits"]);
    expect(JSON.stringify(tables)).not.toMatch(/passport|salaries|address/);
    expect(tables[2].indexes.map(({ name }) => name)).toEqual(["people_name", "people_pkey"]);
  });

  it.each([
    ["select p.passport from people p", ["people.passport"]],
    ["with q as (select * from people) select 1 from q", ["people.passport"]],
    ["select to_jsonb(p) from people as p", ["people.passport"]],
    ["select 1 from trips, hr.salaries", ["hr.salaries"]],
    ["select count(*), id * 2, name as passport from people", []],
    ["select t.* from trips t join people p on p.id = t.id", []],
    ["select 1 from salaries", []],
  ])("is found in %s", async (sql, found) =>
    expect(excludedIn(await exclusionOf(excluding(EXCLUDE)), sql)).toEqual(found),
  );
});

describe("what the engine says besides rows", () => {
  it("has no hint that names an excluded column, and keeps other hints", async () => {
    const source = excluding(EXCLUDE);
    expect((await excluding([]).read("select pasport from people", within())).message).toContain("people.passport");
    for (const failed of [
      source.read("select pasport from people", within()),
      source.plan("select pasport from people", within()),
    ])
      expect((await failed).message).toBe('column "pasport" does not exist');
    expect((await source.read("select nme from people", within())).message).toContain("people.name");
  });

  it.each([
    "select column_name from information_schema.columns",
    'select attname from pg_catalog."pg_attribute"',
    "select pg_get_indexdef(16400)",
    "select 16400::regclass",
    "select (null::people).*",
  ])("is not to be had by %s", async (sql) => {
    expect(await excluding(EXCLUDE).read(sql, within())).toMatchObject({ code: "SQL_FORBIDDEN_RELATION" });
  });

  it("names no excluded thing in a plan or a reading, and no value from another session", async () => {
    const others = [new pg.Client(readerUrl), new pg.Client(readerUrl)];
    for (const other of others) onTestFinished(() => other.end());
    await Promise.all(others.map((other) => other.connect()));
    await others[0].query("select from people where passport = 'X1'");
    await others[1].query("select length('X1') + 4711 /* X1 */");

    const said = async (source: Source) => {
      const kinds = ["sessions", "table-stats", "index-stats", "storage"] as const;
      const readings = await Promise.all(kinds.map((kind) => source.reading(kind, within())));
      return JSON.stringify([
        readings.map(valueOf),
        valueOf(await source.plan("select * from papers where code > ''", within())),
      ]);
    };
    const censored = await said(excluding(EXCLUDE));
    expect(censored).not.toMatch(/passport|salaries|X1|\+ 4711/);
    expect(censored).toContain("select length(?) + ?");
    expect(censored).toContain("people_pkey");
    expect(await said(excluding([]))).toMatch(/X1.*salaries.*people_upper_passport/);
  });
});

describe("the grants that are printed", () => {
  const ALL = "all tables in schema public, hr";
  it.each([
    ["a direct grant", `grant select on ${ALL} to ME`],
    ["grants of columns", "grant select on names, trips to ME; grant select (id, name, passport) on people to ME"],
    ["PUBLIC", `grant select on ${ALL} to public`],
    [
      "an inherited role",
      `create role ME_a; create role ME_b; grant select on ${ALL} to ME_a; grant ME_a to ME_b; grant ME_b to ME`,
    ],
    [
      "a role that it could become",
      "grant select on names, trips to ME; grant select (id, name) on people to ME; create role ME_a; grant select on people to ME_a; alter role ME noinherit; grant ME_a to ME",
    ],
    ["pg_read_all_data", "grant pg_read_all_data to ME"],
    ["a partition", "grant select on names, trips, visits_old to ME; grant select (id, name) on people to ME"],
    ["a view", "grant select on names, trips, papers_again to ME; grant select (id, name) on people to ME"],
    ["ownership", "grant select on names, trips to ME; alter table people owner to ME"],
    [
      "another grantor",
      "create role ME_a; grant select on names, trips, people to ME_a with grant option; set role ME_a; grant select on names, trips, people to ME; reset role",
    ],
  ])("end a read through %s, and leave the rest readable", async (_, grants) => {
    const url = new URL(await database.readerUrl());
    await database.query(`revoke all on ${ALL} from public, ${url.username}; ${grants.replaceAll("ME", url.username)}`);
    const location = { dialect: "postgres", url: url.href } as const;
    const before = excluding(EXCLUDE, location);
    const { exposed, hidden, survey } = await exclusionOf(before);
    expect(exposed).not.toEqual([]);
    const shown = valueOf(await before.catalogue()).tables;

    await database.query(survey.mend(exposed, hidden));
    const after = excluding(EXCLUDE, location);
    expect((await exclusionOf(after)).exposed).toEqual([]);
    const columnsOf = (tables) => tables.map(({ name, columns }) => [name, columns]);
    expect(columnsOf(valueOf(await after.catalogue()).tables)).toEqual(columnsOf(shown));
    expect(valueOf(await after.read("select p.name from people p, names", within())).rows).toEqual([["a"]]);
    for (const what of ["passport from people", "1 from hr.salaries", "address from visits_old", "1 from papers_again"])
      expect((await after.read(`select ${what}`, within())).message).toContain("permission denied");
  });
});

it("takes all that is excluded in SQLite to be readable, through views and full-text indexes too", async () => {
  const path = sqliteFile(`
    create table people (id integer primary key, name text, passport text unique);
    create table trips (document text references people (passport));
    create view names as select name from people;
    create view dump as select * from People;
    create view again as select 1 from 'dump';
    create virtual table search using fts5(passport, content='people');`);
  const source = excluding(["people.passport"], { dialect: "sqlite", path });
  const { exposed } = await exclusionOf(source);
  expect(exposed.map(({ relation }) => relation.name)).toEqual(["again", "dump", "people", "search"]);
  const { tables } = valueOf(await source.catalogue());
  expect(tables.map(({ name }) => name)).toEqual(["names", "people", "trips"]);
  expect(JSON.stringify(tables)).not.toContain("passport");
});
