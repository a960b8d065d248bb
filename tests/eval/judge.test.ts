import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { judge } from "../../src/eval/judge.ts";
import { openSource } from "../../src/sources/open-source.ts";
import { AGENT_READ_LIMITS, type Source } from "../../src/sources/source.ts";
import { openTemporary } from "../../src/engines/sqlite/open-database.ts";
import { createDatabase } from "../support/postgres.ts";

const SCORES = `create table scores (name text, points integer);
  insert into scores values ('a', 9), ('b', 5), ('c', 5), ('d', 5), ('e', 1)`;

describe.each(["postgres", "sqlite"] as const)("the order of rows on %s", (dialect) => {
  let source: Source;
  let remove: () => unknown;

  beforeAll(async () => {
    if (dialect === "postgres") {
      const database = await createDatabase();
      await database.query(SCORES);
      source = openSource({ name: "scores", location: { dialect, url: await database.readerUrl() } });
      remove = () => database.drop();
    } else {
      const folder = mkdtempSync(join(tmpdir(), "footnote-test-"));
      const database = openTemporary().exec(SCORES);
      await database.backup(join(folder, "scores.sqlite"));
      database.close();
      source = openSource({ name: "scores", location: { dialect, path: join(folder, "scores.sqlite") } });
      remove = () => rmSync(folder, { recursive: true });
    }
  });
  afterAll(() => source.close().then(remove));

  const read = (sql: string) => source.read(sql, { limits: AGENT_READ_LIMITS, timeZone: "UTC" });
  const names = (letters: string) => ({
    columns: ["who"],
    types: ["string"],
    rows: letters.split("").map((name) => [name]),
  });

  async function accepted(sql: string, answers: string[]): Promise<string[]> {
    const gold = { sql, dialect, ordered: true, result: (await read(sql)).value, reread: () => read(sql), read };
    const right: string[] = [];
    for (const letters of answers) if ((await judge(gold, names(letters), null)) === null) right.push(letters);
    return right;
  }

  it.each([
    ["select name from scores order by points desc; -- best first", ["abcde", "adbce"], ["bacde", "abced"]],
    ["select name from scores order by points desc, name", ["abcde"], ["acbde"]],
    ["select name from scores order by points desc limit 2", ["ab", "ad"], ["ae", "ba", "bc", "abcd", "a"]],
    ["select name from scores order by points desc limit 3", ["adc"], ["abb"]],
    ["select name from scores order by points desc limit 2 offset 3", ["be", "de"], ["ae", "bc"]],
    ["select 'a' union select 'b' order by 1 desc", ["ba"], ["ab"]],
    ["select name from (select * from scores order by name limit 2) as s", ["ab", "ba"], ["ac"]],
    ["select min(name) over (order by name desc) from scores where name <> 'order by' /* order by 1 */", ["baced"], []],
  ])("%s", async (sql, right, wrong) => {
    expect(await accepted(sql, [...right, ...wrong])).toEqual(right);
  });

  it("sees through the dialect's own way to order and cut", async () => {
    const sql = {
      postgres: "((select name from scores order by points desc offset 1 rows fetch first 1 row only))",
      sqlite: "select name from scores order by points desc limit 1, 1",
    }[dialect];
    expect(await accepted(sql, ["a", "b", "c", "d", "e"])).toEqual(["b", "c", "d"]);
  });

  it("accepts an answer that was read after the data had moved", async () => {
    const sql = "select name from scores where points = 9";
    const gold = { sql, dialect, ordered: true, result: names("z"), reread: () => read(sql), read };
    expect(await judge(gold, names("a"), null)).toBeNull();
  });
});
