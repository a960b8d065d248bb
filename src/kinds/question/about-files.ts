import type { Stop } from "../../agent/next-step.ts";
import { eventsOf, type RunState } from "../../agent/run-state.ts";
import { DEFAULT_WORKFLOW } from "../../agent/workflows.ts";
import { endedRunsIn } from "../../ledger/runs.ts";
import type { Reading } from "../../reader/reading.ts";
import { attachedTables } from "../../runs/attachments/attached-tables.ts";
import { withFilesAsSource } from "../../runs/attachments/files-as-source.ts";
import { isWait, type RunWithSource, type Wait } from "../../runs/context.ts";
import { loadState } from "../../runs/stored-run.ts";
import { tryPlainQuestion } from "./plain-question.ts";

const RUNS_LOOKED_AT = 6;

const broughtTables = (state: RunState) => eventsOf(state, "attached").some(({ tables }) => tables.length > 0);

/**
 * Keeps a question that may be about a file from being answered, in silence, from the source alone. It goes to the
 * model, which sees both. Without one it is read against the files, and only a follow-up may fall to the source.
 */
export async function mindingFiles(
  run: RunWithSource,
  answer: (run: RunWithSource) => Promise<Stop | Wait>,
): Promise<Stop | Wait> {
  const { command, journal } = run;
  const isBrought = broughtTables(journal.state());
  const tables = await attachedTables(run);
  const follows = tables.length > 0 && (await lastUsedFiles(run));
  if (tables.length === 0 || !(isBrought || follows)) return answer(run);

  const ofSource = follows ? withoutLatest(run) : run;
  if (command.namesSource && !isBrought) return answer(ofSource);
  if (command.model || command.workflow !== DEFAULT_WORKFLOW)
    return answer({ ...run, command: { ...command, plain: false, forModel: true } });

  const meant = isBrought ? tables.filter(({ runId }) => runId === run.id) : tables;
  const ofFiles = await withFilesAsSource(
    isBrought ? withoutLatest(run) : withLatestSpec(run),
    meant,
    tryPlainQuestion,
  );
  if (isBrought || journal.state().briefing) return ofFiles;
  const outcome = await answer(ofSource);
  return isWait(outcome) || journal.state().briefing ? outcome : ofFiles;
}

/** Whether the thread's latest run to bring or read anything brought or read a file. */
async function lastUsedFiles({ session, thread }: RunWithSource): Promise<boolean> {
  for (const { id } of await endedRunsIn(session, { thread, withEvent: "started", most: RUNS_LOOKED_AT })) {
    const state = await loadState(session, id, "facts");
    const reads = [...state.results.values()].flatMap(({ read }) =>
      read.kind === "schema" ? [] : (read.inputs ?? read),
    );
    if (broughtTables(state) || reads.some(({ kind }) => kind === "file")) return true;
    if (reads.length > 0) return false;
  }
  return false;
}

/** The last answer was about other tables, so no fragment builds on it. */
function withoutLatest(run: RunWithSource): RunWithSource {
  return { ...run, history: async () => ({ ...(await run.history()), latest: null, defined: [] }) };
}

/** The history leaves out a spec that was not for the run's source. Here it is for the very same tables. */
function withLatestSpec(run: RunWithSource): RunWithSource {
  async function history() {
    const { latest, ...rest } = await run.history();
    const spec = (latest?.reading as Reading | undefined)?.spec;
    return { ...rest, latest: latest && spec ? { ...latest, spec } : null };
  }
  return { ...run, history };
}
