import type pg from "pg";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";

/**
 * An array of what the login role, or any role that it can become, may do beyond the data. Every name and operator
 * is qualified, because the role's own search path could put others in their place.
 */
export const POWERS_SQL = `ARRAY(
  SELECT DISTINCT power FROM pg_catalog.pg_roles r, LATERAL (
    SELECT 'act as a superuser' WHERE r.rolsuper
    UNION ALL
    SELECT pg_catalog.concat('act as ', r.rolname)
    WHERE r.rolname OPERATOR(pg_catalog.=) ANY ('{pg_read_server_files,pg_write_server_files,pg_execute_server_program}')
    UNION ALL
    SELECT pg_catalog.concat('call ', p.proname) FROM pg_catalog.pg_proc p
    WHERE p.proname OPERATOR(pg_catalog.=) ANY ('{pg_read_file,pg_read_binary_file,pg_ls_dir,pg_stat_file,lo_import,lo_export}')
      AND p.pronamespace OPERATOR(pg_catalog.=) 'pg_catalog'::pg_catalog.regnamespace::pg_catalog.oid
      AND pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE')
  ) AS powers (power)
  WHERE pg_catalog.pg_has_role(SESSION_USER, r.oid, 'MEMBER')
  ORDER BY power)`;

const SURROUNDINGS_SQL = `
  SELECT SESSION_USER::text AS role, pg_catalog.quote_ident(pg_catalog.current_database()) AS database,
    ARRAY(SELECT rolname::text FROM pg_catalog.pg_roles WHERE rolname ~ '^footnote_reader') AS taken,
    ARRAY(
      SELECT pg_catalog.quote_ident(nspname) FROM pg_catalog.pg_namespace n
      WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND (nspname = 'public' OR EXISTS (
        SELECT FROM pg_catalog.pg_class WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'v', 'm', 'f')))
      ORDER BY nspname <> 'public', nspname) AS schemas`;

interface Surroundings {
  readonly role: string;
  readonly database: string;
  readonly taken: readonly string[];
  readonly schemas: readonly string[];
}

const MAX_SCHEMAS_NAMED = 30;

/** The message ends, after a blank line, with SQL that runs as printed. */
export async function refuseUnsafeRole(
  client: pg.PoolClient,
  source: string,
  powers: readonly string[],
): Promise<Refusal<"SOURCE_UNSAFE">> {
  await client.query("SET LOCAL statement_timeout = '10s'");
  const [found] = (await client.query<Surroundings>(SURROUNDINGS_SQL)).rows;
  if (!found) throw new Error("the server did not describe its roles");
  const superuser = powers.filter((power) => power === "act as a superuser");
  return refuse(
    "SOURCE_UNSAFE",
    `The source "${source}" connects as "${found.role}", which can ${listOf(superuser.length > 0 ? superuser : powers)}. ` +
      "A read-only transaction does not keep such a role from the server's files, so Footnote will not use it. " +
      "Run this in that database as an administrator, with a password of your own, " +
      `and put the new role in the source's URL:\n\n${readerSql(found)}`,
  );
}

function readerSql({ database, taken, schemas }: Surroundings): string {
  let role = "footnote_reader";
  for (let suffix = 2; taken.includes(role); suffix++) role = `footnote_reader_${suffix}`;
  const named = schemas.slice(0, MAX_SCHEMAS_NAMED).join(", ");
  const grants = [
    `GRANT USAGE ON SCHEMA ${named} TO ${role};`,
    `GRANT SELECT ON ALL TABLES IN SCHEMA ${named} TO ${role};`,
    `ALTER DEFAULT PRIVILEGES IN SCHEMA ${named} GRANT SELECT ON TABLES TO ${role};`,
  ];
  return [
    `CREATE ROLE ${role} LOGIN PASSWORD 'change-me';`,
    `ALTER ROLE ${role} SET default_transaction_read_only = on;`,
    `GRANT CONNECT ON DATABASE ${database} TO ${role};`,
    ...(schemas.length > 0 ? grants : []),
    ...(schemas.length > MAX_SCHEMAS_NAMED
      ? ["-- Repeat the last three for any other schema that it should read."]
      : []),
  ].join("\n");
}
