import { z } from "zod";
import { groupBy } from "../../core/group-by.ts";
import type { ResultSet } from "../../core/result-set.ts";
import type { CatalogueTable } from "../catalogue.ts";
import type { Hidden } from "../survey.ts";
import { lex } from "../token.ts";
import { CLICKHOUSE_LEXICON } from "./lexicon.ts";
import { CLICKHOUSE_SQL } from "./sql.ts";
import { plainType } from "./types.ts";

const OWN = "database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA', '')";

// Reading from a queue takes its messages, and `.inner` tables are the insides of materialized views.
export const TABLES_SQL = `
  SELECT database, name, database = currentDatabase(), engine, comment, total_rows, sorting_key FROM system.tables
  WHERE ${OWN} AND NOT startsWith(name, '.inner') AND NOT match(engine, '^(Kafka|RabbitMQ|NATS|FileLog|.*Queue|Set|Null)$')
  ORDER BY database != currentDatabase(), database, name`;
const Table = z.tuple([z.string(), z.string(), z.number(), z.string(), z.string(), z.number().nullable(), z.string()]);

export const COLUMNS_SQL = `
  SELECT database, table, name, type, comment FROM system.columns
  WHERE ${OWN} AND default_kind != 'EPHEMERAL' ORDER BY position`;
const Column = z.tuple([z.string(), z.string(), z.string(), z.string(), z.string()]);

/** A Distributed, Merge or Buffer table shows the rows of those that its engine names. */
export const DEFINITIONS_SQL = `
  SELECT database, name, if(as_select != '', as_select, concat('SELECT * FROM ', engine_full)) FROM system.tables
  WHERE ${OWN} AND (as_select != '' OR engine IN ('Distributed', 'Merge', 'Buffer', 'Alias'))`;

/** No word is reserved, but these are read as syntax or as values where a name could stand. */
const KEYWORDS =
  /^(?:all|and|any|array|as|between|by|case|cast|distinct|else|end|except|false|final|format|from|global|group|having|in|inf|interval|is|join|like|limit|nan|not|null|on|or|order|select|settings|then|top|true|union|using|when|where|with)$/i;

const spelt = (name: string) =>
  /^[a-z_]\w*$/i.test(name) && !KEYWORDS.test(name) ? name : CLICKHOUSE_SQL.quoteName(name);

/** ClickHouse's primary key only sorts. It is listed as an index, since it makes no row unique. */
export function toTables(listed: ResultSet, described: ResultSet): CatalogueTable[] {
  const byTable = groupBy(z.array(Column).parse(described.rows), ([schema, table]) => `${schema}\0${table}`);
  return z
    .array(Table)
    .parse(listed.rows)
    .flatMap(([schema, name, isCurrent, engine, comment, rowEstimate, sortingKey]): CatalogueTable | [] => {
      const columns = (byTable.get(`${schema}\0${name}`) ?? []).map(([, , column, type, about]) => ({
        name: column,
        ...(spelt(column) !== column && { reference: spelt(column) }),
        ...typeOf(type),
        nullable: /^(?:LowCardinality\()?Nullable\(/.test(type),
        comment: about || null,
      }));
      if (columns.length === 0) return [];
      const key = sortingKey.split(", ").map((part) => columns.find((column) => column.name === part)?.name ?? null);
      return {
        schema,
        name,
        reference: isCurrent ? spelt(name) : `${spelt(schema)}.${spelt(name)}`,
        kind: engine.endsWith("View") ? "view" : "table",
        comment: comment || null,
        rowEstimate,
        columns,
        primaryKey: [],
        uniqueKeys: [],
        foreignKeys: [],
        ...(sortingKey && { indexes: [{ name: "ORDER BY", columns: key, method: "sparse", partial: false }] }),
      };
    });
}

function typeOf(type: string) {
  const enumerated = /^Enum\d+/.exec(plainType(type))?.[0];
  if (!enumerated) return { type };
  const labels = lex(CLICKHOUSE_LEXICON, type).flatMap(({ kind, value }) => (kind === "string" ? value : []));
  return { type: enumerated, labels };
}

/** A revocation may be narrower than the grant that it cuts into. */
export function revocations(exposed: readonly Hidden[], user: string): string {
  const lines = exposed.map(({ relation: { schema, name }, columns }) => {
    const some = columns ? `(${[...columns].map(spelt).join(", ")})` : "";
    return `REVOKE SELECT${some} ON ${spelt(schema ?? "")}.${spelt(name)} FROM ${spelt(user)};`;
  });
  return ["-- Where a role gives the user its rights, name the role in its place.", ...lines].join("\n");
}
