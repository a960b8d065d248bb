import { DateTime } from "luxon";
import { capitalised, listOf } from "../../core/text.ts";
import { shownName } from "../../semantic/model/dbt-rules.ts";
import { METRIC_TIME } from "../../semantic/model/metric-time.ts";
import type { Field } from "../../semantic/model/model.ts";
import { type Baseline, type Period, UNITS } from "../grammar/clause.ts";
import type { Premise } from "../grammar/why.ts";
import { counts } from "../lexicon/things.ts";
import { isPlural, plural, singularName } from "../text/inflect.ts";
import { inSentence } from "../text/words.ts";
import { aggregatesOf, areClosing } from "./reach.ts";
import { grainName, measuresOf, type Request, type ValueFilter } from "./request.ts";

const MOVES = { fell: "drop", rose: "rise", changed: "change" } as const;

const CYCLES = { hour: "hour of the day", day_of_week: "day of the week" } as const;

/** Not by its dbt label, which two fields can share. */
const nameOf = ({ name, dbt }: Field) => shownName({ name, ...(dbt && { dbt: { ...dbt, label: null } }) });

function lengthText(length: string): string {
  const [count, unit] = [length.slice(0, -1), UNITS[length.slice(-1)] ?? ""];
  return count === "1" ? unit : `${count} ${unit}s`;
}

/** `last_28d` as "the last 28 days", and `2025-03` as "March 2025". */
function periodNameText(name: string): string {
  if (/^fy/i.test(name)) return name.toUpperCase().split("-").toReversed().join(" ");
  if (/^last_\d+_fiscal/.test(name)) return `the ${name.replaceAll("_", " ")}`;
  const [, count, letter] = /^last_(\d+)_?([dwmqy])/.exec(name) ?? [];
  if (count) return `the last ${count} ${UNITS[letter ?? ""]}${count === "1" ? "" : "s"}`;
  if (/^\d{4}-Q\d$/i.test(name)) return name.split("-").toReversed().join(" ");
  if (!/^\d{4}-/.test(name)) return name.replace(/^(\w+)_to_date$/, "this $1 to date").replaceAll("_", " ");
  return DateTime.fromISO(name, { zone: "utc", locale: "en-US" }).toFormat(
    name.length > 7 ? "d LLLL yyyy" : "LLLL yyyy",
  );
}

/** With its preposition, where it takes one: "last month", "in 2025", "since March 2025". */
export function periodText(period: Period): string {
  if (period.kind === "all") return "for all time";
  if (period.kind === "each") return `in ${listOf(period.names.map(periodNameText))}`;
  const text = periodNameText(period.name);
  if (period.kind === "between") return `from ${text} to ${periodNameText(period.last)}`;
  if (period.kind !== "in") return `${period.kind} ${text}`;
  if (/^\d{4}-\d\d-\d\d$/.test(period.name)) return `on ${text}`;
  return /^(?:\d|last_\d|fy)/i.test(period.name) ? `in ${text}` : text;
}

function baselineText(baseline: Baseline): string {
  if (baseline.kind === "shift") return `vs a ${baseline.shift} earlier`;
  if (baseline.kind === "period") return `vs ${periodNameText(baseline.name)}`;
  const { fiscal = false, length = null } = baseline.kind === "previous" ? baseline : {};
  return `vs the previous ${fiscal ? "fiscal " : ""}${length ? lengthText(length) : "period"}`;
}

function filterText({ dimension, values, negated }: ValueFilter): string {
  return `${inSentence(nameOf(dimension))} is ${negated ? "not " : ""}${listOf(values.map(String), "or")}`;
}

interface Phrasing {
  /** It asks why the figure moved. */
  readonly why?: Premise;
  /** Its periods are for the caller to add, so it does not say "for all time". */
  readonly isUndated?: boolean;
}

/** A request as a question that names every field in full, so that it reads in one way only. */
export function phraseRequest(request: Request, { why, isUndated = false }: Phrasing = {}): string {
  const { groups, grain, cycle, ranking, date, period, baseline, part } = request;
  const metrics = listOf(
    request.metrics.map(({ measure, per }) =>
      inSentence(per ? `average ${nameOf(measure)} per ${singularName(nameOf(per))}` : nameOf(measure)),
    ),
  );
  const time = cycle ? CYCLES[cycle] : grain === "any" || !grain ? null : grainName(request);
  const ranked = ranking && (ranking.of === "time" ? time : inSentence(nameOf(ranking.of)));
  const axes = [
    ...groups.filter((group) => group !== part?.dimension).map((group) => inSentence(nameOf(group))),
    time,
  ].filter((axis) => axis && axis !== ranked);
  const filters = request.filters.toSorted((a, b) => Number(a.negated) - Number(b.negated));
  const isBare =
    !isUndated && axes.length === 0 && !ranking && filters.length === 0 && !period && !grain && !baseline && !part;
  const isAllTime = isBare && aggregatesOf(measuresOf(request)).every(({ balance }) => !balance);

  const [first] = request.metrics;
  const isHeadCount =
    why === undefined &&
    first &&
    counts(first.measure) &&
    !first.per &&
    axes.length === 0 &&
    isPlural(inSentence(nameOf(first.measure)));

  const parts = [
    ranking && ranked
      ? rankingText(ranking, ranked, metrics, isHeadCount === true)
      : `${request.share ? "share of " : isHeadCount ? "number of " : ""}${metrics}`,
    axes.length > 0 && `by ${axes.join(" and ")}`,
    grain === "any" && "over time",
    filters.length > 0 && `where ${filters.map(filterText).join(" and ")}`,
    part && `that is from ${inSentence(nameOf(part.dimension))} ${listOf(part.values.map(String), "or")}`,
    why !== undefined && MOVES[why ?? "changed"],
    period ? periodText(period) : isAllTime ? "for all time" : isBare && areClosing(measuresOf(request)) && "right now",
    baseline && baselineText(baseline),
    date && date !== METRIC_TIME && `using ${inSentence(nameOf(date))}`,
    ranking && request.share && "with shares",
  ];
  const text = parts.filter(Boolean).join(" ");
  return why === undefined ? capitalised(text) : `Why did ${text}?`;
}

function rankingText(
  { direction, count }: NonNullable<Request["ranking"]>,
  ranked: string,
  metrics: string,
  isThings: boolean,
): string {
  if (count === null)
    return `which ${ranked} has the ${isThings ? { highest: "most", lowest: "fewest" }[direction] : direction} ${metrics}`;
  const members = ranked.includes(" of the ") ? ranked.replace(" of", "s of") : plural(ranked);
  return `${direction === "highest" ? "top" : "bottom"} ${count} ${members} by ${metrics}`;
}
