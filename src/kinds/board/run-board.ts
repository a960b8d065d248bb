import { isConfidential } from "../../access/audience.ts";
import { holdsPolicies } from "../../access/policy-hash.ts";
import type { Panel } from "../../agent/job-events.ts";
import type { Stop } from "../../agent/next-step.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { stepEvent, stepsOf } from "../../runs/job-steps.ts";
import { restrictionsHash } from "../../runs/reading/exclusion-status.ts";
import { otherSourcesIn, ownStepsIn } from "../saved/recipe.ts";
import { statementFor } from "../saved/statement-for.ts";
import type { SavedQuery, Tile } from "../schedule/schedule.ts";
import { EMPTY_BOARD, maySee, tilesAt } from "./board.ts";
import { briefWithoutModel, reportPanels } from "./record-panels.ts";
import { emptyPanel, runPanel } from "./run-panel.ts";

const NOT_CONSENTED =
  "It is restricted, and this digest's creator has not agreed to post it here. They can, by scheduling the board anew.";

/** The tiles of the run's channel and source that its asker may see. */
export async function tilesFor(run: RunWithSource): Promise<Tile[]> {
  const { place, source, asker } = run.command;
  const tiles = await tilesAt(run.session, place);
  return tiles.filter((tile) => tile.source === source && maySee(asker, tile, run.services.settings));
}

/** Whether a query's result would be for its asker alone, had they agreed to nothing. */
export function isRestricted(query: Omit<SavedQuery, "title" | "chart">, run: RunWithSource): boolean {
  const { place } = run.command;
  const settings = run.sourceSettings;
  if (query.personal) return true;
  const isOpenElsewhere = (source: string) => {
    const other = run.services.sources.get(source);
    if (!other || other.settings.cleared.includes(place.channel)) return true;
    return !isConfidential(other.settings, place) && !holdsPolicies(restrictionsHash(other));
  };
  if (!otherSourcesIn(query).every(isOpenElsewhere)) return true;
  if (settings.cleared.includes(place.channel)) return false;
  const statements = ownStepsIn(query).map((step) => statementFor(step, run));
  return settings.private || place.shared || statements.some((statement) => statement.ok && statement.value.covered);
}

/** Posts the board under the asker's rights. `consentedTo` lists the tiles that they agreed to show to the channel. */
export async function runBoard(run: RunWithSource, consentedTo?: readonly string[]): Promise<Stop> {
  const isLeftOut = (tile: Tile) => consentedTo !== undefined && !consentedTo.includes(tile.id);
  let tiles = stepsOf(run.journal.state(), "board")[0]?.tiles;
  if (!tiles) {
    tiles = (await tilesFor(run)).filter((tile) => !(tile.personal && isLeftOut(tile)));
    if (tiles.length === 0) return { reason: "declined", message: EMPTY_BOARD };
    await run.journal.record(stepEvent({ kind: "board", tiles }, `Took the board's tiles: ${tiles.length}`));
  }
  await briefWithoutModel(run, !consentedTo && tiles.some(({ personal }) => personal));
  return showPanels(tiles, run, async (tile) =>
    // Otherwise anyone could pin a question, and have it answered in public with the creator's rights.
    isLeftOut(tile) && isRestricted(tile, run) ? emptyPanel(tile.title, NOT_CONSENTED) : runPanel(tile, run),
  );
}

/** Records a panel for each query that has none yet. The run fails only if none of them could be read. */
export async function showPanels<Query extends SavedQuery>(
  queries: readonly Query[],
  run: RunWithSource,
  panelFor: (query: Query) => Promise<Panel>,
): Promise<Stop> {
  const recorded = () => stepsOf(run.journal.state(), "panel").map(({ panel }) => panel);
  for (const query of queries.slice(recorded().length)) {
    const panel = await panelFor(query);
    await run.journal.record(stepEvent({ kind: "panel", panel }, `${panel.title}: ${panel.result ?? "not shown"}`));
  }
  if (recorded().every(({ result }) => result === null))
    return { reason: "source-error", message: recorded()[0]?.warnings[0] };
  await reportPanels(run, recorded());
  return { reason: "errand-done" };
}
