import { button } from "../../messages/buttons.ts";
import { type Button, buttonRow, type Part } from "../../messages/message.ts";
import { reversalButtons } from "../../messages/prompt-message.ts";
import { type Answer, answerOf } from "../../runs/answer.ts";
import { panelsOf } from "../../runs/job-steps.ts";
import { isShareable, type StoredRun } from "../../runs/stored-run.ts";
import { autoRunButtons } from "../hand-over/offer-parts.ts";
import { isSaveable } from "../saved/save-answer.ts";

const when = (condition: unknown, ...buttons: Button[]) => (condition ? buttons : []);

/** An answer's one row of buttons: first what waits for a decision, then what most readers use. "More" has the rest. */
export function controlsOf(
  stored: StoredRun,
  { sharedCopy, decisions = [] }: { sharedCopy: boolean; decisions?: readonly Button[] },
): Part[] {
  const { run, state } = stored;
  const answer = answerOf(stored.state);
  const isPanels = panelsOf(state).length > 0;
  const work = when(answer.cited.length > 0, button("work", run.id, "Show work"));
  const own = [
    ...(state.ending?.choices ?? []).map(({ label }, index) => button("choose", run.id, label, index)),
    ...decisions,
    ...reversalButtons(run.id, state),
    ...work,
    ...when(!isPanels && answer.shown?.result?.rows.length, button("download", run.id, "Download CSV")),
    ...when(!isPanels && isSaveable(stored), button("pin", run.id, "Pin"), button("schedule", run.id, "Schedule")),
    ...when(isShareable(stored) && answer.cited.length > 0, button("share", run.id, "Share to thread")),
  ];
  const rest =
    isPanels || showsSomething(answer)
      ? [button("more", run.id, "More"), ...thumbButtons(run.id)]
      : when(!sharedCopy, ...fallbackButtons(stored));
  return buttonRow([...(sharedCopy ? work : own), ...rest]);
}

export function thumbButtons(runId: string): Button[] {
  return [
    { ...button("up", runId, "👍"), thumb: "up" },
    { ...button("down", runId, "👎"), thumb: "down" },
  ];
}

export function dataTeamButton(runId: string): Button {
  return button("ask-team", runId, "Ask the data team");
}

/** For an answer that no model worked on. */
export function askModelButtons({ run, state }: StoredRun): Button[] {
  const speaker = state.briefing?.speaker.kind;
  const isUnasked = (speaker === "reader" || speaker === "verified") && run.command.model;
  return when(isUnasked, button("ask-model", run.id, "Ask the model"));
}

/** With nothing to vote on or retract there is no "More", and what it would offer is on the message. */
function fallbackButtons(stored: StoredRun): Button[] {
  const { id, command, status } = stored.run;
  return [
    ...askModelButtons(stored),
    ...autoRunButtons(stored),
    ...when(command.dataTeam && status !== "cancelled" && status !== "answered", dataTeamButton(id)),
  ];
}

function showsSomething({ claims, shown, draft }: Answer): boolean {
  return claims.length > 0 || shown !== null || draft !== null;
}
