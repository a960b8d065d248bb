import type { Session } from "./session.ts";

/** What admission must know of all that came before a question. */
export interface Precedents {
  /** The asker's questions that are still open. */
  readonly unfinished: number;
  /** The source of the thread's latest run that had one. */
  readonly threadSource: string | null;
  /** Whether the asker has auto-run on in this channel. */
  readonly autoRun: boolean;
  /** The thread's run that is waiting for its asker, and that must give way. */
  readonly prompting: { readonly id: string; readonly queue: string } | null;
}

export const NO_PRECEDENTS: Precedents = { unfinished: 0, threadSource: null, autoRun: false, prompting: null };

export async function precedentsOf(
  session: Session,
  { asker, thread, channel }: { readonly asker: string; readonly thread: string; readonly channel: string },
): Promise<Precedents> {
  const [row] = await session.query<Precedents>(
    `select
       (select count(*)::integer from footnote.runs where asker = $1 and state <> 'ended' and parent is null) as unfinished,
       (select source from footnote.runs where thread = $2 and source is not null order by number desc limit 1) as "threadSource",
       exists (select from footnote.auto_runs where asker = $1 and channel = $3) as "autoRun",
       (select json_build_object('id', id, 'queue', lane) from footnote.runs
        where thread = $2 and state = 'running' and prompt is not null) as prompting`,
    [asker, thread, channel],
  );
  return row ?? NO_PRECEDENTS;
}
