import { button } from "../../messages/buttons.ts";
import { type Button, info, type Part, warning } from "../../messages/message.ts";
import { day, nameOf } from "../../messages/wording.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { isVerifiable, verifierOf } from "./verify.ts";

/** Who vouches for an answer's query. */
export function verifiedParts({ run, state }: StoredRun): Part[] {
  const speaker = state.briefing?.speaker;
  if (speaker?.kind === "verified" && state.presentation) {
    const when = day(speaker.at, run.command.timeZone);
    const alone = speaker.inThread ? ", and took no filter or period from earlier messages" : "";
    return [
      info(`Verified by ${nameOf(speaker.by)} on ${when}. I ran that query again for these figures${alone}.`),
      ...speaker.notes.map((text) => warning(`A note that was added since says: ${text}`)),
    ];
  }
  const verifier = verifierOf(state);
  if (verifier) return [info(`Verified by ${nameOf(verifier)}.`)];
  const isSetAside = stepsOf(state, "verified", "unverified", "set-aside").at(-1)?.kind === "set-aside";
  return isSetAside ? [info("This was verified, but its query has since stopped working.")] : [];
}

/** For an admin, where nobody has verified the answer yet. */
export function verifyButtons(stored: StoredRun, isAdmin: boolean): Button[] {
  const isOpen = stored.state.briefing?.speaker.kind !== "verified" && !verifierOf(stored.state);
  return isAdmin && isOpen && isVerifiable(stored) ? [button("verify", stored.run.id, "Verify")] : [];
}
