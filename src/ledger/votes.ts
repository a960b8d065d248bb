import { type AsStored, RUN_COLUMNS, type RunRow } from "./runs.ts";
import type { Session } from "./session.ts";

export type Thumb = "up" | "down";

export interface Vote {
  readonly voter: string;
  readonly thumb: Thumb;
  /** What was wrong, in the voter's own words. Untrusted, and as private as the answer. */
  readonly comment: string | null;
}

/** One vote for each person. A comment stays for as long as the thumb is down. False when nothing changed. */
export async function saveVote(session: Session, runId: string, vote: Vote, at: Date): Promise<boolean> {
  const rows = await session.query(
    `insert into footnote.votes (run_id, voter, thumb, comment, at) values ($1, $2, $3, $4, $5)
     on conflict (run_id, voter) do update set thumb = excluded.thumb, comment = excluded.comment, at = excluded.at
     where votes.thumb <> excluded.thumb or excluded.comment::text <> coalesce(votes.comment::text, '')
     returning voter`,
    [runId, vote.voter, vote.thumb, vote.comment === null ? null : JSON.stringify(vote.comment), at],
  );
  return rows.length > 0;
}

/** Oldest first. */
export function votesOn(session: Session, runId: string): Promise<Vote[]> {
  return session.query("select voter, thumb, comment from footnote.votes where run_id = $1 order by at", [runId]);
}

/** The runs that someone's thumb is down on, oldest first, each with what its voters said was wrong. */
export function thumbsDownRuns<Command extends AsStored>(
  session: Session,
): Promise<(RunRow<Command> & { comments: string[] })[]> {
  return session.query(
    `select ${RUN_COLUMNS}, comments from footnote.runs join (
       select run_id, coalesce(json_agg(comment order by at) filter (where comment is not null), '[]') as comments
       from footnote.votes where thumb = 'down' group by run_id
     ) as down on run_id = id order by number`,
  );
}
