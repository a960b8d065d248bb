import { IANAZone } from "luxon";
import type { Proposal } from "../../agent/job-events.ts";
import type { Stop } from "../../agent/next-step.ts";
import { hasOtherReaders } from "../../core/abilities.ts";
import { schedulesIn } from "../../ledger/schedules.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { stepEvent, stepsOf } from "../../runs/job-steps.ts";
import type { ProposalJob } from "../../runs/job.ts";
import { workspaceKey } from "../../runs/place.ts";
import { LIMITS } from "./limits.ts";
import { readContent } from "./read-content.ts";
import { readRequest } from "./read-request.ts";
import { readTiming } from "./timing/read-timing.ts";

const ALERT_TIMING = "every day at 9am";
const HOW = "Say it as in “every weekday at 9am: revenue yesterday” or “send the board every Monday at 8”.";

export const TOO_MANY_SCHEDULES = `You have ${LIMITS.schedulesOfPerson} schedules, which is the limit. Say “schedules” to delete one.`;

const declined = (message: string): Stop => ({ reason: "declined", message });

/** Reads a request for a digest or an alert, and records how. Nothing is scheduled until its creator confirms. */
export async function propose(job: ProposalJob, run: RunWithSource): Promise<Stop> {
  const { journal, session, services } = run;
  if (stepsOf(journal.state(), "proposed").length > 0) return { reason: "errand-done" };
  const { question, place, asker, timeZone } = run.command;
  const source = run.command.source ?? "";
  const request = job.request ?? readRequest(question);
  if (!request) return declined(`I could not read that as a schedule. ${HOW}`);
  const timing = readTiming(
    request.timing ?? ALERT_TIMING,
    asker.timeZone && IANAZone.isValidZone(asker.timeZone) ? asker.timeZone : timeZone,
  );
  if (!timing.ok) return declined(request.subject === "" ? `${timing.message} ${HOW}` : timing.message);
  if (request.subject === "") return declined(`What should I send? ${HOW}`);
  const [, named = ""] = /^in\s+(\S+?)\s*:/i.exec(request.subject) ?? [];
  if (services.sources.get(named)) return declined(`Put “in ${named}:” at the very start, before the timing.`);
  if ((await schedulesIn(session, workspaceKey(place), asker.id)).length >= LIMITS.schedulesOfPerson)
    return declined(TOO_MANY_SCHEDULES);

  const understood = await readContent(request, job.of, run);
  if (!understood.ok) return declined(understood.message);
  const { title, content, reading, warnings, restricted, quotes, tileIds = [] } = understood.value;
  const days =
    timing.value.zone === timeZone ? [] : [`Its days and weeks are those of ${timeZone}, as in every answer.`];
  const { rights, policies } = run.terms;
  const isPrivate = run.sourceSettings.private;
  const consent = { rights, shared: place.shared, tileIds, policies, private: isPrivate };
  const proposal: Proposal = {
    schedule: { title, creator: asker, place, source, timing: timing.value, content },
    reading: [...reading, ...days],
    warnings,
    quotes,
    consent: restricted && hasOtherReaders(place) ? consent : null,
  };
  await journal.record(stepEvent({ kind: "proposed", proposal }, `Proposed a schedule: ${title}`));
  return { reason: "errand-done" };
}
