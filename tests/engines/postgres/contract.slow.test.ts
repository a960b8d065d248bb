import { createDatabase } from "../../support/postgres.ts";
import { keepsTheContract } from "../contract/contract.ts";
import { statementsFor } from "../contract/tables.ts";

keepsTheContract({
  name: "PostgreSQL",
  dialect: "postgres",
  async load(tables) {
    const database = await createDatabase();
    await database.query(`${statementsFor("postgres", tables).join(";")}; ANALYZE`);
    await database.query("GRANT ALL ON SCHEMA public TO PUBLIC; GRANT ALL ON ALL TABLES IN SCHEMA public TO PUBLIC");
    return { location: { dialect: "postgres", url: await database.readerUrl() }, drop: () => database.drop() };
  },
  series: (last) => `SELECT generate_series(1, ${last}) AS i`,
  writes: ["EXPLAIN ANALYZE DELETE FROM item", "CREATE TEMP TABLE kept (id integer)", "SELECT * FROM item FOR UPDATE"],
  values: [
    ["timestamptz '2025-03-30 02:00:00.5+02'", "timestamp", "2025-03-30T00:00:00.5+00:00"],
    ["'NaN'::numeric", "number", "NaN"],
  ],
  listsColumns: "SELECT column_name FROM information_schema.columns",
});
