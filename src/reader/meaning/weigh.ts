import { ALL_RIGHTS } from "../../access/rights.ts";
import { MODEL_DIALECT } from "../../engines/dialects.ts";
import { instantOf } from "../../semantic/spec/periods.ts";
import { type PlanContext, planQuery } from "../../semantic/plan-query.ts";
import type { QuerySpec } from "../../semantic/spec/query-spec.ts";
import type { Clause } from "../grammar/clause.ts";
import { followUp, stanceOf } from "./follow-up.ts";
import { readSpec } from "./read-spec.ts";
import {
  doubtful,
  impossible,
  isObjection,
  NOTHING,
  type Objection,
  type Request,
  type Setting,
  type Settled,
} from "./request.ts";
import { requestsOf } from "./requests-of.ts";
import { settle } from "./settle.ts";
import { NOT_A_QUESTION, objectionTo, type Sketch, sketchOf } from "./sketch.ts";
import { writeSpec } from "./write-spec.ts";

export interface Thread {
  /** The spec of the thread's latest answer, with its names resolved, whoever wrote it. */
  readonly previous: QuerySpec | null;
  /** Whether there is an earlier answer, with or without a spec. */
  readonly inThread: boolean;
  /** What the reader made of the question behind `previous`, beyond its spec. */
  readonly kept?: Pick<Request, "shown" | "order"> | undefined;
  /** That answer told where `previous` had changed. */
  readonly wasWhy?: boolean | undefined;
}

export const ALONE: Thread = { previous: null, inThread: false };

/** After an answer that cannot be built on, where only a whole question is read. */
export const WHOLE_ONLY: Thread = { previous: null, inThread: true };

export interface Meaning {
  /** As it was asked, before any default. */
  readonly request: Request;
  readonly settled: Settled;
  readonly spec: QuerySpec;
  readonly follows: boolean;
  /** It takes a month or a quarter to be the latest that has begun. */
  readonly isYearless: boolean;
}

export const LEANS_ON_THE_UNKNOWN =
  "That builds on the last answer, which I cannot take up. Ask it as a whole question.";

/** The different meanings of all the parses, and the objections to the rest. */
export function weigh(
  parses: readonly (readonly Clause[])[],
  setting: Setting,
  thread: Thread,
): { meanings: Meaning[]; objections: Objection[] } {
  const read = thread.previous && readSpec(thread.previous, setting);
  const earlier = read && { ...read, ...thread.kept };
  const outcomes = parses.map(sketchOf).flatMap((sketch) => {
    const objection = objectionTo(sketch);
    if (objection) return [objection];
    const stance = stanceOf(sketch);
    const alone = () => requestsOf(sketch, setting, null).map((request) => meaningOf(request, sketch, false, setting));
    if (!thread.inThread && !thread.previous) return needsAnAnswer(sketch) ? [impossible(NOT_A_QUESTION)] : alone();
    if (stance === "alone") return alone();
    const followed = following(sketch, earlier, setting);
    if (stance === "follows") return followed;
    // "Top 5 customers" must not be ranked by the last measure merely because it names none itself.
    const leansOn = sketch.one("follows") ? earlier : null;
    const isOpen = !sketch.one("metrics") && !isRankedAgain(earlier, followed) && !(leansOn && ranksItsOwn(followed));
    return [...followed, ...alone().map((each) => (isOpen && isObjection(each) ? whichMeasure(each, leansOn) : each))];
  });
  const meanings = outcomes.filter((outcome): outcome is Meaning => !isObjection(outcome));
  const keyOf = ({ spec, settled }: Meaning) => JSON.stringify([spec, settled.part?.values]);
  return {
    // Of two alike the last is kept, so that a question that stands alone is not said to follow.
    meanings: [...new Map(meanings.map((meaning) => [keyOf(meaning), meaning])).values()],
    objections: outcomes.filter(isObjection),
  };
}

/** Words that lean on the last answer keep its period and its filters, whichever measure is meant. */
function whichMeasure({ message, instead }: Objection, earlier: Request | null): Objection {
  const carried = (offer: Request): Request => ({
    ...offer,
    period: offer.period ?? earlier?.period ?? null,
    filters: offer.filters.length > 0 ? offer.filters : (earlier?.filters ?? []),
  });
  return doubtful(message, instead.map(carried));
}

/** After complaints, "the main reasons" are those of the complaints. */
function ranksItsOwn(followed: readonly (Meaning | Objection)[]): boolean {
  return followed.some((each) => {
    const { ranking, metrics } = isObjection(each) ? NOTHING : each.request;
    return metrics.some(({ measure }) => typeof ranking?.of === "object" && ranking.of.table === measure.table);
  });
}

function needsAnAnswer({ one }: Sketch): boolean {
  return Boolean(one("step") ?? one("widen") ?? (one("metrics")?.criterion && !one("ranked")));
}

/** "Top 10 customers", after the top 5 of them. */
function isRankedAgain(earlier: Request | null, followed: readonly (Meaning | Objection)[]): boolean {
  return followed.some((each) => !isObjection(each) && each.request.ranking?.of === earlier?.ranking?.of);
}

function following(sketch: Sketch, earlier: Request | null, setting: Setting): (Meaning | Objection)[] {
  if (!earlier) return [doubtful(LEANS_ON_THE_UNKNOWN)];
  const outcomes = requestsOf(sketch, setting, earlier)
    .flatMap((said) => (isObjection(said) ? [said] : followUp(earlier, said, sketch, setting)))
    .map((request) => meaningOf(request, sketch, true, setting));
  // "Now revenue by month" must not lose a filter unseen just because revenue cannot take it.
  const isMarked = sketch.one("follows") && sketch.one("metrics");
  return outcomes.map((outcome) =>
    isMarked && isObjection(outcome) && outcome.instead.length > 0 && outcomes.length === 1
      ? { ...outcome, objection: "doubtful" }
      : outcome,
  );
}

function meaningOf(
  request: Request | Objection,
  sketch: Sketch,
  follows: boolean,
  setting: Setting,
): Meaning | Objection {
  if (isObjection(request)) return request;
  const settled = settle(request, setting);
  if (isObjection(settled)) return settled;
  const spec = writeSpec(settled, setting.model);
  return { request, settled, spec, follows, isYearless: sketch.one("yearless") !== undefined };
}

/** The names of the result's columns, or the planner's reason to refuse the spec. */
export function columnsOf(spec: QuerySpec, setting: Setting): string[] | Objection {
  const planned = planQuery(setting.model, spec, trialOf(setting));
  return planned.ok ? planned.value.columns.map(({ name }) => name) : doubtful(planned.message);
}

/** For a plan that is only tried. The asker's own rights apply when it is run. */
export function trialOf({ calendar: { now, timeZone, weekStart, fiscalYear } }: Setting): PlanContext {
  return {
    dialect: MODEL_DIALECT,
    rights: ALL_RIGHTS,
    now: new Date(instantOf(now, timeZone)),
    timeZone,
    weekStart,
    fiscalYear,
  };
}
