import { distinctBy } from "../core/group-by.ts";
import { capitalised } from "../core/text.ts";
import { shownName } from "../semantic/model/dbt-rules.ts";
import { formulaOf, isAdditive, typeOf } from "../semantic/model/formula.ts";
import type { Dimension, Field, Measure, SemanticModel } from "../semantic/model/model.ts";
import { stepsFrom, timeOf } from "../semantic/model/routes.ts";
import { attempt } from "./attempt.ts";
import { counts, dimensionsIn, measuresIn, thingOf } from "./lexicon/things.ts";
import { reachOf } from "./meaning/reach.ts";
import type { Setting } from "./meaning/request.ts";
import { WHOLE_ONLY } from "./meaning/weigh.ts";
import { type ReaderContext, settingOf } from "./read-question.ts";
import { readWhy } from "./read-why.ts";
import { isPlural, plural } from "./text/inflect.ts";
import { inSentence } from "./text/words.ts";

export interface SuggestionContext extends ReaderContext {
  /** Whether the data runs up to today, so that "last month" has some. */
  readonly recent?: boolean | undefined;
  /** The name of the measure to build on, if the model has it. */
  readonly favour?: string | undefined;
}

/** The words that a template may use. One that is null has no fitting field. */
interface Words {
  readonly measure: string;
  /** The measure, where it counts things. */
  readonly things: string | null;
  /** The measure, where its parts add up. */
  readonly whole: string | null;
  /** A dimension with few values, and a value of such a dimension. */
  readonly category: string | null;
  readonly value: string | null;
  /** A dimension with many, in the plural. */
  readonly members: string | null;
  readonly recently: (period: string) => string;
}

const TEMPLATES: readonly ((words: Words) => string | null)[] = [
  ({ measure, category, recently }) => category && `${measure} by ${category}${recently("last month")}`,
  ({ measure, recently }) => `${measure} by month${recently("in the last 12 months")}`,
  ({ measure, members, recently }) => members && `top 10 ${members} by ${measure}${recently("last quarter")}`,
  ({ measure, things, category }) => category && `which ${category} has the ${things ? "most" : "highest"} ${measure}?`,
  ({ measure, recently }) =>
    recently("now") ? `${measure} last month vs the month before` : `${measure} year over year`,
  ({ whole, category, recently }) => whole && category && `share of ${whole} by ${category}${recently("last quarter")}`,
  ({ things, recently }) => things && `how many ${things} ${recently("now") ? "were there last week" : "are there"}?`,
  ({ measure, value, recently }) => value && `${measure} for ${value} by quarter${recently("in the last 2 years")}`,
];

const FEW_VALUES = 30;
const MOST_CATEGORIES = 3;
const MOST_MEASURES = 8;
const ROUNDS = 6;
const OPENERS = 3;

/** Up to `most` questions of different kinds about the model's main measures. Each has been read, and none is repeated. */
export function suggestQuestions(context: SuggestionContext, most: number): string[] {
  const setting = settingOf(context);
  const { model } = setting;
  const isUnmasked = (field: Field) => !model.masks.some((mask) => mask.field === field);
  const dimensions = dimensionsIn(model).filter((each) => each.type === "string" && isUnmasked(each));
  const measures = measuresIn(model)
    .filter(isUnmasked)
    .filter((measure) => typeOf(measure) === "number")
    .map((measure) => ({ measure, rank: interestOf(measure, model) }))
    .sort((a, b) => b.rank - a.rank)
    .map(({ measure }) => measure);
  const favoured = measures.find(({ name }) => name === context.favour);
  const leading = favoured ? [favoured] : spread(measures, setting);

  // A trend tells something of any data. A breakdown opens where there is a last month to show, or one was asked for.
  const [breakdown, trend, ...others] = TEMPLATES;
  const templates = context.recent || favoured ? TEMPLATES : [trend, breakdown, ...others];
  const found = new Map(favoured ? [] : savedQuestions(setting, most));
  for (let turn = 0; turn < TEMPLATES.length * ROUNDS && found.size < most; turn++) {
    const round = Math.floor(turn / TEMPLATES.length);
    // The opening questions are about the first measure, and then every other one, until each template has had a turn.
    const isMain = round === 0 && (turn < OPENERS || turn % 2 === 0);
    const measure = leading[(isMain ? 0 : Math.floor(turn / 2) + round) % leading.length];
    if (!measure) break;
    const reached = dimensions.filter((dimension) => reachOf(model, [measure], dimension) === "one");
    const words = wordsFor(measure, reached, turn, context);
    const question = templates[turn % templates.length]?.(words);
    const read = question ? attempt(question, setting, WHOLE_ONLY) : null;
    if (question && read?.ok) found.set(JSON.stringify(read.value.spec), capitalised(question));
  }
  const questions = [...found.values()];
  const why = context.recent && leading[0] ? whyQuestion(leading[0], setting) : null;
  return (why ? questions.toSpliced(1, 0, why) : questions).slice(0, most);
}

