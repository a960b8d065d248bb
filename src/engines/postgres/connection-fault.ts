import { unescape } from "node:querystring";
import type { Refusal } from "../../core/refusal.ts";
import { messageOf, shorten } from "../../core/text.ts";
import type { Conflict } from "../driver.ts";
import { unavailable } from "../read-refusals.ts";
import { tlsRemedy } from "./url.ts";

/** Matched in order against an error's code and message. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /^ERR_INVALID_URL|URI malformed/,
    "Write it as postgres://user:password@host:5432/database, with special characters percent-encoded.",
  ],
  [/^ECONNREFUSED/, "Check that PostgreSQL is running, and the host and port in the source's URL."],
  [/^ENOENT/, "Check that PostgreSQL is running, and any socket or certificate path in the source's URL."],
  [/^(?:ENOTFOUND|EAI_AGAIN)/, "Check the host name in the source's URL."],
  [/^28P01|SASL|password/, "Check the user and password in the source's URL."],
  [/^28000/, "Check the user and sslmode in the source's URL, and that pg_hba.conf admits it from this machine."],
  [/^3D000/, "Check the database name in the source's URL."],
  [/^42501/, "Grant the role CONNECT on the database, and leave it able to read pg_catalog."],
  [/^53300/, "Free some connections, or raise the limit of the server or the role."],
  [/^22023.*TimeZone/, "Set a time zone that the server lists in pg_timezone_names."],
  [/^57P0/, "The server is stopping or starting, or an operator ended the session. Try again shortly."],
  [/CERT|SSL|TLS|certificate/, "Check sslmode and sslrootcert in the source's URL."],
  [
    /timeout|ETIMEDOUT|UNREACH/,
    "Check the host and port, and that no firewall stands between Footnote and the server.",
  ],
];

/** Anything shorter turns up in ordinary words, and masking it there would give it away. */
const SHORTEST_SECRET = 3;

const USUAL_REMEDY = "Check that the server is up and reachable, then try again.";

/** Explains why the database could not be used, without the password. */
export function connectionFault(source: string, url: string, error: unknown): Refusal<"SOURCE_UNAVAILABLE"> {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  const message = messageOf(error);
  const remedy =
    tlsRemedy(error) ?? REMEDIES.find(([symptom]) => symptom.test(`${code} ${message}`))?.[1] ?? USUAL_REMEDY;
  const cause = secretsIn(url).reduce((text, secret) => text.replaceAll(secret, "***"), message);
  return unavailable(source, shorten(cause, 300).replace(/\.$/, ""), remedy);
}

// Read by pattern, since a URL that does not parse, or parses wrongly, is the likeliest to be quoted back.
function secretsIn(url: string): string[] {
  const written = [/\/\/[^:/]*:(.+)@/s.exec(url)?.[1], /[?&]password=([^&]+)/.exec(url)?.[1]];
  // An unescaped `/`, `?` or `#` splits a password, and its pieces turn up as a host or database name.
  const forms = written.flatMap((secret) => (secret ? [secret, unescape(secret), ...secret.split(/[/?#@]/)] : []));
  return forms.filter((form) => form.length >= SHORTEST_SECRET);
}

/** A standby ended a sound statement to go on with replay. */
export function recoveryConflict(source: string, lostMs: number): Conflict {
  const cause = "it is a standby, and it cancelled the read to keep up with its primary";
  const remedy =
    "Nothing is wrong with the question: ask again. If this is common, an admin can raise " +
    "max_standby_streaming_delay or turn on hot_standby_feedback there.";
  return { ...unavailable(source, cause, remedy), lostMs };
}
