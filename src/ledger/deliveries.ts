import type { Session } from "./session.ts";
import type { Lease } from "./ownership.ts";
import type { RunRow } from "./runs.ts";

export interface DeliveryRow<Progress> extends Lease {
  /** What has been posted and uploaded so far. */
  readonly progress: Progress;
  /** The number of the last event that the message reflects, or -1. */
  readonly deliveredSeq: number;
  /** Nothing more is owed: the last word was delivered, or never can be. */
  readonly settled: boolean;
  readonly problem: string | null;
}

export interface LeasedDelivery<Progress> extends DeliveryRow<Progress> {
  /** The last holder never gave it up, so what that one was sending may still arrive. */
  readonly takenOver: boolean;
}

const COLUMNS = `run_id as id, epoch, progress, delivered_seq as "deliveredSeq", settled, problem`;

/**
 * Null when nothing is owed, or another worker holds the lease. With `known`, null too if the run has been added to or
 * withdrawn since. For an ended run a lock waits out any such change that is under way. A live one's appends must not wait.
 */
export async function leaseDelivery<Progress>(
  session: Session,
  runId: string,
  leaseMs: number,
  known?: Pick<RunRow, "lastSeq" | "state">,
): Promise<LeasedDelivery<Progress> | null> {
  const lock = known?.state === "ended" ? "for share" : "";
  const id = known
    ? `(select id from footnote.runs where id = $1 and last_seq = $3 and withdrawn is null ${lock})`
    : "$1";
  const [row] = await session.query<LeasedDelivery<Progress>>(
    `update footnote.deliveries
     set epoch = epoch + 1, reopened = false, lease_until = now() + $2 * interval '1 millisecond'
     from (select lease_until is not null as lapsed from footnote.deliveries where run_id = ${id} for update) as earlier
     where run_id = $1 and not settled and (lease_until is null or lease_until < now())
     returning ${COLUMNS}, lapsed as "takenOver"`,
    [runId, leaseMs, ...(known ? [known.lastSeq] : [])],
  );
  return row ?? null;
}

/** Records a step. False when the lease has passed to another worker. */
export async function saveDelivery(session: Session, lease: Lease, progress: object): Promise<boolean> {
  const rows = await session.query(
    `update footnote.deliveries set progress = $3 where run_id = $1 and epoch = $2 returning run_id`,
    [lease.id, lease.epoch, JSON.stringify(progress)],
  );
  return rows.length > 0;
}

/** Records where a round got to and gives up the lease. A round that was `reopened` meanwhile must be done again. */
export async function releaseDelivery(
  session: Session,
  row: DeliveryRow<object>,
  dueInMs: number,
): Promise<"released" | "reopened" | "lost"> {
  const [released] = await session.query<{ reopened: boolean }>(
    `update footnote.deliveries
     set progress = $3, delivered_seq = case when reopened then -1 else $4 end, settled = $5 and not reopened,
         problem = $6, lease_until = null, due_at = now() + $7 * interval '1 millisecond'
     where run_id = $1 and epoch = $2 returning reopened`,
    [row.id, row.epoch, JSON.stringify(row.progress), row.deliveredSeq, row.settled, row.problem, dueInMs],
  );
  if (!released) return "lost";
  return released.reopened ? "reopened" : "released";
}

/** Has the message rendered and sent once more, after any round that is under way. */
export async function reopenDelivery(session: Session, runId: string): Promise<void> {
  await session.query(
    `update footnote.deliveries set settled = false, reopened = true, delivered_seq = -1, due_at = now()
     where run_id = $1`,
    [runId],
  );
}

/** Runs whose message is behind the ledger, and has been for `graceMs` with nobody working on it. */
export function overdueDeliveries<Platform extends string>(
  session: Session,
  graceMs: number,
  most: number,
): Promise<{ id: string; platform: Platform }[]> {
  return session.query(
    `select id, platform from footnote.deliveries join footnote.runs on id = run_id
     where not settled and (delivered_seq < last_seq or state = 'ended')
       and due_at < now() - $1 * interval '1 millisecond'
       and (deliveries.lease_until is null or deliveries.lease_until < now())
     order by state = 'ended' desc, number limit $2`,
    [graceMs, most],
  );
}

/** The ended runs whose last word is owed on one of these platforms, and is due within `withinMs`. */
export async function answersDue(session: Session, platforms: readonly string[], withinMs: number): Promise<string[]> {
  const rows = await session.query<{ id: string }>(
    `select id from footnote.deliveries join footnote.runs on id = run_id
     where not settled and state = 'ended' and platform = any($1) and due_at < now() + $2 * interval '1 millisecond'`,
    [platforms, withinMs],
  );
  return rows.map(({ id }) => id);
}

export function findDeliveries<Progress>(
  session: Session,
  runIds: readonly string[],
): Promise<DeliveryRow<Progress>[]> {
  return session.query(`select ${COLUMNS} from footnote.deliveries where run_id = any($1)`, [runIds]);
}

export async function extendDelivery(session: Session, lease: Lease, leaseMs: number): Promise<void> {
  await session.query(
    `update footnote.deliveries set lease_until = now() + $3 * interval '1 millisecond'
     where run_id = $1 and epoch = $2 and lease_until is not null`,
    [lease.id, lease.epoch, leaseMs],
  );
}
