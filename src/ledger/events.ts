import type { Session } from "./session.ts";

/** An event is stored in two parts: `content` (rows and transcript), which can be dropped, and the facts, which stay. */
export interface LedgerEvent {
  readonly type: string;
  /** An ISO instant. */
  readonly at: string;
  readonly content?: object;
}

/** Ends a run from outside, taking it from any owner. False when it had ended: the first terminal write wins. */
export async function forceEnd(session: Session, id: string, status: string, event: LedgerEvent): Promise<boolean> {
  const written = await session.query(
    `with run as (
       update footnote.runs
       set state = 'ended', status = $2, ended_at = now(), epoch = epoch + 1, last_seq = last_seq + 1
       where id = $1 and state <> 'ended'
       returning id, last_seq
     )
     insert into footnote.events (run_id, seq, at, type, facts, content)
     select id, last_seq, $3, $4, $5, $6 from run returning seq`,
    [id, status, ...columnsOf(event)],
  );
  return written.length > 0;
}

/** A run's events in order, so that the one at index `i` has the number `i + 1`. */
export async function readEvents<Event extends LedgerEvent>(
  session: Session,
  runId: string,
  parts: "facts" | "all",
): Promise<Event[]> {
  const rows = await session.query<{ type: string; at: Date; facts: object; content: object | null }>(
    `select type, at, facts, case when $2 then content end as content
     from footnote.events where run_id = $1 order by seq`,
    [runId, parts === "all"],
  );
  return rows.map(
    ({ type, at, facts, content }) => ({ type, at: at.toISOString(), ...facts, ...(content && { content }) }) as Event,
  );
}

export function columnsOf({ at, type, content, ...facts }: LedgerEvent) {
  return [at, type, JSON.stringify(facts), content ? JSON.stringify(content) : null] as const;
}
