import { listOf } from "../../core/text.ts";
import type { ReadFigure } from "../reading.ts";
import { plural } from "../text/inflect.ts";
import { inSentence } from "../text/words.ts";
import { isWhole } from "./periods.ts";
import { level, ranked, type Row, type Sheet } from "./sheet.ts";
import { comparisonText, hasChange, isRunning, nameOf, scopeText, superlativeOf } from "./wording.ts";

const MOST_TIES_NAMED = 3;

/** The leader and those behind it, where the rows are members of a dimension or ranked periods. */
export function breakdownClaims(sheet: Sheet): string[] {
  const [figure, ...others] = sheet.reading.figures;
  if (!figure) return [];
  const asked = partClaims(sheet, figure);
  if (asked.length > 0)
    return [...asked, ...(isAsked(sheet, ranked(sheet.rows, figure.column)[0]) ? [] : leaderClaims(sheet, figure, ""))];
  const leader = leaderClaims(sheet, figure, scopeText(sheet));
  const unnamed = unnamedClaims(sheet, figure);
  if (leader.length === 0 || unnamed.length > 0) return [...leader, ...unnamed];
  const rest = figure.earlier ? moverClaims(sheet, figure) : followerClaims(sheet, figure);
  return [...leader, ...(others.length > 0 ? others.flatMap((other) => leaderClaims(sheet, other, "")) : rest)];
}

const directionOf = ({ reading }: Sheet) => reading.ranking?.direction ?? "highest";
const labelOf = ({ member, when }: Row) => [member, when].filter(Boolean).join(" on ");

/** A period that is only partly there is not among the lowest for that. */
function contenders(sheet: Sheet): readonly Row[] {
  if (sheet.reading.time?.grain && directionOf(sheet) === "lowest")
    return sheet.rows.filter((row) => isWhole(row, sheet));
  return sheet.rows.filter(({ isNamed }) => isNamed);
}

/** Rows with no value are no member, but they matter where they outweigh all the members. */
function unnamedClaims(sheet: Sheet, figure: ReadFigure): string[] {
  const [first] = ranked(sheet.rows, figure.column, directionOf(sheet));
  if (!first || first.isNamed || !first.isQuotable) return [];
  return [`for ${labelOf(first)}, the figure is {${first.at(figure.column)}}${shareText(first, figure, sheet)}.`];
}

/** "Regions", "months". */
function membersOf({ reading: { groups, time } }: Sheet): string {
  return groups.length > 1 ? "combinations" : plural(inSentence((groups[0] ?? time)?.column ?? "row"));
}

function leaderClaims(sheet: Sheet, figure: ReadFigure, scope: string): string[] {
  const { column } = figure;
  const direction = directionOf(sheet);
  const order = ranked(contenders(sheet), column, direction);
  const leaders = level(order, column);
  const leader = leaders.find(({ isQuotable }) => isQuotable);
  if (!leader) return [];
  const amount = `{${leader.at(column)}}`;
  const compared = comparisonText(leader, figure, sheet, isRunning(sheet));
  if (sheet.rows.length === 1 && !sheet.reading.ranking)
    return [`${nameOf(figure)}${scope} came to ${amount} for ${labelOf(leader)}${compared}.`];

  const isOutdone = ranked(sheet.rows, column, direction)[0]?.isNamed === false;
  const among = isOutdone
    ? `among named ${membersOf(sheet)}, `
    : direction === "lowest"
      ? amongText(sheet, figure)
      : "";
  const title = `${superlativeOf(figure, direction, sheet)}${scope}`;
  if (leaders.length === 1)
    return [`${among}${labelOf(leader)} had ${title}, at ${amount}${shareText(leader, figure, sheet)}${compared}.`];
  const mayGoOn = sheet.reading.ranking !== null && leaders.length === order.length;
  if (
    mayGoOn ||
    sheet.reading.groups.length > 1 ||
    leaders.length > MOST_TIES_NAMED ||
    !leaders.every(({ isQuotable }) => isQuotable)
  ) {
    return [`${among}several ${membersOf(sheet)} tie for ${title}: ${labelOf(leader)} is among them, at ${amount}.`];
  }
  return [
    `${listOf(leaders.map((row) => `${labelOf(row)} ({${row.at(column)}})`))} tie for ${title}${among && ` ${among.replace(/, $/, "")}`}.`,
  ];
}

