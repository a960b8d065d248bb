import type { Log } from "../../config/log.ts";
import type { Settings } from "../../config/settings.ts";
import { openQueues } from "../../queue/queues.ts";
import { withLifetime } from "../lifetime.ts";
import { type LedgerConnection, connectLedger } from "../connect-ledger.ts";
import { checkSaved } from "./check-saved.ts";
import { checkVerified } from "./check-verified.ts";
import { type Finding, findingsOn, orFailure } from "./finding.ts";

/** Opens the ledger and the queue as any other command does, which also brings their schemas up to date. */
export function checkStores(settings: Settings, log: Log): Promise<Finding[]> {
  return withLifetime(async (lifetime) => {
    let connection: LedgerConnection | undefined;
    const ledger = await orFailure("ledger", async () => {
      connection = await connectLedger(settings, log, lifetime);
      return [await checkLedger(connection, settings)];
    });
    const verified = await orFailure("verified answers", async () =>
      connection ? checkVerified(connection.ledger, settings) : [],
    );
    const saved = await orFailure("tiles and schedules", async () =>
      connection ? checkSaved(connection.ledger, settings) : [],
    );
    return [
      ...ledger,
      ...(await orFailure("queue", () => checkQueue(settings, connection, log))),
      ...verified,
      ...saved,
    ];
  });
}

async function checkLedger({ ledger }: LedgerConnection, { ledgerUrl, home }: Settings): Promise<Finding> {
  const about = findingsOn("ledger");
  const [server] = await ledger.query<{ version: string; writable: boolean }>(
    `select split_part(current_setting('server_version'), ' ', 1) as version,
       not current_setting('transaction_read_only')::boolean and has_table_privilege('footnote.runs', 'insert') as writable`,
  );
  if (!server?.writable) {
    return about.failed(
      "It cannot be written to. Point FOOTNOTE_LEDGER_URL at a primary, with the role that owns the schema footnote.",
    );
  }
  return about.ok(
    `PostgreSQL ${server.version}, ${ledgerUrl ? "at FOOTNOTE_LEDGER_URL" : `started by Footnote in ${home}`}.`,
  );
}

async function checkQueue(
  { redisUrl }: Settings,
  connection: LedgerConnection | undefined,
  log: Log,
): Promise<Finding[]> {
  const about = findingsOn("queue");
  if (!connection && !redisUrl) return [about.skipped("It lives in the ledger's database. Mend that first.")];
  const queues = await openQueues({
    redisUrl,
    ledgerUrl: connection?.ledgerUrl ?? "",
    namespace: connection?.ledger.id,
    log,
  });
  try {
    await queues.ping();
    return [about.ok(redisUrl ? "Redis answers at FOOTNOTE_REDIS_URL." : "In the ledger's database.")];
  } finally {
    await queues.close();
  }
}
