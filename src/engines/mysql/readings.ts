import { MOST_READING_ROWS, type ReadingKind, type Recipe } from "../reading.ts";

const LIMIT = `LIMIT ${MOST_READING_ROWS + 1}`;
const NEEDS_STATISTICS = "It needs performance_schema turned on in the server, and SELECT on performance_schema.*.";

const megabytes = (bytes: string) => `ROUND(${bytes} / 1048576, 2)`;
const milliseconds = (picoseconds: string) => `ROUND(${picoseconds} / 1000000000, 1)`;
const statement = (text: string) => `LEFT(REGEXP_REPLACE(${text}, '[[:space:]]+', ' '), 300)`;

const SEES_SESSIONS = {
  sql: `SELECT COUNT(*) > 0 FROM information_schema.user_privileges
WHERE privilege_type = 'PROCESS' AND REPLACE(grantee, '''', '') = CURRENT_USER()`,
  otherwise: "This account may not see other accounts' sessions. To see them, grant it PROCESS.",
};

/** Each keeps to the source's own database, and to the views that MySQL and MariaDB share. */
export const MYSQL_READINGS: Record<ReadingKind, Recipe> = {
  sessions: {
    about: "Other sessions in this database, with the longest-running statement first.",
    sql: `SELECT CAST(id AS CHAR) AS pid, user AS role, command AS state, state AS wait_event, time AS seconds_in_state,
  ${statement("info")} AS latest_statement
FROM information_schema.processlist
WHERE db = DATABASE() AND id <> CONNECTION_ID()
ORDER BY command = 'Sleep', time DESC ${LIMIT}`,
    seesAll: SEES_SESSIONS,
  },
  locks: {
    about: "Sessions in this database that wait for a lock, longest wait first. Their blockers are not named.",
    sql: `SELECT CAST(sessions.id AS CHAR) AS waiting_pid, IF(trx_state = 'LOCK WAIT', 'a row lock', state) AS waiting_for,
  time AS waiting_seconds, ${statement("info")} AS waiting_statement
FROM information_schema.processlist AS sessions
LEFT JOIN information_schema.innodb_trx ON trx_mysql_thread_id = sessions.id
WHERE db = DATABASE() AND (trx_state = 'LOCK WAIT' OR state LIKE 'Waiting for%lock')
ORDER BY time DESC ${LIMIT}`,
    remedy: "It needs the PROCESS privilege.",
  },
  "slow-queries": {
    about: "Statements that took 10 ms or more in all since the server started, longest total first.",
    sql: `SELECT ${statement("digest_text")} AS statement, count_star AS calls, ${milliseconds("sum_timer_wait")} AS total_ms,
  ${milliseconds("avg_timer_wait")} AS mean_ms, ${milliseconds("max_timer_wait")} AS max_ms, sum_rows_sent AS rows_returned
FROM performance_schema.events_statements_summary_by_digest
WHERE schema_name = DATABASE() AND sum_timer_wait >= 10000000000
ORDER BY sum_timer_wait DESC ${LIMIT}`,
    remedy: NEEDS_STATISTICS,
    seesAll: { sql: "SELECT @@performance_schema", otherwise: `Nothing is being recorded. ${NEEDS_STATISTICS}` },
  },
  "table-stats": {
    about: "Tables by their estimated rows, largest first.",
    sql: `SELECT table_name AS table_name, engine AS storage_engine, table_rows AS live_rows, update_time AS last_changed
FROM information_schema.tables
WHERE table_schema = DATABASE() AND table_type <> 'VIEW'
ORDER BY table_rows DESC, 1 ${LIMIT}`,
  },
  "index-stats": {
    about: "Indexes by the rows read through them since the server started, least used first.",
    sql: `SELECT index_name AS index_name, object_name AS table_name, count_read AS rows_read
FROM performance_schema.table_io_waits_summary_by_index_usage
WHERE object_schema = DATABASE() AND index_name IS NOT NULL
ORDER BY count_read, 2, 1 ${LIMIT}`,
    remedy: NEEDS_STATISTICS,
    seesAll: { sql: "SELECT @@performance_schema", otherwise: `Nothing is being recorded. ${NEEDS_STATISTICS}` },
  },
  storage: {
    about: "Tables by their estimated size, largest first.",
    sql: `SELECT table_name AS table_name, ${megabytes("(data_length + index_length)")} AS total_mb,
  ${megabytes("data_length")} AS data_mb, ${megabytes("index_length")} AS indexes_mb, ${megabytes("data_free")} AS free_mb
FROM information_schema.tables
WHERE table_schema = DATABASE() AND table_type <> 'VIEW'
ORDER BY data_length + index_length DESC, 1 ${LIMIT}`,
  },
  health: {
    about: "The server at a glance. Only the sessions and tables that this account can see are counted.",
    sql: `SELECT VERSION() AS version, @@global.read_only AS read_only,
  (SELECT COUNT(*) FROM information_schema.processlist) AS connections, @@max_connections AS max_connections,
  ${megabytes("@@innodb_buffer_pool_size")} AS buffer_pool_mb,
  (SELECT ${megabytes("SUM(data_length + index_length)")} FROM information_schema.tables WHERE table_schema = DATABASE()) AS database_mb`,
  },
};
