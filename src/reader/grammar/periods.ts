import { periodNamed } from "../../semantic/spec/periods.ts";
import { isDate } from "../lexicon/things.ts";
import { type Clause, type Period, type Shift, within } from "./clause.ts";
import {
  after,
  before,
  either,
  type Input,
  interpret,
  list,
  map,
  meanings,
  optional,
  type Parser,
  say,
  sequence,
  shared,
  word,
} from "./combinators.ts";
import { fixedFiscal, relativeFiscal } from "./fiscal.ts";
import { count, digitYear, dimension } from "./mentions.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const twoDigits = (number: number) => String(number).padStart(2, "0");

export const unit = meanings<Shift>({ week: "week", month: "month", quarter: "quarter", year: "year" });

/** "30 days" as `30d`. */
export const length = map(
  sequence(
    count,
    meanings({ "day|days": "d", "week|weeks": "w", "month|months": "m", "quarter|quarters": "q", "year|years": "y" }),
  ),
  ([number, letter]) => `${number}${letter}`,
);

const year = either(
  digitYear,
  map(meanings({ "this year": 0, "last year": 1 }), (back, { calendar }) => String(calendar.now.year - back)),
);

const month = meanings({
  ...Object.fromEntries(MONTHS.map((name, at) => [`${name}|${name.slice(0, 3)}`, twoDigits(at + 1)])),
  sept: "09",
});

const quarter = meanings({
  "q1|(first|1st) quarter": "Q1",
  "q2|(second|2nd) quarter": "Q2",
  "q3|(third|3rd) quarter": "Q3",
  "q4|(fourth|4th) quarter": "Q4",
});

const day = word((key) => (/^\d\d?(?:st|nd|rd|th)?$/.test(key) ? twoDigits(Number.parseInt(key)) : null));

/** A part of some year, as it follows the year in a name: `03`, `Q1`, `03-14`. */
const partOfYear = either<string>(
  month,
  quarter,
  map(sequence(month, day), (parts) => parts.join("-")),
  map(sequence(day, after("[of]", month)), (parts) => parts.toReversed().join("-")),
);

const ofYear = after("[of|in|,]", year);

const fiscalPeriod = fixedFiscal(quarter);
const datedPart = sequence(partOfYear, ofYear);

/** The years that a question gives, wherever it does. */
function yearsIn(input: Input): string[] {
  return input.words.flatMap(({ key }, at) => [
    ...(/^(?:19|20)\d\d(?:-|$)/.test(key) ? [key.slice(0, 4)] : []),
    ...datedPart(input, at).map(({ value: [, inYear] }) => inYear),
  ]);
}

function latestYear(part: string, { calendar }: Input): number {
  const { year: current } = calendar.now;
  return (periodNamed(`${current}-${part}`, calendar)?.from ?? calendar.now) <= calendar.now ? current : current - 1;
}

/** With no year it is the latest that has begun. In "March and April 2024" it may also share the other's. */
function yearsFor(part: string, input: Input): string[] {
  return [...new Set([String(latestYear(part, input)), ...yearsIn(input)])];
}

/** Marks the clauses of a rule that took a year for granted, so that the answer can say so. */
export function notingYear(rule: Parser<Clause[]>): Parser<Clause[]> {
  return (input, at) =>
    rule(input, at).map(({ value, next }) => {
      const hasPart = input.words.slice(at, next).some((_, step) => partOfYear(input, at + step).length > 0);
      const isFiscal = input.words.some((_, from) => fiscalPeriod(input, from).length > 0);
      const isYearless = hasPart && !isFiscal && yearsIn(input).length === 0;
      return { value: isYearless ? [...value, { kind: "yearless" }] : value, next };
    });
}

const absolute = either(
  after("[calendar] [year]", digitYear),
  fiscalPeriod,
  word((key) => (/^\d{4}-\d\d/.test(key) ? key : null)),
  map(after("[month of]", datedPart), ([part, inYear]) => `${inYear}-${part}`),
  map(sequence(digitYear, quarter), (parts) => parts.join("-")),
  interpret(partOfYear, (part, input) => yearsFor(part, input).map((inYear) => `${inYear}-${part}`)),
);

/** How a spec names one of each. */
export const NAME_FORMATS = { day: "yyyy-MM-dd", month: "yyyy-MM", quarter: "yyyy-'Q'q", year: "yyyy" } as const;

const ROLLING: Record<Shift, string> = { week: "last_7d", month: "last_30d", quarter: "last_3m", year: "last_12m" };

