import { randomUUID } from "node:crypto";
import { z } from "zod";
import { billOf, DEFAULT_BILLING, GIB, tooCostly } from "../billing.ts";
import type { DriverOptions, DriverSettings } from "../driver.ts";
import { notARead } from "../guard-refusals.ts";
import { timedOut } from "../read-refusals.ts";
import { type Page, Refused } from "../warehouse-api.ts";
import type { Api } from "./api.ts";
import { FIELD, ROW, toResultSet } from "./cells.ts";
import type { Project } from "./url.ts";

const POLL_MS = 10_000;
const PAGE_ROWS = 10_000;
const PROBE_SHARE = 0.1;

const BYTES = z.string().regex(/^\d+$/).transform(Number).optional();
const JOB = z.object({
  jobReference: z.object({ location: z.string().optional() }).optional(),
  statistics: z.object({
    query: z.object({
      statementType: z.string().optional(),
      totalBytesProcessed: BYTES,
      totalBytesBilled: BYTES,
      referencedTables: z.array(z.object({ datasetId: z.string(), tableId: z.string() })).default([]),
    }),
  }),
});
const RESULTS = z.discriminatedUnion("jobComplete", [
  z.object({ jobComplete: z.literal(false) }),
  z.object({
    jobComplete: z.literal(true),
    schema: z.object({ fields: z.array(FIELD) }),
    totalRows: z.string(),
    rows: z.array(ROW).default([]),
    pageToken: z.string().optional(),
  }),
]);

/** A statement's way through BigQuery: a dry run, a job under a cap, and pages of rows. */
export function openJobs(api: Api, project: Project, settings: DriverSettings) {
  const { billing = DEFAULT_BILLING, connectTimeoutMs } = settings;
  const briefly = () => AbortSignal.timeout(connectTimeoutMs);

  const queryOf = (sql: string, { timeZone }: DriverOptions) => ({
    query: sql,
    useLegacySql: false,
    defaultDataset: project.dataset && { projectId: project.project, datasetId: project.dataset },
    connectionProperties: [{ key: "time_zone", value: timeZone }],
  });

  /** BigQuery has no read-only session, so its own word on what the statement is stands in for one. */
  async function dryRun(sql: string, options: DriverOptions) {
    const body = {
      jobReference: { projectId: project.project, location: project.location },
      // A cached result is estimated at nothing, and may be gone by the time that the job runs.
      configuration: { dryRun: true, query: { ...queryOf(sql, options), useQueryCache: false } },
    };
    const { jobReference, statistics } = await api.call("jobs", JOB, { body, signal: options.signal });
    const { statementType = "A statement of unknown kind", totalBytesProcessed, referencedTables } = statistics.query;
    if (statementType !== "SELECT") throw new Refused(notARead(statementType.replaceAll("_", " ")));
    // It keeps the size of a table with row-level security to itself.
    const bytes = totalBytesProcessed || (referencedTables.length > 0 ? null : 0);
    return { bytes, tables: referencedTables, location: jobReference?.location ?? project.location };
  }

  /** Holds the whole cap against the run, since an estimate can be low. Gives the cap, and a refusal for passing it. */
  async function holdCap(estimate: number | null, { allowance, isProbe }: DriverOptions) {
    const own = allowance?.statementBytes ?? billing.statementGib * GIB * (isProbe ? PROBE_SHARE : 1);
    const cap = Math.floor(Math.min(own, allowance?.bytesLeft() ?? own));
    const refused = (bytes: number | null) =>
      new Refused(tooCostly(bytes ? billOf(bytes, billing) : null, cap, cap < Math.floor(own) ? "run" : "statement"));
    // BigQuery takes a cap of zero for none.
    if (cap < Math.max(1, estimate ?? 0)) throw refused(estimate);
    await allowance?.charge(cap);
    if (!allowance || allowance.bytesLeft() >= 0) return { cap, overrun: refused(null) };
    // Another of the run's statements took it meanwhile.
    await allowance.charge(-cap);
    throw new Refused(tooCostly(null, allowance.bytesLeft(), "run"));
  }

  async function* pages(sql: string, options: DriverOptions): AsyncGenerator<Page> {
    const { limits, signal, runId, allowance } = options;
    const { bytes, location } = await dryRun(sql, options);
    const { cap, overrun } = await holdCap(bytes, options);
    const jobId = `footnote_${randomUUID()}`;
    const maxResults = String(Math.min(PAGE_ROWS, limits.rows + 1));

    async function pageAt(pageToken?: string) {
      const query = { location, pageToken, maxResults, "formatOptions.useInt64Timestamp": "true" };
      for (;;) {
        const page = await api.call(`queries/${jobId}`, RESULTS, {
          query: { ...query, timeoutMs: `${POLL_MS}` },
          signal,
        });
        if (page.jobComplete) return page;
      }
    }

    async function finish() {
      const configuration = {
        jobTimeoutMs: String(limits.timeoutMs),
        labels: { app: "footnote", ...(runId && { footnote_run: labelOf(runId) }) },
        query: { ...queryOf(sql, options), maximumBytesBilled: String(cap) },
      };
      const body = { jobReference: { projectId: project.project, jobId, location }, configuration };
      // Not aborted with the read, or the job could start after its cancellation has been sent.
      const inserted = await api.request("jobs", { body, signal: briefly() });
      // A conflict is this very job, from an attempt whose reply was lost.
      if (inserted.status !== 409) api.bodyOf(inserted, z.object({}));
      return pageAt();
    }

    let page = await finish().catch(async (error: unknown) => {
      const code = error instanceof Refused && !signal.aborted ? error.refusal.code : null;
      // A job that fails is free. One that is stopped may be billed in full, so what was held for it stays spent.
      if (code === "TOO_COSTLY" || code === "DATABASE_ERROR") await allowance?.charge(-cap);
      else
        await api.request(`jobs/${jobId}/cancel`, { query: { location }, body: {}, signal: briefly() }).catch(() => {});
      if (code === "STATEMENT_TIMEOUT") throw new Refused(timedOut(limits));
      throw code === "TOO_COSTLY" ? overrun : error;
    });
    if (allowance) {
      const { statistics } = await api.call(`jobs/${jobId}`, JOB, { query: { location }, signal });
      await allowance.charge((statistics.query.totalBytesBilled ?? cap) - cap);
    }
    for (; ; page = await pageAt(page.pageToken)) {
      yield { ...toResultSet(page.schema.fields, page.rows, options.timeZone), total: Number(page.totalRows) };
      if (!page.pageToken) return;
    }
  }

  return { dryRun, pages };
}

const labelOf = (text: string) =>
  text
    .toLowerCase()
    .replace(/[^a-z\d_-]/g, "_")
    .slice(0, 63);
