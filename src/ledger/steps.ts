import type { Lease } from "./ownership.ts";
import { type AsStored, RUN_COLUMNS, type RunRow } from "./runs.ts";
import type { Session } from "./session.ts";

export interface NewStep {
  readonly id: string;
  readonly command: AsStored;
  /** When it is closed if no worker has taken it. */
  readonly startBy: Date;
}

/**
 * A step is a run with a parent, in a thread of its own, and is owed no message. Adding one twice is harmless. The
 * parent's row is locked, so whoever ends the parent afterwards sees every step, and none is added to one that has ended.
 */
export async function insertSteps(session: Session, parent: Lease, steps: readonly NewStep[]): Promise<void> {
  await session.query(
    `with lead as (select * from footnote.runs where id = $1 and epoch = $2 and state = 'running' for share)
     insert into footnote.runs (id, parent, admission_key, thread, workspace, asker, source, lane, command, state, start_by)
     select step.id, lead.id, key, key, workspace, asker, source, lane, step.command::json, 'waiting', step.start_by
     from lead, unnest($3::text[], $4::text[], $5::text[], $6::timestamptz[]) as step (id, key, command, start_by)
     on conflict do nothing`,
    [
      parent.id,
      parent.epoch,
      steps.map(({ id }) => id),
      steps.map(({ id }) => JSON.stringify(["step", id])),
      steps.map(({ command }) => JSON.stringify(command)),
      steps.map(({ startBy }) => startBy),
    ],
  );
}

export function stepRunsOf<Command extends AsStored>(session: Session, parent: string): Promise<RunRow<Command>[]> {
  return session.query(`select ${RUN_COLUMNS} from footnote.runs where parent = $1 order by number`, [parent]);
}

/**
 * Lets go of a run that waits. It has no owner and no lease. It can be claimed again once more than `stepsSeen` of its
 * steps have ended, or after `atMostMs`, so waking it takes no write that could be lost. One that waits for a `prompt`
 * can be claimed once that is decided, or another run wants its thread.
 */
export async function parkRun(
  session: Session,
  lease: Lease,
  until: { stepsSeen: number; atMostMs: number; prompt: number | null },
): Promise<void> {
  await session.query(
    `update footnote.runs set epoch = epoch + 1, lease_until = null,
       steps_seen = $3, prompt = $5, wake_by = now() + $4 * interval '1 millisecond'
     where id = $1 and epoch = $2 and state = 'running'`,
    [lease.id, lease.epoch, until.stepsSeen, until.atMostMs, until.prompt],
  );
}

/** Runs that have ended while steps of theirs have not, because whoever ended them was cut off. */
export function runsWithStraySteps<Command extends AsStored>(
  session: Session,
  most: number,
): Promise<RunRow<Command>[]> {
  return session.query(
    `select ${RUN_COLUMNS} from footnote.runs
     where state = 'ended' and id in (select parent from footnote.runs where state <> 'ended') limit $1`,
    [most],
  );
}

/** The facts of the events of some types, on a run's record and on those of its steps. */
export async function factsWithSteps<Facts>(session: Session, id: string, types: readonly string[]): Promise<Facts[]> {
  const rows = await session.query<{ facts: Facts }>(
    `select facts from footnote.events
     where type = any($2) and run_id in (select id from footnote.runs where id = $1 or parent = $1)`,
    [id, types],
  );
  return rows.map(({ facts }) => facts);
}
