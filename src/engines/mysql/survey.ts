import { groupBy } from "../../core/group-by.ts";
import { type Hidden, hides, mentionsIn, type Relation, type Survey } from "../survey.ts";
import { type Account, allOf } from "./account.ts";
import { MYSQL_LEXICON } from "./lexicon.ts";
import { referenceTo } from "./names.ts";
import type { Session } from "./run.ts";
import { MYSQL_SQL } from "./sql.ts";

const { quoteName } = MYSQL_SQL;
const SYSTEM = "('mysql', 'information_schema', 'performance_schema', 'sys')";

const COLUMNS_SQL = `SELECT table_schema, table_name, column_name, privileges LIKE '%select%' FROM information_schema.columns
  WHERE table_schema NOT IN ${SYSTEM} ORDER BY table_schema, table_name, ordinal_position`;
const VIEWS_SQL = `SELECT table_schema, table_name, view_definition FROM information_schema.views
  WHERE table_schema NOT IN ${SYSTEM}`;
const DEFINERS_SQL = `SELECT CONCAT(routine_schema, '.', routine_name) FROM information_schema.routines
  WHERE routine_schema NOT IN ${SYSTEM} AND routine_type = 'FUNCTION' AND security_type = 'DEFINER' ORDER BY 1`;

const idOf = ([schema = "", name = ""]: readonly string[]) => `${quoteName(schema)}.${quoteName(name)}`;

/** The server lists only what the account has some privilege on. That is in any database, since a statement can name any. */
export async function readSurvey({ link, account }: Session): Promise<Survey> {
  const bare = [...groupBy(await link.ask(COLUMNS_SQL), idOf)].map(([id, rows]): Relation => {
    const [schema = "", name = ""] = rows[0] ?? [];
    const onPath = schema === account.database;
    const reference = (onPath ? [name] : [schema, name]).map(referenceTo).join(".");
    const columns = rows.map(([, , column = "", readable]) => ({ name: column, readable: readable === "1" }));
    return { id, schema, name, reference, onPath, columns, parents: [], uses: [] };
  });
  const definitions = new Map((await link.ask(VIEWS_SQL)).map((row) => [idOf(row), row[2]]));
  const relations = bare.map((relation) => {
    const definition = definitions.get(relation.id);
    if (definition === undefined) return relation;
    // Without SHOW VIEW and SELECT its definition is blank, and it could be over any table.
    const uses = definition
      ? mentionsIn(MYSQL_LEXICON, definition, bare).map(({ relation: { id }, columns }) => ({ id, columns }))
      : bare.filter(({ id }) => id !== relation.id).map(({ id }) => ({ id, columns: null }));
    return { ...relation, uses };
  });
  const definers = (await link.ask(DEFINERS_SQL)).flat();
  return { relations, definers, mend: (_, hidden) => mend(account, relations, hidden) };
}

/** Nothing can be revoked from a grant on a whole database, so the account's grants are made anew. */
function mend({ name: account, grants, database }: Account, relations: readonly Relation[], hidden: readonly Hidden[]) {
  const roles = grants.flatMap((line) => {
    const [, granted, grantee = ""] = /^GRANT (`.+`) TO (.+)/.exec(line) ?? [];
    return granted && grantee.startsWith(account) ? granted : [];
  });
  const readable = relations.flatMap((relation) => {
    const found = hidden.find((each) => each.relation.id === relation.id);
    const kept = relation.columns.filter((column) => column.readable && !(found && hides(found, column.name)));
    if (kept.length === 0) return [];
    const columns =
      kept.length < relation.columns.length ? ` (${kept.map(({ name }) => quoteName(name)).join(", ")})` : "";
    return `GRANT SELECT${columns} ON ${relation.id} TO ${account};`;
  });
  const schemas = new Set([database, ...relations.map(({ schema }) => schema ?? database)]);
  return [
    "-- This replaces all that the account has, so it must be Footnote's alone.",
    `REVOKE ALL PRIVILEGES, GRANT OPTION FROM ${account};`,
    ...roles.map((role) => `REVOKE ${role} FROM ${account};`),
    "-- These two read no rows. They let Footnote see the excluded names, and the views over them.",
    ...[...schemas].map((schema) => `GRANT REFERENCES, SHOW VIEW ON ${allOf(schema)} TO ${account};`),
    ...readable,
  ].join("\n");
}
