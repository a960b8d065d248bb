import pluralize from "pluralize";
import { labelFor } from "../../../charts/labels.ts";
import { formatPeriod } from "../../core/format-value.ts";
import { capitalised, listOf, shorten } from "../../core/text.ts";
import { ENGLISH } from "../languages/english.ts";
import { asNoun } from "../names.ts";
import { Writer } from "../writer.ts";
import { clauseOf, type Condition, partsOf } from "./conditions.ts";
import { momentOf, truncationOf } from "./dates.ts";
import {
  bare,
  callOf,
  type Expression,
  locate,
  type Located,
  referenceOf,
  type Select,
  selectOf,
  tableOfColumn,
} from "./select.ts";
import { inParentheses, is, isQuery, type Part, splitAt, splitWhere } from "./tree.ts";

const MOST_DEPTH = 9;
const MOST_VALUES = 8;
const LONGEST_INLINE = 45;
const LONGEST_LABEL = 60;
/** Where a statement is read, there is a limit to the work as well as to the depth. */
const MOST_STEPS = 2_000;
const AGGREGATES: Readonly<Record<string, string>> = {
  sum: "sum",
  total: "sum",
  avg: "average",
  min: "lowest",
  max: "highest",
  median: "median",
  mode: "commonest",
  stddev: "standard deviation",
  stddev_samp: "standard deviation",
  stddev_pop: "standard deviation",
  string_agg: "list",
  group_concat: "list",
  array_agg: "list",
};
const WINDOWS: Readonly<Record<string, string>> = {
  lag: "previous",
  lead: "next",
  first_value: "first",
  last_value: "last",
};
/** They do not change what a value is. */
const TRANSPARENT = [
  "round",
  "coalesce",
  "ifnull",
  "nullif",
  "trim",
  "lower",
  "upper",
  "julianday",
  "date",
  "datetime",
];
const PARTS: Readonly<Record<string, string>> = {
  "%w": "weekday",
  "%m": "month",
  "%d": "day",
  "%H": "hour",
  "%W": "week",
};
const SIGNS: Readonly<Record<string, string>> = {
  "+": "plus",
  "-": "minus",
  "*": "times",
  "/": "divided by",
  "%": "modulo",
};
const TESTS = {
  is: ["is", "is not"],
  "<": ["is below", "is not below"],
  "<=": ["is at most", "is above"],
  ">": ["is above", "is not above"],
  ">=": ["is at least", "is below"],
  contains: ["contains", "does not contain"],
  starts: ["starts with", "does not start with"],
  ends: ["ends with", "does not end with"],
  empty: ["is empty", "is not empty"],
  true: ["is marked", "is not marked"],
};
const COMPARISONS: Readonly<Record<string, string>> = {
  "=": "is",
  "==": "is",
  "<>": "is not",
  "!=": "is not",
  in: "is among",
  like: "matches",
  ilike: "matches",
  ...Object.fromEntries((["<", "<=", ">", ">="] as const).map((sign) => [sign, TESTS[sign][0]])),
};
const IN_TIME: Readonly<Record<string, string>> = {
  "<": "is before",
  "<=": "is no later than",
  ">": "is after",
  ">=": "is no earlier than",
};
const VAGUE = /^(?:name|title|id|status|type|code|date|kind|(?:created|updated|deleted)(?: at| on| date)?)$/i;

/** What an engine calls a column that has no alias, and aliases that say as little. */
export const UNNAMED =
  /^(?:\?column\?|count|sum|avg|min|max|round|coalesce|n|cnt|num|value|percentile_cont|.*\(.*\))$/is;

export const plainName = (name: string) => ENGLISH.name(labelFor(name));

/** Puts the parts of a statement into plain English. What it cannot follow it calls a calculation, and never quotes. */
export class Words {
  private steps = 0;
  readonly today: string;
  /** What the names stand for that were left in the text, since their own texts are long. */
  readonly terms = new Map<string, string>();

  constructor(today: string) {
    this.today = today;
  }

  /** A column, with its table where its name alone says little. */
  private column(select: Select, { qualifier, name }: { qualifier: string | null; name: string }): string {
    const [words, table] = [plainName(name), tableOfColumn(select, qualifier)];
    return asNoun(table && VAGUE.test(words) ? `${pluralize.singular(plainName(table))} ${words}` : words);
  }

  /** What a select's rows are, in the plural. */
  rows(select: Select, depth = 0): string {
    const [first, second] = select.sources;
    if (first?.table) return second ? "joined rows" : `rows of ${plainName(first.table)}`;
    const inner = first?.select;
    if (!inner || second || depth > MOST_DEPTH) return "rows";
    return inner.groups.length > 0 ? `groups by ${this.groups(inner, depth + 1)}` : this.rows(inner, depth + 1);
  }

