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

/** True for one caller at a time: until the memo is dropped or, should its holder have died, is `seconds` old. */
export async function claimMemo(session: Session, key: string, seconds: number): Promise<boolean> {
  const claimed = await session.query(
    `insert into footnote.teams_memos as memo (key, value) values ($1, 'claimed')
     on conflict (key) do update set at = now() where memo.at < now() - make_interval(secs => $2) returning key`,
    [key, seconds],
  );
  return claimed.length > 0;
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
