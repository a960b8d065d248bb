import { createHash, randomBytes } from "node:crypto";
import { inGroups } from "../../access/admittance.ts";
import { isAdmin, rightsOf } from "../../access/rights.ts";
import type { Settings } from "../../config/settings.ts";
import type { PlatformName } from "../../core/abilities.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { markDeleted } from "../../ledger/deletions.ts";
import { type Session, takeTurn } from "../../ledger/session.ts";
import { findTile, insertTile, tilesOn } from "../../ledger/tiles.ts";
import type { Person, Place } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { deciderOf } from "../adding-steps.ts";
import { otherSourcesIn } from "../saved/recipe.ts";
import { saveAnswer } from "../saved/save-answer.ts";
import { LIMITS } from "../schedule/limits.ts";
import type { Tile } from "../schedule/schedule.ts";
import { NOT_UNDONE, undelete } from "../undelete.ts";

export const EMPTY_BOARD = "Nothing is pinned here yet. Ask a question, and press “Pin” on its answer.";
const BOARD_FULL = refuse(
  "BOARD_FULL",
  `The board has ${LIMITS.tilesOnBoard} tiles, which is the limit. Say “tiles” to remove one.`,
);

export function boardKey({ platform, workspace, channel }: Place): string {
  return JSON.stringify([platform, workspace, channel]);
}

export function placeOfBoard(key: string): Pick<Place, "platform" | "channel"> {
  const [platform, , channel] = JSON.parse(key) as [PlatformName, string, string];
  return { platform, channel };
}

/** Every tile of a channel's board, other people's personal ones included. */
export function tilesAt(session: Session, place: Place): Promise<Tile[]> {
  return tilesOn<Tile>(session, boardKey(place));
}

/** Whether a person may know what a tile asks. */
export function maySee(person: Person, tile: Tile, settings: Settings): boolean {
  const reaches = (source: string) => inGroups(rightsOf(person, settings.groups), settings.sources[source]?.groups);
  return (!tile.personal || tile.by.id === person.id) && [tile.source, ...otherSourcesIn(tile)].every(reaches);
}

export function mayRemove(person: Person, tile: Tile, settings: Settings): boolean {
  return tile.by.id === person.id || isAdmin(person, settings);
}

/** Pins an answer to the board of the channel where it was asked. */
export async function pinAnswer(
  stored: StoredRun,
  person: Person,
  services: Services<"settings" | "ledger" | "sources">,
): Promise<Outcome<Tile>> {
  const saved = saveAnswer(stored, person, services);
  if (!saved.ok) return saved;
  const { place, source } = stored.run.command;
  const { spec, sql, recipe, personal } = saved.value;
  const id = `tile_${randomBytes(8).toString("hex")}`;
  const tile: Tile = { ...saved.value, id, source: source ?? "", by: deciderOf(person) };
  const identity = JSON.stringify([source, spec ?? sql ?? recipe, personal && person.id]);
  const fingerprint = createHash("sha256").update(identity).digest("hex");

  return services.ledger.transaction(async (transaction) => {
    await takeTurn(transaction, `board ${boardKey(place)}`);
    if ((await tilesAt(transaction, place)).length >= LIMITS.tilesOnBoard) return BOARD_FULL;
    const isNew = await insertTile(transaction, boardKey(place), fingerprint, tile);
    return isNew ? accept(tile) : refuse("ALREADY_PINNED", "That is on the board already. Say “board” to see it.");
  });
}

export async function removeTile(
  id: string,
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger">,
): Promise<Outcome<Tile>> {
  const found = await findTile<Tile>(services.ledger, id);
  // A private run's buttons are in a direct chat, away from the board.
  const isReachable = (board: string) =>
    board === boardKey(place.direct ? { ...place, channel: placeOfBoard(board).channel } : place);
  if (!found || !isReachable(found.board)) return refuse("TILE_UNKNOWN", "That tile is no longer on the board.");
  if (!mayRemove(person, found.body, services.settings))
    return refuse("NOT_ALLOWED", "Only the person who pinned a tile, or an admin, can remove it.");
  await markDeleted(services.ledger, "tiles", id, person.id);
  return accept(found.body);
}

export function restoreTile(id: string, person: Person, { ledger }: Services<"ledger">): Promise<Outcome<Tile>> {
  return ledger.transaction((transaction) =>
    undelete(transaction, { table: "tiles", id, person }, async () => {
      const found = await findTile<Tile>(transaction, id);
      if (!found) return NOT_UNDONE;
      await takeTurn(transaction, `board ${found.board}`);
      return (await tilesOn(transaction, found.board)).length > LIMITS.tilesOnBoard ? BOARD_FULL : accept(found.body);
    }),
  );
}
