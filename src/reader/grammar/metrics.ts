import { fieldPhrases } from "../lexicon/field-phrases.ts";
import { counts } from "../lexicon/things.ts";
import { isPlural, root } from "../text/inflect.ts";
import { keysOf } from "../text/words.ts";
import type { Clause, MetricMention } from "./clause.ts";
import {
  after,
  before,
  either,
  interpret,
  list,
  map,
  meanings,
  optional,
  type Parser,
  say,
  sequence,
  term,
  word,
} from "./combinators.ts";
import { VERSUS } from "./comparisons.ts";
import { adjectives } from "./filters.ts";
import { grainAdjective } from "./groups.ts";
import { dimensionIn, measureIn, thing } from "./mentions.ts";

const qualifier = meanings<MetricMention["as"]>({
  "": null,
  "[total] (number|count) of|how many [total]": "count",
  "how much [total]|amount of": "amount",
  "total|sum of|total of|overall": "total",
  "average|mean|average (number|count) of": "average",
});

const measured = term((each) => {
  const found = measureIn(each);
  return found && { found, isListable: dimensionIn(each) !== null };
});

/** What follows "per", where it is something that the model counts. */
const divisor = term((found) => {
  const counted = measureIn(found);
  const groups = dimensionIn(found)?.fields ?? [];
  if (!counted?.fields.some(counts)) return null;
  return { counted, isGroup: groups.length > 0, isCategory: groups.some(({ values }) => values) };
});

interface Described {
  readonly metric: MetricMention;
  readonly extras: readonly Clause[];
}

const described = interpret(
  sequence(
    after("[the|our|all|all our|all the]", optional(say("current|latest"))),
    qualifier,
    optional(grainAdjective),
    adjectives,
    measured,
    optional(meanings({ "count|counts": "count", "total|totals": "total" })),
    optional(after("of [all] [the|our]", thing)),
    optional(after("per", divisor)),
  ),
  ([moment, first, grain, filters, { found, isListable }, last, owners, per]): Described[] => {
    const as = first ?? last;
    // "Category" is what to group by. Only "categories" and "category count" are counts.
    const isOneThing = isListable && as !== "count" && !keysOf(found.text).some(isPlural) && found.fields.every(counts);
    const isOwn = !owners || found.fields.every(({ table }) => owners.includes(table));
    if ((first && last) || isOneThing || !isOwn) return [];
    // "Tracks per genre" asks for each genre. "Orders per customer" may ask for each, or for one ratio.
    if (per?.isCategory && as !== "average") return [];
    const isSum = found.fields.some((field) => field.kind === "aggregate" && field.agg === "sum");
    const mayBeEach = per?.isGroup && as === "average" && isSum && (per.isCategory || found.fit !== "named");
    const message = `That could be one average over every ${per?.counted.text}, or an average for each.`;
    const extras: Clause[] = [
      ...(moment ? [{ kind: "moment" } as const] : []),
      ...(grain ?? []),
      ...filters,
      ...(mayBeEach ? [{ kind: "unclear", message } as const] : []),
    ];
    return [{ metric: { measure: found, as, per: per?.counted ?? null, isListable }, extras }];
  },
);

function metricsAs(criterion: boolean): Parser<Clause[]> {
  return interpret(list(described, `,|[,] and|${VERSUS}`), (all): Clause[][] => {
    // In "revenue and online orders" the value belongs to one measure, which a single query cannot say.
    if (all.slice(1).some(({ extras }) => extras.length > 0)) return [];
    return [[...(all[0]?.extras ?? []), { kind: "metrics", metrics: all.map(({ metric }) => metric), criterion }]];
  });
}

export const criterion = metricsAs(true);
const subject = metricsAs(false);

/** The model gives a verb as a synonym, `to sell`. */
export const verbFor = (as: "amount" | "count", ranks: boolean): Parser<Clause[]> =>
  interpret(
    word((key) => key),
    (text, { model }): Clause[][] => {
      const fields = fieldPhrases(model).verbs.get(root(text));
      const metric = fields && { measure: { text, fields, fit: "named" } as const, as, per: null, isListable: false };
      return metric ? [[{ kind: "link" }, { kind: "metrics", metrics: [metric], criterion: ranks }]] : [];
    },
  );

const byVerb = either(
  after("how much (did|do|have) we", verbFor("amount", false)),
  after("how many (did|do|have) we", verbFor("count", false)),
);

const SHARE = "share|shares|percentage|percent|%|proportion|fraction";
const withShare = (clauses: Clause[]): Clause[] => [{ kind: "share" }, ...clauses];

export const metricRule: Parser<Clause[]> = either<Clause[]>(
  subject,
  byVerb,
  map(after(`[what|the|a] (${SHARE}) of|how much of`, subject), withShare),
  map(before(subject, "share|shares|mix"), withShare),
  map(say(`as [a] (${SHARE}) [of [the] total]`, "as percentages", "(in|with) (percent|percentages|shares)"), () =>
    withShare([]),
  ),
);
