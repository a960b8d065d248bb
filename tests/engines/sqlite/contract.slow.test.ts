import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Database } from "../../sources/support.ts";
import { keepsTheContract } from "../contract/contract.ts";
import { statementsFor } from "../contract/tables.ts";

keepsTheContract({
  name: "SQLite",
  dialect: "sqlite",
  async load(tables) {
    const folder = mkdtempSync(join(tmpdir(), "footnote-contract-"));
    const path = join(folder, "data.sqlite");
    new Database(path).exec(`BEGIN; ${statementsFor("sqlite", tables).join(";")}; COMMIT`).close();
    return { location: { dialect: "sqlite", path }, drop: () => rmSync(folder, { recursive: true }) };
  },
  series: (last) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${last}) SELECT i FROM n`,
  writes: ["REPLACE INTO item VALUES (1, 'x', 1)", "PRAGMA user_version = 7", "VACUUM"],
  values: [["9e999", "number", "Infinity"]],
  listsColumns: "SELECT sql FROM sqlite_schema",
  lacks: ["decimals"],
});
