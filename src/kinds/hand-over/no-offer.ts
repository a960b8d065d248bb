import { eventsOf, isDataRead, isOwnQuery, type RunState } from "../../agent/run-state.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { AGENT_READ_LIMITS } from "../../sources/source.ts";
import type { StoredRun } from "../../runs/stored-run.ts";

const TOO_MUCH: ReadonlySet<string | null> = new Set([
  "STATEMENT_TIMEOUT",
  "TOO_COSTLY",
  "TOO_MANY_ROWS",
  "RESULT_TOO_LARGE",
]);

/** The reads of data that failed for their size, time or cost. */
export function readsTooLarge(state: RunState) {
  const failed = new Set(eventsOf(state, "tool-replied").flatMap(({ code, name }) => (TOO_MUCH.has(code) ? name : [])));
  return eventsOf(state, "read-started").filter((read) => failed.has(read.name) && isDataRead(read));
}

/** Said where a query of the run's own source would have come with “Run in full”. */
export function whyNoOffer({ run: { command }, state }: StoredRun): string[] {
  if (!state.ending || !abilitiesOf(command.place).messages) return [];
  const shown = state.presentation && state.results.get(state.presentation.result)?.read;
  const isWanted = command.autoRun || eventsOf(state, "tool-replied").some(({ code }) => code === "NO_WIDER_QUERY");
  const read = state.ending.status === "answered" ? isWanted && shown : readsTooLarge(state).at(-1);
  if (!read || isOwnQuery(read) || !(read.uses ?? read.source)) return [];
  const most = AGENT_READ_LIMITS.rows.toLocaleString("en-US");
  return [
    read.uses
      ? `There is no “Run in full” for rows that come from attached files or from several results, so they end at ${most}. For more, ask for them in parts.`
      : `There is no “Run in full” for rows from another source. To have it, begin the question with “in ${read.source}:”.`,
  ];
}
