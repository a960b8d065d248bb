import { DateTime } from "luxon";
import type { Grain } from "../../core/result-set.ts";
import { countOf } from "../../core/text.ts";
import { Writer } from "../../facts/writer.ts";
import { UNITS } from "../../reader/grammar/clause.ts";
import { fieldOf } from "../../semantic/model/metric-time.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { calendarOf, fiscalLabel, isMidnight, type Period, periodNamed } from "../../semantic/spec/periods.ts";
import type { FilterCondition, QuerySpec } from "../../semantic/spec/query-spec.ts";
import { conditionsOf, filterList } from "../../semantic/spec/resolve-names.ts";
import { PANEL_PHRASES } from "../board/phrases.ts";
import type { RecipeStep, SavedQuery } from "../schedule/schedule.ts";

const WRITTEN_DATE = /\b(?:fy)?(?:19|20)\d\d\b/i;

/** Every condition of a spec, however deep, those of its segments included. */
export function conditionsIn({ filters, segments = [] }: QuerySpec): FilterCondition[] {
  return [filters, ...segments.map((segment) => segment.filters)].flatMap(filterList).flatMap(conditionsOf);
}

export function isDate(model: SemanticModel, name: string): boolean {
  const field = fieldOf(model, name);
  return field?.kind === "dimension" && (field.type === "date" || field.type === "timestamp");
}

/** What a reader must know of a query whose dates will not move. */
export function fixedDateWarnings(
  { spec, sql, recipe }: Pick<SavedQuery, "spec" | "sql" | "recipe">,
  model: SemanticModel | null,
): string[] {
  // Another source's fields are not known here, so its specs are judged by their text.
  const asText = (step: RecipeStep) => (step.source && step.spec ? { sql: JSON.stringify(step.spec.filters) } : step);
  if (recipe) return recipe.flatMap((step) => fixedDateWarnings(asText(step), model)).slice(0, 1);
  const isFixed = spec
    ? conditionsIn(spec).some(
        ({ field, value, value_end: end }) => model && isDate(model, field) && WRITTEN_DATE.test([value, end].join()),
      )
    : WRITTEN_DATE.test(sql ?? "");
  if (!isFixed) return [];
  return [`It ${spec ? "has" : "seems to have"} fixed dates in it, which will not move as time passes.`];
}

/** `Mar 2025`, `3 Mar 2025` or `3 Mar 2025 to 9 Mar 2025`. */
export function periodLabel(period: Period, w = new Writer()): string {
  const { from, to, fiscal } = period;
  const named = fiscalLabel(period);
  if (named) return named;
  const isWhole = (grain: Grain) => !fiscal && from.equals(from.startOf(grain)) && to.equals(from.plus({ [grain]: 1 }));
  const grain = (["year", "quarter", "month"] as const).find(isWhole);
  if (grain) return w.period(from, { style: "period", grain });
  if (isWhole("day")) return `${from.setLocale(w.language).toFormat("ccc")} ${w.period(from)}`;
  const end = isMidnight(to) ? w.period(to.minus({ day: 1 })) : `${w.period(to)} ${to.toFormat("HH:mm")}`;
  return w.from(PANEL_PHRASES).through(w.period(from), end);
}

/** `last_8w` as `last 8 weeks`, and `2025-03` as `Mar 2025`. */
export function periodInWords(name: string): string {
  const fixed = /^\d/.test(name) && periodNamed(name, calendarOf({ now: new Date(0), timeZone: "UTC" }));
  if (fixed) return periodLabel(fixed);
  const [, count, unit = ""] = /^last_(\d+)_?([dwmqy])$/.exec(name) ?? [];
  const grain = UNITS[unit];
  return count && grain ? `last ${countOf(Number(count), grain)}` : name.replaceAll("_", " ");
}

/** The period that starts at a cell of a truncated date. */
export function periodAt(cell: unknown, grain: Grain): Period | null {
  const from = DateTime.fromISO(String(cell).slice(0, 19), { zone: "utc", locale: "en-US" });
  return from.isValid ? { from, to: from.plus({ [grain]: 1 }) } : null;
}
