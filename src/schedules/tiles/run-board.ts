import type { Stop } from "../../agent/next-step.ts";
import { statementFor } from "../../approvals/statement-for.ts";
import type { Services } from "../../runs/services.ts";
import type { Brief } from "../../runs/context.ts";
import { briefErrand, reportPanels } from "../errand-record.ts";
import type { SavedQuery, Tile } from "../schedule.ts";
import { type Panel, stepEvent, stepsOf } from "../steps.ts";
import { EMPTY_BOARD, maySee, tilesAt } from "./board.ts";
import { emptyPanel, runPanel } from "./run-panel.ts";

const NOT_CONSENTED =
  "It is restricted, and this digest's creator has not agreed to post it here. They can, by scheduling the board anew.";

/** The tiles of the run's channel and source that its asker may see. */
export async function tilesFor({ sitting }: Brief, services: Services): Promise<Tile[]> {
  const { place, source, asker } = sitting.run.command;
  const tiles = await tilesAt(sitting.session, place);
  return tiles.filter((tile) => tile.source === source && maySee(asker, tile, services));
}

/** Whether a query's result would be for its asker alone, had they agreed to nothing. */
export function isRestricted(query: Omit<SavedQuery, "title" | "chart">, brief: Brief, { shelf }: Services): boolean {
  const { place, source } = brief.sitting.run.command;
  const settings = shelf.get(source)?.settings;
  if (query.personal || !settings) return true;
  if (settings.cleared.includes(place.channel)) return false;
  const statement = statementFor(query, brief.bench.subject);
  return settings.private || place.shared || (statement.ok && statement.value.covered);
}

/** Posts the board under the asker's rights. `consentedTo` lists the tiles that they agreed to show to the channel. */
export async function runBoard(brief: Brief, services: Services, consentedTo?: readonly string[]): Promise<Stop> {
  const { bench } = brief;
  const isLeftOut = (tile: Tile) => consentedTo !== undefined && !consentedTo.includes(tile.id);
  let tiles = stepsOf(bench.journal.state(), "board")[0]?.tiles;
  if (!tiles) {
    tiles = (await tilesFor(brief, services)).filter((tile) => !(tile.personal && isLeftOut(tile)));
    if (tiles.length === 0) return { reason: "declined", message: EMPTY_BOARD };
    await bench.journal.record(stepEvent({ kind: "board", tiles }, `Took the board's tiles: ${tiles.length}`));
  }
  await briefErrand(brief, !consentedTo && tiles.some(({ personal }) => personal));
  return showPanels(tiles, brief, async (tile) =>
    // Otherwise anyone could pin a question, and have it answered in public with the creator's rights.
    isLeftOut(tile) && isRestricted(tile, brief, services)
      ? emptyPanel(tile.title, NOT_CONSENTED)
      : runPanel(tile, bench),
  );
}

/** Records a panel for each query that has none yet. The run fails only if none of them could be read. */
export async function showPanels<Query extends SavedQuery>(
  queries: readonly Query[],
  { bench }: Brief,
  panelFor: (query: Query) => Promise<Panel>,
): Promise<Stop> {
  const recorded = () => stepsOf(bench.journal.state(), "panel").map(({ panel }) => panel);
  for (const query of queries.slice(recorded().length)) {
    const panel = await panelFor(query);
    await bench.journal.record(stepEvent({ kind: "panel", panel }, `${panel.title}: ${panel.result ?? "not shown"}`));
  }
  if (recorded().every(({ result }) => result === null))
    return { reason: "source-error", message: recorded()[0]?.warnings[0] };
  await reportPanels(bench, recorded());
  return { reason: "errand-done" };
}
