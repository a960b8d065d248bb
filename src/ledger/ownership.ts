import pg from "pg";
import { WAS_USED_LATELY } from "./prefixes.ts";
import { type AsStored, RUN_COLUMNS, type RunRow } from "./runs.ts";
import type { Session } from "./session.ts";

/** A worker's lease on a run. It is worthless once the run's epoch has moved on. */
export interface Lease {
  readonly id: string;
  readonly epoch: number;
}

const UNIQUE_VIOLATION = "23505";

const CLAIMABLE = `(
  state = 'running' and lease_until < now()
  or state = 'running' and steps_seen is not null and (
    wake_by < now()
    or steps_seen < (select count(*) from footnote.runs step where step.parent = runs.id and step.state = 'ended')
    or prompt is not null and (
      exists (select from footnote.decisions made where made.run_id = runs.id and made.prompt = runs.prompt)
      or exists (select from footnote.runs other where other.thread = runs.thread and other.state = 'waiting')
    )
  )
  or state = 'waiting' and not exists (
    select from footnote.runs other
    where other.thread = runs.thread and other.state <> 'ended' and (other.number < runs.number or other.state = 'running')
  )
)`;

/**
 * Takes a run whose turn has come, whose wait is over, or whose owner's lease lapsed over `blindMs` ago.
 * Null when it is not to be had.
 */
export async function claimRun<Command extends AsStored>(
  session: Session,
  id: string,
  leaseMs: number,
  blindMs = 0,
): Promise<RunRow<Command> | null> {
  try {
    const [row] = await session.query<RunRow<Command>>(
      `update footnote.runs
       set state = 'running', epoch = epoch + 1, steps_seen = null, prompt = null,
         lease_until = now() + $2 * interval '1 millisecond'
       where id = $1 and ${CLAIMABLE} and (lease_until is null or lease_until < now() - $3 * interval '1 millisecond')
       returning ${RUN_COLUMNS},
         exists (select from footnote.notes where notes.source = runs.source) as "hasNotes",
         exists (select from footnote.verified_answers known where known.source = runs.source) as "hasVerified",
         exists (select from footnote.runs other where other.thread = runs.thread and other.id <> runs.id) as "hasThread",
         array(select hash from footnote.prefixes where ${WAS_USED_LATELY} limit 20) as "storedPrefixes"`,
      [id, leaseMs, blindMs],
    );
    return row ?? null;
  } catch (error) {
    // Another run in the thread started in the same instant. It enqueues this one when it ends.
    if (error instanceof pg.DatabaseError && error.code === UNIQUE_VIOLATION) return null;
    throw error;
  }
}

/** Extends the leases that are still held, and returns those. */
export function renewLeases(session: Session, leases: readonly Lease[], leaseMs: number): Promise<Lease[]> {
  return session.query(
    `update footnote.runs set lease_until = now() + $3 * interval '1 millisecond'
     from unnest($1::text[], $2::integer[]) as held (id, epoch)
     where runs.id = held.id and runs.epoch = held.epoch and state = 'running'
     returning runs.id, runs.epoch`,
    [leases.map(({ id }) => id), leases.map(({ epoch }) => epoch), leaseMs],
  );
}

/** Gives a run up for another worker to take at once. It keeps its place in its thread. */
export async function releaseRun(session: Session, lease: Lease): Promise<void> {
  await session.query(
    `update footnote.runs set epoch = epoch + 1, lease_until = '-infinity'
     where id = $1 and epoch = $2 and state = 'running'`,
    [lease.id, lease.epoch],
  );
}

export interface IdleRun extends Lease {
  readonly queue: string;
  readonly thread: string;
  /** How long it could have been taken and was not. */
  readonly idleMs: number;
  /** Its place among its asker's unfinished runs, from 1. */
  readonly turn: number;
}

/** Runs that a worker could take now: those that were cut off, then everybody's first, and so on. */
export function idleRuns(session: Session, most: number): Promise<IdleRun[]> {
  return session.query(
    `select id, epoch, lane as queue, thread, 1000 * extract(epoch from now() - greatest(
       admitted_at, lease_until,
       (select max(ended_at) from footnote.runs step where step.parent = runs.id and runs.steps_seen is not null),
       (select ended_at from footnote.runs other
        where other.thread = runs.thread and other.number < runs.number order by number desc limit 1)
     ))::float8 as "idleMs",
     (select count(*)::integer from footnote.runs other
      where other.asker = runs.asker and other.state <> 'ended' and other.number <= runs.number) as turn
     from footnote.runs where state <> 'ended' and ${CLAIMABLE} order by state, turn, number limit $1`,
    [most],
  );
}
