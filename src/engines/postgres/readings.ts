import { MOST_READING_ROWS, type ReadingKind, type Recipe } from "../reading.ts";

const LIMIT = `LIMIT ${MOST_READING_ROWS + 1}`;
const HERE = "datname = current_database()";

const secondsSince = (instant: string) => `round(extract(epoch FROM clock_timestamp() - ${instant})::numeric, 1)`;
const megabytes = (bytes: string) => `round(${bytes} / 1048576.0, 2)`;
const statement = (text: string) => String.raw`left(regexp_replace(${text}, '\s+', ' ', 'g'), 300)`;
const TABLE_NAME = "relid::regclass::text AS table_name";

const withoutStats = (missing: string) => ({
  sql: "SELECT pg_has_role('pg_read_all_stats', 'USAGE')",
  otherwise: `This role cannot see ${missing}. To see them, grant it pg_read_all_stats.`,
});

/** Each keeps to the source's own database, though the server's views span all of them. */
export const POSTGRES_READINGS: Record<ReadingKind, Recipe> = {
  sessions: {
    about: "Other sessions in this database, with the oldest open transaction first.",
    sql: `SELECT pid::text AS pid, usename AS role, application_name AS application, state, wait_event,
  ${secondsSince("xact_start")} AS transaction_seconds,
  ${secondsSince("state_change")} AS seconds_in_state,
  ${statement("query")} AS latest_statement
FROM pg_catalog.pg_stat_activity
WHERE ${HERE} AND pid <> pg_backend_pid()
ORDER BY xact_start NULLS LAST, state_change ${LIMIT}`,
    seesAll: withoutStats("the state, times or statements of other roles' sessions"),
  },
  locks: {
    about: "Sessions in this database that wait for a lock, each with its blocker, longest wait first.",
    sql: `SELECT waiting.pid::text AS waiting_pid, blocker.pid::text AS blocking_pid,
  wanted.mode, coalesce(wanted.relation::regclass::text, wanted.locktype) AS waiting_for,
  ${secondsSince("waiting.query_start")} AS waiting_seconds,
  blocking.state AS blocking_state,
  ${statement("waiting.query")} AS waiting_statement,
  ${statement("blocking.query")} AS blocking_statement
FROM pg_catalog.pg_locks wanted
JOIN pg_catalog.pg_stat_activity waiting ON waiting.pid = wanted.pid AND waiting.${HERE}
LEFT JOIN LATERAL (SELECT DISTINCT unnest(pg_blocking_pids(wanted.pid)) AS pid) blocker ON true
LEFT JOIN pg_catalog.pg_stat_activity blocking ON blocking.pid = blocker.pid AND blocking.${HERE}
WHERE NOT wanted.granted
ORDER BY waiting.query_start, waiting.pid ${LIMIT}`,
    seesAll: withoutStats("the times or statements of other roles' sessions"),
  },
  "slow-queries": {
    about: "Statements that took 10 ms or more in all since the statistics were last reset, longest total first.",
    sql: `SELECT ${statement("query")} AS statement, calls,
  round(total_exec_time::numeric, 1) AS total_ms, round(mean_exec_time::numeric, 1) AS mean_ms,
  round(max_exec_time::numeric, 1) AS max_ms, rows AS rows_returned
FROM pg_stat_statements
WHERE dbid = (SELECT oid FROM pg_catalog.pg_database WHERE ${HERE}) AND total_exec_time >= 10
ORDER BY total_exec_time DESC ${LIMIT}`,
    remedy:
      "It needs PostgreSQL 13 or later with the pg_stat_statements extension: preloaded, created in this database, " +
      "and on the role's search path.",
    seesAll: withoutStats("the texts of other roles' statements"),
  },
  "table-stats": {
    about: "Tables by the rows read in full scans since the statistics were last reset. Row counts are estimates.",
    sql: `SELECT ${TABLE_NAME}, seq_scan AS full_scans, seq_tup_read AS rows_read_in_full_scans,
  idx_scan AS index_scans, n_live_tup AS live_rows, n_dead_tup AS dead_rows,
  greatest(last_vacuum, last_autovacuum)::timestamptz(0) AS last_vacuumed,
  greatest(last_analyze, last_autoanalyze)::timestamptz(0) AS last_analyzed
FROM pg_catalog.pg_stat_user_tables
ORDER BY seq_tup_read DESC, relname ${LIMIT}`,
  },
  "index-stats": {
    about: "Indexes by their use on this server since the statistics were last reset, least used and largest first.",
    sql: `SELECT indexrelname AS index_name, ${TABLE_NAME}, idx_scan AS scans,
  ${megabytes("pg_relation_size(indexrelid)")} AS size_mb, indisunique AS enforces_uniqueness, indisvalid AS is_valid
FROM pg_catalog.pg_stat_user_indexes JOIN pg_catalog.pg_index USING (indexrelid)
ORDER BY idx_scan, pg_relation_size(indexrelid) DESC, indexrelname ${LIMIT}`,
  },
  storage: {
    about: "Tables by their size on disk, largest first.",
    sql: `SELECT ${TABLE_NAME}, ${megabytes("pg_total_relation_size(relid)")} AS total_mb,
  ${megabytes("pg_table_size(relid)")} AS data_mb, ${megabytes("pg_indexes_size(relid)")} AS indexes_mb
FROM pg_catalog.pg_stat_user_tables
ORDER BY pg_total_relation_size(relid) DESC, relname ${LIMIT}`,
  },
  health: {
    about: "This database at a glance. Counters run from when the statistics were last reset.",
    sql: `SELECT split_part(current_setting('server_version'), ' ', 1) AS version, pg_is_in_recovery() AS is_replica,
  round(${secondsSince("pg_postmaster_start_time()")} / 3600, 1) AS uptime_hours,
  ${megabytes("pg_database_size(datid)")} AS database_mb,
  (SELECT sum(numbackends) FROM pg_catalog.pg_stat_database) AS server_connections,
  current_setting('max_connections')::integer AS max_connections,
  round(100.0 * blks_hit / nullif(blks_hit + blks_read, 0), 2) AS cache_hit_percent,
  xact_commit AS commits, xact_rollback AS rollbacks, deadlocks, ${megabytes("temp_bytes")} AS temporary_files_mb,
  (SELECT age(datfrozenxid) FROM pg_catalog.pg_database WHERE ${HERE}) AS transaction_id_age
FROM pg_catalog.pg_stat_database
WHERE ${HERE}`,
  },
};