/** A dbt project's saved queries, each in the fullest wording that can be read, by its spec. */
function savedQuestions(setting: Setting, most: number): (readonly [string, string])[] {
  const readable = (question: string) => {
    const read = attempt(question, setting, WHOLE_ONLY);
    return read.ok ? [[JSON.stringify(read.value.spec), capitalised(question)] as const] : [];
  };
  return (setting.model.dbt?.questions ?? [])
    .slice(0, 2 * most)
    .flatMap((wordings) => wordings.flatMap(readable).slice(0, 1));
}

function whyQuestion({ name }: Measure, setting: Setting): string | null {
  const question = `Why did ${inSentence(name)} change last month?`;
  return readWhy(question, setting, WHOLE_ONLY)?.ok ? question : null;
}

/** Sums of money about dated events, in a table that joins to many others, come first. */
export function interestOf(measure: Measure, model: SemanticModel): number {
  const joins = stepsFrom(model, measure.table).filter(({ toMany }) => !toMany).length;
  const isMoney = measure.format?.style === "currency" && measure.kind === "aggregate" && measure.agg === "sum";
  return (
    8 * Number(timeOf(model, measure.table) !== null) +
    4 * Number(isMoney) +
    2 * Number(isAdditive(formulaOf(measure))) +
    Math.min(joins, 2)
  );
}

/** The best of each table before the second best of any. */
function spread(measures: readonly Measure[], { model }: Setting): Measure[] {
  const isJoined = ({ table }: Measure) => stepsFrom(model, table).some(({ toMany }) => !toMany);
  const firsts = distinctBy(measures, ({ table }) => table).filter(isJoined);
  return [...new Set([...firsts.slice(0, MOST_MEASURES / 2), ...measures])].slice(0, MOST_MEASURES);
}

function wordsFor(
  measure: Measure,
  reached: readonly Dimension[],
  turn: number,
  { model, values, recent }: SuggestionContext,
): Words {
  // Where the values were not read, that the model samples them says that they are few.
  const size = ({ name, values: isSampled }: Dimension) =>
    values.get(name)?.length ?? (isSampled && values.size === 0 ? FEW_VALUES : Infinity);
  // A model's author gives the dimensions that matter a table of their own, a short name or a synonym.
  const prominence = (each: Dimension) =>
    Number(thingOf(model, each.table).label === each) +
    2 * Number(!each.name.includes(" ")) +
    Number(each.synonyms.length > 0);
  const pick = (all: readonly Dimension[]) => all[Math.floor(turn / 2) % all.length];
  const category = pick(
    reached
      .filter((each) => size(each) > 2 && size(each) <= FEW_VALUES)
      .sort((a, b) => prominence(b) - prominence(a))
      .filter((each, at) => at === 0 || (at < MOST_CATEGORIES && prominence(each) > 1)),
  );
  const members = pick(
    reached.filter(
      (each) => size(each) > FEW_VALUES && each.table !== measure.table && thingOf(model, each.table).label === each,
    ),
  );
  const noun = (dimension: Dimension) =>
    inSentence(
      thingOf(model, dimension.table).label === dimension
        ? shownName(dimension).replace(/ (?:Name|Title)$/, "")
        : shownName(dimension),
    );
  // A table of categories may have members that nothing has used yet.
  const sampled = reached.find(
    (each) => size(each) > 1 && size(each) <= FEW_VALUES && thingOf(model, each.table).label !== each,
  );
  const name = inSentence(shownName(measure));
  return {
    measure: name,
    things: counts(measure) && isPlural(name) ? name : null,
    whole: isAdditive(formulaOf(measure)) ? name : null,
    category: category ? noun(category) : null,
    value: (sampled && values.get(sampled.name)?.[0]) ?? null,
    members: members ? plural(noun(members)) : null,
    recently: (period) => (recent && timeOf(model, measure.table) ? ` ${period}` : ""),
  };
}
