import type { Decimal } from "decimal.js";
import type { ReadFigure } from "../reading.ts";
import { isOver, periodOf, type Timeline, timelineOf } from "./periods.ts";
import { level, ranked, type Row, type Sheet } from "./sheet.ts";
import { comparisonText, filtersText, hasChange, nameOf, superlativeOf } from "./wording.ts";

const during = (row: Row, { reading }: Sheet) =>
  `${reading.time?.grain === "day" ? "on" : reading.time?.grain === "hour" ? "at" : "in"} ${row.when}`;

/** Where one line stands, where it peaked, and what is still missing from its end. */
export function trendClaims(sheet: Sheet): string[] {
  const [figure, ...others] = sheet.reading.figures;
  if (!figure) return [];
  const lineOf = ({ column }: ReadFigure) =>
    timelineOf(
      sheet.rows.filter((row) => row.amount(column)),
      sheet,
    );
  const line = lineOf(figure);
  const rest = others.flatMap((other) => latestClaims(sheet, other, lineOf(other)));
  return [
    ...latestClaims(sheet, figure, line),
    ...(others.length > 0 ? rest : peakClaims(sheet, figure, line)),
    ...endClaims(sheet, figure, line),
  ];
}

function latestClaims(sheet: Sheet, figure: ReadFigure, { rows, whole, head }: Timeline): string[] {
  const { column, earlier, isTotal } = figure;
  const [latest, before] = [whole.at(-1), whole.at(-2)];
  if (!latest) return [];
  const { time, period } = sheet.reading;
  const note = latest === rows.at(-1) || period?.kind === "each" ? "" : `, the latest full ${time?.grain},`;
  const subject = `${nameOf(figure)}${filtersText(sheet)}`;
  const stated = `${subject} ${during(latest, sheet)}${note} ${isTotal ? "came to" : "was"} {${latest.at(column)}}`;
  if (earlier) {
    const start = periodOf(latest, sheet)?.from.minus({ [sheet.reading.shift ?? "year"]: 1 });
    const isAgainstHead = head && start && periodOf(head, sheet)?.from.equals(start) && latest.amount(earlier);
    if (!isAgainstHead) return [`${stated}${comparisonText(latest, figure, sheet, false)}.`];
    return [`${stated}, against {${head.at(column)}} ${during(head, sheet)}, when the data begins.`];
  }
  const isNext = before && periodOf(before, sheet)?.to.toMillis() === periodOf(latest, sheet)?.from.toMillis();
  if (!before || !(isNext || period?.kind === "each")) return [`${stated}.`];
  const isFair = sheet.isComparable && before !== head && hasChange(before.amount(column), latest.amount(column));
  const [change, was] = [`{change(${before.at(column)}, ${latest.at(column)})}`, `{${before.at(column)}}`];
  if (period?.kind === "each" && isFair)
    return [`${stated}, against ${was} ${during(before, sheet)}.`, `that is a change of ${change}.`];
  return [
    isFair
      ? `${stated}, ${change} from ${was} the ${time?.grain} before.`
      : `${stated}, against ${was} ${during(before, sheet)}.`,
  ];
}

function peakClaims(sheet: Sheet, figure: ReadFigure, { rows, whole }: Timeline): string[] {
  const { column, addsUp } = figure;
  // An average over part of a period can be high by chance, where a total can only be too low.
  const [peak, tied] = level(ranked(figure.isTotal ? rows : whole, column), column);
  if (!peak || rows.length < 3) return [];
  const isTold = peak === rows.at(-1) && !whole.includes(peak);
  const among = !figure.isTotal && whole.length < rows.length ? `among full ${sheet.reading.time?.grain}s, ` : "";
  const high = peak === whole.at(-1) ? `that is the peak` : `the peak was {${peak.at(column)}} ${during(peak, sheet)}`;
  const claims = tied || isTold ? [] : [`${among}${high}`];
  const isComplete = sheet.rows.every((row) => row.cell(column) === null || row.amount(column));
  const total =
    addsUp && isComplete && sheet.reading.period && whole.at(-1) === rows.at(-1)
      ? [`the whole period adds up to {sum(${column})}`]
      : [];
  return [...claims, ...total].map((claim) => `${claim}.`);
}

function endClaims(sheet: Sheet, figure: ReadFigure, { rows, whole, tail }: Timeline): string[] {
  const last = rows.at(-1);
  if (!last || whole.includes(last)) return [];
  const amount = `{${last.at(figure.column)}}`;
  if (tail)
    return [`the data ends ${during(last, sheet)}, which may be incomplete: its ${nameOf(figure)} came to ${amount}.`];
  if (!isOver(last, sheet)) return [`${last.when} is not over, with ${nameOf(figure)} at ${amount} so far.`];
  return [`the dates asked for cover only part of ${last.when}, with ${nameOf(figure)} at ${amount}.`];
}

/** Which of several lines is ahead: over the whole period, where they add up, and in the latest full one. */
export function seriesClaims(sheet: Sheet): string[] {
  const {
    figures: [figure],
    groups: [group],
    part,
  } = sheet.reading;
  if (!figure || !group) return [];
  const { column, share } = figure;
  const key = (row: Row) => row.cell(group.identity ?? group.column);
  const { rows, whole } = timelineOf(sheet.rows, sheet);
  const latest = whole.at(-1);
  const time = sheet.reading.time?.column ?? "";
  const recent = sheet.rows.filter((row) => latest && row.cell(time) === latest.cell(time));

  const claims = figure.addsUp && !share ? overallClaims(sheet, figure, key) : [];
  const asked = recent.filter((row) => part.some((value) => value.toLowerCase() === String(key(row)).toLowerCase()));
  const [leader, tied] = level(ranked(recent, column), column);
  for (const row of asked.slice(0, 2)) {
    if (share && row.isQuotable && row.amount(share))
      claims.push(`${during(row, sheet)}, ${row.member} made up {${row.at(share)}} of ${nameOf(figure)}.`);
  }
  if (leader?.isQuotable && !tied && recent.length > 1 && !asked.includes(leader)) {
    const portion = share && leader.amount(share) ? `, a share of {${leader.at(share)}}` : "";
    const among = sheet.reading.ranking ? "among these, " : "";
    claims.push(
      `${among}${leader.member} had ${superlativeOf(figure, "highest", sheet)} ${during(leader, sheet)}, at {${leader.at(column)}}${portion}.`,
    );
  }
  const last = rows.at(-1);
  return last && !isOver(last, sheet) && claims.length > 0 ? [...claims, `${last.when} is not over.`] : claims;
}

function overallClaims(sheet: Sheet, figure: ReadFigure, key: (row: Row) => unknown): string[] {
  const { column } = figure;
  if (sheet.rows.some((row) => row.cell(column) !== null && !row.amount(column))) return [];
  const totals = new Map<unknown, { row: Row; total: Decimal }>();
  for (const row of sheet.rows) {
    const amount = row.amount(column);
    if (amount) totals.set(key(row), { row, total: amount.plus(totals.get(key(row))?.total ?? 0) });
  }
  const [first, second] = [...totals.values()].sort((a, b) => b.total.cmp(a.total));
  if (!first?.row.isQuotable || !second || second.total.eq(first.total)) return [];
  const runnerUp = second.row.isQuotable
    ? `, against {sum(${second.row.inGroup(column)})} for ${second.row.member}`
    : "";
  return [
    `${sheet.reading.ranking ? "of these, " : ""}${first.row.member} had ${superlativeOf(figure, "highest", sheet)}${filtersText(sheet)} over the whole period, a total of {sum(${first.row.inGroup(column)})}${runnerUp}.`,
  ];
}
