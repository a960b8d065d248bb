// Erasure is rare and must miss nothing, so these statements may read whole tables, and search documents as text.
import { columnsOf, type LedgerEvent } from "./events.ts";
import { type AsStored, RUN_COLUMNS, type RunRow } from "./runs.ts";
import type { Session } from "./session.ts";

/** A key is a JSON list. This is how one ends whose last item is `id`. */
const endingIn = (id: string) => `,${JSON.stringify(id)}]`;

/** The keys of the threads that have this id on their platform, or that hold the run with this id. */
export async function threadsNamed(session: Session, id: string): Promise<string[]> {
  const rows = await session.query<{ thread: string }>(
    "select distinct thread from footnote.runs where id = $1 or right(thread, length($2)) = $2",
    [id, endingIn(id)],
  );
  return rows.map(({ thread }) => thread);
}

/** Oldest first: those of some threads, and of some people on any platform. */
export function runsOf<Command extends AsStored>(
  session: Session,
  { threads, people }: { threads: readonly string[]; people: readonly string[] },
): Promise<RunRow<Command>[]> {
  return session.query(
    `select ${RUN_COLUMNS} from footnote.runs
     where thread = any($1) or exists (select from unnest($2::text[]) as ending where right(asker, length(ending)) = ending)
     order by number`,
    [threads, people.map(endingIn)],
  );
}

/** The runs that hold a copy of something saved from these: boards and schedules' slots, and their proposals. */
export async function runsCopying(session: Session, runIds: readonly string[]): Promise<string[]> {
  const rows = await session.query<{ id: string }>(
    `select distinct id from (
       select id, command::text as document from footnote.runs where strpos(command::text, '"errand":') > 0
       union all select run_id, facts::text from footnote.events where type = 'errand-step'
     ) as copies, regexp_matches(document, '"(?:from|scheduleId)":"(?:run|sch)_([0-9a-f]{16})"', 'g') as found
     where 'run_' || found[1] = any($1)`,
    [runIds],
  );
  return rows.map(({ id }) => id);
}

const SAVED_FROM = `substring(body::text from '"from":"(run_[0-9a-f]{16})"')`;

/** The schedule passed from one of the people in $2 to an admin, who answers for it now. */
const TAKEN_OVER = `exists (
  select from unnest($2::text[]) as person where strpos(body::text, '"from":{"id":' || to_json(person)) > 0
)`;

/** Each table that holds what people wrote or were shown, with which of its rows go. $1 to $4 are the `Owners`. */
const BELONGINGS = {
  votes: "run_id = any($1) or voter = any($2)",
  notes: "run_id = any($1)",
  verified_answers: "run_id = any($1)",
  tiles: `${SAVED_FROM} = any($1)`,
  schedules: `owner = any($2) or deleted_at is not null and ${TAKEN_OVER}
    or not ${TAKEN_OVER} and (replace(id, 'sch_', 'run_') = any($4) or ${SAVED_FROM} = any($1))`,
  files: "run_id = any($1)",
  decisions: "run_id = any($1)",
  console_entries: `run_id = any($1) or (room, thread) in (
      select room, entry.thread from footnote.console_entries entry join footnote.runs on runs.id = run_id
      where run_id = any($1) and runs.thread = any($3)
    ) or substring(room from ',"console:(.*)"]$') = any($2)`,
} as const;

export type Belongings = Record<keyof typeof BELONGINGS, number>;

export interface Owners {
  readonly runs: readonly string[];
  readonly people: readonly string[];
  readonly threads: readonly string[];
  /** Those of `runs` that are the target's own. A schedule outlives a proposal that only named an erased tile. */
  readonly asked: readonly string[];
}

