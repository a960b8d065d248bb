import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const CHDB = process.env["FOOTNOTE_TEST_CHDB"];

export const absent = !CHDB && "FOOTNOTE_TEST_CHDB names no folder in which chdb is installed";

/** A server for this file's tests, started when one first asks. `prepare` may put a certificate in its folder. */
export function clickHouse(prepare: (folder: string) => void = () => {}) {
  let started: ReturnType<typeof start> | undefined;
  afterAll(async () => (await started)?.stop());
  return () => (started ??= start(prepare));
}

async function start(prepare: (folder: string) => void) {
  if (!CHDB) throw new Error(String(absent));
  const folder = mkdtempSync(join(tmpdir(), "footnote-clickhouse-"));
  prepare(folder);
  // Each running statement holds one of Node's threads.
  const env = { ...process.env, UV_THREADPOOL_SIZE: "32" };
  const child = fork(new URL("front.mjs", import.meta.url), [CHDB, folder], { env, execArgv: [] });
  const exit = once(child, "exit");
  const [ports] = await Promise.race([once(child, "message"), exit]);
  if (!Array.isArray(ports)) throw new Error("chdb did not start.");
  const [port, securePort] = ports;
  let databases = 0;

  /** As the administrator. */
  async function run(sql: string, database = "default"): Promise<string> {
    const headers = { authorization: `Basic ${btoa("default:p@ss/word")}` };
    const response = await fetch(`http://127.0.0.1:${port}/?database=${database}`, {
      method: "POST",
      headers,
      body: sql,
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.text()).trim();
  }

  const at = (user: string, database: string) =>
    ({ dialect: "clickhouse", url: `clickhouse://${user}:p%40ss%2Fword@127.0.0.1:${port}/${database}` }) as const;

  return {
    folder,
    securePort,
    run,
    at,
    async load(statements: readonly string[]) {
      const database = `data_${++databases}`;
      await run(`CREATE DATABASE ${database}`);
      for (const sql of statements) await run(sql, database);
      return { database, location: at("writer", database), drop: () => run(`DROP DATABASE ${database}`) };
    },
    async stop() {
      child.kill("SIGKILL");
      await exit;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
