import type { Session } from "./session.ts";

export interface RunRow<Command = unknown> {
  readonly id: string;
  readonly thread: string;
  /** The queue whose workers may take it. */
  readonly queue: string;
  readonly command: Command;
  readonly state: "waiting" | "running" | "ended";
  readonly status: string | null;
  /** Rises whenever the run changes hands. Only the holder of the current one can append. */
  readonly epoch: number;
  readonly lastSeq: number;
  readonly spentUsd: number;
  readonly admittedAt: Date;
  readonly endedAt: Date | null;
  /** Whether its source had any when the run was claimed, which saves looking. Absent on a run that was only read. */
  readonly hasNotes?: boolean;
  readonly hasVerified?: boolean;
  /** Likewise, whether its thread had another run, and the hashes of some prefixes that need not be stored again. */
  readonly hasThread?: boolean;
  readonly storedPrefixes?: readonly string[];
  /** An admin has taken it back, so nothing may show it or build on it. */
  readonly withdrawn: "retracted" | "erased" | null;
}

/** No stored command has a `job`, so what is read here must go through `commandFrom` to get one. */
export type AsStored = object & { readonly job?: never };

export const RUN_COLUMNS = `id, thread, lane as queue, command, state, status, epoch, last_seq as "lastSeq",
  spent_usd as "spentUsd", admitted_at as "admittedAt", ended_at as "endedAt", withdrawn`;

export interface NewRun {
  readonly id: string;
  readonly admissionKey: string;
  readonly thread: string;
  readonly workspace: string;
  readonly asker: string;
  readonly source: string | null;
  readonly queue: string;
  readonly command: AsStored;
  /** How long it may wait for its first start. */
  readonly patienceMs: number;
  /** The platform that is owed a message for it, if any. */
  readonly deliverTo: string | null;
}

/**
 * Null when a run with that admission key exists. With `first`, it takes the asker's turn itself and so needs no
 * transaction, and counts their `unfinished` questions. It is then null too if those have reached `most`, the thread has
 * a run, or the asker has auto-run in the channel.
 */
export async function insertRun(
  session: Session,
  run: NewRun,
  first?: { readonly channel: string; readonly most: number },
): Promise<{ readonly unfinished: number } | null> {
  const [row] = await session.query<{ unfinished: number }>(
    `with turn as materialized (
       select case when $11::text is null then 0 else footnote.open_questions($5) end as unfinished
     ), run as (
       insert into footnote.runs (id, admission_key, thread, workspace, asker, source, lane, command, state, start_by)
       select $1, $2, $3, $4, $5, $6, $7, $8, 'waiting', now() + $10 * interval '1 millisecond'
       from turn where $11::text is null or not (
         unfinished >= $12::integer
         or exists (select from footnote.runs where thread = $3)
         or exists (select from footnote.auto_runs where asker = $5 and channel = $11)
       )
       on conflict (admission_key) do nothing
       returning id
     ), delivery as (
       insert into footnote.deliveries (run_id, platform) select id, $9 from run where $9::text is not null
     )
     select unfinished from run, turn`,
    [
      run.id,
      run.admissionKey,
      run.thread,
      run.workspace,
      run.asker,
      run.source,
      run.queue,
      JSON.stringify(run.command),
      run.deliverTo,
      run.patienceMs,
      first?.channel,
      first?.most,
    ],
  );
  return row ?? null;
}

export async function runIdByKey(session: Session, admissionKey: string): Promise<string | null> {
  const [row] = await session.query<{ id: string }>("select id from footnote.runs where admission_key = $1", [
    admissionKey,
  ]);
  return row?.id ?? null;
}

/** No worker has taken it yet, and it has not ended. */
export async function isWaiting(session: Session, id: string): Promise<boolean> {
  return (await session.query("select from footnote.runs where id = $1 and state = 'waiting'", [id])).length > 0;
}

export async function findRun<Command extends AsStored>(session: Session, id: string): Promise<RunRow<Command> | null> {
  const [row] = await session.query<RunRow<Command>>(`select ${RUN_COLUMNS} from footnote.runs where id = $1`, [id]);
  return row ?? null;
}

export interface RunFilter {
  /** Ids on any platform. */
  readonly people?: readonly string[];
  /** As the list of runs shows it, or `thumbs-down`. */
  readonly status?: string;
  readonly source?: string;
  readonly from?: Date;
  readonly until?: Date;
}

