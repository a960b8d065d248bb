import type { Briefing } from "../../agent/events.ts";
import { runLoop } from "../../agent/loop.ts";
import type { Stop } from "../../agent/next-step.ts";
import { plainSpeaker } from "../../agent/plain-speaker.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { hasPolicies } from "../../agent/context.ts";
import { DEFAULT_WORKFLOW } from "../../agent/workflows.ts";
import { statementFor } from "../../approvals/statement-for.ts";
import type { SourceSettings } from "../../config/settings.ts";
import { verifiedByKey } from "../../ledger/verified-answers.ts";
import { confirmedNotes, keepsKnowledge } from "../../runs/business-note.ts";
import { readerContext } from "../../runs/plain-question.ts";
import type { Services } from "../../runs/services.ts";
import type { Brief } from "../../runs/context.ts";
import { notesMentioning } from "../../reader/notes-mentioning.ts";
import { readQuestion } from "../../reader/read-question.ts";
import { asksWhy } from "../../reader/read-why.ts";
import type { Reading } from "../../reader/reading.ts";
import { querySpecSchema } from "../../semantic/spec/query-spec.ts";
import { questionKey } from "./question-key.ts";
import { replaySpeaker } from "./replay-speaker.ts";
import { setAside, setAsideIfBroken } from "./set-aside.ts";
import { isSensitive, mayReplay, unaskedValues } from "./sharing.ts";
import { soundsLikeFollowUp } from "./stands-alone.ts";
import { type Verification, type VerifiedAnswer, verifiedAnswerOf } from "./verified-answer.ts";

type Replay = Extract<Briefing["speaker"], { kind: "verified" }>;

/** What a replay's briefing keeps, so that it resumes with the same query. */
type Kept = Pick<VerifiedAnswer, "spec" | "sql" | "chart">;

/** Failures that come of the rows, and so will come again. A lack of memory, a deadlock or a cancellation will not. */
const OF_THE_DATA = /division by zero|invalid input|out of range|more than one row|permission denied|malformed JSON/;

/** Answers from the question's verified query, with no model. Null leaves it to be answered the ordinary way. */
export async function replayVerified(brief: Brief, services: Services): Promise<Stop | null> {
  const { journal } = brief.bench;
  const speaker = journal.state().briefing?.speaker ?? (await briefReplay(brief, services));
  if (speaker?.kind !== "verified") return null;

  const query = speaker.query as Kept;
  const speak = speaker.reading ? plainSpeaker(speaker.reading as Reading) : replaySpeaker(query);
  // Whoever takes over may try the same statement, which they have not seen fail.
  const tools = brief.tools.map((tool) => (tool.reads ? { ...tool, identity: () => speaker.id } : tool));
  const stop = await runLoop(brief.bench, speak, tools);
  if (stop.reason !== "declined") return stop;
  if (await setAsideIfBroken({ ...speaker, ...query }, brief.bench, services)) return null;
  const why = lastingFailure(brief);
  if (why) await setAside(speaker, why, services);
  return null;
}

async function briefReplay(brief: Brief, services: Services): Promise<Replay | null> {
  const { sitting, bench, terms } = brief;
  const { command, hasVerified } = sitting.run;
  const source = services.shelf.get(command.source)?.settings;
  if (hasVerified === false || command.forModel || command.withoutVerified || bench.task.workflow !== DEFAULT_WORKFLOW)
    return null;
  if (!source || !keepsKnowledge(source)) return null;
  const row = await verifiedByKey<Verification>(sitting.session, source.name, questionKey(command.question));
  if (!row || row.setAside !== null || row.body.isDated) return null;

  const answer = verifiedAnswerOf(row);
  const { id, runId, by, at, spec, sql, chart } = answer;
  if (!(await mayReplay(answer, brief))) {
    if (spec) await setAsideIfBroken(answer, bench, services);
    return null;
  }
  const [{ nextResult, latest }, remarks, notes] = await Promise.all([
    brief.history(),
    sitting.remarks(command),
    notesSince(answer, brief, source),
  ]);
  const inThread = latest !== null || remarks.length > 0;
  const reading = await readingOf(brief, latest);
  if (reading?.follows || (inThread && soundsLikeFollowUp(command.question))) return null;

  const { semantics } = bench.subject;
  const mayQuote = spec && semantics && unaskedValues(answer.question, spec, semantics).length > 0;
  const query: Kept = { spec, sql, chart };
  const agreed = reading && isSameQuery(reading, answer, brief) ? reading : undefined;
  const speaker: Replay = { kind: "verified", id, runId, by, at, query, reading: agreed, notes, inThread };
  await bench.journal.record({
    type: "briefed",
    speaker,
    ...terms,
    firstResult: nextResult,
    earlier: {},
    usedPrivateHistory: Boolean(mayQuote) && isSensitive(answer, brief) && hasPolicies(bench.subject) && !terms.cleared,
  });
  return speaker;
}

/** How the plain-question reader takes the question here. It knows a follow-up, and writes the better sentences. */
async function readingOf({ bench }: Brief, latest: { readonly spec: unknown } | null): Promise<Reading | null> {
  if (!bench.subject.semantics) return null;
  const context = await readerContext(bench.subject.semantics);
  const previous = querySpecSchema.safeParse(latest?.spec).data ?? null;
  const read = readQuestion(bench.task.question, { ...context, previous, inThread: latest !== null });
  return read.ok ? read.value : null;
}

function isSameQuery(reading: Reading, answer: VerifiedAnswer, { bench }: Brief): boolean {
  if (!answer.spec || asksWhy(reading)) return false;
  const [read, verified] = [reading, answer].map(({ spec }) => statementFor({ spec }, bench.subject));
  return Boolean(read?.ok && verified?.ok && read.value.sql === verified.value.sql);
}

/** What the team has said of the question's words since, which its verifier could not have taken into account. */
async function notesSince({ at, question }: VerifiedAnswer, brief: Brief, source: SourceSettings): Promise<string[]> {
  return (await confirmedNotes(brief.sitting, source))
    .filter(({ confirmedAt }) => confirmedAt && confirmedAt > new Date(at))
    .flatMap(({ body }) => notesMentioning(body.text, { terms: [question] }));
}

/** Under a policy the statement is the asker's own, and says nothing of anyone else's. */
function lastingFailure({ bench, terms }: Brief): string | null {
  const [{ code, content } = {}] = eventsOf(bench.journal.state(), "tool-replied");
  if (terms.bound) return null;
  if (code === "TOO_MANY_ROWS") return "It now gives more rows than I can show.";
  // The engine's own words may quote a cell.
  const [cause] = (code === "DATABASE_ERROR" && OF_THE_DATA.exec(content?.text ?? "")) || [];
  return cause ? `The database fails on it: ${cause}.` : null;
}
