import { type Hidden, hides } from "../survey.ts";

/** Here and below, roles and references are quoted for SQL. */
export interface Login {
  readonly role: string;
  readonly database: string;
  readonly memberships: readonly { role: string; grantor: string | null; reaches: readonly string[] }[];
}

/** Who may select from a table, of the roles that the login role can become. */
export interface Granted {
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
export function mendSql(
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
