import { type CatalogueTable, type ForeignKey, type TableIndex, distinctKeys } from "../catalogue.ts";
import type { RawRow } from "./cells.ts";

/** The names of a table's columns, from an array of their numbers. */
const namesOf = (table: string, numbers: string) => `(
  SELECT json_agg(named.attname ORDER BY key.position)
  FROM unnest(${numbers}) WITH ORDINALITY AS key (number, position)
  JOIN pg_catalog.pg_attribute named ON named.attrelid = ${table} AND named.attnum = key.number)`;

const INDEX_KEY = namesOf("c.oid", "(i.indkey::int2[])[0:i.indnkeyatts - 1]");

const isReadable = (table: string) => `
  has_schema_privilege(${table}.relnamespace, 'USAGE') AND has_any_column_privilege(${table}.oid, 'SELECT')`;

/** `USING (true)` is known by its stored form, since pg_get_expr would wait for a lock on the table. */
const securityOf = (table: string, role: string) => `(
  SELECT CASE WHEN bool_or(polpermissive AND is_open) AND bool_and(polpermissive OR is_open) THEN NULL
    ELSE json_build_object(
      'hidesAll', bool_or(polpermissive) IS NOT TRUE,
      'remedy', CASE WHEN bool_or(NOT polpermissive AND NOT is_open) THEN format('ALTER ROLE %I BYPASSRLS;', ${role})
        ELSE format('CREATE POLICY footnote_reads ON %s.%I FOR SELECT TO %I USING (true);',
          ${table}.relnamespace::regnamespace, ${table}.relname, ${role}) END)
    END
  FROM (
    SELECT polpermissive, polqual::text ~ '^[{]CONST .* :constvalue 1 [[] 1 ' AS is_open FROM pg_catalog.pg_policy
    WHERE polrelid = ${table}.oid AND polcmd IN ('r', '*') AND polqual IS NOT NULL
      AND EXISTS (SELECT FROM unnest(polroles) AS named WHERE CASE WHEN named = 0 THEN true ELSE pg_has_role(${role}, named, 'USAGE') END)
  ) AS policies)`;

/**
 * Each view over a table whose policies bind, however many views lie between. The view that names the table reads it as
 * its own owner, unless it is a `security_invoker`. A view may have rows from elsewhere, so none is known to be empty.
 */
const SECURED_VIEWS = `
  view_reads AS NOT MATERIALIZED (
    SELECT ev_class AS reader, refobjid AS relation FROM pg_catalog.pg_depend
    JOIN pg_catalog.pg_rewrite rule ON rule.oid = objid AND ev_type = '1' AND ev_class <> refobjid
    JOIN pg_catalog.pg_class v ON v.oid = ev_class AND v.relkind = 'v'
    WHERE classid = 'pg_catalog.pg_rewrite'::regclass AND refclassid = 'pg_catalog.pg_class'::regclass
  ), secured_views (reader, remedy) AS (
    SELECT reader, ${securityOf("base", "acting.rolname")} ->> 'remedy'
    FROM pg_catalog.pg_class base
    JOIN view_reads ON relation = base.oid
    JOIN pg_catalog.pg_class v ON v.oid = reader
    JOIN pg_catalog.pg_roles acting ON acting.rolname = CASE
      WHEN (SELECT option_value::boolean FROM pg_options_to_table(v.reloptions) WHERE option_name = 'security_invoker')
      THEN current_user ELSE pg_get_userbyid(v.relowner) END
    WHERE base.relrowsecurity AND NOT acting.rolsuper AND NOT acting.rolbypassrls
      AND (base.relforcerowsecurity OR NOT pg_has_role(acting.oid, base.relowner, 'USAGE'))
    UNION
    SELECT view_reads.reader, remedy FROM secured_views JOIN view_reads ON relation = secured_views.reader
  ), view_security AS MATERIALIZED (
    SELECT reader, json_build_object('hidesAll', false, 'remedy', string_agg(remedy, ' ' ORDER BY remedy)) AS security
    FROM secured_views WHERE remedy IS NOT NULL GROUP BY reader
  )`;

/**
 * One JSON document for each readable table. It reads pg_catalog, because information_schema hides foreign keys from
 * a role that may only select, and mispairs the columns of composite ones. It takes no lock on any table.
 */
