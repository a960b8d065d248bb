import type { AsStored } from "./runs.ts";
import type { Session } from "./session.ts";

/** What changes over a schedule's life. */
export interface Course<Memory> {
  /** The first slot that has been neither admitted nor passed over. */
  readonly nextAt: Date;
  /** When someone pressed "Run now", until that run is admitted. */
  readonly askedAt: Date | null;
  /** Why it is paused. */
  readonly paused: string | null;
  /** Runs in a row that failed. */
  readonly failures: number;
  /** What one run leaves for the next. */
  readonly memory: Memory | null;
  /** Its latest run, until the outcome of that is counted. */
  readonly openRun: string | null;
}

export interface ScheduleRow<Body, Memory> extends Course<Memory> {
  readonly id: string;
  /** Which workers see to it. */
  readonly scope: string;
  readonly workspace: string;
  readonly owner: string;
  /** As the platform last said. */
  readonly ownerLeft: boolean;
  readonly body: Body;
}

const COLUMNS = `id, scope, workspace, owner, body, next_at as "nextAt", asked_at as "askedAt", paused, failures, memory,
  open_run as "openRun", owner_left as "ownerLeft"`;

export async function insertSchedule(
  session: Session,
  row: Pick<ScheduleRow<object, never>, "id" | "scope" | "workspace" | "owner" | "body" | "nextAt">,
): Promise<void> {
  await session.query(
    "insert into footnote.schedules (id, scope, workspace, owner, body, next_at) values ($1, $2, $3, $4, $5, $6)",
    [row.id, row.scope, row.workspace, row.owner, JSON.stringify(row.body), row.nextAt],
  );
}

/** In a transaction, it holds off everyone else who reads the schedule this way, until that ends. */
export async function lockSchedule<Row extends object>(session: Session, id: string): Promise<Row | null> {
  const [row] = await session.query<Row>(
    `select ${COLUMNS} from footnote.schedules where id = $1 and deleted_at is null for update`,
    [id],
  );
  return row ?? null;
}

export async function saveCourse(transaction: Session, id: string, course: Course<object>): Promise<void> {
  const { nextAt, askedAt, paused, failures, memory, openRun } = course;
  await transaction.query(
    `update footnote.schedules set next_at = $2, asked_at = $3, paused = $4, failures = $5, memory = $6, open_run = $7
     where id = $1`,
    [id, nextAt, askedAt, paused, failures, memory && JSON.stringify(memory), openRun],
  );
}

export async function saveOwner(transaction: Session, id: string, owner: string, body: object): Promise<void> {
  await transaction.query(
    "update footnote.schedules set owner = $2, body = $3, owner_left = false, owner_checked_at = now() where id = $1",
    [id, owner, JSON.stringify(body)],
  );
}

export async function saveBody(transaction: Session, id: string, body: object): Promise<void> {
  await transaction.query("update footnote.schedules set body = $2 where id = $1", [id, JSON.stringify(body)]);
}

/** Does nothing if the schedule has another owner by now. */
export async function markOwner(
  session: Session,
  { id, owner }: { id: string; owner: string },
  hasLeft: boolean,
): Promise<void> {
  await session.query(
    "update footnote.schedules set owner_left = $3, owner_checked_at = now() where id = $1 and owner = $2",
    [id, owner, hasLeft],
  );
}

/** The schedule whose owner was looked up longest ago, if that is over `everyMs`. Nobody else gets it for as long. */
export async function claimOwnerCheck<Row extends object>(
  session: Session,
  scope: string,
  everyMs: number,
): Promise<Row | null> {
  const [row] = await session.query<Row>(
    `update footnote.schedules set owner_checked_at = now() where id = (
       select id from footnote.schedules where deleted_at is null and scope = $1 and owner_checked_at < now() - $2 * interval '1 millisecond'
       order by owner_checked_at limit 1 for update skip locked
     ) returning ${COLUMNS}`,
    [scope, everyMs],
  );
  return row ?? null;
}

/** Those of a schedule's slots and of the run that proposed it, newest first. */
export async function latestCommandsOf<Command extends AsStored>(
  session: Session,
  id: string,
  most: number,
): Promise<Command[]> {
  const rows = await session.query<{ command: Command }>(
    `select command from footnote.runs where id = $1 or starts_with(admission_key, $2) order by number desc limit $3`,
    [id.replace("sch_", "run_"), JSON.stringify(["slot", id]).slice(0, -1), most],
  );
  return rows.map(({ command }) => command);
}

export function allSchedules<Row extends object>(session: Session): Promise<Row[]> {
  return session.query(`select ${COLUMNS} from footnote.schedules where deleted_at is null order by number`);
}

/** One owner's, or with null everybody's. Oldest first. */
export function schedulesIn<Row extends object>(
  session: Session,
  workspace: string,
  owner: string | null,
): Promise<Row[]> {
  return session.query(
    `select ${COLUMNS} from footnote.schedules
     where deleted_at is null and workspace = $1 and ($2::text is null or owner = $2) order by number`,
    [workspace, owner],
  );
}

export function activeSchedules<Body>(session: Session, scope: string): Promise<{ id: string; body: Body }[]> {
  return session.query(
    "select id, body from footnote.schedules where scope = $1 and paused is null and deleted_at is null",
    [scope],
  );
}

export async function dueSchedules(session: Session, scope: string, by: Date): Promise<string[]> {
  const rows = await session.query<{ id: string }>(
    `select id from footnote.schedules
     where deleted_at is null and scope = $1 and (paused is null and next_at <= $2 or asked_at <= $2) order by next_at`,
    [scope, by],
  );
  return rows.map(({ id }) => id);
}

/** Makes a run that has ended a part of a thread's history. */
export async function moveRunToThread(session: Session, runId: string, thread: string): Promise<void> {
  await session.query("update footnote.runs set thread = $2 where id = $1 and state = 'ended'", [runId, thread]);
}
