import type { Session } from "./session.ts";

/** This is a released format. */
export interface NoteBody {
  readonly text: string;
  readonly by: { readonly id: string; readonly name?: string };
}

export interface NoteRow {
  readonly id: string;
  readonly source: string;
  /** The run that proposed it. */
  readonly runId: string;
  /** Who proposed it, as `footnote.runs` names them. */
  readonly asker: string;
  readonly body: NoteBody;
  readonly proposedAt: Date;
  /** Null while it waits for an admin. */
  readonly confirmedAt: Date | null;
}

const COLUMNS = `id, source, run_id as "runId", asker, body, proposed_at as "proposedAt", confirmed_at as "confirmedAt"`;

/** Those that are confirmed, in a fixed order that a new one only adds to, and then those that wait. */
export function notesOn(session: Session, source: string): Promise<NoteRow[]> {
  return session.query(
    `select ${COLUMNS} from footnote.notes where source = $1 and deleted_at is null order by confirmed_at, proposed_at, id`,
    [source],
  );
}

export async function findNote(session: Session, id: string): Promise<NoteRow | null> {
  const [row] = await session.query<NoteRow>(
    `select ${COLUMNS} from footnote.notes where id = $1 and deleted_at is null`,
    [id],
  );
  return row ?? null;
}

export async function insertNote(session: Session, note: Omit<NoteRow, "confirmedAt">): Promise<void> {
  await session.query(
    "insert into footnote.notes (id, source, run_id, asker, body, proposed_at) values ($1, $2, $3, $4, $5, $6)",
    [note.id, note.source, note.runId, note.asker, JSON.stringify(note.body), note.proposedAt],
  );
}

export async function confirmNote(session: Session, id: string, at: Date): Promise<void> {
  await session.query("update footnote.notes set confirmed_at = $2 where id = $1", [id, at]);
}
