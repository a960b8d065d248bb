import { IS_QUESTION, type Span } from "./activity.ts";
import type { AsStored } from "./runs.ts";
import type { Session } from "./session.ts";

export interface Spending {
  /** Reservations included. */
  readonly usd: number;
  /** The part of that which live runs hold for calls in flight. */
  readonly reservedUsd: number;
}

export interface SpendingQuery {
  readonly by: "asker" | "workspace";
  readonly key: string;
  readonly from: Date;
  readonly until: Date;
  readonly exceptRun?: string;
}

/** What the runs that were admitted in a span of time have cost. */
export async function spendingOf(
  session: Session,
  { by, key, from, until, exceptRun = "" }: SpendingQuery,
): Promise<Spending> {
  const [row] = await session.query<Spending>(
    `select coalesce(sum(spent_usd), 0) as usd,
       coalesce(sum(reserved_usd) filter (where state = 'running'), 0) as "reservedUsd"
     from footnote.runs where ${by} = $1 and admitted_at >= $2 and admitted_at < $3 and id <> $4`,
    [key, from, until, exceptRun],
  );
  return row ?? { usd: 0, reservedUsd: 0 };
}

export interface UsageRow<Command> {
  /** As `footnote.runs` names them. */
  readonly asker: string;
  readonly source: string | null;
  readonly questions: number;
  /** On runs of every kind. */
  readonly usd: number;
  /** The latest, which names the person. */
  readonly command: Command;
}

/** What each person asked and spent on each source, the most spent first. */
export function usageIn<Command extends AsStored>(
  session: Session,
  { from, until }: Span,
  only: { readonly workspace?: string; readonly asker?: string } = {},
): Promise<UsageRow<Command>[]> {
  return session.query(
    `select totals.asker, totals.source, questions, usd, command from (
       select asker, source, count(*) filter (where ${IS_QUESTION})::integer as questions, sum(spent_usd) as usd,
         max(number) as number
       from footnote.runs
       where admitted_at >= $1 and admitted_at < $2
         and ($3::text is null or workspace = $3) and ($4::text is null or asker = $4)
       group by asker, source
     ) as totals join footnote.runs using (number) order by usd desc, questions desc, 1, 2`,
    [from, until, only.workspace, only.asker],
  );
}
