import type { AsStored } from "./runs.ts";
import type { Session } from "./session.ts";

/** The latest command of each person who has asked under this e-mail address, on any platform. */
export async function commandsByAddress<Command extends { asker: { email?: string } }>(
  session: Session,
  address: string,
): Promise<Command[]> {
  const wanted = address.toLowerCase();
  const rows = await session.query<{ command: Command }>(
    `select distinct on (asker) command from footnote.runs
     where strpos(lower(command::text), $1) > 0 order by asker, number desc`,
    [`"email":${JSON.stringify(wanted)}`],
  );
  return rows.map(({ command }) => command).filter(({ asker }) => asker.email?.toLowerCase() === wanted);
}

/** The command of the latest run that was asked on a platform. */
export async function latestCommandOn<Command extends AsStored>(
  session: Session,
  platform: string,
): Promise<Command | null> {
  const [row] = await session.query<{ command: Command }>(
    "select command from footnote.runs where starts_with(workspace, $1) order by number desc limit 1",
    [`[${JSON.stringify(platform)},`],
  );
  return row?.command ?? null;
}

export async function storeAutoRun(session: Session, asker: string, channel: string, on: boolean): Promise<void> {
  await session.query(
    on
      ? "insert into footnote.auto_runs (asker, channel) values ($1, $2) on conflict do nothing"
      : "delete from footnote.auto_runs where asker = $1 and channel = $2",
    [asker, channel],
  );
}

/** The latest command of the person with this id, on any platform. */
export async function latestCommandBy<Command extends AsStored>(session: Session, id: string): Promise<Command | null> {
  const [row] = await session.query<{ command: Command }>(
    "select command from footnote.runs where right(asker, length($1)) = $1 order by number desc limit 1",
    [`,${JSON.stringify(id)}]`],
  );
  return row?.command ?? null;
}
