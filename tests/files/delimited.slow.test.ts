import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MOST_ROWS } from "../../src/files/limits.ts";
import { read } from "./read.ts";

const CLEAN = "Day,Region,Revenue\n2024-01-03,Köln,1234.50\n2024-02-15,South,-20.10\n2024-03-09,Köln,0.07\n";
const ROWS = ["2024-01-03|Köln|1234.50", "2024-02-15|South|-20.10", "2024-03-09|Köln|0.07"];
const [HEAD, BODY] = [CLEAN.slice(0, CLEAN.indexOf("\n") + 1), CLEAN.slice(CLEAN.indexOf("\n") + 1)];
const GERMAN =
  "Day;Region;Revenue\r\n03.01.2024;Köln;1.234,50 €\r\n15.02.2024;South;-20,10 €\r\n09.03.2024;Köln;0,07 €\r\n";

describe("a file saved in another way", () => {
  it.each<[string, string | Uint8Array, RegExp]>([
    ["as it is", CLEAN, /^$/],
    ["with a byte order mark", `\ufeff${CLEAN}`, /^$/],
    ["in UTF-16 with tabs", Buffer.from(`\ufeff${CLEAN.replaceAll(",", "\t")}`, "utf16le"), /^$/],
    ["with split accents and old line ends", CLEAN.normalize("NFD").replaceAll("\n", "\r"), /^$/],
    ["with empty rows and columns", `,,,,\n${CLEAN.replaceAll(/^(.+)$/gm, ",$1,\n")},,,,\n`, /^$/],
    ["quoted, with spaces", CLEAN.replaceAll(/[^,\n]+/g, '"$&"').replaceAll(",", ", "), /^$/],
    ["with Excel's hint", `sep=|\n${CLEAN.replaceAll(",", "|")}`, /^$/],
    [
      "by German Excel",
      Buffer.from(GERMAN.replaceAll("€", "\x80"), "latin1"),
      /Windows-1252.*15 February.*“20,10” as 20\.1,.*in €/,
    ],
    ["by an accountant", CLEAN.replace("1234.50", '" $1,234.50 "').replace("-20.10", "$(20.10)"), /in \$/],
    ["with American dates", CLEAN.replaceAll(/2024-0(\d)-0?(\d+)/g, "$1/$2/24"), /“2\/15\/24” as February 15/],
    ["with mixed dates", CLEAN.replace("2024-01-03", '"Jan 3, 2024"').replace("2024-03-09", "09-Mar-24"), /^$/],
    ["under a padded title", `Sales in thousands,,\n,,\n${CLEAN}`, /Skipped 1 row .*“Sales in thousands”/],
    ["under a title with a comma", `Sales, first quarter\n${CLEAN}`, /Skipped 1 row/],
    ["under details", `Report,Sales\nFrom,2024-01-01\n\n${CLEAN}`, /Skipped 2 rows/],
    ["under groups", `When,Where,What\n${CLEAN}`, /Skipped 1 row/],
    ["with a row of units", `${HEAD},,(EUR)\n${BODY}`, /row of units/],
    ["with its headings again", CLEAN.replace("2024-03", `${HEAD}2024-03`), /1 repeat/],
    ["with a total and a footnote", `${CLEAN}Total,,1214.47\n\nSource: the ledger\n`, /1 line below.*row “Total”\.$/],
    ["with a total on top", `${HEAD},Grand Total,1214.47\n${BODY}`, /row “Grand Total”\.$/],
    ["with a total that is out of date", `${CLEAN}TOTAL,,999\n`, /“TOTAL” is not the sum/],
    ["with a row for all", `${CLEAN},All regions,1214.47\n`, /last row, which is the sum/],
    ["with an average", `${CLEAN},Average,404.82\n`, /last row, which is the average/],
    ["with a total that has no label", `${CLEAN},,1214.47\n`, /last row, which is the sum/],
    [
      "with subtotals",
      `${CLEAN.replace("2024-03", ",Winter total,1214.40\n2024-03")},Subtotal,0.07\n,Total,1214.47\n`,
      /3 rows of totals/,
    ],
  ])("%s gives the same table", async (_, content, said) => {
    expect(await read(content)).toMatchObject({
      headings: "Day|Region|Revenue",
      types: "DATE|VARCHAR|DECIMAL(18,2)",
      rows: ROWS,
      said: expect.stringMatching(said),
    });
  });

  it("is read as Windows-1252 though its first accent is far down", async () => {
    const { rows } = await read(Buffer.from(`Town,Sold\n${"Bonn,1\n".repeat(40_000)}Köln,2\n`, "latin1"));
    expect(rows.at(-1)).toBe("Köln|2");
  });

  it("keeps every amount exact, however its country writes it", async () => {
    const locales = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "pt-BR", "sv-SE", "nl-NL", "pl-PL");
    const amounts = fc.array(fc.integer({ min: -1e13, max: 1e13 }), { minLength: 1, maxLength: 12 });
    const styles = fc.constantFrom<Intl.NumberFormatOptions>(
      { minimumFractionDigits: 2 },
      { style: "currency", currency: "EUR" },
      { style: "currency", currency: "USD", currencySign: "accounting" },
    );
    const property = fc.asyncProperty(
      locales,
      amounts,
      styles,
      fc.constantFrom(",", ";", "\t"),
      async (locale, cents, style, by) => {
        const lines = cents.map((each) => `x${by}"${(each / 100).toLocaleString(locale, style)}"`);
        const { rows } = await read([`Name${by}Amount`, ...lines].join("\r\n"));
        expect(rows).toEqual(cents.map((each) => `x|${(each / 100).toFixed(2)}`));
      },
    );
    await fc.assert(property, { seed: 21, numRuns: 25 });
  });
});

