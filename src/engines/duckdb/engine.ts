import { pathFrom } from "../../core/path-from.ts";
import type { Engine } from "../engine.ts";
import { isDuckDbFile } from "./file.ts";
import { DUCKDB_LEXICON } from "./lexicon.ts";
import { DUCKDB_READINGS } from "./readings.ts";
import { DUCKDB_SQL } from "./sql.ts";
import { DUCKDB_TYPES } from "./types.ts";

export const DUCKDB: Engine<{ readonly path: string }> = {
  name: "DuckDB",
  url: {
    form: "duckdb:path/to/file",
    parse(url, folder) {
      const path = /^duckdb:(?:\/\/)?(.*)$/i.exec(url)?.[1];
      return path && !path.endsWith(":memory:") ? { path: pathFrom(folder, path) } : undefined;
    },
    takesFile: isDuckDbFile,
  },
  secrets: () => [],

  concurrency: 4,
  openDriver: async ({ path }, settings) => (await import("./driver.ts")).openDriver(path, settings),
  readings: DUCKDB_READINGS,

  lexicon: DUCKDB_LEXICON,
  guard: async (sql, tokens) => (await import("./guard.ts")).guard(sql, tokens),
  sql: DUCKDB_SQL,
  // ORDER BY cannot see a named window.
  can: { filterAggregates: true, hintMaterialized: true, nameWindows: false },
  types: DUCKDB_TYPES,
  // Its indexes serve constraints and single rows, and do not speed up analysis.
  indexes: null,

  promptHints:
    "`/` and avg() give floats, even of decimals, so round money to 2 places; `//` divides whole numbers. " +
    "median() of decimals is cut to their scale, so cast to DOUBLE first. Files cannot be read, and PIVOT needs an IN list.",
  planRisks: { highestCost: 5_000_000, hints: null },
  exclusion: {
    systemNames: /^(?:duckdb_|pragma_|sqlite_|pg_(?!typeof$|size_pretty$)|information_schema$|format_type$)/,
    denied: null,
  },
  safety: "opened read-only, with no access to other files",
  remedies: { noTables: "Check that the path names the right file. A view over other files cannot be read." },
};
