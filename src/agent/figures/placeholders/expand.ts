import { accept } from "../../../core/refusal.ts";
import { shorten } from "../../../core/text.ts";
import { dimensionOf } from "../sentences/label-mentions.ts";
import { grainOf } from "../sentences/period-mentions.ts";
import type { Piece } from "../sentences/read-sentences.ts";
import { isTyped } from "../../../facts/sql/origin.ts";
import { hasHonestDigits } from "../tables/labels.ts";
import { cellText, type Table } from "../tables/table.ts";
import { SCALE_WORDS } from "../text/number-words.ts";
import { yearOf } from "../text/periods.ts";
import { termsOf, visible } from "../text/terms.ts";
import { needsOneRow } from "./aggregates.ts";
import { cellsOf, type Selected } from "./cells.ts";
import { compute } from "./compute.ts";
import type { Computed } from "./computed.ts";
import { callOf, invalid, type Parsed, segmentsOf } from "./syntax.ts";

/** A text with its placeholders computed. They are put into words later, once their sentence is understood. */
export interface Expanded {
  readonly parts: readonly (string | Computed)[];
  readonly pieces: readonly Piece[];
  readonly problems: readonly string[];
}

const MAX_PLACEHOLDERS = 60;
const MAX_PLACEHOLDER_LENGTH = 600;

export function expand(text: string, tables: readonly Table[]): Expanded {
  const segments = segmentsOf(text);
  if (!segments.ok) return { parts: [], pieces: [], problems: [segments.message] };
  if (segments.value.length > 2 * MAX_PLACEHOLDERS + 1) {
    return { parts: [], pieces: [], problems: [`A text holds at most ${MAX_PLACEHOLDERS} placeholders. Split it.`] };
  }
  const [parts, pieces, problems]: [(string | Computed)[], Piece[], string[]] = [[], [], []];
  for (const [at, { text: own, isPlaceholder }] of segments.value.entries()) {
    if (!isPlaceholder) {
      parts.push(own);
      pieces.push(
        ...termsOf(own).map((term, nth) => (nth === 0 && at > 0 ? { ...term, glued: /^\S/.test(own) } : term)),
      );
      continue;
    }
    const [lead = "", rest = ""] = [segments.value[at - 1]?.text, segments.value[at + 1]?.text];
    const piece = { kind: "mark", text: "<n>", raw: `{${shorten(own, 120)}}`, glued: /\S$/.test(lead) } as const;
    const filled =
      own.length > MAX_PLACEHOLDER_LENGTH
        ? invalid(`It is over ${MAX_PLACEHOLDER_LENGTH} characters. Shorten it.`)
        : fill(own, tables, piece);
    if (!filled.ok) {
      problems.push(`${piece.raw}: ${filled.message}`);
      pieces.push(piece);
      continue;
    }
    const touchesNext =
      at + 2 < segments.value.length && termsOf(rest).every((term) => /^[.,]$/.test(term.text)) && !/\s/.test(rest);
    if (touchesNext || altersValue(lead, rest, typeof filled.value.part !== "string")) {
      problems.push(`${piece.raw} prints the whole number. Put no digit, sign or scale next to it.`);
    }
    parts.push(filled.value.part);
    pieces.push(...filled.value.pieces);
  }
  return { parts, pieces, problems };
}

function altersValue(lead: string, rest: string, isAmount: boolean): boolean {
  const [first, second] = termsOf(rest.slice(0, 40));
  const tail = termsOf(lead.slice(-40))
    .map((term) => (term.glued ? "" : " ") + term.text)
    .join("");
  const isScaled = SCALE_WORDS.has(first?.text ?? "") || /^(?:k|m|b|bn|mn|mm|e)$/.test(first?.text ?? "");
  const hasDigits =
    /^\S/.test(rest) &&
    (first?.kind === "numeral" || (/^[.,]$/.test(first?.text ?? "") && second?.kind === "numeral" && second.glued));
  const isSigned = /\S$/.test(lead)
    ? /(?:\d[.,]?|[ (][.]|(?:[ (])[-+]\p{Sc}?)$/u.test(tail) && !/^[-–]\p{Sc}?$/u.test(lead)
    : / (?:minus|negative)$/.test(tail);
  return hasDigits || (isAmount ? isScaled || isSigned : /\d$/.test(lead));
}

function fill(
  text: string,
  tables: readonly Table[],
  piece: Piece,
): Parsed<{ part: string | Computed; pieces: readonly Piece[] }> {
  const cells = callOf(text) ? null : cellsOf(text, tables);
  if (cells?.ok && cells.value.column.amounts.length === 0) return labelOf(cells.value, piece);
  const computed = compute(text, tables);
  return computed.ok
    ? accept({ part: computed.value, pieces: [{ ...piece, stands: { computed: computed.value } }] })
    : computed;
}

/** A placeholder for a name or a date names its row, as the name itself would. */
function labelOf(cells: Selected, piece: Piece): Parsed<{ part: string; pieces: readonly Piece[] }> {
  const { table, column, rows } = cells;
  const [row = -1] = rows;
  const cell = column.cells[row];
  if (cell === undefined || cells.rows.some((other) => column.cells[other] !== cell)) return needsOneRow(cells);
  if (cell === null) return invalid(`${column.name} is null in that row. Say that it is missing.`);
  if (table.cut && !cells.isListed && table.rows.length > cells.rows.length)
    return invalid(`${table.name} was cut by a limit, so that row may not be in it. Query for it.`);
  const period = table.timelines.find((line) => line.columns.includes(column))?.periods[row] ?? null;
  const isStartOfPeriod = period && !period.day && (column.type === "date" || column.type === "timestamp");
  const format = column.format ?? (isStartOfPeriod ? ({ style: "period", grain: grainOf(period) } as const) : null);
  const part = visible(cellText({ ...column, format }, row)).replace(/\s+/g, " ");
  const terms = termsOf(part);
  const isTypedNumber = column.type === "number" && !period && isTyped(column.origin, Number(cell));
  if (isTypedNumber || (!period && !hasHonestDigits(terms, column, table.filters)))
    return invalid(`${column.name} holds digits typed into the statement. Read them from the data.`);
  const hits = new Map([
    [table, { column, rows: new Set(table.rows.filter((other) => column.cells[other] === cell)) }],
  ]);
  const own = period && yearOf(String(cell)) ? { year: period.year } : period;
  const dimension = own ? grainOf(own) : dimensionOf(column);
  return accept({
    part,
    pieces: [{ ...piece, raw: shorten(part, 80), stands: { mention: { dimension, hits, period: own } } }],
  });
}
