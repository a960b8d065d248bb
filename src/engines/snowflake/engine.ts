import { pathFrom } from "../../core/path-from.ts";
import type { Engine } from "../engine.ts";
import { noReadings } from "../reading.ts";
import { withFileSettled } from "../warehouse-url.ts";
import { guard } from "./guard.ts";
import { SNOWFLAKE_LEXICON } from "./lexicon.ts";
import { SNOWFLAKE_SQL } from "./sql.ts";
import { SNOWFLAKE_TYPES } from "./types.ts";
import { accountIn, secretsIn } from "./url.ts";

export const SNOWFLAKE: Engine<{ readonly url: string }> = {
  name: "Snowflake",
  url: {
    form: "snowflake://account/database?warehouse=name&user=name&key=key.p8",
    parse: (url, folder) => accountIn(url) && { url: withFileSettled(url, "key", (path) => pathFrom(folder, path)) },
    takesFile: () => false,
  },
  secrets: ({ url }) => secretsIn(url),

  concurrency: 8,
  async openDriver({ url }, settings) {
    const account = accountIn(url);
    if (!account) throw new Error("The address is not Snowflake's.");
    return (await import("./driver.ts")).openDriver(account, settings);
  },
  readings: noReadings("Footnote does not read Snowflake's own statistics. Snowsight has them under Monitoring."),

  lexicon: SNOWFLAKE_LEXICON,
  guard: async (_sql, tokens) => guard(tokens),
  sql: SNOWFLAKE_SQL,
  can: { filterAggregates: false, hintMaterialized: false, nameWindows: false },
  lacks: ["subqueries in joins", "free reads", "enforced keys"],
  types: SNOWFLAKE_TYPES,
  indexes: null,

  promptHints:
    "Bare names are read in capitals, so quote a name only as the catalogue does. There is no FILTER or IS TRUE: use " +
    "COUNT_IF and CASE. A quotient keeps about six decimals, so cast to DOUBLE for a small share, and divide by " +
    "NULLIF(x, 0). Nulls sort first under DESC, so add NULLS LAST. A TIMESTAMP_TZ is truncated in its own offset: cast it " +
    "to TIMESTAMP_LTZ first. APPROX_ functions only estimate. Keys are not enforced, so a key may repeat.",
  // In MiB scanned.
  planRisks: { highestCost: 1_024, hints: null },
  exclusion: { systemNames: /^information_schema$/, denied: /does not exist or not authorized/ },
  safety: "a preview, through roles that can only read",
  remedies: {
    noTables: "Check the database's name, and grant the role USAGE on it and its schemas, and SELECT on their tables.",
  },
};
