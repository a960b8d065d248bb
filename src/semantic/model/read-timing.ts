import type { MeasureEntry, Report } from "./file-schema.ts";
import { parseLength, parseShift, SHIFT_FORM } from "./lengths.ts";
import type { Accumulation, Aggregate, Balance, Conversion, Measure, SemanticModel, Table } from "./model.ts";
import { pathOfField, readColumns } from "./read-tables.ts";
import { dateOfRows } from "./routes.ts";

type Path = readonly string[];

const STARTS = ["week", "month", "quarter", "year", "fiscal_quarter", "fiscal_year"] as const;

function parseAccumulation(text: string): Accumulation | null {
  if (text === "all_time") return { kind: "all" };
  for (const period of STARTS) {
    if (text === `${period}_to_date`) return { kind: "to-date", period };
    if (text === `first_day_of_${period}`) return { kind: "first-day", period };
  }
  const length = parseShift(text);
  return length && { kind: "trailing", length };
}

export function readBalance(entry: MeasureEntry, table: Table, path: Path, report: Report): Balance | null {
  const { balance, accumulate, per = [] } = entry;
  const accumulation = accumulate ? parseAccumulation(accumulate) : null;
  if (accumulate && !accumulation) {
    report(
      [...path, "accumulate"],
      `"${accumulate}" is not a stretch to accumulate over. Write all_time, month_to_date (or week, quarter, year), or ${SHIFT_FORM}, such as 28 days.`,
    );
  }
  if (per.length > 0 && (!balance || balance === "average" || accumulate || table.span || table.changes)) {
    report(
      [...path, "per"],
      "`per` goes with `balance: closing` or `opening` on a table of snapshots. Add that, or remove `per`.",
    );
  }
  if (!balance && !accumulate) return null;
  return { takes: balance ?? "closing", per: readColumns(per, [...path, "per"], report), accumulation };
}

/** `measureNamed` reports a name that it cannot give a measure for. */
export function readConversion(
  { from: fromName, to: toName, by, within: text }: NonNullable<MeasureEntry["conversion"]>,
  table: Table,
  measureNamed: (name: string, path: Path) => Measure | null,
  path: Path,
  report: Report,
): Conversion | null {
  const events = (key: string, name: string): Aggregate | null => {
    const measure = measureNamed(name, [...path, key]);
    if (measure?.kind === "aggregate" && measure.type === "number" && !measure.balance && !measure.conversion) {
      if (!measure.currency && !measure.rules) return measure;
    }
    const cause = "is not a plain number over rows of events";
    if (measure) report([...path, key], `${name} ${cause}. Name a count or a sum, in one currency.`);
    return null;
  };
  const [from, to, within] = [events("from", fromName), events("to", toName), parseLength(text)];
  if (from && from.table !== table) {
    report([...path, "from"], `A conversion belongs to the table that it starts from. Move it to ${from.table.name}.`);
  }
  if (!within) report([...path, "within"], `"${text}" is not a length of time. Write one such as 7 days or 2 hours.`);
  const pairs = by.flatMap((pair) => {
    const [first, second = first, third] = readColumns(pair.split(/\s*=\s*/), [...path, "by"], report);
    if (third) report([...path, "by"], `"${pair}" is not a column or a pair. Write user_id, or user_id = buyer_id.`);
    return first && second ? { from: first, to: second } : [];
  });
  if (by.length === 0) report([...path, "by"], "Name the column that says whose events they are, such as user_id.");
  return from && to && within && { from, to, by: pairs, within };
}

/** What can be checked only once the joins are known. */
export function checkTiming(model: SemanticModel, report: Report): void {
  const undated = (table: Table) => `${table.name} has no date. Give it a \`time\``;
  for (const table of model.tables.values()) {
    if (!table.changes) continue;
    const path = ["tables", table.name, "changes"];
    if (dateOfRows(model, table)?.table !== table)
      report(path, "A log of changes needs a `time` among its own dimensions: when each change took effect.");
    if (table.key.length === 0) report(path, "A log of changes needs a `key`, which orders changes of one moment.");
  }
  for (const field of model.fields.values()) {
    if (field.kind !== "aggregate" || field.rules) continue;
    const { table, balance, conversion } = field;
    // A `time` that names no date has been reported already.
    if (balance && table.time === null && !dateOfRows(model, table))
      report(pathOfField(field), `${field.name} is taken at a date, but ${undated(table)} or a \`span\`.`);
    for (const { table: events } of conversion ? [conversion.from, conversion.to] : []) {
      const path = [...pathOfField(field), "conversion"];
      if (!dateOfRows(model, events)) report(path, `A conversion puts events in order, but ${undated(events)}.`);
      if (events.key.length === 0) report(path, `A conversion counts each event once. Give ${events.name} a \`key\`.`);
    }
  }
}
