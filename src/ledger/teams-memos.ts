// Teams hosts no picture for a bot and lists none of its messages, so what a later send needs is kept here.
// On any platform, a memo also settles which of several processes acts on an event that starts no run.
import type { Session } from "./session.ts";

/** Stores a value unless the key has one, and returns the one that stands. It goes if its run is withdrawn. */
export async function keepMemo(session: Session, key: string, value: string, runId?: string): Promise<string> {
  const [row] = await session.query<{ value: string }>(
    `insert into footnote.teams_memos (key, value, run_id) values ($1, $2, $3)
     on conflict (key) do update set key = excluded.key returning value`,
    [key, value, runId],
  );
  return row?.value ?? value;
}

export async function findMemo(session: Session, key: string): Promise<string | null> {
  const [row] = await session.query<{ value: string }>("select value from footnote.teams_memos where key = $1", [key]);
  return row?.value ?? null;
}

export async function dropMemo(session: Session, key: string): Promise<void> {
  await session.query("delete from footnote.teams_memos where key = $1", [key]);
}

export async function dropMemosBefore(session: Session, cutoff: Date): Promise<void> {
  await session.query("delete from footnote.teams_memos where at < $1", [cutoff]);
}
