import { inSentence } from "../../../../charts/labels.ts";
import type { Semantics } from "../../../agent/context.ts";
import { Exact, formatNumber } from "../../../core/format-value.ts";
import { accept, type Outcome, refuse } from "../../../core/refusal.ts";
import type { ValueFormat } from "../../../core/result-set.ts";
import { capitalised } from "../../../core/text.ts";
import { readQuestion } from "../../../reader/read-question.ts";
import type { Reading } from "../../../reader/reading.ts";
import { planQuery } from "../../../semantic/plan-query.ts";
import { filtersApartFrom } from "../../../semantic/spec/resolve-names.ts";
import { readPlainly } from "../../question/read-in-thread.ts";
import { titleOf } from "../../saved/save-answer.ts";
import type { Watch } from "../schedule.ts";
import { ADJECTIVES, conditionInWords, isRelative, readCondition, SECONDS_IN, type Written } from "./read-condition.ts";

/** Reads an alert's condition against the defined metrics, with no model. */
export async function readWatch(
  text: string,
  semantics: Semantics | null,
): Promise<Outcome<{ watch: Watch; reading: Reading }>> {
  const written = readCondition(text);
  if (!written.ok) return written;
  if (!semantics)
    return refuse(
      "NO_SEMANTIC_MODEL",
      "An alert watches a defined metric, and this source has none. “footnote init” drafts them.",
    );
  const { metric, grain, test, amount } = written.value;
  // By itself, "signups" may ask for a list, and a churn rate lacks its period.
  const { read: overTime, context } = await readPlainly(`${metric} by ${grain}`, semantics);
  const alone = readQuestion(metric, context);
  const named = alone.ok ? alone : overTime;
  if (!named.ok) return refuse("METRIC_UNREAD", `An alert watches one defined metric. ${named.message}`);
  const { figures, groups, time, period, ranking, shift, part } = named.value;
  if (figures.length !== 1 || groups.length + part.length > 0 || (alone.ok && time) || period || ranking || shift)
    return refuse(
      "METRIC_UNCLEAR",
      "An alert watches one figure, with no breakdown or period of its own. A filter is fine.",
    );

  if (!overTime.ok) return refuse("METRIC_UNREAD", overTime.message);
  const { date, spec: read } = overTime.value;
  const filters = filtersApartFrom(date, read);
  const spec = { ...read, filters };
  const plan = planQuery(semantics.model, spec, semantics.context);
  if (!plan.ok) return plan;
  const [, figure, third] = plan.value.columns;
  if (named.value.currency)
    return refuse(
      "METRIC_UNCLEAR",
      `Amounts in different currencies are never added. Say which ${named.value.currency} to watch.`,
    );
  if (!date || figure?.type !== "number" || third)
    return refuse("METRIC_UNCLEAR", "An alert watches one number that has a date to go by, and that is not one.");

  const label = titleOf({ ...spec, projections: spec.projections?.slice(1) }, semantics.model);
  const watch = { spec, date, grain, test, amount, label, format: figure.format };
  const mismatch = isRelative(watch) || test === "unusual" ? null : unitMismatch(written.value, figure.format);
  return mismatch ? refuse("UNIT_MISMATCH", `${label} ${mismatch}`) : accept({ watch, reading: overTime.value });
}

function unitMismatch({ unit }: Written, format: ValueFormat | null): string | null {
  const isPercent = format?.style === "percent";
  if (isPercent) return unit === "%" ? null : "is a percentage, so give its limit as one, such as 5%.";
  if (unit === "%") return "is not a percentage. For a change, say “drops more than 20%” or “rises more than 20%”.";
  if (format?.style === "duration")
    return unit in SECONDS_IN ? null : "is a length of time, so give its limit with a unit, such as 5 minutes.";
  const isShownSo =
    formatNumber(new Exact(1), format).includes(unit) ||
    (format?.style === "currency" && !format.currency && !(unit in SECONDS_IN));
  return isShownSo ? null : `is not measured in ${unit}. Give the limit as a plain number.`;
}

/** `Daily refunds above 50`. */
export function watchTitle(watch: Watch): string {
  return `${capitalised(ADJECTIVES[watch.grain])} ${inSentence(watch.label)}${watch.label.includes(",") ? "," : ""} ${conditionInWords(watch)}`;
}
