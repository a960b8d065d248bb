import type { Expression } from "../../facts/sql/select.ts";
import { flatten, inParentheses, is, isQuery, splitAt } from "../../facts/sql/tree.ts";
import { wallFrom } from "../freshness/data-age.ts";

/** Finest first, each with the words and format strings that cut a date to it. */
const UNITS = [
  ["day", /^(?:day|dow|doy|isodow|hour)$|%d|%j|dd/i],
  ["week", /^week$|%W|^weekday |ww|iw/i],
  ["month", /^(?:month|start of month)$|%m|mm/i],
  ["quarter", /^quarter$|y.*q/i],
  ["year", /^(?:year|start of year)$|%Y|yyyy/i],
] as const;

/** How often a table has rows is not in the model, so a date called `month` is taken for monthly and any other for daily. */
function stepOf(name: string): number {
  return Math.max(
    0,
    UNITS.findIndex(([unit]) => name.toLowerCase().includes(unit)),
  );
}

/** Whether an expression gives one value for several of a table's dates. `name` is what that date is called. */
export function isCoarser(expression: Expression, name: string): boolean {
  const nodes = flatten(expression);
  const cuts = nodes.flatMap((node, at) => (node.kind === "string" || is(nodes[at + 1], "from") ? node.value : []));
  const length =
    nodes.some((node) => is(node, "substr", "substring", "left")) &&
    nodes.findLast(({ kind }) => kind === "number")?.value;
  const units = [...cuts, ...(length === "7" ? ["month"] : length === "4" ? ["year"] : [])];
  return UNITS.findIndex(([, pattern]) => units.some((unit) => pattern.test(unit))) > stepOf(name);
}

/** Whether a condition leaves one of a table's dates, or one for each period, as `day = (SELECT max(day) …)` does. */
export function keepsOneDate(
  condition: Expression,
  mentionsDate: (part: Expression) => boolean,
  name: string,
): boolean {
  const parts = splitAt(condition, "and", "where", "when", "then", "else").flatMap(({ nodes }) =>
    mentionsDate(nodes) ? [nodes] : [],
  );
  if (parts.length === 0) return false;
  const isSingle = (part: Expression): boolean => {
    const [inside, list] = [part.length === 1 && inParentheses(part[0]), inParentheses(part.at(-1)) ?? []];
    if (inside) return keepsOneDate(inside, mentionsDate, name);
    const nodes = flatten(part);
    const has = (...words: string[]) => nodes.some((node) => is(node, ...words));
    if (has("max", "min")) return true;
    const isEqual =
      part.some((node) => is(node, "=")) ||
      (is(part.at(-2), "in") && (isQuery(list) || !list.some((node) => is(node, ","))));
    const isFromNow = has(">=") && has("current_date", "now") && !has("-");
    const own = isEqual
      ? splitAt(part, "=", "in").flatMap((side) => (mentionsDate(side.nodes) ? side.nodes : []))
      : part;
    return (isEqual || isFromNow) && !isCoarser(own, name);
  };
  return parts.some(isSingle) || spansOneStep(condition, name);
}

function spansOneStep(condition: Expression, name: string): boolean {
  const nodes = flatten(condition);
  const days = nodes
    .flatMap(({ kind, value }) => (kind === "string" && /^\d{4}-\d\d-\d\d/.test(value) ? value.slice(0, 10) : []))
    .sort();
  const [first, last] = [days[0], days.at(-1)];
  if (!first || !last || days.length < 2) return false;
  const next = wallFrom(first).plus({ [UNITS[stepOf(name)]?.[0] ?? "day"]: 1 });
  return wallFrom(last) < next || (wallFrom(last).equals(next) && nodes.some((node) => is(node, "<", ">")));
}
