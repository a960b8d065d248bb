import { randomBytes } from "node:crypto";
import { DateTime } from "luxon";
import { isRestricted } from "../../access/audience.ts";
import { isAdmin } from "../../access/rights.ts";
import { callsOf } from "../../agent/calls.ts";
import type { Decider } from "../../agent/hand-over-events.ts";
import { commandNow, isDataRead, type RunState } from "../../agent/run-state.ts";
import { DEFAULT_WORKFLOW } from "../../agent/workflows.ts";
import { accept, type Outcome, type Refusal, refuse } from "../../core/refusal.ts";
import { lockRun } from "../../ledger/annotations.ts";
import { findRun } from "../../ledger/runs.ts";
import { takeTurn } from "../../ledger/session.ts";
import { countVerified, deleteVerified, insertVerified, verifiedByKey } from "../../ledger/verified-answers.ts";
import { nameOf } from "../../messages/wording.ts";
import type { Reading } from "../../reader/reading.ts";
import { problemWith } from "../../runs/admission/screen-question.ts";
import { answerOf } from "../../runs/answer.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import { askerKey, type Person } from "../../runs/place.ts";
import { keepsKnowledge } from "../../runs/reading/business-note.ts";
import type { Services } from "../../runs/services.ts";
import { asPastRun, type StoredRun } from "../../runs/stored-run.ts";
import { addingSteps, deciderOf } from "../adding-steps.ts";
import { isSaveable, saveAnswer } from "../saved/save-answer.ts";
import type { SavedQuery } from "../schedule/schedule.ts";
import { isDated } from "./dates.ts";
import { lastingFacts } from "./facts.ts";
import { questionKey, wordsOf } from "./question-key.ts";
import { dependsOnAsker, soundsLikeFollowUp } from "./stands-alone.ts";
import type { Verification, VerifiedAnswer } from "./verified-answer.ts";

/** For each source. */
export const MOST_VERIFIED = 500;

const WITHDRAWN = refuse("NOTHING_TO_VERIFY", "That answer has been withdrawn.");

export interface Wording {
  /** Words to take the place of those that were asked. */
  readonly question?: string;
  /** The admin has said that the question means the same away from its thread. */
  readonly standsAlone?: boolean;
}

export const NOT_ADMIN = refuse("NOT_ALLOWED", "Only an admin can verify an answer, or take that back.");
const REWORD = "To verify it under words that say it all, reply “verify as: …” where it was asked.";
const EARLIER_MESSAGES = "The model saw earlier messages, and may have taken a filter or a period from them.";
export const MANY_QUERIES =
  "The model ran other queries too, and only this one is kept. A name or a number that it copied from them stays as it is when the data changes.";

/** Whether an answer is one query that answers all of its question, in the time that an ordinary read has. */
export function isVerifiable(stored: StoredRun): boolean {
  const { run, state } = stored;
  const isWhole = state.ending?.status === "answered" && !state.report?.notAnswered;
  const isOrdinary = commandNow(run.command, state).workflow === DEFAULT_WORKFLOW;
  // Only the query would be replayed, and not the calls.
  if (callsOf(state).length > 0) return false;
  return isWhole && isOrdinary && isSaveable(stored) && run.command.job.kind === "question" && !run.command.madeUp;
}

/** As in finding the best country first, and then writing its name into the query that is shown. */
export function usedOtherQueries(state: RunState): boolean {
  const kept = answerOf(state).shown?.read.inputs?.map(({ name }) => name) ?? [];
  return [...state.results.values()].filter(({ read }) => isDataRead(read) && !kept.includes(read.name)).length > 1;
}

/** Who vouches for a run's answer as things stand, if anyone does. */
export function verifierOf(state: RunState): Decider | null {
  // Unverifying can be undone, and setting aside cannot.
  const setAside = stepsOf(state, "set-aside").map(({ id }) => id);
  const latest = new Map(stepsOf(state, "verified", "unverified").map((step) => [step.id, step]));
  return [...latest.values()].findLast(({ kind, id }) => kind === "verified" && !setAside.includes(id))?.by ?? null;
}

