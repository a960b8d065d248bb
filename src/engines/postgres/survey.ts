import { type Hidden, hides, type Relation, type Survey } from "../survey.ts";
import type { RawRow } from "./cells.ts";

const listOf = (item: string, rest: string) => `(SELECT coalesce(json_agg(${item}), '[]') ${rest})`;
const roleName = (oid: string) => `CASE WHEN ${oid} = 0 THEN 'PUBLIC' ELSE quote_ident(pg_get_userbyid(${oid})) END`;
const IS_USERS = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'";

const COLUMNS = listOf(
  `json_build_object('name', a.attname, 'reference', quote_ident(a.attname),
    'granted', has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT'),
    'readable', EXISTS (SELECT FROM mine
      WHERE has_schema_privilege(mine.oid, n.oid, 'USAGE') AND has_column_privilege(mine.oid, c.oid, a.attnum, 'SELECT'))
  ) ORDER BY a.attnum`,
  "FROM pg_catalog.pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped",
);

// pg_depend does not record that a view takes whole rows, so that is looked for in its stored tree.
const USES = listOf(
  "json_build_object('id', d.refobjid::text, 'columns', CASE WHEN NOT r.whole THEN array_remove(ARRAY[a.attname], NULL) END)",
  `FROM (SELECT oid, ev_action::text LIKE '%:varattno 0 %' AS whole FROM pg_catalog.pg_rewrite
      WHERE ev_class = c.oid AND ev_type = '1' OFFSET 0) r
    JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = r.oid
      AND d.refclassid = c.tableoid AND d.refobjid <> c.oid
    LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid`,
);

const GRANTS = listOf(
  `json_build_object('column', acl.name, 'grantee', ${roleName("g.grantee")}, 'grantor', ${roleName("g.grantor")})`,
  `FROM (SELECT NULL::name, c.relacl UNION ALL
      SELECT attname, attacl FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND NOT attisdropped) AS acl (name, items),
    aclexplode(acl.items) g
    WHERE g.privilege_type = 'SELECT' AND (g.grantee = 0 OR g.grantee IN (SELECT oid FROM mine))`,
);

const MEMBERSHIPS = listOf(
  `json_build_object('role', ${roleName("m.roleid")},
    'grantor', CASE WHEN current_setting('server_version_num')::integer >= 160000 THEN ${roleName("m.grantor")} END,
    'reaches', ${listOf(roleName("mine.oid"), "FROM mine WHERE pg_has_role(m.roleid, mine.oid, 'MEMBER')")})`,
  "FROM pg_catalog.pg_auth_members m WHERE pg_get_userbyid(m.member) = SESSION_USER",
);

const DEFINERS = listOf(
  "p.oid::regprocedure::text ORDER BY p.proname",
  `FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
    WHERE p.prosecdef AND p.prokind = 'f' AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
      AND ${IS_USERS} AND has_schema_privilege(n.oid, 'USAGE') AND has_function_privilege(p.oid, 'EXECUTE')`,
);

/** One JSON document for the login role, then one for each table and view, readable or not. It locks none of them. */
export const SURVEY_SQL = `
  WITH mine AS MATERIALIZED (SELECT oid FROM pg_catalog.pg_roles WHERE pg_has_role(SESSION_USER, oid, 'MEMBER'))
  SELECT json_build_object('role', quote_ident(SESSION_USER), 'database', quote_ident(current_database()),
    'memberships', ${MEMBERSHIPS}, 'definers', ${DEFINERS}), '' AS place
  UNION ALL
  SELECT json_build_object(
    'id', c.oid::text, 'schema', n.nspname, 'name', c.relname, 'reference', c.oid::regclass::text,
    'quotedSchema', quote_ident(n.nspname), 'qualified', format('%I.%I', n.nspname, c.relname),
    'onPath', pg_table_is_visible(c.oid), 'owner', ${roleName("c.relowner")},
    'parents', ${listOf("inhparent::text", "FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid")},
    'columns', ${COLUMNS}, 'uses', ${USES}, 'grants', ${GRANTS}), n.nspname || '.' || c.relname
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND ${IS_USERS}
  ORDER BY place`;

