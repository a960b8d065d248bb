import { randomUUID } from "node:crypto";
import { createLog } from "../../src/config/log.ts";
import { writeFile } from "../../src/ledger/files.ts";
import { openLedger } from "../../src/ledger/ledger.ts";
import { insertRun } from "../../src/ledger/runs.ts";
import { createDatabase } from "./postgres.ts";

/** A ledger of its own, in which to start files without asking a question first. */
export async function openFileLedger() {
  const database = await createDatabase();
  const log = createLog({ level: "silent", secrets: [] });
  const ledger = await openLedger(database.url, log);

  async function newRun() {
    const id = randomUUID();
    const rest = { workspace: "w", asker: "a", source: "s", queue: "run", command: {}, patienceMs: 1, deliverTo: null };
    await insertRun(ledger, { id, admissionKey: id, thread: id, ...rest });
    return id;
  }

  async function start({ id = randomUUID() as string, name = "rows.csv", session = ledger } = {}) {
    const runId = await newRun();
    return { id, runId, ...(await writeFile(session, { id, runId, name })) };
  }

  async function store(bytes: Uint8Array, options = {}) {
    const writer = await start(options);
    await writer.write(bytes);
    return writer.finish();
  }

  return { ledger, log, start, store, close: () => ledger.close().then(() => database.drop()) };
}
