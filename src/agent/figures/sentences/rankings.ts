import { isCapitalised } from "../text/terms.ts";
import {
  AMOUNT_VERBS,
  FALLS,
  FUNCTION_WORDS,
  HIGHEST,
  isPlural,
  LOWEST,
  RISES,
  senseOf,
  TIME_UNITS,
  wordSet,
} from "../text/vocabulary.ts";
import { after, before, clauseOf, phrases, type Spot, textOf } from "./item.ts";
import type { Setting } from "./setting.ts";

/** A claim about where rows stand in an order. */
export interface Ranking {
  readonly words: string;
  /** 1 counts from the highest and -1 from the lowest. 0 is a bare place, which follows the result's order. */
  readonly direction: number;
  /** The places that the rows may hold, from 1. */
  readonly first: number;
  readonly last: number;
  /** "Best" or "top", which is the lowest where less is better. */
  readonly isJudgement: boolean;
}

const [HIGH, LOW] = [wordSet(HIGHEST), wordSet(LOWEST)];
const OF_CHANGE = wordSet(
  `${RISES} ${FALLS} growth change improved improvement recent recently share margin average rate`,
);
const JUDGEMENTS = wordSet("best worst top tops topped led leads lead leader leading strongest weakest bottom");
const PLAIN_NOUNS = wordSet(`
  ${AMOUNT_VERBS} ${TIME_UNITS} market spender seller earner performer contributor selling earning grossing spending performing
  point level figure value amount number count volume way list ranking chart pack field spot place position category region
  popular valuable lucrative active common frequent single came come comes followed ahead far wide clearly comfortably one source`);