const relative = either<string>(
  say("today|yesterday"),
  // "One month ago" is a step back from the last answer's period.
  interpret(
    sequence(
      count,
      meanings({ "days ago": "day", "months ago": "month", "quarters ago": "quarter", "years ago": "year" }),
    ),
    ([back, name], { calendar }) =>
      back > 1 ? [calendar.now.minus({ [name]: back }).toFormat(NAME_FORMATS[name])] : [],
  ),
  relativeFiscal,
  map(after("(this|[the] current) [calendar]", unit), (name) => `this_${name}`),
  map(after("last|[the] last (full|whole|complete|calendar)", unit), (name) => `last_${name}`),
  map(after("[the|this] past", unit), (name) => ROLLING[name]),
  // "For the last month" is said of the calendar month and of the last thirty days alike.
  interpret(after("the last", unit), (name) => [`last_${name}`, ROLLING[name]]),
  map(after("[the] (last|past|trailing)", length), (span) => `last_${span}`),
  map(before(after("[this|the]", unit), "to date"), (name) => `${name}_to_date`),
  meanings({ wtd: "week_to_date", mtd: "month_to_date", qtd: "quarter_to_date", ytd: "year_to_date" }),
);

/** One stretch of time, by the name that a spec gives it. */
export const periodName = shared(either(relative, after("[the]", absolute)));

const between = (name: string, last: string): Period => ({ kind: "between", name, last });

/** One where a range crosses New Year, as "November to February" does. A leap year has every day that may be named. */
function yearsApart(first: string, last: string, { calendar }: Input): number {
  const [start, end] = [first, last].map((part) => periodNamed(`2024-${part}`, calendar));
  return Number(start && end && end.to <= start.from);
}

function range(opening: string, joint: string): Parser<Period> {
  const parts = sequence(partOfYear, after(joint, partOfYear));
  const wholes = map(sequence(periodName, after(joint, periodName)), ([first, last]) => between(first, last));
  return after(
    opening,
    either(
      // Two parts of a year are left to the rules below, which give them their years together.
      (input, at) => (parts(input, at).length > 0 ? [] : wholes(input, at)),
      map(parts, ([first, last], input) => {
        const start = latestYear(first, input);
        return between(`${start}-${first}`, `${start + yearsApart(first, last, input)}-${last}`);
      }),
      map(sequence(parts, ofYear), ([[first, last], inYear], input) =>
        between(`${Number(inYear) - yearsApart(first, last, input)}-${first}`, `${inYear}-${last}`),
      ),
    ),
  );
}

const IN = "[in|for|during|on|within|of]";
const half = meanings({ "h1|first half": ["01", "06"], "h2|second half": ["07", "12"] });

const period = either<Period>(
  map(after(IN, periodName), within),
  map(after("(in|over|during|within) the last", unit), (name) => within(ROLLING[name])),
  // "Over 2000" may be an amount, and "from 2024" an open range.
  map(after("from|over", relative), within),
  interpret(after("from", absolute), (name): Period[] => [within(name), { kind: "since", name }]),
  map(either(after("so far [in]", periodName), before(after(IN, periodName), "so far")), within),
  map(
    sequence(
      meanings({ "since [the (start|beginning) of]": "since", "before|prior to": "before", after: "after" }),
      periodName,
    ),
    ([kind, name]) => ({ kind, name }),
  ),
  range("between", "and"),
  range("[from|in|for]", "to|through|until|-"),
  map(sequence(after(`${IN} [the]`, half), ofYear), ([[first, last], inYear]) =>
    between(`${inYear}-${first}`, `${inYear}-${last}`),
  ),
  interpret(after(IN, list(absolute, ",|[,] and")), (names): Period[] =>
    names.length > 1 ? [{ kind: "each", names }] : [],
  ),
  map(say("[of|for|over|across] all (time|dates)", "ever|to date|so far"), () => ({ kind: "all" })),
);

const dates = interpret(dimension, ({ fields }) => {
  const found = fields.filter(isDate);
  return found.length > 0 ? [found] : [];
});

const rolling = say("(in|over|during|within) the last (week|month|year)");
const now = map(say("now"), (): Clause[] => [{ kind: "moment" }]);

/** After "in" or "over", "the last month" is the rolling one only. */
const unambiguous: Parser<Period> = (input, at) => {
  const isRolling = rolling(input, at).length > 0;
  return period(input, at).filter(
    ({ value }) => !isRolling || value.kind !== "in" || !/^last_[a-z]+$/.test(value.name),
  );
};

export const periodRule: Parser<Clause[]> = either<Clause[]>(
  map(after("[only|just]", before(unambiguous, "[only]")), (found) => [{ kind: "period", period: found }]),
  map(after("(at|as of|as at) [the] (end|close) of|as of|as at", periodName), (name) => [
    { kind: "moment" },
    { kind: "period", period: within(name) },
  ]),
  map(say("currently|right now|at (present|the moment)|as of now"), () => [{ kind: "moment" }]),
  // At the start, "now" leads on from the last answer.
  (input, at) => (at === input.words.length - 1 ? now(input, at) : []),
  map(after("using|based on|according to|going by", after("[the]", dates)), (found) => [
    { kind: "date", dates: found },
  ]),
  map(sequence(after("(with|where) [a|an|the]", dates), optional(say("is|was")), unambiguous), ([found, , when]) => [
    { kind: "date", dates: found },
    { kind: "period", period: when },
  ]),
);
