import type { Proposal, ProposalDecision } from "../../agent/job-events.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { button, styledButton } from "../../messages/buttons.ts";
import { type Button, type Message, type Part, warning } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import { nameOf } from "../../messages/wording.ts";
import { admissionTime } from "../../runs/command.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { LIMITS } from "./limits.ts";
import { nounOf } from "./schedule.ts";
import { slotInWords, timingInWords } from "./timing/in-words.ts";
import { nextSlots } from "./timing/slots.ts";

const TIMES_SHOWN = 3;

/** The timings that "Schedule" offers. A button's id holds the index, so only ever add to the end. */
export const PRESETS = [
  { label: "Weekdays at 9", timing: "every weekday at 9am" },
  { label: "Every day at 9", timing: "every day at 9am" },
  { label: "Mondays at 9", timing: "every Monday at 9am" },
  { label: "1st of the month", timing: "on the 1st of the month at 9am" },
] as const;

const CONSENT =
  "It can hold data that not everyone in the channel may see. If you post it there, everyone there sees what you " +
  "would, each time. Otherwise it comes to you alone.";

export function presetsMessage({ run }: StoredRun): Message {
  const summary = "When should I send it?";
  return {
    summary,
    parts: [
      { kind: "text", text: `${summary} For another time, say “send this every Friday at 4pm” where you asked.` },
      { kind: "buttons", buttons: PRESETS.map(({ label }, index) => button("schedule-at", run.id, label, index)) },
    ],
  };
}

/** How a request for a schedule was read, and then what its creator decided. */
export function proposalMessage({ run, state }: StoredRun, proposal: Proposal): Message {
  const decision = stepsOf(state, "decided")[0]?.decision;
  if (decision === "cancelled") return plainMessage("Cancelled. Nothing was scheduled.");
  const { title, timing, content, source } = proposal.schedule;
  const noun = nounOf(content);
  const changed = stepsOf(state, "changed").at(-1);
  if (changed && changed.to !== "active")
    return plainMessage(
      `${nameOf(changed.by)} ${changed.to} the ${noun} “${title}”. “schedules” lists what is set up.`,
    );
  const summary = decision ? `The ${noun} is set: ${title}` : `Set up this ${noun}? ${title}`;
  const decidedAt = eventsOf(state, "errand-step").find(({ step }) => step.kind === "decided")?.at;
  const from = decidedAt ? Date.parse(decidedAt) : admissionTime(run.command);
  const times = nextSlots(timing, from, TIMES_SHOWN).map((slot) => slotInWords(slot, timing.zone));
  const items = [
    `${content.kind === "alert" ? "Checked" : "Sent"} ${timingInWords(timing)}.`,
    `${decision ? "Starting" : "Next"}: ${times.join("; ")}.`,
    `It reads ${source} with the access that its creator has at the time${destination(proposal, decision)}.`,
  ];
  const warnings = [...proposal.warnings, ...(proposal.consent && !decision ? [CONSENT] : [])];
  const parts: Part[] = [
    { kind: "list", title: summary, items },
    { kind: "reading", lines: proposal.reading },
    ...warnings.map(warning),
    decision
      ? { kind: "footer", text: "Say “schedules” to pause, run or delete it." }
      : { kind: "buttons", buttons: buttonsFor(run.id, proposal) },
  ];
  return { summary, parts };
}

function destination({ schedule: { place }, consent }: Proposal, decision: ProposalDecision | undefined): string {
  if (!abilitiesOf(place).channels) return ", and is posted in this thread while the console is running";
  if (place.direct) return ", and is posted in this chat";
  if (consent && !decision) return "";
  return consent && decision !== "consented"
    ? ", and goes to them alone"
    : ", and is posted in the channel where it was asked for";
}

function buttonsFor(runId: string, { consent }: Proposal): Button[] {
  return [
    styledButton("confirm", runId, consent ? "Send it to me alone" : "Confirm", "primary"),
    ...(consent ? [styledButton("consent", runId, "Post it in the channel", "danger")] : []),
    button("cancel", runId, "Cancel"),
  ];
}

/** Whether a proposal is over with nothing to show for it, so that asking again is no repeat. */
export function cameToNothing({ run, state }: StoredRun, now: number): boolean {
  if (!state.ending) return false;
  const decision = stepsOf(state, "decided")[0]?.decision;
  if (decision) return decision === "cancelled" || stepsOf(state, "changed").at(-1)?.to === "deleted";
  return state.ending.status !== "answered" || now - admissionTime(run.command) > LIMITS.confirmWithinMs;
}
