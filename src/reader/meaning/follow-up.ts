import { ofItsKind } from "./choose-fields.ts";
import { ownDate } from "./dates.ts";
import { inYearOf, steppedBack } from "./move-period.ts";
import { reachOf } from "./reach.ts";
import {
  dimensionsOf,
  doubtful,
  impossible,
  isObjection,
  measuresOf,
  type Objection,
  type Request,
  type Setting,
  type ValueFilter,
} from "./request.ts";
import { holdsOnlyOne } from "./settle-time.ts";
import type { Sketch } from "./sketch.ts";

/**
 * How a question stands to the answer before it.
 *
 * - `alone`: it names what it is about, and says nothing of what came before.
 * - `follows`: it is a fragment, which means nothing without that answer.
 * - `either`: it could be both, as "now revenue by region" or a bare "orders?" could.
 */
export function stanceOf({ clauses, one }: Sketch): "alone" | "follows" | "either" {
  const [metrics, ranked] = [one("metrics"), one("ranked")];
  const isSentence = Boolean(one("asks") ?? one("list") ?? one("link"));
  if (one("step") || (ranked ? !ranked.axis : !metrics || metrics.criterion)) return "follows";
  const isBare = !metrics || clauses.every(({ kind }) => kind === "metrics" || kind === "follows");
  if (one("follows")) return isBare && !isSentence ? "follows" : "either";
  const isAsked = isSentence || metrics?.metrics.some(({ as }) => as !== null);
  return isBare && !isAsked ? "either" : "alone";
}

/** The earlier request with a follow-up's changes, in every way that they can be taken. */
export function followUp(before: Request, said: Request, sketch: Sketch, setting: Setting): (Request | Objection)[] {
  if (sketch.one("metrics")?.criterion && !sketch.one("ranked") && !before.ranking)
    return [impossible("The last answer was no ranking. Say what to rank, as in “top 5 … by …”.")];
  const earlier = widened(before, sketch);
  if (isObjection(earlier)) return [earlier];
  const back = sketch.one("step")?.back;
  const period = back ? steppedBack(earlier.period, back, setting.calendar) : said.period;
  if (back && !period) return [doubtful("I cannot tell which period that is. Name it, as in “March 2025”.")];
  // After "revenue in March 2024", "what about April?" may stay in that year.
  const sayings = [
    { ...said, period },
    ...(sketch.one("yearless") ? inYearOf(earlier.period, said, setting.calendar) : []),
  ];
  return sayings.flatMap((each) => changedBy(earlier, each, sketch, setting));
}

function widened(request: Request, { all }: Sketch): Request | Objection {
  return all("widen").reduce<Request | Objection>((sofar, { of }) => {
    if (isObjection(sofar)) return sofar;
    const { filters, ranking } = sofar;
    const isMeant = (field: unknown) => typeof of !== "string" && of.fields.some((each) => each === field);
    const kept = filters.filter(({ dimension }) => of !== "filters" && !isMeant(dimension));
    if (kept.length < filters.length) return { ...sofar, filters: kept };
    if (ranking && (of === "rows" || isMeant(ranking.of))) return { ...sofar, ranking: null };
    return impossible(`The last answer leaves ${typeof of === "string" ? "nothing" : `no ${of.text}`} out.`);
  }, request);
}

function changedBy(earlier: Request, said: Request, sketch: Sketch, setting: Setting): (Request | Objection)[] {
  const adds = sketch.all("follows").some(({ how }) => how === "add");
  const metrics = said.metrics.length === 0 ? earlier.metrics : [...(adds ? earlier.metrics : []), ...said.metrics];
  // A date that came with the last measure does not carry over to another.
  const own = ownDate(setting.model, measuresOf(earlier));
  const wasDefault = own?.date === earlier.date && (said.metrics.length > 0 || !own.isStanding);
  const changed: Request = {
    ...earlier,
    metrics,
    date: said.date ?? (wasDefault ? null : earlier.date),
    period: said.period ?? earlier.period,
    baseline: said.baseline ?? earlier.baseline,
    share: said.share || earlier.share,
    part: said.part,
    shown: said.shown ?? earlier.shown,
    order: said.order ?? (said.ranking || said.grain ? null : earlier.order),
  };
  if (sketch.one("overall") && dimensionsOf(earlier).length > 0) {
    const whole = { ...changed, groups: said.groups, ranking: said.ranking, share: said.share };
    const offers = [said.filters, ...(said.filters.length === 0 ? [earlier.filters] : [])];
    return [
      doubtful(
        "I cannot tell how much of the last answer that keeps.",
        offers.map((filters) => ({ ...whole, filters })),
      ),
    ];
  }
  const isUnchanged = sketch.clauses.every(({ kind }) => ["follows", "asks", "link", "list", "overall"].includes(kind));
  if (isUnchanged) return [impossible("I found no question in that.")];
  if (adds && said.period && earlier.period)
    return [doubtful("I cannot add one period to another. Name the whole span, or take this one alone.", [changed])];
  // After refunds by reason, "and complaints?" is hardly for complaints by the reason of a refund.
  const foreign = dimensionsOf(earlier).find((each) => reachOf(setting.model, measuresOf(said), each) === "events");
  if (foreign) {
    const own = ofItsKind(setting.model, foreign).filter(
      (each) => reachOf(setting.model, measuresOf(said), each) === "one",
    );
    const filters = changed.filters.filter(({ dimension }) => dimension !== foreign);
    const offers = [...own.map((each) => [each]), []].map((groups) => ({
      ...changed,
      groups,
      filters,
      ranking: null,
      share: false,
    }));
    return [doubtful(`${foreign.name} belongs to the last measure, and not to this one.`, offers)];
  }
  return withAxes(changed, said, adds, sketch)
    .flatMap((request) => withFilters(request, said, sketch))
    .map((request) =>
      said.grain && !said.period && !isObjection(request) ? withRoomForTrend(request, setting) : request,
    );
}

