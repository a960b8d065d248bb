import { type Refusal, refuse } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";
import { CLICKHOUSE_SQL } from "./sql.ts";

/** Privileges that reach files or other servers. Newer servers write them as `READ ON FILE`. */
const BEYOND_THE_DATA =
  /^(?:ALL|SOURCES|FILE|URL|REMOTE|S3|HDFS|AZURE|MYSQL|POSTGRES|SQLITE|MONGO|REDIS|[OJ]DBC|READ|WRITE)$/;

export interface Account {
  readonly user: string;
  readonly database: string;
  /** The `readonly` of its profile. */
  readonly level: number;
  /** The lines of SHOW GRANTS. */
  readonly grants: readonly string[];
}

/** The message ends, after a blank line, with SQL that runs as printed. */
export function refuseAccount(source: string, account: Account): Refusal<"SOURCE_UNSAFE"> | null {
  const fault = faultOf(account);
  if (!fault) return null;
  const reader = account.user === "footnote_reader" ? "footnote_reader_2" : "footnote_reader";
  return refuse(
    "SOURCE_UNSAFE",
    `The source "${source}" connects as "${account.user}", ${fault}, so Footnote will not use it. ` +
      "Run this as an administrator, with a password of your own, and put the new user in the source's URL:\n\n" +
      `CREATE USER ${reader} IDENTIFIED BY 'Change-me-1234';\n` +
      `GRANT SELECT ON ${CLICKHOUSE_SQL.quoteName(account.database)}.* TO ${reader};`,
  );
}

function faultOf({ level, grants }: Account): string | null {
  const privileges = grants.flatMap(
    (line) => /^GRANT (.+?) ON /.exec(line.replace(/\(.*?\)/g, ""))?.[1]?.split(", ") ?? [],
  );
  const powers = [...new Set(privileges.filter((privilege) => BEYOND_THE_DATA.test(privilege)))];
  if (powers.length > 0) return `which is granted ${listOf(powers)} and can reach files or other servers`;
  return level === 1 ? "whose profile has readonly=1, which forbids the settings that keep figures exact" : null;
}
