import { visibilityOf } from "../access/history.ts";
import { isAdmin } from "../access/rights.ts";
import { shorten } from "../core/text.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { endedRunsIn } from "../ledger/runs.ts";
import type { Message, Part } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import { nameOf } from "../messages/wording.ts";
import { panelsOf } from "../runs/job-steps.ts";
import { type Person, type Place, threadKey } from "../runs/place.ts";
import { viewerOf } from "../runs/reading/viewer.ts";
import type { Services } from "../runs/services.ts";
import { runsFrom } from "../runs/stored-command.ts";
import { asPastRun, loadState, type StoredRun } from "../runs/stored-run.ts";
import { ADMINS_ONLY, retractButton, retractionForm } from "./retraction.ts";

const LOOKED_AT = 20;
const MOST_OFFERED = 5;
const LONGEST_QUESTION = 200;

/** The reply to `retract`. It reaches what has no “More” for an admin to press: a decline, or another's private answer. */
export async function retractHere(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger" | "sources">,
): Promise<Message> {
  if (!isAdmin(person, services.settings)) return ADMINS_ONLY;
  const replies = await repliesIn(place, services.ledger);
  const about = (stored: StoredRun): Part => {
    const { question, asker, source } = stored.run.command;
    const isSeen = visibilityOf(viewerOf(person, source, services), asPastRun(stored)) !== "nothing";
    const title = isSeen ? shorten(question, LONGEST_QUESTION) : "A private answer";
    return { kind: "list", title, items: [`Asked by ${nameOf(asker)}, as ${stored.run.id}.`] };
  };

  const [latest, ...earlier] = replies;
  if (!latest) return plainMessage("There is no answer here to retract. Say this in the thread of one.");
  if (earlier.length === 0) {
    const { summary, parts } = await retractionForm(latest.run.id, services.ledger);
    return { summary, parts: [about(latest), ...parts] };
  }
  const offers = replies.flatMap((each): Part[] => [
    about(each),
    { kind: "buttons", buttons: [retractButton(each.run.id)] },
  ]);
  return plainMessage("Which one? The newest is first.", offers);
}

/** Newest first. A note or a schedule would outlive the retraction of its proposal, so proposals are left out. */
async function repliesIn(place: Place, ledger: Ledger): Promise<StoredRun[]> {
  const runs = await runsFrom(endedRunsIn(ledger, { thread: threadKey(place), withEvent: "ended", most: LOOKED_AT }));
  const standing = runs.filter(({ withdrawn }) => !withdrawn);
  const stored = await Promise.all(
    standing.map(async (run) => ({ run, state: await loadState(ledger, run.id, "facts") })),
  );
  return stored
    .filter(({ state }) => state.ending?.stopReason !== "errand-done" || panelsOf(state).length > 0)
    .slice(0, MOST_OFFERED);
}
