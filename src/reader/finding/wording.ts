import { listOf } from "../../core/text.ts";
import type { WallTime } from "../../semantic/spec/periods.ts";
import { periodText } from "../meaning/phrase-request.ts";
import type { ReadFigure } from "../reading.ts";
import { isPlural } from "../text/inflect.ts";
import { inSentence } from "../text/words.ts";
import type { Row, Sheet } from "./sheet.ts";

const MOST_VALUES_NAMED = 3;

/** The first is for things that are counted. The last is for data in which Highest and Lowest are priorities. */
const SUPERLATIVES = { highest: ["most", "highest", "largest"], lowest: ["fewest", "lowest", "smallest"] };

/** Whether a value can stand in a sentence without being taken for a placeholder, a figure or the sentence's end. */
export function isPlainText(text: string): boolean {
  return /^\p{L}[\p{L}\p{M}\d &'/-]{0,39}$/u.test(text);
}

/** " for Germany, excluding Online". The filters on a column that is shown speak for themselves. */
export function filtersText({ reading: { filters, groups }, labels }: Sheet): string {
  const texts = filters
    .filter(({ field, negated }) => negated || !groups.some(({ column }) => column === field))
    .toSorted((a, b) => Number(a.negated) - Number(b.negated))
    .map(({ field, values, negated }) => {
      if (values.join() === "true") return ` ${negated ? "not " : ""}marked ${inSentence(field)}`;
      const isListed =
        values.length <= MOST_VALUES_NAMED &&
        values.every((value) => isPlainText(value) && !labels.has(value.toLowerCase()));
      return ` ${negated ? "excluding" : "for"} ${isListed ? listOf(values) : `the chosen ${inSentence(field)}`}`;
    });
  return texts.join("");
}

/** Whether the period has not ended, so that its figures will still grow. */
export function isRunning({ reading, span, calendar }: Sheet): boolean {
  return (
    reading.period !== null && span.to !== null && span.to > calendar.now && (span.from ?? calendar.now) <= calendar.now
  );
}

/** " last month", " so far this year". */
export function whenText(sheet: Sheet): string {
  const { period } = sheet.reading;
  if (!period) return "";
  const isSoFar = isRunning(sheet) && period.kind === "in" && period.name !== "today";
  return ` ${isSoFar ? "so far " : ""}${periodText(period).replace(/ to date$/, "")}`;
}

function dayText(time: WallTime): string {
  return time.toFormat("d LLL yyyy");
}

/** " for Germany last month". A rolling period is given by its dates, as its length is in no cell or filter. */
export function scopeText(sheet: Sheet): string {
  const {
    reading,
    span: { from, to },
  } = sheet;
  const { period } = reading;
  const isRolling = period !== null && "name" in period && (period.kind === "after" || /^last_\d/.test(period.name));
  const until = to ? ` to ${dayText(to.minus({ day: 1 }))}` : " on";
  return `${filtersText(sheet)}${isRolling && from ? ` from ${dayText(from)}${until}` : whenText(sheet)}`;
}

export function nameOf({ column }: ReadFigure): string {
  return inSentence(column);
}

/** "The most orders", "the lowest margin". */
export function superlativeOf(figure: ReadFigure, direction: "highest" | "lowest", { labels }: Sheet): string {
  const isThings = figure.isCount && isPlural(nameOf(figure));
  const word = SUPERLATIVES[direction].slice(isThings ? 0 : 1).find((each) => !labels.has(each));
  return `the ${word ?? direction} ${nameOf(figure)}`;
}

/** A change has a meaning only between two amounts, of which the first is above zero and the second is not below. */
export function hasChange(from: ReturnType<Row["amount"]>, to: ReturnType<Row["amount"]>): boolean {
  return from !== null && to !== null && from.gt(0) && to.gte(0);
}

/** ", up 5% from 80 a month earlier". An unfinished period is never said to be down. */
export function comparisonText(row: Row, { column, earlier }: ReadFigure, sheet: Sheet, isUnfinished: boolean): string {
  if (!earlier) return "";
  const [from, to] = [row.amount(earlier), row.amount(column)];
  const then = `${isUnfinished ? "over the same days " : ""}a ${sheet.reading.shift} earlier`;
  if (!from) return `, with nothing to compare it with a ${sheet.reading.shift} earlier`;
  if (!sheet.isComparable || !hasChange(from, to) || (isUnfinished && !to?.gt(from)))
    return `, against {${row.at(earlier)}} ${then}`;
  return `, {change(${row.at(earlier)}, ${row.at(column)})} from {${row.at(earlier)}} ${then}`;
}
