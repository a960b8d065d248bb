import { accept, type Outcome, refuse } from "../../../core/refusal.ts";
import { ownDate } from "../../../reader/meaning/dates.ts";
import { phraseRequest } from "../../../reader/meaning/phrase-request.ts";
import { readSpec } from "../../../reader/meaning/read-spec.ts";
import { measuresOf } from "../../../reader/meaning/request.ts";
import { grainOfPeriod } from "../../../reader/meaning/settle-time.ts";
import { settingOf } from "../../../reader/read-question.ts";
import type { RunWithSource } from "../../../runs/context.ts";
import { threadOf } from "../../question/read-in-thread.ts";
import { ADJECTIVES, readCondition } from "./read-condition.ts";

const POINTS_BACK =
  /^((?:daily|weekly|monthly) )?(?:(?:this|that|the) (?:number|figure|metric)|it|they|this|that|these|those)(?: ever)?(?= )/i;

/** Puts the last answer's figure in place of "it" in "it drops below 100", by that answer's period unless one is said. */
export async function withFigureNamed(condition: string, run: RunWithSource): Promise<Outcome<string>> {
  const [pronoun, often = ""] = POINTS_BACK.exec(condition) ?? [];
  if (!pronoun || !run.semantics) return accept(condition);
  const { model, context } = run.semantics;
  const history = await run.history();
  const setting = settingOf({ ...context, model, values: new Map() });
  const { previous } = threadOf(history, model);
  // A proposal may be posted to the thread, and would quote a private answer's filters there.
  const last = previous && !history.latest?.isPrivate ? readSpec(previous, setting) : null;
  if (!last)
    return refuse(
      "METRIC_UNREAD",
      "I cannot tell which figure that is. Name it, as in “alert me when daily revenue drops below 100”.",
    );

  const date = last.date === ownDate(model, measuresOf(last))?.date ? null : last.date;
  const figure = phraseRequest({ ...last, date, period: null, grain: null, baseline: null }, { isUndated: true });
  const named = often + figure + condition.slice(pronoun.length);
  const grain = last.grain ?? (last.period?.kind === "in" ? grainOfPeriod(last.period.name, setting.calendar) : null);
  const adjective = Object.entries(ADJECTIVES).find(([each]) => each === grain)?.[1];
  return accept(adjective && !readCondition(named).ok ? `${adjective} ${named}` : named);
}
