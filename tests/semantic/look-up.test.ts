import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { readQuestion } from "../../src/reader/read-question.ts";
import { soughtIn } from "../../src/reader/unknown-words.ts";
import { lookUpQueries, MOST_FOUND } from "../../src/semantic/values.ts";
import { CONTEXT, DIALECTS, type Engine, engineWith, modelOf } from "./support/engines.ts";

const MODEL = modelOf(`
tables:
  shops:
    dimensions: { Shop: { sql: name, values: true } }
    measures: { Revenue: { agg: sum, sql: takings } }`);

describe.each(DIALECTS)("looking a value up on %s", (dialect) => {
  let engine: Engine;
  beforeAll(async () => {
    engine = await engineWith(
      dialect,
      `create table shops (name text, takings integer);
      with recursive n (i) as (select 1 union all select i + 1 from n where i < 1200) insert into shops select 'Corner Store ' || i, 1 from n;
      insert into shops values ('Acme Store', 1), ('Corner Store', 1), ('100% O''Neil_s', 1)`,
    );
  });
  afterAll(() => engine.close());

  /** How many values each statement finds. */
  async function countsFor(text: string): Promise<number[]> {
    const queries = lookUpQueries(MODEL, "Shop", { parts: [text], wholes: [text] }, { ...CONTEXT, dialect });
    return Promise.all(queries.map(async (sql) => (await engine.read(sql)).rows.length));
  }

  it("narrows from any word to all of them, and then to the phrase, with a bound on each", async () => {
    const tooMany = MOST_FOUND + 1;
    expect(await countsFor("acme stoer")).toEqual([1, 0, 0]);
    expect(await countsFor("acme store")).toEqual([tooMany, 1, 1]);
    expect(await countsFor("corner store")).toEqual([tooMany, tooMany, 1]);
  });

  it("takes quotes and wildcards for themselves", async () => {
    expect((await countsFor("100% O'Neil_s")).at(-1)).toBe(1);
    expect(await countsFor("%")).toEqual([1, 0]);
  });
});

it.each(["revenue for Acme", "revenue for Acme Stoer"])("offers the value that %j nearly names", (question) => {
  const context = {
    ...CONTEXT,
    model: MODEL,
    values: new Map([["Shop", ["Acme Store"]]]),
    previous: null,
    inThread: false,
  };
  expect(readQuestion(question, context)).toMatchObject({
    ok: false,
    options: [expect.stringContaining("Acme Store")],
  });
});

it("seeks nothing for a question that is mostly unknown", () => {
  expect(soughtIn("revenue for North Star", ["Star"])?.wholes).toContain("North Star");
  expect(soughtIn("a b c d e", ["a", "b", "c", "d", "e"])).toBeNull();
});