/** Newest first. */
export function latestRuns<Command extends AsStored>(
  session: Session,
  most: number,
  { people, status, source, from, until }: RunFilter = {},
): Promise<RunRow<Command>[]> {
  return session.query(
    `select ${RUN_COLUMNS} from footnote.runs where parent is null
       and ($2::text[] is null or exists (select from unnest($2) as ending where right(asker, length(ending)) = ending))
       and ($3::text is null or $3 = coalesce(withdrawn, status, state)
         or $3 = 'thumbs-down' and exists (select from footnote.votes where run_id = id and thumb = 'down'))
       and ($4::text is null or source = $4)
       and ($5::timestamptz is null or admitted_at >= $5) and ($6::timestamptz is null or admitted_at < $6)
     order by number desc limit $1`,
    [most, people?.map((id) => `,${JSON.stringify(id)}]`), status, source, from, until],
  );
}

/** The thread's ended runs that recorded an event of this type, newest first. */
export function endedRunsIn<Command extends AsStored>(
  session: Session,
  query: { thread: string; withEvent: string; most: number },
): Promise<RunRow<Command>[]> {
  return session.query(
    `select ${RUN_COLUMNS} from footnote.runs
     where thread = $1 and state = 'ended' and exists (select from footnote.events where run_id = id and type = $2)
     order by number desc limit $3`,
    [query.thread, query.withEvent, query.most],
  );
}

/** What a person has asked lately and had an end to, wherever they asked it, newest first. */
export function endedRunsBy<Command extends AsStored>(
  session: Session,
  asker: string,
  most: number,
): Promise<RunRow<Command>[]> {
  return session.query(
    `select ${RUN_COLUMNS} from footnote.runs where asker = $1 and state = 'ended' and parent is null
     order by admitted_at desc limit $2`,
    [asker, most],
  );
}

/** The command of the thread's latest run that was not refused. */
export async function latestCommandIn<Command extends AsStored>(
  session: Session,
  thread: string,
): Promise<Command | null> {
  const [row] = await session.query<{ command: Command }>(
    "select command from footnote.runs where thread = $1 and source is not null order by number desc limit 1",
    [thread],
  );
  return row?.command ?? null;
}

export async function latestRunIn<Command extends AsStored>(
  session: Session,
  thread: string,
): Promise<RunRow<Command> | null> {
  const [row] = await session.query<RunRow<Command>>(
    `select ${RUN_COLUMNS} from footnote.runs where thread = $1 order by number desc limit 1`,
    [thread],
  );
  return row ?? null;
}

/** Newest first, so that ending them in this order starts none that was waiting its turn. */
export function unfinishedRunsOf<Command>(session: Session, workspace: string): Promise<RunRow<Command>[]> {
  return session.query(
    `select ${RUN_COLUMNS} from footnote.runs where workspace = $1 and state <> 'ended' and parent is null
     order by number desc`,
    [workspace],
  );
}

/** The thread's runs that have not ended, oldest first. */
export function unfinishedRunsIn(session: Session, thread: string): Promise<{ id: string; queue: string }[]> {
  return session.query(
    "select id, lane as queue from footnote.runs where thread = $1 and state <> 'ended' order by number",
    [thread],
  );
}

export function runsPastWaiting<Command extends AsStored>(session: Session, most: number): Promise<RunRow<Command>[]> {
  return session.query(
    `select ${RUN_COLUMNS} from footnote.runs where state = 'waiting' and start_by < now() limit $1`,
    [most],
  );
}

export interface Backlog {
  readonly waiting: number;
  readonly running: number;
  readonly undelivered: number;
  readonly oldestWaitingSeconds: number;
}

export async function backlog(session: Session): Promise<Backlog | undefined> {
  const [row] = await session.query<Backlog>(
    `select count(*) filter (where state = 'waiting')::integer as waiting,
       count(*) filter (where state = 'running')::integer as running,
       coalesce(extract(epoch from now() - min(admitted_at) filter (where state = 'waiting')), 0)::float8
         as "oldestWaitingSeconds",
       (select count(*)::integer from footnote.deliveries join footnote.runs on id = run_id
        where not settled and state = 'ended') as undelivered
     from footnote.runs where state <> 'ended' and parent is null`,
  );
  return row;
}