it("says that a row has too few cells", async () => {
  expect((await read(`${CLEAN}2024-04-01,West,\n2024-04-02,5\n`)).said).toMatch(/1 row with too few/);
});

describe("a column", () => {
  const column = (...cells: string[]) => `Name;Value\n${cells.map((cell) => `x;${cell}\n`).join("")}`;
  it.each<[string[], string, string[], RegExp]>([
    [["12,5%", "100 %"], "DECIMAL(18,3)", ["0.125", "1.000"], /25% is 0\.25/],
    [["1.234", "1.234.567"], "BIGINT", ["1234", "1234567"], /as 1234567/],
    [["1.234", "0.125"], "DECIMAL(18,3)", ["1.234", "0.125"], /^$/],
    [["1.5E+3", "2e-2"], "DECIMAL(18,2)", ["1500.00", "0.02"], /^$/],
    [["12345678901234567.89", "1"], "DECIMAL(38,2)", ["12345678901234567.89", "1.00"], /^$/],
    [["01234", "90210"], "VARCHAR", ["01234", "90210"], /^$/],
    [["NA", "EMEA"], "VARCHAR", ["NA", "EMEA"], /^$/],
    [["5", "#DIV/0!"], "BIGINT", ["5", ""], /“#DIV\/0!” under “Value” as empty \(1 row\)/],
    [["5", "6", "12k"], "VARCHAR", ["5", "6", "12k"], /“12k” is not a number/],
    [["$5", "€6"], "VARCHAR", ["$5", "€6"], /mixes “\$” and “€”/],
    [["5%", "0.5"], "VARCHAR", ["5%", "0.5"], /no % sign/],
    [["1,5", "1.5"], "VARCHAR", ["1,5", "1.5"], /mixes decimal points and decimal commas/],
    [["13/01/2024", "01/13/2024"], "VARCHAR", ["13/01/2024", "01/13/2024"], /no one order/],
    [["2024-02-30", "2024-02-01"], "VARCHAR", ["2024-02-30", "2024-02-01"], /“2024-02-30” is not a date/],
    [["2026-01", "Feb 2026"], "DATE", ["2026-01-01", "2026-02-01"], /first day/],
    [["1/31/2024 1:05 PM", "2/1/2024"], "TIMESTAMP", ["2024-01-31 13:05:00", "2024-02-01 00:00:00"], /January 31/],
    [["TRUE", "false"], "BOOLEAN", ["true", "false"], /^$/],
    [["North", "North", "north"], "VARCHAR", ["North", "North", "north"], /“North” and “north”.* different/],
  ])("of %j is %s", async (cells, type, values, said) => {
    expect(await read(column(...cells))).toMatchObject({
      types: `VARCHAR|${type}`,
      rows: values.map((value) => `x|${value}`),
      said: expect.stringMatching(said),
    });
  });

  it("is typed by all its rows, and its text by all its bytes", async () => {
    const lines = `Name,Day,Value\n${"x,01/02/2024,1\n".repeat(60_000)}`;
    const { types, rows, said } = await read(`${lines}Köln,01/13/2024,n/a\n"a\nb",01/02/2024,0.125\n`);
    expect(types).toBe("VARCHAR|DATE|DECIMAL(18,3)");
    expect([rows[0], ...rows.slice(-2)]).toEqual(["x|2024-01-02|1.000", "Köln|2024-01-13|", "a\nb|2024-01-02|0.125"]);
    expect(said).toContain("“n/a”");
  });

  it.each([
    ["03/04/2024", "dates", "month-first", "2024-03-04", "3 April (day first) or March 4 (month first)"],
    ["1,500", "decimals", "point", "1500", "1500 (decimal point) or 1.5 (decimal comma)"],
    ["1.234", "decimals", "comma", "1234", "1.234 (decimal point) or 1234 (decimal comma)"],
  ])("of %s is not guessed at", async (cell, topic, convention, value, meanings) => {
    const { tables, unread } = await read(column(cell));
    expect(tables).toEqual([]);
    expect(unread).toMatchObject([{ message: expect.stringContaining(meanings), ambiguity: { topic } }]);
    expect((await read(column(cell), "a.csv", { [topic]: convention })).rows).toEqual([`x|${value}`]);
  });

  it("follows the file's other columns", async () => {
    const { rows } = await read("Paid;Sent;Units;Price\n03/04/2024;25/04/2024;1.234;2,5\n");
    expect(rows).toEqual(["2024-04-03|2024-04-25|1234|2.5"]);
  });
});

it.each<[string, string, string, string[]]>([
  [
    "a customer called Total",
    "Customer,Land,Sum\nShell,UK,5\nTotal,FR,7\nBP,UK,1\n",
    "Customer|Land|Sum",
    ["Shell|UK|5", "Total|FR|7", "BP|UK|1"],
  ],
  ["a last row without figures", "Region,Goal\nNorth,5\nWest,\n", "Region|Goal", ["North|5", "West|"]],
  ["years as headings", "Region,2023,2024\nNorth,5,6\n", "Region|2023|2024", ["North|5|6"]],
  ["months as headings", "Region,Jan 2026,Feb 2026\nNorth,5,6\n", "Region|Jan 2026|Feb 2026", ["North|5|6"]],
  ["no headings", "North,5.5\nWest,6.5\n", "column_1|column_2", ["North|5.5", "West|6.5"]],
  ["an index without a heading", ",Goal\n0,5\n1,6\n", "column_1|Goal", ["0|5", "1|6"]],
  ["one heading twice", "Goal,goal\n1,2\n", "Goal|goal 2", ["1|2"]],
  [
    "headings in two rows",
    ",Plan,,Actual,\nRegion,Q1,Q2,Q1,Q2\nNorth,1,2,3,5\n",
    "Region|Plan Q1|Plan Q2|Actual Q1|Actual Q2",
    ["North|1|2|3|5"],
  ],
  ["one column with decimal commas", "Betrag\n12,50\n3,20\n", "Betrag", ["12.50", "3.20"]],
  [
    "commas in unquoted text",
    "Name;Goal\nDoe, Jane, Dr;1,5\nRoe, Ray, Mr;2,5\n",
    "Name|Goal",
    ["Doe, Jane, Dr|1.5", "Roe, Ray, Mr|2.5"],
  ],
  ["an inch mark", 'Item,Goal\n27" screen,5\nDesk,6\n', "Item|Goal", ['27" screen|5', "Desk|6"]],
  ["words alone", "Region,Lead\nNorth,Ann\n", "Region|Lead", ["North|Ann"]],
])("reads a table with %s", async (_, content, headings, rows) => {
  expect(await read(content)).toMatchObject({ headings, rows });
});

it.each<[string, string | Uint8Array, RegExp]>(
  [
    ["a.csv", "", /It is empty/],
    ["a.csv", "Region,Goal\n", /no rows below/],
    ["a.csv", "Region,Goal\nNorth,5\nWest,1,234\n", /“West,1,234.*more cells than/],
    ["a.csv", `Region,Goal\n${"North,5\n".repeat(99)}West,1,234,567\n`, /more cells than/],
    ["a.csv", 'Region,Goal\nNorth,5\n"West,6\nEast,7\n', /quotation mark/],
    ["a.csv", "<!DOCTYPE html><html>Sign in", /no table of text/],
    ["a.csv", `${"a,".repeat(1_001)}\n`, /1,000 columns/],
    ["a.tsv", `n\n${"1\n".repeat(MOST_ROWS + 1)}`, /1,048,576 rows/],
    ["a.parquet", "Region,Goal\n", /Reading it failed/],
    ["a.jsonl", '{"a":1}\n{"a":\n', /not valid JSON/],
    ["a.jsonl", "[1]\n", /not an object/],
    ["a.xls", "x", /only \.xlsx/],
  ].map(([name, content, cause]) => [name, cause, content]),
)("refuses %s with %s", async (name, cause, content) => {
  expect(await read(content, name)).toMatchObject({ tables: [], said: expect.stringMatching(cause) });
});