function withAxes(request: Request, said: Request, adds: boolean, { one }: Sketch): Request[] {
  const { groups, grain, cycle, ranking } = said;
  if (ranking && !one("ranked")?.axis) {
    const count = one("ranked")?.count === "some" && request.ranking ? request.ranking.count : ranking.count;
    return [{ ...request, ranking: { ...ranking, count, of: request.groups[0] ?? "time" } }];
  }
  if (groups.length === 0 && !grain && !cycle) return [request];
  const added = {
    ...request,
    groups: [...new Set([...request.groups, ...groups])],
    grain: grain ?? request.grain,
    fiscal: (grain ? said : request).fiscal,
    cycle: cycle ?? request.cycle,
  };
  const replaced = {
    ...request,
    groups,
    grain,
    fiscal: said.fiscal,
    cycle,
    ranking,
    share: said.share || (request.share && groups.length > 0),
  };
  if (ranking) return [replaced];
  if (adds) return [added];
  const isTime = groups.length === 0;
  if (request.ranking?.of === "time")
    return isTime ? [{ ...replaced, ranking: request.ranking }, replaced] : [replaced];
  if (request.ranking)
    return isTime ? [added] : [replaced, { ...replaced, ranking: { ...request.ranking, of: groups[0] ?? "time" } }];
  // "Now weekly" changes a trend's grain, and leaves its lines.
  return isTime && request.grain ? [{ ...replaced, groups: request.groups, share: request.share }] : [replaced];
}

function withFilters(request: Request, said: Request, { all, one }: Sketch): (Request | Objection)[] {
  if (said.filters.length === 0) return [request];
  // "France too" and "compare with France" bring a member in beside those that are there.
  const hasAxis = said.groups.length > 0 || said.grain !== null;
  const isBeside = one("spread") !== undefined && !hasAxis && said.filters.every(({ values }) => values.length === 1);
  const adds = isBeside || all("follows").some(({ how }) => how === "add");
  const isSaid = ({ dimension }: ValueFilter) => said.filters.some((filter) => filter.dimension === dimension);
  const kept = request.filters.filter((filter) => !isSaid(filter));
  const filters = said.filters
    .map((filter) =>
      merged(
        request.filters.find(({ dimension }) => dimension === filter.dimension),
        filter,
        adds,
      ),
    )
    .filter(({ values }) => values.length > 0);
  const [brought] = said.filters.filter(({ negated }) => !negated);
  if (adds && brought && !hasAxis && !one("metrics") && !request.filters.some(isSaid) && !all("filter")[0]?.only) {
    const split = { ...request, groups: [brought.dimension], ranking: null };
    return [
      doubtful("The last answer includes that already.", [split, { ...request, filters: [...kept, ...filters] }]),
    ];
  }
  const [only, second] = filters;
  if (request.share && only && !second && !only.negated && request.groups.includes(only.dimension))
    return [{ ...request, part: only }];

  const narrowed = { ...request, filters: [...kept, ...filters] };
  const isNarrowing =
    adds || all("filter").every((clause) => clause.only || clause.negated) || request.filters.some(isSaid);
  // After "revenue in Germany", "what about online?" may be online in Germany, or online anywhere.
  const mayReplace = !isNarrowing && !one("metrics") && kept.some(({ negated }) => !negated);
  return mayReplace
    ? [narrowed, { ...request, filters: [...kept.filter(({ negated }) => negated), ...filters] }]
    : [narrowed];
}

function merged(before: ValueFilter | undefined, now: ValueFilter, adds: boolean): ValueFilter {
  if (!before) return now;
  if (before.negated === now.negated)
    return now.negated || adds ? { ...now, values: [...new Set([...before.values, ...now.values])] } : now;
  if (!now.negated && !adds) return now;
  const named = new Set(now.values.map((value) => String(value).toLowerCase()));
  const left = before.values.filter((value) => !named.has(String(value).toLowerCase()));
  return left.length > 0 || before.negated ? { ...before, values: left } : now;
}

/** After "revenue last month", "now by month" asks for more than that one month. */
function withRoomForTrend(request: Request, { calendar }: Setting): Request {
  return request.grain && holdsOnlyOne(request.period, request.grain, calendar)
    ? { ...request, period: null }
    : request;
}
