import pluralize from "pluralize";
import { capitalised as cap } from "../../core/text.ts";
import { type Extreme, type Phrases, type Subject, type Things, withScope } from "../phrases.ts";
import type { FilterTest } from "../shape.ts";

const FILTERED = "(filtered)";

const CONDITIONS = {
  is: ["", "other than"],
  "<": ["under", "not under"],
  "<=": ["at most", "not at most"],
  ">": ["over", "not over"],
  ">=": ["at least", "not at least"],
  contains: ["containing", "not containing"],
  starts: ["starting with", "not starting with"],
  ends: ["ending with", "not ending with"],
};
const AMOUNTS: Partial<Record<FilterTest, string>> = {
  is: "exactly",
  "<": "fewer than",
  "<=": "at most",
  ">": "more than",
  ">=": "at least",
};
const BOUNDS = { ">": "above", ">=": "at or above", "<": "below", "<=": "at or below", "=": "equal to" };
const TRENDS = { ">": "rose", ">=": "did not fall", "<": "fell", "<=": "did not rise", "=": "did not change" };
const EXTREMES = {
  highest: "highest",
  lowest: "lowest",
  "most-negative": "most negative",
  "least-negative": "least negative",
};
const IN_TIME = { highest: "latest", lowest: "earliest" };
const ORDINALS: Partial<Record<Intl.LDMLPluralRule, string>> = { one: "st", two: "nd", few: "rd" };
const ordinals = new Intl.PluralRules("en", { type: "ordinal" });
export const ordinalOf = (number: number) => `${number}${ORDINALS[ordinals.select(number)] ?? "th"}`;
const NUMBER_OF = /^(?:total )?(?:number|count) of /;

