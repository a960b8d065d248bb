import { listOf } from "../../core/text.ts";
import { addsUpAcrossGroups, formulaOf, typeOf } from "../../semantic/model/formula.ts";
import type { Dimension, Measure } from "../../semantic/model/model.ts";
import { counts, headOf, isUnqualified, measuresIn, thingOf } from "../lexicon/things.ts";
import { phraseKey } from "../text/inflect.ts";
import { keysOfName } from "../text/words.ts";
import { ofItsKind } from "./choose-fields.ts";
import { aggregatesOf, areClosing, isBorrowed, reachOf } from "./reach.ts";
import {
  dimensionsOf,
  doubtful,
  impossible,
  isObjection,
  measuresOf,
  metricOf,
  type Objection,
  type Request,
  type Setting,
  type Settled,
  type ValueFilter,
} from "./request.ts";
import { settleComparison } from "./settle-comparison.ts";
import { settleFiscal } from "./settle-fiscal.ts";
import { holdsOnlyOne, settleBalances, settleDate, settleGrain } from "./settle-time.ts";

type Step = (request: Request, setting: Setting) => Request | Objection;

const MOST_METRICS = 6;
const MOST_AXES = 2;

/** Checks that a request has one true answer, and fills in what it left to a default. */
export function settle(request: Request, setting: Setting): Settled | Objection {
  const outcome = STEPS.reduce<Request | Objection>(
    (sofar, step) => (isObjection(sofar) ? sofar : step(sofar, setting)),
    request,
  );
  if (isObjection(outcome)) return outcome;
  const { grain, baseline } = outcome;
  return { ...outcome, grain: grain === "any" ? null : grain, baseline: baseline?.kind === "shift" ? baseline : null };
}

const MOST_OFFERED = 4;

/** A request that names no measure, with each of those that suit it, with amounts of money first. */
function withOtherMeasures(request: Request, setting: Setting): Request[] {
  const suits = (measure: Measure) =>
    addsUpAcrossGroups(formulaOf(measure)) &&
    dimensionsOf(request).every(
      (dimension) =>
        dimension !== thingOf(setting.model, measure.table).label &&
        !(counts(measure) && phraseKey(keysOfName(measure.name)).endsWith(headOf(dimension))) &&
        reachOf(setting.model, [measure], dimension) === "one",
    );
  const suiting = measuresIn(setting.model).filter(suits);
  const money = suiting.filter(({ format }) => format?.style === "currency");
  const others = suiting.filter((measure) => !money.includes(measure));
  const [takings, level] = [false, true].map((isLevel) => money.find((measure) => areClosing([measure]) === isLevel));
  return [...new Set([takings ?? [], level ?? [], others, money].flat())]
    .slice(0, MOST_OFFERED)
    .map((measure) => ({ ...request, metrics: [metricOf(measure)] }));
}

const hasMetrics: Step = (request, setting) => {
  const { metrics } = request;
  if (metrics.length === 0) {
    const isAnything = dimensionsOf(request).length > 0 || request.period !== null || request.grain !== null;
    const offers = isAnything ? withOtherMeasures(request, setting) : [];
    return impossible(
      offers.length === 0
        ? "I found nothing to measure in that."
        : `${request.ranking ? "By which" : "Which"} measure?`,
      offers,
    );
  }
  const isRepeated = new Set(metrics.map(({ measure, per }) => `${measure.name}/${per?.name}`)).size < metrics.length;
  if (isRepeated) return doubtful("Those are names for the same measure.");
  return metrics.length > MOST_METRICS ? doubtful(`I can show up to ${MOST_METRICS} measures at once.`) : request;
};

const isReachable: Step = (request, setting) => {
  const { model } = setting;
  const [objection] = dimensionsOf(request).flatMap((dimension) =>
    request.metrics.flatMap(({ measure, per }) => {
      const reach = reachOf(model, per ? [measure, per] : [measure], dimension);
      if (reach === "one") return [];
      if (reach === "none") return impossible(`The model does not tie ${measure.name} to ${dimension.name}.`);
      const isNegated = request.filters.some((filter) => filter.negated && filter.dimension === dimension);
      const isSound = reach !== "split" && !isNegated && !per && !request.share;
      return isSound
        ? []
        : doubtful(`${(per ?? measure).name} cannot be divided up by ${dimension.name}: one row can have several.`);
    }),
  );
  return objection ?? request;
};

/** A field called just Country does not say whose it is, so an answer by it would pass for the measured thing's own. */
const isNotBorrowed: Step = (request, setting) => {
  const [{ model }, measures] = [setting, measuresOf(request)];
  const borrowed = dimensionsOf(request).find((each) => isUnqualified(each) && isBorrowed(model, measures, each));
  if (!borrowed) return request;
  const rivals = ofItsKind(model, borrowed).filter((rival) => reachOf(model, measures, rival) === "one");
  return doubtful(
    `${borrowed.name} does not describe ${listOf(measures.map(({ name }) => name))} directly.`,
    rivals.map((rival) => replacing(request, borrowed, rival)),
  );
};

