import { type Phrases, UNINFLECTED, withScope } from "../phrases.ts";

const CONDITIONS = { is: "", "<": "por debajo de", "<=": "como máximo", ">": "por encima de", ">=": "al menos" };
const MATCHES = { contains: "contiene", starts: "empieza por", ends: "termina en" };
const DURING = { hour: "el", day: "el", week: "en la semana del", month: "en", quarter: "en el", year: "en" };
const EARLIER = { week: "una semana", month: "un mes", quarter: "un trimestre", year: "un año" };
const LATEST = {
  hour: "última hora completa",
  day: "último día completo",
  week: "última semana completa",
  month: "último mes completo",
  quarter: "último trimestre completo",
  year: "último año completo",
};
const PERIODS = { hour: "horas", day: "días", week: "semanas", month: "meses", quarter: "trimestres", year: "años" };
const EXTREMES = {
  highest: "más alto",
  lowest: "más bajo",
  "most-negative": "más negativo",
  "least-negative": "menos negativo",
};
const BOUNDS = { ">": "por encima de", ">=": "al menos", "<": "por debajo de", "<=": "como máximo", "=": "igual a" };
const TRENDS = { ">": "subida", ">=": "sin caída", "<": "caída", "<=": "sin subida", "=": "sin cambios" };
const MOVES = { up: "subida", down: "caída" };

export const SPANISH: Phrases = {
  ...UNINFLECTED,

  for: (members) => `para ${members}`,
  except: (members) => `(sin ${members})`,
  condition(field, test, negated, values) {
    if (test === "empty") return `${negated ? "con" : "sin"} ${field}`;
    if (test === "true") return `${field}: ${negated ? "no" : "sí"}`;
    return [field, negated && "no", { ...CONDITIONS, ...MATCHES }[test], values].filter(Boolean).join(" ");
  },
  filtered: "(con filtros)",
  during: (period, grain) => `${DURING[grain]} ${period}`,
  between: (first, last) => (/^\d+ \p{L}/u.test(first) ? `del ${first} al ${last}` : `de ${first} a ${last}`),
  since: (day) => `desde el ${day}`,
  until: (day) => `hasta el ${day}`,
  at: (day) => `a ${day}`,
  goingBy: (date) => `(según ${date})`,
  earlier: (unit, isSameDays) => `${isSameDays ? "en los mismos días " : ""}${EARLIER[unit]} antes`,
  partial: { clock: "(hasta ahora)", data: "(quizá incompleto)", filter: "(en parte)" },
  latestFull: (grain) => `(${LATEST[grain]})`,
  firstBy: (name, end) => `(${name}: el valor ${EXTREMES[end]})`,
  amongShown: (count) => `entre las ${count} filas mostradas`,
  amongBoth: (count) => `entre los ${count} con ambos valores`,
  amongFull: () => "entre los periodos completos",
  amongNamed: ({ noun }) => `(solo filas con ${noun})`,
  amongAny: () => "(solo grupos con datos)",
  blank: (name) => `«sin ${name}»`,
  flags: ["no", "sí"],

  more: (count) => `${count} más`,
  perhapsMore: "quizá otros",
  item: (member, amount) => `${member} con ${amount}`,
  points: (count, isOne) => `${count} ${isOne ? "punto porcentual" : "puntos porcentuales"}`,

  ofTotal: (share, total) => `, el ${share} de un total de ${total}`,
  ownShare: (share) => `, una cuota del ${share}`,
  moved: (direction, by, from) => `, una ${MOVES[direction]} de ${by} frente a ${from}`,
  unchanged: (from) => `, sin cambios frente a ${from}`,
  against: (other) => `, frente a ${other}`,
  gap: (direction, by, other) => `, es decir, ${by} ${direction === "up" ? "más" : "menos"} que ${other}`,
  noEarlier: (when) => `, sin valor con el que comparar ${when}`,
  equal: (other) => `, lo mismo que ${other}`,
  multiple: (times, other) => `, es decir, ${times} veces ${other}`,
  percentOf: (share, other) => `, es decir, el ${share} de ${other}`,

  missing: (subject) => `No hay nada registrado para ${subject}`,
  notFinite: ({ text }) => `${text}: el valor no es un número finito`,
  noShares: "No hay cuotas, porque unos importes son positivos y otros negativos",
  none: (things, scope) => `No hay ningún resultado para ${withScope(things, scope)}`,
  total: ({ text }, amount) => `${text}: ${amount} en total`,
  average: ({ text }, amount, over) => `${text}: ${amount} de media, sobre ${over.shown} valores`,
  share: ({ text }, member, share, amount, total) =>
    `${text}: el ${share} corresponde a ${member}, con ${amount}${total ? ` de ${total}` : ""}`,
  leader: ({ text }, member, end, amount) =>
    `${text}: el valor ${EXTREMES[end]} corresponde a ${member}, con ${amount}`,
  peak: ({ text }, when, end, amount) => `${text}: el valor ${EXTREMES[end]} se dio ${when}, con ${amount}`,
  tie: ({ text }, members, end, amount) => `${text}: ${members} empatan en el valor ${EXTREMES[end]}, con ${amount}`,
  dated: (subject, end, date, scope) =>
    `${subject}: la fecha más ${end === "lowest" ? "antigua" : "reciente"} es ${date}${scope && `, ${scope}`}`,
  next: (items) => `A continuación: ${items}`,
  last: (item) => `; en último lugar: ${item}`,
  place: ({ text }, member, place, of, end, amount, isTied) =>
    `${text}: puesto ${place}${isTied ? " (compartido)" : ""} de ${of.shown} para ${member}, con ${amount} (desde el valor ${EXTREMES[end]})`,
  mover: ({ text }, scope, direction, by, fromTo) =>
    `${text}: la mayor ${MOVES[direction]} fue de ${by} ${scope}, ${fromTo}`,
  changed: ({ text }, direction, by, from, to) => `${text}: una ${MOVES[direction]} de ${by}, de ${from} a ${to}`,
  stayed: ({ text }, from, to) => `${text}: sin cambios, ${from} y ${to}`,
  went: ({ text }, from, to, by) => `${text}: de ${from} a ${to}, una variación de ${by}`,
  fromTo: (from, to) => `de ${from} a ${to}`,
  rows: ({ count, shown, noun }, scope) => `${withScope(noun, scope)}: ${shown} resultado${count === 1 ? "" : "s"}`,
  meeting: ({ text }, condition, some, all) => `${text}: ${condition} en ${some.shown} de ${all.shown} casos`,
  bound: (_, test, other) => `${BOUNDS[test]} ${other}`,
  trend: (test, fromTo) => `${TRENDS[test]} ${fromTo}`,
  range: ({ text }, low, high) => `${text}: los valores oscilaron entre ${low} y ${high}`,
  streak: ({ text }, direction, periods, grain, fromTo) =>
    `${text}: ${MOVES[direction]} continua durante ${periods} ${PERIODS[grain]}, ${fromTo}`,
  peakWas: (amount) => `El máximo fue de ${amount}`,
  isPeak: "Es el máximo",
  unfinished: (period, cause, amount) =>
    ({
      clock: `El periodo ${period} no ha terminado: ${amount} hasta ahora`,
      data: `Los datos terminan en el periodo ${period}, que puede estar incompleto: ${amount}`,
      filter: `El periodo ${period} solo está cubierto en parte: ${amount}`,
    })[cause],
  definition: (name, text) => `Definición de ${name}: ${text}`,
};