/** A member with no rows is not in the result, though it has less than any that is. */
function amongText(sheet: Sheet, figure: ReadFigure): string {
  const whole = sheet.reading.time && contenders(sheet).length < sheet.rows.length ? "full " : "";
  if (!figure.isTotal) return whole && `among full ${membersOf(sheet)}, `;
  return `among ${whole}${membersOf(sheet)} with any ${nameOf(figure)}, `;
}

/** Whether the rows are all the parts of a whole, and none is negative. */
function hasShares({ reading, rows }: Sheet, { column, addsUp }: ReadFigure): boolean {
  const isPicked = reading.filters.some(
    ({ field, negated }) => !negated && reading.groups.some((group) => group.column === field),
  );
  const isSound = rows.every((row) => row.cell(column) === null || row.amount(column)?.gte(0));
  return addsUp && !reading.ranking && !isPicked && isSound && rows.some((row) => row.amount(column)?.gt(0));
}

function shareText(row: Row, figure: ReadFigure, sheet: Sheet): string {
  const { column, share, earlier } = figure;
  if (share) return row.amount(share) ? `, a share of {${row.at(share)}}` : "";
  const isWorthIt = !earlier && hasShares(sheet, figure) && ranked(sheet.rows, column).length > 1;
  return isWorthIt ? `, or {share(${row.at(column)}, sum(${column}))} of the total of {sum(${column})}` : "";
}

function followerClaims(sheet: Sheet, figure: ReadFigure): string[] {
  const { column, share } = figure;
  const order = ranked(sheet.reading.time ? contenders(sheet) : sheet.rows, column, directionOf(sheet));
  const behind = order.slice(level(order, column).length);
  const [next, last] = [behind[0], behind.at(-1)];
  if (!next?.isQuotable || !next.isNamed || !last || level(behind, column).length > 1) return [];
  const stated = (row: Row) => `{${row.at(column)}}${share && row.amount(share) ? ` ({${row.at(share)}})` : ""}`;
  const isLastAlone =
    last !== next && last.isQuotable && last.isNamed && level(behind.toReversed(), column).length === 1;
  const end = isLastAlone && !sheet.reading.ranking ? `, and ${labelOf(last)} trails at ${stated(last)}` : "";
  return [`${labelOf(next)} follows at ${stated(next)}${end}.`];
}

/** The members that moved furthest each way, by amount and not by percentage, which favours the tiny. */
function moverClaims(sheet: Sheet, { column, earlier }: ReadFigure): string[] {
  if (!earlier || !sheet.isComparable) return [];
  const moves = sheet.rows
    .flatMap((row) => {
      const [from, to] = [row.amount(earlier), row.amount(column)];
      return from && to ? [{ row, by: to.minus(from), isPlain: hasChange(from, to) }] : [];
    })
    .sort((a, b) => b.by.cmp(a.by));
  const [gain, loss] = [moves[0], isRunning(sheet) ? undefined : moves.at(-1)];
  const told = [gain?.by.gt(0) && { ...gain, word: "rise" }, loss?.by.lt(0) && { ...loss, word: "drop" }];
  const [leader] = ranked(sheet.rows, column, directionOf(sheet));
  return (loss?.row === leader ? told.toReversed() : told).flatMap((move) => {
    if (!move || !move.row.isQuotable || !move.isPlain || moves.length < 2) return [];
    if (moves.filter(({ by }) => by.eq(move.by)).length > 1) return [];
    const { row, word } = move;
    const [from, to] = [row.at(earlier), row.at(column)];
    if (row === leader && level(ranked(sheet.rows, column, directionOf(sheet)), column).length === 1)
      return `that is also the biggest ${word} in amount.`;
    return `the biggest ${word} in amount was for ${labelOf(row)}, which {change(${from}, ${to})} to {${to}}.`;
  });
}

function isAsked({ reading }: Sheet, row: Row | undefined): boolean {
  const label = String(row?.cell(reading.groups[0]?.column ?? "")).toLowerCase();
  return reading.part.some((value) => value.toLowerCase() === label);
}

function partClaims(sheet: Sheet, figure: ReadFigure): string[] {
  const { column, share } = figure;
  if (!share || sheet.reading.part.length === 0) return [];
  const rows = sheet.rows.filter((row) => isAsked(sheet, row) && row.amount(share));
  const whole = `${nameOf(figure)}${scopeText(sheet)}`;
  if (rows.length === 0) return [`what you asked about has no recorded share of ${whole}.`];
  return rows
    .filter(({ isQuotable }) => isQuotable)
    .slice(0, MOST_TIES_NAMED)
    .map((row) => `${row.member} made up {${row.at(share)}} of ${whole}, with {${row.at(column)}}.`);
}
