import type { Grain } from "../core/result-set.ts";
import type { End, Test } from "./fact.ts";
import type { FilterTest } from "./shape.ts";

/** What a sentence is about: a measure with its scope, as in `revenue for North in Oct 2025`. */
export interface Subject {
  readonly text: string;
  /** The measure's name alone, as it stands in a sentence. */
  readonly name: string;
  readonly amount: "count" | "total" | "level";
  /** Its period is over, is `running`, or was never set. */
  readonly tense: "past" | "running" | "present";
}

/** How many rows there are of something. Only English can put any `noun` in the plural. */
export interface Things {
  readonly count: number;
  readonly shown: string;
  readonly noun: string;
}

export type Direction = "up" | "down";
/** Of amounts that are all negative, such as churn, "lowest" would be read the wrong way round. */
export type Extreme = End | "most-negative" | "least-negative";

/**
 * All that differs between languages. Every argument is finished text. A label's gender and number are unknown, so
 * outside English nothing may have to agree with one. A sentence has no full stop; a `clause` starts with its comma.
 */
export interface Phrases {
  /** A column's label as it stands inside a sentence. */
  name(label: string): string;
  plural(name: string): string;
  subject(name: string, scope: readonly string[]): string;

  // Parts of a scope.
  for(members: string): string;
  except(members: string): string;
  with(conditions: string): string;
  condition(field: string, test: FilterTest, negated: boolean, values: string, isCount?: boolean): string;
  readonly filtered: string;
  during(period: string, grain: Grain): string;
  between(first: string, last: string): string;
  since(day: string): string;
  until(day: string): string;
  /** The day on which a balance was taken. */
  at(day: string): string;
  goingBy(date: string): string;
  earlier(unit: "week" | "month" | "quarter" | "year", isSameDays: boolean): string;
  /** After a period that is not all there. */
  readonly partial: Record<"clock" | "data" | "filter", string>;
  latestFull(grain: Grain): string;
  /** Of the one row that a limit kept. */
  firstBy(name: string, end: End): string;
  amongShown(count: string): string;
  /** Of the members that have both amounts of a comparison. */
  amongBoth(count: string): string;
  amongFull(grain: Grain): string;
  amongNamed(things: Things): string;
  /** Of those that have some of the measure. */
  amongAny(things: Things): string;
  /** The member that has no value in this column. */
  blank(name: string): string;
  readonly flags: readonly [no: string, yes: string];

  // Items of a list.
  more(count: string): string;
  readonly perhapsMore: string;
  item(member: string, amount: string): string;
  /** An amount with the parts of a scope that are its own. */
  placed(amount: string, scope: string): string;
  points(count: string, isOne: boolean): string;

  // Clauses.
  ofTotal(share: string, total: string): string;
  ownShare(share: string): string;
  moved(direction: Direction, by: string, from: string): string;
  unchanged(from: string): string;
  against(other: string): string;
  gap(direction: Direction, by: string, other: string): string;
  /** `when` is an `earlier`. */
  noEarlier(when: string): string;
  equal(other: string): string;
  multiple(times: string, other: string): string;
  percentOf(share: string, other: string): string;

  // Sentences.
  value(subject: Subject, amount: string): string;
  values(subject: Subject, amounts: string): string;
  /** Cells that are no amounts, after what they are. */
  named(subject: string, cells: string): string;
  missing(subject: string): string;
  notFinite(subject: Subject): string;
  readonly noShares: string;
  none(things: string, scope: readonly string[]): string;
  total(subject: Subject, amount: string): string;
  average(subject: Subject, amount: string, over: Things): string;
  share(subject: Subject, member: string, share: string, amount: string, total: string | null): string;
  leader(subject: Subject, member: string, end: Extreme, amount: string): string;
  /** The same where the leader is a period. `when` is a part of a scope. */
  peak(subject: Subject, when: string, end: Extreme, amount: string): string;
  tie(subject: Subject, members: string, end: Extreme, amount: string): string;
  /** Of a column of dates. `scope` says whose it is. */
  dated(subject: string, end: End, date: string, scope: string): string;
  next(items: string, count: number): string;
  last(item: string): string;
  place(
    subject: Subject,
    member: string,
    place: number,
    of: Things,
    end: Extreme,
    amount: string,
    isTied: boolean,
  ): string;
  /** `scope` says whose it was. */
  mover(subject: Subject, scope: string, direction: Direction, by: string, fromTo: string): string;
  changed(subject: Subject, direction: Direction, by: string, from: string, to: string): string;
  stayed(subject: Subject, from: string, to: string): string;
  /** A change that has no percentage. `by` has its sign. */
  went(subject: Subject, from: string, to: string, by: string): string;
  fromTo(from: string, to: string): string;
  rows(things: Things, scope: readonly string[]): string;
  /** `condition` is a `bound` or a `trend`. */
  meeting(subject: Subject, condition: string, some: Things, all: Things): string;
  bound(subject: Subject, test: Test, other: string): string;
  trend(test: Test, fromTo: string): string;
  range(subject: Subject, low: string, high: string): string;
  streak(subject: Subject, direction: Direction, periods: string, grain: Grain, fromTo: string): string;
  peakWas(amount: string): string;
  readonly isPeak: string;
  /** What is known of the last period of a series, which is not all there. */
  unfinished(period: string, cause: "clock" | "data" | "filter", amount: string): string;
  definition(name: string, text: string): string;
}

/** One set of phrases for each language that has them, and one for all the others. */
export type Translations<Words> = Readonly<Record<"en" | "de" | "fr" | "es" | "pt" | "symbols", Words>>;

/** A name and then its scope, with all the parts that are in parentheses in one pair at the end. */
export function withScope(name: string, scope: readonly string[]): string {
  const asides = scope.filter((part) => part.startsWith("(")).map((part) => part.slice(1, -1));
  const rest = scope.filter((part) => !part.startsWith("("));
  return [name, ...rest, ...(asides.length > 0 ? [`(${asides.join("; ")})`] : [])].join(" ");
}

/** What the languages share that bend no label and put a colon where English has a verb. */
export const UNINFLECTED = {
  name: (label) => label,
  plural: (name) => name,
  subject: withScope,
  with: (conditions) => `(${conditions})`,
  placed: (amount, scope) => `${amount} ${scope}`,
  value: ({ text }, amount) => `${text}: ${amount}`,
  values: ({ text }, amounts) => `${text}: ${amounts}`,
  named: (subject, cells) => `${subject}: ${cells}`,
} satisfies Partial<Phrases>;