export function toSurvey([first, ...rest]: readonly RawRow[]): Survey {
  const login = JSON.parse(first?.[0] ?? "") as Login & Pick<Survey, "definers">;
  const relations = rest.map(([json]) => JSON.parse(json ?? "") as Relation & Granted);
  return { relations, definers: login.definers, mend: (exposed, hidden) => mendSql(login, relations, exposed, hidden) };
}

/** Here and below, roles and references are quoted for SQL. */
interface Login {
  readonly role: string;
  readonly database: string;
  readonly memberships: readonly { role: string; grantor: string | null; reaches: readonly string[] }[];
}

/** Who may select from a table, of the roles that the login role can become. */
interface Granted {
  readonly id: string;
  readonly qualified: string;
  readonly quotedSchema: string;
  readonly owner: string;
  /** `granted` is what the login role can read as it is. */
  readonly columns: readonly { name: string; reference: string; granted: boolean }[];
  readonly grants: readonly { column: string | null; grantee: string; grantor: string }[];
}

/**
 * Statements for an administrator, after which the role reads what it did, less what is hidden. It is taken out of a
 * group that can read too much, because revoking from the group would break the group's other members.
 */
function mendSql(
  { role, database, memberships }: Login,
  tables: readonly Granted[],
  exposed: readonly Hidden[],
  hidden: readonly Hidden[],
): string {
  const open = tables.flatMap((table) => {
    const found = exposed.find(({ relation }) => relation.id === table.id);
    return found ? [{ ...table, grants: table.grants.filter(({ column }) => !column || hides(found, column)) }] : [];
  });
  const holders = new Set(open.flatMap(({ owner, grants }) => [owner, ...grants.map(({ grantee }) => grantee)]));
  const left = memberships.filter(({ reaches }) =>
    reaches.some((each) => each === "pg_read_all_data" || holders.has(each)),
  );
  const hiddenById = new Map(hidden.map((each) => [each.relation.id, each]));
  const kept = (left.length > 0 ? tables : open).flatMap((table) => {
    const found = hiddenById.get(table.id);
    const columns = table.columns.filter(({ name, granted }) => granted && !(found && hides(found, name)));
    const named = columns.length < table.columns.length ? ` (${columns.map((each) => each.reference).join(", ")})` : "";
    return columns.length > 0 ? [{ ...table, grant: `GRANT SELECT${named} ON ${table.qualified} TO ${role};` }] : [];
  });
  const schemas = [...new Set(kept.map(({ quotedSchema }) => quotedSchema))];
  const leaving = [
    "-- The role leaves each group that can read too much, and the row-level policies of those groups stop applying to it.",
    ...left.map((group) => `REVOKE ${group.role} FROM ${role}${group.grantor ? ` GRANTED BY ${group.grantor}` : ""};`),
    `GRANT CONNECT ON DATABASE ${database} TO ${role};`,
    ...schemas.map((schema) => `GRANT USAGE ON SCHEMA ${schema} TO ${role};`),
  ];
  return [
    "BEGIN;",
    ...(left.length > 0 ? leaving : []),
    ...(holders.has("PUBLIC")
      ? ["-- Any other role that reads these through PUBLIC will need a grant of its own."]
      : []),
    ...open.flatMap((table) => revocations(table, role)),
    ...kept.map(({ grant }) => grant),
    "COMMIT;",
  ].join("\n");
}

function revocations({ qualified, owner, grants }: Granted, role: string): string[] {
  const revokes = grants
    .filter(({ grantee }) => grantee === "PUBLIC" || (grantee === role && role !== owner))
    .map(({ grantee, grantor }) => {
      const revoke = `REVOKE SELECT ON ${qualified} FROM ${grantee} CASCADE;`;
      // A grant can be revoked only by the role that made it, and an administrator acts as the owner.
      return grantor === owner ? revoke : `SET ROLE ${grantor}; ${revoke} RESET ROLE;`;
    });
  return [...(owner === role ? [`ALTER TABLE ${qualified} OWNER TO CURRENT_USER;`] : []), ...new Set(revokes)];
}
