import { countOf, listOf } from "../core/text.ts";
import type { StoredSchedule, Tile } from "../kinds/schedule/schedule.ts";
import { allSchedules } from "../ledger/schedules.ts";
import type { Session } from "../ledger/session.ts";
import { allTiles } from "../ledger/tiles.ts";

export interface Kept {
  readonly tiles: readonly Tile[];
  readonly digests: readonly StoredSchedule[];
}

/** What was saved from an answer. These hold none of its figures, but a query that may be why it was wrong. */
export async function keptFrom(runId: string, session: Session): Promise<Kept> {
  const [tiles, schedules] = await Promise.all([allTiles<Tile>(session), allSchedules<StoredSchedule>(session)]);
  return {
    tiles: tiles.map(({ body }) => body).filter(({ from }) => from === runId),
    digests: schedules.filter(({ body: { content } }) => content.kind === "query" && content.query.from === runId),
  };
}

/** Empty where nothing was. Otherwise it follows another sentence. */
export function keptInWords({ tiles, digests }: Kept): string {
  const counts = Object.entries({ tile: tiles, digest: digests }).flatMap(([noun, { length }]) =>
    length > 0 ? countOf(length, noun) : [],
  );
  return counts.length > 0 ? ` Its query goes on running in ${listOf(counts)}.` : "";
}
