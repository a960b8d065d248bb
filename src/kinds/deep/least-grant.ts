import { leastCallOf } from "../../agent/budget.ts";
import { stageTools } from "../../agent/deep/stage-tools.ts";
import type { Charge } from "../../agent/events.ts";
import { prefixFor } from "../../agent/prefix.ts";
import type { AgentContext } from "../../agent/context.ts";
import { DEEP_STAGES } from "../../agent/workflows/deep.ts";
import { estimateInputTokens } from "../../models/prices.ts";

const ASSIGNMENT_TOKENS = 1_500;
/** One call that fills the cache, a few that read it, room to reserve the next, and what is kept to report and verify. */
const CALLS_RESERVED = 4;

/** The least with which a step can do its work, for this source's prompt at this model's prices. */
export function leastGrant(run: AgentContext): Charge {
  const model = run.command.profile?.stages.step ?? run.command.model;
  if (!model) return { usd: 0, tokens: 0 };
  const prefix = prefixFor(DEEP_STAGES.step, run, stageTools("step", run, {}));
  const { usd, tokens } = leastCallOf(estimateInputTokens({ ...prefix, transcript: [] }) + ASSIGNMENT_TOKENS, model);
  // Only one of the two is a limit.
  return model.prices ? { usd: usd * CALLS_RESERVED, tokens: 0 } : { usd: 0, tokens: tokens * CALLS_RESERVED };
}
