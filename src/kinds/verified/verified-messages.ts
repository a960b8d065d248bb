import { holdsPolicies } from "../../access/policy-hash.ts";
import { isAdmin } from "../../access/rights.ts";
import { countOf, shorten } from "../../core/text.ts";
import { endedRunsBy, endedRunsIn } from "../../ledger/runs.ts";
import type { Session } from "../../ledger/session.ts";
import { button, LISTINGS, styledButton } from "../../messages/buttons.ts";
import { type Message, type Part, warning } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import { day, nameOf } from "../../messages/wording.ts";
import { sourcesFor } from "../../runs/admission/choose-source.ts";
import { answerOf } from "../../runs/answer.ts";
import { askerKey, type Person, type Place, threadKey } from "../../runs/place.ts";
import { keepsKnowledge } from "../../runs/reading/business-note.ts";
import type { Services } from "../../runs/services.ts";
import { runsFrom } from "../../runs/stored-command.ts";
import { loadState, type StoredRun } from "../../runs/stored-run.ts";
import { narrowed } from "../narrowed.ts";
import { labelOf, type VerifiedAnswer, verifiedAnswers } from "./verified-answer.ts";
import { MANY_QUERIES, usedOtherQueries, verify, type Wording } from "./verify.ts";

const LONGEST_QUESTION = 200;

const DATED =
  "Its query's dates may mean what the question says only for now, so it will never be run again for this question. " +
  "It serves only as an example for the model.";

/** Verifies an answer, and tells the admin what follows from that. */
export async function verifyMessage(
  stored: StoredRun,
  request: Wording & { readonly person: Person },
  services: Services,
): Promise<Message> {
  const verified = await verify(stored, request, services);
  if (!verified.ok && verified.code !== "MAY_FOLLOW_UP") return plainMessage(verified.message);
  const question = shorten(request.question ?? stored.run.command.question, LONGEST_QUESTION);
  if (!verified.ok) {
    const summary = `Does “${question}” stand alone?`;
    const confirm: Part = {
      kind: "buttons",
      buttons: [button("verify-alone", stored.run.id, "It stands alone: verify")],
    };
    return {
      summary,
      parts: [{ kind: "list", title: summary, items: [verified.message] }, ...queryParts(stored), confirm],
    };
  }
  const answer = verified.value;
  const summary = `Verified “${question}”`;
  const warnings = [
    ...(answer.isDated ? [DATED] : []),
    ...(!request.standsAlone && usedOtherQueries(stored.state) ? [MANY_QUERIES] : []),
  ];
  const parts: Part[] = [
    { kind: "list", title: summary, items: consequencesOf(answer, holdsPolicies(answer.policies)) },
    ...warnings.map(warning),
    ...queryParts(stored),
    { kind: "buttons", buttons: [styledButton("unverify", answer.id, "Unverify", "danger")] },
  ];
  return { summary, parts };
}

function consequencesOf({ isDated, isPrivate, personal, sql, recipe }: VerifiedAnswer, hasPolicies: boolean): string[] {
  const replay = "The same question now runs this query again, with no model, under the access of whoever asks.";
  const bound = "It is SQL, so it is never used for someone whom a policy limits.";
  if (recipe) {
    const whole = `It keeps ${countOf(recipe.length, "query", "queries")}, and is never shown to the model as an example.`;
    return [...(isDated ? [] : [replay]), whole];
  }
  const example = !isPrivate
    ? "The model is shown this question and its query when anyone asks a similar one."
    : personal
      ? "The answer was not for everyone, and its query could quote it, so the model is never shown either as an example."
      : "The answer was not for everyone, so for similar questions the model is shown its query, but not its question.";
  return [...(isDated ? [] : [replay]), ...(sql && hasPolicies ? [bound] : []), example];
}

function queryParts({ state }: StoredRun): Part[] {
  const read = answerOf(state).shown?.read;
  if (!read) return [];
  return [
    read.reading.length > 0
      ? { kind: "reading", lines: read.reading }
      : { kind: "code", title: "The query", code: read.sql },
  ];
}

/** The reply to `verify`, and to `verify as:` with other words for the question. */
export async function verifyLatest(
  place: Place,
  person: Person,
  services: Services,
  question?: string,
): Promise<Message> {
  const stored = await latestAnswer(services.ledger, place, person);
  if (!stored) return plainMessage("There is no answer here to verify. Say this in the thread of one.");
  return verifyMessage(stored, { person, question }, services);
}

/** The reply to `verified`, for an admin's eyes. Those that need mending come first, and then the newest. */
export async function verifiedMessage(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger">,
  words = "",
): Promise<Message> {
  if (!isAdmin(person, services.settings))
    return plainMessage("Only an admin can list the verified answers. An answer that is verified says so.");
  const sources = sourcesFor(place, person, services.settings).filter(keepsKnowledge);
  const all = (await Promise.all(sources.map(({ name }) => verifiedAnswers(services.ledger, name)))).flat();
  if (all.length === 0)
    return plainMessage("No answer is verified here yet. Press “More” under a good one, and then “Verify”.");

  const titleOf = (answer: VerifiedAnswer) => labelOf(answer, answer.by.id === person.id);
  const ordered = all.toReversed().toSorted((a, b) => Number(a.setAside === null) - Number(b.setAside === null));
  const textOf = (answer: VerifiedAnswer) => `${answer.source} ${answer.id} ${titleOf(answer)}`;
  const { listed, rest } = narrowed(ordered, { words, command: "verified", textOf });
  const parts = listed.flatMap((answer): Part[] => {
    const { id, source, by, at, setAside, isDated } = answer;
    const items = [
      `Verified by ${nameOf(by)} on ${day(at, services.settings.timeZone)}, for ${source}.`,
      ...(setAside === null ? [] : [`Set aside. ${setAside}`]),
      ...(isDated ? ["Only an example, because its dates do not keep to the question's."] : []),
    ];
    return [
      { kind: "list", title: titleOf(answer), items },
      { kind: "buttons", buttons: [styledButton("unverify", id, "Unverify", "danger", LISTINGS.list)] },
    ];
  });
  const summary = `${countOf(all.length, "verified answer")}${rest}.`;
  return plainMessage(summary, parts);
}

const LOOKED_AT = 12;

/** The last reply to a question that stands in a conversation. A direct chat also gets its person's private answers. */
async function latestAnswer(session: Session, place: Place, person: Person): Promise<StoredRun | null> {
  const thread = threadKey(place);
  const runs = place.direct
    ? await runsFrom(endedRunsBy(session, askerKey(place, person), LOOKED_AT))
    : await runsFrom(endedRunsIn(session, { thread, withEvent: "briefed", most: 1 }));
  for (const run of runs) {
    const state = await loadState(session, run.id, "facts");
    if (state.briefing && (run.thread === thread || state.ending?.audience === "asker")) return { run, state };
  }
  return null;
}
