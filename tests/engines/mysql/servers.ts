import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import mysql from "mysql2/promise";
import { afterAll } from "vitest";
import { freePort } from "../../support/redis.ts";

const START_MS = 90_000;
const MYSQLD = process.env["FOOTNOTE_TEST_MYSQLD"] ?? "";
const QUICK = ["--innodb-flush-method=nosync", "--innodb-doublewrite=OFF", "--skip-log-bin"];

const PROGRAMS = {
  MySQL: {
    server: MYSQLD,
    absent: "set FOOTNOTE_TEST_MYSQLD to the path of mysqld",
    install: [MYSQLD, "--initialize-insecure", "--skip-log-bin"],
    options: ["--mysqlx=OFF", "--innodb-file-per-table=OFF"],
  },
  MariaDB: {
    server: "/usr/sbin/mariadbd",
    absent: "install mariadb-server",
    install: ["mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db"],
    options: ["--character-set-server=utf8mb4"],
  },
};

/** None of these may change an answer. */
const AWKWARD = [
  "--default-time-zone=+05:30",
  "--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT",
  "--group-concat-max-len=16",
  "--div-precision-increment=1",
];

export type Flavour = keyof typeof PROGRAMS;
export type Server = ReturnType<typeof serverOf>;

/** A server that starts when it is first used, and stops when the file's tests end. */
export function serverOf(flavour: Flavour) {
  const program = PROGRAMS[flavour];
  let started: ReturnType<typeof start> | undefined;
  afterAll(async () => (await started)?.stop());

  /** Runs statements as root, and gives the rows of a single one. */
  async function query(sql: string, database?: string) {
    const { socketPath } = await (started ??= start(flavour));
    const root = await mysql.createConnection({ socketPath, user: "root", database, multipleStatements: true });
    await root.query("SET sql_mode = '', time_zone = '+00:00'");
    const [rows] = await root.query({ sql, rowsAsArray: true }).finally(() => root.end());
    return rows as unknown[][];
  }

  return {
    flavour,
    absent: !existsSync(program.server) && program.absent,
    query,
    running: () => (started ??= start(flavour)),
    /** A database that a script fills, and an account with these privileges on it. */
    async database(script: string, privileges = "SELECT, SHOW VIEW") {
      const name = `t${randomBytes(6).toString("hex")}`;
      const password = randomBytes(12).toString("hex");
      await query(`CREATE DATABASE ${name}; CREATE USER ${name}@'%' IDENTIFIED BY '${password}';
        GRANT ${privileges} ON ${name}.* TO ${name}@'%'; USE ${name}; ${script}`);
      const url = `mysql://${name}:${password}@127.0.0.1:${(await started)?.port}/${name}`;
      return { name, url, password, location: { dialect: "mysql", url } as const, query: (sql) => query(sql, name) };
    },
  };
}

async function start(flavour: Flavour) {
  const { server, install, options } = PROGRAMS[flavour];
  const folder = mkdtempSync(join(tmpdir(), "footnote-mysql-"));
  const [data, socketPath, log] = ["data", "socket", "log"].map((name) => join(folder, name));
  const common = ["--no-defaults", `--datadir=${data}`, `--user=${userInfo().username}`, QUICK[0]];
  await promisify(execFile)(install[0], [...common, ...install.slice(1)]);

  for (const deadline = Date.now() + START_MS; Date.now() < deadline;) {
    // Another process may take the port first, and the server then exits.
    const port = await freePort();
    const address = ["--bind-address=127.0.0.1", `--port=${port}`, `--socket=${socketPath}`, `--log-error=${log}.err`];
    const child = spawn(server, [...common, ...QUICK, ...AWKWARD, ...options, ...address], { stdio: "ignore" });
    const exited = once(child, "exit");
    const stop = async () => {
      child.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    };
    while (child.exitCode === null && Date.now() < deadline) {
      const root = await mysql.createConnection({ socketPath, user: "root" }).catch(() => sleep(100));
      if (root) return root.end().then(() => ({ port, socketPath, data, stop }));
    }
    child.kill("SIGKILL");
  }
  throw new Error(`${flavour} did not start:\n${readFileSync(`${log}.err`, "utf8").slice(-2_000)}`);
}
