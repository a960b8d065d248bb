import type { Log } from "../../config/log.ts";
import type { Settings, SourceSettings } from "../../config/settings.ts";
import { countOf } from "../../core/text.ts";
import { labelOf, type VerifiedAnswer, verifiedAnswers } from "../../kinds/verified/verified-answer.ts";
import { clockWarning } from "../../ledger/clock.ts";
import type { Session } from "../../ledger/session.ts";
import { openQueues } from "../../queue/queues.ts";
import { connectLedger, type LedgerConnection } from "../connect-ledger.ts";
import { withLifetime } from "../lifetime.ts";
import { listed } from "./check-fields.ts";
import { checkSaved } from "./check-saved.ts";
import { examine, UNEXAMINED } from "./examine.ts";
import { type Finding, findingsOn, orFailure } from "./finding.ts";

const REMEDY = "Mend the database or the model file, or ask each question again and verify the new answer.";

/** Opens the ledger and the queue as any other command does, which also brings their schemas up to date. */
export function checkStores(settings: Settings, log: Log): Promise<Finding[]> {
  return withLifetime(async (lifetime) => {
    let connection: LedgerConnection | undefined;
    const ledger = await orFailure("ledger", async () => {
      connection = await connectLedger(settings, log, lifetime);
      const skew = clockWarning(connection.ledger);
      return [await checkLedger(connection, settings), ...(skew ? [findingsOn("clock").warning(skew)] : [])];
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
    const kind = await queues.prove();
    return [about.ok(`${redisUrl ? `${kind}, at FOOTNOTE_REDIS_URL` : `In ${kind}`}. A job passed through it.`)];
  } finally {
    await queues.close();
  }
}

/** Has each verified query planned, and never run. It sets nothing aside, since the change may yet be undone. */
export async function checkVerified(ledger: Session, settings: Settings): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const source of Object.values(settings.sources)) {
    const answers = await verifiedAnswers(ledger, source.name);
    if (answers.length > 0) findings.push(await checkOn(source, answers, settings));
  }
  return findings;
}

async function checkOn(
  source: SourceSettings,
  answers: readonly VerifiedAnswer[],
  settings: Settings,
): Promise<Finding> {
  const about = findingsOn(`verified answers of ${source.name}`);
  const breakages = await examine(answers, source, settings);
  if (!breakages) return about.skipped(UNEXAMINED);
  const troubles = answers.flatMap((answer, at) => {
    const why = answer.setAside === null ? breakages[at] : `It is set aside. ${breakages[at] ?? answer.setAside}`;
    return why ? `“${labelOf(answer, false)}” (${answer.id}): ${why}` : [];
  });
  if (troubles.length === 0)
    return about.ok(`The database accepts ${countOf(answers.length, "verified query", "verified queries")}.`);
  return about.warning(listed(`${troubles.length} of ${answers.length} cannot be used. ${REMEDY}`, troubles));
}
