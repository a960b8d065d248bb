import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { strToU8, zipSync } from "fflate";
import { expect, it } from "vitest";
import { tableNameOf } from "../../src/files/formats.ts";
import { MOST_UNZIPPED_BYTES } from "../../src/files/limits.ts";
import { withScratchFolder } from "../../src/files/scratch-folder.ts";
import { database, read } from "./read.ts";

const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const date = (serial: number) => `<c s="1"><v>${serial}</v></c>`;

/** A cell is a number, a shared text, or its own XML. */
function sheet(rows: (string | number)[][], after = "") {
  return (strings: string[]) => {
    const cell = (value: string | number) => {
      if (typeof value === "number") return `<c><v>${value}</v></c>`;
      return value.startsWith("<c") ? value : `<c t="s"><v>${strings.push(value) - 1}</v></c>`;
    };
    const data = rows.map((row) => `<row>${row.map(cell).join("")}</row>`).join("");
    return `<worksheet><sheetData>${data}</sheetData>${after}</worksheet>`;
  };
}

function workbook(sheets: Record<string, ReturnType<typeof sheet>>, properties = "") {
  const strings: string[] = [];
  const names = Object.keys(sheets);
  const link = (id: string, type: string) =>
    `<Relationship Id="${id}" Type="${RELATIONSHIPS}/${type}" Target="${id}.xml"/>`;
  const listed = names.map(
    (name, at) => `<sheet name="${name}" r:id="s${at}" ${name === "Hidden" ? 'state="hidden"' : ""}/>`,
  );
  const parts = {
    ...Object.fromEntries(names.map((name, at) => [`s${at}.xml`, sheets[name](strings)])),
    "workbook.xml": `<workbook xmlns:r="${RELATIONSHIPS}">${properties}<sheets>${listed.join("")}</sheets></workbook>`,
    "_rels/workbook.xml.rels": `<Relationships>${names.map((_, at) => link(`s${at}`, "worksheet")).join("")}${link("styles", "styles")}${link("strings", "sharedStrings")}</Relationships>`,
    "strings.xml": `<sst>${strings.map((text) => `<si><t>${text}</t></si>`).join("")}</sst>`,
    "styles.xml": `<styleSheet><numFmts><numFmt numFmtId="165" formatCode="#,##0.00\\ [$€-407]"/><numFmt numFmtId="166" formatCode="_(&quot;$&quot;* #,##0.00_)"/><numFmt numFmtId="164" formatCode="0.00 &quot;days&quot;;[Red]-0.00"/></numFmts>
      <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="9"/></cellXfs></styleSheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [`xl/${name}`, strToU8(xml)])));
}

it("reads a sheet as its reader sees it", async () => {
  const rows = [
    ["Targets, in euros"],
    [],
    ["Region", "Day", "Goal", "Rate"],
    ["North", date(45385), "<c><v>0.30000000000000004</v></c>", '<c s="2"><v>1.234</v></c>'],
    ["<c/>", date(45386), "<c><f>A1*2</f><v>1234.5599999999999</v></c>", '<c t="e"><v>#REF!</v></c>'],
    ["West", date(45387), 5, "<c><f>A1</f></c>"],
    ["Total", "<c/>", 1239.86],
  ];
  const merged = '<mergeCells><mergeCell ref="A4:A5"/></mergeCells>';
  expect(await read(workbook({ Plan: sheet(rows, merged), Empty: sheet([]) }), "Targets 2026.xlsx")).toMatchObject({
    tables: [{ name: "targets_2026", origin: "Targets 2026.xlsx", rowCount: 3 }],
    types: "VARCHAR|DATE|DECIMAL(18,2)|DECIMAL(18,3)",
    rows: ["North|2024-04-03|0.30|1.234", "North|2024-04-04|1234.56|", "West|2024-04-05|5.00|"],
    said: expect.stringMatching(/in euros.*merged cells.*“Total”.*“#NOT CALCULATED” and “#REF!”/),
  });
});

it("takes a column's currency from its cells' format or its heading, and adds no two currencies", async () => {
  const [euros, dollars] = [3, 4].map((style) => `<c s="${style}"><v>-1.5</v></c>`);
  const rows = [
    ["Paid", "Owed", "Mixed", "Umsatz (€)", "Plan (k€)"],
    [euros, dollars, euros, 10, 20],
    [euros, dollars, dollars, 30, 50],
  ];
  const { tables, said } = await read(workbook({ Plan: sheet(rows) }), "a.xlsx");
  expect(tables[0].columns.map(({ format }) => format?.currency)).toEqual(["EUR", "USD", undefined, "EUR", undefined]);
  expect(said).toContain("Kept “Mixed” as text, because it mixes");
});

it("reads a cell that is formatted as a percentage as one", async () => {
  const rows = [
    ["Name", "Margin"],
    ["a", '<c s="5"><v>0.07</v></c>'],
    ["b", '<c s="5"><v>-0.01234</v></c>'],
  ];
  expect(await read(workbook({ Plan: sheet(rows) }), "a.xlsx")).toMatchObject({
    tables: [{ columns: [{}, { format: { style: "percent" } }] }],
    rows: ["a|0.07000", "b|-0.01234"],
  });
});

it("makes a table of each sheet that shows, and names one that it cannot read", async () => {
  const days = sheet([["Day"], [date(0)]]);
  const sheets = { "Q1 Plan": days, Hidden: days, Draft: sheet([["Day", "Goal"]]), Actual: days };
  expect(await read(workbook(sheets, '<workbookPr date1904="1"/>'), "Sales.XLSX")).toMatchObject({
    tables: [{ name: "sales_q1_plan", origin: "Sales.XLSX, sheet “Q1 Plan”" }, { name: "sales_actual" }],
    rows: ["1904-01-01"],
    said: expect.stringMatching(/hidden sheet “Hidden”.*did not read Sales\.XLSX, sheet “Draft”/),
  });
});

it("refuses a workbook that is cut short, or says that it unzips past the limit", async () => {
  const bytes = Buffer.from(
    workbook({ Plan: sheet([["Goal"], [1]], `<!-- ${randomBytes(400_000).toString("hex")} -->`) }),
  );
  expect((await read(bytes.subarray(0, 300), "a.xlsx")).said).toMatch(/damaged, has a password/);
  bytes.writeUInt32LE(MOST_UNZIPPED_BYTES + 1, bytes.indexOf("PK\x01\x02") + 24);
  expect((await read(bytes, "a.xlsx")).said).toMatch(/Unzipped.*300 MB/);
});

it("reads every key of JSON Lines, with exact numbers", async () => {
  const lines = '{"id":9007199254740993,"rate":1.234,"a/b":{"x":1}}\n\n{"id":2,"rate":null,"day":"2024-01-31"}\n';
  expect(await read(lines, "events.jsonl")).toMatchObject({
    headings: "id|rate|a/b|day",
    types: "BIGINT|DECIMAL(18,3)|VARCHAR|DATE",
    rows: ['9007199254740993|1.234|{"x":1}|', "2|||2024-01-31"],
    said: "",
  });
});

it("keeps the types of Parquet", async () => {
  const bytes = await withScratchFolder(async (folder) => {
    await database.run(`COPY (SELECT '03/04/2024' AS " Code", 1.10::DECIMAL(9,2) AS Goal) TO '${folder}/a.parquet'`);
    return readFile(`${folder}/a.parquet`);
  });
  expect(await read(bytes, "a.parquet")).toMatchObject({
    tables: [{ rowCount: 1 }],
    headings: "Code|Goal",
    types: "VARCHAR|DECIMAL(9,2)",
    rows: ["03/04/2024|1.10"],
  });
});

it("names a table after its file", () => {
  const names = ["Umsätze (final).v2.csv", "R1.csv", "---.csv"].map((file) => tableNameOf(file));
  expect(names).toEqual(["umsätze_final_v2", "r1_file", "file"]);
});
