// A question about a large CSV, against DuckDB's own time to load it, and the memory that reading it takes.
// Run with `npm run build && npx tsx bench/files.ts [ROUNDS]`. The memory figures need Linux.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { createScratchDatabase } from "../src/engines/scratch-database.ts";
import { withScratchFolder } from "../src/files/scratch-folder.ts";

const SIZES = [250_000, 500_000, 1_000_000];
const MOST_TIMES = 3;
const QUESTION = "SELECT region, sum(amount)::VARCHAR FROM sales GROUP BY 1 ORDER BY 1";
const rounds = Number(process.argv[2] ?? 5);
const built = (path: string) => JSON.stringify(new URL(`../dist/src/${path}.js`, import.meta.url).href);

// Each runs in a new process, and is timed from before its first import to its rows.
const PROGRAMS = {
  duckdb: (path: string) => `
    const { DuckDBInstance } = await import("@duckdb/node-api");
    const connection = await (await DuckDBInstance.create(":memory:")).connect();
    const loading = performance.now();
    await connection.run("CREATE TABLE sales AS FROM read_csv('${path}')");
    const found = { loadMs: performance.now() - loading };`,
  footnote: (path: string) => `
    const { openSource } = await import(${built("sources/open-source")});
    const { parseFileUrl } = await import(${built("files/location")});
    const source = openSource({ name: "sales", location: parseFileUrl("file:${path}", ".") });
    const asking = performance.now();
    const read = await source.read("${QUESTION}", { limits: { rows: 10, bytes: 1e4, timeoutMs: 6e4 }, timeZone: "UTC" });
    const found = { answerMs: performance.now() - asking, rows: read.value?.rows ?? read.message };
    await source.close();`,
};

function run(program: string): { loadMs: number; answerMs: number; wholeMs: number; rows: unknown } {
  const script = `const start = performance.now(); ${program}
    console.log(JSON.stringify({ ...found, wholeMs: performance.now() - start }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" }));
}

/** The peak resident memory of the process that reads the file. */
async function peakBytes(path: string): Promise<number> {
  return withScratchFolder(async (folder) => {
    const entry = new URL("../dist/src/files/importer-main.js", import.meta.url).pathname;
    const child = spawn(process.execPath, [entry, String(2 ** 32), String(process.pid)], {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    child
      .on("message", () => {})
      .send({ files: [{ name: "sales.csv", path }], folder, database: join(folder, "files.duckdb") });
    await once(child, "message");
    const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) * 1024;
    child.kill("SIGKILL");
    return peak;
  });
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
const megabytes = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;

await withScratchFolder(async (folder) => {
  const connection = await (await createScratchDatabase()).connect();
  const path = join(folder, "sales.csv");
  const perByte: number[] = [];
  for (const rows of SIZES) {
    await connection.run(`
      CREATE OR REPLACE TABLE sales AS SELECT i AS id, DATE '2022-01-01' + (hash(i) % 1400)::INTEGER AS day,
        ['North', 'South', 'East', 'West'][(1 + hash(i, 1) % 4)::INTEGER] AS region, 'Customer ' || hash(i, 2) % 20000 AS customer,
        (1 + hash(i, 3) % 20)::INTEGER AS units, (hash(i, 4) % 500000)::DECIMAL(12, 0) * 0.01 AS amount
      FROM range(${rows}) AS t(i);
      COPY sales TO '${path}'`);
    const [size, peak] = [statSync(path).size, await peakBytes(path)];
    perByte.push(peak / size);
    console.log(`${rows.toLocaleString("en-US")} rows, ${megabytes(size)}: ${megabytes(peak)} at the peak`);
  }

  const gold = JSON.stringify((await connection.runAndReadAll(QUESTION)).getRows());
  const times = Array.from({ length: rounds }, () => ({
    own: run(PROGRAMS.duckdb(path)),
    ours: run(PROGRAMS.footnote(path)),
  }));
  const wrong = times.find(({ ours }) => JSON.stringify(ours.rows) !== gold);
  if (wrong) throw new Error(`The answer was ${JSON.stringify(wrong.ours.rows)}, and should be ${gold}.`);
  const load = median(times.map(({ own }) => own.loadMs));
  const whole = median(times.map(({ own }) => own.wholeMs));
  const answer = median(times.map(({ ours }) => ours.answerMs));
  console.log(`Median of ${rounds}, load average ${loadavg()[0].toFixed(1)}`);
  console.log(`DuckDB loads it in ${load.toFixed(0)} ms, or ${whole.toFixed(0)} ms with starting up`);
  console.log(
    `Footnote answers in ${answer.toFixed(0)} ms: ${(answer / load).toFixed(1)} and ${(answer / whole).toFixed(1)} times those`,
  );
  process.exitCode = answer <= MOST_TIMES * load && perByte.every((each) => each <= perByte[0]) ? 0 : 1;
});
