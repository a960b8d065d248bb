import type Sqlite from "better-sqlite3";
import { SetupError } from "../core/setup-error.ts";
import { loadLibrary, NO_LIBRARY } from "../engines/sqlite/open-database.ts";
import { type AddRow, INDEXES_SQL, TABLES_SQL } from "./schema.ts";
import { simulate } from "./simulate.ts";
import { tradingDays } from "./trading-days.ts";

/** The bytes of a SQLite file that holds the shop up to `today`, with `stamp` as its `user_version`. */
export function buildDatabase(today: string, stamp: number): Buffer {
  const database = openInMemory();
  try {
    database.exec(`PRAGMA foreign_keys = OFF; PRAGMA user_version = ${stamp}; BEGIN; ${TABLES_SQL}`);
    const days = tradingDays(today);
    const addDay = database.prepare("INSERT INTO calendar VALUES (?)");
    for (const { date } of days) addDay.run(date);
    simulate(days, rowAdder(database));
    database.exec(`${INDEXES_SQL} COMMIT;`);
    return database.serialize();
  } finally {
    database.close();
  }
}

function rowAdder(database: Sqlite.Database): AddRow {
  const inserts = new Map<string, Sqlite.Statement>();
  return (table, ...values) => {
    const insert =
      inserts.get(table) ?? database.prepare(`INSERT INTO ${table} VALUES (NULL${", ?".repeat(values.length)})`);
    inserts.set(table, insert);
    return Number(insert.run(...values).lastInsertRowid);
  };
}

function openInMemory(): Sqlite.Database {
  const Library = loadLibrary();
  if (Library) return new Library(":memory:");
  throw new SetupError(
    `The sample shop needs SQLite, and ${NO_LIBRARY.cause}. ${NO_LIBRARY.remedy} ` +
      "Or pass --db postgres://… to use a database of your own.",
  );
}
