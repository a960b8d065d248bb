import { isQuotable } from "../access/audience.ts";
import { DEFAULT_WORKFLOW } from "../agent/workflows.ts";
import { abilitiesOf } from "../core/abilities.ts";
import { kindOf } from "../kinds/index.ts";
import { questionKey } from "../kinds/verified/question-key.ts";
import { type VerifiedAnswer, verifiedAnswers } from "../kinds/verified/verified-answer.ts";
import type { Session } from "../ledger/session.ts";
import { thumbsDownRuns } from "../ledger/votes.ts";
import type { Reading } from "../reader/reading.ts";
import { problemWith } from "../runs/admission/screen-question.ts";
import { answerOf } from "../runs/answer.ts";
import type { Run } from "../runs/command.ts";
import { runFrom, type StoredCommand } from "../runs/stored-command.ts";
import { loadState } from "../runs/stored-run.ts";

const FILL_IN = 'Write the right statement in "sql".';

export interface ExportRequest {
  readonly sources: readonly string[];
  readonly only?: "verified" | "thumbs-down";
  /** Whether to include what was not for everyone. */
  readonly withPrivate: boolean;
}

/** A line of an eval file. Only `sql` and `spec` are gold: the other statements are there for whoever writes it. */
interface Line {
  readonly id: string;
  readonly source: string;
  readonly question: string;
  readonly sql?: string | null;
  readonly spec?: unknown;
  readonly todo?: string;
  readonly comments?: readonly string[];
  readonly answeredWith?: unknown;
}

interface Candidate {
  readonly line: Line;
  readonly isPrivate: boolean;
}

export async function exportCases(session: Session, { sources, only, withPrivate }: ExportRequest) {
  const verified =
    only === "thumbs-down" ? [] : await Promise.all(sources.map((name) => verifiedAnswers(session, name)));
  const voted =
    only === "verified"
      ? []
      : (await thumbsDownRuns<StoredCommand>(session)).map((row) => ({ ...row, ...runFrom(row) }));
  const candidates = verified.flat().map(fromVerified);
  for (const run of voted.filter((each) => isQuestionOn(sources, each))) candidates.push(await fromVotes(run, session));

  // A question that stood twice would count twice in a score. A verified one comes first, and so keeps its gold.
  const lines = new Map<string, Line>();
  const allowed = candidates.filter(({ isPrivate }) => withPrivate || !isPrivate);
  for (const { line } of allowed) {
    const key = JSON.stringify([line.source, questionKey(line.question)]);
    const kept = lines.get(key);
    const comments = [...(kept?.comments ?? []), ...(line.comments ?? [])];
    lines.set(key, { ...(kept ?? line), comments: comments.length > 0 ? comments : undefined });
  }
  return { lines: [...lines.values()], withheld: candidates.length - allowed.length };
}

/** A spec stays a spec, so that "last month" moves with the calendar. */
function fromVerified({
  id,
  source,
  question,
  spec,
  sql,
  recipe,
  isDated,
  setAside,
  isPrivate,
}: VerifiedAnswer): Candidate {
  const fault =
    setAside === null
      ? ((recipe && "No one query of this source gives its answer.") ??
        (isDated && "Its query's dates do not keep to the question's."))
      : `Its query was set aside. ${setAside}`;
  const gold = fault
    ? { sql: null, todo: `${fault} ${FILL_IN}`, answeredWith: spec ?? sql ?? recipe }
    : spec
      ? { spec }
      : { sql };
  return { line: { id, source, question, ...gold }, isPrivate };
}

/** A board, a file or a report on the database has no one table to compare. */
function isQuestionOn(sources: readonly string[], { command }: Run): boolean {
  const { source, workflow, job, question } = command;
  return (
    sources.includes(source ?? "") &&
    workflow === DEFAULT_WORKFLOW &&
    kindOf(job).traits.countsAsQuestion &&
    !problemWith(question)
  );
}

async function fromVotes({ comments, ...run }: Run & { comments: string[] }, session: Session): Promise<Candidate> {
  const state = await loadState(session, run.id, "facts");
  const { speaker, hadContext } = state.briefing ?? {};
  const mayFollow = hadContext || (speaker?.kind === "reader" && (speaker.reading as Reading).follows);
  const line = {
    id: run.id,
    source: run.command.source ?? "",
    question: run.command.question,
    sql: null,
    todo: `${FILL_IN}${mayFollow ? " It was asked in a thread, so reword the question to stand alone." : ""}`,
    answeredWith: answerOf(state).shown?.read.sql,
    comments,
  };
  const { platform, direct } = run.command.place;
  const inDirectChat = direct && abilitiesOf({ platform }).channels;
  return { line, isPrivate: inDirectChat || !isQuotable(state) };
}
