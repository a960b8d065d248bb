import { passwordsIn } from "../../core/secrets.ts";
import type { Engine } from "../engine.ts";
import { guard } from "./guard.ts";
import { MYSQL_LEXICON } from "./lexicon.ts";
import { MYSQL_READINGS } from "./readings.ts";
import { MYSQL_SQL } from "./sql.ts";
import { MYSQL_TYPES } from "./types.ts";
import { MYSQL_URL_FORM, settledUrl } from "./url.ts";

/** MariaDB too. Every statement is written in what the two share, so only the session's settings differ. */
export const MYSQL: Engine<{ readonly url: string }> = {
  name: "MySQL or MariaDB",
  url: {
    form: MYSQL_URL_FORM,
    parse(text, folder) {
      const url = settledUrl(text, folder);
      return url === undefined ? undefined : { url };
    },
    takesFile: () => false,
  },
  secrets: ({ url }) => passwordsIn(url),

  concurrency: 4,
  openDriver: async ({ url }, settings) => (await import("./driver.ts")).openDriver(url, settings),
  readings: MYSQL_READINGS,

  lexicon: MYSQL_LEXICON,
  guard: async (_, tokens) => guard(tokens),
  sql: MYSQL_SQL,
  can: { filterAggregates: false, hintMaterialized: false, nameWindows: true },
  types: MYSQL_TYPES,
  indexes: {
    form: "CREATE INDEX name ON table (columns)",
    allows: [],
    methods: ["btree"],
    expressionOf: (key) => (key[0]?.text === "(" ? key : key.slice(0, 1)),
  },

  promptHints:
    "Quote names with backticks, since double quotes make text. Join texts with CONCAT, never ||. There is no FILTER, " +
    "FULL JOIN, NULLS LAST, ILIKE, DATE_TRUNC or :: cast. Comparing or grouping text usually ignores case and accents. " +
    "The session is in UTC, and so are NOW(), CURDATE() and TIMESTAMP columns (DATETIME ones carry no zone): write today's " +
    "date as a literal, and use CONVERT_TZ(column, '+00:00', zone) before taking a TIMESTAMP's local day.",
  planRisks: { highestCost: 1_000_000, hints: /^(?:(?:force|use|ignore) (?:index|key)$|straight_join )/ },
  exclusion: {
    systemNames: /^information_schema$/,
    denied: /^SELECT command denied/,
  },
  safety: "in a read-only session, through an account that is safe to use",
  remedies: { noTables: "Check the database's name in the URL, and grant the account SELECT on its tables." },
};
