import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { countOf, shorten } from "../core/text.ts";
import { reviseNotifications } from "../ledger/notifications.ts";
import { saveVote, type Thumb } from "../ledger/votes.ts";
import { button, type Press } from "../messages/buttons.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import { dataTeamFor } from "../runs/data-team.ts";
import type { Person } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { tellDataTeam } from "./tell-data-team.ts";

export async function thumbUp({ stored, person, services }: Press): Promise<Message> {
  const voted = await vote(stored, { person, thumb: "up" }, services);
  return plainMessage(voted.ok ? "Thanks. Your thumbs up is recorded." : voted.message);
}

/** The vote counts at once, whether or not a comment follows. A platform's own form sends the two together. */
export async function thumbDown(press: Press): Promise<Message> {
  if (press.text?.trim()) return comment({ ...press, text: shorten(press.text.trim(), LONGEST_COMMENT) });
  const voted = await vote(press.stored, { person: press.person, thumb: "down" }, press.services);
  return voted.ok ? commentForm("Your thumbs down is recorded.", press) : plainMessage(voted.message);
}

export async function comment(press: Press): Promise<Message> {
  const { stored, person, text = "", services } = press;
  if (text.trim() === "") return commentForm("The box was empty. Write what was wrong, then press Send.", press);
  const voted = await vote(stored, { person, thumb: "down", comment: text.trim() }, services);
  return plainMessage(voted.ok ? "Thanks. Your comment is recorded." : voted.message);
}

function commentForm(summary: string, { stored, services }: Press): Message {
  const readers = dataTeamFor(stored.run.command.place, services.settings) ? " The data team will hear of it." : "";
  const field = { label: "What was wrong?", longest: LONGEST_COMMENT };
  return {
    summary,
    parts: [
      { kind: "text", text: summary + readers },
      { kind: "buttons", field, buttons: [button("comment", stored.run.id, "Send")] },
    ],
  };
}

const LONGEST_COMMENT = 1_000;

interface NewVote {
  readonly person: Person;
  readonly thumb: Thumb;
  readonly comment?: string;
}

/** Records the vote of someone who may see the answer, in place of any earlier one of theirs. */
async function vote(
  { run }: StoredRun,
  given: NewVote,
  services: Services<"settings" | "ledger" | "now">,
): Promise<Outcome<null>> {
  const { person, thumb, comment = null } = given;
  if (run.state !== "ended") return refuse("NOT_ENDED", "That run has not ended yet.");
  if (comment && comment.length > LONGEST_COMMENT)
    return refuse("TOO_LONG", `That is over ${countOf(LONGEST_COMMENT, "character")}. Shorten it and send it again.`);
  await services.ledger.transaction(async (transaction) => {
    if (!(await saveVote(transaction, run.id, { voter: person.id, thumb, comment }, new Date(services.now())))) return;
    const told =
      thumb === "down" && (await tellDataTeam(transaction, { kind: "down", run, person }, services.settings));
    if (told !== "told") await reviseNotifications(transaction, { runIds: [run.id] });
  });
  return accept(null);
}
