// ClickHouse's HTTP interface on loopback, in front of the real engine in chdb. Usage: front.mjs CHDB_FOLDER DATA_FOLDER
// chdb has one user, so the log-in is checked here, and an account's grants are shown but not enforced.
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const [chdbFolder, folder] = process.argv.slice(2);
const { Session } = createRequire(join(chdbFolder, "index.js"))("chdb");

const PASSWORD = "p@ss/word";
const ACCOUNTS = {
  default: { grant: "ALL" },
  writer: { grant: "SELECT, INSERT, ALTER, CREATE, DROP" },
  files: { grant: "SELECT, FILE" },
  frozen: { grant: "SELECT", profile: "readonly = 1" },
  reader: { grant: "SELECT", profile: "readonly = 2" },
  careless: { grant: "SELECT", profile: "max_result_rows = 10, result_overflow_mode = 'break', limit = 3" },
};

const config = join(folder, "config.xml");
const users = Object.entries(ACCOUNTS).map(
  ([name, { grant }]) => `<${name}><password/><grants><query>GRANT ${grant} ON *.*</query></grants></${name}>`,
);
writeFileSync(
  config,
  `<clickhouse><users_config>${config}</users_config><timezone>UTC</timezone>
    <profiles><default><max_threads>2</max_threads></default></profiles><users>${users.join("")}</users></clickhouse>`,
);
const connect = () => new Session(join(folder, "data"), { connectionArgs: [`--config-file=${config}`] });
const keeper = connect();

const quoted = (value) => `'${value.replace(/[\\']/g, "\\$&")}'`;
// chdb names its queries itself, so a request's id travels as a setting.
const BY_ID = "Settings['log_comment'] = ";
const TAG = "abcdefghijklmnop";

async function serve(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  if (request.method !== "POST" || pathname !== "/") return response.writeHead(404).end("There is no handle");
  const {
    database = "default",
    query_id: id = "",
    default_format: format = "TabSeparated",
    ...settings
  } = Object.fromEntries(searchParams);
  const [user, password] = atob(request.headers.authorization?.replace(/^Basic /, "") ?? "").split(":");
  const name = request.headers["x-clickhouse-user"] ?? user;
  const sql = (await text(request))
    .replace(/^SHOW GRANTS/, `$& FOR ${name}`)
    .replace(/^(KILL QUERY WHERE )query_id = /, `$1${BY_ID}`)
    .replace(/^SELECT currentUser\(\)/, `SELECT '${name}'`);
  const session = connect();
  // As behind a proxy, a hang-up stops nothing. Only KILL QUERY and the time limit do.
  const hungUp = once(response, "close");
  try {
    if (!ACCOUNTS[name] || (request.headers["x-clickhouse-key"] ?? password) !== PASSWORD)
      throw new Error(`Code: 516. DB::Exception: ${name}: Authentication failed. (AUTHENTICATION_FAILED)`);
    session.query(`USE "${database}"; SET log_comment = ${quoted(id)}`);
    if (ACCOUNTS[name].profile) session.query(`SET ${ACCOUNTS[name].profile}`);
    const changes = Object.entries(settings).map(([setting, value]) => `${setting} = ${quoted(value)}`);
    if (changes.length > 0) session.query(`SET ${changes.join(", ")}`);
    // chdb would run each of several statements, and write a file. A server refuses both.
    if (name !== "default") checkOneStatement(sql);
    response.setHeader("X-ClickHouse-Exception-Tag", TAG);
    await send(session, sql, format, response, hungUp);
    response.end();
  } catch (error) {
    const message = `${/Code: [^]*/.exec(error.message)?.[0] ?? error.message} (version 26.7.2.1)\n`;
    if (!response.headersSent) response.writeHead(500).end(message);
    else {
      const ending = `\r\n__exception__\r\n${TAG}\r\n${message}${Buffer.byteLength(message)} ${TAG}\r\n__exception__\r\n`;
      response.write(ending, () => response.destroy());
    }
  } finally {
    session.close();
  }
}

function checkOneStatement(sql) {
  if (/;|outfile/i.test(sql) && /INTO OUTFILE/.test(keeper.query(`SELECT formatQuery(${quoted(sql)})`)))
    throw new Error("Code: 358. DB::Exception: INTO OUTFILE is not allowed. (INTO_OUTFILE_NOT_ALLOWED)");
}

async function send(session, sql, format, response, hungUp) {
  if (!/^(?:\/\*.*?\*\/|[\s(])*(?:select|with)\b/i.test(sql))
    return void response.write((await session.queryAsync(sql, { format })).bytes());
  let isFirst = true;
  for await (const chunk of session.queryStream(sql, { format })) {
    // chdb repeats the names and types in each chunk.
    const rows =
      isFirst || !format.endsWith("WithNamesAndTypes") ? chunk.text() : chunk.text().replace(/^[^\n]*\n[^\n]*\n/, "");
    isFirst = false;
    if (response.destroyed) return;
    if (!response.write(rows)) await Promise.race([once(response, "drain"), hungUp]);
  }
}

const file = (name) => readFileSync(join(folder, name));
const listener = (request, response) => void serve(request, response);
const servers = [createServer(listener)];
if (existsSync(join(folder, "server.key")))
  servers.push(createSecureServer({ key: file("server.key"), cert: file("server.crt") }, listener));
await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.send(servers.map((server) => server.address().port));
