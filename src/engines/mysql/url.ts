import { unescape } from "node:querystring";
import { pathFrom } from "../../core/path-from.ts";

export const MYSQL_URL_FORM = "mysql://user:password@host:3306/database";

const PATH_PARAMETERS = ["ssl-ca", "ssl-cert", "ssl-key", "socket"];
const PARAMETERS = ["ssl-mode", ...PATH_PARAMETERS];
const TLS_MODES = ["disabled", "preferred", "required", "verify_ca", "verify_identity"] as const;

/** The URL with its paths made absolute, or undefined if it is not one for a database of MySQL or MariaDB. */
export function settledUrl(text: string, folder: string): string | undefined {
  if (!/^(?:mysql|mariadb):\/\/[^#]*$/i.test(text) || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  if (!url.hostname || !/^\/[^/@]+$/.test(url.pathname)) return undefined;
  for (const name of PATH_PARAMETERS) {
    const path = url.searchParams.get(name);
    if (path) url.searchParams.set(name, pathFrom(folder, path));
  }
  return url.search ? url.href : text;
}

/** What a settled URL says. It throws for a parameter that it does not know, which might have been meant to turn TLS on. */
export function readUrl(text: string) {
  const { hostname, port, username, password, pathname, searchParams } = new URL(text);
  const unknown = [...searchParams.keys()].find((name) => !PARAMETERS.includes(name));
  if (unknown) throw new Error(`its URL has the parameter "${unknown}", which is none of ${PARAMETERS.join(", ")}`);
  const [ca, cert, key, socketPath] = PATH_PARAMETERS.map((name) => searchParams.get(name));
  const wanted = searchParams.get("ssl-mode")?.toLowerCase() ?? (ca ? "verify_ca" : "preferred");
  const mode = TLS_MODES.find((each) => each === wanted);
  if (!mode) throw new Error(`its URL has an ssl-mode that is none of ${TLS_MODES.join(", ")}`);
  return {
    server: {
      host: hostname.replace(/^\[|\]$/g, ""),
      port: Number(port || 3306),
      user: unescape(username),
      password: unescape(password),
      database: unescape(pathname.slice(1)),
      ...(socketPath && { socketPath }),
    },
    tls: { mode, files: { ca, cert, key } },
  };
}
