import { ENGINES } from "../../engines/engines.ts";
import type { Column, Doubt, Entry, Subject } from "./draft.ts";
import { DORMANT, inWords, OVER, statusesOf, valuesAmong } from "./known-values.ts";
import { labelOf } from "./label.ts";
import { isDate } from "./read-subjects.ts";
import {
  AGREEMENTS,
  CHANGES,
  CREATION_DATES,
  DATE_WORDS,
  ENDS,
  FLOWS,
  LINES,
  MOVEMENTS,
  MONEY,
  PEOPLE,
  PLAIN_AMOUNTS,
  RECURRING,
  SALES,
  SIDE_DATES,
  SNAPSHOTS,
  STARTS,
  STOCKS,
} from "./vocabulary.ts";
import { phraseOf, plural, vocabulary, type Words } from "./words.ts";

const PERIODS = vocabulary("date day week month quarter year period ds report_date reporting_date");
const FILLERS = vocabulary("level position history count daily weekly monthly day week month by report");
/** Of all the pairs of a date and a thing, the share that a table of snapshots has rows for. */
const DENSE = 0.6;
const SPARSE = 0.25;

export interface Span {
  readonly from: Column;
  readonly until: Column;
  /** The first day on which a row is no longer live. */
  readonly untilSql: string;
  readonly note: string;
  readonly doubts: readonly Doubt[];
}

export interface Snapshot {
  readonly date: Column;
  /** False where the rows could as well be movements. */
  readonly isSure: boolean;
}

/** `stock_levels` and `daily_balances`, but not `stock_trades`. */
const listsStocks = (table: Words) => STOCKS.ends(table.filter((word) => !FILLERS.isIn([word])));

/** Whether, by its name and its table's, an amount stands on a date rather than happens on it. */
export function isStock(amount: Words, table: Words): boolean {
  if (FLOWS.isIn(amount)) return false;
  if (STOCKS.isIn(amount) || SNAPSHOTS.isIn(table) || (amount[0] === "total" && PEOPLE.ends(amount))) return true;
  return listsStocks(table) && (PLAIN_AMOUNTS.ends(amount) || RECURRING.isIn(amount));
}

export const isRecurring = (amount: Words) => (RECURRING.isIn(amount) || STOCKS.isIn(amount)) && !CHANGES.isIn(amount);

/** The dates between which each row is live, for agreements and for versions of a row. */
export function spanOf(subject: Subject): Span | null {
  const { columns, words: own } = subject;
  const dates = columns.filter((column) => isDate(column) && !column.isNested);
  const bare = ({ words }: Column) =>
    words.filter((word) => !DATE_WORDS.isAllOf([word]) && !own.includes(word) && !/^(?:valid|of)$/.test(word));
  const from = dates.find((column) => bare(column).length > 0 && bare(column).every((word) => STARTS.isAllOf([word])));
  const isEnd = (column: Column) => ENDS.isAllOf(bare(column).filter((word) => word !== "effective"));
  const isCancellation = ({ words }: Column) => Number(words.some((word) => word.startsWith("cancel")));
  const [until, rival] = dates.filter(isEnd).sort((a, b) => isCancellation(a) - isCancellation(b));
  if (!from || !until) return null;
  const earns = columns.some(({ type, words }) => type === "number" && MONEY.isIn(words) && isRecurring(words));
  const isVersioned = [from, until].every(({ words }) => /^(?:valid|effective)$/.test(words[0] ?? ""));
  const isBill = SALES.ends(own) || LINES.ends(own);
  if (isBill || !(AGREEMENTS.ends(own) || earns || isVersioned || (from.words.includes("hire") && subject.holdsPeople)))
    return null;

  const rows = phraseOf(plural(own));
  const comments = `${until.comment} ${subject.table.comment}`;
  const { filled = 0, monthEnds = 0 } = until.counts ?? {};
  const isStated = /\b(?:in|ex)clusive\b/i.test(comments);
  const isInclusive = until.type === "date" && (isStated ? !/\bexclusive\b/i.test(comments) : 2 * monthEnds > filled);
  const statuses = (list: readonly string[]) => statusesOf(subject).flatMap((each) => valuesAmong(subject, each, list));
  const idle = statuses(filled === 0 ? [...DORMANT, ...OVER] : DORMANT);
  const doubts = [
    idle.length > 0 && {
      caution: `This takes ${rows} to be live by their dates alone, even those that are ${inWords(idle)}.`,
      remedy: "leave out the statuses that do not count with a `where`",
    },
    rival?.counts?.filled && {
      caution: `This takes ${rows} to be live until their ${phraseOf(until.words)}, whatever their ${phraseOf(rival.words)}.`,
      remedy: `if ${rival.name} ends a row, put it in the table's \`span\``,
    },
  ].flatMap((doubt) => doubt || []);
  return {
    from,
    until,
    untilSql: isInclusive ? ENGINES[subject.dialect].types.dayAfter(until.sql) : until.sql,
    note: `${isStated ? "This" : "DECIDE: this"} takes a row to be live ${isInclusive ? "through" : "until the day before"} its ${until.name}.`,
    doubts,
  };
}

