import type { ResultSet, UnfinishedPeriod } from "../../core/result-set.ts";
import { unfinishedIn, unfinishedNotes } from "../../semantic/freshness/unfinished.ts";
import { wallTimeOf } from "../../semantic/spec/periods.ts";
import type { AgentCommand } from "../command.ts";
import type { Used } from "./inherit.ts";

/** Marks the periods that an input had marked, and those of the statement's own making that are not all there. */
export function withUnfinished(
  { sql, result }: { readonly sql: string; readonly result: ResultSet },
  used: readonly Used[],
  { now, timeZone }: AgentCommand,
): { result: ResultSet; periodNotes: string[] } {
  // Rows that were read last month have not grown since.
  const readAt = used.flatMap(({ read }) => [read, ...(read.inputs ?? [])]).map(({ at }) => Date.parse(at));
  const then = wallTimeOf(Math.min(Date.parse(now), ...readAt), timeZone);
  const ages = used.flatMap(({ read }) => read.freshness ?? []);
  const own = unfinishedIn(result, sql, then, ages);
  const passedOn = marksIn(result, used).filter(
    (mark) => !own.some(({ column, cell }) => column === mark.column && cell === mark.cell),
  );
  const unfinished = [...passedOn, ...own];
  return {
    result: unfinished.length > 0 ? { ...result, unfinished } : result,
    periodNotes: unfinishedNotes(own, then, ages),
  };
}

function marksIn({ types, rows }: ResultSet, used: readonly Used[]): UnfinishedPeriod[] {
  const start = (cell: unknown) => String(cell).replace(/T00:00:00.*$/, "");
  const marks = new Map(used.flatMap(({ result }) => result.unfinished ?? []).map((mark) => [start(mark.cell), mark]));
  return types.flatMap((type, column) => {
    const cells = type === "date" || type === "timestamp" ? new Set(rows.map((row) => row[column] ?? null)) : [];
    return [...cells].flatMap((cell) => {
      const mark = marks.get(start(cell));
      return mark ? { ...mark, column, cell } : [];
    });
  });
}
