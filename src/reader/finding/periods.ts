import { DateTime } from "luxon";
import type { Period } from "../../semantic/spec/periods.ts";
import type { Row, Sheet } from "./sheet.ts";

/** The stretch of time that a row of a trend stands for. */
export function periodOf(row: Row, { reading: { time } }: Sheet): Period | null {
  const cell = time ? row.cell(time.column) : null;
  if (!time?.grain || typeof cell !== "string") return null;
  const from = DateTime.fromISO(cell.replace(" ", "T").slice(0, "2000-01-01T00:00:00".length), {
    zone: "utc",
    locale: "en-US",
  });
  return from.isValid ? { from, to: from.plus({ [time.grain]: 1 }) } : null;
}

export function isOver(row: Row, sheet: Sheet): boolean {
  const period = periodOf(row, sheet);
  return period !== null && period.to <= sheet.calendar.now;
}

/** Whether the data had stopped arriving before the row's period ended. */
function isCutShort(row: Row, { reading: { time }, result }: Sheet): boolean {
  return (
    time !== null &&
    (result.unfinished ?? []).some(({ cell, cause }) => cause === "data" && cell === row.cell(time.column))
  );
}

/** Whether a row's period has ended, and lies wholly within the dates that were asked for. */
export function isWhole(row: Row, sheet: Sheet): boolean {
  const [period, { from, to }] = [periodOf(row, sheet), sheet.span];
  return (
    period !== null &&
    isOver(row, sheet) &&
    !isCutShort(row, sheet) &&
    period.from >= (from ?? period.from) &&
    period.to <= (to ?? period.to)
  );
}

export interface Timeline {
  /** In time order. */
  readonly rows: readonly Row[];
  /** Those that can be set against each other. */
  readonly whole: readonly Row[];
  /** The last row, where the data stops there, before the dates asked for do. It may stop in the middle of it. */
  readonly tail: Row | null;
  /** The same at the start. */
  readonly head: Row | null;
}

export function timelineOf(all: readonly Row[], sheet: Sheet): Timeline {
  const dated = all.flatMap((row) => {
    const period = periodOf(row, sheet);
    return period && row.isQuotable ? [{ row, ...period }] : [];
  });
  dated.sort((a, b) => a.from.toMillis() - b.from.toMillis());
  const [first, last] = [dated[0], dated.at(-1)];
  const { span, calendar, reading } = sheet;
  const grain = reading.time?.grain ?? "day";
  const isLong = grain !== "day" && grain !== "hour" && reading.period?.kind !== "each";
  // A period that has only just begun may have no rows yet, so only a finished one counts as missing.
  const stops = last && last.to.plus({ [grain]: 1 }) <= DateTime.min(calendar.now, span.to ?? calendar.now);
  const starts = first && (!span.from || span.from < first.from);
  const [tail, head] = [
    last && ((isLong && stops) || isCutShort(last.row, sheet)) ? last.row : null,
    isLong && starts ? first.row : null,
  ];
  const whole = dated.filter(({ row, from }) => isWhole(row, sheet) && !(tail && last?.from.equals(from)));
  return { rows: dated.map(({ row }) => row), whole: whole.map(({ row }) => row), tail, head };
}
