import type { DateTime } from "luxon";
import { conditionsIn } from "../saved/spec-dates.ts";
import type { SavedQuery } from "../schedule/schedule.ts";
import { wordsOf } from "./question-key.ts";

const UNIT = "(?:minute|hour|night|day|weekend|week|fortnight|month|quarter|season|year|fy|period)s?";
const MONTH =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?<=(?:in|for|of|since|last|this) )may|june?|july?|aug(?:ust)?|" +
  "sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
const RELATIVE = new RegExp(
  "\\b(?:today|yesterday|tomorrow|tonight|ago|[ymqw]td|ttm|ltm)s?\\b|" +
    `\\b(?:this|last|past|next|previous|prior|current|coming|trailing) (?:\\S+ ){0,2}(?:${UNIT}|${MONTH}|\\w+day|[qh] \\d)\\b|` +
    `\\b${UNIT} to date\\b`,
);
const NAMED = new RegExp(
  `\\b(?:${MONTH}|(?:mon|tues|wednes|thurs|fri|satur|sun)day|[qh] \\d|fy \\d+|on the \\d+|` +
    "(?:first|second|third|fourth) (?:quarter|half))\\b",
);
/** These are relative only if the query has put a date to them. */
const OPEN = /\b(?:now|currently|current|recent|recently|lately|latest|so far|to date|still|yet|overdue|upcoming)\b/;
const SINCE = /\b(?:since|onwards?|after|starting)\b/;

const YEAR = /(?<![\d.])(?:19|20)\d\d(?=\D|$|[01]\d(?:[0-3]\d)?(?!\d))/g;
const DATE = /(?<![\d.])(?:19|20)\d\d(?:-(?:\d\d|Q\d)(?:-\d\d)?|(?!\d))/gi;
/** What lets a statement's dates move: the database's clock, or the last date in the data. */
const CLOCK =
  /\b(?:now|current_date|current_timestamp|localtimestamp|today|yesterday)\b|_timestamp\s*\(\)|\bmax\s*\([^()]*(?:date|day|week|month|year|period|time|_at\b|_on\b|\bat\b)/i;
/** As in `extract(month from day) = 3`, which stays March whatever the clock says. */
const PINNED =
  /(?:(?:\b(?:quarter|month|week|day|doy)(?:\s+from\b|'\s*,)|'%[mdWj]'\s*,)[^()]*\)|\b(?:quarter|month|week)\b)(?:\s*as \w+\)|::\w+)?\s*(?:[<>]?=|[<>]|in\s*\(|between)\s*'?\d/i;
const COMMENT = /('(?:[^']|'')*')|--.*|\/\*[^]*?\*\//g;
const MOVING_VALUE = /^(?:(?:this|last|next)[_ ][\w ]+|[\w ]+[_ ]to[_ ]date|today|yesterday|tomorrow|\d+[dwmqy])$/i;

/**
 * Whether a query could hold for a question only around the day on which it was asked: one's dates move and the other's
 * do not. It errs towards yes: a query with a year in it passes only where the question gives that year itself, which
 * holds in any language.
 */
export function isDated(
  question: string,
  { spec, sql, recipe }: Pick<SavedQuery, "spec" | "sql" | "recipe">,
  today: DateTime,
): boolean {
  // A statement that combines need not pick a period, since its inputs have.
  if (recipe) return recipe.some((step) => (!step.uses || step.sql?.match(YEAR)) && isDated(question, step, today));
  const words = wordsOf(question).join(" ");
  const values = spec
    ? conditionsIn(spec).flatMap(({ value, value_end: end }) => [value ?? [], end ?? []].flat().map(String))
    : [(sql ?? "").replace(COMMENT, "$1 ")];
  const written = values.join(" ");
  const years = (written.match(YEAR) ?? []).map(Number);
  const asked = (words.match(YEAR) ?? []).map(Number);
  const moves = spec ? values.some((value) => MOVING_VALUE.test(value)) : CLOCK.test(written);
  // In April, `last_month` answers "in March" too.
  if (moves && (asked.some((year) => !years.includes(year)) || (years.length === 0 && NAMED.test(words)))) return true;
  if (RELATIVE.test(words)) return years.length > 0 || !moves || PINNED.test(written);
  if (years.length === 0) return false;

  const dates = new Set(written.match(DATE));
  if (asked.length === 0 || OPEN.test(words) || (SINCE.test(words) && dates.size > asked.length)) return true;
  // A period's end may be written as the first day of the next year, and a comparison reaches one year back.
  if (years.some((year) => year < Math.min(...asked) - 1 || year > Math.max(...asked) + 1)) return true;
  // "In 2025" must not stay cut off at the day on which it was first asked.
  return [-1, 0, 1]
    .map((days) => today.plus({ days }))
    .some((day) => day.day !== 1 && day.ordinal !== day.daysInYear && dates.has(day.toFormat("yyyy-MM-dd")));
}
