// A question about a CSV of a million rows, against DuckDB's own time to load it, and the memory that reading it takes.
// Run with `npm run build && npx tsx bench/files.ts [ROUNDS]`. The memory figures need Linux.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { loadavg } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { withLifetime } from "../src/cli/lifetime.ts";
import { createScratchDatabase } from "../src/engines/scratch-database.ts";
import { withScratchFolder } from "../src/files/scratch-folder.ts";
import { answering, combine } from "../tests/agent/workspace/script.ts";
import { prepareSites } from "../tests/chaos/prepare-sites.ts";
import { onStage, type Side, type Stage } from "./targets/stage.ts";

const [FEW, MILLION] = [100, 1_000_000];
const MOST_TIMES = 3;
const PATIENCE_MS = 120_000;
const QUESTION = "SELECT region, sum(amount) AS revenue FROM sales GROUP BY 1 ORDER BY 1";
const rounds = Number(process.argv[2] ?? 3);
const built = (path: string) => new URL(`../dist/src/${path}.js`, import.meta.url);

interface Csv {
  readonly rows: number;
  readonly path: string;
  /** Each region's revenue, which every answer must hold. */
  readonly gold: readonly string[];
}

async function writeCsv(folder: string, rows: number): Promise<Csv> {
  const path = join(folder, String(rows), "sales.csv");
  mkdirSync(dirname(path));
  const connection = await (await createScratchDatabase()).connect();
  await connection.run(`
    CREATE TABLE sales AS SELECT i AS id, DATE '2022-01-01' + (hash(i) % 1400)::INTEGER AS day,
      ['North', 'South', 'East', 'West'][(1 + hash(i, 1) % 4)::INTEGER] AS region, 'Customer ' || hash(i, 2) % 20000 AS customer,
      (1 + hash(i, 3) % 20)::INTEGER AS units, (hash(i, 4) % 500000)::DECIMAL(12, 0) * 0.01 AS amount
    FROM range(${rows}) AS t(i);
    COPY sales TO '${path}'`);
  const gold = (await connection.runAndReadAll(QUESTION))
    .getRows()
    .map(([, revenue]) => String(Number(String(revenue))));
  return { rows, path, gold };
}

async function timed({ gold }: Csv, answer: () => Promise<string>): Promise<{ ms: number; said: string }> {
  const start = performance.now();
  const said = await answer();
  const ms = performance.now() - start;
  if (!gold.every((figure) => said.replace(/(?<=\d),(?=\d)/g, "").includes(figure)))
    throw new Error(`The answer should hold ${gold.join(", ")}, and was: ${said}`);
  return { ms, said };
}

const node = async (args: string[], options = {}) =>
  (await promisify(execFile)(process.execPath, args, options)).stdout;
const program = (text: string) => node(["--input-type=module", "-e", text]);

/** Told the type of the amounts, which it would otherwise sum as floating point. */
const duckDb = ({ path }: Csv) =>
  program(`
    const { DuckDBInstance } = await import("@duckdb/node-api");
    const connection = await (await DuckDBInstance.create(":memory:")).connect();
    const start = performance.now();
    await connection.run("CREATE TABLE sales AS FROM read_csv('${path}', types = {amount: 'DECIMAL(18,2)'})");
    const loadMs = performance.now() - start;
    console.log(JSON.stringify({ loadMs, rows: (await connection.runAndReadAll("${QUESTION}")).getRowsJson() }));`);

const fileSource = ({ path }: Csv) =>
  program(`
    const { openFileDriver } = await import("${built("files/file-driver").href}");
    const { parseFileUrl } = await import("${built("files/location").href}");
    const driver = await openFileDriver(parseFileUrl("file:${path}", "."), { name: "sales" });
    const limits = { rows: 10, bytes: 1e4, timeoutMs: 6e4 };
    console.log(JSON.stringify(await driver.read("${QUESTION}", { limits, timeZone: "UTC", signal: new AbortController().signal })));`);

const command = ({ path }: Csv, home: string) =>
  node([fileURLToPath(built("cli/main")), "ask", "--db", path, "revenue by region"], {
    cwd: dirname(path),
    env: { PATH: process.env["PATH"], FOOTNOTE_HOME: home },
  });

