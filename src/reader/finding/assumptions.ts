import { capitalised } from "../../core/text.ts";
import { memberOf } from "../../facts/members.ts";
import { shownNameIn } from "../../semantic/model/dbt-rules.ts";
import { sumsBeside } from "../../semantic/model/sums-beside.ts";
import type { Writer } from "../../facts/writer.ts";
import type { Reading } from "../reading.ts";
import { hasCalendarYears } from "../meaning/settle-fiscal.ts";
import { hasNoShares, periodsOf } from "./choose-facts.ts";
import { FINDING_PHRASES } from "./phrases.ts";
import { cellsOf, columnOf, isRunning, type Sheet } from "./sheet.ts";

const LONGEST = 500;
const PLAIN_VALUE = /^\p{L}[\p{L}\p{M}\d &'/-]{0,39}$/u;

/** What the question took from the thread or the calendar. These come first, and the answer always shows them. */
export function restated({ follows, isYearless, question, filters, part }: Reading, w: Writer): string[] {
  const say = w.from(FINDING_PHRASES);
  const values = [...filters.flatMap((filter) => filter.values), ...part];
  const isQuotable = values.every((value) => PLAIN_VALUE.test(value)) && question.length < LONGEST / 2;
  return [
    ...(follows ? [say.followUp(isQuotable ? question.replace(/\?$/, "") : null)] : []),
    ...(isYearless ? [say.latestYear] : []),
  ];
}

/** How many lines `restated` gives. */
export function restatements({ follows, isYearless }: Pick<Reading, "follows" | "isYearless">): number {
  return Number(follows) + Number(isYearless ?? false);
}

/** A line for each choice that neither the facts nor the planner's reading, with its dates and filters, shows. */
export function assumptionsOf(sheet: Sheet): string[] {
  const { reading, table, model, w } = sheet;
  const { part, period, date, fiscalYear, shift, time, ranking, figures, groups } = reading;
  const say = w.from(FINDING_PHRASES);
  const members = new Set(cellsOf(sheet, groups[0]?.column).map((cell) => String(cell).toLowerCase()));
  const absent = part.filter((member) => !members.has(member.toLowerCase()));
  const isOfBalances = figures.every(({ column }) => columnOf(sheet, column)?.balance);
  // A single line says so in its own sentence.
  const last = groups.length > 0 && !isOfBalances && !ranking?.ofTime ? periodsOf(sheet).at(-1) : undefined;
  const sums = figures.flatMap(({ column }) => {
    const field = model.fields.get(column);
    return field?.kind === "aggregate" ? sumsBeside(model, field) : [];
  });
  const lines = [
    sums.length > 0 &&
      say.countsRows(
        w.list(
          sums.slice(0, 3).map(({ name }) => `“${w.say.name(name)}”`),
          3,
          "disjunction",
        ),
      ),
    absent.length > 0 &&
      members.size > 0 &&
      say.noShare(
        w.list(
          absent.map((member) => w.label(member)),
          4,
        ),
      ),
    figures.some((figure) => hasNoShares(sheet, figure) && columnOf(sheet, figure.column)?.share === undefined) &&
      w.paragraph(w.say.noShares),
    last?.partial &&
      table.axis &&
      capitalised(say.incomplete(memberOf(w, { ...last, partial: null }, [table.axis]), last.partial === "clock")),
    !period && (time || !isOfBalances) && say.allDates(date && shownNameIn(model, date)),
    (fiscalYear?.firstMonth ?? 1) > 1 && hasCalendarYears(period) && say.calendar,
    shift && !time && !isOfBalances && isRunning(sheet) && say.sameDays(w.say.earlier(shift, false)),
    ...figures.map(({ column, ratio }) => ratio && say.ratio(column, ...ratio)),
    ...groups.map(
      ({ column, mergesNamesakes }) =>
        mergesNamesakes && say.namesakes(capitalised(w.say.plural(w.say.name(shownNameIn(model, column))))),
    ),
    ranking && !ranking.ofTime && time && say.rankedOverall,
    ranking?.ofTime && ranking.direction === "lowest" && time?.grain && say.edges,
    time?.cycle === "day_of_week" && say.weekdays,
  ];
  return lines.flatMap((line) => (line && line.length <= LONGEST ? line : []));
}
