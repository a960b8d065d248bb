import type { Relation, Survey } from "../survey.ts";
import type { RawRow } from "./cells.ts";
import { type Granted, type Login, mendSql } from "./mend-grants.ts";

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
