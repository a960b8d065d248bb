import type { Dimension } from "../../semantic/model/model.ts";
import type { Axis, FilterClause } from "../grammar/clause.ts";
import { fieldPhrases, rootsOf } from "../lexicon/field-phrases.ts";
import { counts, measuresIn, thingOf } from "../lexicon/things.ts";
import { combinations, dimensionsFor, filtersFor, type Scope, scopeOf } from "./choose-fields.ts";
import { isMoreBetter, metricsFor } from "./choose-metrics.ts";
import { ownDate } from "./dates.ts";
import { aggregatesOf, describesOwner, isBorrowed, isStatusOfAnother, reachOf, variesWithin } from "./reach.ts";
import {
  doubtful,
  impossible,
  isObjection,
  type Metric,
  metricOf,
  NOTHING,
  type Objection,
  type Request,
  type Setting,
  type ValueFilter,
} from "./request.ts";
import { hasOpenNegation, partOf, type Sketch } from "./sketch.ts";

type Outcome = Request | Objection;

/** Adds what one kind of clause says, in every way that it can be taken. */
type Step = (request: Request, sketch: Sketch, scope: Scope) => Outcome[];

/** How many are shown where a question gives no number. */
const USUAL_COUNT = 10;

const TOO_MANY = doubtful("Those words fit too many fields. Name the fields in full.");

/** Every request that a sketch may stand for. `earlier` is the request that it follows up, if it does. */
export function requestsOf(sketch: Sketch, setting: Setting, earlier: Request | null): Outcome[] {
  const { one, all } = sketch;
  const baselines = all("baseline").map(({ baseline }) => baseline);
  const start: Request = {
    ...NOTHING,
    period: one("period")?.period ?? null,
    baseline: baselines.find(({ kind }) => kind !== "unsaid") ?? baselines[0] ?? null,
    share: one("share") !== undefined,
    shown: (all("shown").find(({ shown }) => shown !== "chart") ?? one("shown"))?.shown ?? null,
    order: one("order")?.order ?? null,
  };
  const completed = (metrics: readonly Metric[]) => {
    const scope = scopeOf(setting, metrics.length > 0 ? { metrics } : (earlier ?? NOTHING), earlier);
    return STEPS.reduce<Outcome[]>(
      (outcomes, step) =>
        outcomes.flatMap((outcome) => (isObjection(outcome) ? [outcome] : step(outcome, sketch, scope))),
      [{ ...start, metrics }],
    );
  };
  const choices = combinations(one("metrics")?.metrics.map((mention) => metricsFor(mention, setting.model)) ?? []);
  if (!choices) return [TOO_MANY];
  return choices.flatMap((choice) => {
    const objection = choice.find(isObjection);
    if (!objection) return completed(choice.filter((metric): metric is Metric => !isObjection(metric)));
    const instead = objection.instead
      .flatMap(({ metrics }) => completed(metrics))
      .flatMap((each) => (isObjection(each) ? each.instead : [each]));
    return [{ ...objection, instead }];
  });
}

function grouped(request: Request, axis: Axis, scope: Scope): Request[] {
  switch (axis.kind) {
    case "dimension":
      return dimensionsFor(axis.dimension, scope).map((group) => ({
        ...request,
        groups: [...new Set([...request.groups, group])],
      }));
    case "cycle":
      return [{ ...request, cycle: axis.cycle }];
    case "time": {
      const grain = axis.grain === "any" ? (request.grain ?? "any") : axis.grain;
      const fiscal = axis.grain === "any" ? request.fiscal : axis.fiscal === true;
      return (axis.dates ?? [request.date]).map((date) => ({ ...request, grain, fiscal, date }));
    }
  }
}

