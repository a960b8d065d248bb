import type { Proposal, ProposalDecision } from "../../agent/job-events.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { lockRun } from "../../ledger/annotations.ts";
import { insertSchedule } from "../../ledger/schedules.ts";
import { type Session, takeTurn } from "../../ledger/session.ts";
import { admissionTime, type Run } from "../../runs/command.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import { askerKey, type Person, type Place, workspaceKey } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { loadState, type StoredRun } from "../../runs/stored-run.ts";
import { addingSteps } from "../adding-steps.ts";
import { lackOfRoom, LIMITS } from "./limits.ts";
import type { Schedule } from "./schedule.ts";
import { slotAfter } from "./timing/slots.ts";

/** Which workers see to a place's schedules. Each console has data of its own, so it keeps to its own. */
export function scopeOf({ platform, workspace }: Pick<Place, "platform" | "workspace">): string {
  return abilitiesOf({ platform }).channels ? platform : `${platform}-${workspace}`;
}

/** Creates a proposed schedule, or drops it. Of any number of presses, only its creator's first one counts. */
export async function decide(
  stored: StoredRun,
  decision: ProposalDecision,
  person: Person,
  services: Services<"ledger" | "enqueue" | "log" | "now">,
): Promise<Outcome<null>> {
  const { run, state } = stored;
  const proposal = stepsOf(state, "proposed")[0]?.proposal;
  if (!proposal || state.ending?.stopReason !== "errand-done" || (decision === "consented" && !proposal.consent))
    return refuse("NOTHING_PROPOSED", "That button no longer leads anywhere. Ask for the schedule again.");
  if (person.id !== run.command.asker.id)
    return refuse(
      "NOT_ALLOWED",
      "A schedule runs with its creator's access, so only the person who asked can decide this.",
    );

  return addingSteps(services, async (transaction) => {
    await lockRun(transaction, run.id);
    if (stepsOf(await loadState(transaction, run.id, "facts"), "decided").length > 0)
      return refuse("ALREADY_DONE", "That has been decided already. Say “schedules” to see or change yours.");
    const created =
      decision === "cancelled"
        ? accept(null)
        : await create(transaction, run, scheduleOf(proposal, decision), services);
    const summary = `${person.id} decided on the schedule: ${decision}`;
    if (created.ok) await transaction.addStep(run.id, { kind: "decided", decision }, summary);
    return created;
  });
}

function scheduleOf({ schedule, consent }: Proposal, decision: ProposalDecision): Schedule {
  if (decision === "consented") return { ...schedule, consent };
  return { ...schedule, consent: null, alone: consent !== null };
}

async function create(
  transaction: Session,
  run: Run,
  schedule: Schedule,
  services: Services<"now">,
): Promise<Outcome<null>> {
  const { place, creator, timing } = schedule;
  const now = services.now();
  if (now - admissionTime(run.command) > LIMITS.confirmWithinMs)
    return refuse("EXPIRED", "That request is more than a day old. Ask for the schedule again.");
  await takeTurn(transaction, `schedules ${askerKey(place, creator)}`);
  const full = await lackOfRoom(transaction, { place, person: creator });
  if (full) return full;
  const id = run.id.replace("run_", "sch_");
  const nextAt = new Date(slotAfter(timing, now));
  await insertSchedule(transaction, {
    id,
    scope: scopeOf(place),
    workspace: workspaceKey(place),
    owner: creator.id,
    body: schedule,
    nextAt,
  });
  return accept(null);
}
