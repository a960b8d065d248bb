// The memory and time that a full hand-over takes: source, CSV, ledger. Run with `npx tsx bench/hand-over.ts`.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { csvHeader, csvRows } from "../src/kinds/hand-over/csv-file.ts";
import { openSource } from "../src/sources/open-source.ts";
import { type Dialect, HAND_OVER_LIMITS, type SourceLocation } from "../src/sources/source.ts";
import { openFileLedger } from "../tests/support/ledger-files.ts";
import { createDatabase } from "../tests/support/postgres.ts";
import startPostgres from "../tests/support/global-setup.ts";

const TARGET_MB = 100;
const DIALECTS: readonly Dialect[] = ["postgres", "sqlite"];
const NOTE = { postgres: "repeat(md5(i::text), 17)", sqlite: "hex(randomblob(272))" };

const ordersOn = (dialect: Dialect) => `
  CREATE TABLE orders AS
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${HAND_OVER_LIMITS.rows})
  SELECT i AS id, date('2025-03-30') AS day, i * -1.25 AS amount, 'Київ, "' || i || '"' AS city,
    'customer' || i || '@example.com' AS email, ${NOTE[dialect]} AS note FROM n`;

/** The resident megabytes of the reader processes that this one started. */
function readersMb(): number {
  const lines = execFileSync("ps", ["-A", "-o", "rss=,args="], { encoding: "utf8" }).split("\n");
  const readers = lines.filter((line) => line.includes("reader-main") && line.trimEnd().endsWith(` ${process.pid}`));
  return readers.reduce((sum, line) => sum + (Number.parseInt(line) * 1_024) / 1e6, 0);
}

async function measure(location: SourceLocation) {
  const files = await openFileLedger();
  const source = openSource({ name: "bench", location });
  const options = { limits: HAND_OVER_LIMITS, timeZone: "UTC" };
  await source.read("SELECT * FROM orders LIMIT 10", options);
  const before = { worker: process.memoryUsage.rss() / 1e6, reader: readersMb() };
  const peak = { ...before };
  const startedAt = performance.now();

  const writer = await files.start();
  let batches = 0;
  const streamed = await source.stream("SELECT * FROM orders", options, async (batch) => {
    await writer.write(Buffer.from((batches === 0 ? csvHeader(batch.columns) : "") + csvRows(batch)));
    peak.worker = Math.max(peak.worker, process.memoryUsage.rss() / 1e6);
    if (batches++ % 100 === 0 && location.dialect === "sqlite") peak.reader = Math.max(peak.reader, readersMb());
  });
  const { bytes } = await writer.finish();
  const seconds = (performance.now() - startedAt) / 1_000;
  peak.reader = Math.max(peak.reader, readersMb());
  await Promise.all([source.close(), files.close()]);
  if (!streamed.ok) throw new Error(streamed.message);
  const extra = { workerMb: peak.worker - before.worker, readerMb: peak.reader - before.reader };
  return { rows: streamed.value.rowCount, fileMb: bytes / 1e6, seconds, ...extra };
}

async function prepare(dialect: Dialect, folder: string): Promise<SourceLocation> {
  if (dialect === "sqlite") {
    const { openTemporary } = await import("../src/engines/sqlite/open-database.ts");
    const path = join(folder, "orders.sqlite");
    const database = openTemporary().exec(ordersOn(dialect));
    await database.backup(path);
    database.close();
    return { dialect, path };
  }
  const database = await createDatabase();
  await database.query(ordersOn(dialect));
  return { dialect, url: await database.readerUrl() };
}

/** Each engine is measured in a fresh process, so that neither finds memory that the other has freed. */
async function compare(): Promise<void> {
  const stopPostgres = await startPostgres();
  const folder = mkdtempSync(join(tmpdir(), "footnote-bench-"));
  try {
    console.log(`${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}, Node ${process.version}`);
    for (const dialect of DIALECTS) {
      const args = [
        ...process.execArgv,
        fileURLToPath(import.meta.url),
        JSON.stringify(await prepare(dialect, folder)),
      ];
      const output = execFileSync(process.execPath, args, { encoding: "utf8" });
      const { rows, fileMb, seconds, workerMb, readerMb } = JSON.parse(output) as Awaited<ReturnType<typeof measure>>;
      console.log(
        `${dialect}: ${rows} rows, ${fileMb.toFixed(1)} MB in ${seconds.toFixed(1)} s; extra memory ` +
          `${workerMb.toFixed(0)} MB in the worker and ${readerMb.toFixed(0)} MB in a reader (target ${TARGET_MB} in all)`,
      );
      if (workerMb + readerMb > TARGET_MB) process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true });
    await stopPostgres();
  }
}

const [location] = process.argv.slice(2);
if (location) console.log(JSON.stringify(await measure(JSON.parse(location) as SourceLocation)));
else await compare();
