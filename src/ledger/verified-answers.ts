import type { Session } from "./session.ts";

export interface VerifiedRow<Body> {
  readonly id: string;
  readonly source: string;
  /** The run whose answer was verified. */
  readonly runId: string;
  readonly body: Body;
  /** Why it is no longer used. Null while it is. */
  readonly setAside: string | null;
}

export interface NewVerified<Body> extends Omit<VerifiedRow<Body>, "setAside"> {
  /** Equal for questions that count as the same. */
  readonly key: string;
  /** Who asked, as `footnote.runs` names them. */
  readonly asker: string;
  /** What a search for similar questions looks at. */
  readonly words: string;
}

const COLUMNS = `id, source, run_id as "runId", body, set_aside as "setAside"`;

/** Postgres text cannot hold a NUL. */
const searchable = (text: string) => text.replaceAll("\0", " ");

export async function insertVerified(session: Session, row: NewVerified<object>): Promise<void> {
  await session.query(
    "delete from footnote.verified_answers where source = $1 and key = $2 and deleted_at is not null",
    [row.source, row.key],
  );
  await session.query(
    `insert into footnote.verified_answers (id, source, key, run_id, asker, body, words)
     values ($1, $2, $3, $4, $5, $6, to_tsvector('english', $7))`,
    [row.id, row.source, row.key, row.runId, row.asker, JSON.stringify(row.body), searchable(row.words)],
  );
}

/** Oldest first, with those that are set aside. */
export function verifiedOn<Body>(session: Session, source: string): Promise<VerifiedRow<Body>[]> {
  return session.query(
    `select ${COLUMNS} from footnote.verified_answers where deleted_at is null and source = $1 order by number`,
    [source],
  );
}

/** Stops using the verified answers that came from these runs, and deletes their questions and queries. */
export async function forgetVerified(session: Session, runIds: readonly string[]): Promise<void> {
  await session.query("delete from footnote.verified_answers where run_id = any($1)", [runIds]);
}

export async function verifiedByKey<Body>(
  session: Session,
  source: string,
  key: string,
): Promise<VerifiedRow<Body> | null> {
  const [row] = await session.query<VerifiedRow<Body>>(
    `select ${COLUMNS} from footnote.verified_answers where deleted_at is null and source = $1 and key = $2`,
    [source, key],
  );
  return row ?? null;
}

export async function findVerified<Body>(session: Session, id: string): Promise<VerifiedRow<Body> | null> {
  const [row] = await session.query<VerifiedRow<Body>>(
    `select ${COLUMNS} from footnote.verified_answers where id = $1 and deleted_at is null`,
    [id],
  );
  return row ?? null;
}

export async function countVerified(session: Session, source: string): Promise<number> {
  const [row] = await session.query<{ count: number }>(
    "select count(*)::integer from footnote.verified_answers where deleted_at is null and source = $1",
    [source],
  );
  return row?.count ?? 0;
}

/** Those in use that share at least a third of the shorter side's words with a text, the most alike first. */
export function verifiedLike<Body>(
  session: Session,
  { source, text, most }: { source: string; text: string; most: number },
): Promise<VerifiedRow<Body>[]> {
  return session.query(
    `select ${COLUMNS}
     from footnote.verified_answers, tsvector_to_array(to_tsvector('english', $2)) as asked,
       lateral (select length(words) - length(ts_delete(words, asked)) as shared) as overlap
     where deleted_at is null and source = $1 and set_aside is null and shared > 0 and 3 * shared >= least(length(words), cardinality(asked))
     order by shared::float8 / (length(words) + cardinality(asked) - shared) desc, number desc limit $3`,
    [source, searchable(text), most],
  );
}

/** False where it was set aside already, or is gone. */
export async function setVerifiedAside(session: Session, id: string, why: string): Promise<boolean> {
  const rows = await session.query(
    "update footnote.verified_answers set set_aside = $2 where id = $1 and set_aside is null and deleted_at is null returning id",
    [id, searchable(why)],
  );
  return rows.length > 0;
}

/** False where it was gone already. */
export async function deleteVerified(session: Session, id: string): Promise<boolean> {
  return (await session.query("delete from footnote.verified_answers where id = $1 returning id", [id])).length > 0;
}
