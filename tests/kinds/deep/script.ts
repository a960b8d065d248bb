import type { Reply, RequestView } from "../../support/model-server/index.ts";
import { BAR, claim, present, read, report, REVENUE_SQL } from "../../support/shop.ts";

export const QUESTION = "deep: look into each of our countries";

export const RANK = { id: "s1", goal: "Rank the countries by revenue", criterion: "Lists the countries." };
export const EACH = {
  id: "s2",
  goal: "Find who buys in the country",
  criterion: "Names its leading customer.",
  forEach: { step: "s1", column: "country", differs: "What to follow up depends on the country's customers." },
};

export const plan = (...steps: object[]) => [{ name: "write_plan", input: { steps } }];
export const judge = (met: boolean, reason = "It gives what was asked.") => [
  { name: "judge_step", input: { met, reason } },
];

export const customersIn = (country: string) => `select c.name as customer, sum(o.total) as revenue
from orders o join customers c on c.id = o.customer_id where c.country = '${country}' group by c.name order by revenue desc`;

export const LEADER = "{customer[highest revenue]} led with {highest(revenue)}.";

export interface Asked extends RequestView {
  readonly stage: "plan" | "step" | "verify" | "report";
  readonly step?: string;
  readonly item?: string;
  /** The name of the stage's first result. */
  readonly result?: string;
  readonly isRetry: boolean;
}

/** Tells from a request's own words which part of a deep run it is. */
export function asked(request: RequestView): Asked {
  const found = (pattern: RegExp) => pattern.exec(request.firstUserText)?.[1];
  return {
    ...request,
    stage: /# How to (?:do a )?(plan|step|verify|report)/.exec(request.system)?.[1],
    step: found(/only this step, (\S+):/),
    item: found(/^Item \(.*?\): (.*)$/m),
    result: found(/next result will be (\S+)\. /),
    isRetry: request.firstUserText.includes("The verifier rejected"),
  };
}

const USUAL: Record<Asked["stage"], (request: Asked) => Reply> = {
  plan: () => plan(RANK, EACH),
  step: ({ item, result, turn }) =>
    turn === 0
      ? [read(item ? customersIn(item) : REVENUE_SQL)]
      : [report(claim(item ? LEADER : "USA led with 523.06.", result))],
  verify: () => judge(true),
  report({ firstUserText }) {
    const [ranking, ...others] = [...firstUserText.matchAll(/^(s\S+\.r\d+): \d+ rows?/gm)].map(([, name]) => name);
    const leaders = others.filter((name) => name.includes("-")).map((name) => claim(LEADER, name));
    return [present(ranking, BAR), report(claim("USA led with 523.06.", ranking), ...leaders)];
  },
};

/** Ranks the shop's countries and looks into each. A stage that is given replies instead, unless it returns nothing. */
export function deepScript(stages: Partial<Record<Asked["stage"], (request: Asked) => unknown>> = {}) {
  return async (view: RequestView) => {
    const request = asked(view);
    return (await stages[request.stage]?.(request)) ?? USUAL[request.stage](request);
  };
}
