// A prompt has one row at most, so of an approval, a denial, a lapse and a new question, the first to arrive wins.
import type { Session } from "./session.ts";

/** How long a denial counts, and can be reversed. */
const LIVE = "decisions.at > now() - interval '1 day'";

export interface PromptKey {
  readonly runId: string;
  readonly number: number;
}

export interface NewDecision<Decision extends string = string> {
  readonly decision: Decision;
  /** The call that was approved or denied. */
  readonly hash?: string;
  /** Who decided, and what they filled in. */
  readonly body?: object;
}

/** False when the prompt had been decided. */
export async function insertDecision(session: Session, key: PromptKey, made: NewDecision): Promise<boolean> {
  const rows = await session.query(
    `insert into footnote.decisions (run_id, prompt, decision, hash, body) values ($1, $2, $3, $4, $5)
     on conflict do nothing returning prompt`,
    [key.runId, key.number, made.decision, made.hash ?? null, JSON.stringify(made.body ?? {})],
  );
  return rows.length > 0;
}

export async function findDecision<Decision extends string, Body>(session: Session, key: PromptKey) {
  const [row] = await session.query<{ decision: Decision; body: Body }>(
    "select decision, body from footnote.decisions where run_id = $1 and prompt = $2",
    [key.runId, key.number],
  );
  return row ?? null;
}

/** The hash of each call whose denial is live in a thread, once for each denial. */
export async function denialsIn(session: Session, thread: string): Promise<string[]> {
  const rows = await session.query<{ hash: string }>(
    `select hash from footnote.decisions join footnote.runs on id = run_id
     where thread = $1 and decision = 'denied' and not reversed and ${LIVE}`,
    [thread],
  );
  return rows.map(({ hash }) => hash);
}

/** Turns a live denial into a grant for the same call. False if it is no such denial. */
export async function reverseDenial(session: Session, key: PromptKey): Promise<boolean> {
  const rows = await session.query(
    `update footnote.decisions set reversed = true
     where run_id = $1 and prompt = $2 and decision = 'denied' and not reversed and ${LIVE} returning prompt`,
    [key.runId, key.number],
  );
  return rows.length > 0;
}

/** Uses up the grant of a denial that this run's asker has reversed in its thread. */
export async function claimReversed(session: Session, runId: string, hash: string): Promise<boolean> {
  const rows = await session.query(
    `update footnote.decisions set claimed = true from footnote.runs denied, footnote.runs own
     where denied.id = run_id and own.id = $1 and denied.thread = own.thread and denied.asker = own.asker
       and hash = $2 and reversed and not claimed and ${LIVE} returning run_id`,
    [runId, hash],
  );
  return rows.length > 0;
}

export async function dropDecisionsBefore(session: Session, cutoff: Date): Promise<void> {
  await session.query(
    `delete from footnote.decisions using footnote.runs where id = run_id and ended_at < $1 and not ${LIVE}`,
    [cutoff],
  );
}
