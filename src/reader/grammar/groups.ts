import type { Grain } from "../../core/result-set.ts";
import { fieldPhrases } from "../lexicon/field-phrases.ts";
import { eventKey, isDate } from "../lexicon/things.ts";
import type { Axis, Clause } from "./clause.ts";
import {
  after,
  before,
  either,
  interpret,
  list,
  map,
  meanings,
  type Parser,
  say,
  sequence,
  word,
} from "./combinators.ts";
import { fiscalUnit, fiscalUnits } from "./fiscal.ts";
import { dimension, thing } from "./mentions.ts";

const grain = meanings<Grain>({
  "hour|hours": "hour",
  "day|days|date|dates": "day",
  "week|weeks": "week",
  "month|months": "month",
  "quarter|quarters": "quarter",
  "year|years": "year",
});

const timeBy = (unit: Grain | "any"): Axis => ({ kind: "time", grain: unit, dates: null });

/** "Signup", in "by signup month". */
const event = interpret(
  word((key) => key),
  (key, { model }) => [fieldPhrases(model).events.get(eventKey([key]))].filter((dates) => dates !== undefined),
);

/** Something to group or rank by. */
export const axis: Parser<Axis> = either<Axis>(
  interpret(dimension, (found): Axis[] => {
    const [dates, others] = [found.fields.filter(isDate), found.fields.filter((field) => !isDate(field))];
    const isOwnDate = found.fit === "partial" && /^(?:date|day|time|week|month|quarter|year)s?$/i.test(found.text);
    return [
      ...(others.length > 0 ? [{ kind: "dimension", dimension: { ...found, fields: others } } as const] : []),
      ...(dates.length > 0 && !isOwnDate ? [{ kind: "time", grain: "day", dates } as const] : []),
    ];
  }),
  interpret(sequence(before(thing, "['s]"), dimension), ([owners, found]): Axis[] =>
    found.fields.some(isDate) ? [] : [{ kind: "dimension", dimension: { ...found, owners } }],
  ),
  map(after("[calendar]", grain), timeBy),
  map(either(fiscalUnit, fiscalUnits), (unit) => ({ kind: "time", grain: unit, fiscal: true, dates: null })),
  interpret(sequence(event, grain), ([dates, unit]): Axis[] => [{ kind: "time", grain: unit, dates }]),
  map(
    meanings({ "(day|days) of [the] week|weekday": "day_of_week", "(hour|hours|time) of [the] day": "hour" }),
    (cycle) => ({ kind: "cycle", cycle }),
  ),
);

const grouped = (found: Axis, each: boolean): Clause => ({ kind: "group", axis: found, each });

const adverb = meanings<Grain>({
  hourly: "hour",
  "daily|day by day": "day",
  "weekly|week by week": "week",
  "monthly|month by month": "month",
  "quarterly|quarter by quarter": "quarter",
  "yearly|annual|annually|year by year": "year",
});

/** "Monthly", in "total monthly revenue". */
export const grainAdjective = map(adverb, (unit) => [grouped(timeBy(unit), true)]);

const MOVING = "(going|trending) (up|down)|rising|falling|growing|declining";
const BY = "[broken down|split|grouped|breakdown|down|out|up] by [each]|(across|between|among) [all|the]";
const EACH = "per|[for|in|from|of|on] (each|every)";

export const groupRule: Parser<Clause[]> = either<Clause[]>(
  map(after(BY, list(axis, ",|[,] (and|then|and then) [by]")), (all) => all.map((found) => grouped(found, false))),
  map(after(EACH, list(axis, ",|[,] and [per|each]")), (all) => all.map((found) => grouped(found, true))),
  map(before(after("(do|does|did) each", axis), "have|get|make|generate|earn|bring in"), (found) => [
    grouped(found, true),
  ]),
  map(adverb, (unit) => [grouped(timeBy(unit), false)]),
  map(say("over time|[the] trend|trends|trending|trended|[a|the] trend (of|in|for)", MOVING), () => [
    grouped(timeBy("any"), false),
  ]),
);
