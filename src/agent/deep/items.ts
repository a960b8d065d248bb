import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { literally, shorten } from "../../core/text.ts";
import type { Found } from "../as-evidence.ts";
import { type Filter, selectionOf } from "../../facts/sql/filters.ts";
import { originsOf } from "../../facts/sql/origins.ts";
import { tablesOf } from "../workspace/input-origins.ts";
import type { Mapping } from "./events.ts";
import { itemIn } from "./map-rows.ts";

const KEEPS = ["=", "==", "in", "like", "ilike"];
const OF_ALL = /\b(?:overall|all|other|others|whole|every|company)\b/i;

/** Whether every row is the item's. A step may also read a yardstick, which must not be labelled with its item. */
export function isOnlyAbout(item: string, found: Found): boolean {
  if (cellsOf(found).some((cells) => cells.length > 0 && cells.every((cell) => cell === item))) return true;
  const filters = filtersOf(found);
  const isRival = (own: Filter, other: Filter) =>
    own.operator === "in" && other.operator === "in" && own.column === other.column && !picks(other, item);
  return filters.some((own) => picks(own, item) && !filters.some((other) => isRival(own, other)));
}

/**
 * A result shows whose figures it has by a name in its rows or filters. A mapped step's may have neither, as
 * when it filters by an id, and then only its place in the text says whose it is.
 */
export function checkItems(text: string, cited: readonly Found[], items: Mapping["items"]): Outcome<string> {
  const mapped = cited.flatMap((found) => {
    const item = items.find(({ id }) => found.read.name.startsWith(`${id}.`))?.item;
    return item === undefined ? [] : [{ item, found }];
  });
  if (mapped.length === 0) return accept(text);
  const named = namedIn(text, items);
  const loose = mapped.find(({ item, found }) => !shows(item, found));
  if (loose && (named.length > 0 || !OF_ALL.test(text))) {
    return refuse(
      "FIGURE_NOT_IN_EVIDENCE",
      `Neither the rows nor the filters of ${loose.found.read.name} have ${shorten(loose.item, 60)}, so nothing shows ` +
        'whose figures they are. Use a result that has it. A yardstick needs a text of its own that says "overall" and names no item.',
    );
  }
  const absent = named.find((item) => !cited.some((found) => shows(item, found)));
  return absent === undefined
    ? accept(text)
    : refuse(
        "FIGURE_NOT_IN_EVIDENCE",
        `It speaks of ${shorten(absent, 60)}, but no result that it cites does. Cite one, or leave it out.`,
      );
}

function shows(item: string, found: Found): boolean {
  const hasRow = cellsOf(found).some((cells) => cells.includes(item));
  return hasRow || filtersOf(found).some((filter) => picks(filter, item));
}

/** By column. A name that was typed into the select list shows nothing. */
function cellsOf(found: Found): string[][] {
  const [{ sql, dialect, kind }, { result }] = [found.read, found];
  const origins = originsOf({
    sql,
    dialect,
    result,
    tables: tablesOf(found.read),
    written: kind === "sql" ? "model" : "server",
  });
  return origins.flatMap(({ read, opaque }, at) => (read || opaque ? [result.rows.map((row) => itemIn(row[at]))] : []));
}

function filtersOf({ read: { sql, dialect }, result }: Found): readonly Filter[] {
  return selectionOf({ sql, dialect, result }).filters;
}

/** A period is picked by its first day. */
function picks({ text, operator }: Filter, item: string): boolean {
  if (/^\d{4}(?:-\d\d|$)/.test(item) && [">=", "between"].includes(operator)) return text.startsWith(item.slice(0, 10));
  return KEEPS.includes(operator) && itemIn(text.replace(/^%|%$/g, "")).toLowerCase() === item.toLowerCase();
}

/** "South West" does not name West. An item without letters cannot be told from a figure. */
function namedIn(text: string, items: Mapping["items"]): string[] {
  let rest = text;
  const names = [...new Set(items.map(({ item }) => item))].filter((item) => /\p{L}/u.test(item));
  return names
    .toSorted((a, b) => b.length - a.length)
    .filter((item) => {
      const before = rest;
      rest = rest.replace(new RegExp(`(?<![\\p{L}\\p{N}])${literally(item)}(?![\\p{L}\\p{N}])`, "gu"), " ");
      return rest !== before;
    });
}