const withRanking: Step = (request, { one, all }, scope) => {
  const [ranked, asked] = [one("ranked"), all("direction").at(-1)?.direction];
  if (!ranked) return [request];
  const requests = ranked.axis ? grouped(request, ranked.axis, scope) : [request];
  if (!asked) return requests;
  const count = ranked.count === "one" ? null : ranked.count === "some" ? USUAL_COUNT : ranked.count;
  return requests.map((each) => {
    const towards = (direction: "highest" | "lowest"): Request => ({
      ...each,
      ranking: { of: each.groups[0] ?? "time", direction, count },
    });
    if (asked === "highest" || asked === "lowest") return towards(asked);
    const metrics = each.metrics.length > 0 ? each.metrics : scope.measures.map(metricOf);
    if (metrics.every(isMoreBetter)) return towards(asked === "best" ? "highest" : "lowest");
    return doubtful(`I cannot tell whether "${asked}" means the highest or the lowest here.`, [
      towards("highest"),
      towards("lowest"),
    ]);
  });
};

const withGroups: Step = (request, { all }, scope) => {
  const axes = all("group").map(({ axis }) => axis);
  if (!combinations(axes.map((axis) => grouped(request, axis, scope)))) return [TOO_MANY];
  return axes.reduce((requests, axis) => requests.flatMap((each) => grouped(each, axis, scope)), [request]);
};

const withDate: Step = (request, { one }) => {
  const dates = one("date")?.dates;
  if (!dates) return [request];
  return dates.map((date) =>
    request.date && request.date !== date ? doubtful("I can follow only one date at a time.") : { ...request, date },
  );
};

const withFilters: Step = (request, sketch, scope) => {
  const [clauses, part] = [sketch.all("filter"), partOf(sketch)];
  const choices = clauses.map((clause) => filtersFor(clause, scope).map((filter) => ({ clause, filter })));
  const missed = clauses.find((_, at) => choices[at]?.length === 0);
  if (missed)
    return [
      impossible(
        `No one field holds ${missed.values.map(({ text }) => `"${text}"`).join(" and ")} in the way that this asks.`,
      ),
    ];

  const ways = combinations(choices);
  if (!ways) return [TOO_MANY];
  return ways.map((chosen) => {
    const filters = chosen.filter(({ clause }) => clause !== part).map(({ filter }) => filter);
    const contested = chosen.flatMap(({ clause, filter }) => (clause.link === "versus" ? filter.dimension : []));
    const groups = [...new Set([...request.groups, ...contested])];
    const filtered = {
      ...request,
      groups,
      filters,
      part: chosen.find(({ clause }) => clause === part)?.filter ?? null,
    };
    if (new Set(chosen.map(({ filter }) => filter.dimension)).size < chosen.length)
      return impossible("That filters one field twice.");
    if (part === "unclear") return doubtful("I cannot tell which is the part and which is the whole.", [filtered]);
    if (hasOpenNegation(sketch)) return doubtful("I cannot tell how much of that is to be left out.", [filtered]);
    const loose = chosen.find(({ clause, filter }) => isLoose(clause, filter, scope));
    const exclusive = chosen.find(({ clause, filter }) => isExclusive(clause, filter, sketch, scope));
    if (exclusive)
      return doubtful(
        `Each of those can have more than one ${exclusive.filter.dimension.name}, so I cannot tell which to leave out.`,
      );
    return loose
      ? doubtful(
          `That would go by ${loose.filter.dimension.name} being ${loose.filter.values.join(" or ")}, which may not be what you mean.`,
          [filtered],
        )
      : filtered;
  });
};

/** "Open orders" are not orders with an open complaint, nor "products in Germany" those that Germans bought. */
function isLoose(
  { named, owners, link }: FilterClause,
  { dimension }: ValueFilter,
  { model, measures }: Scope,
): boolean {
  if (reachOf(model, measures, dimension) === "events" && named?.fit !== "named") return true;
  const counted = link === "bare" ? measures.filter((measure) => measure === thingOf(model, measure.table).count) : [];
  const things = owners ?? counted.map(({ table }) => table);
  if (things.length > 0 && named?.fit !== "named" && isStatusOfAnother(model, things, dimension)) return true;
  return !owners && !named?.text.includes(" ") && isBorrowed(model, measures, dimension);
}

