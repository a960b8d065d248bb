import { listOf } from "../../core/text.ts";
import { formulaOf, isMadeOfTotals, typeOf } from "../../semantic/model/formula.ts";
import type { Measure, SemanticModel } from "../../semantic/model/model.ts";
import type { MetricMention } from "../grammar/clause.ts";
import { rootsOf } from "../lexicon/field-phrases.ts";
import { counts, measuresIn, thingOf } from "../lexicon/things.ts";
import { isPlural, root, singular } from "../text/inflect.ts";
import { keysOf, keysOfName, SMALL_WORDS, wordSet } from "../text/words.ts";
import { aggregatesOf, belongsTo } from "./reach.ts";
import { doubtful, impossible, type Metric, metricOf, NOTHING, type Objection, type Request } from "./request.ts";

const isTotal = (measure: Measure) => typeOf(measure) === "number" && isMadeOfTotals(formulaOf(measure));

const askingFor = (measure: Measure): Request => ({ ...NOTHING, metrics: [metricOf(measure)] });

const MONEY_NOUNS = wordSet(
  "payment refund return charge fee expense deposit donation purchase sale invoice transaction",
);

type Qualifier = NonNullable<MetricMention["as"]>;

/** Whether a measure is what the words around it say that it is, and what it is not otherwise. */
const QUALIFIERS: Record<
  Qualifier,
  { readonly fits: (measure: Measure, said: string) => boolean; readonly what: string }
> = {
  count: {
    // A plain sum counts things too, as Units does. "How many sales" never asks for their value.
    fits: (measure, said) => {
      const keys = keysOf(said);
      const isThings = keys.some(isPlural) && root(keys.at(-1) ?? "") !== root("sales");
      return counts(measure) || (isTotal(measure) && measure.format === null && isThings);
    },
    what: "a count",
  },
  amount: { fits: (measure) => !counts(measure), what: "an amount" },
  total: { fits: isTotal, what: "a total" },
  average: {
    fits: (measure) =>
      (measure.kind === "aggregate" && (measure.agg === "avg" || measure.balance?.takes === "average")) ||
      keysOfName(measure.name).includes("average"),
    what: "an average",
  },
};

/** Each measure that the words may mean, or why they cannot mean it. */
export function metricsFor({ measure: mention, as, per }: MetricMention, model: SemanticModel): (Metric | Objection)[] {
  const said = mention.text;
  return mention.fields.flatMap((measure): (Metric | Objection)[] => {
    const plain = [askingFor(measure)];
    // "Average revenue per order" is the total over the count.
    const qualifier = as && !(as === "average" && per) ? QUALIFIERS[as] : null;
    if (qualifier && !qualifier.fits(measure, said)) {
      const message = `${measure.name} is not ${qualifier.what}, and I only report measures as they are defined.`;
      // "Total margin" is the margin overall. "Average revenue" is never the revenue.
      const fitting = kinOf(measure, model).filter((other) => qualifier.fits(other, other.name));
      return [impossible(message, as === "total" ? plain : fitting.map(askingFor))];
    }
    if (as === "total" && counts(measure) && MONEY_NOUNS.has(singular(keysOf(said).at(-1) ?? ""))) {
      const amounts = thingOf(model, measure.table).fields.flatMap((field) =>
        field.kind === "aggregate" && field.agg === "sum" && !field.hidden ? [askingFor(field)] : [],
      );
      if (amounts.length > 0)
        return [doubtful(`"Total ${said}" could be their number or their amount.`, [...plain, ...amounts])];
    }
    if (!per) return [{ measure, per: null, said }];
    return per.fields
      .filter(counts)
      .map((count) => ratioObjection(model, measure, count) ?? { measure, per: count, said });
  });
}

/** The measures that are made from this one, or that share a word with it, as Units Sold does with sales. */
function kinOf(measure: Measure, model: SemanticModel): Measure[] {
  const roots = rootsOf(measure).filter((each) => !SMALL_WORDS.has(each));
  return measuresIn(model)
    .filter((other) => other !== measure)
    .filter(
      (other) =>
        (other.kind === "derived" && other.uses.includes(measure) && keysOfName(other.name).includes("average")) ||
        (other.kind === "aggregate" && keysOfName(other.name).some((key) => roots.includes(root(key)))),
    );
}

/** A ratio is a true average only where each row above the line belongs to one of the things below it. */
export function ratioObjection(model: SemanticModel, measure: Measure, count: Measure): Objection | null {
  if (measure === count || !isTotal(measure) || !counts(count))
    return impossible(`${measure.name} cannot be averaged over ${count.name}.`);
  const parts = aggregatesOf([measure, count]);
  const isWithin = parts.every(({ table }) => belongsTo(model, table, count.table));
  const isSameRows = new Set(parts.map(({ where, balance }) => JSON.stringify([where?.text, balance]))).size === 1;
  const isAboveDistinct = parts.slice(0, -1).some(({ agg }) => agg === "count_distinct");
  if (isWithin && isSameRows && !isAboveDistinct) return null;
  const both = [{ ...NOTHING, metrics: [measure, count].map(metricOf) }];
  return doubtful(
    `${listOf([measure.name, count.name])} do not cover the same rows, so I will not divide one by the other.`,
    both,
  );
}

const WANTED = wordSet(
  "revenue sales money profit margin income turnover orders units rating net gross total average sold",
);

/** Whether more is plainly better, so that "best" means the highest. */
export function isMoreBetter({ said }: Metric): boolean {
  return keysOf(said).every((key) => WANTED.has(key));
}
