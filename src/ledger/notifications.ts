// A notification is a message that answers no question: word to the data team, or a weekly report. Its row says only what
// it is about. The text is made as it is sent, so the row holds nothing to erase.
import type { Session } from "./session.ts";

export interface NewNotification {
  /** Two with the same key are the same message. */
  readonly key: string;
  readonly platform: string;
  readonly runId: string | null;
  readonly body: { readonly kind: string };
}

export interface NotificationRow<Body> {
  readonly key: string;
  readonly epoch: number;
  readonly body: Body;
  /** Rises each time that the message must be made again. */
  readonly wanted: number;
  /** A post was attempted, and may or may not have been made. */
  readonly attempted: boolean;
  readonly messageId: string | null;
  readonly faults: number;
  readonly at: Date;
}

/** False when there is one with that key. */
export async function addNotification(
  session: Session,
  { key, platform, runId, body }: NewNotification,
): Promise<boolean> {
  const rows = await session.query(
    `insert into footnote.bulletins (key, platform, run_id, kind, body) values ($1, $2, $3, $4, $5)
     on conflict do nothing returning key`,
    [key, platform, runId, body.kind, JSON.stringify(body)],
  );
  return rows.length > 0;
}

export async function dropNotifications(session: Session, keyStart: string): Promise<void> {
  await session.query("delete from footnote.bulletins where starts_with(key, $1)", [keyStart]);
}

/** Has notifications brought up to date in place: those about some runs, and those whose keys end in a certain way. */
export async function reviseNotifications(
  session: Session,
  { runIds = [], keyEndings = [] }: { runIds?: readonly string[]; keyEndings?: readonly string[] },
): Promise<void> {
  await session.query(
    `update footnote.bulletins set wanted = wanted + 1
     where run_id = any($1) or exists (select from unnest($2::text[]) as ending where right(key, length(ending)) = ending)`,
    [runIds, keyEndings],
  );
}

/**
 * Takes the oldest that is due, which no other worker gets for `leaseMs`. With `editsOnly` it takes only word about a run
 * that may have been posted, and word of invalid files.
 */
export async function leaseNotification<Body>(
  session: Session,
  { platforms, leaseMs, editsOnly }: { platforms: readonly string[]; leaseMs: number; editsOnly: boolean },
): Promise<NotificationRow<Body> | null> {
  const [row] = await session.query<NotificationRow<Body>>(
    `update footnote.bulletins set epoch = epoch + 1, due_at = now() + $2 * interval '1 millisecond'
     where key = (
       select key from footnote.bulletins where sent < wanted and due_at <= now() and platform = any($1)
         and (not $3 or attempted and run_id is not null or kind = 'reload')
       order by due_at limit 1 for update skip locked
     )
     returning key, epoch, body, wanted, attempted, message_id as "messageId", faults, at`,
    [platforms, leaseMs, editsOnly],
  );
  return row ?? null;
}

/** Records a post: with null the intent, and with undefined that none was made. False when the lease has passed to another worker. */
export async function savePost(
  session: Session,
  { key, epoch }: NotificationRow<unknown>,
  messageId: string | null | undefined,
): Promise<boolean> {
  const rows = await session.query(
    "update footnote.bulletins set attempted = $4, message_id = $3 where key = $1 and epoch = $2 returning key",
    [key, epoch, messageId, messageId !== undefined],
  );
  return rows.length > 0;
}

/** For one that has not been posted. It starts afresh at its new address. */
export async function readdressNotification(
  session: Session,
  { key, epoch }: NotificationRow<unknown>,
  { platform, body }: { readonly platform: string; readonly body: object },
): Promise<void> {
  await session.query(
    "update footnote.bulletins set platform = $3, body = $4, attempted = false where key = $1 and epoch = $2",
    [key, epoch, platform, JSON.stringify(body)],
  );
}

/** Gives up the lease. With `againInMs` it is still owed. */
export async function releaseNotification(
  session: Session,
  { key, epoch, wanted }: NotificationRow<unknown>,
  { problem, againInMs }: { problem?: string; againInMs?: number },
): Promise<void> {
  await session.query(
    `update footnote.bulletins
     set sent = case when $5::float8 is null then $3 else sent end, faults = case when $5 is null then 0 else faults + 1 end,
         problem = $4, due_at = now() + coalesce($5, 0) * interval '1 millisecond'
     where key = $1 and epoch = $2`,
    [key, epoch, wanted, problem, againInMs],
  );
}
