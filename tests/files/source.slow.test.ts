import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { locationOf, sourceFromUrl } from "../../src/config/source-url.ts";
import { MOST_FILE_BYTES } from "../../src/files/limits.ts";
import { openSource } from "../../src/sources/open-source.ts";
import { AGENT_READ_LIMITS } from "../../src/sources/source.ts";

const READ = { limits: AGENT_READ_LIMITS, timeZone: "UTC" };
const folder = mkdtempSync(join(tmpdir(), "footnote-test-"));
const put = (name: string, text: string) => writeFileSync(join(folder, name), text);
afterAll(() => rmSync(folder, { recursive: true }));

function open(db: string) {
  const source = openSource(sourceFromUrl("files", db, folder));
  onTestFinished(() => source.close());
  return source;
}

it("reads a folder, says what it left out, and sees a change at once", async () => {
  put("Sales 2026.csv", "Region,Revenue\nNorth,1.10\nWest,2.20\nTotal,3.30\n");
  put("~$Sales.xlsx", "a lock");
  put("huge.csv", "");
  truncateSync(join(folder, "huge.csv"), MOST_FILE_BYTES + 1);
  const source = open(".");
  expect((await source.catalogue()).value.tables).toMatchObject([
    {
      name: "sales_2026",
      notes: ["Sales 2026.csv: Left out the row “Total”.", expect.stringMatching(/huge\.csv.*50 MB/)],
    },
  ]);
  expect((await source.read("SELECT sum(Revenue) FROM sales_2026", READ)).value.rows).toEqual([["3.30"]]);

  put("Sales 2026.csv", "Region,Cost\nNorth,9.10\n");
  expect((await source.catalogue()).value.tables[0].columns).toMatchObject([{ name: "Region" }, { name: "Cost" }]);
  expect((await source.read("SELECT sum(Cost) FROM sales_2026", READ)).value.rows).toEqual([["9.10"]]);
});

it("says how to settle a file that can be read in two ways", async () => {
  put("days.csv", "Day\n03/04/2024\n");
  expect((await open("days.csv").catalogue()).message).toMatch(/3 April.*\?dates=day-first or \?dates=month-first/);
  expect((await open("days.csv?dates=day-first").read("FROM days", READ)).value.rows).toEqual([["2024-04-03"]]);
  expect(() => open("days.csv?dates=dmy")).toThrow(/“dates=dmy” cannot follow/);
});

it("takes a path or a URL after file:, and names one that leads nowhere", async () => {
  expect(locationOf("file:a%20b.csv", "/data")).toMatchObject({ path: "/data/a%20b.csv" });
  expect(locationOf("file:///x/a%20b.csv", "/data")).toMatchObject({ path: "/x/a b.csv" });
  expect((await open("file:gone.csv").catalogue()).message).toMatch(/gone\.csv cannot be read/);
});
