import type { Settings } from "../../config/settings.ts";
import { accept, type Outcome } from "../../core/refusal.ts";
import { LISTINGS, styledButton } from "../../messages/buttons.ts";
import { buttonRow, type Message, type Part, warning } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import type { Visit } from "../../messages/platform.ts";
import { nameOf } from "../../messages/wording.ts";
import type { Person, Place } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { fixedDateWarnings } from "../saved/spec-dates.ts";
import { LIMITS } from "../schedule/limits.ts";
import type { Tile } from "../schedule/schedule.ts";
import { answerMeant } from "./answer-meant.ts";
import { EMPTY_BOARD, mayRemove, maySee, pinAnswer, removeTile, restoreTile, tilesAt } from "./board.ts";

/** The reply to `tiles`, for one person's eyes. */
export async function tilesMessage(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger">,
): Promise<Message> {
  const tiles = await tilesAt(services.ledger, place);
  if (tiles.length === 0) return plainMessage(EMPTY_BOARD);
  const summary = `The board holds ${tiles.length} of at most ${LIMITS.tilesOnBoard} tiles. “board” posts it.`;
  const parts = tiles.flatMap((tile) =>
    tileParts(
      { ...tile, title: titleFor(tile, person, services.settings) },
      { removable: mayRemove(person, tile, services.settings), listing: LISTINGS.list },
    ),
  );
  return plainMessage(summary, parts);
}

/** What the model put before the reader. */
export function offeredTilesMessage({ tiles, toRemove }: { tiles: readonly Tile[]; toRemove: boolean }): Message {
  if (tiles.length === 0) return plainMessage("Nothing that everyone here can see is pinned. “tiles” lists your own.");
  const summary = toRemove ? "Remove this tile from the board?" : "These tiles are on the board. “board” posts it.";
  const parts = tiles.flatMap((tile) => tileParts(tile, { removable: toRemove }));
  return plainMessage(summary, parts);
}

function tileParts(
  { id, title, source, by, personal }: Tile,
  { removable, listing }: { removable: boolean; listing?: number },
): Part[] {
  const about = `From ${source}, pinned by ${nameOf(by)}${personal ? " for nobody else" : ""}.`;
  return [
    { kind: "list", title, items: [about] },
    ...buttonRow(removable ? [styledButton("unpin", id, "Remove", "danger", listing)] : []),
  ];
}

/** The reply to `pin this`. */
export async function pinMeant(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger" | "sources">,
): Promise<Message> {
  const stored = await answerMeant(place, person, services.ledger);
  return stored
    ? pin(stored, person, services)
    : plainMessage("There is no answer here to pin. Say this in the thread of one.");
}

export async function pin(
  stored: StoredRun,
  person: Person,
  services: Services<"settings" | "ledger" | "sources">,
): Promise<Message> {
  const pinned = await pinAnswer(stored, person, services);
  if (!pinned.ok) return plainMessage(pinned.message);
  const tile = pinned.value;
  const summary = `Pinned “${tile.title}”. Say “board” where the question was asked to post the board, or “tiles” to change it.`;
  const warnings = [
    ...fixedDateWarnings(tile, services.sources.get(tile.source)?.model ?? null),
    ...(tile.personal ? ["It comes from a private answer and could quote it, so only you will get this tile."] : []),
  ];
  return plainMessage(summary, warnings.map(warning));
}

export async function unpin(id: string, { place, person }: Visit, services: Services): Promise<Outcome<string>> {
  const removed = await removeTile(id, place, person, services);
  return removed.ok ? accept(`“${titleFor(removed.value, person, services.settings)}” is off the board.`) : removed;
}

export async function repin(id: string, { person }: Visit, services: Services): Promise<Outcome<string>> {
  const restored = await restoreTile(id, person, services);
  return restored.ok
    ? accept(`“${titleFor(restored.value, person, services.settings)}” is back on the board.`)
    : restored;
}

function titleFor(tile: Tile, person: Person, settings: Settings): string {
  return maySee(person, tile, settings) ? tile.title : "A tile that you cannot see";
}
