import { isOpenQuestion } from "../access/audience.ts";
import type { Status } from "../agent/events.ts";
import { shorten } from "../core/text.ts";
import type { Vote } from "../ledger/votes.ts";
import { info, type Message, type Part } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Whereabouts } from "../messages/platform.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import type { Escalation } from "./notification.ts";

const LONGEST_QUOTE = 500;

const OUTCOMES: Record<Status, string> = {
  answered: "an answer",
  unanswered: "a question that I could not fully answer",
  declined: "a question that I declined",
  cancelled: "a question that was stopped",
  failed: "a question that failed",
};

export interface EscalationFacts {
  readonly stored: StoredRun;
  /** Of the person whom it is from. */
  readonly name: string;
  readonly vote: Vote | undefined;
  /** Of the run's message. It is not `open` either where the data team's channel has outsiders in it. */
  readonly where: Whereabouts;
}

/** What the data team is told. It never holds any of the answer, and quotes people only where they asked in the open. */
export function escalationMessage(
  { kind }: Escalation,
  { stored: { run, state }, name, vote, where }: EscalationFacts,
): Message {
  const { question, source, place } = run.command;
  const about = OUTCOMES[state.ending?.status ?? "unanswered"];
  const summary = kind === "help" ? `${name} asks the data team about ${about}.` : `${name} gave 👎 to ${about}.`;
  const comment = kind === "down" ? vote?.comment : null;
  const quote = (title: string, text: string): Part => ({ kind: "list", title, items: [text] });

  function details(): Part[] {
    if (run.withdrawn) return [info(`An admin has since ${run.withdrawn} it.`)];
    if (where.open && isOpenQuestion(place, state))
      return [
        quote("Question", shorten(question, LONGEST_QUOTE)),
        ...(comment ? [quote("What was wrong", comment)] : []),
      ];
    const hidden = comment ? "the question or their comment" : "the question";
    return [info(`It is not for everyone here, so I do not quote ${hidden}. “footnote runs ${run.id}” shows it.`)];
  }

  return plainMessage(summary, [
    ...details(),
    ...(kind === "down" && vote?.thumb === "up" ? [info("They have since changed it to 👍.")] : []),
    ...(where.url ? [{ kind: "link", label: "Open the thread", url: where.url } as const] : []),
    {
      kind: "footer",
      text: [...(source ? [source] : []), ...(place.direct ? ["direct chat"] : []), run.id].join(" · "),
    },
  ]);
}