const NARROWS = phrases(
  "among|amongst|outside|excluding|except|apart|aside|besides|other|others|rest|remaining|after|behind|since|until|within|there|far this|of (?:the|these|those) (?:<n>|[a-z]+er)|of (?:these|those|them)|of the [a-z]+s (?:with|that|which|who)|non|once|briefly|early|initially|relatively|comparatively|start(?:ed|s)?|began|opened|ended|finished the|at first",
);
const VAGUE_BEFORE = phrases(
  "(?:one|some|two|<n>) of (?:the|our|its)|at|next|next -|near(?:ly)?(?: the)?|almost(?: the)?|close to the|(?:off|from|behind|against|below|under|than|of|to) (?:the|its|their|a|that|<time> 's|<row> 's)(?: <time>)?|on",
  "end",
);
const PLACE_BEFORE = phrases(
  "(?:came|comes|come|ranked|ranks|ranking|rank|was|is|are|were|placed|finished|sits|in|<row>|#|no \\.|number)(?: in)?(?: a)?(?: close| distant| joint)?",
  "end",
);
const PLACE_AFTER = /^(?:$|(?:place|position|with|at|by|overall|and|on|in|[,;:(])(?: |$))/;
const LENGTHS = /sec|min|hour|day|time|duration|length/i;
/** Uses of the word in brackets that rank no rows by a column. */
const OTHER_SENSES = [
  /\[(?:led|leads?|leading)\] (?:to|times?|(?:the )?<row>)(?: |$)/,
  /(?:\b(?:a|its|the)|'s) \[leads?\]/,
  /\[(?:topped|tops)\] <(?:n|row)>/,
  /\[(?:most|least)\] of|(?<!the|'s|our|its|second|third|-|spent|sold|earned) \[(?:most|least)\]/,
  /\b(?:grew|fell|rose|dropped|improved|declined|increased|changed|gained|lost)(?: the)? \[/,
];

export function rankingAt(spot: Spot, setting: Setting): Ranking | null {
  const { items, at } = spot;
  const item = items[at];
  if (!item) return null;
  const [start, end] = clauseOf(spot);
  const direction = Number(HIGH.has(item.text)) - Number(LOW.has(item.text));
  if (direction === 0 && !item.ordinal && item.text !== "last") return null;
  const scope = items.slice(start > 0 && start < 8 ? 0 : start, end);
  const hasStranger = scope.some(
    (other) => other !== items[0] && isCapitalised(other) && /^\p{L}/u.test(other.text) && !other.ordinal,
  );
  // "A (9) and B (8) sell the most" ranks a group, of which only the last name is near the word.
  if (/\) (?:, )?and (?:the )?<row> \([^)]*\)(?: [a-z]+){1,3}$/.test(before(spot, 14))) return null;
  if (NARROWS.test(textOf(scope).replace(/ behind .*/, "")) || hasStranger) return null;
  if (direction === 0) {
    const isPlace =
      PLACE_BEFORE.test(before(spot, 4)) &&
      PLACE_AFTER.test(`${after(spot, 2)}`) &&
      !(item.text === "last" && /^<|in$/.test(before(spot, 1)));
    const place = item.ordinal ?? 1;
    const isTimed =
      place === 1 &&
      !/rank|place|#/.test(`${before(spot, 2)} ${after(spot, 1)}`) &&
      setting.tables.some(({ timelines }) => timelines.length > 0);
    return isPlace && !isTimed
      ? { words: item.raw, direction: item.ordinal ? 0 : -1, first: place, last: place, isJudgement: true }
      : null;
  }
  if ((VAGUE_BEFORE.test(before(spot, 4)) && !/\bat the$/.test(before(spot, 2))) || !isAboutMeasure(spot, setting))
    return null;
  const ordinal = items[at - (items[at - 1]?.text === "-" ? 2 : 1)];
  const size = [items[at + 1], items[at + 2]?.glued ? items[at + 2] : undefined, items[at - 1]]
    .find((other) => other?.written?.bare)
    ?.written?.readings[0]?.value.toNumber();
  const first = ordinal?.ordinal ?? 1;
  const words = ordinal?.ordinal ? `${ordinal.raw} ${item.raw}` : item.raw;
  return { words, direction, first, last: size ?? first, isJudgement: JUDGEMENTS.has(item.text) };
}

/** False for "most recent", "led to", or "biggest drop" where no column holds drops. */
function isAboutMeasure(spot: Spot, { tables, asked, schema }: Setting): boolean {
  const { items, at } = spot;
  const word = items[at]?.text ?? "";
  const columns = tables.flatMap((table) => table.columns);
  const isKnown = (sense: string) =>
    columns.some(({ senses, isPercent }) => senses.includes(sense) || (isPercent && /^(?:rate|percent)$/.test(sense)));
  const context = `${before(spot, 2)} [${word}] ${after(spot, 2)}`;
  if (OTHER_SENSES.some((pattern) => pattern.test(context)) || (word.startsWith("lead") && isKnown("lead")))
    return false;
  if (/^(?:longest|shortest)$/.test(word) && !columns.some(({ name }) => LENGTHS.test(name))) return false;
  const following = items.slice(at + 1, Math.min(clauseOf(spot)[1], at + 6));
  const stop = following.findIndex(({ text }) => /^(?:with|at|was|is|were|are|had|has|<row>|<time>)$/.test(text));
  const words = following.slice(0, stop < 0 ? undefined : stop).filter(({ text }) => /^\p{L}/u.test(text));
  const noun = words[0]?.text ?? "";
  const isMeasured = tables.some(({ measures }) => measures.some(({ senses }) => senses.includes(senseOf(noun))));
  // "The top markets" are any number of them.
  if (isPlural(noun) && !isMeasured && !following[0]?.written && !items[at - 1]?.written) return false;
  return words.every(({ text, senses: [sense = ""] }) => {
    if (text === "per") return isKnown("average");
    const isPlain = FUNCTION_WORDS.has(text) || PLAIN_NOUNS.has(text) || PLAIN_NOUNS.has(sense);
    return isPlain || isKnown(sense) || ((asked.has(sense) || schema.has(sense)) && !OF_CHANGE.has(text));
  });
}
