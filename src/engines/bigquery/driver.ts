import { billOf, DEFAULT_BILLING } from "../billing.ts";
import type { Driver, DriverOptions, DriverSettings, Plan } from "../driver.ts";
import { readsFrom, withinLimits } from "../warehouse-api.ts";
import { escaped } from "../warehouse-sql.ts";
import { surveyOf } from "../warehouse-survey.ts";
import { openApi } from "./api.ts";
import { listTables } from "./catalogue.ts";
import { openJobs } from "./jobs.ts";
import { BIGQUERY_LEXICON } from "./lexicon.ts";
import type { Project } from "./url.ts";

export function openDriver(project: Project, settings: DriverSettings): Driver {
  const api = openApi(project, settings);
  const jobs = openJobs(api, project, settings);
  const list = ({ signal }: DriverOptions) => listTables(api, project, settings.name, signal);

  async function plan(sql: string, options: DriverOptions): Promise<Plan> {
    const { bytes, tables } = await jobs.dryRun(sql, options);
    const bill = bytes === null ? undefined : billOf(bytes, settings.billing ?? DEFAULT_BILLING);
    // A dry run does not say how much of each table is read, so all of it may be.
    const scans = tables.map(({ datasetId: schema, tableId: table }) => {
      return { depth: 1, text: `Scan ${schema}.${table}`, access: "full-scan", table, schema } as const;
    });
    const text = `Query, scanning ${bill?.text ?? "an amount that BigQuery does not give"}`;
    const cost = bytes === null ? null : bytes / 2 ** 20;
    return { steps: [{ depth: 0, text, access: "other", table: null }, ...scans], cost, rows: null, bill };
  }

  async function survey(options: DriverOptions) {
    return surveyOf(BIGQUERY_LEXICON, await list(options), ({ relation: { schema, name } }) => {
      const table = escaped(`${schema}.${name}`, "`");
      return `-- Move ${table} to a dataset on which the account has no role. A grant on its dataset or project reaches it.`;
    });
  }

  return {
    ...readsFrom(settings, jobs.pages),
    tables: (options) => withinLimits(options, async (bounded) => (await list(bounded)).map(({ table }) => table)),
    survey: (options) => withinLimits(options, survey),
    plan: (sql, options) => withinLimits(options, (bounded) => plan(sql, bounded)),
    close: async () => {},
  };
}
