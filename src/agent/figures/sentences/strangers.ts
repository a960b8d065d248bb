import { isCapitalised } from "../text/terms.ts";
import {
  AMOUNT_VERBS,
  either,
  FALLS,
  FUNCTION_WORDS,
  HIGHEST,
  isMeasureWord,
  LOWEST,
  RISES,
  senseOf,
  wordSet,
} from "../text/vocabulary.ts";
import { after, before, clauseOf, isFigure, type Item, phrases, type Spot } from "./item.ts";
import type { Setting } from "./setting.ts";

/** Words that take a capital, as at the start of a sentence, and name no row. */
const COMMON = wordSet(`
  ${HIGHEST} ${LOWEST} ${RISES} ${FALLS} volume value amount growth demand activity traffic figure number count share rate
  margin ratio result data business performance everyone everything nobody nothing today yesterday month week year quarter
  time range gap difference change trend usage payment retention churn stock inventory output usd eur gbp id sql utc ytd
  yoy mom aov arpu mrr arr kpi vat store company team shop catalogue catalog database table
  monday tuesday wednesday thursday friday saturday sunday`);

const PREDICATE = phrases(
  `${either(AMOUNT_VERBS)}|led|leads|topped|followed|follows|came|ranked|trailed|'s|[(:]|with|at`,
  "start",
);
const PLACES = /\b(?:in|for|from|by)(?: the)?$/;

/**
 * A name that a figure is said of although no cited row, filter or column has it: "Germany had 523.06" over a result
 * without Germany. The question may bring in a name, but not as the owner of some other row's number.
 */
export function strangerOf(spot: Spot, setting: Setting, ownsRow: boolean): string | null {
  const { items, at } = spot;
  const isAsked = (index: number) => setting.asked.has(senseOf(items[index]?.text ?? ""));
  const isUnknown = (item: Item | undefined) => item !== undefined && isName(item, setting);
  const startOf = (index: number): number => (isUnknown(items[index - 1]) ? startOf(index - 1) : index);
  const isPlace = (index: number) => PLACES.test(before({ items, at: startOf(index) }, 2));
  const nameAt = (index: number) =>
    items
      .slice(startOf(index), index + 1)
      .map(({ raw }) => raw)
      .join(" ");
  const isTaken = (item: Item) => isFigure(item) || item.text === "<row>";
  const [start, end] = clauseOf(spot);
  const previous = items.slice(0, at).findLastIndex(isTaken);
  const { column } = [...(items[previous]?.mention?.hits.values() ?? [])][0] ?? {};
  // "Death Metal" is not the row "Metal".
  if (column && !items[previous]?.mention?.doubt && isUnknown(items[previous - 1]) && !isAsked(previous - 1))
    return nameAt(previous);

  const subject = items.findLastIndex(
    (item, index) => index < at && index > previous && (index >= start - 4 || index === 0) && isUnknown(item),
  );
  if (subject >= 0 && isPlace(subject) && !isAsked(subject)) return nameAt(subject);
  if (subject >= 0 && !isPlace(subject)) {
    const rest = after({ items, at: subject }, 2);
    // Any noun may open a sentence: "Footfall was 27", "Headcount: 12".
    const isTopic = subject === 0 && (/^(?:was|were|is|are|:)/.test(rest) || items.some(({ mention }) => mention));
    const isOwner = !isTopic && (PREDICATE.test(rest) || subject === at - 1);
    if (isOwner && (isAsked(subject) ? ownsRow : setting.tables.some(({ labels }) => labels.whole.size > 0)))
      return nameAt(subject);
  }
  const place = items.findIndex((item, index) => index > at && (isTaken(item) || isUnknown(item)));
  const isNear = place < Math.min(end, at + 7) && isUnknown(items[place]);
  return isNear && isPlace(place) && !isAsked(place) ? nameAt(place) : null;
}

function isName(item: Item, { schema, tables }: Setting): boolean {
  const { text } = item;
  if (!isCapitalised(item) || !/^\p{L}{2}/u.test(text) || item.ordinal || /(?:[^a]ly|ing|ed)$/.test(text)) return false;
  if (FUNCTION_WORDS.has(text) || COMMON.has(text) || COMMON.has(senseOf(text)) || isMeasureWord(text)) return false;
  // "Russia" is no stranger beside "Russian Federation", nor "Brazilian" beside "Brazil".
  const isAkin = (word: string) => word.length > 4 && (word.startsWith(text) || text.startsWith(word));
  return (
    !schema.has(senseOf(text)) &&
    !tables.some(({ labels }) => [...labels.whole.keys(), ...labels.partial.keys()].some(isAkin))
  );
}
