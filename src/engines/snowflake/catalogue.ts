import { z } from "zod";
import { groupBy } from "../../core/group-by.ts";
import { type CatalogueColumn, distinctKeys } from "../catalogue.ts";
import { unavailable } from "../read-refusals.ts";
import { jsonIn, Refused } from "../warehouse-api.ts";
import type { Listed } from "../warehouse-survey.ts";
import { referenceTo } from "./lexicon.ts";
import type { Records } from "./statements.ts";
import type { Account } from "./url.ts";

type Row = Awaited<ReturnType<Records>>[number];

/** Where SHOW stops, sometimes without a word. */
const MOST_SHOWN = 10_000;
const LISTS = ["TABLES", "VIEWS", "COLUMNS", "PRIMARY KEYS", "UNIQUE KEYS", "IMPORTED KEYS"];

const DATA_TYPE = z.object({
  type: z.string(),
  precision: z.number().optional(),
  scale: z.number().optional(),
  nullable: z.boolean().default(true),
});

/** By SHOW, which needs no warehouse. A query of INFORMATION_SCHEMA would wake one, and be billed a minute. */
export async function listTables(records: Records, account: Account, source: string): Promise<Listed[]> {
  const database = referenceTo(account.database);
  const scopes = account.schemas?.map((name) => `SCHEMA ${database}.${referenceTo(name)}`) ?? [`DATABASE ${database}`];

  async function show(what: string): Promise<Row[]> {
    const lists = await Promise.all(scopes.map((scope) => records(`SHOW ${what} IN ${scope}`)));
    if (lists.every(({ length }) => length !== MOST_SHOWN)) return lists.flat();
    const remedy = "Name the schemas that it should read, with schemas=a,b in its URL, or grant its role fewer tables.";
    throw new Refused(unavailable(source, `Snowflake lists only the first 10,000 ${what.toLowerCase()}`, remedy));
  }

  const [tables = [], views = [], columns = [], primary = [], unique = [], foreign = []] = await Promise.all(
    LISTS.map(show),
  );
  const byTable = (rows: Row[], name = "table_name", schema = "schema_name") =>
    groupBy(rows, (row) => `${row[schema]}\0${row[name]}`);
  const [tableOf, viewOf] = [byTable(tables, "name"), byTable(views, "name")];
  const [primaryOf, uniqueOf] = [byTable(primary), byTable(unique)];
  const foreignOf = byTable(
    foreign.filter((row) => row["pk_database_name"] === account.database),
    "fk_table_name",
    "fk_schema_name",
  );

  const listed = [...byTable(columns)].flatMap(([id, own]): Listed[] => {
    const { schema_name: schema = "", table_name: name = "" } = own[0] ?? {};
    if (schema === "INFORMATION_SCHEMA") return [];
    const [table, view] = [tableOf.get(id)?.[0], viewOf.get(id)?.[0]];
    const foreignKeys = keysIn(foreignOf.get(id), "fk_name").map((key) => ({
      columns: valuesOf(key, "fk_column_name"),
      references: {
        schema: key[0]?.["pk_schema_name"] ?? null,
        name: key[0]?.["pk_table_name"] ?? "",
        columns: valuesOf(key, "pk_column_name"),
      },
    }));
    const described = {
      schema,
      name,
      reference: (schema === account.schema ? [name] : [schema, name]).map(referenceTo).join("."),
      kind: view ? "view" : "table",
      comment: (table ?? view)?.["comment"] || null,
      rowEstimate: table?.["rows"] ? Number(table["rows"]) : null,
      columns: own.map(toColumn),
      primaryKey: valuesOf(keysIn(primaryOf.get(id), "constraint_name")[0] ?? [], "column_name"),
      uniqueKeys: keysIn(uniqueOf.get(id), "constraint_name").map((key) => valuesOf(key, "column_name")),
      foreignKeys: distinctKeys(foreignKeys),
    } as const;
    return [{ table: described, definition: view?.["text"] }];
  });
  return listed.sort((a, b) => (a.table.reference < b.table.reference ? -1 : 1));
}

const valuesOf = (rows: readonly Row[], column: string) => rows.map((row) => row[column] ?? "");

function keysIn(rows: readonly Row[] = [], name: string): Row[][] {
  const ordered = rows.toSorted((a, b) => Number(a["key_sequence"]) - Number(b["key_sequence"]));
  return [...groupBy(ordered, (row) => row[name] ?? "").values()];
}

function toColumn({ column_name: name = "", data_type: json = "", comment }: Row): CatalogueColumn {
  const { type = "UNKNOWN", precision, scale, nullable = true } = DATA_TYPE.safeParse(jsonIn(json)).data ?? {};
  const spelt = { FIXED: scale ? `NUMBER(${precision},${scale})` : "INTEGER", REAL: "FLOAT", TEXT: "VARCHAR" }[type];
  const reference = referenceTo(name);
  return { name, ...(reference !== name && { reference }), type: spelt ?? type, nullable, comment: comment || null };
}
