import { type AsStored, RUN_COLUMNS, type RunRow } from "./runs.ts";
import type { Session } from "./session.ts";
import type { Thumb } from "./votes.ts";

/** A room holds one person's threads about one set of databases. Nothing is ever read across rooms. */
export interface ThreadAddress {
  readonly room: string;
  readonly thread: string;
}

export interface NewEntry<Body> extends ThreadAddress {
  readonly id: string;
  readonly body: Body;
  /** What the thread is called, if this is its first entry to have one. */
  readonly title?: string;
  readonly tag?: string;
  /** The entry is deleted with this run. An id that names no run is ignored. */
  readonly runId?: string;
}

export interface EntryRow<Body> {
  readonly id: string;
  /** Changes with every edit, and is never shared by two entries. */
  readonly revision: string;
  readonly runId: string | null;
  /** Null where the reader has this revision already. */
  readonly body: Body | null;
}

/** Adds an entry unless the room has one with that id, and returns the one that is stored. */
export async function addEntry<Body extends object>(
  session: Session,
  entry: NewEntry<Body>,
): Promise<{ thread: string; body: Body }> {
  const [stored] = await session.query<{ thread: string; body: Body }>(
    `insert into footnote.console_entries (room, id, thread, title, tag, run_id, body)
     values ($1, $2, $3, $4, $5, (select id from footnote.runs where id = $6), $7)
     on conflict (room, id) do update set id = excluded.id
     returning thread, body`,
    [entry.room, entry.id, entry.thread, entry.title, entry.tag, entry.runId, JSON.stringify(entry.body)],
  );
  return stored ?? entry;
}

/** False when there is no such entry. */
export async function replaceEntry(session: Session, room: string, id: string, body: object): Promise<boolean> {
  const rows = await session.query(
    "update footnote.console_entries set body = $3, revision = default where room = $1 and id = $2 returning id",
    [room, id, JSON.stringify(body)],
  );
  return rows.length > 0;
}

export async function entriesTagged(session: Session, { room, thread }: ThreadAddress, tag: string): Promise<string[]> {
  const rows = await session.query<{ id: string }>(
    "select id from footnote.console_entries where room = $1 and thread = $2 and tag = $3 order by number",
    [room, thread, tag],
  );
  return rows.map(({ id }) => id);
}

export async function roomHasTag(session: Session, room: string, tag: string): Promise<boolean> {
  const rows = await session.query("select from footnote.console_entries where room = $1 and tag = $2 limit 1", [
    room,
    tag,
  ]);
  return rows.length > 0;
}

/** A thread's latest entries, newest first. */
export function latestEntries<Body>(
  session: Session,
  { room, thread }: ThreadAddress,
  { most, knownRevisions }: { most: number; knownRevisions: readonly string[] },
): Promise<EntryRow<Body>[]> {
  return session.query(
    `select id, revision, run_id as "runId", case when revision <> all($4) then body end as body
     from footnote.console_entries where room = $1 and thread = $2 order by number desc limit $3`,
    [room, thread, most, knownRevisions],
  );
}

export interface ThreadRow {
  readonly id: string;
  readonly title: string;
  readonly askedAt: Date;
  /** When a schedule last posted there. */
  readonly postedAt: Date | null;
}

/** The threads in which something was last asked, or posted by a schedule, newest first. */
export function latestThreads(session: Session, room: string, most: number): Promise<ThreadRow[]> {
  return session.query(
    `select thread as id, (array_agg(title order by number) filter (where title is not null))[1] as title,
       max(at) filter (where title is not null) as "askedAt", max(at) filter (where title is null) as "postedAt"
     from footnote.console_entries
     where room = $1 and (title is not null or (
       select starts_with(admission_key, '["slot"') from footnote.runs where runs.id = run_id
     ))
     group by thread having count(title) > 0 order by max(number) desc limit $2`,
    [room, most],
  );
}

/** How someone voted on the answers of a thread, by run. */
export async function thumbsIn(session: Session, { room, thread }: ThreadAddress, voter: string) {
  const rows = await session.query<{ runId: string; thumb: Thumb }>(
    `select distinct run_id as "runId", thumb from footnote.console_entries join footnote.votes using (run_id)
     where room = $1 and thread = $2 and voter = $3 order by 1`,
    [room, thread, voter],
  );
  return Object.fromEntries(rows.map(({ runId, thumb }) => [runId, thumb]));
}

export async function addPicture(
  session: Session,
  { id, room, png, runId }: { id: string; room: string; png: Uint8Array; runId?: string },
): Promise<void> {
  await session.query("insert into footnote.console_pictures (id, room, png, run_id) values ($1, $2, $3, $4)", [
    id,
    room,
    png,
    runId,
  ]);
}

export async function findPicture(session: Session, room: string, id: string): Promise<Uint8Array | null> {
  const [row] = await session.query<{ png: Uint8Array }>(
    "select png from footnote.console_pictures where room = $1 and id = $2",
    [room, id],
  );
  return row?.png ?? null;
}

export function unfinishedRunsOn<Command extends AsStored>(
  session: Session,
  queue: string,
): Promise<RunRow<Command>[]> {
  return session.query(
    `select ${RUN_COLUMNS} from footnote.runs where lane = $1 and state <> 'ended' and parent is null
     order by number desc`,
    [queue],
  );
}

/** Deletes the questions, messages and pictures of every room from before `cutoff`, and counts them. */
export async function forgetConsoleBefore(session: Session, cutoff: Date): Promise<number> {
  const [row] = await session.query<{ count: number }>(
    `with entries as (delete from footnote.console_entries where at < $1 returning 1),
          pictures as (delete from footnote.console_pictures where at < $1 returning 1)
     select ((select count(*) from entries) + (select count(*) from pictures))::integer as count`,
    [cutoff],
  );
  return row?.count ?? 0;
}
