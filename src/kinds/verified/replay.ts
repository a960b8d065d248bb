import type { Briefing } from "../../agent/events.ts";
import { runLoop } from "../../agent/loop.ts";
import type { Stop } from "../../agent/next-step.ts";
import { plainSpeaker } from "../../agent/plain-speaker.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { toolsOf } from "../../agent/tools/index.ts";
import { DEFAULT_WORKFLOW } from "../../agent/workflows.ts";
import { notesMentioning } from "../../reader/notes-mentioning.ts";
import { asksForecast } from "../../reader/read-forecast.ts";
import { asksWhy } from "../../reader/read-why.ts";
import type { Reading } from "../../reader/reading.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { confirmedNotes } from "../../runs/reading/business-note.ts";
import { readInThread } from "../question/read-in-thread.ts";
import { statementFor } from "../saved/statement-for.ts";
import { type Replayed, replaySpeaker } from "./replay-speaker.ts";
import { setAside, setAsideIfBroken } from "./set-aside.ts";
import { mayQuoteHidden, mayReplay } from "./sharing.ts";
import { soundsLikeFollowUp } from "./stands-alone.ts";
import type { VerifiedAnswer } from "./verified-answer.ts";
import { verifiedFor } from "./verified-query.ts";

type Replay = Extract<Briefing["speaker"], { kind: "verified" }>;

/** Failures that come of the rows, and so will come again. A lack of memory, a deadlock or a cancellation will not. */
const OF_THE_DATA = /division by zero|invalid input|out of range|more than one row|permission denied|malformed JSON/;

/** Answers from the question's verified query, with no model. Null leaves it to be answered the ordinary way. */
export async function replayVerified(run: RunWithSource): Promise<Stop | null> {
  const { journal } = run;
  const speaker = journal.state().briefing?.speaker ?? (await briefReplay(run));
  if (speaker?.kind !== "verified") return null;

  const query = speaker.query as Replayed;
  const speak = speaker.reading ? plainSpeaker(speaker.reading as Reading) : replaySpeaker(query);
  // Whoever takes over may try the same statement, which they have not seen fail.
  const tools = toolsOf(run).map((tool) => (tool.reads ? { ...tool, identity: () => speaker.id } : tool));
  const stop = await runLoop(run, speak, tools);
  if (stop.reason !== "declined") return stop;
  if (await setAsideIfBroken({ ...speaker, ...query }, run)) return null;
  const why = lastingFailure(run);
  if (why) await setAside(speaker, why, run.services);
  return null;
}

async function briefReplay(run: RunWithSource): Promise<Replay | null> {
  const { command, terms } = run;
  // A digest is for the model only because the reader cannot read it. Nobody has turned the verified answer down.
  const wantsModel = command.forModel && !command.unattended;
  if (wantsModel || command.withoutVerified || command.workflow !== DEFAULT_WORKFLOW) return null;
  const answer = await verifiedFor(command.question, run);
  if (!answer) return null;

  const { id, runId, by, at, spec, sql, recipe, columns, chart, order, facts, language } = answer;
  if (!(await mayReplay(answer, run))) {
    if (spec) await setAsideIfBroken(answer, run);
    return null;
  }
  const [{ nextResult, latest }, remarks, notes] = await Promise.all([
    run.history(),
    run.remarks(),
    notesSince(answer, run),
  ]);
  const inThread = latest !== null || remarks.length > 0;
  const reading = await readingOf(run);
  if (reading?.follows || (inThread && soundsLikeFollowUp(command.question))) return null;

  const query: Replayed = { spec, sql, recipe, columns, chart, order, facts, language };
  const agreed = reading && isSameQuery(reading, answer, run) ? reading : undefined;
  const speaker: Replay = { kind: "verified", id, runId, by, at, query, reading: agreed, notes, inThread };
  await run.journal.record({
    type: "briefed",
    speaker,
    ...terms,
    firstResult: nextResult,
    earlier: {},
    usedPrivateHistory: mayQuoteHidden(answer, run),
  });
  return speaker;
}

/** How the plain-question reader takes the question here. It knows a follow-up, and writes the better sentences. */
async function readingOf(run: RunWithSource): Promise<Reading | null> {
  if (!run.semantics) return null;
  const { read } = await readInThread(run, run.semantics);
  return read.ok ? read.value : null;
}

function isSameQuery(reading: Reading, answer: VerifiedAnswer, run: RunWithSource): boolean {
  if (!answer.spec || asksWhy(reading) || asksForecast(reading)) return false;
  const [read, verified] = [reading, answer].map(({ spec }) => statementFor({ spec }, run));
  return Boolean(read?.ok && verified?.ok && read.value.sql === verified.value.sql);
}

/** What the team has said of the question's words since, which its verifier could not have taken into account. */
async function notesSince({ at, question }: VerifiedAnswer, run: RunWithSource): Promise<string[]> {
  return (await confirmedNotes(run, run.sourceSettings))
    .filter(({ confirmedAt }) => confirmedAt && confirmedAt > new Date(at))
    .flatMap(({ body }) => notesMentioning(body.text, { terms: [question] }));
}

/** Under a policy the statement is the asker's own, and says nothing of anyone else's. */
function lastingFailure({ journal, terms, others }: RunWithSource): string | null {
  const [{ code, content } = {}] = eventsOf(journal.state(), "tool-replied");
  if (terms.bound || others.some(({ bound }) => bound)) return null;
  if (code === "TOO_MANY_ROWS") return "It now gives more rows than I can show.";
  // The engine's own words may quote a cell.
  const [cause] = (code === "DATABASE_ERROR" && OF_THE_DATA.exec(content?.text ?? "")) || [];
  return cause ? `The database fails on it: ${cause}.` : null;
}
