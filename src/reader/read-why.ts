import { accept, type Accepted } from "../core/refusal.ts";
import type { ChangeInput } from "../semantic/change/change-input.ts";
import { planChange } from "../semantic/change/plan-change.ts";
import { periodNamed, startOf } from "../semantic/spec/periods.ts";
import { withoutFiscal } from "../semantic/spec/query-spec.ts";
import { orRefusal } from "../semantic/spec/rejection.ts";
import { filtersApartFrom } from "../semantic/spec/resolve-names.ts";
import { attempt, type Failure, failure, MOST_CHARACTERS } from "./attempt.ts";
import { type Premise, type WhyFrame, whyFrames } from "./grammar/why.ts";
import { namesMeasure } from "./lexicon/find-terms.ts";
import { ownDate, spanOf } from "./meaning/dates.ts";
import { periodOver } from "./meaning/move-period.ts";
import { phraseRequest } from "./meaning/phrase-request.ts";
import { areClosing } from "./meaning/reach.ts";
import { readSpec } from "./meaning/read-spec.ts";
import { measuresOf, NOTHING, type Request, type Setting } from "./meaning/request.ts";
import { ALONE, LEANS_ON_THE_UNKNOWN, type Thread, trialOf } from "./meaning/weigh.ts";
import type { Reading } from "./reading.ts";

/** `spec` is the plain query for the figure, and `why` is what is run. */
export interface WhyReading extends Reading {
  readonly why: { readonly input: ChangeInput; readonly premise: Premise };
}

export const asksWhy = (reading: Reading): reading is WhyReading => "why" in reading;

type Attempt = Accepted<WhyReading> | Failure;

const MOST_FRAMES = 4;
const REFERS_BACK = /^(?:it|that|they|this(?! (?:week|month|quarter|year)))\b/i;
const COMPARES = /\b(?:vs|versus|compared|against)\b/i;
const LIKELY_PERIODS = ["last_month", "this_month", "last_week"];
const NO_PERIOD = "In which period? I compare it with the one before.";
const ONE_MEASURE = "I can say where one measure changed between two periods. Name the measure and the period.";

/** Null unless the question asks why. What it is about is read as any other question is, with the same care. */
export function readWhy(text: string, setting: Setting, thread: Thread): Attempt | null {
  const frames = text.length > MOST_CHARACTERS ? null : whyFrames(text);
  if (!frames) return null;
  if (frames.length > MOST_FRAMES) return failure(ONE_MEASURE);
  const attempts = frames.map((frame) => readFrame(frame, setting, thread));
  const [read, rival] = attempts.filter(({ ok }) => ok);
  if (read) return rival ? failure("That can be read in more than one way.", "AMBIGUOUS") : read;
  const failures = attempts.filter((each) => !each.ok);
  return failures.find(({ options }) => options?.length) ?? failures.at(-1) ?? failure(ONE_MEASURE);
}

function readFrame({ rest, premise }: WhyFrame, setting: Setting, thread: Thread): Attempt {
  const fragment = rest.replace(REFERS_BACK, "").trim();
  const isWhole = fragment === rest && rest !== "" && (namesMeasure(rest, setting.model) || !thread.inThread);
  const earlier = thread.previous && readSpec(thread.previous, setting);
  if (!isWhole && !earlier)
    return thread.inThread ? failure(LEANS_ON_THE_UNKNOWN, "NEEDS_CONTEXT") : failure(ONE_MEASURE);

  const figures = isWhole || !earlier ? [] : figuresIn(earlier, setting);
  if (figures.length > 1) return failure("Which measure?", "AMBIGUOUS", whyQuestions(figures, premise, setting));
  const figure = figures[0] && attempt(phraseRequest(figures[0]), setting, ALONE);
  const read = !figure
    ? attempt(rest, setting, ALONE)
    : figure.ok && fragment !== ""
      ? attempt(fragment, setting, { previous: figure.value.spec, inThread: true })
      : figure;
  if (!read.ok) {
    const options = whyQuestions(read.instead, premise, setting);
    const [only, other] = read.instead;
    return only && !other && !only.period && options.length > 0
      ? failure(NO_PERIOD, "AMBIGUOUS", options)
      : { ...read, options };
  }
  return asWhy({ ...read.value, follows: !isWhole }, premise, rest, setting);
}

/** After a why, "only West" asks why again, and "by channel" sets each channel against the period before. */
export function afterWhy(text: string, setting: Setting, thread: Thread): Accepted<Reading> | Failure {
  const read = attempt(text, setting, thread);
  if (!read.ok) {
    const isFragment = !namesMeasure(text, setting.model) && read.instead.every(({ ranking }) => !ranking);
    const options = isFragment ? whyQuestions(read.instead, null, setting) : [];
    return options.length > 0 ? { ...read, options } : read;
  }
  if (!read.value.follows) return read;
  if (isOneFigure(read.value)) return asWhy(read.value, null, "vs", setting);
  const { shift, time, ranking } = read.value;
  const compared = shift || time || ranking ? read : attempt(`${text}, vs the previous period`, setting, thread);
  return compared.ok ? compared : read;
}

