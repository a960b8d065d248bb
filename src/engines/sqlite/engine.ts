import { pathFrom } from "../../core/path-from.ts";
import type { Engine } from "../engine.ts";
import { foldCase } from "../token.ts";
import { guard } from "./guard.ts";
import { SQLITE_LEXICON } from "./lexicon.ts";
import { SQLITE_READINGS } from "./readings.ts";
import { SQLITE_SQL } from "./sql.ts";
import { SQLITE_TYPES } from "./types.ts";

const KEY_OPTIONS = /^(?:collate \S+ ?)?(?:asc|desc)?$/;

export const SQLITE: Engine<{ readonly path: string }> = {
  name: "SQLite",
  url: {
    form: "sqlite:path/to/file",
    parse(url, folder) {
      const path = /^sqlite:(?:\/\/)?(.*)$/i.exec(url)?.[1];
      return path && !path.endsWith(":memory:") ? { path: pathFrom(folder, path) } : undefined;
    },
    // Its files have no usual extension, so it stays last among the dialects.
    takesFile: () => true,
  },
  secrets: () => [],

  concurrency: 8,
  openDriver: async ({ path }, settings) => (await import("./driver.ts")).openDriver(path, settings),
  readings: SQLITE_READINGS,

  lexicon: SQLITE_LEXICON,
  guard: async (_sql, tokens) => guard(tokens),
  stringTakenForName: /no such column: "([^]*)" - should this be a string literal/,
  impliedSchema: "main",
  sql: SQLITE_SQL,
  can: { filterAggregates: true, hintMaterialized: true, nameWindows: true },
  types: SQLITE_TYPES,
  indexes: {
    form: "CREATE INDEX name ON table (columns) [WHERE condition]",
    allows: [],
    methods: ["btree"],
    expressionOf(key) {
      const words = key.map(({ text }) => foldCase(text));
      const end = words.findIndex((_, at) => at > 0 && KEY_OPTIONS.test(words.slice(at).join(" ")));
      return end < 0 ? key : key.slice(0, end);
    },
  },

  promptHints:
    "Dividing integers truncates, so multiply by 1.0 first. Dates are usually text: use " +
    "date() and strftime(). Put strings in single quotes, and round sums of money to 2 places.",
  planRisks: { highestCost: null, hints: /^(?:indexed by|not indexed|(?:likely|unlikely|likelihood) \()$/ },
  exclusion: { systemNames: /^(?:sqlite_|pragma_)/, denied: null },
  safety: "opened read-only",
  remedies: { noTables: "Check that the path names the right file." },
};
