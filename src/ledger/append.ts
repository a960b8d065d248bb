import { setImmediate as nextTurn } from "node:timers/promises";
import { memoise } from "../core/memoise.ts";
import { columnsOf, type LedgerEvent } from "./events.ts";
import type { Lease } from "./ownership.ts";
import type { Session } from "./session.ts";

const MOST_AT_ONCE = 100;

export interface Append {
  readonly lease: Lease;
  /** The number of the first event: one more than the last that the writer knows of. */
  readonly seq: number;
  /** All are written, or none. */
  readonly events: readonly LedgerEvent[];
  /** The run's spending once these are counted, reservations included. */
  readonly spentUsd: number;
  /** The part of that which is held for a call in flight. */
  readonly reservedUsd: number;
  /** Ends the run with this status. */
  readonly status?: string;
}

/**
 * Appends alone, waiting for whoever has the run's row locked. False when the writer no longer owns the run. Repeating
 * an append whose acknowledgement was lost is harmless, and true again.
 */
export async function appendEvent(session: Session, append: Append): Promise<boolean> {
  while (!(await appendEvents(session, [append])).has(append)) {
    const [run] = await session.query<{ state: string; lastSeq: number }>(
      `select state, last_seq as "lastSeq" from footnote.runs where id = $1 and epoch = $2 for no key update`,
      [append.lease.id, append.lease.epoch],
    );
    if (run?.state !== "running" || run.lastSeq !== append.seq - 1) return run?.lastSeq === lastSeqOf(append);
  }
  return true;
}

const lastSeqOf = ({ seq, events }: Append) => seq + events.length - 1;

const transposed = (rows: readonly unknown[][]) => rows[0]?.map((_, column) => rows.map((row) => row[column])) ?? [];

/** Appends to several runs in one statement, and returns those that were written. A run that is locked is passed over. */
async function appendEvents(session: Session, appends: readonly Append[]): Promise<Set<Append | undefined>> {
  const runs = appends.map((append) => {
    const { lease, seq, spentUsd, reservedUsd, status = null } = append;
    return [lease.id, lease.epoch, seq, lastSeqOf(append), spentUsd, reservedUsd, status];
  });
  // Contents go end to end as bytes. In an array, each of their quotation marks would have to be escaped.
  const contents: Buffer[] = [];
  let end = 0;
  const events = appends.flatMap((append, index) =>
    append.events.map((event, offset) => {
      const [at, type, facts, content] = columnsOf(event);
      const bytes = Buffer.from(content ?? "");
      contents.push(bytes);
      end += bytes.length;
      return [index + 1, append.seq + offset, at, type, facts, end - bytes.length + 1, bytes.length];
    }),
  );
  const written = await session.query<{ position: number }>(
    `with held as (
       select id from footnote.runs where id = any($1) for no key update skip locked
     ), run as (
       update footnote.runs
       set last_seq = last, spent_usd = spent, reserved_usd = reserved, status = new.status,
           state = case when new.status is null then state else 'ended' end,
           ended_at = case when new.status is not null then now() end
       from held join unnest(
         $1::text[], $2::integer[], $3::integer[], $4::integer[], $5::float8[], $6::float8[], $7::text[]
       ) with ordinality as new (id, epoch, first, last, spent, reserved, status, position) using (id)
       where runs.id = new.id and runs.epoch = new.epoch and state = 'running' and last_seq = first - 1
       returning new.id, position
     ), event as (
       insert into footnote.events (run_id, seq, at, type, facts, content)
       select id, seq, at, type, facts, nullif(convert_from(substring($15::bytea from start for bytes), 'UTF8'), '')::json
       from run join unnest(
         $8::integer[], $9::integer[], $10::timestamptz[], $11::text[], $12::json[], $13::integer[], $14::integer[]
       ) as new (position, seq, at, type, facts, start, bytes) using (position)
     )
     select position::integer from run`,
    [...transposed(runs), ...transposed(events), Buffer.concat(contents)],
  );
  return new Set(written.map(({ position }) => appends[position - 1]));
}

/**
 * Lets a process's runs share a statement and a commit: whatever arrives while one is being written goes in the next.
 * It waits for no lock and reports no fault, so one run cannot hold up or fail another. False means "not known to be
 * written", and the caller then appends alone to learn why.
 */
export const appendTogether = memoise((session: Session) => {
  const waiting: { readonly append: Append; readonly settle: (written: boolean) => void }[] = [];
  let isWriting = false;

  async function writeAll(): Promise<void> {
    isWriting = true;
    while (waiting.length > 0) {
      await nextTurn();
      const group = waiting.splice(0, MOST_AT_ONCE);
      const appends = group.map(({ append }) => append);
      const written = await appendEvents(session, appends).catch(() => null);
      if (!written) group.push(...waiting.splice(0));
      for (const { append, settle } of group) settle(written?.has(append) ?? false);
    }
    isWriting = false;
  }

  return (append: Append) =>
    new Promise<boolean>((settle) => {
      waiting.push({ append, settle });
      if (!isWriting) void writeAll();
    });
});
