import { passwordsIn } from "../../core/secrets.ts";
import type { Engine } from "../engine.ts";
import { pathAt } from "../token.ts";
import { POSTGRES_LEXICON } from "./lexicon.ts";
import { POSTGRES_READINGS } from "./readings.ts";
import { POSTGRES_SQL } from "./sql.ts";
import { POSTGRES_TYPES } from "./types.ts";
import { isPostgresUrl, POSTGRES_URL_FORM, withTlsSettled } from "./url.ts";

export const POSTGRES: Engine<{ readonly url: string }> = {
  name: "PostgreSQL",
  url: {
    form: POSTGRES_URL_FORM,
    parse: (url, folder) => (isPostgresUrl(url) ? { url: withTlsSettled(url, folder) } : undefined),
    takesFile: () => false,
  },
  secrets: ({ url }) => passwordsIn(url),

  concurrency: 4,
  openDriver: async ({ url }, settings) => (await import("./driver.ts")).openDriver(url, settings),
  readings: POSTGRES_READINGS,

  lexicon: POSTGRES_LEXICON,
  guard: async (sql) => (await import("./guard.ts")).guard(sql),
  sql: POSTGRES_SQL,
  can: { filterAggregates: true, hintMaterialized: true, nameWindows: true },
  types: POSTGRES_TYPES,
  indexes: {
    form: "CREATE INDEX [CONCURRENTLY] [name] ON table [USING method] (columns) [INCLUDE (columns)] [WHERE condition]",
    allows: ["no name", "concurrently", "using", "include"],
    methods: ["btree", "hash", "gist", "spgist", "gin", "brin"],
    expressionOf(key) {
      const isCall = key[pathAt(key, 0).end]?.text === "(";
      return key.slice(0, isCall ? key.findLastIndex(({ text }) => text === ")") + 1 : 1);
    },
  },

  promptHints: "Dividing integers truncates, so cast to numeric first.",
  planRisks: { highestCost: 50_000, hints: null },
  exclusion: {
    systemNames:
      /^(?:pg_(?!catalog$|typeof$|size_pretty$).*|information_schema|(?:to_)?reg(?:class|type|namespace)(?:in|out)?|format_type|(?:obj|col)_description|has_\w+_privilege|jsonb?_populate_record(?:set)?)$/,
    denied: /^permission denied/,
  },
  safety: "through a role that is safe to use",
  remedies: {
    noTables: "Check the database's name, and grant the role USAGE on its schemas and SELECT on their tables.",
  },
};
