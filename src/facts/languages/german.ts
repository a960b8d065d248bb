import { type Phrases, UNINFLECTED, withScope } from "../phrases.ts";

const CONDITIONS = { is: "", "<": "unter", "<=": "höchstens", ">": "über", ">=": "mindestens" };
const MATCHES = { contains: "enthält", starts: "beginnt mit", ends: "endet auf" };
const DURING = { hour: "am", day: "am", week: "in der Woche", month: "im", quarter: "im", year: "im Jahr" };
const EARLIER = { week: "eine Woche", month: "einen Monat", quarter: "ein Quartal", year: "ein Jahr" };
const LATEST = {
  hour: "letzte volle Stunde",
  day: "letzter voller Tag",
  week: "letzte volle Woche",
  month: "letzter voller Monat",
  quarter: "letztes volles Quartal",
  year: "letztes volles Jahr",
};
const PERIODS = { hour: "Stunden", day: "Tage", week: "Wochen", month: "Monate", quarter: "Quartale", year: "Jahre" };
const EXTREMES = {
  highest: "höchste",
  lowest: "niedrigste",
  "most-negative": "am stärksten negative",
  "least-negative": "am wenigsten negative",
};
const BOUNDS = { ">": "über", ">=": "mindestens", "<": "unter", "<=": "höchstens", "=": "gleich" };
const TRENDS = { ">": "Anstieg", ">=": "kein Rückgang", "<": "Rückgang", "<=": "kein Anstieg", "=": "keine Änderung" };
const MOVES = { up: "Anstieg", down: "Rückgang" };

