import type { Span } from "../../core/wall-time.ts";
import { fieldOf, METRIC_TIME } from "../../semantic/model/metric-time.ts";
import type { Aggregate, Dimension, Measure, SemanticModel, Table } from "../../semantic/model/model.ts";
import { timeOf, timeOfAggregate, toOneRoutes } from "../../semantic/model/routes.ts";
import { type Calendar, periodNamed } from "../../semantic/spec/periods.ts";
import { namesIn, type Period } from "../grammar/clause.ts";
import { eventKey, eventsOf, thingOf } from "../lexicon/things.ts";
import { phraseKey } from "../text/inflect.ts";
import { keysOfName } from "../text/words.ts";
import { aggregatesOf, belongsTo } from "./reach.ts";

interface OwnDate {
  readonly date: Dimension;
  /**
   * Whether it dates things that go on existing, such as customers, and not events. "Customers last month" may then
   * mean those who joined, those who bought or all that there were.
   */
  readonly isStanding: boolean;
}

const BEGINNINGS =
  /^(?:start|begin|sign|join|hire|birth|born|regist|since|launch|releas|found|activ|enrol|subscri|update|modif)/;

/** These name the arrival itself, where "subscribers" names those who arrived. */
const ARRIVALS = /^(?:new$|sign(?:up|$)|registration|enrol+ment)/;

/** Rows that are dated so are events, even where they have a name. */
const OCCURRENCES = /^(?:event|occur|happen|activit|log$|logged)/;

/** The date that these measures follow: the one that they share, or else Metric Time. Null if any has none. */
export function ownDate(model: SemanticModel, measures: readonly Measure[]): OwnDate | null {
  const aggregates = aggregatesOf(measures);
  const times = aggregates.map((aggregate) => timeOfAggregate(model, aggregate));
  // dbt says which time each metric goes by, and it need not be that of its table.
  if (aggregates.some(({ rules }) => rules))
    return times.includes(null) ? null : { date: METRIC_TIME, isStanding: false };
  const [shared, other] = new Set(measures.map(({ table }) => timeOf(model, table)));
  const follows = (aggregate: Aggregate, at: number) =>
    times[at] === shared || (!aggregate.balance && shared && belongsTo(model, aggregate.table, shared.table));
  // Only Metric Time makes zero of a period with no rows, which a change from it needs.
  const looksBack = aggregates.some(({ earlier }) => earlier.length > 0);
  if (shared && other === undefined && aggregates.every(follows) && !looksBack) {
    const flows = measures.filter((measure) => aggregatesOf([measure]).some(({ balance }) => !balance));
    return { date: shared, isStanding: flows.some(({ table }) => isStanding(model, table, shared)) };
  }
  if (times.includes(null) || fieldOf(model, METRIC_TIME.name) !== METRIC_TIME) return null;
  const stands = ({ table, balance }: Aggregate, at: number) =>
    !balance && isStanding(model, table, times[at] ?? METRIC_TIME);
  return { date: METRIC_TIME, isStanding: aggregates.some(stands) };
}

function isStanding(model: SemanticModel, table: Table, date: Dimension): boolean {
  const keys = keysOfName(date.name);
  if (date === METRIC_TIME || keys.some((key) => BEGINNINGS.test(key) && !OCCURRENCES.test(key))) return true;
  return !keys.some((key) => OCCURRENCES.test(key)) && hasNames(model, datedTable(model, table));
}

/** The table whose `time` a table uses. */
function datedTable(model: SemanticModel, table: Table): Table {
  const steps = (other: Table) => toOneRoutes(model, table, other)[0]?.length ?? Infinity;
  const dated = [...model.tables.values()].filter((other) => other.time !== null && steps(other) < Infinity);
  return dated.toSorted((a, b) => steps(a) - steps(b))[0] ?? table;
}

/** Things have names, and events do not. */
function hasNames(model: SemanticModel, table: Table): boolean {
  const { label, fields } = thingOf(model, table);
  const isPersonal = (name: string) => /\b(?:first|last|user|company) ?name\b/.test(keysOfName(name).join(" "));
  return label !== null || fields.some(({ name }) => isPersonal(name));
}

/** Whether a measure's name, as it was said, tells that it counts arrivals: New Customers, "signups". */
export function saysArrivals(model: SemanticModel, measure: Measure, said: string): boolean {
  const { nouns } = thingOf(model, measure.table);
  const date = timeOf(model, measure.table) ?? METRIC_TIME;
  const isEvent = (key: string) => ARRIVALS.test(key) || eventsOf(model, date).includes(eventKey([key]));
  const keys = keysOfName(said);
  if (nouns.includes(phraseKey(keys)) && !ARRIVALS.test(keys[0] ?? "") && thingOf(model, measure.table).label)
    return false;
  return (
    (date.name === measure.table.time || date === METRIC_TIME) && [...keys, ...keysOfName(measure.name)].some(isEvent)
  );
}

/** From a period's start to its end. Null for a day that the calendar lacks, or a range that runs backwards. */
export function spanOf(period: Period | null, calendar: Calendar): Span | null {
  if (!period || period.kind === "all") return { from: null, to: null };
  const names = period.kind === "each" ? period.names.toSorted() : namesIn(period);
  const spans = names.map((name) => periodNamed(name, calendar));
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last || spans.includes(null) || first.from >= last.to) return null;
  if (period.kind === "since") return { from: first.from, to: null };
  if (period.kind === "after") return { from: first.to, to: null };
  return period.kind === "before" ? { from: null, to: first.from } : { from: first.from, to: last.to };
}
