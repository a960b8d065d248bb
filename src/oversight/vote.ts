import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { countOf } from "../core/text.ts";
import { reviseNotifications } from "../ledger/notifications.ts";
import { saveVote, type Thumb } from "../ledger/votes.ts";
import type { Person } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { tellDataTeam } from "./tell-data-team.ts";

export const LONGEST_COMMENT = 1_000;

interface Ballot {
  readonly person: Person;
  readonly thumb: Thumb;
  readonly comment?: string;
}

/** Records the vote of someone who may see the answer, in place of any earlier one of theirs. */
export async function vote({ run }: StoredRun, ballot: Ballot, services: Services): Promise<Outcome<null>> {
  const { person, thumb, comment = null } = ballot;
  if (run.state !== "ended") return refuse("NOT_ENDED", "That run has not ended yet.");
  if (comment && comment.length > LONGEST_COMMENT)
    return refuse("TOO_LONG", `That is over ${countOf(LONGEST_COMMENT, "character")}. Shorten it and send it again.`);
  await services.ledger.transaction(async (transaction) => {
    if (!(await saveVote(transaction, run.id, { voter: person.id, thumb, comment }, new Date(services.now())))) return;
    const told = thumb === "down" && (await tellDataTeam(transaction, { kind: "down", run, person }, services));
    if (told !== "told") await reviseNotifications(transaction, { runIds: [run.id] });
  });
  return accept(null);
}