export const CATALOGUE_SQL = `
  WITH RECURSIVE family (ancestor, member) AS (
    SELECT oid, oid FROM pg_catalog.pg_class WHERE relkind IN ('r', 'p', 'm', 'f')
    UNION
    SELECT ancestor, inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = member
  ), sizes AS (
    SELECT ancestor, round(sum(
      CASE WHEN reltuples > 0 THEN reltuples::float8 ELSE nullif(pg_stat_get_live_tuples(oid), 0) END)) AS estimate
    FROM family JOIN pg_catalog.pg_class ON oid = member AND relkind <> 'p'
    GROUP BY ancestor
  ), ${SECURED_VIEWS}
  SELECT json_build_object(
    'schema', n.nspname,
    'name', c.relname,
    'reference', CASE WHEN pg_table_is_visible(c.oid) AND c.relname !~ '^pg_' THEN quote_ident(c.relname)
      ELSE format('%I.%I', n.nspname, c.relname) END,
    'kind', CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END,
    'comment', obj_description(c.oid, 'pg_class'),
    'rowEstimate', CASE WHEN NOT row_security_active(c.oid) THEN sizes.estimate END,
    'rowSecurity', CASE WHEN row_security_active(c.oid) THEN ${securityOf("c", "current_user")} ELSE view_security.security END,
    'columns', (
      SELECT json_agg(json_build_object(
        'name', a.attname,
        'reference', quote_ident(a.attname),
        'type', format_type(coalesce(nullif(t.typbasetype, 0), t.oid), greatest(a.atttypmod, t.typtypmod)),
        'nullable', NOT (a.attnotnull OR t.typnotnull),
        'comment', d.description,
        'labels', CASE WHEN t.typtype IN ('e', 'd') THEN (
          SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_catalog.pg_enum
          WHERE enumtypid IN (t.oid, t.typbasetype)) END
      ) ORDER BY a.attnum)
      FROM pg_catalog.pg_attribute a
      JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
      LEFT JOIN pg_catalog.pg_description d
        ON d.objoid = c.oid AND d.classoid = c.tableoid AND d.objsubid = a.attnum
      WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        AND has_column_privilege(c.oid, a.attnum, 'SELECT')),
    'keys', (
      SELECT json_agg(json_build_object('isPrimary', i.indisprimary, 'columns', ${INDEX_KEY}) ORDER BY i.indkey::text)
      FROM pg_catalog.pg_index i
      WHERE i.indrelid = c.oid AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL),
    'indexes', (
      SELECT json_agg(json_build_object(
        'name', stored.relname,
        'columns', (
          SELECT json_agg((
            SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum = key.number
          ) ORDER BY key.position)
          FROM unnest((i.indkey::int2[])[0:i.indnkeyatts - 1]) WITH ORDINALITY AS key (number, position)),
        'method', (SELECT amname FROM pg_catalog.pg_am WHERE oid = stored.relam),
        'partial', i.indpred IS NOT NULL
      ) ORDER BY stored.relname)
      FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class stored ON stored.oid = i.indexrelid
      WHERE i.indrelid = c.oid AND i.indisvalid),
    'foreignKeys', (
      SELECT json_agg(json_build_object(
        'columns', ${namesOf("c.oid", "k.conkey")},
        'references', json_build_object(
          'schema', (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = target.relnamespace),
          'name', target.relname,
          'columns', ${namesOf("k.confrelid", "k.confkey")})
      ) ORDER BY k.conkey, k.conname)
      FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_class target ON target.oid = k.confrelid
      WHERE k.conrelid = c.oid AND k.contype = 'f'))
  FROM pg_catalog.pg_class c
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN sizes ON sizes.ancestor = c.oid
  LEFT JOIN view_security ON reader = c.oid
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relispopulated
    AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND ${isReadable("c")}
    AND c.oid NOT IN (SELECT objid FROM pg_catalog.pg_depend WHERE classid = 'pg_catalog.pg_class'::regclass AND deptype = 'e')
    AND c.oid NOT IN (
      SELECT child.oid FROM family
      JOIN pg_catalog.pg_class parent ON parent.oid = ancestor
      JOIN pg_catalog.pg_class child ON child.oid = member
      WHERE ancestor <> member AND (child.relispartition OR child.relnatts <= parent.relnatts) AND ${isReadable("parent")})
  ORDER BY n.nspname, c.relname`;

interface Described extends Pick<CatalogueTable, "schema" | "name" | "reference" | "kind" | "comment" | "rowEstimate"> {
  readonly columns: readonly DescribedColumn[] | null;
  readonly keys: readonly { readonly isPrimary: boolean; readonly columns: readonly string[] }[] | null;
  readonly foreignKeys: readonly ForeignKey[] | null;
  readonly indexes: readonly TableIndex[] | null;
  readonly rowSecurity: NonNullable<CatalogueTable["rowSecurity"]> | null;
}

interface DescribedColumn {
  readonly name: string;
  readonly reference: string;
  readonly type: string;
  readonly nullable: boolean;
  readonly comment: string | null;
  readonly labels: readonly string[] | null;
}

/** A key is left out if it would name a table or column that the role may not read. */
export function toTables(rows: readonly RawRow[]): CatalogueTable[] {
  const described = rows.map(([json]) => JSON.parse(json ?? "") as Described);
  const idOf = (table: Pick<CatalogueTable, "schema" | "name">) => `${table.schema}\0${table.name}`;
  const readable = new Map(described.map((table) => [idOf(table), new Set(table.columns?.map(({ name }) => name))]));
  const canRead = (table: Parameters<typeof idOf>[0], columns: readonly string[]) =>
    columns.every((column) => readable.get(idOf(table))?.has(column));

  return described.map(({ columns, keys, foreignKeys, indexes, rowSecurity, ...table }) => {
    const isHidden = (column: string | null = null) => column !== null && !canRead(table, [column]);
    const readableIndexes = (indexes ?? [])
      .filter((index) => !isHidden(index.columns[0]))
      .map((index) => ({ ...index, columns: index.columns.map((column) => (isHidden(column) ? null : column)) }));
    const readableKeys = (keys ?? []).filter((key) => canRead(table, key.columns));
    return {
      ...table,
      columns: (columns ?? []).map(({ reference, labels, ...column }) => ({
        ...column,
        ...(reference !== column.name && { reference }),
        ...(labels && { labels }),
      })),
      ...(readableIndexes.length > 0 && { indexes: readableIndexes }),
      ...(rowSecurity && { rowSecurity }),
      primaryKey: readableKeys.find((key) => key.isPrimary)?.columns ?? [],
      uniqueKeys: readableKeys.filter((key) => !key.isPrimary).map((key) => key.columns),
      foreignKeys: distinctKeys(foreignKeys ?? []).filter(
        (key) => canRead(table, key.columns) && canRead(key.references, key.references.columns),
      ),
    };
  });
}
