import { type Phrases, UNINFLECTED, withScope } from "../phrases.ts";

const CONDITIONS = { is: "", "<": "sous", "<=": "au plus", ">": "au-dessus de", ">=": "au moins" };
const MATCHES = { contains: "contenant", starts: "commençant par", ends: "finissant par" };
const DURING = { hour: "le", day: "le", week: "la semaine du", month: "en", quarter: "au", year: "en" };
const EARLIER = { week: "une semaine", month: "un mois", quarter: "un trimestre", year: "un an" };
const LATEST = {
  hour: "dernière heure complète",
  day: "dernier jour complet",
  week: "dernière semaine complète",
  month: "dernier mois complet",
  quarter: "dernier trimestre complet",
  year: "dernière année complète",
};
const PERIODS = { hour: "heures", day: "jours", week: "semaines", month: "mois", quarter: "trimestres", year: "ans" };
const EXTREMES = {
  highest: "la plus élevée",
  lowest: "la plus basse",
  "most-negative": "la plus négative",
  "least-negative": "la moins négative",
};
const BOUNDS = { ">": "au-dessus de", ">=": "au moins", "<": "en dessous de", "<=": "au plus", "=": "au niveau de" };
const TRENDS = { ">": "hausse", ">=": "pas de baisse", "<": "baisse", "<=": "pas de hausse", "=": "aucun changement" };
const MOVES = { up: "hausse", down: "baisse" };