/** The date of a table that lists the same things again on each date. */
export function snapshotOf(subject: Subject): Snapshot | null {
  const { columns, words: own, key, counts } = subject;
  const dates = columns.filter((column) => isDate(column) && !column.isNested);
  const named = dates.find(({ words }) => SNAPSHOTS.isIn(words));
  const candidates = dates.filter(({ words }) => !SIDE_DATES.isIn(words));
  const date =
    named ?? key.find(isDate) ?? candidates.find(({ words }) => !CREATION_DATES.isIn(words)) ?? candidates[0];
  if (!date || spanOf(subject)) return null;
  if (named || SNAPSHOTS.isIn(own)) return { date, isSure: true };
  const holdsStocks = columns.some(
    ({ type, words, identifies }) => type === "number" && !identifies && isStock(words, own),
  );
  if (!holdsStocks || MOVEMENTS.ends(own) || SALES.ends(own) || LINES.ends(own)) return null;
  if (key.includes(date)) return { date, isSure: true };

  const [rows, days] = [counts?.rows ?? 0, date.counts?.distinct ?? 0];
  const fillsDates = (things: number) => rows <= things * days && rows >= DENSE * things * days;
  const things = columns.flatMap(
    (each) => (each !== date && (each.identifies || each.type === "string") && each.counts?.distinct) || [],
  );
  const sizes = things.flatMap((size, at) => [size, ...things.slice(at + 1).map((other) => size * other)]);
  const isPanel = days > 1 && sizes.some((size) => size < rows && size > 1 && fillsDates(size));
  const isPeriod = PERIODS.isAllOf(date.words) || (date.words.length === 2 && own.includes(date.words[0] ?? ""));
  if (isPanel || (isPeriod && days > 1 && rows === days && !labelOf(subject))) return { date, isSure: true };
  // A list of products or accounts has each once, whatever dates it has.
  return isPeriod || (listsStocks(own) && !CREATION_DATES.isIn(date.words) && !labelOf(subject))
    ? { date, isSure: false }
    : null;
}

export const ownDateOf = (subject: Subject) => spanOf(subject)?.from ?? snapshotOf(subject)?.date;

/** Columns that only a row which has ended has a value in. */
export const endingColumns = ({ columns }: Subject, { until }: Span) =>
  columns.filter((column) => column === until || (column.words.includes("reason") && ENDS.isIn(column.words)));

/** "Customers that ended last year" asks a balance about rows that are not in it. */
export function doubtsOnEnds(entry: Entry, column: Column): Doubt[] {
  const span = entry.standing === "own" ? spanOf(entry.subject) : null;
  if (!span || (column !== span.from && !endingColumns(entry.subject, span).includes(column))) return [];
  const rows = phraseOf(plural(entry.words));
  const [kind, missed] =
    column === span.from
      ? ["new", "so this is not what was new in a period"]
      : ["lost", "so those that ended are not in it"];
  const caution = `A figure at a date has only the ${rows} that are live then, ${missed}.`;
  return [{ caution, remedy: `add a measure of what is ${kind}, if people ask for that`, unlessWith: [entry] }];
}

/** A balance adds the rows of one date, which is right only if each thing has exactly one on it. */
export function doubtsOnSnapshot({ key, counts, words }: Subject, { date }: Snapshot): Doubt[] {
  const moments = date.counts?.distinct ?? 0;
  const days = date.counts?.days || moments;
  const [thing, more] = key.filter((column) => column !== date);
  const things = key.includes(date) && !more ? (thing?.counts?.distinct ?? 0) : 0;
  const isSparse = counts?.complete && counts.rows < SPARSE * things * days;
  if (!isSparse && moments <= days) return [];
  const fault = isSparse ? "many things have no row on a given day" : "a day can have several of one thing";
  const caution = `This adds the rows of ${phraseOf(words)} on one day, but ${fault}.`;
  return [{ caution, remedy: "if a row holds until the thing's next one, give the table `changes`" }];
}
