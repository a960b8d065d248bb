import { DateTime } from "luxon";
import { labelFor } from "../../charts/labels.ts";
import { formatIn } from "../core/column-traits.ts";
import { exactOf, formatCell, formatExactly } from "../core/format-value.ts";
import type { Cell, ColumnType, ResultSet, ValueFormat } from "../core/result-set.ts";
import type { Part, TableColumn, TablePart } from "./message.ts";

/** More than any platform shows. */
const MOST_ROWS = 200;
/** Writing a number takes time, and a wide table shows few rows anywhere. */
const MOST_CELLS = 4_000;
/** More columns than this do not fit a phone. */
const WIDEST_RECORD = 6;
/** What an infinity sorts as, since JSON has none. */
const HUGE = 1e300;
/** Not the digits of a name such as Q1. */
const FIGURE = /(?<![\p{L}\d])\d+(?:[.,]\d+)*/gu;
const NAMES_SOMETHING = /(?:^|\s)(?:year|yr|id|no|code|zip|key)$/i;

/** One value is a headline; anything else is a table. No rows show nothing, and nor does one row that `finding` states. */
export function resultParts(result: ResultSet, finding = "", language = "en"): Part[] {
  const table = tableOf(result, language);
  const [first, ...others] = table.rows;
  if (!first) return [];
  if (others.length === 0 && first.every((text, index) => states(finding, text, result.rows[0]?.[index]))) return [];
  if (others.length === 0 && first.length > WIDEST_RECORD) return [recordOf(table)];
  const isHeadline =
    others.length === 0 && first.length === 1 && exactOf(result.rows[0]?.[0]) && result.types[0] === "number";
  return isHeadline ? [{ kind: "headline", value: first[0] ?? "", label: table.columns[0]?.label ?? "" }] : [table];
}

/** One row, turned so that each field has a line. */
function recordOf({ columns, rows: [row = []] }: TablePart): TablePart {
  const [head, ...fields] = columns.map(({ label }, at) => [label, row[at] ?? ""]);
  const headings = (head ?? []).map((label): TableColumn => ({ label, align: "left" }));
  return { kind: "table", columns: headings, rows: fields, totalRows: fields.length };
}

export function tableOf(result: ResultSet, language = "en"): TablePart {
  const rows = result.rows.slice(0, Math.min(MOST_ROWS, Math.ceil(MOST_CELLS / result.columns.length)));
  const columns = result.columns.map((name, index) => {
    const [label, type] = [result.labels?.[index] ?? labelFor(name), result.types[index] ?? "string"];
    const cells = rows.map((row) => row[index] ?? null);
    const format = result.formats?.[index] ?? (type === "number" ? inferredFormat(label, cells) : null);
    const texts = rows.map((row) =>
      formatCell(row[index] ?? null, type, formatIn(result, index, row) ?? format, language),
    );
    const tidied =
      type === "timestamp"
        ? withoutMidnight(texts)
        : type === "number" && !format
          ? aligned(cells, texts, language)
          : texts;
    // Cents would make a rounded estimate look exact.
    const isRounded = result.forecast && cells.every((cell) => exactOf(cell)?.isInteger());
    const shown = isRounded ? tidied.map((text) => text.replace(/[.,]00(?!\d)/, "")) : tidied;
    const align = type === "number" && format?.style !== "label" ? "right" : "left";
    return { label, align, ...sortKeysOf(cells, type), texts: shown } as const;
  });
  return {
    kind: "table",
    columns: columns.map(({ texts: _texts, ...column }) => column),
    rows: rows.map((_, row) => columns.map(({ texts }) => texts[row] ?? "")),
    totalRows: result.rows.length,
  };
}

/** Whether a finding gives a cell, as its table would or rounded to at most two places. */
function states(finding: string, shown: string, cell: Cell | undefined): boolean {
  const figures: readonly string[] = finding.match(FIGURE) ?? [];
  const own = shown.match(FIGURE) ?? [];
  if (own.length > 0 && finding.includes(shown) && own.every((figure) => figures.includes(figure))) return true;
  const amount = exactOf(cell)?.abs();
  if (!amount) return own.length === 0 && /\p{L}/u.test(shown) && finding.includes(shown);
  // Small amounts round to 0 or 1, which a finding may hold for other reasons.
  const places = amount.gte(100) || amount.isInteger() ? [0, 1, 2] : [1, 2];
  return places.some((count) => figures.some((figure) => figure.replaceAll(",", "") === amount.toFixed(count)));
}

function sortKeysOf(cells: readonly Cell[], type: ColumnType): Pick<TableColumn, "sortKeys"> {
  if (type === "string" || type === "boolean") return {};
  const keyOf = (cell: Cell) =>
    type === "number" ? Number(cell) : DateTime.fromISO(String(cell).replace(" ", "T"), { zone: "utc" }).toMillis();
  const keys = cells.map((cell) => (cell === null ? Number.NaN : keyOf(cell)));
  return { sortKeys: keys.map((key) => (Number.isNaN(key) ? null : Math.max(-HUGE, Math.min(HUGE, key)))) };
}

/** Years and ids are not quantities: nobody writes 2,025. */
function inferredFormat(label: string, cells: readonly Cell[]): ValueFormat | null {
  const whole = cells.every((cell) => cell === null || exactOf(cell)?.isInteger());
  return whole && NAMES_SOMETHING.test(label) && !/\bper\b/i.test(label) ? { style: "label" } : null;
}

/** Pads 39.6 to 39.60 beside 523.06, so that the points line up. */
function aligned(cells: readonly Cell[], texts: readonly string[], language: string): readonly string[] {
  const values = cells.map(exactOf);
  const shown = values.map(
    (value) => value && (value.abs().lt(1) ? value.toSignificantDigits(3) : value.toDecimalPlaces(2)),
  );
  const places = Math.max(...shown.map((value) => value?.decimalPlaces() ?? 0));
  const isNearOne = values.some((value, at) => value?.lt(1) && shown[at]?.eq(1));
  if (places === 0 || places > 2 || isNearOne) return texts;
  return shown.map((value, at) =>
    value ? formatExactly(value, language, { minimumFractionDigits: places }) : (texts[at] ?? ""),
  );
}

/** Many databases keep dates as timestamps at midnight. */
function withoutMidnight(texts: readonly string[]): readonly string[] {
  const midnight = / 00:00:00(?:Z|[+-][\d:]+)?$/;
  return texts.every((text) => midnight.test(text) || !/\d/.test(text))
    ? texts.map((text) => text.replace(midnight, ""))
    : texts;
}
