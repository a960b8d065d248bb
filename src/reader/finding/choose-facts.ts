import { distinctBy } from "../../core/group-by.ts";
import { hasBothSigns } from "../../facts/arithmetic.ts";
import type { Selector } from "../../facts/fact.ts";
import { withOpenEnd } from "../../facts/kinds/series.ts";
import { type ResultFact, stateFact } from "../../facts/state-fact.ts";
import { amountOf, cellOf, inTimeOrder, type Row } from "../../facts/table.ts";
import { Exact } from "../../core/format-value.ts";
import type { ReadFigure } from "../reading.ts";
import { cellsOf, columnOf, isRunning, type Sheet } from "./sheet.ts";

const MOST_CURRENCIES = 4;
const MOST_PARTS = 3;
/** The members are set against each other, so their total is not what was asked for. */
const APART = /\b(?:vs|versus|compared?|against|by|each|per|which|split)\b/i;

/** Tries the facts that would answer the question, and keeps those that stand. There is at least one. */
export function chooseFacts(sheet: Sheet): ResultFact[] {
  const { reading, evidence, w } = sheet;
  const standing = (facts: readonly ResultFact[]) => facts.filter((fact) => stateFact(fact, evidence, w).ok);
  const empty = standing([{ kind: "none", columns: reading.figures.map(({ column }) => column) }]);
  if (empty.length > 0) return empty;

  const { figures, time } = reading;
  return figures.flatMap((figure, at): ResultFact[] => {
    const { column } = figure;
    const scopes = scopesOf(sheet, figure);
    // Several measures or currencies get one fact each.
    const isBrief = scopes.length > 1 || (figures.length > 1 && (at > 0 || !time));
    const facts = scopes.flatMap((where): ResultFact[] => {
      const kept = standing(factsOf(sheet, figure, where)).slice(0, isBrief ? 1 : undefined);
      return kept.length > 0 ? kept : [{ kind: "list", column, where }];
    });
    return facts.length > 0 ? facts : [{ kind: "list", column }];
  });
}

/** The rows that can be set against each other: all, or those of each currency. None where a list says it best. */
function scopesOf(sheet: Sheet, figure: ReadFigure): (Selector | undefined)[] {
  if (hasNoShares(sheet, figure)) return [];
  const { groups, time, shift } = sheet.reading;
  const name = sheet.table.columns[columnOf(sheet, figure.column)?.currency ?? -1]?.name;
  const codes = cellsOf(sheet, name);
  if (!name || codes.length < 2) return [undefined];
  const isOneEach = !time && !shift && groups.every(({ column }) => column === name);
  return isOneEach || codes.length > MOST_CURRENCIES ? [] : codes.map((code) => ({ [name]: code }));
}

/** Shares were asked for, of amounts that are not the parts of a whole. */
export function hasNoShares(sheet: Sheet, { column, share }: ReadFigure): boolean {
  const amounts = columnOf(sheet, column);
  return Boolean(share && amounts && hasBothSigns(sheet.table.rows, amounts));
}

function factsOf(sheet: Sheet, figure: ReadFigure, where?: Selector): ResultFact[] {
  const { groups, time, ranking } = sheet.reading;
  if (!time && groups.length === 0) return [{ kind: "value", column: figure.column, where }];
  if (!time || time.cycle || ranking?.ofTime) return breakdown(sheet, figure, where);
  return groups.length > 0 ? lines(sheet, figure, where) : trend(sheet, figure, where);
}

/** The leader and those behind it, after the total or the shares that were asked for. */
function breakdown(sheet: Sheet, { column, earlier, share }: ReadFigure, where?: Selector): ResultFact[] {
  const { ranking, groups, filters, part, figures, time } = sheet.reading;
  const group = groups[0]?.column ?? "";
  const rank = { kind: "rank", column, where, end: ranking?.direction ?? "highest" } as const;
  if (share && part.length > 0) {
    const shares = part
      .slice(0, MOST_PARTS)
      .map((member): ResultFact => ({ kind: "share", column, where, row: { [group]: member } }));
    const leader = String(sheet.table.rows[0]?.cells[columnOf(sheet, group)?.index ?? 0]).toLowerCase();
    return part.some((member) => member.toLowerCase() === leader) ? shares : [...shares, rank];
  }
  if (earlier) {
    const ends = isRunning(sheet) ? (["highest"] as const) : (["highest", "lowest"] as const);
    const movers = ends.map((end) => ({ ...rank, end, against: { column: earlier } }));
    return [rank, ...(sheet.table.rows.length > 1 ? movers : [])];
  }
  const isUnion =
    !ranking &&
    !share &&
    !time &&
    groups.length === 1 &&
    sheet.table.rows.length > 1 &&
    filters.some(({ field, negated }) => field === group && !negated) &&
    !APART.test(sheet.asked);
  const total = isUnion ? [{ kind: "total", column, where } as const] : [];
  return [...total, figures.length > 1 ? rank : { ...rank, top: 2 }];
}

/** One row for each period, in time order, with a mark on the last where the data may stop in the middle of it. */
export function periodsOf({ table }: Sheet): Row[] {
  const { axis, rows } = table;
  if (!axis) return [];
  const periods = distinctBy(inTimeOrder(rows, axis), (row) => cellOf(row, axis));
  const points = periods.map((row) => ({ row, value: new Exact(0) }));
  return withOpenEnd(table, axis, points).map(({ row }) => row);
}

function during({ table: { axis } }: Sheet, row: Row | undefined): Selector {
  return axis && row ? { [axis.name]: cellOf(row, axis) } : {};
}

/** Where one line stands. Periods that were named one by one are set against each other. */
function trend(sheet: Sheet, { column }: ReadFigure, where?: Selector): ResultFact[] {
  const { period } = sheet.reading;
  const amounts = columnOf(sheet, column);
  const rows = sheet.table.axis ? inTimeOrder(sheet.table.rows, sheet.table.axis) : [];
  if (period?.kind === "each" && rows.length > 1) {
    const [from, to] = distinctBy(rows, (row) => JSON.stringify(during(sheet, row))).slice(-2);
    const change = { kind: "change", column, where, from: during(sheet, from), to: during(sheet, to) } as const;
    return rows.length > 2 ? [change, { kind: "rank", column, where }] : [change];
  }
  const hasTotal =
    period && !periodsOf(sheet).at(-1)?.partial && rows.filter((row) => amounts && amountOf(row, amounts)).length > 2;
  return [{ kind: "series", column, where }, ...(hasTotal ? [{ kind: "total", column, where } as const] : [])];
}

/** Which of several lines is ahead: over the whole period, where they add up, and in the latest full one. */
function lines(sheet: Sheet, { column, share }: ReadFigure, where?: Selector): ResultFact[] {
  const { groups, part } = sheet.reading;
  const group = groups[0]?.column ?? "";
  const periods = periodsOf(sheet);
  const isWhole = ({ partial }: Row) => !partial || columnOf(sheet, column)?.balance;
  const latest = { ...where, ...during(sheet, periods.findLast(isWhole) ?? periods.at(-1)) };
  const shares = part
    .slice(0, MOST_PARTS)
    .map((member): ResultFact => ({ kind: "share", column, where: latest, row: { [group]: member } }));
  const overall = { kind: "rank", column, where, by: group, top: 2 } as const;
  return [...(share ? shares : periods.length > 1 ? [overall] : []), { kind: "rank", column, where: latest }];
}
