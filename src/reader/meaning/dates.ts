import type { Dimension, Measure, SemanticModel, Table } from "../../semantic/model/model.ts";
import { timeOf, toOneRoutes } from "../../semantic/model/routes.ts";
import { type Calendar, periodNamed, type WallTime } from "../../semantic/spec/periods.ts";
import type { Period } from "../grammar/clause.ts";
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

/** The one date that all these measures follow. */
export function ownDate(model: SemanticModel, measures: readonly Measure[]): OwnDate | null {
  const [date, other] = new Set(measures.map(({ table }) => timeOf(model, table)));
  if (!date || other !== undefined) return null;
  if (!aggregatesOf(measures).every(({ table }) => belongsTo(model, table, date.table))) return null;
  const isBeginning = keysOfName(date.name).some((key) => BEGINNINGS.test(key));
  const isStanding = isBeginning || measures.some(({ table }) => hasNames(model, datedTable(model, table)));
  return { date, isStanding };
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
export function saysArrivals(model: SemanticModel, measure: Measure, said: string, date: Dimension): boolean {
  const { nouns } = thingOf(model, measure.table);
  const isEvent = (key: string) => key === "new" || eventsOf(model, date).includes(eventKey([key]));
  const keys = keysOfName(said);
  if (nouns.includes(phraseKey(keys)) && thingOf(model, measure.table).label) return false;
  return (
    timeOf(model, measure.table)?.name === measure.table.time && [...keys, ...keysOfName(measure.name)].some(isEvent)
  );
}

/** Half-open, and null at an end that is open. */
export interface Span {
  readonly from: WallTime | null;
  readonly to: WallTime | null;
}

/** From a period's start to its end. Null for a day that the calendar lacks, or a range that runs backwards. */
export function spanOf(period: Period | null, calendar: Calendar): Span | null {
  if (!period || period.kind === "all") return { from: null, to: null };
  const names =
    period.kind === "each"
      ? period.names.toSorted()
      : [period.name, ...(period.kind === "between" ? [period.last] : [])];
  const spans = names.map((name) => periodNamed(name, calendar));
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last || spans.includes(null) || first.from >= last.to) return null;
  if (period.kind === "since") return { from: first.from, to: null };
  if (period.kind === "after") return { from: first.to, to: null };
  return period.kind === "before" ? { from: null, to: first.from } : { from: first.from, to: last.to };
}
