import { type Phrases, UNINFLECTED } from "../phrases.ts";

const SIGNS = { is: "=", "<": "<", "<=": "≤", ">": ">", ">=": "≥", "=": "=" };
const ARROWS = { up: "▲", down: "▼" };
const TRENDS = { ">": "▲", ">=": "▲/=", "<": "▼", "<=": "▼/=", "=": "=" };
const EXTREMES = { highest: "max", lowest: "min", "most-negative": "min", "least-negative": "max" };
/** ISO 8601 durations. */
const EARLIER = { week: "−P1W", month: "−P1M", quarter: "−P3M", year: "−P1Y" };
const UNFINISHED = "⏳";

/** For a language that has no phrases: labels, figures and signs, with nothing that needs grammar. */
export const SYMBOLS: Phrases = {
  ...UNINFLECTED,
  subject: (name, scope) => [...scope, name].join(" · "),

  for: (members) => members,
  except: (members) => `≠ ${members}`,
  with: (conditions) => conditions,
  condition(field, test, negated, values) {
    if (test === "true") return `${field} ${negated ? "✗" : "✓"}`;
    if (test === "empty" || test === "is") return `${field} ${negated ? "≠" : "="} ${test === "is" ? values : "∅"}`;
    const matches = { contains: `= …${values}…`, starts: `= ${values}…`, ends: `= …${values}` };
    const text = `${field} ${test in matches ? matches[test as keyof typeof matches] : `${SIGNS[test as "<"]} ${values}`}`;
    return negated ? `¬(${text})` : text;
  },
  filtered: "(⊂)",
  during: (period) => period,
  between: (first, last) => `${first} – ${last}`,
  since: (day) => `≥ ${day}`,
  until: (day) => `≤ ${day}`,
  at: (day) => day,
  goingBy: (date) => `(${date})`,
  earlier: (unit) => EARLIER[unit],
  partial: { clock: UNFINISHED, data: UNFINISHED, filter: UNFINISHED },
  latestFull: () => "✓",
  firstBy: (name, end) => `${name} (${EXTREMES[end]})`,
  amongShown: (count) => `n = ${count}`,
  amongBoth: (count) => `n = ${count}`,
  amongFull: () => `≠ ${UNFINISHED}`,
  amongNamed: ({ noun }) => `${noun} ≠ ∅`,
  amongAny: () => "n > 0",
  blank: (name) => `${name} = ∅`,
  flags: ["✗", "✓"],

  more: (count) => `+${count}`,
  perhapsMore: "…",
  item: (member, amount) => `${member}: ${amount}`,
  placed: (amount, scope) => `${amount} (${scope})`,
  points: (count) => `${count} pp`,

  ofTotal: (share, total) => ` (${share}, Σ ${total})`,
  ownShare: (share) => ` (${share})`,
  moved: (direction, by, from) => ` ${ARROWS[direction]} ${by} ← ${from}`,
  unchanged: (from) => ` = ${from}`,
  against: (other) => ` | ${other}`,
  gap: (direction, by, other) => ` ${direction === "up" ? ">" : "<"} ${other} · Δ ${by}`,
  noEarlier: (when) => ` | ∅ (${when})`,
  equal: (other) => ` = ${other}`,
  multiple: (times, other) => ` = ${times} × ${other}`,
  percentOf: (share, other) => ` = ${share} × ${other}`,

  missing: (subject) => `${subject}: ∅`,
  notFinite: ({ text }) => `${text}: NaN/∞`,
  noShares: "· ± ⇒ % ∅",
  none: (things, scope) => `${[...scope, things].join(" · ")}: ∅`,
  total: ({ text }, amount) => `${text}: Σ ${amount}`,
  average: ({ text }, amount, over) => `${text}: x̄ ${amount} (n = ${over.shown})`,
  share: ({ text }, member, share, amount, total) =>
    `${member} · ${text}: ${share} (${amount}${total ? ` / ${total}` : ""})`,
  leader: ({ text }, member, end, amount) => `${member} · ${text} (${EXTREMES[end]}): ${amount}`,
  peak: (subject, when, end, amount) => SYMBOLS.leader(subject, when, end, amount),
  tie: (subject, members, end, amount) => SYMBOLS.leader(subject, members, end, amount),
  dated: (subject, end, date, scope) => `${scope && `${scope} · `}${subject} (${EXTREMES[end]}): ${date}`,
  next: (items) => `· ${items}`,
  last: (item) => ` … ${item}`,
  place: ({ text }, member, place, of, end, amount, isTied) =>
    `${member} · ${text}: ${amount} (#${place}${isTied ? "=" : ""} / ${of.shown}, #1 = ${EXTREMES[end]})`,
  mover: ({ text }, scope, direction, by, fromTo) => `${scope} · ${text} (max ${ARROWS[direction]}): ${by} · ${fromTo}`,
  changed: ({ text }, direction, by, from, to) => `${text}: ${to} ${ARROWS[direction]} ${by} ← ${from}`,
  stayed: ({ text }, from, to) => `${text}: ${from} = ${to}`,
  went: ({ text }, from, to, by) => `${text}: ${from} → ${to} · Δ ${by}`,
  fromTo: (from, to) => `${from} → ${to}`,
  rows: ({ shown, noun }, scope) => `${[...scope, noun].join(" · ")}: n = ${shown}`,
  meeting: ({ text }, condition, some, all) => `${text} ${condition}: ${some.shown} / ${all.shown}`,
  bound: (_, test, other) => `${SIGNS[test]} ${other}`,
  trend: (test, fromTo) => `${TRENDS[test]} (${fromTo})`,
  range: ({ text }, low, high) => `${text}: min ${low} · max ${high}`,
  streak: ({ text }, direction, periods, _, fromTo) => `${text}: ${periods} × ${ARROWS[direction]} · ${fromTo}`,
  peakWas: (amount) => `· max: ${amount}`,
  isPeak: "· max",
  unfinished: (period, _, amount) => `· ${period} ${UNFINISHED}: ${amount}`,
  definition: (name, text) => `${name} = ${text}`,
};
