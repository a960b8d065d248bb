import type { Decimal } from "decimal.js";
import { Exact, formatCell, formatNumber } from "../../core/format-value.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { listOf, shorten } from "../../core/text.ts";
import { orRefusal, reject } from "../fact.ts";
import { numeralsIn, repeats, shows, valuesIn, visible } from "../numerals.ts";
import type { Evidence } from "../shape.ts";
import { cellText } from "../members.ts";
import { amountOf, cellOf, formatOf, type Table, tableOf } from "../table.ts";
import { Writer } from "../writer.ts";
import { cellsOf, compute, type Computed, namesCells, onlyCell } from "./placeholders.ts";
import { segmentsOf } from "./syntax.ts";

const MOST_PLACEHOLDERS = 60;
const LONGEST_PLACEHOLDER = 600;
const MOST_NUMERALS = 150;
const UP = /\b(?:rose|risen|grew|grown|up|increased?|climbed|gained|jumped|rise|growth)(?: by| of)? $/i;
const DOWN = /\b(?:fell|fallen|dropped|down|decreased?|declined?|shrank|lost|drop|fall)(?: by| of)? $/i;
const NEEDS_NO_VERB = /(?:\b(?:was|were|is|are|been|came|ended|went)|[^\p{L}\s]|^) ?$/u;
const ALTERS_BEFORE = /(?:\d[.,]?|(?:^|[ (])[-+]\p{Sc}?)$/u;
const ALTERS_AFTER = /^(?:[.,]?\d|\s?(?:k|m|b|bn|mn|thousand|million|billion)\b)/i;

const w = new Writer();

/** What a text may hold besides the cited cells. */
export interface AllowedNumerals {
  /** Labels and periods. */
  readonly names: readonly string[];
  readonly values: readonly Decimal[];
}

/**
 * A claim in the released form, with its placeholders computed. Its numerals must be in the cited results, but nothing
 * checks what its words make of them.
 */
export function expandClaim(
  text: string,
  cited: readonly Evidence[],
  allowed: AllowedNumerals,
): Outcome<string, "FIGURE_NOT_IN_EVIDENCE" | "PLACEHOLDER_INVALID"> {
  const tables = cited.map(tableOf);
  const segments = segmentsOf(visible(text));
  if (!segments.ok) return segments;
  const parts = segments.value;
  if (parts.length > 2 * MOST_PLACEHOLDERS + 1)
    return refuse("PLACEHOLDER_INVALID", `A claim holds at most ${MOST_PLACEHOLDERS} placeholders. Split it.`);

  let expanded = "";
  let unit = /^$/;
  for (const [at, { text: own, isPlaceholder }] of parts.entries()) {
    if (!isPlaceholder) {
      expanded += own.replace(unit, "");
      continue;
    }
    const rest = parts
      .slice(at + 1)
      .map((part) => (part.isPlaceholder ? "0" : part.text))
      .join("");
    const filled = orRefusal(() => fill(own, tables, expanded, rest));
    if (!filled.ok) return refuse("PLACEHOLDER_INVALID", `{${shorten(own, 120)}}: ${filled.message}`);
    // A unit that the placeholder prints is not given twice.
    expanded = (/^-?[\p{Sc}A-Z]/u.test(filled.value) ? expanded.replace(/\p{Sc}$/u, "") : expanded) + filled.value;
    unit = /(?:%|points?|change|unchanged)$/.test(filled.value)
      ? /^ ?(?:%|percentage points?|percent\b|points?\b|pp\b)/
      : /^$/;
  }

  const written = parts.map((part) => (part.isPlaceholder ? "·" : part.text)).join("");
  const numerals = numeralsIn(written, [...allowed.names, ...tables.flatMap(durationsIn)]);
  if (numerals.length > MOST_NUMERALS)
    return refuse("FIGURE_NOT_IN_EVIDENCE", `A claim holds at most ${MOST_NUMERALS} figures. Split it.`);
  const held = numerals.length > 0 ? tables.flatMap(heldBy) : [];
  const strays = numerals.filter(
    (numeral) => !repeats(numeral, allowed.values) && !held.some((value) => shows(numeral, value)),
  );
  if (strays.length === 0) return accept(expanded);
  const named = listOf([...new Set(strays.map((numeral) => numeral.text))].slice(0, 12));
  return refuse(
    "FIGURE_NOT_IN_EVIDENCE",
    `No cell or row count of ${listOf(tables.map(({ name }) => name))} holds ${named}. Ask for a fact instead.`,
  );
}

function heldBy({ columns, rows }: Table): Decimal[] {
  const cells = columns.flatMap((column) =>
    rows.flatMap((row) => {
      if (row.typed.includes(column.index) || column.period || /date|timestamp/.test(column.type)) return [];
      return amountOf(row, column) ?? valuesIn(String(cellOf(row, column)));
    }),
  );
  const labels = columns.filter(({ role }) => role !== "measure");
  const counts = [rows.length, ...labels.map((column) => new Set(rows.map((row) => cellOf(row, column))).size)];
  return [...cells, ...counts.map((count) => new Exact(count))];
}

function durationsIn({ columns, rows }: Table): string[] {
  const timed = columns.filter(({ format }) => format?.style === "duration");
  return timed.flatMap((column) => rows.map((row) => formatCell(cellOf(row, column), column.type, column.format)));
}

function fill(text: string, tables: readonly Table[], lead: string, rest: string): string {
  if (text.length > LONGEST_PLACEHOLDER)
    reject("FACT_INVALID", `It is over ${LONGEST_PLACEHOLDER} characters. Shorten it.`);
  const cells = namesCells(text, tables) ? cellsOf(text, tables) : null;
  if (cells && cells.column.role !== "measure") return cellText(w, { ...onlyCell(cells), typed: [] }, cells.column);
  const computed = compute(text, tables);
  if (ALTERS_BEFORE.test(lead) || ALTERS_AFTER.test(rest))
    reject("FACT_INVALID", "It prints the whole number. Put no digit, sign or scale next to it.");
  return worded(computed, lead, rest);
}

/** A direction that the words before it already give is not said twice, and must be the right one. */
function worded(computed: Computed, lead: string, rest: string): string {
  const { value, style } = computed;
  const direction = UP.test(lead) ? 1 : DOWN.test(lead) ? -1 : 0;
  const size = printed({ ...computed, value: value.abs() });
  if (style === "difference")
    return direction !== 0 || /\bby $/.test(lead) || /^ (?:more|less|fewer|higher|lower|ahead|behind)\b/.test(rest)
      ? size
      : printed(computed);
  if (style !== "change") return direction < 0 && value.lt(0) ? size : printed(computed);
  if (direction !== 0 && direction !== value.cmp(0))
    reject("FACT_INVALID", "It went the other way than the word before it says.");
  if (direction !== 0) return size;
  if (/\b(?:of|by|an?) $/.test(lead)) return `${value.gt(0) ? "+" : ""}${printed(computed)}`;
  const [up, down, same] = NEEDS_NO_VERB.test(lead) ? ["up", "down", "unchanged"] : ["rose", "fell", "did not change"];
  return value.isZero() ? same : `${value.gt(0) ? up : down} ${size}`;
}

function printed({ value, style, cells: { rows, column } }: Computed): string {
  const format = rows[0] ? formatOf(rows[0], column) : null;
  if (format?.style === "percent" && (style === "change" || style === "difference"))
    return `${value.lt(0) ? "-" : ""}${w.movement(new Exact(0), value, format).absolute}`;
  return style === "percent" || style === "change"
    ? w.percent(value)
    : formatNumber(value, style === "plain" ? null : format);
}
