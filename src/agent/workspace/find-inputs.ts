import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { listOf } from "../../core/text.ts";
import type { AgentContext, HeldFile } from "../context.ts";
import type { Read } from "../events.ts";
import { recordUses } from "../other-sources.ts";
import { isDataRead } from "../run-state.ts";
import { inFull } from "../tools/evidence.ts";

const RESULT_NAME = /^(?:.+\.)?r\d+$/;

/** A table that a statement reads, under the name that the statement gives it. */
export interface Input {
  readonly written: string;
  readonly read: Read;
  readonly rows: ResultSet | HeldFile;
}

/**
 * The results and files that a statement names. A name that is neither is left to the engine, as it may be the
 * statement's own. `renamed` is for a saved statement, whose inputs have been read again under new names.
 */
export async function findInputs(
  wanted: readonly string[],
  renamed: ReadonlyMap<string, string>,
  run: AgentContext,
): Promise<Outcome<Input[]>> {
  const { results, briefing } = run.journal.state();
  const names = [...new Set([...Object.keys(briefing?.earlier ?? {}), ...results.keys()])];
  // Only a run that is private already may use a private file.
  const isPrivate = run.command.confidential || briefing?.usedPrivateHistory;
  const files = (await run.files()).filter((file) => isPrivate || !file.isPrivate);
  const inputs: Input[] = [];
  for (const written of wanted) {
    const full = renamed.get(written) ?? inFull(written, run);
    const name = names.find((each) => each.toLowerCase() === full.toLowerCase());
    const file = files.find(({ read }) => read.name.toLowerCase() === written);
    if (name === undefined) {
      if (file) inputs.push({ written, read: file.read, rows: file });
      continue;
    }
    const stored = results.get(name) ?? (await run.recall(name));
    const rows = stored?.result ?? stored?.stagedRows;
    if (!stored || !rows || !(await recordUses(stored.read, run)))
      return refuse("RESULT_UNKNOWN", `The rows of ${name} are no longer stored. Read them again.`);
    if (!isDataRead(stored.read))
      return refuse("RESULT_UNKNOWN", `${name} is a ${stored.read.kind}, not rows of data. Read the rows first.`);
    if (stored.read.columns.length === 0) return refuse("RESULT_UNKNOWN", `${name} is text, and no table.`);
    inputs.push({ written, read: stored.read, rows });
  }

  const missing = wanted.filter((name) => RESULT_NAME.test(name) && !inputs.some(({ written }) => written === name));
  if (inputs.length > 0 && missing.length === 0) return accept(inputs);
  const held = [...names, ...files.map(({ read }) => read.name)];
  const fault = missing.length > 0 ? `There is no result ${listOf(missing, "or")}.` : "It reads no result or file.";
  const remedy = held.length > 0 ? `The workspace holds ${listOf(held)}.` : "Read the data first.";
  return refuse("RESULT_UNKNOWN", `${fault} A source's own tables are not here. ${remedy}`);
}
