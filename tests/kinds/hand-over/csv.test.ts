import fc from "fast-check";
import { expect, it } from "vitest";
import { csvHeader, csvRows } from "../../../src/kinds/hand-over/csv-file.ts";

const line = (type, ...cells) => csvRows({ columns: [], types: cells.map(() => type), rows: [cells] });

it("starts with a byte order mark and a quoted header", () => {
  expect(csvHeader(["ID", "東京", "=1+1"])).toBe('\uFEFF"ID","東京","\'=1+1"\r\n');
});

it("keeps every digit, and leaves negative numbers as numbers", () => {
  const decimal = "-1234567890123456789012345678.0123456789";
  expect(line("number", decimal, -5, 0.1 + 0.2, -1e21, "9007199254740993")).toBe(
    `${decimal},-5,0.30000000000000004,-1e+21,9007199254740993\r\n`,
  );
  expect(line("string", "-5")).toBe('"-5"\r\n');
});

it("trusts no text in a number column", () => {
  expect(line("number", "-Infinity", "NaN", "1,=2")).toBe(`"'-Infinity","NaN","1,=2"\r\n`);
});

it("tells null from empty text, and quotes commas, quotes and line breaks", () => {
  expect(line("string", null, "", 'a,"b"\nc', "007", true)).toBe(',"","a,""b""\nc","007",true\r\n');
  expect(csvRows({ columns: ["a"], types: ["string"], rows: [] })).toBe("");
});

it.each([
  "=1+1",
  "+49301",
  "-1+1",
  "@SUM(A1)",
  "\tx",
  "\rx",
  "  =1",
  "\0=1",
  "\u200b=1",
  "\u3000＝1",
  "＋1",
  "－1",
  "＠a",
  "'=1",
])("puts an apostrophe before %j", (text) => expect(line("string", text)).toBe(`"'${text}"\r\n`));

it.each([
  ["a;=1+1;", "a;'=1+1;"],
  ["a\r\n =1", "a\r\n' =1"],
  ["a;-SUM(A1)", "a;'-SUM(A1)"],
])("disarms %j for a reader that splits at semicolons", (text, written) => {
  expect(line("string", text)).toBe(`"${written}"\r\n`);
});

it.each(["a=b", "'tis", "to do:\n- milk (2)\n- tea", "home; +49 30 1", "a@b.c"])("leaves %j alone", (text) => {
  expect(line("string", text)).toBe(`"${text}"\r\n`);
});

it("writes any text as one field that starts no formula and gains only apostrophes", () => {
  const unit = fc.constantFrom(...Array.from('=+-@\t\r\n ",;(a＝'));
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const [, inside] = /^"((?:[^"]|"")*)"\r\n$/.exec(line("string", text));
      expect(inside.normalize("NFKC")).not.toMatch(/^\s*[=+\-@]|^[\t\r]|[;\n] *=/);
      expect(inside.replaceAll('""', '"').replaceAll("'", "")).toBe(text);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});
