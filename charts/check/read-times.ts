import { FixedOffsetZone } from "luxon";
import type { FiscalYear } from "../../src/core/fiscal-year.ts";
import type { Cell, Grain } from "../../src/core/result-set.ts";
import { DAY_MS, HOUR_MS, rulerFor } from "../calendar.ts";
import { humanise } from "../labels.ts";
import type { Column } from "./find-columns.ts";

export interface Times {
  /** One for each row, as in `TimeAxis`. */
  readonly positions: readonly (number | null)[];
  readonly grain: Grain | null;
  readonly fiscal?: FiscalYear | undefined;
  readonly zone: string | null;
  readonly language?: string | undefined;
}

type Cells = Omit<Column, "label">;

interface Reading {
  readonly clock: number;
  readonly offsetMinutes: number | null;
  /** Set where the spelling itself names a period. */
  readonly grain: Grain | null;
}

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;

const PERIOD_SPELLINGS: readonly { pattern: RegExp; grain: Grain }[] = [
  { pattern: /^(?<year>[12]\d{3})$/, grain: "year" },
  { pattern: /^(?<year>[12]\d{3})[-/](?<part>0[1-9]|1[0-2])$/, grain: "month" },
  { pattern: /^(?<year>[12]\d{3})[- ]?Q(?<part>[1-4])$/i, grain: "quarter" },
  { pattern: /^Q(?<part>[1-4])[- ](?<year>[12]\d{3})$/i, grain: "quarter" },
];

/** The column as times, or null unless every value in it is one. */
export function readTimes(column: Cells): Times | null {
  // A large result has few periods among its many rows.
  const byCell = new Map<Cell, Reading>();
  for (const cell of column.cells) {
    if (cell === null || byCell.has(cell)) continue;
    const reading = read(cell, column);
    if (!reading) return null;
    byCell.set(cell, reading);
  }
  const present = [...byCell.values()];
  const [first] = present;
  if (!first || present.some(({ grain }) => grain !== first.grain)) return null;
  if (!spellingMeansTime(first.grain, column)) return null;

  // Midnights are dates, whatever their offset. Hours keep their true distance across a change of the clocks.
  const areDates = present.every(({ clock }) => clock % DAY_MS === 0);
  const offset = areDates ? null : present.reduce((a, b) => (b.clock < a.clock ? b : a)).offsetMinutes;
  const positionOf = ({ clock, offsetMinutes }: Reading): number =>
    offset === null ? clock : clock + (offset - (offsetMinutes ?? offset)) * 60_000;
  return {
    positions: column.cells.map((cell) => {
      const reading = byCell.get(cell);
      return reading ? positionOf(reading) : null;
    }),
    grain: first.grain ?? grainOf([...new Set(present.map(positionOf))], column),
    ...(column.format?.style === "period" &&
      column.format.fiscal && { grain: column.format.grain, fiscal: column.format.fiscal }),
    ...(column.language && { language: column.language }),
    zone: offset === null ? null : FixedOffsetZone.instance(offset).name,
  };
}

function read(cell: Cell, column: Cells): Reading | undefined {
  const text = column.type === "number" ? String(Number(cell)) : String(cell);
  for (const { pattern, grain } of PERIOD_SPELLINGS) {
    const groups = pattern.exec(text)?.groups;
    if (!groups) continue;
    const month = (Number(groups.part ?? 1) - 1) * rulerFor(grain).period;
    return { clock: Date.UTC(Number(groups.year), month), offsetMinutes: null, grain };
  }
  const [, date, hour = "00", minute = "00", second = "0", offset] = TIMESTAMP.exec(text) ?? [];
  const start = Date.parse(`${date}T${hour}:${minute}:00Z`);
  // Date.parse turns 30 February into a day in March.
  if (Number.isNaN(start) || new Date(start).toISOString().slice(0, 10) !== date) return undefined;
  return { clock: start + Number(second) * 1_000, offsetMinutes: offset ? minutesIn(offset) : null, grain: null };
}

function minutesIn(offset: string): number {
  const digits = offset.replace(/\D/g, "");
  return (offset.startsWith("-") ? -1 : 1) * (Number(digits.slice(0, 2)) * 60 + Number(digits.slice(2)));
}

/** `2024` can be a price or an id, and `2025-03` a week or a season. */
function spellingMeansTime(grain: Grain | null, column: Cells): boolean {
  const name = humanise(column.name);
  if (column.format?.style === "period" && column.format.grain === grain) return true;
  if (grain === "month") return !/\b(?:week|wk|season|quarter)\b/i.test(name);
  if (grain !== "year" || /year|\b(?:yr|fy)\b|%Y/i.test(name)) return true;
  if (isIdentifier(column.name) || !["label", "number"].includes(column.format?.style ?? "number")) return false;
  const years = new Set(column.cells.filter((cell) => cell !== null).map(Number));
  const [earliest, latest] = [Math.min(...years), Math.max(...years)];
  return earliest >= 1900 && latest <= 2100 && latest - earliest < years.size * 2;
}

export function isIdentifier(columnName: string): boolean {
  return /\b(?:id|code|zip|sku|key|no)$/i.test(humanise(columnName));
}

function grainOf(times: readonly number[], column: Cells): Grain | null {
  if (times.some((time) => time % HOUR_MS !== 0)) return null;
  if (times.some((time) => time % DAY_MS !== 0)) return "hour";
  const allStart = (grain: Grain): boolean => {
    const { measure, timeAt, period } = rulerFor(grain);
    return times.every((time) => timeAt(measure(time)) === time && measure(time) % period === 0);
  };
  const stated = column.format?.style === "period" ? column.format.grain : undefined;
  if (stated === "hour" || stated === "day" || stated === "week") return stated;
  if (!allStart("month")) return "day";
  // A fiscal year or quarter that is not known for one starts in some other month, and is drawn as that month.
  if (stated) return allStart(stated) ? stated : "month";
  if (/month/i.test(column.name)) return "month";
  if (allStart("year")) return "year";
  return allStart("quarter") && (times.length > 2 || /quarter/i.test(column.name)) ? "quarter" : "month";
}
