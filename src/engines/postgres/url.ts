import { unescape } from "node:querystring";
import { pathFrom } from "../../core/path-from.ts";

export const POSTGRES_URL_FORM = "postgres://user:password@host:5432/database";

export function isPostgresUrl(text: string): boolean {
  // A URL for a Unix socket has no host, which the URL standard does not allow after a user.
  return /^postgres(ql)?:\/\/[^#]*$/i.test(text) && URL.canParse(text.replace("@/", "@localhost/"));
}

const FILE_PARAMETERS = new Set(["sslrootcert", "sslcert", "sslkey"]);
const MODES_THAT_DIFFER = new Set(["prefer", "require", "verify-ca"]);

/** Matched in order against an error's code and message. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /ALTNAME_INVALID/,
    "Connect by a host name that the server's certificate lists, or set sslmode=verify-ca to check only who signed it.",
  ],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, "Renew the server's certificate, or correct this machine's clock."],
  [
    /SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)|CERT_SIGNATURE_FAILURE|requires specifying a CA/,
    "Set sslrootcert in the URL to the PEM file of the authority that signed the server's certificate.",
  ],
  [
    /^(?:ENOENT|EACCES).*, open |^EISDIR/,
    "Check sslrootcert, sslcert and sslkey in the URL. A relative path starts at the settings file's folder.",
  ],
  [/does not support SSL/, "Turn on TLS in the server, or set sslmode=disable in the URL."],
  [
    /SSL required|no encryption/,
    "The server admits only TLS from here, if anything: add sslmode=verify-full to the URL.",
  ],
];

/** What to do about a failure to set up TLS. Undefined for any other error. */
export function tlsRemedy(error: unknown): string | undefined {
  const text = error instanceof Error ? `${"code" in error ? String(error.code) : ""} ${error.message}` : "";
  return REMEDIES.find(([symptom]) => symptom.test(text))?.[1];
}

/**
 * A Postgres URL whose certificate paths are absolute, and whose `sslmode` means to the driver what it does to psql.
 * The rest keeps its spelling, because a URL for a Unix socket is not one that `URL` can parse.
 */
export function withTlsSettled(url: string, folder: string): string {
  const start = url.indexOf("?");
  if (start < 0) return url;
  const query = url.slice(start + 1);
  const given = new URLSearchParams(query);
  const parameters = query.split("&").flatMap((parameter) => {
    const [name = "", ...rest] = parameter.split("=");
    const value = unescape(rest.join("="));
    if (name === "sslrootcert" && value === "system") return [];
    return FILE_PARAMETERS.has(name) && value
      ? `${name}=${encodeURIComponent(pathFrom(folder, value)).replaceAll("%2F", "/")}`
      : parameter;
  });
  if (given.get("sslrootcert") === "system") parameters.push("sslmode=verify-full");
  else if (MODES_THAT_DIFFER.has(given.get("sslmode") ?? "") && !given.has("uselibpqcompat"))
    parameters.push("uselibpqcompat=true");
  return `${url.slice(0, start)}?${parameters.join("&")}`;
}