/** By the words before any preposition: `orders per customer` is one figure, and `tickets opened` are many. */
function isPlural(name: string): boolean {
  if (/^(?:average|median|mean|\d+th)\b|\bper\b/.test(name)) return false;
  const words = name.split(/ (?:of|by|with|in|for|from|to|on|at|\()/)[0]?.split(/ (?:(?:never|not|ever) )?/) ?? [];
  const head = (/(?:ed|sold|sent|paid|won|lost)$/.test(words.at(-1) ?? "") ? words.at(-2) : null) ?? words.at(-1) ?? "";
  return /^\p{Ll}+$/u.test(head) && pluralize.isPlural(head) && !pluralize.isSingular(head);
}

const areThings = ({ name, amount }: Subject) => amount === "count" && isPlural(name.replace(NUMBER_OF, ""));
const thingsIn = ({ text }: Subject) => text.replace(NUMBER_OF, "").replace(/^total /, "");
const was = ({ name }: Subject) => (isPlural(name) ? "were" : "was");
const is = (subject: Subject) => (subject.tense === "past" ? was(subject) : isPlural(subject.name) ? "are" : "is");
const counted = ({ count, shown, noun }: Things) => `${shown} ${pluralize(noun, count)}`;

function comesTo(subject: Subject): string {
  const ending = isPlural(subject.name) ? "" : "s";
  if (subject.amount === "level") return is(subject);
  return { past: "came to", running: `stand${ending} at`, present: `come${ending} to` }[subject.tense];
}

function superlative(subject: Subject, end: Extreme): string {
  const isTally = areThings(subject) || /^(?:days|hours|minutes|units|seats)\b/.test(subject.name);
  if (isTally && (end === "highest" || end === "lowest"))
    return `the ${end === "highest" ? "most" : "fewest"} ${thingsIn(subject)}`;
  return `the ${EXTREMES[end]} ${subject.text}`;
}

export const ENGLISH: Phrases = {
  // `Net Revenue` is lowered, and `MRR` is not. In `Revenue in Germany`, someone meant the second capital.
  name: (label) =>
    label.replace(
      /(?:^| )\p{Ll}{2,}/u.test(label.replace(/ (?:per|of|to|and|a)\b|\(.*\)/g, ""))
        ? /^\p{Lu}(?=\p{Ll})/u
        : /(?<![\p{L}\d])\p{Lu}(?=\p{Ll}+(?![\p{L}\d]))/gu,
      (first) => first.toLowerCase(),
    ),
  plural: (name) => pluralize(name),
  subject: withScope,

  for: (members) => `for ${members}`,
  except: (members) => `(excluding ${members})`,
  with: (conditions) => `with ${conditions}`,
  condition(field, test, negated, values, isCount) {
    const things = field.replace(NUMBER_OF, "");
    if (isCount && !negated && isPlural(things) && AMOUNTS[test])
      return `${AMOUNTS[test]} ${values} ${pluralize(things, Number(values))}`;
    if (test === "empty") return `${negated ? "any" : "no"} ${field}`;
    if (test === "true") return `“${field}” ${negated ? "not set" : "set"}`;
    return [field, CONDITIONS[test][Number(negated)], values].filter(Boolean).join(" ");
  },
  filtered: FILTERED,
  during: (period, grain) => `${{ hour: "at", day: "on", week: "in the" }[grain as string] ?? "in"} ${period}`,
  between: (first, last) => `from ${first} to ${last}`,
  since: (day) => `since ${day}`,
  until: (day) => `up to ${day}`,
  at: (day) => `at ${day}`,
  goingBy: (date) => `(by ${date})`,
  earlier: (unit, isSameDays) => `${isSameDays ? "over the same days " : ""}a ${unit} earlier`,
  partial: { clock: "so far", data: "(perhaps incomplete)", filter: "(in part)" },
  latestFull: (grain) => `(the latest full ${grain})`,
  firstBy: (name, end) => `(with the ${name.endsWith("date") ? IN_TIME[end] : end} ${name})`,
  amongShown: (count) => `among the ${count} shown`,
  amongBoth: (count) => `among the ${count} with both figures`,
  amongFull: (grain) => `(full ${grain}s only)`,
  amongNamed: ({ noun }) => `among named ${pluralize(noun)}`,
  amongAny: ({ noun }) => `among ${pluralize(noun)} with any`,
  blank: (name) => `the group with no ${name}`,
  flags: ["no", "yes"],

  more: (count) => `${count} more`,
  perhapsMore: "perhaps others",
  item: (member, amount) => `${member} at ${amount}`,
  placed: (amount, scope) => `${amount} ${scope}`,
  points: (count, isOne) => `${count} percentage point${isOne ? "" : "s"}`,

  ofTotal: (share, total) => `, or ${share} of the total of ${total}`,
  ownShare: (share) => `, a share of ${share}`,
  moved: (direction, by, from) => `, ${direction} ${by} from ${from}`,
  unchanged: (from) => `, unchanged from ${from}`,
  against: (other) => `, against ${other}`,
  gap: (direction, by, other) => `, which is ${by} ${direction === "up" ? "more" : "less"} than ${other}`,
  noEarlier: (when) => `, with nothing to compare it with ${when}`,
  equal: (other) => `, the same as ${other}`,
  multiple: (times, other) => `, which is ${times} times ${other}`,
  percentOf: (share, other) => `, which is ${share} of ${other}`,

  value: (subject, amount) =>
    areThings(subject) && amount !== "1"
      ? `There ${subject.tense === "past" ? "were" : "are"} ${amount} ${thingsIn(subject)}`
      : `${cap(subject.text)} ${comesTo(subject)} ${amount}`,
  values: (subject, amounts) => `${cap(subject.text)} ${comesTo(subject)} ${amounts}`,
  named: (subject, cells) => `${subject}: ${cells}`,
  missing: (subject) => `Nothing is recorded for ${subject}`,
  notFinite: (subject) => `${cap(subject.text)} is not a finite number`,
  noShares: "There are no shares, as some amounts are positive and others negative",
  none: (things, scope) => {
    const worded = scope.filter((part) => part !== FILTERED);
    return `There are no ${worded.length < scope.length ? "such " : ""}${withScope(pluralize(things), worded)}`;
  },
  total: (subject, amount) =>
    areThings(subject)
      ? `${ENGLISH.value(subject, amount)} in total`
      : `${cap(subject.text)} ${comesTo({ ...subject, amount: "total" })} ${amount} in total`,
  average: (subject, amount, over) => `${cap(subject.text)} averaged ${amount} over ${counted(over)}`,
  share: (subject, member, share, amount, total) =>
    `${member} made up ${share} of ${thingsIn(subject)}, with ${amount}${total ? ` of ${total}` : ""}`,
  leader(subject, member, end, amount) {
    const has = subject.amount === "level" && subject.tense !== "past" ? "has" : "had";
    return `${member} ${has} ${superlative(subject, end)}, at ${amount}`;
  },
  peak: (subject, when, end, amount) => `${cap(subject.text)} ${was(subject)} ${EXTREMES[end]} ${when}, at ${amount}`,
  tie: (subject, members, end, amount) => `${members} tie for ${superlative(subject, end)}, at ${amount} each`,
  dated: (subject, end, date, scope) => `The ${IN_TIME[end]} ${subject} is ${date}${scope && `, ${scope}`}`,
  next: (items, count) => `Next ${count === 1 ? "is" : "are"} ${items}`,
  last: (item) => `, and last is ${item}`,
  place(subject, member, place, of, end, amount, isTied) {
    const nth = `${isTied ? "joint " : ""}${ordinalOf(place)}`;
    const from = end === "highest" ? "" : `, counting from the ${EXTREMES[end]}`;
    return `${member} ranks ${nth} of ${counted(of)} by ${subject.text}${from}, at ${amount}`;
  },
  mover: (subject, scope, direction, by, fromTo) =>
    `The biggest ${direction === "up" ? "rise" : "drop"} in ${subject.text} was ${scope}: ${by}, ${fromTo}`,
  changed: (subject, direction, by, from, to) =>
    `${cap(subject.text)} ${direction === "up" ? "rose" : "fell"} ${by}, from ${from} to ${to}`,
  stayed: (subject, from, to) => `${cap(subject.text)} did not change: ${from} and ${to}`,
  went: (subject, from, to, by) => `${cap(subject.text)} went from ${from} to ${to}, a change of ${by}`,
  fromTo: (from, to) => `from ${from} to ${to}`,
  rows: (things, scope) => `There ${things.count === 1 ? "is" : "are"} ${withScope(counted(things), scope)}`,
  meeting(subject, condition, some, all) {
    const isTime = /^(?:hour|day|week|month|quarter|year)$/.test(all.noun);
    const whole = all.count === 2 ? `both ${pluralize(all.noun)}` : `all ${counted(all)}`;
    const part = some.count === 0 ? `none of the ${counted(all)}` : `${some.shown} of ${counted(all)}`;
    return `${areThings(subject) ? `The number of ${thingsIn(subject)}` : cap(subject.text)} ${condition} ${isTime ? "in" : "for"} ${some.count === all.count && all.count > 1 ? whole : part}`;
  },
  bound: (subject, test, other) =>
    `${is(areThings(subject) ? { ...subject, name: "number" } : subject)} ${BOUNDS[test]} ${other}`,
  trend: (test, fromTo) => `${TRENDS[test]} ${fromTo}`,
  range: (subject, low, high) => `${cap(subject.text)} ranged between ${low} and ${high}`,
  streak: (subject, direction, periods, grain, fromTo) =>
    `${cap(subject.text)} ${direction === "up" ? "rose" : "fell"} for ${periods} ${grain}s in a row, ${fromTo}`,
  peakWas: (amount) => `The peak was ${amount}`,
  isPeak: "That is the peak",
  unfinished: (period, cause, amount) =>
    ({
      clock: `${cap(period)} is not over, and stands at ${amount} so far`,
      data: `The data ends in ${period}, which may be incomplete: it stands at ${amount}`,
      filter: `The dates asked for cover only part of ${period}, which came to ${amount}`,
    })[cause],
  definition: (name, text) => `${name} is defined as: ${text}`,
};
