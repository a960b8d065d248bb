import { createHash, generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { SNOWFLAKE_LEXICON } from "../../../src/engines/snowflake/lexicon.ts";
import { lex } from "../../../src/engines/token.ts";
import type { Kind, Table } from "../../engines/contract/tables.ts";
import { type Answer, type Asked, claimsOf, listen, openDuck, type Result } from "./duck.ts";
import { fromSnowflake, MACROS } from "./snowflake-sql.ts";

const SUBJECT = "XY12345.FOOTNOTE";
export const TOKEN = "pat+s3cret/token";
export const PASSPHRASE = "open sesame";
/** Small, so that ordinary tests read several. */
const PARTITION_ROWS = 1_000;

const TYPES: Record<Kind, object> = {
  integer: { type: "FIXED", precision: 38, scale: 0 },
  bigint: { type: "FIXED", precision: 38, scale: 0 },
  money: { type: "FIXED", precision: 10, scale: 2 },
  decimal: { type: "FIXED", precision: 38, scale: 9 },
  double: { type: "REAL" },
  text: { type: "TEXT", length: 16_777_216 },
  boolean: { type: "BOOLEAN" },
  date: { type: "DATE" },
  timestamp: { type: "TIMESTAMP_NTZ", precision: 0, scale: 9 },
};

const SUBMIT = z.strictObject({
  statement: z.string(),
  timeout: z.int().min(0).max(604_800).optional(),
  database: z.string(),
  schema: z.string().optional(),
  warehouse: z.string().optional(),
  role: z.string().optional(),
  parameters: z.strictObject({
    multi_statement_count: z.literal("1").optional(),
    query_tag: z.string().max(2_000).optional(),
    rows_per_resultset: z.int().optional(),
    timezone: z.string().default("America/Los_Angeles"),
  }),
});

interface Statement {
  readonly request: z.infer<typeof SUBMIT>;
  readonly requestId: string | null;
  outcome?: Rows | Answer;
  stop(): unknown;
  isCancelled: boolean;
  usedWarehouse: boolean;
}

interface Rows {
  readonly rowType: readonly object[];
  readonly data: readonly (readonly (string | null)[])[];
}

type Grant = readonly [privilege: string, on: string, name: string];

const FOR_EVERYONE: Grant[] = [["CREATE SCHEMA", "DATABASE", "SNOWFLAKE_LEARNING_DB"]];

const failure = (code: string, message: string, status = 422): Answer => [status, { code, message }];

const listing = (names: string, data: Rows["data"]): Rows => ({
  rowType: names.split(" ").map((name) => ({ name, type: "text", scale: null })),
  data,
});

/** Snowflake's SQL API as it is documented. Like Snowflake, it runs any statement: it has no read-only session. */
export async function startSnowflake() {
  const duck = await openDuck(MACROS);
  const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const fingerprint = createHash("sha256")
    .update(keys.publicKey.export({ type: "spki", format: "der" }))
    .digest("base64");
  const databases = new Map<string, readonly Table[]>();
  const statements = new Map<string, Statement>();
  const account = {
    secondaryRoles: [] as string[],
    grants: { READER: [["USAGE", "WAREHOUSE", "SMALL"]] } as Record<string, Grant[]>,
    /** More rows for a SHOW, by what it shows. */
    shown: {} as Record<string, Record<string, string>[]>,
  };

  function isLoggedIn(headers: Asked["headers"]): boolean {
    const token = headers.authorization?.replace(/^Bearer /, "") ?? "";
    const type = headers["x-snowflake-authorization-token-type"];
    if (type !== "KEYPAIR_JWT") return token === (type === "PROGRAMMATIC_ACCESS_TOKEN" ? TOKEN : `oauth-${TOKEN}`);
    const claims = claimsOf(token, keys.publicKey);
    return claims?.sub === SUBJECT && claims.iss === `${SUBJECT}.SHA256:${fingerprint}`;
  }

  async function answer({ method, url, headers, raw }: Asked): Promise<Answer> {
    if (!headers["user-agent"] || headers.accept !== "application/json") return failure("391902", "Bad headers.", 400);
    if (!isLoggedIn(headers)) return failure("390144", "JWT token is invalid.", 401);
    const [found, handle, cancel] = /^\/api\/v2\/statements(?:\/([^/]+)(\/cancel)?)?$/.exec(url.pathname) ?? [];
    if (!found || (method === "GET") !== Boolean(handle && !cancel)) return failure("390404", "Not found.", 404);
    if (!handle) return submit(JSON.parse(raw), url.searchParams);
    const statement = statements.get(handle);
    if (!statement) return failure("000709", `Statement ${handle} not found`);
    if (!cancel) return statusOf(handle, statement, url.searchParams.get("partition"));
    statement.isCancelled = true;
    statement.stop();
    return [200, { code: "000604", message: "SQL execution canceled", statementHandle: handle }];
  }

  const inProgress = (statementHandle: string): Answer => [
    202,
    { code: "333334", message: "In progress.", statementHandle },
  ];

  function submit(body: unknown, query: URLSearchParams): Answer {
    const parsed = SUBMIT.safeParse(body);
    if (!parsed.success) return failure("390142", z.prettifyError(parsed.error), 400);
    const requestId = query.get("requestId");
    const [earlier] = [...statements].find(([, each]) => requestId && each.requestId === requestId) ?? [];
    if (earlier && query.get("retry") === "true") return inProgress(earlier);
    const handle = randomUUID();
    const statement: Statement = {
      request: parsed.data,
      requestId,
      isCancelled: false,
      usedWarehouse: false,
      stop() {},
    };
    statements.set(handle, statement);
    void run(statement)
      .catch((error) => failure("002003", `SQL compilation error:\n${error.message}`))
      .then((outcome) => (statement.outcome = outcome));
    return inProgress(handle);
  }

  async function run(statement: Statement): Promise<Rows | Answer> {
    const { statement: sql, database, schema, warehouse, role = "READER", parameters } = statement.request;
    const tables = databases.get(database);
    if (!tables || schema !== "PUBLIC") throw new Error(`Database '${database}' does not exist or not authorized.`);
    if (
      lex(SNOWFLAKE_LEXICON, sql)
        .slice(0, -1)
        .some(({ text }) => text === ";")
    )
      return failure("000008", "Actual statement count 2 did not match the desired statement count 1.");
    if (sql.startsWith("SELECT CURRENT_ROLE()"))
      return listing("MAIN OTHERS", [[role, JSON.stringify({ roles: account.secondaryRoles.join(), value: "ALL" })]]);
    const [, holder] = /^SHOW GRANTS TO (?:DATABASE )?ROLE (.+)$/.exec(sql) ?? [];
    if (holder)
      return listing(
        "privilege granted_on name",
        account.grants[holder] ?? (holder === "PUBLIC" ? FOR_EVERYONE : null),
      );
    const [, shown] = new RegExp(`^SHOW (.+) IN (?:DATABASE ${database}|SCHEMA ${database}\\.PUBLIC)$`).exec(sql) ?? [];
    if (shown) {
      const records = [...show(shown, tables), ...(account.shown[shown] ?? [])].slice(0, 10_000);
      const names = [...new Set(["created_on", ...records.flatMap(Object.keys)])];
      return listing(
        names.join(" "),
        records.map((record) => names.map((name) => record[name] ?? null)),
      );
    }

    const query = sql.replace(/^EXPLAIN USING JSON /, "");
    const read = tables.filter(({ name }) => new RegExp(`(?:FROM|JOIN) "?${name}\\b`, "i").test(query));
    const names = tables.flatMap((table) => [table, ...table.columns]).map(({ name }) => name);
    const start = (prefix = "") => duck.start(prefix + fromSnowflake(query, names), database, parameters.timezone);
    if (query !== sql) {
      await start("DESCRIBE ").result;
      const scan = { operation: "TableScan", parentOperators: [0], partitionsAssigned: 1, partitionsTotal: 1 };
      const scans = read.map(({ name }, at) => ({ ...scan, id: at + 1, objects: [`${database}.PUBLIC.${name}`] }));
      const plan = {
        GlobalStats: { bytesAssigned: 1_024 * read.length },
        Operations: [[{ id: 0, operation: "Result" }, ...scans]],
      };
      return listing("content", [[JSON.stringify(plan)]]);
    }
    if (read.length > 0 && warehouse !== "SMALL")
      return failure("000606", "No active warehouse selected in the current session.");
    statement.usedWarehouse = true;
    const running = start();
    statement.stop = () => running.stop();
    return encoded(await running.result, sql, parameters.rows_per_resultset || Infinity);
  }

  function statusOf(statementHandle: string, { outcome }: Statement, partition: string | null): Answer {
    if (!outcome) return inProgress(statementHandle);
    if (Array.isArray(outcome)) return outcome;
    const { rowType, data } = outcome;
    const part = (at: number) => data.slice(at * PARTITION_ROWS, (at + 1) * PARTITION_ROWS);
    if (Number(partition) > 0) return [200, { data: part(Number(partition)) }, "gzip"];
    const partitionInfo = Array.from({ length: Math.ceil(data.length / PARTITION_ROWS) }, (_, at) => ({
      rowCount: part(at).length,
    }));
    const resultSetMetaData = { numRows: data.length, format: "jsonv2", rowType, partitionInfo };
    return [200, { code: "090001", statementHandle, resultSetMetaData, data: part(0) }];
  }

  const http = await listen(answer);
  const folder = mkdtempSync(join(tmpdir(), "footnote-snowflake-"));
  const [key, lockedKey] = [{}, { cipher: "aes-256-cbc", passphrase: PASSPHRASE }].map((lock, at) => {
    writeFileSync(join(folder, `${at}.p8`), keys.privateKey.export({ type: "pkcs8", format: "pem", ...lock }));
    return join(folder, `${at}.p8`);
  });

  return {
    ...http,
    account,
    statements,
    lockedKey,
    async load(given: readonly Table[]) {
      const database = `SHOP${databases.size + 1}`;
      const tables = given.map((table) => ({
        ...table,
        name: table.name.toUpperCase(),
        columns: table.columns.map((column) => ({ ...column, name: column.name.toUpperCase() })),
        primaryKey: table.primaryKey.map((name) => name.toUpperCase()),
      }));
      databases.set(database, tables);
      await duck.load(database, tables);
      const base = `snowflake://xy12345.eu-central-1/${database.toLowerCase()}?endpoint=${http.endpoint}`;
      const url = `${base}&warehouse=small&user=footnote&key=${key}`;
      return { base, database, location: { dialect: "snowflake", url } as const, drop() {} };
    },
    async close() {
      http.close();
      await duck.close();
      rmSync(folder, { recursive: true });
    },
  };
}

function show(what: string, tables: readonly Table[]): Record<string, string>[] {
  if (!/^(?:TABLES|VIEWS|COLUMNS|(?:PRIMARY|UNIQUE|IMPORTED) KEYS)$/.test(what))
    throw new Error(`unexpected '${what}'.`);
  return tables.flatMap(({ name, columns, primaryKey, rows }): Record<string, string>[] => {
    const of = { schema_name: "PUBLIC", table_name: name };
    if (what === "TABLES") return [{ schema_name: "PUBLIC", name, comment: "", rows: String(rows.length) }];
    if (what === "COLUMNS")
      return columns.map((column) => ({
        ...of,
        column_name: column.name,
        data_type: JSON.stringify({ ...TYPES[column.kind], nullable: true }),
      }));
    const keys = primaryKey.map((column_name, at) => ({
      ...of,
      column_name,
      key_sequence: `${at + 1}`,
      constraint_name: name,
    }));
    return what === "PRIMARY KEYS" ? keys.toReversed() : [];
  });
}

function encoded({ names, types, rows }: Result, sql: string, most: number): Rows {
  const kinds = {
    "INT|DECIMAL": "fixed",
    DOUBLE: "real",
    BOOLEAN: "boolean",
    ZONE: "timestamp_ltz",
    TIMESTAMP: "timestamp_ntz",
    DATE: "date",
  };
  const rowType = types.map((type, at) => ({
    name: sql.includes(`"${names[at]}"`) ? names[at] : names[at].toUpperCase(),
    type: Object.entries(kinds).find(([pattern]) => String(type).match(pattern))?.[1] ?? "text",
    scale: "scale" in type ? type.scale : 0,
  }));
  function cell(value, at: number): string | null {
    if (value === null) return null;
    if (rowType[at].type === "date") return String(value.days);
    if (value.micros === undefined) return String(value).replace(/^(-?)Infinity$/, "$1inf");
    return `${value.micros}000`.replace(/\d+/, (all) => all.padStart(10, "0")).replace(/\d{9}$/, ".$&");
  }
  return { rowType, data: rows.slice(0, most).map((row) => row.map(cell)) };
}
