import { findRun, type RunRow } from "../ledger/runs.ts";
import type { Session } from "../ledger/session.ts";
import { noteIn } from "./admission/leading-words.ts";
import type { Command, Run, VersionTag } from "./command.ts";
import type { DirectCall, DirectJob, HandOverJob, Job, NoteJob, QuestionJob, StepJob } from "./job.ts";

/** A command as the ledger holds it and `footnote runs --json` shows it. This is a released format. */
export interface StoredCommand extends Omit<Command, "job" | "versionTag"> {
  readonly edition?: Omit<VersionTag, "hash"> & { readonly print: string };
  readonly step?: Omit<StepJob, "kind" | "stepId"> & { readonly id: string };
  readonly handOver?: Omit<HandOverJob, "kind" | "rows"> & { readonly kind: HandOverJob["rows"] };
  readonly direct?: DirectCall;
  /** Null for a question. Where it is absent, only the text tells the two apart. */
  readonly note?: string | null;
  /** Any other job, as it is. */
  readonly errand?: Exclude<Job, QuestionJob | StepJob | HandOverJob | DirectJob | NoteJob>;
}

export function toStored({ job, versionTag: tag, ...rest }: Command): StoredCommand {
  const common = { ...rest, edition: tag && { print: tag.hash, since: tag.since, reloaded: tag.reloaded } };
  switch (job.kind) {
    case "question":
      return { ...common, note: null };
    case "note":
      return { ...common, note: job.text };
    case "step":
      return { ...common, step: { id: job.stepId, of: job.of, at: job.at, until: job.until, budget: job.budget } };
    case "hand-over":
      return { ...common, handOver: { of: job.of, kind: job.rows, recipientId: job.recipientId, at: job.at } };
    case "direct":
      return { ...common, direct: job.call };
    default:
      return { ...common, errand: job };
  }
}

export function commandFrom({ step, handOver, direct, errand, note, edition, ...rest }: StoredCommand): Command {
  const common = {
    ...rest,
    versionTag: edition && { hash: edition.print, since: edition.since, reloaded: edition.reloaded },
  };
  // A hand-over may hold the other keys too, copied from the run that offered it.
  if (handOver) return { ...common, job: { ...handOver, kind: "hand-over", rows: handOver.kind } };
  if (direct) return { ...common, job: { kind: "direct", call: direct } };
  if (!step) return { ...common, job: errand ?? noteOrQuestion(note === undefined ? noteIn(rest.question) : note) };
  const { id: stepId, ...terms } = step;
  return { ...common, job: { kind: "step", stepId, ...terms } };
}

export function noteOrQuestion(text: string | null): Job {
  return text === null ? { kind: "question" } : { kind: "note", text };
}

export function runFrom(row: RunRow<StoredCommand>): Run {
  return { ...row, command: commandFrom(row.command) };
}

export async function runsFrom(rows: Promise<RunRow<StoredCommand>[]>): Promise<Run[]> {
  return (await rows).map(runFrom);
}

export async function readRun(session: Session, id: string): Promise<Run | null> {
  const row = await findRun<StoredCommand>(session, id);
  return row && runFrom(row);
}
