import { NO_RIGHTS } from "../../access/rights.ts";
import { MODEL_DIALECT } from "../../engines/dialects.ts";
import { instantOf } from "../../semantic/spec/periods.ts";
import { planQuery } from "../../semantic/plan-query.ts";
import type { QuerySpec } from "../../semantic/spec/query-spec.ts";
import type { Clause } from "../grammar/clause.ts";
import { followUp, stanceOf } from "./follow-up.ts";
import { readSpec } from "./read-spec.ts";
import { doubtful, isObjection, type Objection, type Request, type Setting, type Settled } from "./request.ts";
import { requestsOf } from "./requests-of.ts";
import { settle } from "./settle.ts";
import { objectionTo, type Sketch, sketchOf } from "./sketch.ts";
import { writeSpec } from "./write-spec.ts";

export interface Thread {
  readonly previous: QuerySpec | null;
  readonly inThread: boolean;
}

export interface Meaning {
  /** As it was asked, before any default. */
  readonly request: Request;
  readonly settled: Settled;
  readonly spec: QuerySpec;
  readonly follows: boolean;
}

export const LEANS_ON_THE_UNKNOWN =
  "That builds on the last answer, which I cannot take up. Ask it as a whole question.";

/** The different meanings of all the parses, and the objections to the rest. */
export function weigh(
  parses: readonly (readonly Clause[])[],
  setting: Setting,
  thread: Thread,
): { meanings: Meaning[]; objections: Objection[] } {
  const earlier = thread.previous && readSpec(thread.previous, setting);
  const outcomes = parses.map(sketchOf).flatMap((sketch) => {
    const objection = objectionTo(sketch);
    if (objection) return [objection];
    const stance = thread.inThread || thread.previous ? stanceOf(sketch) : "alone";
    const alone =
      stance === "follows"
        ? []
        : requestsOf(sketch, setting, null).map((request) => meaningOf(request, false, setting));
    return stance === "alone" ? alone : [...following(sketch, earlier, setting), ...alone];
  });
  const meanings = outcomes.filter((outcome): outcome is Meaning => !isObjection(outcome));
  const keyOf = ({ spec, settled }: Meaning) => JSON.stringify([spec, settled.part?.values]);
  return {
    meanings: [...new Map(meanings.map((meaning) => [keyOf(meaning), meaning])).values()],
    objections: outcomes.filter(isObjection),
  };
}

function following(sketch: Sketch, earlier: Request | null, setting: Setting): (Meaning | Objection)[] {
  if (!earlier) return [doubtful(LEANS_ON_THE_UNKNOWN)];
  const outcomes = requestsOf(sketch, setting, earlier)
    .flatMap((said) => (isObjection(said) ? [said] : followUp(earlier, said, sketch, setting)))
    .map((request) => meaningOf(request, true, setting));
  // "Now revenue by month" must not lose a filter unseen just because revenue cannot take it.
  const isMarked = sketch.one("follows") && sketch.one("metrics");
  return outcomes.map((outcome) =>
    isMarked && isObjection(outcome) && outcome.instead.length > 0 && outcomes.length === 1
      ? { ...outcome, objection: "doubtful" }
      : outcome,
  );
}

function meaningOf(request: Request | Objection, follows: boolean, setting: Setting): Meaning | Objection {
  if (isObjection(request)) return request;
  const settled = settle(request, setting);
  return isObjection(settled) ? settled : { request, settled, spec: writeSpec(settled, setting.model), follows };
}

/** The names of the result's columns, or the planner's reason to refuse the spec. Policies are left to the real plan. */
export function columnsOf(spec: QuerySpec, { model, calendar }: Setting): string[] | Objection {
  const { timeZone, weekStart, fiscalYear } = calendar;
  const now = new Date(instantOf(calendar.now, timeZone));
  const planned = planQuery(model, spec, {
    dialect: MODEL_DIALECT,
    rights: { ...NO_RIGHTS, admin: true },
    now,
    timeZone,
    weekStart,
    fiscalYear,
  });
  return planned.ok ? planned.value.columns.map(({ name }) => name) : doubtful(planned.message);
}