/** Keeps an answer's query for its question, in the place of any that the question had. */
export async function verify(
  stored: StoredRun,
  { person, ...wording }: Wording & { readonly person: Person },
  services: Services,
): Promise<Outcome<VerifiedAnswer>> {
  const { command, id: runId } = stored.run;
  if (!isAdmin(person, services.settings)) return NOT_ADMIN;
  const settings = services.sources.get(command.source)?.settings;
  if (!settings || !keepsKnowledge(settings))
    return refuse("NOT_KEPT", "Answers can be verified only on a source in footnote.yml.");
  if (stored.run.withdrawn) return WITHDRAWN;
  if (!isVerifiable(stored))
    return refuse(
      "NOTHING_TO_VERIFY",
      "Only an answer that shows one query, and answers all that was asked, can be verified.",
    );
  const isPrivate = isRestricted(stored.state, settings);
  const saved = saveAnswer(stored, person, services, { isPrivate });
  if (!saved.ok) return saved;
  const unfit = unfitness(stored, saved.value, wording);
  if (unfit) return unfit;

  const { question = command.question } = wording;
  const { report, briefing } = stored.state;
  const shown = answerOf(stored.state).shown?.read.name ?? "";
  // The reader chose its facts for the rows of that day, and in the team's language of that day.
  const isChosen = report && briefing?.speaker.kind !== "reader";
  const body: Verification = {
    ...saved.value,
    ...(isChosen && { facts: lastingFacts(report, shown, question), language: report.language }),
    question,
    by: deciderOf(person),
    at: new Date(services.now()).toISOString(),
    askedAt: command.now,
    isPrivate,
    policies: asPastRun(stored).policies,
    isDated: isDated(question, saved.value, DateTime.fromISO(command.now, { zone: command.timeZone })),
  };
  const row = { id: `ver_${randomBytes(8).toString("hex")}`, source: settings.name, runId };
  const key = questionKey(question);
  return addingSteps(services, async (transaction) => {
    await takeTurn(transaction, `verified ${row.source}`);
    await lockRun(transaction, runId);
    if ((await findRun(transaction, runId))?.withdrawn) return WITHDRAWN;
    const earlier = await verifiedByKey<Verification>(transaction, row.source, key);
    if (earlier?.runId === runId && earlier.setAside === null)
      return refuse("ALREADY_DONE", `${nameOf(earlier.body.by)} has verified this already. “verified” lists them all.`);
    if (!earlier && (await countVerified(transaction, row.source)) >= MOST_VERIFIED)
      return refuse(
        "TOO_MANY",
        `A source holds at most ${MOST_VERIFIED} verified answers. Say “verified” to remove one.`,
      );

    const record = (kind: "verified" | "unverified", { id, runId: on }: typeof row) =>
      transaction.addStep(on, { kind, id, by: body.by }, `${person.id} ${kind} the answer`);
    if (earlier && (await deleteVerified(transaction, earlier.id))) await record("unverified", earlier);
    const words = `${question} ${body.spec ? body.title : ""}`;
    await insertVerified(transaction, { ...row, key, asker: askerKey(command.place, command.asker), body, words });
    await record("verified", row);
    return accept({ ...body, ...row, setAside: null });
  });
}

/** Why the words, asked by anyone and anywhere, might not mean this query. */
function unfitness({ run: { command }, state }: StoredRun, query: SavedQuery, wording: Wording): Refusal | null {
  const { question = command.question } = wording;
  const problem = problemWith(question);
  if (problem || wordsOf(question).length === 0)
    return problem ?? refuse("QUESTION_EMPTY", `That question has no words. ${REWORD}`);
  if (dependsOnAsker(question, query, command.asker))
    return refuse("DEPENDS_ON_ASKER", `That question means something else from each person who asks it. ${REWORD}`);
  if (wording.question !== undefined) return null;

  const { speaker, hadContext } = state.briefing ?? {};
  const isRecalled = state.results.get(answerOf(state).shown?.read.name ?? "")?.recalled;
  const follows = speaker?.kind === "reader" && (speaker.reading as Reading).follows;
  if (follows || (hadContext && soundsLikeFollowUp(question)))
    return refuse("FOLLOW_UP", `That question builds on its thread, and means something else away from it. ${REWORD}`);
  const doubts = [
    ...(hadContext || isRecalled ? [EARLIER_MESSAGES] : []),
    ...(usedOtherQueries(state) ? [MANY_QUERIES] : []),
  ];
  if (doubts.length === 0 || wording.standsAlone) return null;
  return refuse(
    "MAY_FOLLOW_UP",
    `${doubts.join(" ")} Verify it only if the question alone means this query. ${REWORD}`,
  );
}
