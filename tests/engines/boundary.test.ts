import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";

const CHECK = fileURLToPath(new URL("../../.ci/check-engines.mjs", import.meta.url));

/** Runs the check on a tree of these files, beside the folders of three engines. */
function check(files: Record<string, readonly string[]>) {
  const root = mkdtempSync(join(tmpdir(), "footnote-boundary-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const name of ["postgres", "sqlite", "mysql"]) mkdirSync(join(root, "src/engines", name), { recursive: true });
  for (const [file, lines] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), lines.join("\n"));
  }
  const { status, stderr } = spawnSync(process.execPath, [CHECK, root], { encoding: "utf8" });
  return { status, places: stderr.match(/^\S+/gm) ?? [] };
}

const DECISIONS = [
  'if (source.dialect === "postgres") return;',
  "if (dialect !== MODEL_DIALECT) return;",
  "if (WANTED === source.dialect) return;",
  "switch (source.dialect) {",
  '  case "mysql":',
  "if (LOOSE.includes(catalogue.dialect)) return;",
  "if (/^my/.test(dialect)) return;",
  'if (dialect.startsWith("post")) return;',
  "const HINTS: Partial<Record<Dialect, string>> = {",
  '  sqlite: "Dates are text.",',
  "  postgres(value) {",
  "const LIMITS = { mysql: 1 };",
  "type Each = { [Name in Dialect]: string };",
  'if (engine.name === "SQLite") return;',
  "const { sql } = ENGINES.postgres;",
  'import { SQLITE } from "../engines/sqlite/engine.ts";',
];

describe("the check that only engines tell engines apart", () => {
  it("names every line outside src/engines/ that decides by a dialect", () => {
    const places = DECISIONS.map((_, at) => `src/semantic/plan.ts:${at + 1}`);
    expect(check({ "src/semantic/plan.ts": DECISIONS })).toEqual({ status: 1, places });
  });

  it("passes the same lines in an engine, and code that asks the table", () => {
    const asking = [
      '// Unlike "postgres", SQLite has no grants.',
      "const { can } = ENGINES[source.dialect];",
      'const help = "Pass --db postgres://host/shop, or sqlite:shop.db";',
    ];
    const files = { "src/engines/mysql/sql.ts": DECISIONS, "src/semantic/plan.ts": asking };
    expect(check(files)).toEqual({ status: 0, places: [] });
  });

  it("lets the ledger read its own URL, and no more", () => {
    const lines = ['import { tlsRemedy } from "../engines/postgres/url.ts";', 'if (dialect === "sqlite") return;'];
    expect(check({ "src/ledger/ledger.ts": lines })).toEqual({ status: 1, places: ["src/ledger/ledger.ts:2"] });
  });

  it("refuses an engine that imports the table of engines", () => {
    const files = { "src/engines/mysql/plan.ts": ['import { ENGINES } from "../engines.ts";'] };
    expect(check(files)).toEqual({ status: 1, places: ["src/engines/mysql/plan.ts:1"] });
  });
});
