import type { ResultSet } from "../../core/result-set.ts";
import { headingOf } from "../../semantic/change/explain-change.ts";
import { planChange } from "../../semantic/change/plan-change.ts";
import { partsOf, sentencesOf, waterfallOf } from "../../semantic/change/sentences.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import type { PlanContext } from "../../semantic/plan-query.ts";
import type { WhyReading } from "../read-why.ts";
import type { Finding } from "../write-finding.ts";

/** The finding for a result of `explain_change`, which first corrects a question that assumed the wrong direction. */
export function changeFinding(
  { why }: WhyReading,
  result: ResultSet,
  model: SemanticModel,
  context: PlanContext,
): Finding {
  const heading = headingOf(planChange(model, why.input, context));
  const [headline = "", ...rest] = sentencesOf(result, heading, "claims");
  const { before, after } = partsOf(result).whole;
  const isOpposite = why.premise === (after.gt(before) ? "fell" : "rose") && !after.eq(before);
  return {
    chart: waterfallOf(result, heading),
    claims: [isOpposite ? `It went the other way. ${headline}` : headline, ...rest],
    assumptions: [],
  };
}
