import { callName } from "../agent/calls.ts";
import type { Read } from "../agent/events.ts";
import { firstStartOf } from "../agent/run-state.ts";
import { DEFINITIONS } from "../agent/schema-evidence.ts";
import { countOf, listOf, shorten } from "../core/text.ts";
import type { Answer } from "../runs/answer.ts";
import type { Command } from "../runs/command.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { moment, sourceLabel } from "./wording.ts";

export interface Footnote {
  readonly number: number;
  readonly text: string;
  /** It was read for an earlier question, and its text says when. */
  readonly recalled: boolean;
}

export function footnotesOf({ run, state }: StoredRun, { cited }: Answer): Footnote[] {
  return cited.map((read, index) => {
    // A combined result is as old as its oldest read.
    const times = [read, ...(read.inputs ?? [])].flatMap(({ kind, at }) => (kind === "file" ? [] : at));
    const [oldest = read.at] = times.sort();
    const recalled =
      Boolean(state.results.get(read.name)?.recalled) ||
      (read.uses !== undefined && Date.parse(oldest) < (firstStartOf(state) ?? 0));
    const earlier = recalled ? `, read ${moment(oldest, run.command.timeZone)}` : "";
    return { number: index + 1, text: `${describeRead(read)}${earlier}`, recalled };
  });
}

export function describeRead({ name, kind, tables, rowCount, operations, item, call, source }: Read): string {
  if (call) return `The reply of ${callName(call)}`;
  if (name === DEFINITIONS) return "The team's definitions";
  if (kind === "schema") return `The database's catalogue${tables.length > 0 ? `, on ${listOf(tables)}` : ""}`;
  if (operations) {
    return `The ${operations.kind} reading: ${operations.available ? countOf(rowCount, "row") : "not available"}`;
  }
  const what = tables.length > 0 ? listOf(tables) : "a query";
  const from = source ? `${what} in ${source}` : what;
  if (kind === "plan") return `The engine's estimates for reading ${from}`;
  if (kind === "comparison") return `The engine's estimates for two ways of reading ${from}`;
  if (kind === "profile") return `Counts of the columns of ${from}`;
  return `${rowCount === 0 ? "No rows" : countOf(rowCount, "row")} from ${from}${item ? `, on ${shorten(item, 60)}` : ""}`;
}

/** The sources that the figures come from, which may not be the one that was asked, or else their files. */
export function sourcesLabel(command: Command, { cited }: Pick<Answer, "cited">): string {
  const reads = cited.flatMap((read) => read.inputs ?? read).filter(({ uses }) => !uses);
  const sources = reads.flatMap(({ kind, source }) => (kind === "file" ? [] : (source ?? sourceLabel(command))));
  const names = sources.length > 0 ? sources : reads.flatMap(({ tables }) => tables);
  return listOf([...new Set(names)]) || sourceLabel(command);
}
