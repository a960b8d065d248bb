import { MOST_READING_ROWS, type ReadingKind, type Recipe } from "../reading.ts";

const LIMIT = `LIMIT ${MOST_READING_ROWS + 1}`;
const NO_DBSTAT = "It needs a build of SQLite with the dbstat table.";

const megabytes = (bytes: string) => `round(${bytes} / 1048576.0, 2)`;
const SIZES = "sqlite_schema AS listed JOIN dbstat('main', 1) AS pages ON pages.name = listed.name";

export const SQLITE_READINGS: Record<ReadingKind, Recipe> = {
  sessions: { unavailable: "SQLite is a file with no server, so it has no list of sessions." },
  locks: { unavailable: "SQLite locks the whole file, and does not record who holds the lock." },
  "slow-queries": { unavailable: "SQLite keeps no record of the statements that it has run." },
  "table-stats": {
    about: "Tables by their rows when ANALYZE last ran. SQLite does not count how they are used.",
    sql: `SELECT tbl AS table_name, max(CAST(stat AS INTEGER)) AS rows_when_analyzed
FROM sqlite_stat1 GROUP BY tbl ORDER BY rows_when_analyzed DESC, tbl ${LIMIT}`,
    remedy: "SQLite has table statistics only after ANALYZE has been run on the file.",
  },
  "index-stats": {
    about: "Indexes by size, largest first. SQLite does not count how they are used.",
    sql: `SELECT listed.name AS index_name, listed.tbl_name AS table_name, ${megabytes("pages.pgsize")} AS size_mb
FROM ${SIZES}
WHERE listed.type = 'index' ORDER BY pages.pgsize DESC, listed.name ${LIMIT}`,
    remedy: NO_DBSTAT,
  },
  storage: {
    about: "Tables by their size in the file, largest first.",
    sql: `SELECT listed.tbl_name AS table_name, ${megabytes("sum(pages.pgsize)")} AS total_mb,
  ${megabytes("total(pages.pgsize) FILTER (WHERE listed.type = 'table')")} AS data_mb,
  ${megabytes("total(pages.pgsize) FILTER (WHERE listed.type = 'index')")} AS indexes_mb
FROM ${SIZES}
GROUP BY listed.tbl_name ORDER BY sum(pages.pgsize) DESC, listed.tbl_name ${LIMIT}`,
    remedy: NO_DBSTAT,
  },
  health: {
    about: "The file at a glance. Its integrity is not checked.",
    sql: `SELECT journal_mode, ${megabytes("page_count * page_size")} AS database_mb,
  ${megabytes("freelist_count * page_size")} AS free_mb, page_size AS page_bytes
FROM pragma_journal_mode, pragma_page_count, pragma_page_size, pragma_freelist_count`,
  },
};
