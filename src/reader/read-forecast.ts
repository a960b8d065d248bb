import { accept, type Accepted } from "../core/refusal.ts";
import type { ForecastRequest } from "../forecast/forecast-result.ts";
import { type Calendar, type Period, periodNamed, startOf } from "../semantic/spec/periods.ts";
import { filtersApartFrom } from "../semantic/spec/resolve-names.ts";
import { attempt, type Failure, failure, MOST_CHARACTERS } from "./attempt.ts";
import { NUMBER_WORDS } from "./grammar/mentions.ts";
import { phraseRequest } from "./meaning/phrase-request.ts";
import type { Setting } from "./meaning/request.ts";
import { ALONE } from "./meaning/weigh.ts";
import type { Reading } from "./reading.ts";

/** `spec` reads the history. */
export interface ForecastReading extends Reading {
  readonly forecast: ForecastRequest;
}

export const asksForecast = (reading: Reading): reading is ForecastReading => "forecast" in reading;

/** How many periods are read, and how many are estimated where the question does not say. */
const GRAINS = {
  day: { history: 365, ahead: 14 },
  week: { history: 208, ahead: 8 },
  month: { history: 72, ahead: 6 },
  quarter: { history: 40, ahead: 4 },
};
type Grain = keyof typeof GRAINS;

const MOST_AHEAD = 180;
const COURTESY = /^(?:(?:please|can you|could you|show me|give me|what is|what['’]s|the|a|our) )+|,? please$/gi;
const FRAMES = [
  /^(?:forecast|predict|project|projection)(?: of| for)? (?<rest>.+)$/i,
  /^(?<rest>.+) (?:forecast|projection)(?<when> .+)?$/i,
  /^what will (?<rest>.+?) (?:be|look like)(?<when> .+)$/i,
];
const NEXT = new RegExp(
  ` (?:(?:for|over|in) )?(?:the )?(?:next|coming) (?:(?<count>\\d{1,3}|${NUMBER_WORDS.join("|")}) )?(?<unit>day|week|month|quarter|year)s?\\b(?:['’]s?)?`,
  "i",
);
/** “6 months ahead”, and the start of “6-month revenue forecast”. */
const AHEAD = / (\w+) (day|week|month|quarter|year)s? (?:ahead|out)\b|^ (\d+)[ -](day|week|month|quarter|year)\b/i;
const EXAMPLE = "as in “forecast revenue for the next 6 months”";

/** Null unless the question asks for a forecast. What it is of is read as any other question is. */
export function readForecast(text: string, setting: Setting): Accepted<ForecastReading> | Failure | null {
  if (text.length > MOST_CHARACTERS) return null;
  const bare = text
    .replace(/\s+/g, " ")
    .replace(/[ ?!.]+$/, "")
    .trim()
    .replace(COURTESY, "");
  const frame = FRAMES.map((pattern) => pattern.exec(bare)?.groups).find(Boolean);
  if (!frame) return null;
  const asked = ` ${frame.rest}${frame.when ?? ""}`.replace(AHEAD, " next $1$3 $2$4");
  const rest = asked.replace(NEXT, "").trim();
  const { count = "1", unit: word } = NEXT.exec(asked)?.groups ?? {};
  const unit = word?.toLowerCase() as Grain | "year" | undefined;
  const usual = unit === "day" || unit === "week" ? unit : "month";
  // A rate such as churn cannot be read with no period at all.
  const [whole, stepped] = [attempt(rest, setting, ALONE), attempt(`${rest} by ${usual}`, setting, ALONE)];
  const read = whole.ok || !stepped.ok ? whole : stepped;
  if (!read.ok) {
    const horizon = NEXT.exec(asked)?.[0] ?? "";
    return { ...read, options: read.instead.map((request) => `forecast ${phraseRequest(request)}${horizon}`) };
  }
  const { figures, groups, ranking, shift, part, time, period } = read.value;
  if (figures.length !== 1 || groups.length + part.length > 0 || ranking || shift || figures[0]?.share || time?.cycle)
    return failure(`I can forecast one measure at a time, with a filter but no breakdown, ${EXAMPLE}.`);

  const { calendar } = setting;
  const named = period?.kind === "in" ? periodNamed(period.name, calendar) : null;
  const span = unit ? next(Number(count) || NUMBER_WORDS.indexOf(count.toLowerCase()) + 1, unit, calendar) : named;
  const grain = time?.grain ?? usual;
  if (grain === "hour" || grain === "year" || time?.fiscal)
    return failure("I can forecast by day, week, month or calendar quarter.");
  const ahead = horizonOf(span, grain, calendar);
  if (!ahead || (period && (unit || !named)))
    return failure(`A forecast is of up to ${MOST_AHEAD} whole periods that have not begun, ${EXAMPLE}.`);

  const series = time ? read : stepped;
  if (!series.ok) return { ...series, instead: [] };
  const {
    spec,
    date,
    figures: [figure],
  } = series.value;
  // It is read up to the present, so that a period in which the data stops is seen to be unfinished.
  const since = startOf(calendar.now, grain, calendar.weekStart).minus({ [grain]: GRAINS[grain].history });
  const history = {
    field: date ?? "",
    predicate: "greater_than_or_equal_to",
    value: since.toFormat("yyyy-MM-dd"),
  } as const;
  const filters = [...filtersApartFrom(date, spec), history];
  return accept({
    ...series.value,
    question: text,
    spec: { ...spec, filters },
    forecast: { column: figure?.column, ...ahead },
  });
}

function next(count: number, unit: Grain | "year", { now, weekStart }: Calendar): Period {
  const from = startOf(now, unit, weekStart).plus({ [unit]: 1 });
  return { from, to: from.plus({ [unit]: count }) };
}

/** Null unless the span is made of whole periods after the current one. */
function horizonOf(span: Period | null, grain: Grain, calendar: Calendar): Omit<ForecastRequest, "column"> | null {
  if (!span) return { periods: GRAINS[grain].ahead };
  const { from } = next(1, grain, calendar);
  const [after = 0, end = 0] = [span.from, span.to].map((time) => time.diff(from, grain).as(grain));
  const isWhole = Number.isInteger(after) && Number.isInteger(end) && after >= 0 && end > after && end <= MOST_AHEAD;
  return isWhole ? { periods: end - after, after } : null;
}
