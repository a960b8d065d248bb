import { pathFrom } from "../../core/path-from.ts";
import type { Engine } from "../engine.ts";
import { noReadings } from "../reading.ts";
import { type GuardRules, guardTokens } from "../warehouse-guard.ts";
import { withFileSettled } from "../warehouse-url.ts";
import { BIGQUERY_LEXICON } from "./lexicon.ts";
import { BIGQUERY_SQL } from "./sql.ts";
import { BIGQUERY_TYPES } from "./types.ts";
import { projectIn } from "./url.ts";

const GUARD: GuardRules = {
  reads: /^(?:select|with|from)$/,
  // Models are billed apart from bytes, so no cap would hold them.
  functions: [[/^(?:safe\.)?(?:external_query|external_object_transform|(?:ml|ai|obj)\.\w+)$/, "remote"]],
  // The rest of INFORMATION_SCHEMA holds other people's statements, grants and bills.
  relations:
    /(?:^|\.)information_schema(?!\.(?:tables|columns|column_field_paths|views|schemata|partitions|table_options|table_constraints|key_column_usage|constraint_column_usage)$)/,
};

export const BIGQUERY: Engine<{ readonly url: string }> = {
  name: "BigQuery",
  url: {
    form: "bigquery://project/dataset?credentials=key.json",
    parse: (url, folder) =>
      projectIn(url) && { url: withFileSettled(url, "credentials", (path) => pathFrom(folder, path)) },
    takesFile: () => false,
  },
  secrets: () => [],

  concurrency: 8,
  async openDriver({ url }, settings) {
    const project = projectIn(url);
    if (!project) throw new Error("The address is not BigQuery's.");
    return (await import("./driver.ts")).openDriver(project, settings);
  },
  billsByBytes: true,
  readings: noReadings("Footnote does not read BigQuery's own statistics. Its console has them under Monitoring."),

  lexicon: BIGQUERY_LEXICON,
  guard: async (_sql, tokens) => guardTokens(GUARD, tokens),
  sql: BIGQUERY_SQL,
  // It has a WINDOW clause, but ORDER BY cannot use it.
  can: { filterAggregates: false, hintMaterialized: false, nameWindows: false },
  lacks: ["subqueries in joins", "tables behind aliases", "free reads", "enforced keys"],
  types: BIGQUERY_TYPES,
  indexes: null,

  promptHints:
    "Every statement is billed for the columns and partitions that it scans, whatever its LIMIT: never select *, and " +
    "filter on the partitioning column. Quote names in backticks, and give no column the alias of a table. There is no " +
    "::, ILIKE or FILTER: use CAST, LOWER and COUNTIF. Write DATE_TRUNC(day, MONTH), and UNION ALL or UNION DISTINCT. " +
    "WEEK starts on Sunday unless it is WEEK(MONDAY). A TIMESTAMP does not compare with a DATE or DATETIME. Divide with " +
    "SAFE_DIVIDE. APPROX_ functions only estimate. Keys are not enforced, so a key may repeat.",
  // In MiB scanned.
  planRisks: { highestCost: 1_024, hints: null },
  exclusion: { systemNames: /^(?:information_schema|__tables__|__tables_summary__)$/, denied: /^Access Denied/ },
  safety: "a preview, which runs only what a dry run calls a SELECT",
  remedies: {
    noTables: "Check the project and dataset in its URL, and give the account the role BigQuery Data Viewer on them.",
  },
};
