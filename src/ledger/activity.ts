import type { Session } from "./session.ts";

export interface Span {
  readonly from: Date;
  readonly until: Date;
}

/** What happened in a span of time. Runs count when they were admitted, and decisions when they were made. */
export interface Activity {
  readonly questions: number;
  readonly people: number;
  readonly answered: number;
  readonly unanswered: number;
  readonly declined: number;
  readonly failed: number;
  readonly cancelled: number;
  readonly scheduledRuns: number;
  readonly spentUsd: number;
  readonly approvedByPeople: number;
  readonly approvedByAutoRun: number;
  readonly dismissed: number;
  readonly downloads: number;
  readonly retracted: number;
  readonly thumbsUp: number;
  readonly thumbsDown: number;
  readonly askedDataTeam: number;
}

/** A deep run's step, or a hand-over. */
const IS_OFFSHOOT = `(parent is not null or admission_key like '["grant"%')`;
const IS_EVAL = `workspace = '["cli","eval"]'`;
/** A board, a note, a schedule's run or its proposal. A quotation mark in a question is escaped, and so cannot match. */
const IS_OTHER_JOB = `command::text ~ '"errand":|"note":"' or admission_key like '["slot"%'`;
export const IS_QUESTION = `not ${IS_OFFSHOOT} and not ${IS_EVAL} and not (${IS_OTHER_JOB})`;

export async function activityIn(session: Session, { from, until }: Span): Promise<Activity> {
  const count = (condition: string) => `count(*) filter (where ${condition})::integer`;
  const statuses = ["answered", "unanswered", "declined", "failed", "cancelled"];
  const [row] = await session.query<Activity>(
    `select * from (
       select ${count(IS_QUESTION)} as questions, count(distinct asker) filter (where ${IS_QUESTION})::integer as people,
         ${statuses.map((status) => `${count(`${IS_QUESTION} and status = '${status}'`)} as ${status}`).join(", ")},
         ${count(`admission_key like '["slot"%'`)} as "scheduledRuns", coalesce(sum(spent_usd), 0) as "spentUsd"
       from footnote.runs where admitted_at >= $1 and admitted_at < $2
     ) as runs, (
       select ${count(`type = 'approved' and strpos(facts::text, '"by":null') = 0`)} as "approvedByPeople",
         ${count(`type = 'approved' and strpos(facts::text, '"by":null') > 0`)} as "approvedByAutoRun",
         ${count("type = 'dismissed'")} as dismissed, ${count("type = 'download-asked'")} as downloads,
         ${count(`type = 'retracted' and not ${IS_OFFSHOOT}`)} as retracted
       from footnote.events join footnote.runs on id = run_id
       where type in ('approved', 'dismissed', 'download-asked', 'retracted') and at >= $1 and at < $2
     ) as decisions, (
       select ${count("thumb = 'up'")} as "thumbsUp", ${count("thumb = 'down'")} as "thumbsDown"
       from footnote.votes where at >= $1 and at < $2
     ) as votes, (
       select ${count(`key like '["help"%'`)} as "askedDataTeam" from footnote.bulletins where at >= $1 and at < $2
     ) as escalations`,
    [from, until],
  );
  if (!row) throw new Error("The ledger counted nothing.");
  return row;
}

/** The latest questions of a span that people typed, and that have ended and still stand, with their endings and terms. */
export function questionsIn<Question extends Record<"command" | "ending" | "briefing", unknown>>(
  session: Session,
  { from, until }: Span,
  most: number,
): Promise<Question[]> {
  return session.query(
    `select command, facts as ending,
       (select facts from footnote.events where run_id = id and type = 'briefed' order by seq desc limit 1) as briefing,
       array(select facts from footnote.events where run_id = id and type = 'source-used') as "otherSources"
     from footnote.runs join footnote.events on run_id = id and type = 'ended'
     where admitted_at >= $1 and admitted_at < $2 and admission_key like '["message"%' and withdrawn is null
     order by number desc limit $3`,
    [from, until, most],
  );
}

/** A workspace's questions that still stand and were declined, failed, fell short or got a thumbs down. Newest first. */
export function questionsGoneWrong<Question extends Record<"command" | "ending" | "briefing", unknown>>(
  session: Session,
  { workspace, from, most }: { workspace: string; from: Date; most: number },
): Promise<(Question & { id: string; status: string; comments: (string | null)[] | null })[]> {
  return session.query(
    `select id, status, command, comments,
       (select facts from footnote.events where run_id = id and type = 'ended' limit 1) as ending,
       (select facts from footnote.events where run_id = id and type = 'briefed' order by seq desc limit 1) as briefing
     from footnote.runs,
       lateral (select json_agg(comment order by at) as comments from footnote.votes where run_id = id and thumb = 'down') as down
     where workspace = $1 and admitted_at >= $2 and withdrawn is null and ${IS_QUESTION}
       and (status in ('declined', 'failed', 'unanswered') or comments is not null)
     order by number desc limit $3`,
    [workspace, from, most],
  );
}

/** The ids of a workspace's runs that still stand, and that have since offered a full run that needs an approver. Oldest first. */
export async function runsOffering(session: Session, workspace: string, since: Date): Promise<string[]> {
  const rows = await session.query<{ id: string }>(
    `select id from footnote.runs where workspace = $1 and admitted_at >= $2 and withdrawn is null and exists (
       select from footnote.events where run_id = id and type = 'offered' and strpos(facts::text, '"approvers":"') > 0
     ) order by number`,
    [workspace, since],
  );
  return rows.map(({ id }) => id);
}

/** Those that have not ended, and have asked their asker for consent or input at some point. */
export async function runsPrompting(session: Session, workspace: string): Promise<string[]> {
  const rows = await session.query<{ id: string }>(
    `select id from footnote.runs where workspace = $1 and state <> 'ended' and withdrawn is null and exists (
       select from footnote.events where run_id = id and type = 'prompted'
     ) order by number`,
    [workspace],
  );
  return rows.map(({ id }) => id);
}
