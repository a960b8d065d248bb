import { MOST_READING_ROWS, type ReadingKind, type Recipe } from "../reading.ts";

const LIMIT = `LIMIT ${MOST_READING_ROWS + 1}`;
const TABLE_NAME = "if(database = currentDatabase(), table, concat(database, '.', table)) AS table_name";
const megabytes = (bytes: string) => `round(${bytes} / 1048576, 2)`;
const needs = (table: string) => `It needs GRANT SELECT ON system.${table}.`;

export const CLICKHOUSE_READINGS: Record<ReadingKind, Recipe> = {
  sessions: {
    about: "Statements in progress, longest first.",
    sql: `SELECT user, round(elapsed, 1) AS seconds, read_rows, ${megabytes("memory_usage")} AS memory_mb, query AS statement
FROM system.processes WHERE query_id != queryID() ORDER BY elapsed DESC ${LIMIT}`,
    remedy: needs("processes"),
  },
  locks: { unavailable: "ClickHouse has no row locks, and keeps no list of those on tables." },
  "slow-queries": {
    about: "Statements of the last two days by their total time, with their literals taken out.",
    sql: `SELECT normalizeQuery(any(query)) AS statement, count() AS calls, sum(query_duration_ms) AS total_ms,
  round(avg(query_duration_ms), 1) AS mean_ms, sum(read_rows) AS rows_read
FROM system.query_log WHERE type = 'QueryFinish' AND event_date >= yesterday()
GROUP BY normalized_query_hash ORDER BY total_ms DESC ${LIMIT}`,
    remedy: `${needs("query_log")} The server must keep that log.`,
  },
  "table-stats": {
    about: "MergeTree tables by their parts, most first. Many parts in one partition mean that merges are behind.",
    sql: `SELECT ${TABLE_NAME}, count() AS parts, uniqExact(partition) AS partitions, sum(rows) AS stored_rows
FROM system.parts WHERE active AND database != 'system' GROUP BY table_name ORDER BY parts DESC, table_name ${LIMIT}`,
    remedy: needs("parts"),
  },
  "index-stats": {
    about: "Data-skipping indexes by size, largest first. ClickHouse does not count how they are used.",
    sql: `SELECT name AS index_name, ${TABLE_NAME}, type, ${megabytes("data_compressed_bytes")} AS size_mb
FROM system.data_skipping_indices WHERE database != 'system' ORDER BY data_compressed_bytes DESC, name ${LIMIT}`,
    remedy: needs("data_skipping_indices"),
  },
  storage: {
    about: "MergeTree tables by their size on disk, largest first.",
    sql: `SELECT ${TABLE_NAME}, ${megabytes("sum(bytes_on_disk)")} AS total_mb,
  ${megabytes("sum(data_uncompressed_bytes)")} AS uncompressed_mb
FROM system.parts WHERE active AND database != 'system' GROUP BY table_name ORDER BY sum(bytes_on_disk) DESC, table_name ${LIMIT}`,
    remedy: needs("parts"),
  },
  health: {
    about: "The server at a glance.",
    sql: "SELECT version() AS server_version, uptime() AS uptime_seconds, serverTimezone() AS time_zone",
  },
};
