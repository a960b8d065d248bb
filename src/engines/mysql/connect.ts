import { readFileSync } from "node:fs";
import { connect as connectSocket, type Socket } from "node:net";
import mysql, { type Connection, type SslOptions } from "mysql2";
import type { Refusal } from "../../core/refusal.ts";
import { createScrubber, passwordsIn } from "../../core/secrets.ts";
import { messageOf, shorten } from "../../core/text.ts";
import { unavailable } from "../read-refusals.ts";
import { isRow } from "./cells.ts";
import { readUrl } from "./url.ts";

export interface Link {
  readonly connection: Connection;
  /** Runs a statement of ours that gives a few rows of text. */
  ask(sql: string): Promise<string[][]>;
  /** Says goodbye, since a server counts the connections that are dropped on it, and may block their host. */
  end(): void;
  /** Drops the connection, whatever it is doing. */
  cut(): void;
}

/** Logs in, with TLS as the URL's `ssl-mode` asks. */
export async function connect(url: string, timeoutMs: number): Promise<Link> {
  const { server, tls } = readUrl(url);
  if (tls.mode === "disabled") return logIn(server, null, timeoutMs);
  const files = Object.entries(tls.files).flatMap(([part, path]) =>
    path ? [[part, readFileSync(path)] as const] : [],
  );
  const ssl = {
    ...Object.fromEntries(files),
    rejectUnauthorized: tls.mode.startsWith("verify"),
    verifyIdentity: tls.mode === "verify_identity",
  };
  return logIn(server, ssl, timeoutMs).catch((error: unknown) => {
    if (tls.mode !== "preferred" || codeOf(error) !== "HANDSHAKE_NO_SSL_SUPPORT") throw error;
    return logIn(server, null, timeoutMs);
  });
}

function logIn(server: ReturnType<typeof readUrl>["server"], ssl: SslOptions | null, timeoutMs: number): Promise<Link> {
  const { socketPath, host, port } = server;
  const socket: Socket = connectSocket(
    socketPath ? { path: socketPath } : { host, port, noDelay: true, keepAlive: true },
  );
  const connection = mysql.createConnection({
    ...server,
    ...(ssl && { ssl }),
    stream: socket,
    connectTimeout: timeoutMs,
    // Otherwise the server could ask for any file of this machine.
    flags: ["-LOCAL_FILES"],
    rowsAsArray: true,
    typeCast: false,
  });
  const link: Link = {
    connection,
    ask: (sql) =>
      new Promise((resolve, reject) => {
        connection.query(sql, (error, rows: unknown) => {
          if (error) return reject(error);
          const all = Array.isArray(rows) ? rows.filter(isRow) : [];
          resolve(all.map((row) => row.map((bytes) => bytes?.toString() ?? "")));
        });
      }),
    end: () => connection.end(() => {}),
    cut() {
      connection.destroy();
      socket.destroy();
    },
  };
  return new Promise((resolve, reject) => {
    connection.once("connect", () => resolve(link));
    connection.on("error", (error) => {
      socket.destroy();
      reject(error);
    });
  });
}

const codeOf = (error: unknown) => (error instanceof Error && "code" in error ? String(error.code) : "");

/** Matched in order against an error's code and message. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/its URL has/, "Correct the source's URL."],
  [/^ECONNREFUSED/, "Check that the server is running, and the host and port in the source's URL."],
  [/^(?:ENOENT|EACCES|EISDIR)/, "Check the paths in the URL. A relative one starts at the settings file's folder."],
  [/^(?:ENOTFOUND|EAI_AGAIN)/, "Check the host name in the source's URL."],
  [
    /^ER_(?:BAD_DB|DBACCESS_DENIED)/,
    "Check the database's name in the source's URL, and grant the account SELECT on it.",
  ],
  [/^ER_(?:ACCESS_DENIED|HOST_NOT_PRIV)/, "Check the user and password in the source's URL, and the account's host."],
  [
    /^ER_(?:CON_COUNT|TOO_MANY_USER|USER_LIMIT)/,
    "Free some connections, or raise the limit of the server or the account.",
  ],
  [
    /PUBLIC_KEY_RETRIEVAL|SECURE_TRANSPORT/,
    "This log-in needs TLS: turn it on in the server, and set ssl-mode=required.",
  ],
  [/NO_SSL_SUPPORT/, "Turn on TLS in the server, or set ssl-mode=disabled in the URL."],
  [/altnames/, "Connect by a name that the server's certificate lists, or set ssl-mode=verify_ca."],
  [/SSL|certificate/, "Set ssl-ca in the URL to the PEM file of the authority that signed the server's certificate."],
  [/ETIMEDOUT|UNREACH/, "Check the host and port, and that no firewall stands between Footnote and the server."],
  [/^ER_UNKNOWN_SYSTEM_VARIABLE/, "Footnote needs MySQL 8.0.17, MariaDB 10.6 or later."],
];

/** Explains why the database could not be used, without the password. */
export function connectionFault(source: string, url: string, error: unknown): Refusal<"SOURCE_UNAVAILABLE"> {
  const [code, message] = [codeOf(error), messageOf(error)];
  const [, remedy = "Check that the server is up and reachable, then try again."] =
    REMEDIES.find(([symptom]) => symptom.test(`${code} ${message}`)) ?? [];
  const cause = createScrubber(passwordsIn(url))(message || code);
  return unavailable(source, shorten(cause, 300).replace(/\.$/, ""), remedy);
}
