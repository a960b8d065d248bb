import { ClickHouseError } from "@clickhouse/client";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { messageOf, shorten } from "../../core/text.ts";
import type { ReadCode, ReadLimits } from "../driver.ts";
import { cancelled, databaseError, timedOut, unavailable } from "../read-refusals.ts";

/** Matched in order against an error's code and message. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/its URL has/, "Correct the source's URL."],
  [/AUTHENTICATION_FAILED|REQUIRED_PASSWORD|UNKNOWN_USER/, "Check the user and password in the source's URL."],
  [/UNKNOWN_DATABASE/, "Check the database name in the source's URL."],
  [/UNKNOWN_SETTING|SYNTAX_ERROR/, "Footnote needs ClickHouse 26.7 or later."],
  [/READONLY|SETTING_CONSTRAINT/, "Lift that constraint from the user's profile: Footnote has to choose the setting."],
  [/ECONNREFUSED/, "Check that ClickHouse is running, and the host and port in the source's URL."],
  [/ENOTFOUND|EAI_AGAIN/, "Check the host name in the source's URL."],
  [/is for clickhouse-client|HPE_|EPROTO/, "Use the HTTP port, 8123, or the HTTPS port, 8443, with secure=true."],
  [/ALTNAME_INVALID/, "Connect by a host name that the server's certificate lists."],
  [
    /CERT|certificate|ENOENT|EACCES|EISDIR/,
    "Set sslrootcert in the URL to the PEM file of the authority that signed the server's certificate.",
  ],
];

/** Explains why the server could not be used. The password travels in a header, so no error quotes it. */
export function connectionFault(source: string, error: unknown): Refusal<"SOURCE_UNAVAILABLE"> {
  const code = error instanceof ClickHouseError ? error.type : error instanceof Error && "code" in error && error.code;
  const [, remedy = "Check that the server is up, and the host, port and secure in the source's URL."] =
    REMEDIES.find(([symptom]) => symptom.test(`${String(code)} ${messageOf(error)}`)) ?? [];
  return unavailable(source, shorten(messageOf(error).trim().split("\n")[0] ?? "", 300).replace(/\.$/, ""), remedy);
}

/** Explains why a statement failed, once the account is known to work. */
export function statementFault(source: string, error: unknown, limits: ReadLimits): Refusal<ReadCode> {
  if (!(error instanceof ClickHouseError)) return connectionFault(source, error);
  switch (error.type ?? "") {
    case "TIMEOUT_EXCEEDED":
    case "TOO_SLOW":
      return timedOut(limits);
    case "QUERY_WAS_CANCELLED":
      return cancelled();
    case "MEMORY_LIMIT_EXCEEDED":
      return refuse("RESULT_TOO_LARGE", "The statement needs more memory than the server allows. Filter earlier.");
    case "AUTHENTICATION_FAILED":
    case "TOO_MANY_SIMULTANEOUS_QUERIES":
      return connectionFault(source, error);
    default:
      return databaseError(error.message.trim());
  }
}
