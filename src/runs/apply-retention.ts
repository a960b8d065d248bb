import { forgetConsoleBefore } from "../ledger/console.ts";
import { dropFiles } from "../ledger/files.ts";
import { dropContent, dropPrefixes } from "../ledger/retention.ts";
import { dropMemosBefore } from "../ledger/teams-memos.ts";
import type { Services } from "./services.ts";

const DAY_MS = 86_400_000;
/** Leaves the rest of a large backlog to the next pass, so that one pass never holds a shutdown up for long. */
const MOST_BATCHES = 25;

/** Drops the rows and transcripts of old runs. Who asked what, what ran, what was said and what it cost all stay. */
export async function applyRetention(services: Services<"settings" | "ledger" | "now">): Promise<void> {
  const { ledger, settings } = services;
  const cutoff = new Date(services.now() - settings.retentionDays * DAY_MS);
  let batches = 1;
  while ((await dropContent(ledger, cutoff)) && batches < MOST_BATCHES) batches++;
  await dropPrefixes(ledger, cutoff);
  await dropFiles(ledger, cutoff);
  await dropMemosBefore(ledger, cutoff);
  await forgetConsoleBefore(ledger, cutoff);
}
