import { hasCalendarYears } from "../meaning/settle-fiscal.ts";
import { plural } from "../text/inflect.ts";
import { capitalised, inSentence } from "../text/words.ts";
import type { Sheet } from "./sheet.ts";
import { isPlainText, isRunning } from "./wording.ts";

const LONGEST = 500;
const MOST = 8;

/** Each gives a line for a choice that neither the answer nor the planner's reading, with its dates and filters, shows. */
const ASSUMPTIONS: readonly ((sheet: Sheet) => string | readonly string[] | false | null)[] = [
  ({ reading: { follows, question, filters, part } }) => {
    const isQuotable = [...filters.flatMap(({ values }) => values), ...part].every(isPlainText);
    return (
      follows &&
      (isQuotable ? `Read as a follow-up: ${question}.` : "Read as a follow-up, keeping what it did not change.")
    );
  },
  ({ reading: { period, date } }) =>
    !period &&
    (date ? `All dates are included, going by ${date}.` : "No period was given, so nothing is left out by date."),
  ({ reading: { period, fiscalYear } }) =>
    (fiscalYear?.firstMonth ?? 1) > 1 &&
    hasCalendarYears(period) &&
    "The period is a calendar one. Say “fiscal” for the fiscal one.",
  (sheet) =>
    sheet.reading.shift !== null &&
    !sheet.reading.time &&
    isRunning(sheet) &&
    `It is compared with the same days a ${sheet.reading.shift} earlier. Today is not over, while the day that it is set against is.`,
  ({ reading }) =>
    reading.figures.flatMap(({ column, ratio }) => (ratio ? `${column} is ${ratio[0]} divided by ${ratio[1]}.` : [])),
  ({ reading }) =>
    reading.groups.flatMap(({ column, mergesNamesakes }) =>
      mergesNamesakes ? `${capitalised(plural(inSentence(column)))} with the same name are counted together.` : [],
    ),
  ({ reading: { ranking, time } }) =>
    ranking !== null && !ranking.ofTime && time !== null && "They are ranked over the whole period.",
  ({ reading: { ranking, time } }) =>
    ranking?.ofTime === true &&
    ranking.direction === "lowest" &&
    Boolean(time?.grain) &&
    `A ${time?.grain} in which the data begins or ends may be incomplete.`,
  ({ reading: { time } }) => time?.cycle === "day_of_week" && "Days are numbered from Monday to Sunday.",
];

export function assumptionsOf(sheet: Sheet): string[] {
  return ASSUMPTIONS.flatMap((assumption) => assumption(sheet) || [])
    .filter(({ length }) => length <= LONGEST)
    .slice(0, MOST);
}
