import type { DateTime } from "luxon";
import { labelFor } from "../../charts/labels.ts";
import { exactOf, formatPeriod, type PeriodFormat } from "../core/format-value.ts";
import { distinctBy } from "../core/group-by.ts";
import { memoise } from "../core/memoise.ts";
import { ordinalOf } from "./languages/english.ts";
import type { Evidence } from "./shape.ts";
import { cellOf, type Column, type Row, tableOf } from "./table.ts";
import { wallClock } from "./time-columns.ts";

const DATE = /^\d{4}-\d\d-\d\d/;

/** The ways in which a text may write a day, or the year, half or quarter that it is in. */
export function dateSpellings(day: DateTime, language: string): string[] {
  if (!day.isValid) return [];
  const local = day.setLocale(language);
  const months = [day.toFormat("LLLL"), day.toFormat("LLL")];
  const numeric = { day: "numeric", month: "numeric", year: "numeric" } as const;
  return [
    ...["yyyy", "yyyy-MM", "yyyy-MM-dd", "dd.MM.yyyy", "'Q'q", "'T'q", "q'. Quartal'"].map((pattern) =>
      day.toFormat(pattern),
    ),
    `H${Math.ceil(day.quarter / 2)}`,
    ...months.flatMap((month) =>
      [day.day, ordinalOf(day.day)].flatMap((each) => [`${each} ${month}`, `${month} ${each}`]),
    ),
    ...(["long", "short"] as const).flatMap((month) => [
      local.toLocaleString({ day: "numeric", month }),
      local.toLocaleString({ month }),
    ]),
    local.toLocaleString(numeric),
  ];
}

function periodSpellings(start: DateTime, format: PeriodFormat, language: string): string[] {
  const last = start.plus({ [format.grain]: 1 }).minus({ second: 1 });
  const name = formatPeriod(start, format, language);
  return [
    name,
    ...(format.fiscal ? name.split(" ") : []),
    ...[start, last].flatMap((day) => dateSpellings(day, language)),
  ];
}

/**
 * The labels and periods of a result that hold a digit, in the ways that a text may write them. A label that was typed
 * into the statement is not among them.
 */
export function spellingsOf(evidence: Evidence, language: string): string[] {
  const known = byLanguage(evidence);
  const spellings = known.get(language) ?? [...new Set(allSpellings(evidence, language))];
  known.set(language, spellings);
  return spellings;
}

const byLanguage = memoise<Evidence, Map<string, string[]>>(() => new Map());

function allSpellings(evidence: Evidence, language: string): string[] {
  const { columns, rows, shape } = tableOf(evidence);
  const bounds = [shape.period?.from, shape.period?.to].flatMap((bound) => (bound ? wallClock(bound) : []));
  const days = [...bounds, ...(shape.period?.to ? [wallClock(shape.period.to).minus({ second: 1 })] : [])];
  const balances = new Set(rows.flatMap(({ dates }) => dates.flatMap((date) => date ?? [])));
  const distinct = (column: Column) => distinctBy(rows, (row) => cellOf(row, column));
  return [
    ...[...days, ...[...balances].map(wallClock)].flatMap((day) => dateSpellings(day, language)),
    ...(shape.period?.name?.split(" ") ?? []),
    ...shape.filters.flatMap((filter) =>
      filter.test === "other" ? [] : filter.values.map(String).filter((value) => !exactOf(value)),
    ),
    ...columns.flatMap((column) => [column.name, column.label, labelFor(column.name)].filter((name) => !exactOf(name))),
    ...columns.flatMap((column) =>
      column.role === "measure" ? [] : distinct(column).flatMap((row) => cellSpellings(row, column, language)),
    ),
  ];
}

function cellSpellings(row: Row, column: Column, language: string): string[] {
  const [text, start] = [String(cellOf(row, column) ?? ""), row.starts[column.index]];
  if (start && column.period) return [text, ...periodSpellings(start, column.period, language)];
  if (!/\p{N}/u.test(text) || row.typed.includes(column.index)) return [];
  if (DATE.test(text)) return [text, text.slice(11, 16), ...dateSpellings(wallClock(text), language)];
  if (!exactOf(text) || column.role !== "key") return [text];
  // By itself, a small key would let any count through.
  return text.length > 3
    ? [text]
    : [...column.label.split(" "), "#"].flatMap((word) => [`${word} ${text}`, `${word}${text}`]);
}
