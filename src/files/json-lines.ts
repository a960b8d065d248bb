import { writeFile } from "node:fs/promises";
import type { DuckDBConnection } from "@duckdb/node-api";
import { messageOf } from "../core/text.ts";
import { enquote } from "../engines/token.ts";
import { FileFault, quoted } from "./file-fault.ts";
import { MOST_COLUMNS, MOST_ROWS, TOO_LONG, TOO_WIDE } from "./limits.ts";
import { countIn, rowsOf, type Staged, STAGING, valuesOf } from "./staging.ts";

const ONE_ON_A_LINE = "JSON Lines has one object on each line.";

/** Every key of any line is a column. Objects and lists within stay JSON text. */
export async function stageJsonLines(connection: DuckDBConnection, text: string, path: string): Promise<Staged> {
  await writeFile(path, text);
  const lines = `read_ndjson_objects(${enquote(path, "'")})`;
  const count = await countIn(connection, lines).catch((error: unknown) => {
    const line = /in line (\d+)/.exec(messageOf(error))?.[1];
    throw line ? new FileFault(`Near line ${line} it is not valid JSON. ${ONE_ON_A_LINE}`) : error;
  });
  if (count > MOST_ROWS) throw new FileFault(TOO_LONG);
  const [stray] = await valuesOf(connection, `SELECT json FROM ${lines} WHERE json NOT LIKE '{%' LIMIT 1`);
  if (stray !== undefined) throw new FileFault(`The line ${quoted(stray)} is not an object. ${ONE_ON_A_LINE}`);

  const keys = await valuesOf(
    connection,
    `SELECT key FROM (SELECT DISTINCT json_keys(json) AS keys FROM ${lines}), unnest(keys) WITH ORDINALITY AS listed(key, place)
     GROUP BY key ORDER BY min(place), key LIMIT ${MOST_COLUMNS + 1}`,
  );
  if (keys.length === 0) throw new FileFault("It is empty.");
  if (keys.length > MOST_COLUMNS) throw new FileFault(TOO_WIDE);
  const pointers = keys.map((key) => enquote(`/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`, "'")).join(", ");
  await connection.run(`
    CREATE OR REPLACE TABLE ${STAGING} AS
    SELECT ${keys.map((_, at) => `nullif(trim(cells[${at + 1}]), '') AS c${at}`).join(", ")}
    FROM (SELECT json_extract_string(json, [${pointers}]) AS cells FROM ${lines})`);
  const [fractions = []] = await rowsOf(
    connection,
    `SELECT ${keys.map((_, at) => `bool_or(types[${at + 1}] = 'DOUBLE')`).join(", ")}
     FROM (SELECT json_type(json, [${pointers}]) AS types FROM ${lines})`,
  );
  const columns = keys.map((key, at) => ({
    id: `c${at}`,
    heading: key.trim(),
    isStoredAsNumbers: fractions[at] === "true",
  }));
  return { columns, assumptions: [], usual: {}, laidOut: null };
}