export const GERMAN: Phrases = {
  ...UNINFLECTED,

  for: (members) => `für ${members}`,
  except: (members) => `(ohne ${members})`,
  condition(field, test, negated, values) {
    if (test === "empty") return `${negated ? "mit" : "ohne"} ${field}`;
    if (test === "true") return `${field}: ${negated ? "nein" : "ja"}`;
    return [field, negated && "nicht", { ...CONDITIONS, ...MATCHES }[test], values].filter(Boolean).join(" ");
  },
  filtered: "(gefiltert)",
  during: (period, grain) => `${DURING[grain]} ${period}`,
  between: (first, last) => `von ${first} bis ${last}`,
  since: (day) => `seit ${day}`,
  until: (day) => `bis ${day}`,
  at: (day) => `zum ${day}`,
  goingBy: (date) => `(nach ${date})`,
  earlier: (unit, isSameDays) => `${isSameDays ? "an denselben Tagen " : ""}${EARLIER[unit]} zuvor`,
  partial: { clock: "(bisher)", data: "(womöglich unvollständig)", filter: "(nur teilweise)" },
  latestFull: (grain) => `(${LATEST[grain]})`,
  firstBy: (name, end) => `(der ${EXTREMES[end]} Wert für ${name})`,
  amongShown: (count) => `unter den ${count} gezeigten`,
  amongBoth: (count) => `unter den ${count} mit beiden Werten`,
  amongFull: (grain) => `(nur volle ${PERIODS[grain]})`,
  amongNamed: ({ noun }) => `(nur mit Angabe zu ${noun})`,
  amongAny: () => "(nur Gruppen mit Einträgen)",
  blank: (name) => `die Gruppe ohne ${name}`,
  flags: ["nein", "ja"],

  more: (count) => `${count} weitere`,
  perhapsMore: "womöglich weitere",
  item: (member, amount) => `${member} mit ${amount}`,
  points: (count, isOne) => `${count} Prozentpunkt${isOne ? "" : "e"}`,

  ofTotal: (share, total) => `, das sind ${share} von insgesamt ${total}`,
  ownShare: (share) => `, ein Anteil von ${share}`,
  moved: (direction, by, from) => `, ein ${MOVES[direction]} um ${by} gegenüber ${from}`,
  unchanged: (from) => `, unverändert gegenüber ${from}`,
  against: (other) => `, gegenüber ${other}`,
  gap: (direction, by, other) => `, das sind ${by} ${direction === "up" ? "mehr" : "weniger"} als ${other}`,
  noEarlier: (when) => `, ohne Vergleichswert ${when}`,
  equal: (other) => `, genauso viel wie ${other}`,
  multiple: (times, other) => `, das ${times}-Fache von ${other}`,
  percentOf: (share, other) => `, das sind ${share} von ${other}`,

  missing: (subject) => `Für ${subject} ist nichts erfasst`,
  notFinite: ({ text }) => `${text}: Der Wert ist keine endliche Zahl`,
  noShares: "Anteile gibt es nicht, da positive und negative Beträge vorkommen",
  none: (things, scope) => `Es gibt keine Treffer für ${withScope(things, scope)}`,
  total: ({ text }, amount) => `${text}: insgesamt ${amount}`,
  average: ({ text }, amount, over) => `${text}: im Durchschnitt ${amount}, über ${over.shown} Werte`,
  share: ({ text }, member, share, amount, total) =>
    `${text}: Auf ${member} entfällt ein Anteil von ${share}, nämlich ${amount}${total ? ` von ${total}` : ""}`,
  leader: ({ text }, member, end, amount) => `${text}: Der ${EXTREMES[end]} Wert entfällt auf ${member} mit ${amount}`,
  peak: ({ text }, when, end, amount) => `${text}: Der ${EXTREMES[end]} Wert lag ${when} bei ${amount}`,
  tie: ({ text }, members, end, amount) =>
    `${text}: Der ${EXTREMES[end]} Wert entfällt auf ${members} mit jeweils ${amount}`,
  dated: (subject, end, date, scope) =>
    `${subject}: Das ${end === "lowest" ? "früheste" : "späteste"} Datum ist ${date}${scope && `, ${scope}`}`,
  next: (items) => `Dahinter: ${items}`,
  last: (item) => `; am Ende: ${item}`,
  place: ({ text }, member, place, of, end, amount, isTied) =>
    `${text}: ${isTied ? "Geteilter " : ""}Platz ${place} von ${of.shown} für ${member} mit ${amount} (der ${EXTREMES[end]} Wert zuerst)`,
  mover: ({ text }, scope, direction, by, fromTo) =>
    `${text}: Der größte ${MOVES[direction]} betrug ${by} ${scope}, ${fromTo}`,
  changed: ({ text }, direction, by, from, to) => `${text}: ein ${MOVES[direction]} um ${by}, von ${from} auf ${to}`,
  stayed: ({ text }, from, to) => `${text}: unverändert, ${from} und ${to}`,
  went: ({ text }, from, to, by) => `${text}: von ${from} auf ${to}, eine Veränderung um ${by}`,
  fromTo: (from, to) => `von ${from} auf ${to}`,
  rows: ({ count, shown, noun }, scope) =>
    `${withScope(noun, scope)}: ${shown} ${count === 1 ? "Eintrag" : "Einträge"}`,
  meeting: ({ text }, condition, some, all) => `${text}: ${condition} in ${some.shown} von ${all.shown} Fällen`,
  bound: (_, test, other) => `${BOUNDS[test]} ${other}`,
  trend: (test, fromTo) => `${TRENDS[test]} ${fromTo}`,
  range: ({ text }, low, high) => `${text}: Die Werte lagen zwischen ${low} und ${high}`,
  streak: ({ text }, direction, periods, grain, fromTo) =>
    `${text}: ${periods} ${PERIODS[grain]} in Folge ein ${MOVES[direction]}, ${fromTo}`,
  peakWas: (amount) => `Der Höchstwert lag bei ${amount}`,
  isPeak: "Das ist der Höchstwert",
  unfinished: (period, cause, amount) =>
    ({
      clock: `Der Zeitraum ${period} läuft noch und steht bisher bei ${amount}`,
      data: `Die Daten enden im Zeitraum ${period}, der unvollständig sein kann und bei ${amount} steht`,
      filter: `Der Zeitraum ${period} ist nur teilweise abgedeckt und steht bei ${amount}`,
    })[cause],
  definition: (name, text) => `Definition von ${name}: ${text}`,
};