function replacing(request: Request, old: Dimension, dimension: Dimension): Request {
  const { groups, filters, ranking } = request;
  return {
    ...request,
    groups: groups.map((group) => (group === old ? dimension : group)),
    filters: filters.map((filter) => (filter.dimension === old ? { ...filter, dimension } : filter)),
    ranking: ranking?.of === old ? { ...ranking, of: dimension } : ranking,
  };
}

/** "Revenue in Germany and France" shows both, and a share of one member is shown among the others. */
const withMembers: Step = (request) => {
  const { groups, filters, part, share } = request;
  if (part) return { ...request, groups: [...new Set([...groups, part.dimension])] };
  const [listed, second] = filters.filter(({ values, negated }) => !negated && values.length > 1);
  return listed && !second && groups.length === 0 && !share && !request.ranking
    ? { ...request, groups: [listed.dimension] }
    : request;
};

/** "Is West the top region?" has been read as the top region among West alone. */
const hasRivals: Step = (request, { calendar }) => {
  const { ranking, filters, period, grain } = request;
  if (!ranking) return request;
  const isPinned = (filter: ValueFilter) =>
    filter.dimension === ranking.of && !filter.negated && filter.values.length === 1;
  const isOnePeriod = ranking.of === "time" && grain !== null && holdsOnlyOne(period, grain, calendar);
  if (!isOnePeriod && !filters.some(isPinned)) return request;
  const open = {
    ...request,
    filters: filters.filter((filter) => !isPinned(filter)),
    period: isOnePeriod ? null : period,
  };
  return doubtful("That leaves only one to rank.", [open, { ...request, ranking: null }]);
};

/** Combinations that one query, one chart and a few sentences cannot do justice to. */
const LIMITS: readonly (readonly [exceeded: (request: Request, axes: number) => boolean, message: string])[] = [
  [(_, axes) => axes > MOST_AXES, `I can break a figure down in up to ${MOST_AXES} ways at once.`],
  [({ metrics }, axes) => metrics.length > 1 && axes > 1, "I can break several measures down in only one way at once."],
  [({ metrics, ranking }) => metrics.length > 1 && ranking !== null, "I can rank by only one measure."],
  [
    (request) => aggregatesOf(measuresOf(request)).some(({ currency }) => currency && currency === request.ranking?.of),
    "Amounts in different currencies cannot be ranked.",
  ],
  [
    ({ ranking, groups }, axes) => ranking !== null && (axes === 0 || groups.length > (ranking.of === "time" ? 0 : 1)),
    "I cannot tell what to rank.",
  ],
  [
    ({ ranking }, axes) => axes > 1 && ranking !== null && (ranking.direction === "lowest" || ranking.count === null),
    "I cannot rank within each period.",
  ],
  [
    ({ ranking, baseline }) => ranking?.of === "time" && baseline !== null,
    "I cannot rank periods and compare them at once.",
  ],
  [
    ({ cycle, baseline, grain }) => cycle !== null && (baseline ?? grain) !== null,
    "I can follow only one kind of period at a time.",
  ],
  [
    ({ baseline }, axes) => baseline !== null && axes > 1,
    "I can compare a trend or a breakdown with an earlier period, but not both.",
  ],
  [
    ({ metrics, baseline, ranking }, axes) =>
      metrics.some(({ per }) => per) && (baseline !== null || (ranking !== null && axes > 1)),
    "I can only do that for a measure that the model defines.",
  ],
  [
    (request, axes) =>
      measuresOf(request).some((measure) => typeOf(measure) !== "number") && (axes > 0 || request.baseline !== null),
    "I can only break down or compare numbers.",
  ],
  [({ share, groups }) => share && groups.length !== 1, "A share needs one thing to break the whole down by."],
  [
    ({ share, baseline, metrics, cycle }) => share && (baseline !== null || cycle !== null || metrics.length > 1),
    "I can give the shares of one measure in one period.",
  ],
  [
    ({ share, metrics }) =>
      share && metrics.some(({ measure, per }) => per !== null || !addsUpAcrossGroups(formulaOf(measure))),
    "Only a sum or a count of rows has shares that add up.",
  ],
];

const isWithinLimits: Step = (request) => {
  const axes = request.groups.length + Number(request.grain !== null || request.cycle !== null);
  const broken = LIMITS.find(([exceeded]) => exceeded(request, axes));
  return broken ? doubtful(broken[1]) : request;
};

/** "Over time" needs its grain before a comparison, and a pair of periods needs one after it. */
const STEPS: readonly Step[] = [
  hasMetrics,
  isReachable,
  isNotBorrowed,
  settleBalances,
  settleDate,
  settleFiscal,
  settleGrain,
  settleComparison,
  settleGrain,
  withMembers,
  hasRivals,
  isWithinLimits,
];
