import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Kind, Table } from "../../engines/contract/tables.ts";
import { fromBigQuery, MACROS, statementTypeOf } from "./bigquery-sql.ts";
import { type Answer, type Asked, claimsOf, listen, openDuck, type Result } from "./duck.ts";

const PROJECT = "acme-data";
const EMAIL = `reader@${PROJECT}.iam.gserviceaccount.com`;
const SCOPE = "https://www.googleapis.com/auth/bigquery";
/** Not the default, so that a job cannot be found without it. */
const LOCATION = "europe-west3";
const MIB = 2 ** 20;
/** Small, so that ordinary tests turn pages. */
const PAGE = { rows: 1_000, tables: 3, waitMs: 200 };

const FIELD_TYPES: Record<Kind, string> = {
  integer: "INTEGER",
  bigint: "INTEGER",
  money: "NUMERIC",
  decimal: "NUMERIC",
  double: "FLOAT",
  text: "STRING",
  boolean: "BOOLEAN",
  date: "DATE",
  timestamp: "DATETIME",
};

const digits = z.string().regex(/^\d+$/);
const INSERT = z.strictObject({
  jobReference: z.strictObject({
    projectId: z.literal(PROJECT),
    jobId: z
      .string()
      .regex(/^[\w-]{1,1024}$/)
      .optional(),
    location: z.literal(LOCATION).optional(),
  }),
  configuration: z.strictObject({
    dryRun: z.boolean().optional(),
    jobTimeoutMs: digits.optional(),
    labels: z.record(z.string().regex(/^[a-z][a-z\d_-]{0,62}$/), z.string().regex(/^[a-z\d_-]{0,63}$/)).optional(),
    query: z.strictObject({
      query: z.string(),
      useLegacySql: z.literal(false),
      useQueryCache: z.boolean().optional(),
      maximumBytesBilled: digits.optional(),
      defaultDataset: z.strictObject({ projectId: z.literal(PROJECT), datasetId: z.string() }).optional(),
      connectionProperties: z.array(z.strictObject({ key: z.literal("time_zone"), value: z.string() })).optional(),
    }),
  }),
});

export interface Stored extends Table {
  /** What a scan of it is billed for. */
  bytes?: number;
  /** It has row-level security, so a dry run gives no size. */
  isSecured?: boolean;
  /** More of what `tables.get` says. */
  more?: object;
}

interface Job {
  readonly configuration: z.infer<typeof INSERT>["configuration"];
  readonly done: Promise<Result | Answer>;
  stop(): unknown;
  billed: number;
  isCancelled: boolean;
}

const failure = (code: number, reason: string, message: string): Answer => [
  code,
  { error: { code, message, errors: [{ message, domain: "global", reason }] } },
];

