import { type Refusal, refuse } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";
import type { Link } from "./connect.ts";
import { MYSQL_SQL } from "./sql.ts";

/** What a read-only session does not hold back. */
const POWERS = new Set(["ALL PRIVILEGES", "FILE", "SUPER"]);

/** With SHOW VIEW, Footnote can tell what a view reads, and have its plan. */
const READING_PRIVILEGES = "SELECT, SHOW VIEW";

export interface Account {
  /** As GRANT names it. */
  readonly name: string;
  /** The lines of SHOW GRANTS, which take in the active roles. */
  readonly grants: readonly string[];
  readonly database: string;
  readonly version: string;
}

export async function accountOf(link: Link): Promise<Account> {
  const [[user = "", database = "", version = ""] = []] = await link.ask(
    "SELECT CURRENT_USER(), DATABASE(), VERSION()",
  );
  const at = user.lastIndexOf("@");
  const name = [user.slice(0, at), user.slice(at + 1)].map(MYSQL_SQL.quoteName).join("@");
  return { name, database, version, grants: (await link.ask("SHOW GRANTS")).flat() };
}

/** In a grant on a database, `_` and `%` match other databases' names unless they are escaped. */
export const allOf = (database: string) => `${MYSQL_SQL.quoteName(database.replace(/[_%\\]/g, "\\$&"))}.*`;

/** The message ends, after a blank line, with SQL that runs as printed. */
export function unsafeAccount(source: string, { name, grants, database }: Account): Refusal<"SOURCE_UNSAFE"> | null {
  const global = grants.flatMap((line) => /^GRANT ([^`]+?) ON \*\.\* /.exec(line)?.[1]?.split(/, ?/) ?? []);
  const powers = [...new Set(global)].filter((privilege) => POWERS.has(privilege));
  if (powers.length === 0) return null;
  return refuse(
    "SOURCE_UNSAFE",
    `The source "${source}" connects as ${name}, which has ${listOf(powers)} on the whole server. ` +
      "A read-only session does not keep such an account from the server's files and settings, so Footnote will not use it. " +
      "Run this as an administrator, with a password of your own, and put the new account in the source's URL:\n\n" +
      "CREATE USER 'footnote_reader'@'%' IDENTIFIED BY 'change-me';\n" +
      `GRANT ${READING_PRIVILEGES} ON ${allOf(database)} TO 'footnote_reader'@'%';`,
  );
}
