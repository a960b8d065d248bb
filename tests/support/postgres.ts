import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import pg from "pg";

export interface TestDatabase {
  readonly name: string;
  /** A superuser's URL. */
  readonly url: string;
  /** Runs as the superuser. Without parameters, `sql` may hold several statements. */
  query<Row extends pg.QueryResultRow = pg.QueryResultRow>(
    sql: string,
    params?: unknown[],
  ): Promise<pg.QueryResult<Row>>;
  /** Makes an unprivileged login role that may SELECT from everything now in the database. */
  readerUrl(): Promise<string>;
  drop(): Promise<void>;
}

function databaseUrl(name: string): string {
  const server = process.env["FOOTNOTE_TEST_POSTGRES"];
  if (!server) throw new Error("The test Postgres is not running. Run tests through vitest, from the project's root.");
  const url = new URL(server);
  url.pathname = name;
  return url.href;
}

export async function withServer<Value>(use: (client: pg.Client) => Promise<Value>): Promise<Value> {
  const client = new pg.Client(databaseUrl("footnote"));
  await client.connect();
  try {
    return await use(client);
  } finally {
    await client.end();
  }
}

/** A database of the caller's own on the run's Postgres: empty, or a copy of `template`. */
export async function createDatabase(template = "template0"): Promise<TestDatabase> {
  const name = `test_${randomBytes(6).toString("hex")}`;
  await withServer((server) => server.query(`CREATE DATABASE ${name} TEMPLATE ${template}`));
  const url = databaseUrl(name);
  const pool = new pg.Pool({ connectionString: url, max: 4, idleTimeoutMillis: 2_000, allowExitOnIdle: true });
  // Tests end connections on purpose, and so does drop().
  pool.on("error", () => {});

  return {
    name,
    url,
    query: (sql, params) => pool.query(sql, params),
    async readerUrl() {
      const reader = new URL(url);
      reader.username = `reader_${randomBytes(6).toString("hex")}`;
      reader.password = randomBytes(12).toString("hex");
      await pool.query(`CREATE ROLE ${reader.username} LOGIN PASSWORD '${reader.password}'`);
      const schemas = await pool.query(
        "SELECT quote_ident(nspname) AS name FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$'",
      );
      for (const schema of schemas.rows) {
        await pool.query(`GRANT USAGE ON SCHEMA ${schema.name} TO ${reader.username}`);
        await pool.query(`GRANT SELECT ON ALL TABLES IN SCHEMA ${schema.name} TO ${reader.username}`);
      }
      return reader.href;
    },
    async drop() {
      if (!pool.ending) await pool.end();
      await withServer((server) => server.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`));
    },
  };
}

/** A private copy of the database that a script builds. Each script is loaded once in a run, by psql. */
export async function loadDatabase(path: string): Promise<TestDatabase> {
  const template = `loaded_${createHash("sha256").update(path).digest("hex").slice(0, 16)}`;
  await withServer(async (server) => {
    await server.query("SELECT pg_advisory_lock(hashtext($1))", [template]);
    if ((await server.query("SELECT FROM pg_database WHERE datname = $1", [template])).rowCount) return;
    const { name, url } = await createDatabase();
    await promisify(execFile)("psql", ["-Xq", "-v", "ON_ERROR_STOP=1", "-f", path, "-c", "ANALYZE", url], {
      env: { ...process.env, PGCLIENTENCODING: "UTF8" },
    });
    await server.query(`ALTER DATABASE ${name} RENAME TO ${template}`);
  });
  return createDatabase(template);
}
