import { NO_RIGHTS } from "../access/rights.ts";
import { accept, type Accepted } from "../core/refusal.ts";
import { MODEL_DIALECT } from "../engines/dialects.ts";
import type { ChangeInput } from "../semantic/change/change-input.ts";
import { planChange } from "../semantic/change/plan-change.ts";
import { instantOf, periodNamed } from "../semantic/spec/periods.ts";
import { orRefusal } from "../semantic/spec/rejection.ts";
import { filterList } from "../semantic/spec/resolve-names.ts";
import { attempt, type Failure } from "./attempt.ts";
import { type Premise, type WhyFrame, whyFrames } from "./grammar/why.ts";
import { phraseRequest } from "./meaning/phrase-request.ts";
import { readSpec } from "./meaning/read-spec.ts";
import type { Setting } from "./meaning/request.ts";
import { LEANS_ON_THE_UNKNOWN, type Thread } from "./meaning/weigh.ts";
import type { Reading } from "./reading.ts";

/** `spec` is the plain query for the figure, and `why` is what is run. */
export interface WhyReading extends Reading {
  readonly why: { readonly input: ChangeInput; readonly premise: Premise };
}

export const asksWhy = (reading: Reading): reading is WhyReading => "why" in reading;

/** `options` are whole questions that can be read. */
type WhyFailure = Failure & { readonly options: string[] };
type Attempt = Accepted<WhyReading> | WhyFailure;

const MOST_FRAMES = 4;
const MOST_CHARACTERS = 400;
const REFERS_BACK = /^(?:it|that|they)\b/i;
const LIKELY_PERIODS = ["last month", "this month", "last week"];
const ONE_MEASURE = "I can say where one measure changed between two periods. Name the measure and the period.";
const NO_PERIOD = "I need a period, to compare with the one before it.";

function failure(message: string, code: Failure["code"] = "NOT_PLAIN"): WhyFailure {
  return { ok: false, code, message, unknownRuns: [], instead: [], terms: [], options: [] };
}

/** Null unless the question asks why. What it is about is read as any other question is, with the same care. */
export function readWhy(text: string, setting: Setting, thread: Thread): Attempt | null {
  const frames = text.length > MOST_CHARACTERS ? null : whyFrames(text);
  if (!frames) return null;
  if (frames.length > MOST_FRAMES) return failure(ONE_MEASURE);
  const attempts = frames.map((frame) => readFrame(frame, setting, thread));
  const [read, rival] = attempts.filter(({ ok }) => ok);
  if (read) return rival ? failure("That can be read in more than one way.", "AMBIGUOUS") : read;

  const failures = attempts.filter((each) => !each.ok);
  const undated = failures.find(({ message }) => message === NO_PERIOD);
  if (!undated) return failures.at(-1) ?? failure(ONE_MEASURE);
  const options = LIKELY_PERIODS.map((period) => `${text.replace(/[\s?!.]+$/, "")} ${period}?`).filter((question) =>
    whyFrames(question)?.some((frame) => readFrame(frame, setting, thread).ok),
  );
  return { ...undated, options };
}

function readFrame({ rest, premise }: WhyFrame, setting: Setting, thread: Thread): Attempt {
  const follows = REFERS_BACK.test(rest);
  const earlier = follows && thread.previous ? readSpec(thread.previous, setting) : null;
  if (follows && !earlier)
    return thread.inThread ? failure(LEANS_ON_THE_UNKNOWN, "NEEDS_CONTEXT") : failure(ONE_MEASURE);
  const question = earlier ? rest.replace(REFERS_BACK, () => phraseRequest(earlier)) : rest;
  const read = attempt(question, setting, thread);
  if (!read.ok) return { ...read, options: [] };
  const reading = { ...read.value, follows: follows || read.value.follows };
  const { figures, groups, ranking, part, shown, time, period, date, spec } = reading;
  const [figure, second] = figures;
  const isOneFigure = figure && !second && !figure.ratio && !figure.share && part.length === 0;
  if (!isOneFigure || groups.length > 0 || ranking || shown || (time && period?.kind !== "each")) {
    return failure(ONE_MEASURE);
  }
  if (!period || !date) return failure(NO_PERIOD, "AMBIGUOUS");
  const periods = periodsOf(reading, question, setting);
  if (!periods)
    return failure("I cannot tell which two periods to compare. Name one, such as last month or March 2025.");

  const filters = filterList(spec.filters).filter((filter) => !("field" in filter) || filter.field !== date);
  const input = { measure: figure.column, ...periods, date, ...(filters.length > 0 && { filters }) };
  const { now, timeZone, weekStart, fiscalYear } = setting.calendar;
  // The asker's own rights apply when it is run.
  const context = {
    dialect: MODEL_DIALECT,
    rights: { ...NO_RIGHTS, admin: true },
    timeZone,
    weekStart,
    fiscalYear,
  } as const;
  const plan = orRefusal(() =>
    planChange(setting.model, input, { ...context, now: new Date(instantOf(now, timeZone)) }),
  );
  return plan.ok ? accept({ ...reading, why: { input, premise } }) : failure(plan.message);
}

function periodsOf(
  { period, shift }: Reading,
  rest: string,
  { calendar }: Setting,
): Pick<ChangeInput, "period" | "versus"> | null {
  if (period?.kind === "each") {
    const [later, earlier, third] = period.names.toSorted().toReversed();
    const compares = /\b(?:vs|versus|compared|against)\b/i.test(rest);
    return later && earlier && !third && compares && !shift ? { period: later, versus: earlier } : null;
  }
  // "From March to April" and "between March and April" may be one stretch, or the two ends of the change.
  if (period?.kind !== "in") return null;
  if (shift === "year") return { period: period.name, versus: "year_before" };
  const span = periodNamed(period.name, calendar);
  const isOneShiftLong = !shift || span?.from.plus({ [shift]: 1 }).equals(span.to);
  return isOneShiftLong ? { period: period.name } : null;
}
