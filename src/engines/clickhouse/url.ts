import { unescape } from "node:querystring";
import { pathFrom } from "../../core/path-from.ts";

export const CLICKHOUSE_URL_FORM = "clickhouse://user:password@host:8123/database";

/** The URL with its certificate's path made absolute, or undefined if it is not one for ClickHouse. */
export function settledUrl(text: string, folder: string): string | undefined {
  if (!/^clickhouse:\/\/[^#]*$/i.test(text) || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  if (!url.hostname || !/^(?:\/[^/@]*)?$/.test(url.pathname)) return undefined;
  const authority = url.searchParams.get("sslrootcert");
  if (!authority) return text;
  url.searchParams.set("sslrootcert", pathFrom(folder, authority));
  return url.href;
}

/** What a settled URL says. It throws for a parameter that it does not know, which might have been meant to turn TLS on. */
export function readUrl(text: string) {
  const { hostname, port, username, password, pathname, searchParams } = new URL(text);
  for (const [name, value] of searchParams) {
    if (name !== "sslrootcert" && !(name === "secure" && /^(?:true|false)$/.test(value)))
      throw new Error(`its URL has the parameter "${name}", and takes only secure=true, secure=false and sslrootcert`);
  }
  const authority = searchParams.get("sslrootcert");
  const secure = searchParams.get("secure");
  const isSecure = authority !== null || (secure === null ? ["443", "8443"].includes(port) : secure === "true");
  return {
    authority,
    url: isSecure ? `https://${hostname}:${port || 8443}` : `http://${hostname}:${port || 8123}`,
    username: unescape(username) || "default",
    password: unescape(password),
    database: unescape(pathname.slice(1)) || "default",
  };
}