/** BigQuery's REST API v2 as it is documented, for one project, with Google's token exchange beside it. */
export async function startBigQuery() {
  const duck = await openDuck(MACROS);
  const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const datasets = new Map<string, readonly Stored[]>();
  const jobs = new Map<string, Job>();

  async function answer({ method, url, headers, raw }: Asked): Promise<Answer> {
    if (url.pathname === "/token") {
      if (new URLSearchParams(raw).get("subject_token") !== "from-the-workload")
        return [400, { error: "invalid_grant" }];
      return [200, { access_token: "exchanged", token_type: "Bearer", expires_in: 3_600 }];
    }
    const token = headers.authorization?.replace(/^Bearer /, "") ?? "";
    const claims = claimsOf(token, keys.publicKey);
    if (token !== "exchanged" && (claims?.iss !== EMAIL || claims.scope !== SCOPE))
      return failure(401, "authError", "Request had invalid authentication credentials.");
    const [, project, path = ""] = /^\/bigquery\/v2\/projects\/([^/]+)\/(.*)$/.exec(url.pathname) ?? [];
    if (project !== PROJECT) return failure(404, "notFound", `Not found: Project ${project}`);
    const [kind, id = "", part, name] = path.split("/").map(decodeURIComponent);
    const query = url.searchParams;
    if (method === "GET" && kind === "datasets") return describe(id, name, Number(query.get("pageToken")));
    if (method === "POST" && path === "jobs") return insert(JSON.parse(raw));

    const job = query.get("location") === LOCATION ? jobs.get(id) : undefined;
    if (!job) return failure(404, "notFound", `Not found: Job ${PROJECT}:${id}`);
    if (method === "GET" && kind === "queries") return results(job, query);
    if (method === "GET") return [200, { statistics: { query: { totalBytesBilled: String(job.billed) } } }];
    if (part !== "cancel") return failure(404, "notFound", "Not found");
    job.isCancelled = true;
    job.stop();
    return [200, { kind: "bigquery#jobCancelResponse" }];
  }

  function describe(datasetId: string, tableId: string | undefined, from: number): Answer {
    const paged = (key: string, all: object[]): Answer => {
      const to = from + PAGE.tables;
      return [200, { [key]: all.length > 0 ? all.slice(from, to) : undefined, nextPageToken: all[to] && String(to) }];
    };
    if (!datasetId)
      return paged(
        "datasets",
        [...datasets.keys()].map((id) => ({ datasetReference: { datasetId: id } })),
      );
    const tables = datasets.get(datasetId);
    if (!tables) return failure(404, "notFound", `Not found: Dataset ${PROJECT}:${datasetId}`);
    const listed = ({ name }: Table) => ({
      type: "TABLE",
      tableReference: { projectId: PROJECT, datasetId, tableId: name },
    });
    if (!tableId) return paged("tables", tables.map(listed));
    const table = tables.find(({ name }) => name === tableId);
    if (!table) return failure(404, "notFound", `Not found: Table ${tableId}`);
    const fields = table.columns.map(({ name, kind }) => ({ name, type: FIELD_TYPES[kind] }));
    const tableConstraints = table.primaryKey.length > 0 ? { primaryKey: { columns: table.primaryKey } } : undefined;
    return [
      200,
      { ...listed(table), schema: { fields }, numRows: `${table.rows.length}`, tableConstraints, ...table.more },
    ];
  }

  async function insert(body: unknown): Promise<Answer> {
    const parsed = INSERT.safeParse(body);
    if (!parsed.success) return failure(400, "invalid", z.prettifyError(parsed.error));
    const { jobReference, configuration } = parsed.data;
    const { query: sql, defaultDataset, connectionProperties, maximumBytesBilled } = configuration.query;
    const datasetId = defaultDataset?.datasetId;
    const start = (prefix = "") =>
      duck.start(prefix + fromBigQuery(sql), datasetId, connectionProperties?.[0]?.value ?? "UTC");
    const read = (datasets.get(datasetId ?? "") ?? []).filter(({ name }) =>
      new RegExp(`(?:FROM|JOIN) \`?${name}\\b`, "i").test(sql),
    );
    const sum = (bytesOf: (table: Stored) => number) => read.reduce((total, table) => total + bytesOf(table), 0);
    const located = { ...jobReference, location: LOCATION };
    const invalid = (error: Error) => failure(400, "invalidQuery", error.message);

    if (configuration.dryRun) {
      const statementType = statementTypeOf(sql);
      try {
        if (statementType === "SELECT") await start("DESCRIBE ").result;
      } catch (error) {
        return invalid(error as Error);
      }
      const referencedTables = read.map(({ name }) => ({ projectId: PROJECT, datasetId, tableId: name }));
      const bytes = read.some(({ isSecured }) => isSecured) ? undefined : String(sum((table) => table.bytes ?? 1_000));
      return [
        200,
        {
          jobReference: located,
          statistics: { query: { statementType, referencedTables, totalBytesProcessed: bytes } },
        },
      ];
    }

    const { jobId = "" } = jobReference;
    if (jobs.has(jobId)) return failure(409, "duplicate", `Already Exists: Job ${PROJECT}:${LOCATION}.${jobId}`);
    const billed = sum(({ bytes = 0 }) => Math.max(10 * MIB, bytes));
    const job: Job = {
      configuration,
      billed: 0,
      isCancelled: false,
      stop() {},
      done: Promise.resolve().then(run).catch(invalid),
    };
    async function run() {
      if (billed > (Number(maximumBytesBilled) || Infinity)) {
        const message = `Query exceeded limit for bytes billed: ${maximumBytesBilled}. ${billed} or higher required.`;
        return failure(400, "bytesBilledLimitExceeded", message);
      }
      const running = start();
      job.stop = () => running.stop();
      const result = await running.result;
      job.billed = billed;
      return result;
    }
    jobs.set(jobId, job);
    return [200, { jobReference: located, status: { state: "RUNNING" } }];
  }

  async function results(job: Job, query: URLSearchParams): Promise<Answer> {
    const done = await Promise.race([job.done, sleep(PAGE.waitMs, null, { ref: false })]);
    if (!done) return [200, { jobComplete: false }];
    if (Array.isArray(done)) return done;
    const from = Number(query.get("pageToken"));
    const to = from + Math.min(PAGE.rows, Number(query.get("maxResults") ?? Infinity));
    const fields = done.names.map((name, at) => fieldOf(name, done.types[at]));
    const isExact = query.get("formatOptions.useInt64Timestamp") === "true";
    const rows = done.rows.slice(from, to).map((row) => rowOf(fields, row, isExact));
    const pageToken = to < done.rows.length ? String(to) : undefined;
    return [
      200,
      {
        jobComplete: true,
        schema: { fields },
        totalRows: `${done.rows.length}`,
        pageToken,
        ...(rows.length > 0 && { rows }),
      },
    ];
  }

  const http = await listen(answer);
  const folder = mkdtempSync(join(tmpdir(), "footnote-bigquery-"));
  function file(name: string, content: unknown): string {
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
    return join(folder, name);
  }
  const accountWith = (name: string, key = keys.privateKey) =>
    file(name, {
      type: "service_account",
      client_email: EMAIL,
      private_key: key.export({ type: "pkcs8", format: "pem" }),
      token_uri: `${http.endpoint}/token`,
    });
  const key = accountWith("key.json");

  return {
    ...http,
    jobs,
    file,
    accountWith,
    /** Default credentials that lead nowhere but here. */
    workloadFile: file("workload.json", {
      type: "external_account",
      audience: "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/pool/providers/own",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${http.endpoint}/token`,
      credential_source: { file: file("subject", "from-the-workload") },
    }),
    async load(tables: readonly Stored[]) {
      const dataset = `shop${datasets.size + 1}`;
      datasets.set(dataset, tables);
      await duck.load(dataset, tables);
      const url = `bigquery://${PROJECT}/${dataset}?endpoint=${http.endpoint}&credentials=${key}`;
      return { dataset, location: { dialect: "bigquery", url } as const, drop() {} };
    },
    async close() {
      http.close();
      await duck.close();
      rmSync(folder, { recursive: true });
    },
  };
}

function fieldOf(name: string, type) {
  if (type.valueType) return { ...fieldOf(name, type.valueType), mode: "REPEATED" };
  if (type.entryNames)
    return { name, type: "RECORD", fields: type.entryNames.map((each, at) => fieldOf(each, type.entryTypes[at])) };
  const names = {
    INT: "INTEGER",
    DECIMAL: "NUMERIC",
    DOUBLE: "FLOAT",
    BOOLEAN: "BOOLEAN",
    ZONE: "TIMESTAMP",
    TIMESTAMP$: "DATETIME",
    DATE: "DATE",
  };
  return { name, type: Object.entries(names).find(([pattern]) => String(type).match(pattern))?.[1] ?? "STRING" };
}

function rowOf(fields, values, isExact: boolean) {
  function encoded(field, value) {
    if (value === null) return null;
    if (field.mode) return value.items.map((item) => ({ v: encoded({ ...field, mode: undefined }, item) }));
    if (field.fields) return rowOf(field.fields, Object.values(value.entries), isExact);
    if (field.type === "TIMESTAMP")
      return isExact ? String(value.micros) : (Number(value.micros) / 1e6).toExponential();
    if (field.type === "DATETIME")
      return String(value)
        .replace(" ", "T")
        .replace(/\.\d+$/, (part) => part.padEnd(7, "0"));
    return field.type === "NUMERIC" ? String(value).replace(/(\.\d*[1-9])0+$|\.0+$/, "$1") : String(value);
  }
  return { f: fields.map((field, at) => ({ v: encoded(field, values[at]) })) };
}