/** Counts the rows, apart from the runs' own, that erasure deletes. Unless it is a dry run, deletes them. */
export async function eraseBelongings(session: Session, owners: Owners, dryRun: boolean): Promise<Belongings> {
  const tables = Object.entries(BELONGINGS);
  const steps = tables.map(([table, which]) => {
    const rows = `from footnote.${table} where ${which}`;
    return `of_${table} as (${dryRun ? `select 1 ${rows}` : `delete ${rows} returning 1`})`;
  });
  const counts = tables.map(([table]) => `(select count(*)::integer from of_${table}) as ${table}`);
  const [row] = await session.query<Belongings>(`with ${steps.join(", ")} select ${counts.join(", ")}`, [
    owners.runs,
    owners.people,
    owners.threads,
    owners.asked,
  ]);
  if (!row) throw new Error("The ledger counted nothing.");
  return row;
}

export async function rewriteCommand(transaction: Session, id: string, command: object): Promise<void> {
  await transaction.query("update footnote.runs set command = $2, content_dropped = true where id = $1", [
    id,
    JSON.stringify(command),
  ]);
}

/** Puts these in place of a run's first events, one for one. */
export async function rewriteEvents(transaction: Session, id: string, events: readonly LedgerEvent[]): Promise<void> {
  const columns = events.map(columnsOf);
  await transaction.query(
    `update footnote.events set type = new.type, facts = new.facts::json, content = new.content::json
     from unnest($2::text[], $3::text[], $4::text[]) with ordinality as new (type, facts, content, seq)
     where run_id = $1 and events.seq = new.seq`,
    [id, ...[1, 2, 3].map((index) => columns.map((row) => row[index]))],
  );
}

/**
 * Rewrites what a delivery has recorded, and takes it from any worker that holds it, who can then record nothing more.
 * Returns whether the run's last word had been delivered.
 */
export async function rewriteDelivery<Progress>(
  transaction: Session,
  id: string,
  rewrite: (progress: Progress) => object,
): Promise<boolean> {
  const [row] = await transaction.query<{ progress: Progress; settled: boolean }>(
    "select progress, settled from footnote.deliveries where run_id = $1 for update",
    [id],
  );
  if (!row) return true;
  await transaction.query(
    `update footnote.deliveries set progress = $2, problem = null, epoch = epoch + 1, lease_until = null where run_id = $1`,
    [id, JSON.stringify(rewrite(row.progress))],
  );
  return row.settled;
}

/** The run became a note or a verified answer, which other people's prompts then quoted. */
const WAS_KNOWLEDGE = `exists (
  select from footnote.events where run_id = runs.id and type in ('errand-step', 'blanked')
    and facts::text ~ '"kind":"(verified|note-decided)"'
)`;

/**
 * Other runs whose prompts may quote these: those that followed them before they were erased, in their thread, in their
 * asker's direct chat or, where they became knowledge, anywhere on their source.
 */
export function runsFollowing<Command extends AsStored>(
  session: Session,
  runIds: readonly string[],
): Promise<RunRow<Command>[]> {
  return session.query(
    `with spans as (
       select thread, asker, source, min(admitted_at) as since, max(coalesce(withdrawn_at, now())) as until,
         bool_or(${WAS_KNOWLEDGE}) as known
       from footnote.runs where id = any($1) group by thread, asker, source
     )
     select ${RUN_COLUMNS} from footnote.runs
     where id <> all($1) and withdrawn is distinct from 'erased' and state <> 'waiting' and exists (
       select from spans where runs.admitted_at <= until and coalesce(runs.ended_at, now()) >= since and (
         runs.thread = spans.thread
         or (select thread from footnote.runs lead where lead.id = runs.parent) = spans.thread
         or runs.asker = spans.asker and runs.thread like '%,null]'
         or known and runs.source = spans.source and not content_dropped
       )
     ) order by number`,
    [runIds],
  );
}

/** Notes are in the prefixes. Any that is still wanted is stored again by the next run to use it. */
export async function dropPrefixesQuoting(session: Session, runIds: readonly string[]): Promise<void> {
  await session.query(
    `delete from footnote.prefixes
     where exists (select from footnote.runs where id = any($1) and ${WAS_KNOWLEDGE}) and not exists (
       select from footnote.runs join footnote.events on run_id = id
       where state <> 'ended' and type = 'briefed' and strpos(facts::text, hash) > 0
     )`,
    [runIds],
  );
}
