import type { Settings } from "../../config/settings.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { countOf } from "../../core/text.ts";
import { boardKey, placeOfBoard } from "../../kinds/board/board.ts";
import type { StoredSchedule, Tile } from "../../kinds/schedule/schedule.ts";
import { allSchedules } from "../../ledger/schedules.ts";
import type { Session } from "../../ledger/session.ts";
import { allTiles } from "../../ledger/tiles.ts";
import { nameOf } from "../../messages/wording.ts";
import type { Place } from "../../runs/place.ts";
import { listed } from "./check-fields.ts";
import { examine, type Examined, UNEXAMINED } from "./examine.ts";
import { type Finding, findingsOn } from "./finding.ts";

const REMEDY =
  "Restore what is missing in the database or the model file, under its old name. " +
  "Or say “tiles” or “schedules” where each lives, remove it, and set it up anew.";

/** A tile or a schedule. */
interface Item {
  readonly label: string;
  readonly source: string;
  /** Absent for a question that is read afresh each time, and for a digest of the board. */
  readonly query?: Examined;
  /** For a digest of the board, its tiles. */
  readonly shows?: readonly Item[];
}

/** Nothing is said where nothing is saved. */
export async function checkSaved(ledger: Session, settings: Settings): Promise<Finding[]> {
  const [tileRows, schedules] = await Promise.all([allTiles<Tile>(ledger), allSchedules<StoredSchedule>(ledger)]);
  const tiles = tileRows.map(({ board, body }) => ({ board, ...tileItem(board, body) }));
  const items: Item[] = [...tiles, ...schedules.map((row) => scheduleItem(row, tiles))];
  const findings: Finding[] = [];
  for (const source of new Set(items.map((item) => item.source))) {
    const own = items.filter((item) => item.source === source);
    findings.push(await checkOn(source, own, settings));
  }
  const orphans = schedules.filter(({ ownerLeft }) => ownerLeft).map(scheduleLabel);
  const remedy = "Their owners have left. An admin can say “schedules” in chat, and press “Take over” or “Delete”.";
  return orphans.length > 0 ? [...findings, findingsOn("schedules").warning(listed(remedy, orphans))] : findings;
}

async function checkOn(name: string, items: readonly Item[], settings: Settings): Promise<Finding> {
  const about = findingsOn(`tiles and schedules of ${name}`);
  const source = Object.values(settings.sources).find((each) => each.name === name);
  if (!source) {
    const heading = "That source is not in the settings. Put it back, or say “tiles” or “schedules” and remove these.";
    return about.warning(
      listed(
        heading,
        items.map(({ label }) => label),
      ),
    );
  }
  const saved = items.filter(({ query }) => query);
  const breakages = await examine(
    saved.flatMap(({ query }) => query ?? []),
    source,
    settings,
  );
  if (!breakages) return about.skipped(UNEXAMINED);

  const breakageOf = (item: Item) => breakages[saved.indexOf(item)];
  const troubles = items.flatMap((item) => {
    const gaps = item.shows?.filter(breakageOf).length;
    const why = gaps ? `Its board has ${countOf(gaps, "broken tile")}.` : breakageOf(item);
    return why ? `${item.label}: ${why}` : [];
  });
  if (troubles.length > 0)
    return about.failed(listed(`Broken: ${troubles.length} of ${items.length}. ${REMEDY}`, troubles));
  return about.ok(`The database accepts ${countOf(saved.length, "saved query", "saved queries")}.`);
}

function tileItem(board: string, tile: Tile): Item {
  const facts = [tile.id, placeInWords(placeOfBoard(board)), `pinned by ${nameOf(tile.by)}`];
  return { label: labelOf("tile", tile.personal ? null : tile.title, facts), source: tile.source, query: tile };
}

function scheduleItem(row: StoredSchedule, tiles: readonly (Item & { board: string })[]): Item {
  const { content, source, place } = row.body;
  const item = { label: scheduleLabel(row), source };
  if (content.kind === "query") return { ...item, query: content.query };
  if (content.kind === "alert") return { ...item, query: { spec: content.watch.spec } };
  return content.kind === "board" ? { ...item, shows: tiles.filter(({ board }) => board === boardKey(place)) } : item;
}

function scheduleLabel({ id, paused, body: { title, content, place, creator } }: StoredSchedule): string {
  const isPersonal = content.kind === "query" && content.query.personal;
  const facts = [id, placeInWords(place), `owned by ${nameOf(creator)}`, ...(paused === null ? [] : ["paused"])];
  return labelOf(content.kind === "alert" ? "alert" : "digest", isPersonal ? null : title, facts);
}

/** A personal item's title may quote a private answer, so it is left out. */
function labelOf(noun: string, title: string | null, facts: readonly string[]): string {
  return `${title === null ? `A personal ${noun}` : `The ${noun} “${title}”`} (${facts.join(", ")})`;
}

function placeInWords({ platform, channel }: Pick<Place, "platform" | "channel">): string {
  return abilitiesOf({ platform }).channels ? `in ${platform} channel ${channel}` : `in the ${platform}`;
}
