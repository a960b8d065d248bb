import { MOST_READING_ROWS, type ReadingKind, type Recipe } from "../reading.ts";

const megabytes = (blocks: string) => `round(${blocks} * block_size / 1048576, 2)`;

export const DUCKDB_READINGS: Record<ReadingKind, Recipe> = {
  sessions: { unavailable: "DuckDB is a file with no server, so it has no list of sessions." },
  locks: { unavailable: "DuckDB locks the whole file, and keeps no list of locks." },
  "slow-queries": { unavailable: "A DuckDB file keeps no record of the statements that were run on it." },
  "table-stats": {
    about: "Tables by their estimated rows, largest first. DuckDB does not count how they are used.",
    sql: `SELECT if(schema_name = 'main', '', schema_name || '.') || table_name AS table_name,
  estimated_size AS estimated_rows, index_count AS indexes
FROM duckdb_tables() ORDER BY estimated_rows DESC, 1 LIMIT ${MOST_READING_ROWS + 1}`,
  },
  "index-stats": { unavailable: "DuckDB records neither the size nor the use of an index." },
  storage: { unavailable: "DuckDB's tables share blocks, so only the whole file has a size: see the health reading." },
  health: {
    about: "The file at a glance. Its integrity is not checked.",
    sql: `SELECT version() AS version, ${megabytes("total_blocks")} AS database_mb, ${megabytes("free_blocks")} AS free_mb
FROM pragma_database_size()`,
  },
};
