import type { FiscalYear } from "../core/fiscal-year.ts";
import type { Accepted, Refusal } from "../core/refusal.ts";
import { leftOutIn } from "../semantic/dbt/left-out-in.ts";
import type { SemanticModel } from "../semantic/model/model.ts";
import { calendarOf, NO_FISCAL_YEAR, type Weekday } from "../semantic/spec/periods.ts";
import { attempt, type Failure, type PassCode } from "./attempt.ts";
import { fieldOf } from "./lexicon/field-phrases.ts";
import type { KnownValues } from "./lexicon/value-phrases.ts";
import { phraseRequest } from "./meaning/phrase-request.ts";
import type { Request, Setting } from "./meaning/request.ts";
import type { Thread } from "./meaning/weigh.ts";
import { afterWhy, readWhy } from "./read-why.ts";
import { readForecast } from "./read-forecast.ts";
import type { Reading } from "./reading.ts";
import { measuresLike, respeltQuestion, spelling, standsAsValue } from "./unknown-words.ts";

export interface ReaderContext {
  readonly model: SemanticModel;
  /**
   * The values of `values: true` dimensions that the asker may see, by the dimension's name. One with too many is left
   * out. Each list is indexed once, so pass the same arrays again while they hold.
   */
  readonly values: KnownValues;
  readonly now: Date;
  readonly timeZone: string;
  readonly weekStart?: Weekday | undefined;
  readonly fiscalYear?: FiscalYear | undefined;
}

export interface QuestionContext extends ReaderContext, Thread {}

/** Why a question is left to someone else. Its texts quote the question and known values, so they are untrusted. */
export interface Pass extends Refusal<PassCode> {
  readonly unknown: string[];
  /** Whole questions that can be read, where this one was ambiguous or nearly right. */
  readonly options: string[];
  /** The fields that it named, or nearly. */
  readonly mentioned: string[];
  /** An unknown word stands where a value would: "only Germany". */
  readonly lacksValue?: true;
}

const MOST_OPTIONS = 4;
const MOST_TRIED = 12;
const SAYS_FISCAL = /\b(?:fiscal|financial (?:year|quarter)s?|fy ?\d+|fytd)\b/i;

/** Reads a plain question into a spec, if every word of it is accounted for and all its readings agree. */
export function readQuestion(text: string, context: QuestionContext): Accepted<Reading> | Pass {
  const leftOut = leftOutIn(context.model, text);
  if (leftOut) return { ok: false, code: "NOT_PLAIN", message: leftOut, unknown: [], options: [], mentioned: [] };
  const setting = settingOf(context);
  const read = readOnce(text, setting, context);
  if (read.ok) return read;
  let options: string[] | undefined;
  const mentioned = read.terms.flatMap(({ senses }) => senses.flatMap((sense) => fieldOf(sense)?.name ?? []));
  return {
    ok: false,
    code: read.code,
    message: !context.fiscalYear && SAYS_FISCAL.test(text) ? NO_FISCAL_YEAR : read.message,
    unknown: read.unknownRuns.map(spelling),
    // Each is a further reading, and a question that goes on to a model needs none.
    get options() {
      return (options ??= optionsFor(text, read, setting, context));
    },
    mentioned: [...new Set([...measuresLike(read.unknownRuns, setting.model), ...mentioned])],
    ...(read.unknownRuns.some((run) => standsAsValue(run, text)) && { lacksValue: true }),
  };
}

export function settingOf({ model, values, ...clock }: ReaderContext): Setting {
  return { model, values, calendar: calendarOf(clock) };
}

/** The shorter comes first, so that a date is named only where that changes the answer. */
function phrasings(request: Request): string[] {
  return [{ ...request, date: null }, request].map((each) => phraseRequest(each));
}

function readOnce(text: string, setting: Setting, thread: Thread) {
  const read = readWhy(text, setting, thread) ?? (thread.wasWhy ? afterWhy : attempt)(text, setting, thread);
  // A field may itself be named Forecast or Project.
  return read.ok ? read : (readForecast(text, setting) ?? read);
}

function offersOf(failure: Failure): string[] {
  return failure.options ?? failure.instead.flatMap(phrasings);
}

/** The question's other readings, or itself with its spelling mended. Each of them can be read. */
function optionsFor(text: string, failure: Failure, setting: Setting, thread: Thread): string[] {
  const respelt = respeltQuestion(text, failure.unknownRuns, setting);
  const near = respelt === null ? null : readOnce(respelt, setting, thread);
  const questions = [...offersOf(failure), ...(near ? (near.ok ? [near.value.question] : offersOf(near)) : [])];
  const options = new Map<string, string>();
  for (const question of [...new Set(questions)].slice(0, MOST_TRIED)) {
    const read = options.size < MOST_OPTIONS ? readOnce(question, setting, thread) : null;
    const key = read?.ok ? JSON.stringify([read.value.spec, read.value.part]) : null;
    if (key !== null && !options.has(key)) options.set(key, question);
  }
  return [...options.values()];
}
