import { passwordsIn } from "../../core/secrets.ts";
import type { Engine } from "../engine.ts";
import { guard } from "./guard.ts";
import { CLICKHOUSE_LEXICON } from "./lexicon.ts";
import { CLICKHOUSE_READINGS } from "./readings.ts";
import { CLICKHOUSE_SQL } from "./sql.ts";
import { CLICKHOUSE_TYPES } from "./types.ts";
import { CLICKHOUSE_URL_FORM, settledUrl } from "./url.ts";

export const CLICKHOUSE: Engine<{ readonly url: string }> = {
  name: "ClickHouse",
  url: {
    form: CLICKHOUSE_URL_FORM,
    parse(text, folder) {
      const url = settledUrl(text, folder);
      return url === undefined ? undefined : { url };
    },
    takesFile: () => false,
  },
  secrets: ({ url }) => passwordsIn(url),

  concurrency: 4,
  openDriver: async ({ url }, settings) => (await import("./driver.ts")).openDriver(url, settings),
  readings: CLICKHOUSE_READINGS,

  lexicon: CLICKHOUSE_LEXICON,
  guard: async (_sql, tokens) => guard(tokens),
  sql: CLICKHOUSE_SQL,
  can: { filterAggregates: false, hintMaterialized: false, nameWindows: false },
  types: CLICKHOUSE_TYPES,
  // Its speed comes from a table's ORDER BY, which no CREATE INDEX changes.
  indexes: null,

  promptHints:
    "Names and most functions are case-sensitive. A DateTime is in the server's zone, so give the zone by name: " +
    "toDate(t, 'Zone'), toDateTime('2025-01-01', 'Zone'). An alias hides a column of its name even in WHERE, so choose new names. " +
    "Dividing a Decimal cuts the result to its scale, so use toFloat64 first, and divide by nullIf(x, 0). " +
    "uniq, quantile and median estimate: use uniqExact and quantileExactInclusive. A sum of 64-bit integers can wrap: use toDecimal128(x, 0). " +
    "Unmatched joins and sums of no rows give NULL here, and FINAL is applied for you. Write no correlated subquery, SETTINGS or FORMAT.",
  planRisks: { highestCost: 5_000_000, hints: null },
  exclusion: { systemNames: /^(?:system|information_schema)$/, denied: /Not enough privileges/ },
  safety: "in read-only mode, as a user that can reach no files or other servers",
  remedies: { noTables: "Check the database's name, and grant the user SELECT on its tables." },
};
