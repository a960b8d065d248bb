import { readWarehouseUrl } from "../warehouse-url.ts";

const KEYS = ["user", "key", "passphrase", "token", "oauthToken", "warehouse", "role", "schema", "schemas"] as const;

export type Account = NonNullable<ReturnType<typeof accountIn>>;

/** Names are as Snowflake stores them: in capitals, unless the URL has them in double quotes. */
export function accountIn(url: string) {
  const read = readWarehouseUrl(url, "snowflake", KEYS);
  if (!read?.path) return undefined;
  const { user, key, passphrase, token, oauthToken, warehouse, role, schema, schemas } = read.keys;
  if ([key, token, oauthToken].filter(Boolean).length > 1 || (key && !user)) return undefined;
  const account = read.host.replace(/\.snowflakecomputing\.com$/i, "");
  const named = [...new Set([schema ?? [], schemas?.split(",") ?? []].flat().map(stored))];
  return {
    account,
    endpoint: read.keys.endpoint ?? `https://${account.replaceAll("_", "-")}.snowflakecomputing.com`,
    login: { user, key, passphrase, token, oauthToken },
    database: stored(read.path),
    /** The schema whose tables need no qualifier. */
    schema: stored(schema ?? "public"),
    /** The schemas to list. Undefined for all of them. */
    schemas: named.length > 0 ? named : undefined,
    warehouse: warehouse && stored(warehouse),
    role: role && stored(role),
  };
}

export const stored = (name: string): string =>
  /^"(.*)"$/s.exec(name)?.[1]?.replaceAll('""', '"') ?? name.toUpperCase();

/** Both as written and decoded. */
export function secretsIn(url: string): string[] {
  const { passphrase, token, oauthToken } = accountIn(url)?.login ?? {};
  const written = url.match(/(?<=[?&](?:passphrase|token|oauthToken)=)[^&]+/g) ?? [];
  return [...new Set([...written, ...[passphrase, token, oauthToken].flatMap((secret) => secret ?? [])])];
}
