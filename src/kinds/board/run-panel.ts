import type { Found } from "../../agent/as-evidence.ts";
import { type AgentContext, semanticsOf } from "../../agent/context.ts";
import type { Claim, Read } from "../../agent/events.ts";
import type { Panel } from "../../agent/job-events.ts";
import { balanceDate } from "../../core/column-traits.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { wallClock } from "../../facts/time-columns.ts";
import { Writer } from "../../facts/writer.ts";
import { shortOf, wallFrom } from "../../semantic/freshness/data-age.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { planQuery } from "../../semantic/plan-query.ts";
import { calendarOf, startOf, type WallTime, wallTimeOf, type Weekday } from "../../semantic/spec/periods.ts";
import type { QuerySpec } from "../../semantic/spec/query-spec.ts";
import { readSaved } from "../saved/read-saved.ts";
import { fixedDateWarnings, periodAt, periodLabel } from "../saved/spec-dates.ts";
import type { SavedQuery } from "../schedule/schedule.ts";
import { cellOf, changeClause, type Comparison } from "./change.ts";
import { panelChart } from "./panel-chart.ts";
import { PANEL_PHRASES } from "./phrases.ts";
import { holdsRowsBack, previousOf, type Scope, scopeOf } from "./previous-period.ts";

const UNEVEN = "No change is given: today is not over, and the earlier figure counts whole days.";
const NOT_ARRIVED = "No change is given, as the period's data may not all have arrived.";

/** A result, with its columns sorted into those that identify a row and those that can be compared. */
interface PanelData extends Found {
  readonly w: Writer;
  readonly title: string;
  readonly spec: QuerySpec;
  readonly model: SemanticModel;
  readonly keys: readonly string[];
  readonly figures: readonly string[];
  readonly now: WallTime;
  readonly weekStart: Weekday;
  readonly hasEveryRow: boolean;
  readonly isOfBalances: boolean;
  /** The data is not known to reach as far as its period has come. */
  readonly isShort: boolean;
}

export function emptyPanel(title: string, why: string): Panel {
  return { title, result: null, claims: [], chart: null, warnings: [why], notes: [] };
}

/** Runs a saved query, and sets its figures against the period before where it has one. It calls no model. */
export async function runPanel(query: SavedQuery, run: AgentContext): Promise<Panel> {
  const fresh = await readSaved(query, run);
  if (!fresh.ok) return emptyPanel(query.title, fresh.message);
  const { read, result } = fresh.value;
  const { semantics } = run;
  const w = new Writer(run.language);
  const notes = [...read.notes, ...fixedDateWarnings(query, semantics?.model ?? null)];
  const panelOf = (title: string, keys: readonly string[]): Panel => ({
    title,
    result: read.name,
    claims: [
      {
        text: result.rows.length > 0 ? title : w.paragraph(w.say.named(title, w.from(PANEL_PHRASES).nothing)),
        evidence: [read.name],
      },
    ],
    order: query.order,
    chart: panelChart(query.chart, result, { caption: title, keys }),
    warnings: read.warnings,
    notes,
  });
  const plan = semantics && query.spec && planQuery(semantics.model, query.spec, semantics.context);
  if (!plan?.ok) return panelOf(query.title, []);

  const { model, context } = semanticsOf(run);
  const { spec, columns, isOfBalances } = plan.value;
  const calendar = calendarOf(context);
  const scope = scopeOf(spec, model, calendar);
  const now = wallTimeOf(run.now(), context.timeZone);
  const soFar = typeof scope === "object" && now < scope.period.to ? ` ${w.say.partial.clock}` : "";
  const when = typeof scope === "object" ? periodLabel(scope.period, w) + soFar : "";
  const title = query.title.includes(when) ? query.title : `${query.title} (${when})`;
  const keys = columns.flatMap(({ name, role }) => (role === "dimension" ? [name] : []));
  // Projections come first among the columns. A share, a rank or a running total has no previous value of its own.
  const figures = columns.flatMap(({ name, role, type }, index) =>
    role === "measure" && type === "number" && !spec.projections?.[index]?.decorators?.length ? [name] : [],
  );
  const hasEveryRow = !holdsRowsBack(spec, model);
  const isShort = typeof scope === "object" && fallsShort(read, scope.period.to, calendar.now);
  const data = {
    ...fresh.value,
    w,
    title,
    spec,
    model,
    keys,
    figures,
    now,
    weekStart: calendar.weekStart,
    hasEveryRow,
    isOfBalances,
    isShort,
  };
  const panel = panelOf(title, keys);
  if (result.rows.length === 0) return panel;
  return { ...panel, ...(await comparison(data, scope, panel, run)) };
}

/** A period that is still running always lacks its last moments, so there only data that is late counts. */
function fallsShort({ freshness = [] }: Read, end: WallTime, now: WallTime): boolean {
  const ages = freshness.filter(({ measured, status }) => measured && (end <= now || status !== "fresh"));
  return ages.some(({ status }) => status === "unknown") || shortOf(end, ages) !== null;
}

