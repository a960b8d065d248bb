import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { childEntry } from "../../src/core/child-entry.ts";
import { SetupError } from "../../src/core/setup-error.ts";
import { accountForNewData } from "../../src/embedded/account.ts";
import { startLocalPostgres } from "../../src/embedded/local-postgres.ts";
import { isPostgres, runningServer } from "../../src/embedded/server-files.ts";

function privateHome() {
  const parent = mkdtempSync(join(tmpdir(), "footnote-home-"));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true, maxRetries: 5 }));
  return join(parent, "my hóme");
}

async function start(home: string, options = {}) {
  const postgres = await startLocalPostgres(home, { disposable: true, ...options });
  onTestFinished(() => postgres.release());
  return postgres;
}

async function startInChild(home: string) {
  const { path, execArgv } = childEntry(import.meta.url, "./postgres-user");
  const child = spawn(process.execPath, [...execArgv, path, home], { cwd: "/", detached: true });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stderr.pipe(process.stderr);
  const [line] = await once(child.stdout, "data");
  return { child, url: String(line).trim() };
}

async function valueOf(url: string, sql: string) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  try {
    return (await client.query({ text: sql, rowMode: "array" })).rows[0]?.[0];
  } finally {
    await client.end();
  }
}

const serverPid = (home: string) => Number(runningServer(join(home, "postgres"))?.pid);
const ps = (pid: number, field: string) =>
  spawnSync("ps", ["-p", String(pid), "-o", `${field}=`], { encoding: "utf8" }).stdout.trim();
const keeperPid = (home: string) => Number(ps(serverPid(home), "ppid"));
const isAlive = (pid: number) => /^[^Z]/.test(ps(pid, "stat"));

describe("the local Postgres", () => {
  it("is private and UTF-8, keeps its data in a closed home, and starts afresh once that is deleted", async () => {
    const home = privateHome();
    const first = await start(home);
    expect(await valueOf(first.url, "SELECT current_database() || lower('É') || length('東京')")).toBe("footnoteé2");
    expect(await valueOf(first.url, "SHOW listen_addresses")).toBe("127.0.0.1");
    await expect(valueOf(first.url.replace(/:\w+@/, ":guess@"), "SELECT")).rejects.toThrow(/password/);
    expect(statSync(join(home, "postgres/password")).mode & 0o777).toBe(0o600);
    expect([home, join(home, "..")].map((folder) => statSync(folder).mode & 0o777)).toEqual([0o700, 0o700]);
    await valueOf(first.url, "CREATE TABLE kept AS SELECT 42 AS answer");
    const pid = serverPid(home);
    await first.release();
    expect(isPostgres(pid)).toBe(false);

    // The lock of a server that died with its container, whose number another process has since been given.
    const bystander = spawn("cat", accountForNewData());
    onTestFinished(() => void bystander.kill());
    writeFileSync(join(home, "postgres/data/postmaster.pid"), `${bystander.pid}\n`, { mode: 0o644 });
    const second = await start(home);
    expect(await valueOf(second.url, "SELECT answer FROM kept")).toBe(42);
    await second.release();

    rmSync(home, { recursive: true });
    expect(await valueOf((await start(home)).url, "SELECT to_regclass('kept')")).toBeNull();
  });

  it("is shared by processes that start at once, and stops after the last, however each one ends", async () => {
    const home = privateHome();
    const [killed, exiting, own] = await Promise.all([startInChild(home), startInChild(home), start(home)]);
    expect([killed.url, exiting.url]).toEqual([own.url, own.url]);
    expect(readdirSync(home).filter((name) => name.includes("draft"))).toEqual([]);
    const pids = [serverPid(home), keeperPid(home)];

    await own.release();
    exiting.child.stdin.end();
    await once(exiting.child, "exit");
    expect(await valueOf(killed.url, "SELECT 1 FROM pg_sleep(0.6)")).toBe(1);
    expect(pids.filter(isAlive)).toEqual(pids);

    process.kill(-Number(killed.child.pid), "SIGKILL");
    await expect.poll(() => pids.filter(isAlive)).toEqual([]);
  });

  it("outlives the killed group that started it, comes back at its URL if it dies, and needs no keeper to stop", async () => {
    const home = privateHome();
    const starter = await startInChild(home);
    const { url, release } = await start(home);
    const original = serverPid(home);
    process.kill(-Number(starter.child.pid), "SIGKILL");
    expect(await valueOf(url, "SELECT 1 FROM pg_sleep(0.6)")).toBe(1);
    expect(serverPid(home)).toBe(original);

    process.kill(original, "SIGKILL");
    await expect.poll(() => serverPid(home) > 0 && serverPid(home) !== original).toBe(true);
    await expect.poll(() => valueOf(url, "SELECT count(*)::int FROM pg_locks WHERE locktype = 'advisory'")).toBe(1);

    const replacement = serverPid(home);
    process.kill(keeperPid(home), "SIGKILL");
    await release();
    expect(isPostgres(replacement)).toBe(false);
  });

  it("falls back to the packaged binaries, and opens data only with the version that made it", async () => {
    const home = privateHome();
    const version = "SELECT current_setting('server_version_num')::int / 10000";
    const first = await start(home, { machineFolders: [] });
    expect(await valueOf(first.url, version)).toBe(18);
    await first.release();
    const second = await start(home);
    expect(await valueOf(second.url, version)).toBe(18);
    await second.release();

    writeFileSync(join(home, "postgres/data/PG_VERSION"), "99\n");
    const error = await start(home).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SetupError);
    expect(error.message).toMatch(/made by PostgreSQL 99.*Install PostgreSQL 99/);
    expect(readFileSync(join(home, "postgres/data/PG_VERSION"), "utf8")).toBe("99\n");
  });

  it("gives Postgres's own reason when it cannot start", async () => {
    const home = privateHome();
    await (await start(home)).release();
    writeFileSync(join(home, "postgres/data/postgresql.conf"), "shared_buffers = plenty\n");
    await expect(start(home)).rejects.toThrow(/did not start.*FOOTNOTE_LEDGER_URL.*shared_buffers/s);
    expect(existsSync(join(home, "postgres/data/postmaster.pid"))).toBe(false);
  });

  it("names FOOTNOTE_HOME when the home is a file", async () => {
    const home = privateHome();
    writeFileSync(home, "");
    await expect(start(home)).rejects.toThrow(/Set FOOTNOTE_HOME/);
  });
});
