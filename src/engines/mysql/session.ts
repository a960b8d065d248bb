import type { Refusal } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";
import type { ReadLimits } from "../driver.ts";
import { databaseError, LOCK_WAIT_MS, timedOut } from "../read-refusals.ts";
import type { Token } from "../token.ts";
import type { Link } from "./connect.ts";
import { MYSQL_SQL } from "./sql.ts";

const MOST_LIST_MEGABYTES = 64;
const MOST_RECURSION = 2 ** 32 - 1;
/** The driver keeps the time itself. The server's limit is for when Footnote is gone. */
const SERVER_GRACE_MS = 1_000;

/** Pins every setting that changes what a statement means, or how much of its answer comes back. */
export async function beginReading(link: Link, version: string, { timeoutMs }: ReadLimits): Promise<void> {
  const limitMs = Math.ceil(timeoutMs) + SERVER_GRACE_MS;
  const own = /mariadb/i.test(version)
    ? `max_statement_time = ${limitMs / 1_000}, max_recursive_iterations = ${MOST_RECURSION}, max_error_count = 1024`
    : `max_execution_time = ${limitMs}, cte_max_recursion_depth = ${MOST_RECURSION}`;
  await link.ask(`SET NAMES utf8mb4, ${own}, time_zone = '+00:00',
    sql_mode = 'ONLY_FULL_GROUP_BY,NO_UNSIGNED_SUBTRACTION,NO_ZERO_DATE,NO_ZERO_IN_DATE',
    div_precision_increment = 20, group_concat_max_len = ${MOST_LIST_MEGABYTES * 2 ** 20},
    sql_select_limit = 18446744073709551615, net_write_timeout = ${Math.ceil(limitMs / 1_000)},
    lock_wait_timeout = ${LOCK_WAIT_MS / 1_000}, innodb_lock_wait_timeout = ${LOCK_WAIT_MS / 1_000}`);
  // START TRANSACTION READ ONLY would let CREATE TABLE through.
  await link.ask("SET SESSION TRANSACTION READ ONLY");
}

/** CONVERT_TZ() answers a zone that the server does not know with null, and not even a warning. */
export async function unknownZone(link: Link, tokens: readonly Token[]): Promise<Refusal<"DATABASE_ERROR"> | null> {
  const zones = [...new Set(tokens.flatMap((token, at) => (token.value === "convert_tz" ? zonesOf(tokens, at) : [])))];
  if (zones.length === 0) return null;
  const tries = zones.map((zone) => `CONVERT_TZ('2020-01-01', '+00:00', ${MYSQL_SQL.quoteText(zone)})`);
  const [converted = []] = await link.ask(`SELECT ${tries.join(", ")}`);
  const unknown = zones.find((_, at) => !converted[at]);
  if (unknown === undefined) return null;
  return databaseError(
    `The server does not know the time zone '${shorten(unknown, 80)}', so CONVERT_TZ would give null.`,
    "Write an offset such as '+01:00', with a CASE where the clocks change. An admin can load the zone tables with mysql_tzinfo_to_sql.",
  );
}

/** The texts that a call has as whole arguments after its first. */
function zonesOf(tokens: readonly Token[], call: number): string[] {
  const zones: string[] = [];
  for (let at = call + 1, depth = 0; at < tokens.length; at++) {
    const [token, next] = [tokens[at], tokens[at + 1]];
    depth += token?.text === "(" ? 1 : token?.text === ")" ? -1 : 0;
    if (depth === 0) break;
    if (depth === 1 && token?.text === "," && next?.kind === "string") zones.push(next.value);
  }
  return zones;
}

/** The server goes on after these, with a value that it made up or cut short. */
const SPOILERS = new Map([
  [
    1260,
    `A list passed ${MOST_LIST_MEGABYTES} MB. A median or percentile builds one, so ask for fewer rows at a time.`,
  ],
  ...[1264, 1292, 1300, 1301, 1411, 1916, 1918, 1977, 3156, 3854].map(
    (code) =>
      [code, "The server put another value in its place. Compare like with like, or leave such rows out."] as const,
  ),
]);
/** An interrupted statement can still give rows. */
const INTERRUPTIONS = new Set([1317, 1931, 1969, 3024]);

/** Why a statement's rows cannot be trusted, by the warnings that it left. */
export async function spoiled(
  link: Link,
  limits: ReadLimits,
): Promise<Refusal<"DATABASE_ERROR" | "STATEMENT_TIMEOUT"> | null> {
  for (const [, code, message = ""] of await link.ask("SHOW WARNINGS")) {
    if (INTERRUPTIONS.has(Number(code))) return timedOut(limits);
    const remedy = SPOILERS.get(Number(code));
    // A date with zeros in it is read as null, which is what it stands for.
    if (remedy && !/'\d{4}-(?:00|\d\d-00)/.test(message)) return databaseError(message, remedy);
  }
  return null;
}
