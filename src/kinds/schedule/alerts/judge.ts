import type { Decimal } from "decimal.js";
import type { Found } from "../../../agent/as-evidence.ts";
import { type AgentContext, semanticsOf } from "../../../agent/context.ts";
import { Exact } from "../../../core/format-value.ts";
import { accept, type Outcome, refuse } from "../../../core/refusal.ts";
import { FORECAST_PHRASES } from "../../../facts/forecast-phrases.ts";
import { Writer } from "../../../facts/writer.ts";
import { calendarOf, type Period, startOf } from "../../../semantic/spec/periods.ts";
import { cellOf, changeClause } from "../../board/change.ts";
import { PANEL_PHRASES } from "../../board/phrases.ts";
import { periodAt, periodLabel } from "../../saved/spec-dates.ts";
import type { Condition, Watch } from "../schedule.ts";
import { ALERT_PHRASES } from "./phrases.ts";
import { isRelative } from "./read-condition.ts";
import { type Limits, readLast, readUsual } from "./unusual.ts";

/** How many periods are read and charted. They are whole, and end where the present one begins. */
const HISTORY = { day: 28, week: 12, month: 12 };

/** Each is given the figure, or for a relative test its change as a fraction. */
const HOLDS: Record<Condition["test"], (value: Decimal, amount: string, limits: Limits) => boolean> = {
  above: (value, amount) => value.gt(amount),
  "at-least": (value, amount) => value.gte(amount),
  below: (value, amount) => value.lt(amount),
  "at-most": (value, amount) => value.lte(amount),
  rises: (change, amount) => change.gt(amount),
  drops: (change, amount) => change.neg().gt(amount),
  changes: (change, amount) => change.abs().gt(amount),
  unusual: (value, _, { low, high }) => value.lt(low ?? value) || value.gt(high ?? value),
};

const NO_LIMITS: Limits = { low: null, high: null };

/** Where a period's figure would set the alert off, given the figure before it. */
function thresholdsOf({ test, amount }: Condition, before: Decimal | null): Limits {
  if (!isRelative({ test })) return { low: null, high: amount };
  const reach = before?.abs().times(amount);
  if (!before || !reach) return NO_LIMITS;
  return {
    low: test === "rises" ? null : before.minus(reach).toFixed(),
    high: test === "drops" ? null : before.plus(reach).toFixed(),
  };
}

/** What one period came to. */
export interface Verdict {
  /** Its first day, as in `2025-06-02`. */
  readonly id: string;
  /** The same of the period before. */
  readonly previous: string;
  readonly period: Period;
  /** Null where the data to judge by is missing. */
  readonly holds: boolean | null;
  /** What the figure was, or what is missing. */
  readonly sentence: string;
  /** Sets the figure against that of another period. Null where either is not among those read. */
  against(id: string): { readonly isBeyondLimit: boolean; readonly clause: string; readonly standing: string } | null;
}

export interface Judgement extends Found {
  readonly latest: Verdict;
  /** The periods before the latest, oldest first, as far back as was read. */
  readonly earlier: readonly Verdict[];
  /** One for each row of the result. */
  readonly limits: readonly Limits[];
}

/** Judges the recent periods that are over. One with no rows has no figure, which is not a figure of zero. */
export async function judge(watch: Watch, run: AgentContext): Promise<Outcome<Judgement>> {
  const { grain, label } = watch;
  const fresh = await readLast(HISTORY[grain], watch, run);
  if (!fresh.ok) return refuse(fresh.code, `The alert could not be checked. ${fresh.message}`);

  const usual = watch.test === "unusual" ? await readUsual(watch, HISTORY[grain], run) : null;
  if (usual && !usual.ok) return refuse(usual.code, `The alert could not be checked. ${usual.message}`);

  const { result } = fresh.value;
  const w = new Writer(run.language);
  const [axis = "", figure = ""] = result.columns;
  const { now, weekStart } = calendarOf(semanticsOf(run).context);
  const back = (count: number) => {
    const from = startOf(now, grain, weekStart).minus({ [grain]: count });
    const row = result.rows.find((each) => periodAt(cellOf(result, each, axis).cell, grain)?.from.equals(from));
    const period = { from, to: from.plus({ [grain]: 1 }) };
    const { amount, format } = cellOf(result, row, figure);
    // A figure that was rounded could seem to be on the other side of the limit.
    const text = amount ? w.figure(amount, format, true) : "";
    return { row, amount, format, text, id: from.toFormat("yyyy-MM-dd"), period, when: periodLabel(period, w) };
  };
  const figures = Array.from({ length: HISTORY[grain] }, (_, index) => back(index + 1));

  const limitsAt = (count: number) =>
    usual ? (usual.value.get(back(count).id) ?? NO_LIMITS) : thresholdsOf(watch, back(count + 1).amount);

  function verdictAt(count: number): Verdict {
    const [{ id, period, amount, format, text, when }, before] = [back(count), back(count + 1)];
    const against = (otherId: string) => {
      const other = figures.find((each) => each.id === otherId);
      if (!amount || !other?.amount) return null;
      // From zero, any move is infinitely large, and so beyond every limit in its direction.
      const change = amount.minus(other.amount).div(other.amount.abs());
      const clause = changeClause(w, amount, other.amount, format, w.say.placed(other.text, w.say.for(other.when)));
      return {
        isBeyondLimit: !amount.eq(other.amount) && HOLDS[watch.test](change, watch.amount, NO_LIMITS),
        clause,
        standing: w.from(ALERT_PHRASES).standing(clause),
      };
    };
    const facts = { id, previous: before.id, period, against };
    const limits = limitsAt(count);
    const isNothingUsual = usual && limits.low !== null && !HOLDS.unusual(new Exact(0), watch.amount, limits);
    if (!amount)
      return {
        ...facts,
        holds: isNothingUsual ? false : null,
        sentence: w.paragraph(w.say.named(label, `${w.from(PANEL_PHRASES).nothing} ${w.say.for(when)}`)),
      };

    const step = against(before.id);
    const is = w.say.named(w.say.subject(label, [w.say.for(when)]), text);
    if (usual) {
      const say = w.from(FORECAST_PHRASES);
      if (!limits.low || !limits.high) return { ...facts, holds: null, sentence: w.paragraph(is, say.tooShort) };
      const [low = "", high = ""] = w.figures([new Exact(limits.low), new Exact(limits.high)], format, true);
      return {
        ...facts,
        holds: HOLDS.unusual(amount, watch.amount, limits),
        sentence: w.paragraph(is, say.usual(low, high)),
      };
    }
    const unknown = w.paragraph(is, count < HISTORY[grain] && w.say.missing(before.when));
    const holds = isRelative(watch) ? (step?.isBeyondLimit ?? null) : HOLDS[watch.test](amount, watch.amount, limits);
    return { ...facts, holds, sentence: step ? w.paragraph(is + step.clause) : unknown };
  }
  // The oldest period that was read has none before it to have changed from.
  const reach = HISTORY[grain] - (isRelative(watch) ? 1 : 0);
  const earlier = Array.from({ length: reach - 1 }, (_, index) => verdictAt(reach - index));
  const limits = result.rows.map((row) => limitsAt(figures.findIndex((figure) => figure.row === row) + 1));
  return accept({ ...fresh.value, latest: verdictAt(1), earlier, limits });
}
