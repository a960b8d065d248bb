import { z } from "zod";
import { refuse } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";
import { jsonIn, Refused } from "../warehouse-api.ts";
import { referenceTo } from "./lexicon.ts";
import type { Records } from "./statements.ts";
import { type Account, stored } from "./url.ts";

/** Any other privilege is taken to change something, so that one which Snowflake adds is refused until it is judged. */
const READING = /^(?:SELECT|USAGE|REFERENCES|REFERENCE_USAGE|MONITOR|READ|OPERATE|IMPORTED PRIVILEGES)$/;
const SECONDARY = z.object({ roles: z.string() });
const MOST_NAMED = 3;

/**
 * Only its roles keep a session from writing, so one that could is not used. Gives the name of its primary role. None
 * of these statements needs a warehouse.
 */
export async function checkRole(records: Records, account: Account, source: string): Promise<string> {
  const [session] = await records("SELECT CURRENT_ROLE() AS main, CURRENT_SECONDARY_ROLES() AS others");
  const main = session?.["main"] ?? "";
  const others = SECONDARY.safeParse(jsonIn(session?.["others"] ?? "")).data?.roles.split(",") ?? [];

  async function check(roles: readonly string[], counts: (object: string) => boolean): Promise<void> {
    const holders = new Set(roles.map((role) => `ROLE ${referenceTo(role)}`));
    // A set's loop also visits what is added on the way.
    for (const holder of holders) {
      const powers: string[] = [];
      for (const { privilege = "", granted_on: kind = "", name = "" } of await records(`SHOW GRANTS TO ${holder}`)) {
        const reads = READING.test(privilege) && (privilege !== "OPERATE" || kind === "WAREHOUSE");
        if (!reads && counts(name)) powers.push(`${privilege} on ${name}`);
        else if (kind === "ROLE") holders.add(`ROLE ${referenceTo(name.startsWith('"') ? stored(name) : name)}`);
        else if (kind === "DATABASE_ROLE" && !name.startsWith("SNOWFLAKE.")) holders.add(`DATABASE ROLE ${name}`);
      }
      if (powers.length > 0) throw unsafe(source, holder, powers, account);
    }
  }

  await check(
    [main, ...others].filter((role) => role && role !== "PUBLIC"),
    () => true,
  );
  // Every role inherits PUBLIC, which in a new account may already create things in a database for learners.
  await check(["PUBLIC"], (object) => `${object}.`.startsWith(`${referenceTo(account.database)}.`));
  return main;
}

/** The message ends, after a blank line, with SQL to run. */
function unsafe(source: string, holder: string, powers: readonly string[], account: Account): Refused {
  const database = `DATABASE ${referenceTo(account.database)}`;
  const grants = [
    `USAGE ON WAREHOUSE ${referenceTo(account.warehouse ?? "MY_WAREHOUSE")}`,
    `USAGE ON ${database}`,
    ...["ALL", "FUTURE"].flatMap((which) => [
      `USAGE ON ${which} SCHEMAS IN ${database}`,
      `SELECT ON ${which} TABLES IN ${database}`,
      `SELECT ON ${which} VIEWS IN ${database}`,
    ]),
  ];
  const sql = [
    "CREATE ROLE FOOTNOTE_READER;",
    ...grants.map((grant) => `GRANT ${grant} TO ROLE FOOTNOTE_READER;`),
    "CREATE USER FOOTNOTE TYPE = SERVICE DEFAULT_ROLE = FOOTNOTE_READER DEFAULT_SECONDARY_ROLES = () RSA_PUBLIC_KEY = 'change-me';",
    "GRANT ROLE FOOTNOTE_READER TO USER FOOTNOTE;",
  ];
  const shared = holder === "ROLE PUBLIC" ? "Every role inherits that, so revoke it first. " : "";
  const message =
    `The source "${source}" acts with ${holder.replace(/^(?:DATABASE )?ROLE/, "the role")}, which has ` +
    `${listOf(powers.slice(0, MOST_NAMED))}. Snowflake has no read-only session, so Footnote will not use a role that ` +
    `can change anything. ${shared}Run this as an administrator, with a public key of your own, ` +
    `and put the new user in the source's URL:\n\n${sql.join("\n")}`;
  return new Refused(refuse("SOURCE_UNSAFE", message));
}