/** Orders for books only are not orders with a book, and buyers without web orders are not buyers with other orders. */
function isExclusive(
  { only, negated }: FilterClause,
  { dimension }: ValueFilter,
  { one }: Sketch,
  { model, measures }: Scope,
): boolean {
  const hasSeveral = reachOf(model, measures, dimension) === "several" || variesWithin(model, measures, dimension);
  return hasSeveral && (negated || (only && one("metrics") !== undefined));
}

const withVerb: Step = (request, { one }, { model, measures }) => {
  const verb = one("verb");
  if (!verb || measures.every((measure) => rootsOf(measure).includes(verb.event))) return [request];
  const isOwn = (date: Dimension) => measures.every(({ table }) => table === date.table);
  const own = ownDate(model, measures);
  const dates = (fieldPhrases(model).events.get(verb.event) ?? []).filter(
    (date) => isOwn(date) || (date === own?.date && !own.isStanding),
  );
  // With no period, "how many orders shipped" would count those that did not.
  const isTimed = (request.period !== null && request.period.kind !== "all") || request.grain !== null;
  if (dates.length > 0 && isTimed && !request.date) return dates.map((date) => ({ ...request, date }));
  const implying = measuresIn(model)
    .filter((measure) => rootsOf(measure).includes(verb.event))
    .map((measure) => ({ ...request, metrics: [metricOf(measure)] }));
  const names = measures.map(({ name }) => name).join(" or ");
  return [impossible(`Nothing in the definition of ${names} accounts for "${verb.text}".`, implying)];
};

/** The grouping is offered under its own name, since it may yet be what was meant. */
const withOwners: Step = (request, { one, all }, scope) => {
  const [objection] = [one("ranked")?.axis, ...all("group").map(({ axis }) => axis)].flatMap((axis) => {
    if (axis?.kind !== "dimension" || !axis.dimension.owners) return [];
    const { owners, text } = axis.dimension;
    const other = dimensionsFor(axis.dimension, scope).find(
      (field) => request.groups.includes(field) && !describesOwner(scope.model, owners, field, text),
    );
    if (!other) return [];
    const [owner, holder] = [owners[0] ?? other.table, other.table].map(
      (table) => thingOf(scope.model, table).nouns[0],
    );
    return impossible(`I know no ${text} of the ${owner} itself. ${other.name} is that of its ${holder}.`, [request]);
  });
  return [objection ?? request];
};

const withMoment: Step = (request, { one }, { measures }) => {
  const flow = aggregatesOf(measures).find(({ balance }) => balance?.takes !== "closing");
  if (!one("moment") || !flow) return [request];
  return [impossible(`${flow.name} is not a closing balance, so it has no value at one moment.`, [request])];
};

const withDoubts: Step = (request, sketch, { follows }) => [doubtAbout(request, sketch, follows) ?? request];

const STEPS: readonly Step[] = [
  withRanking,
  withGroups,
  withDate,
  withFilters,
  withVerb,
  withOwners,
  withMoment,
  withDoubts,
];

/** Where the words ask for another kind of answer than this request would give. */
function doubtAbout(request: Request, { one }: Sketch, follows: boolean): Objection | null {
  const unclear = one("unclear");
  if (unclear) return doubtful(unclear.message, [request]);
  if (follows) return null;

  const { metrics, groups, grain, cycle, baseline, period, filters, share } = request;
  const isListed = period?.kind === "each" || filters.some(({ values, negated }) => !negated && values.length > 1);
  const isSpread =
    metrics.length > 1 || groups.length > 0 || (grain ?? cycle ?? baseline) !== null || isListed || share;
  if (one("spread") && !isSpread) {
    return impossible("That would be a single number. Say what to break it down by.", [{ ...request, grain: "any" }]);
  }

  const [mention] = one("metrics")?.metrics ?? [];
  const [first] = metrics;
  const countsUnasked = mention?.as === null && first?.per === null && counts(first.measure);
  const mayWantRows = one("list") ? !one("ranked") : mention?.isListable && !isSpread && !period;
  return countsUnasked && mayWantRows
    ? doubtful(`I can count ${mention.measure.text}, but not list them.`, [request])
    : null;
}
