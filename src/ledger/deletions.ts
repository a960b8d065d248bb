// What someone deletes stays in its table for a day, where only undoing and erasure see it.
import type { Session } from "./session.ts";

const TABLES = ["schedules", "tiles", "notes", "verified_answers"] as const;
const UNDOABLE_SINCE = "now() - interval '1 day'";

export type Deletable = (typeof TABLES)[number];

/** False where it was gone already. */
export async function markDeleted(session: Session, table: Deletable, id: string, by: string): Promise<boolean> {
  const rows = await session.query(
    `update footnote.${table} set deleted_at = now(), deleted_by = $2 where id = $1 and deleted_at is null returning id`,
    [id, by],
  );
  return rows.length > 0;
}

/** Brings back what this person deleted. False where they did not, or where it is too late. */
export async function unmarkDeleted(session: Session, table: Deletable, id: string, by: string): Promise<boolean> {
  const rows = await session.query(
    `update footnote.${table} set deleted_at = null, deleted_by = null
     where id = $1 and deleted_by = $2 and deleted_at > ${UNDOABLE_SINCE} returning id`,
    [id, by],
  );
  return rows.length > 0;
}

export async function dropDeleted(session: Session): Promise<void> {
  for (const table of TABLES)
    await session.query(`delete from footnote.${table} where deleted_at <= ${UNDOABLE_SINCE}`);
}
