import { type Phrases, UNINFLECTED, withScope } from "../phrases.ts";

const CONDITIONS = { is: "", "<": "abaixo de", "<=": "no máximo", ">": "acima de", ">=": "pelo menos" };
const MATCHES = { contains: "contém", starts: "começa com", ends: "termina com" };
const DURING = { hour: "em", day: "em", week: "na semana de", month: "em", quarter: "no", year: "em" };
const EARLIER = { week: "uma semana", month: "um mês", quarter: "um trimestre", year: "um ano" };
const LATEST = {
  hour: "última hora completa",
  day: "último dia completo",
  week: "última semana completa",
  month: "último mês completo",
  quarter: "último trimestre completo",
  year: "último ano completo",
};
const PERIODS = { hour: "horas", day: "dias", week: "semanas", month: "meses", quarter: "trimestres", year: "anos" };
const EXTREMES = {
  highest: "mais alto",
  lowest: "mais baixo",
  "most-negative": "mais negativo",
  "least-negative": "menos negativo",
};
const BOUNDS = { ">": "acima de", ">=": "pelo menos", "<": "abaixo de", "<=": "no máximo", "=": "igual a" };
const TRENDS = { ">": "alta", ">=": "sem queda", "<": "queda", "<=": "sem alta", "=": "sem alteração" };
const MOVES = { up: "alta", down: "queda" };

export const PORTUGUESE: Phrases = {
  ...UNINFLECTED,

  for: (members) => `para ${members}`,
  except: (members) => `(exceto ${members})`,
  condition(field, test, negated, values) {
    if (test === "empty") return `${negated ? "com" : "sem"} ${field}`;
    if (test === "true") return `${field}: ${negated ? "não" : "sim"}`;
    return [field, negated && "não", { ...CONDITIONS, ...MATCHES }[test], values].filter(Boolean).join(" ");
  },
  filtered: "(com filtros)",
  during: (period, grain) => `${DURING[grain]} ${period}`,
  between: (first, last) => `de ${first} a ${last}`,
  since: (day) => `desde ${day}`,
  until: (day) => `até ${day}`,
  at: (day) => `em ${day}`,
  goingBy: (date) => `(por ${date})`,
  earlier: (unit, isSameDays) => `${isSameDays ? "nos mesmos dias " : ""}${EARLIER[unit]} antes`,
  partial: { clock: "(até agora)", data: "(talvez incompleto)", filter: "(em parte)" },
  latestFull: (grain) => `(${LATEST[grain]})`,
  firstBy: (name, end) => `(${name}: o valor ${EXTREMES[end]})`,
  amongShown: (count) => `entre as ${count} linhas exibidas`,
  amongBoth: (count) => `entre os ${count} com ambos os valores`,
  amongFull: () => "entre os períodos completos",
  amongNamed: ({ noun }) => `(apenas linhas com ${noun})`,
  amongAny: () => "(apenas grupos com dados)",
  blank: (name) => `“sem ${name}”`,
  flags: ["não", "sim"],

  more: (count) => `mais ${count}`,
  perhapsMore: "talvez outros",
  item: (member, amount) => `${member} com ${amount}`,
  points: (count, isOne) => `${count} ${isOne ? "ponto percentual" : "pontos percentuais"}`,

  ofTotal: (share, total) => `, ou ${share} de um total de ${total}`,
  ownShare: (share) => `, uma participação de ${share}`,
  moved: (direction, by, from) => `, uma ${MOVES[direction]} de ${by} em relação a ${from}`,
  unchanged: (from) => `, sem alteração em relação a ${from}`,
  against: (other) => `, contra ${other}`,
  gap: (direction, by, other) => `, ou seja, ${by} a ${direction === "up" ? "mais" : "menos"} que ${other}`,
  noEarlier: (when) => `, sem valor para comparar ${when}`,
  equal: (other) => `, o mesmo que ${other}`,
  multiple: (times, other) => `, ou seja, ${times} vezes ${other}`,
  percentOf: (share, other) => `, ou seja, ${share} de ${other}`,

  missing: (subject) => `Não há dados para ${subject}`,
  notFinite: ({ text }) => `${text}: o valor não é um número finito`,
  noShares: "Não há participações, pois há valores positivos e negativos",
  none: (things, scope) => `Não há nenhum resultado para ${withScope(things, scope)}`,
  total: ({ text }, amount) => `${text}: ${amount} no total`,
  average: ({ text }, amount, over) => `${text}: ${amount} em média, sobre ${over.shown} valores`,
  share: ({ text }, member, share, amount, total) =>
    `${text}: a participação de ${member} é de ${share}, com ${amount}${total ? ` de ${total}` : ""}`,
  leader: ({ text }, member, end, amount) => `${text}: o valor ${EXTREMES[end]} é o de ${member}, com ${amount}`,
  peak: ({ text }, when, end, amount) => `${text}: o valor ${EXTREMES[end]} ocorreu ${when}, com ${amount}`,
  tie: ({ text }, members, end, amount) => `${text}: ${members} empatam no valor ${EXTREMES[end]}, com ${amount}`,
  dated: (subject, end, date, scope) =>
    `${subject}: a data mais ${end === "lowest" ? "antiga" : "recente"} é ${date}${scope && `, ${scope}`}`,
  next: (items) => `Em seguida: ${items}`,
  last: (item) => `; por último: ${item}`,
  place: ({ text }, member, place, of, end, amount, isTied) =>
    `${text}: posição ${place}${isTied ? " (com empate)" : ""} de ${of.shown} para ${member}, com ${amount} (a partir do valor ${EXTREMES[end]})`,
  mover: ({ text }, scope, direction, by, fromTo) =>
    `${text}: a maior ${MOVES[direction]} foi de ${by} ${scope}, ${fromTo}`,
  changed: ({ text }, direction, by, from, to) => `${text}: uma ${MOVES[direction]} de ${by}, de ${from} para ${to}`,
  stayed: ({ text }, from, to) => `${text}: sem alteração, ${from} e ${to}`,
  went: ({ text }, from, to, by) => `${text}: de ${from} para ${to}, uma variação de ${by}`,
  fromTo: (from, to) => `de ${from} para ${to}`,
  rows: ({ count, shown, noun }, scope) => `${withScope(noun, scope)}: ${shown} resultado${count === 1 ? "" : "s"}`,
  meeting: ({ text }, condition, some, all) => `${text}: ${condition} em ${some.shown} de ${all.shown} casos`,
  bound: (_, test, other) => `${BOUNDS[test]} ${other}`,
  trend: (test, fromTo) => `${TRENDS[test]} ${fromTo}`,
  range: ({ text }, low, high) => `${text}: os valores ficaram entre ${low} e ${high}`,
  streak: ({ text }, direction, periods, grain, fromTo) =>
    `${text}: ${MOVES[direction]} contínua por ${periods} ${PERIODS[grain]}, ${fromTo}`,
  peakWas: (amount) => `O pico foi de ${amount}`,
  isPeak: "Esse é o pico",
  unfinished: (period, cause, amount) =>
    ({
      clock: `O período ${period} ainda não terminou: ${amount} até agora`,
      data: `Os dados terminam no período ${period}, que pode estar incompleto: ${amount}`,
      filter: `O período ${period} está coberto apenas em parte: ${amount}`,
    })[cause],
  definition: (name, text) => `Definição de ${name}: ${text}`,
};