/** What "it" stands for after a breakdown or a trend: each measure as a whole, and of a trend its latest full step. */
function figuresIn(
  { metrics, filters, date, period, grain, fiscal, baseline }: Request,
  { model, calendar }: Setting,
): Request[] {
  const isTrend = grain !== null && grain !== "any" && grain !== "hour" && !fiscal;
  const end = spanOf(period, calendar)?.to;
  // A balance is whole on any day, so its latest step is the one that is running.
  const now = isTrend && areClosing(measuresOf({ metrics })) ? calendar.now.plus({ [grain]: 1 }) : calendar.now;
  const to = isTrend && startOf(end && end < now ? end : now, grain, calendar.weekStart);
  const latest = to && isTrend ? periodOver(to.minus({ [grain]: 1 }), to) : period;
  const own = ownDate(model, measuresOf({ metrics }))?.date;
  return metrics.map((metric) => ({
    ...NOTHING,
    metrics: [metric],
    filters,
    date: date === own ? null : date,
    period: latest,
    baseline,
  }));
}

/** The questions why that these requests make, of those that can be read. One with no period gets the likely ones. */
function whyQuestions(requests: readonly Request[], premise: Premise, setting: Setting): string[] {
  const dated = requests.flatMap((request): Request[] =>
    request.period
      ? [request]
      : LIKELY_PERIODS.slice(0, requests.length > 1 ? 1 : undefined).map((name) => ({
          ...request,
          period: { kind: "in", name },
        })),
  );
  return dated
    .slice(0, MOST_FRAMES)
    .filter((request) => {
      const read = attempt(phraseRequest(request), setting, ALONE);
      return read.ok && read.value.period && asWhy(read.value, premise, "", setting).ok;
    })
    .map((request) => phraseRequest(request, { why: premise }));
}

/** Whether a reading gives one number, or the same one for two periods. */
function isOneFigure({ figures, groups, ranking, part, time, period }: Reading): boolean {
  const [figure, second] = figures;
  const isPlain = figure !== undefined && !second && !figure.ratio && !figure.share && part.length === 0;
  return isPlain && groups.length === 0 && !ranking && (!time || period?.kind === "each");
}

/** The question where the figure of a reading changed. `said` is the question's own words. */
function asWhy(read: Reading, premise: Premise, said: string, setting: Setting): Attempt {
  // "In West and East" shows a row for each, but its why is of their total, unless one is set against the other.
  const isListed = ({ column }: Reading["groups"][number]) =>
    read.filters.some(({ field, values, negated }) => field === column && !negated && values.length > 1);
  const reading = read.groups.every(isListed) && !COMPARES.test(said) ? { ...read, groups: [] } : read;
  const { figures, period, date, spec } = reading;
  const request = readSpec(spec, setting);
  if (!figures[0] || !request || !isOneFigure(reading)) return failure(ONE_MEASURE);
  if (!period || !date) return failure(NO_PERIOD, "AMBIGUOUS", whyQuestions([request], premise, setting));
  const periods = periodsOf(reading, said, setting, areClosing(measuresOf(request)));
  if (!periods)
    return failure("I cannot tell which two periods to compare. Name one, such as last month or March 2025.");

  const filters = filtersApartFrom(date, spec);
  const input = { measure: figures[0].column, ...periods, date, ...(filters.length > 0 && { filters }) };
  const plan = orRefusal(() => planChange(setting.model, input, trialOf(setting)));
  const question = phraseRequest({ ...request, groups: [], date: null }, { why: null });
  return plan.ok ? accept({ ...reading, question, why: { input, premise } }) : failure(plan.message);
}

function periodsOf(
  { period, shift, follows }: Reading,
  rest: string,
  { calendar }: Setting,
  isOfBalances: boolean,
): Pick<ChangeInput, "period" | "versus"> | null {
  if (period?.kind === "each") {
    const [later, earlier, third] = period.names.toSorted().toReversed();
    return later && earlier && !third && COMPARES.test(rest) && !shift ? { period: later, versus: earlier } : null;
  }
  // Said in the question itself, "from March to April" may be one stretch, or the two ends of the change.
  if (period?.kind === "between" && follows && !shift) {
    const { from, to } = spanOf(period, calendar) ?? {};
    return from && to
      ? { period: [from, to.minus({ day: 1 })].map((day) => day.toFormat("yyyy-MM-dd")).join("..") }
      : null;
  }
  if (period?.kind !== "in") return null;
  if (shift === "year") return { period: period.name, versus: "year_before" };
  // "This month vs last month" has become the month so far, which an explanation cuts alike. It cuts no balance.
  if (withoutFiscal(period.name) === `${shift}_to_date` && !isOfBalances) return { period: period.name };
  const span = periodNamed(period.name, calendar);
  const isOneShiftLong = !shift || span?.from.plus({ [shift]: 1 }).equals(span.to);
  return isOneShiftLong ? { period: period.name } : null;
}