async function comparison(
  data: PanelData,
  scope: ReturnType<typeof scopeOf>,
  panel: Panel,
  run: AgentContext,
): Promise<Partial<Panel>> {
  const { spec, result, keys, figures, hasEveryRow } = data;
  const isOverTime = keys.some((key) => /^(?:date|timestamp)$/.test(result.types[result.columns.indexOf(key)] ?? ""));
  if (isOverTime) return { claims: [...panel.claims, ...(scope === "unclear" ? [] : latestChanges(data, scope))] };

  const comparesItself = spec.projections?.some(({ decorators }) => decorators?.[0]?.type === "temporalize");
  const earlier =
    typeof scope === "object" && figures.length > 0 && !comparesItself ? previousOf(spec, scope, data) : null;
  const before = earlier && (await readSaved(earlier, run));
  if (!earlier || !before?.ok) {
    const notes = before && !before.ok ? [`The period before is not shown. ${before.message}`] : [];
    return { notes: [...panel.notes, ...notes], ...(keys.length === 0 && headlines(data, null)) };
  }
  const { label } = earlier;
  const isUneven = earlier.isUneven || data.isShort;
  const previous: Comparison = { result: before.value.read.name, label, keys, figures, hasEveryRow, isUneven };
  const notes = isUneven ? [...panel.notes, data.isShort ? NOT_ARRIVED : UNEVEN] : panel.notes;
  if (keys.length === 0) return { previous, notes, ...headlines(data, { ...before.value, label, isUneven }) };
  const text = data.title + data.w.say.against(label);
  return { previous, notes, claims: [{ text, evidence: [data.read.name, previous.result] }] };
}

/** A sentence for each figure of a result that has one row. */
function headlines(data: PanelData, before: (Found & { label: string; isUneven: boolean }) | null): Partial<Panel> {
  const { result, read, figures, title, w } = data;
  const say = w.from(PANEL_PHRASES);
  const evidence = before ? [read.name, before.read.name] : [read.name];
  const nothing = data.isShort ? say.notArrived : say.nothing;
  const sentences = figures.map((figure) => {
    const now = recorded(data, result, figure);
    const then = before && recorded(data, before.result, figure);
    // No table goes with these sentences, so their figures are given in full.
    const is = now ? [w.figure(now.amount, now.format, true), now.at].filter(Boolean).join(" ") : nothing;
    if (!before) return w.paragraph(is);
    if (!then) return w.paragraph(is, w.say.missing(before.label));
    const was = w.figure(then.amount, then.format, true);
    if (!now || before.isUneven) return w.paragraph(is, say.was(before.label, was));
    const from = w.say.placed(was, then.at ?? w.say.for(before.label));
    return w.paragraph(is + changeClause(w, now.amount, then.amount, now.format, from));
  });
  const [only, second] = sentences;
  if (!only) return {};
  const texts = second
    ? [title, ...sentences.map((text, at) => w.say.named(figures[at] ?? "", text))]
    : [w.say.named(title, only)];
  const saidInFull = figures.length === result.columns.length;
  return { claims: texts.map((text) => ({ text, evidence })), saidInFull };
}

/** Null where there were no rows to measure, which a count reports as zero. */
function recorded({ spec, model, w }: PanelData, result: ResultSet, figure: string) {
  const { amount, ...shown } = cellOf(result, result.rows[0], figure);
  const field = model.fields.get(spec.projections?.[result.columns.indexOf(figure)]?.field ?? "");
  const countsRows = field?.kind === "aggregate" && field.agg.startsWith("count") && !field.where && !field.balance;
  const day = balanceDate(result, result.columns.indexOf(figure), result.rows[0] ?? []);
  const at = day ? w.say.at(w.period(wallClock(day))) : null;
  return amount && !(countsRows && amount.isZero()) ? { amount, ...shown, at } : null;
}

/** In a trend, the last period that is over and lies whole within the query's dates, against the one before it. */
function latestChanges(data: PanelData, scope: Scope | "all"): Claim[] {
  const { result, read, keys, figures, now, weekStart, hasEveryRow, w } = data;
  const [key = ""] = keys;
  const format = result.formats?.[result.columns.indexOf(key)];
  if (keys.length !== 1 || format?.style !== "period" || format.grain === "hour") return [];
  const { grain, fiscal } = format;
  const pointBefore = (to: WallTime) => {
    const from = to.minus({ [grain]: 1 });
    const row = result.rows.find((each) => periodAt(cellOf(result, each, key).cell, grain)?.from.equals(from));
    const isKnown = (scope === "all" || from >= scope.period.from) && (row !== undefined || hasEveryRow);
    return isKnown ? { from, row, label: periodLabel({ from, to, fiscal }, w) } : null;
  };
  const end = scope === "all" || now < scope.period.to ? now : scope.period.to;
  const arrived = shortOf(end, read.freshness)?.completeBefore;
  const latest = pointBefore(startOf(arrived ? wallFrom(arrived) : end, grain, weekStart, fiscal));
  if (!latest) return [];
  const evidence = [read.name];
  if (!latest.row) return [{ text: w.paragraph(w.say.missing(latest.label)), evidence }];
  const before = pointBefore(latest.from);
  return figures.flatMap((figure) => {
    const [is, was] = [cellOf(result, latest.row, figure), cellOf(result, before?.row, figure)];
    if (!before || !is.amount || !was.amount) return [];
    const [shown = "", earlier = ""] = w.figures([is.amount, was.amount], is.format, !is.format);
    const change = changeClause(w, is.amount, was.amount, is.format, w.say.placed(earlier, w.say.for(before.label)));
    const subject = w.say.subject(figure, [w.say.for(latest.label)]);
    return [{ text: w.paragraph(w.say.named(subject, shown + change)), evidence }];
  });
}
