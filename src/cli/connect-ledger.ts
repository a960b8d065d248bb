import { createLog, type Log } from "../config/log.ts";
import type { Settings } from "../config/settings.ts";
import { startLocalPostgres } from "../embedded/local-postgres.ts";
import { type Ledger, openLedger } from "../ledger/ledger.ts";
import type { Lifetime } from "./lifetime.ts";

export interface LedgerConnection {
  readonly log: Log;
  readonly ledger: Ledger;
  readonly ledgerUrl: string;
}

export function logFor(settings: Settings, defaultLevel: "info" | "error"): Log {
  return createLog({ level: settings.logLevel ?? defaultLevel, secrets: settings.secrets });
}

/** Opens the ledger, starting a local Postgres for it where none is named. */
export async function connectLedger(settings: Settings, log: Log, lifetime: Lifetime): Promise<LedgerConnection> {
  let { ledgerUrl } = settings;
  if (!ledgerUrl) {
    const local = await startLocalPostgres(settings.home);
    lifetime.onEnd(() => local.release());
    ledgerUrl = local.url;
  }
  const ledger = await openLedger(ledgerUrl, log);
  lifetime.onEnd(() => ledger.close());
  return { log, ledger, ledgerUrl };
}