/** The file is with the stand-in before the clock starts, as it is with Slack before the event is sent. */
function attachedInSlack({ path }: Csv, { slack }: Stage, served: Side) {
  const event = slack.mention("What is the revenue by region?");
  event.payload.event.files = [slack.attach("sales.csv", readFileSync(path))];
  return async () => {
    await slack.deliver(event, served.events, { timeoutMs: PATIENCE_MS });
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(10)) {
      const said = slack.answers(event.channel, event.ts).at(-1)?.reading ?? "";
      if (said.includes("North")) return said;
    }
    return "nothing";
  };
}

/** The peak resident memory of the process that reads the file. */
function peakBytes({ path }: Csv): Promise<number> {
  return withScratchFolder(async (folder) => {
    const entry = fileURLToPath(built("files/importer-main"));
    const child = spawn(process.execPath, [entry, String(2 ** 32), String(process.pid)], {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    child.send({ files: [{ name: "sales.csv", path }], folder, database: join(folder, "files.duckdb") });
    await once(child, "message");
    const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) * 1024;
    child.kill("SIGKILL");
    return peak;
  });
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
const megabytes = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;
const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;

async function measure(folder: string): Promise<void> {
  const few = await writeCsv(folder, FEW);
  const long: Csv[] = [];
  const perByte: number[] = [];
  for (const rows of [MILLION / 4, MILLION / 2, MILLION]) {
    const csv = await writeCsv(folder, rows);
    const [size, peak] = [statSync(csv.path).size, await peakBytes(csv)];
    long.push(csv);
    perByte.push(peak / size);
    console.log(`${rows.toLocaleString("en-US")} rows, ${megabytes(size)}: ${megabytes(peak)} at the peak`);
  }
  const [million, home] = [long[2], join(folder, "home")];

  const script = answering([combine(QUESTION)], { kind: "rank", column: "revenue", end: "highest" });
  const times = await onStage({ script }, async (stage) => {
    const served = await stage.footnote();
    const ofCommand = async (csv: Csv) => (await timed(csv, () => command(csv, home))).ms;
    const ofServer = async (csv: Csv) => (await timed(csv, attachedInSlack(csv, stage, served))).ms;
    // The first command makes its ledger, and the first question loads what the server had not needed.
    await ofCommand(few);
    await ofServer(few);
    const all = [];
    while (all.length < rounds) {
      const own = await timed(million, () => duckDb(million));
      all.push({
        load: JSON.parse(own.said).loadMs,
        own: own.ms,
        source: (await timed(million, () => fileSource(million))).ms,
        command: await ofCommand(million),
        commandOfFew: await ofCommand(few),
        served: await ofServer(million),
        servedOfFew: await ofServer(few),
      });
    }
    return all;
  });

  const of = (key: keyof (typeof times)[number]) => median(times.map((round) => round[key]));
  const against = (ms: number) =>
    `${seconds(ms)}, ${(ms / of("load")).toFixed(1)} × the load and ${(ms / of("own")).toFixed(1)} × DuckDB's program`;
  console.log(`
Medians of ${rounds}, load average ${loadavg()[0].toFixed(1)}. The target is ${MOST_TIMES} × the load.
The load: ${seconds(of("load"))}
  One CREATE TABLE AS read_csv into memory, in a DuckDB that is open already.
DuckDB's program: ${seconds(of("own"))}
  A new process, from start to exit: it opens DuckDB, loads the file and runs the query.
Footnote's program: ${against(of("source"))}
  The same through Footnote's file driver: two child processes, every value checked, a typed copy on disk.
footnote ask --db: ${against(of("command"))}; ${seconds(of("commandOfFew"))} for ${FEW} rows
  The command, from start to exit: it also drafts a model, starts and stops a local ledger, and draws a chart.
Attached in Slack to a running serve: ${against(of("served"))}; ${seconds(of("servedOfFew"))} for ${FEW} rows
  From the event to the posted answer: it downloads the file, reads it, stores it and its table on the ledger, and
  runs combine for a scripted model that takes no time. Slack is a stand-in on loopback.`);
  const isFast = Math.max(of("command"), of("served")) <= MOST_TIMES * of("load");
  process.exitCode = isFast && perByte.every((each) => each <= perByte[0]) ? 0 : 1;
}

await withLifetime(async (lifetime) => {
  await prepareSites(lifetime, { durable: true });
  await withScratchFolder(measure);
});