  groups(select: Select, depth = 0): string {
    const textOf = (key: Expression) => {
      const name = referenceOf(key)?.qualifier === null ? referenceOf(key)?.name.toLowerCase() : undefined;
      const item =
        key[0]?.kind === "number"
          ? select.items[Number(key[0].value) - 1]
          : select.items.find((each) => each.name === name);
      const text = this.value(select, item?.expression ?? key, depth + 1);
      return item?.name && text.length > LONGEST_INLINE ? plainName(item.name) : text;
    };
    const keys = select.groups.flatMap((key) => {
      if (is(key[0], "all"))
        return select.items.flatMap(({ expression }) => (hasAggregate(expression) ? [] : [expression]));
      const call = callOf(key);
      return call?.name === "rollup" || call?.name === "cube" ? call.args : [key];
    });
    return listOf([...new Set(keys.map(textOf))]);
  }

  value(around: Select, written: Expression, depth = 0): string {
    const { select, expression: nodes } = locate(around, written);
    const reference = referenceOf(nodes);
    const alias = referenceOf(bare(written))?.name;
    if (reference)
      return reference.name.length === 1
        ? plainName(alias ?? "").replace(/^.$/, (letter) => `“${letter.toLowerCase()}”`)
        : this.column(select, reference);
    if (depth > MOST_DEPTH || ++this.steps > MOST_STEPS) return "a calculation";
    const text = this.computed(select, nodes, depth + 1);
    const isPerGroup = depth > 0 && select !== around && select.groups.length > 0 && hasAggregate(nodes);
    const whole = isPerGroup ? `${text} for each ${this.groups(select, depth + 1)}` : text;
    if (depth === 0 || alias === undefined || whole.length <= LONGEST_INLINE) return isPerGroup ? `(${whole})` : whole;
    const term = `“${plainName(alias)}”`;
    this.terms.set(term, this.terms.get(term) ?? whole);
    return this.terms.get(term) === whole ? term : `(${whole})`;
  }

  private computed(select: Select, nodes: Expression, depth: number): string {
    const of = (part: Expression) => this.value(select, part, depth);
    const [head] = nodes;
    if (callOf(nodes)?.name === "now" || (nodes.length === 1 && is(head, "current_timestamp"))) return "now";
    const moment = momentOf(nodes, this.today);
    if (moment) return formatPeriod(moment, { style: "period", grain: "day" });
    if (nodes.length === 1 && head?.kind === "string") return `“${shorten(head.value, 60)}”`;
    if (nodes.length === 1 && head?.kind === "number") return head.value.replace(/\.0$/, "");
    if (is(head, "interval"))
      return nodes
        .slice(1)
        .map(({ value }) => shorten(value, 20))
        .join(" ");
    if (is(head, "null")) return "nothing";
    if (isQuery(nodes)) return this.subquery(selectOf(nodes, select.named), depth);
    if (nodes.some((node) => is(node, "and", "or", "is", ...Object.keys(COMPARISONS))))
      return `whether ${this.all(select, nodes, depth)}`;
    const key = nodes.at(-1);
    if (is(nodes.at(-2), "->>", "->") && key?.kind === "string")
      return `${plainName(key.value)} in ${of(splitAt(nodes, "->>", "->")[0]?.nodes ?? [])}`;
    const joined = splitAt(nodes, "||").filter((part) => part.nodes[0]?.kind !== "string");
    if (nodes.some((node) => is(node, "||"))) return listOf(joined.map((part) => of(part.nodes)));
    const sum =
      this.arithmetic(select, nodes, ["+", "-"], depth) ?? this.arithmetic(select, nodes, ["*", "/", "%"], depth);
    if (sum) return sum;
    if (is(head, "-")) return `minus ${of(nodes.slice(1))}`;
    if (head?.kind === "group" && head.value === "case") return this.choice(select, head.items, depth);
    const cut = truncationOf(nodes);
    return cut ? `${cut.grain} of ${of(cut.of)}` : this.call(select, nodes, depth);
  }

  private arithmetic(select: Select, nodes: Expression, signs: readonly string[], depth: number): string | null {
    const parts = splitWhere(nodes, (node, at) => is(node, ...signs) && at > 0 && nodes[at - 1]?.kind !== "operator");
    if (parts.length < 2) return null;
    // A factor of 1.0 only keeps a division from truncating.
    const isIdle = ({ after, nodes: [only, more] }: Part) =>
      !more && /^1\.0+$/.test(only?.value ?? "") && (after || parts[1]?.after) === "*";
    const texts = parts
      .filter((part) => !isIdle(part))
      .map(({ after, nodes: part }, at) => {
        const text = this.value(select, part, depth);
        const isNested =
          part.length === 1 && splitAt(bare(part), "+", "-", ...(after === "/" ? ["*", "/"] : [])).length > 1;
        return `${at > 0 ? `${SIGNS[after]} ` : ""}${isNested ? `(${text})` : text}`;
      });
    return texts.join(" ");
  }

