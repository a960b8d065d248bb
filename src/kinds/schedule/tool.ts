import { z } from "zod";
import { defineTool, done, refused, refusedOverData } from "../../agent/tools/tool.ts";
import { stepEvent } from "../../runs/job-steps.ts";
import { readWatch } from "./alerts/read-watch.ts";
import { LIMITS } from "./limits.ts";
import type { ScheduleRequest } from "./schedule.ts";
import { readTiming } from "./timing/read-timing.ts";

const LONGEST_SUBJECT = 1_000;

/** It only rewords a request. The server reads that as if it had been typed, and its creator confirms the reading. */
export const proposeSchedule = defineTool({
  name: "propose_schedule",
  description:
    "Only when asked for a repeating digest or an alert: shows it to the reader to confirm, and ends the run. " +
    'subject: a whole question, "this" (the last answer) or "the board"; for an alert, as in ' +
    '"weekly revenue drops more than 20%". If it cannot be timed as asked, decline.',
  input: z.strictObject({
    kind: z.enum(["digest", "alert"]),
    subject: z.string().trim().min(1).max(LONGEST_SUBJECT),
    timing: z.string().max(LIMITS.timingText).nullish(),
  }),
  example: { kind: "digest", subject: "revenue last week", timing: "every Monday at 9am" },
  async run({ kind, subject, timing = null }, { journal, semantics }) {
    const request: ScheduleRequest =
      kind === "alert" ? { kind, subject, timing } : { kind, subject, timing: timing ?? "" };
    const timed = request.timing === null ? null : readTiming(request.timing, "UTC");
    if (timed?.ok === false && timed.code === "TIMING_UNREAD") return refused(timed);
    const watched = kind === "alert" ? await readWatch(subject, semantics) : null;
    if (watched?.ok === false) return refusedOverData(watched, "That cannot be watched.");
    await journal.record(stepEvent({ kind: "schedule-asked", request }, "Asked for a schedule", { ends: true }));
    return done("The reader will be asked to confirm.");
  },
});
