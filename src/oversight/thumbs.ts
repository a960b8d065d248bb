import { shorten } from "../core/text.ts";
import { LONGEST_COMMENT, vote } from "./vote.ts";
import { dataTeamFor } from "../runs/data-team.ts";
import { button } from "../messages/buttons.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Press } from "../messages/pressing.ts";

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