  /** Which rows a window function looks at, and within what. */
  private window(select: Select, nodes: Expression, depth: number): { reach: string; within: string } {
    const partition = splitAt(nodes, "partition", "order", "rows", "range").find(({ after }) => after === "partition");
    const keys = splitAt(partition?.nodes.slice(1) ?? [], ",").map((part) => part.nodes);
    const within = partition ? ` within each ${listOf(keys.map((key) => this.value(select, key, depth)))}` : "";
    const has = (...words: string[]) => nodes.some((node) => is(node, ...words));
    if (has("preceding", "following") && !has("unbounded")) return { reach: `, over nearby rows${within}`, within };
    return { reach: has("order") ? `, running${within}` : within || " over all rows", within };
  }

  private call(select: Select, nodes: Expression, depth: number): string {
    const call = callOf(nodes);
    if (!call) return "a calculation";
    const of = (part: Expression = []) => this.value(select, part, depth);
    const { name, inside, args, trailing } = call;
    const after = (word: string) =>
      trailing.some((node) => is(node, word))
        ? (inParentheses(trailing[trailing.findIndex((node) => is(node, word)) + 1]) ?? [])
        : null;
    const [filter, window, sorted] = [after("filter"), after("over"), after("group")];
    const where = filter ? ` where ${this.all(select, filter.slice(1), depth)}` : "";
    const { reach, within } = window ? this.window(select, window, depth) : { reach: "", within: "" };
    const isDistinct = is(inside[0], "distinct");
    const first = (args[0] ?? []).slice(isDistinct ? 1 : 0);
    const operand = () => of(first).replace(/^[^(].* (?:plus|minus|times|divided by) .*/s, "($&)");
    if (name === "count") {
      const isAll = is(first[0], "*") || first[0]?.kind === "number";
      return `count of ${isAll ? this.rows(select, depth) : `${isDistinct ? "distinct " : ""}${of(first)}`}${where}${reach}`;
    }
    if (name.startsWith("percentile_") || name.startsWith("quantile")) {
      const fraction = Number((sorted ? first : args[1])?.[0]?.value);
      const what = of(sorted ? splitAt(sorted.slice(2), "asc", "desc")[0]?.nodes : first);
      const percent = Math.round((sorted?.some((node) => is(node, "desc")) ? 1 - fraction : fraction) * 1e4) / 100;
      return `${percent === 50 ? "median" : `percentile ${percent}`} of ${what}${where}`;
    }
    if (Object.hasOwn(AGGREGATES, name))
      return `${AGGREGATES[name]} of ${isDistinct ? "distinct " : ""}${sorted ? of(sorted.slice(2)) : operand()}${where}${reach}`;
    if (Object.hasOwn(WINDOWS, name)) return `the ${WINDOWS[name]} row's ${of(first)}${within}`;
    if (/^(?:row_number|rank|dense_rank)$/.test(name)) return `rank${within}`;
    if (TRANSPARENT.includes(name)) return of(first);
    if (name === "abs") return `size of ${operand()}`;
    const part = name === "strftime" ? PARTS[first[0]?.value ?? ""] : undefined;
    if (part) return `${part} of ${of(args[1])}`;
    if (name === "extract") {
      const [unit, from] = [inside[0]?.value ?? "", of(inside.slice(2))];
      return `${unit === "epoch" ? "seconds in" : `${plainName(unit)} of`} ${from.includes(" minus ") ? `(${from})` : from}`;
    }
    const fields = args
      .filter((arg) => arg.length > 0 && arg[0]?.kind !== "string" && arg[0]?.kind !== "number")
      .map(of);
    return fields.length > 0 ? `a calculation on ${listOf(fields)}` : "a calculation";
  }

  private choice(select: Select, items: Expression, depth: number): string {
    const [subject, ...parts] = splitAt(items, "when", "then", "else");
    const of = (part: Expression = []) => this.value(select, part, depth);
    const cases = parts.flatMap(({ after, nodes }, at) => {
      if (after === "else") return `otherwise ${of(nodes)}`;
      if (after !== "when") return [];
      const condition = subject?.nodes.length ? `${of(subject.nodes)} is ${of(nodes)}` : this.all(select, nodes, depth);
      return `${of(parts[at + 1]?.nodes)} if ${condition}`;
    });
    return `(${(cases.length > 5 ? [...cases.slice(0, 4), "and so on"] : cases).join(", ")})`;
  }

  private subquery(select: Select, depth: number): string {
    const where = select.where.length > 0 ? ` where ${this.all(select, select.where, depth)}` : "";
    const table = select.sources[0]?.table;
    const [item] = select.items;
    const isConstant = !item || is(item.expression[0], "*") || item.expression[0]?.kind === "number";
    const what = isConstant ? this.rows(select, depth) : this.value(select, item.expression, depth);
    return `(${what}${table && !what.includes(plainName(table)) ? ` in ${plainName(table)}` : ""}${where})`;
  }

  /** A column that its author did not name is called by what it is. */
  label({ select, expression }: Located): string {
    const text = this.value(select, expression)
      .replace(/^count of joined rows$/, "number of rows")
      .replace(
        /^count of (?:rows of |distinct )?(.+?)(?: ID)?$/,
        (_, things: string) => `number of ${pluralize(things)}`,
      )
      .replace(/^sum of (?:total$)?/, "total ")
      .replace(/^(average|lowest|highest|median) of/, "$1");
    return capitalised(text.length > LONGEST_LABEL ? "value" : text.trim());
  }

  /** All the conditions of a clause. */
  all(select: Select, nodes: Expression, depth = 0): string {
    return listOf(clauseOf(select, nodes, this.today).map((condition) => this.condition(select, condition, depth + 1)));
  }

  condition(select: Select, condition: Condition, depth = 0): string {
    if (depth > MOST_DEPTH) return "a further condition holds";
    if (condition.kind === "other") return this.otherCondition(select, condition.subject, depth + 1);
    const subject = this.value(select, condition.subject, depth + 1);
    if (condition.kind === "link") {
      const other = this.value(select, condition.other, depth + 1);
      return `${subject} matches${other === subject ? "" : ` ${other}`}`;
    }
    if (condition.kind === "period")
      return `${subject} is ${new Writer()
        .span(condition.from, condition.to)
        .replace(/^since/, "on or after")
        .replace(/^up to/, "on or before")}`;
    const values = condition.values.map((value) =>
      typeof value === "string" ? `“${shorten(value, 80)}”` : String(value),
    );
    const more = values.length - MOST_VALUES;
    const shown = listOf(more > 1 ? [...values.slice(0, MOST_VALUES), `${more} others`] : values, "or");
    const verb = TESTS[condition.test][Number(condition.negated)];
    return condition.test === "true"
      ? `it ${verb} “${subject.replace(/^is /, "")}”`
      : `${subject} ${verb} ${shown}`.trim();
  }

  private otherCondition(select: Select, nodes: Expression, depth: number): string {
    const either = splitAt(nodes, "or");
    const sideOf = (part: Part) =>
      clauseOf(select, part.nodes, this.today).length > 1
        ? `(${this.all(select, part.nodes, depth)})`
        : this.all(select, part.nodes, depth);
    if (either.length > 1) return `(${either.map(sideOf).join(" or ")})`;
    const isNegated = is(nodes[0], "not");
    if (is(nodes[isNegated ? 1 : 0], "exists"))
      return `there are ${isNegated ? "no " : ""}${this.value(select, nodes.slice(-1), depth).replace(/^\((.*)\)$/, "$1")}`;
    if (isNegated) return `it is not so that ${this.all(select, nodes.slice(1), depth)}`;
    const [left, right, extra] = splitAt(nodes, ...Object.keys(COMPARISONS));
    if (!left || !right || extra || partsOf(nodes).length > 1) return "a further condition holds";
    const isNot = is(left.nodes.at(-1), "not");
    const subject = this.value(select, left.nodes.slice(0, isNot ? -1 : undefined), depth);
    const verb = (subject.endsWith(" date") && IN_TIME[right.after]) || (COMPARISONS[right.after] ?? "");
    return `${subject} ${isNot ? verb.replace(/^is/, "is not").replace("matches", "does not match") : verb} ${this.value(select, right.nodes, depth)}`;
  }
}

/** Whether an expression takes the rows of a group together. */
export function hasAggregate(nodes: Expression): boolean {
  return nodes.some((node, at) => {
    if (node.kind !== "group") return false;
    if (isQuery(node.items)) return false;
    const name = nodes[at - 1]?.kind === "word" ? (nodes[at - 1]?.value ?? "") : "";
    const isAggregate = name === "count" || name.startsWith("percentile_") || Object.hasOwn(AGGREGATES, name);
    return (isAggregate && !is(nodes[at + 1], "over")) || hasAggregate(node.items);
  });
}
