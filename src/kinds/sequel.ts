import type { Press } from "../messages/buttons.ts";
import type { Question } from "../runs/admission/question.ts";

/** What a run that a press starts takes from the run that was pressed. */
export function sequel({ place, person, buttonId, stored, queue }: Press): Omit<Question, "text"> {
  const { id: runId, command } = stored.run;
  return {
    origin: { kind: "press", runId, button: buttonId },
    // A private run's buttons are in a direct chat, but its history and its source's channel are where it was asked.
    place: { ...command.place, shared: command.place.shared || place.shared },
    asker: person,
    source: command.source ?? undefined,
    queue,
  };
}