export const FRENCH: Phrases = {
  ...UNINFLECTED,

  for: (members) => `pour ${members}`,
  except: (members) => `(hors ${members})`,
  condition(field, test, negated, values) {
    if (test === "empty") return `${negated ? "avec" : "sans"} ${field}`;
    if (test === "true") return `${field} : ${negated ? "non" : "oui"}`;
    return [field, negated && "sauf", { ...CONDITIONS, ...MATCHES }[test], values].filter(Boolean).join(" ");
  },
  filtered: "(avec filtres)",
  during: (period, grain) => `${DURING[grain]} ${period}`,
  between: (first, last) => (/^\d+ \p{L}/u.test(first) ? `du ${first} au ${last}` : `entre ${first} et ${last}`),
  since: (day) => `depuis le ${day}`,
  until: (day) => `jusqu’au ${day}`,
  at: (day) => `au ${day}`,
  goingBy: (date) => `(selon ${date})`,
  earlier: (unit, isSameDays) => `${isSameDays ? "sur les mêmes jours " : ""}${EARLIER[unit]} plus tôt`,
  partial: { clock: "(à ce jour)", data: "(peut-être incomplet)", filter: "(en partie)" },
  latestFull: (grain) => `(${LATEST[grain]})`,
  firstBy: (name, end) => `(${name} : la valeur ${EXTREMES[end]})`,
  amongShown: (count) => `parmi les ${count} lignes affichées`,
  amongBoth: (count) => `parmi les ${count} ayant les deux valeurs`,
  amongFull: () => "parmi les périodes complètes",
  amongNamed: ({ noun }) => `(hors lignes sans ${noun})`,
  amongAny: () => "(hors groupes sans données)",
  blank: (name) => `« sans ${name} »`,
  flags: ["non", "oui"],

  more: (count) => `${count} de plus`,
  perhapsMore: "peut-être d’autres",
  item: (member, amount) => `${member} avec ${amount}`,
  points: (count, isOne) => `${count} point${isOne ? "" : "s"} de pourcentage`,

  ofTotal: (share, total) => `, soit ${share} d’un total de ${total}`,
  ownShare: (share) => `, soit une part de ${share}`,
  moved: (direction, by, from) => `, en ${MOVES[direction]} de ${by} par rapport à ${from}`,
  unchanged: (from) => `, sans changement par rapport à ${from}`,
  against: (other) => `, contre ${other}`,
  gap: (direction, by, other) => `, soit ${by} de ${direction === "up" ? "plus" : "moins"} que ${other}`,
  noEarlier: (when) => `, sans valeur de comparaison ${when}`,
  equal: (other) => `, autant que ${other}`,
  multiple: (times, other) => `, soit ${times} fois ${other}`,
  percentOf: (share, other) => `, soit ${share} de ${other}`,

  value: ({ text }, amount) => `${text} : ${amount}`,
  values: ({ text }, amounts) => `${text} : ${amounts}`,
  named: (subject, cells) => `${subject} : ${cells}`,
  missing: (subject) => `Rien n’est enregistré pour ${subject}`,
  notFinite: ({ text }) => `${text} : la valeur n’est pas un nombre fini`,
  noShares: "Il n’y a pas de parts, car certains montants sont positifs et d’autres négatifs",
  none: (things, scope) => `Il n’y a aucun résultat pour ${withScope(things, scope)}`,
  total: ({ text }, amount) => `${text} : ${amount} au total`,
  average: ({ text }, amount, over) => `${text} : ${amount} en moyenne, sur ${over.shown} valeurs`,
  share: ({ text }, member, share, amount, total) =>
    `${text} : une part de ${share} pour ${member}, soit ${amount}${total ? ` sur ${total}` : ""}`,
  leader: ({ text }, member, end, amount) => `${text} : la valeur ${EXTREMES[end]} revient à ${member}, avec ${amount}`,
  peak: ({ text }, when, end, amount) => `${text} : la valeur ${EXTREMES[end]} a été atteinte ${when}, avec ${amount}`,
  tie: ({ text }, members, end, amount) =>
    `${text} : la valeur ${EXTREMES[end]} revient à ${members}, à égalité avec ${amount}`,
  dated: (subject, end, date, scope) =>
    `${subject} : la date la plus ${end === "lowest" ? "ancienne" : "récente"} est ${date}${scope && `, ${scope}`}`,
  next: (items) => `Ensuite : ${items}`,
  last: (item) => ` ; en dernier : ${item}`,
  place: ({ text }, member, place, of, end, amount, isTied) =>
    `${text} : rang ${place}${isTied ? " ex æquo" : ""} sur ${of.shown} pour ${member}, avec ${amount} (en partant de la valeur ${EXTREMES[end]})`,
  mover: ({ text }, scope, direction, by, fromTo) =>
    `${text} : la plus forte ${MOVES[direction]} est de ${by} ${scope}, ${fromTo}`,
  changed: ({ text }, direction, by, from, to) => `${text} : en ${MOVES[direction]} de ${by}, de ${from} à ${to}`,
  stayed: ({ text }, from, to) => `${text} : sans changement, ${from} et ${to}`,
  went: ({ text }, from, to, by) => `${text} : de ${from} à ${to}, soit une variation de ${by}`,
  fromTo: (from, to) => `de ${from} à ${to}`,
  rows: ({ count, shown, noun }, scope) => `${withScope(noun, scope)} : ${shown} résultat${count > 1 ? "s" : ""}`,
  meeting: ({ text }, condition, some, all) => `${text} : ${condition} dans ${some.shown} cas sur ${all.shown}`,
  bound: (_, test, other) => `${BOUNDS[test]} ${other}`,
  trend: (test, fromTo) => `${TRENDS[test]} ${fromTo}`,
  range: ({ text }, low, high) => `${text} : les valeurs se situent entre ${low} et ${high}`,
  streak: ({ text }, direction, periods, grain, fromTo) =>
    `${text} : en ${MOVES[direction]} ${periods} ${PERIODS[grain]} de suite, ${fromTo}`,
  peakWas: (amount) => `Le maximum est de ${amount}`,
  isPeak: "C’est le maximum",
  unfinished: (period, cause, amount) =>
    ({
      clock: `La période ${period} n’est pas terminée : ${amount} à ce jour`,
      data: `Les données s’arrêtent dans la période ${period}, peut-être incomplète : ${amount}`,
      filter: `La période ${period} n’est couverte qu’en partie : ${amount}`,
    })[cause],
  definition: (name, text) => `Définition de ${name} : ${text}`,
};
