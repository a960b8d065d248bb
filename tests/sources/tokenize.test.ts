import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ENGINES } from "../../src/engines/engines.ts";
import { literal } from "../../src/engines/sql-writer.ts";
import { statementKey, tokenize } from "../../src/sources/tokenize.ts";

const DIALECTS = ["postgres", "sqlite"] as const;
const read = (dialect, sql) => tokenize(dialect, sql).map(({ kind, value }) => `${kind} ${value}`);
const awkwardText = fc
  .array(fc.constantFrom(..."'\"`[]\\$-/*;eEuUx&1. \n東😀".match(/[^]/gu)), { maxLength: 30 })
  .map((characters) => characters.join(""));

describe("tokenize", () => {
  it("reads PostgreSQL's strings, names, comments and operators", () => {
    const sql = String.raw`SELECT /* a /* b */ c */ E'it\'s\n', $x$ '$$ $x$, U&"d\0061t", "A""b", a$1=-1.5e3::int, $2 -- z`;
    expect(read("postgres", sql).filter((token) => token !== "punctuation ,")).toEqual([
      "word select",
      "string it's\n",
      "string  '$$ ",
      "quoted dat",
      'quoted A"b',
      "word a$1",
      "operator =",
      "operator -",
      "number 1.5e3",
      "operator ::",
      "word int",
      "parameter $2",
    ]);
  });

  it("reads SQLite's, where comments do not nest and a backslash is a character", () => {
    expect(read("sqlite", "/* /* */ [a b] `c``d` '\\' ->> :name -- \r hidden\n0x1F")).toEqual([
      "quoted a b",
      "quoted c`d",
      "string \\",
      "operator ->>",
      "parameter :name",
      "number 0x1F",
    ]);
  });

  it.each(DIALECTS)("marks an unclosed quote as invalid in %s", (dialect) => {
    expect(read(dialect, "SELECT 'a''; 1")).toEqual(["word select", "invalid 'a''; 1"]);
  });

  it.each(DIALECTS)("gives ordered, true offsets for any text in %s", (dialect) => {
    const property = fc.property(awkwardText, (sql) => {
      const tokens = tokenize(dialect, sql);
      tokens.forEach((token, index) => {
        expect(sql.slice(token.start, token.end)).toBe(token.text);
        expect(token.start).toBeGreaterThanOrEqual(tokens[index - 1]?.end ?? 0);
      });
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it.each(DIALECTS)("reads back whatever was quoted for %s", (dialect) => {
    const property = fc.property(awkwardText, (text) => {
      const sql = `${literal(ENGINES[dialect].sql, text)} ${ENGINES[dialect].sql.quoteName(text)}`;
      expect(read(dialect, sql)).toEqual([`string ${text}`, `quoted ${text}`]);
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });
});

describe.each(DIALECTS)("statementKey in %s", (dialect) => {
  const key = (sql) => statementKey(dialect, sql);

  it("ignores spacing, comments, case and a trailing semicolon", () => {
    expect(key("select\n  SUM( Total )/* why */from T where a=-1 ; -- done")).toBe(
      key("SELECT sum(total) FROM t WHERE a = - 1"),
    );
  });

  it.each([
    ["SELECT 'USA'", "SELECT 'usa'"],
    ["SELECT 'a b'", "SELECT 'a  b'"],
    ["SELECT 1", "SELECT 2"],
    ["SELECT * FROM order", 'SELECT * FROM "order"'],
    ["SELECT 'a'", 'SELECT "a"'],
  ])("tells %s from %s", (one, other) => {
    expect(key(one)).not.toBe(key(other));
  });

  it("minds the case of a quoted name only where the engine does", () => {
    expect(key('SELECT "Name"') === key('SELECT "name"')).toBe(dialect === "sqlite");
  });
});
