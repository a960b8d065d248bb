import { eventsOf } from "../../agent/run-state.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { accept } from "../../core/refusal.ts";
import { type Round, tell, threadPost, type View } from "../../delivery/round.ts";
import { sendAnswer } from "../../delivery/send-answer.ts";
import { annotateRun } from "../../ledger/annotations.ts";
import { lockSchedule, moveRunToThread, saveCourse } from "../../ledger/schedules.ts";
import { button, styledButton } from "../../messages/buttons.ts";
import { info, type Message, warning } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import type { Sent } from "../../messages/platform.ts";
import { nameOf } from "../../messages/wording.ts";
import { stepEvent, stepsOf } from "../../runs/job-steps.ts";
import type { SlotJob } from "../../runs/job.ts";
import { type Place, threadKey } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { boardMessage } from "../board/panels-message.ts";
import { recheckAt } from "./alerts/wait.ts";
import { LIMITS } from "./limits.ts";
import { nounOf, type StoredSchedule } from "./schedule.ts";
import { timingInWords } from "./timing/in-words.ts";

const FAILED = "A scheduled run failed, so nothing was posted.";
const PRIVATE = "This is not for everyone in the channel where you scheduled it, so it is here.";
const LAPSED =
  "Your access, the source's settings or the channel's readers have changed since you agreed to post this there, so it is here. " +
  "To post it there again, delete it and schedule it anew.";

/** These hold no data, and no title either, since a title may quote some. */
const NOTICES = {
  orphaned: (what: string) =>
    `I paused ${what} for this channel, because they are no longer here. An admin can say “schedules” to take it over.`,
  failing: (what: string) =>
    `I paused ${what} for this channel, because it failed ${LIMITS.failuresInARow} times in a row.`,
  diverted: (what: string) =>
    `${what} for this channel now goes to them alone, because what it reads may no longer be shown here.`,
};

/** Nobody asked just now, so a scheduled message says whose it is and what it answers. */
export function slotMessage({ schedule }: SlotJob, stored: StoredRun, view: View): Message {
  const { creator, content, timing, title } = schedule;
  const what = content.kind === "alert" ? "alert, checked" : "digest, sent";
  const question = content.kind === "question" ? `: ${title}` : ".";
  const whose = abilitiesOf(stored.run.command.place).channels ? `${nameOf(creator)}'s` : "Your";
  const origin = info(`${whose} ${what} ${timingInWords(timing)}${question}`);
  const message = boardMessage(stored, view);
  const quietLine = message.parts.findLastIndex(({ kind }) => kind !== "footer" && kind !== "buttons") + 1;
  return { ...message, parts: message.parts.toSpliced(quietLine, 0, origin) };
}

/** Delivers what a schedule's run owes, which for a quiet alert is nothing, and counts the run. */
export async function sendSlot(job: SlotJob, round: Round): Promise<Sent<string | null>> {
  const { stored, services } = round;
  if (job.orphaned) return tellChannel(round, job, "orphaned");
  const isQuiet = !hasFailed(stored) && stepsOf(stored.state, "checked")[0]?.panel === null;
  const why = hasFailed(stored) ? FAILED : job.schedule.consent ? LAPSED : PRIVATE;
  const sent = isQuiet ? accept(null) : await sendAnswer(round, { why, toAskerAlone: hasFailed(stored) });
  if (!sent.ok) return sent;

  const under = hasFailed(stored) ? null : placeUnder(round, job);
  if (under) await moveRunToThread(services.ledger, stored.run.id, threadKey(under));
  const isPaused = stepsOf(stored.state, "paused").length > 0;
  if (isPaused || isNewlyDiverted(round, job)) {
    const noted = await tellChannel(round, job, isPaused ? "failing" : "diverted");
    if (!noted.ok) return noted;
  }
  await countOutcome(job.scheduleId, stored, sent.value === null, services);
  const told = isPaused ? await tellCreator(round, job) : sent;
  return told.ok || told.code === "REFUSED" ? sent : told;
}

function isNewlyDiverted({ stored }: Round, { schedule, memory }: SlotJob): boolean {
  const isPrivate = !hasFailed(stored) && stored.state.ending?.audience === "asker";
  const isShared = eventsOf(stored.state, "shared").length > 0;
  return schedule.content.kind === "alert" && isPrivate && !isShared && !memory?.diverted;
}

/** Where a reply to the message would be said. A direct chat finds what was sent to it by itself. */
function placeUnder(round: Round, { schedule }: SlotJob): Place | null {
  const { place } = round.stored.run.command;
  const posted = threadPost(round.delivery());
  if (!posted || place.direct) return null;
  // A chat in which the request had no thread has none at all.
  return place.thread === null && schedule.place.thread !== null ? { ...place, thread: posted } : place;
}

async function tellCreator(round: Round, { scheduleId, schedule }: SlotJob): Promise<Sent<unknown>> {
  const { place, asker } = round.stored.run.command;
  const chat = await round.outbox.directChat(place, asker.id);
  const summary = `I paused “${schedule.title}”, because it failed ${LIMITS.failuresInARow} times in a row.`;
  const message: Message = {
    summary,
    parts: [
      warning(summary),
      {
        kind: "buttons",
        buttons: [button("resume", scheduleId, "Resume"), styledButton("delete", scheduleId, "Delete", "danger")],
      },
    ],
  };
  return chat.ok ? tell(round, "paused", chat.value, message) : chat;
}

/** People who rely on an alert must not take its silence for good news. */
async function tellChannel(
  round: Round,
  { schedule }: SlotJob,
  why: keyof typeof NOTICES,
): Promise<Sent<string | null>> {
  const { place } = round.stored.run.command;
  if (schedule.alone || place.direct || (why !== "orphaned" && !abilitiesOf(place).channels)) return accept(null);
  const what = `${nameOf(schedule.creator)}'s ${nounOf(schedule.content)}`;
  // A run that went to its creator has left its place in the channel free, and needs `paused` for telling them.
  const posted = await tell(round, why === "orphaned" ? "paused" : "thread", place, plainMessage(NOTICES[why](what)));
  if (posted.ok) return accept(null);
  return posted.code === "REFUSED" ? accept(posted.message) : posted;
}

/** Finding no rows is an answer. */
function hasFailed({ state: { ending } }: StoredRun): boolean {
  return (
    ending?.status !== "answered" && !(ending?.status === "unanswered" && ending.shortfalls.join() === "empty-evidence")
  );
}

/**
 * Counts a slot's run for or against its schedule, once, however often it is called. An alert remembers only what
 * reached its readers, so news that did not is told again.
 */
async function countOutcome(
  scheduleId: string,
  stored: StoredRun,
  delivered: boolean,
  services: Services<"ledger" | "now">,
): Promise<void> {
  const { run, state } = stored;
  await services.ledger.transaction(async (transaction) => {
    const row = await lockSchedule<StoredSchedule>(transaction, scheduleId);
    if (row?.openRun !== run.id) return;
    const succeeded = delivered && !hasFailed(stored);
    const failures = succeeded ? 0 : row.failures + 1;
    const checked = succeeded ? stepsOf(state, "checked")[0]?.memory : null;
    const memory = checked ? { ...checked, diverted: state.ending?.audience === "asker" } : row.memory;
    const pauses = row.paused === null && failures >= LIMITS.failuresInARow;
    const paused = pauses ? `it failed ${failures} times in a row` : row.paused;
    const nextAt = new Date(Math.min(row.nextAt.getTime(), recheckAt(memory, services.now())));
    await saveCourse(transaction, scheduleId, { ...row, nextAt, failures, memory, paused, openRun: null });
    if (!pauses) return;
    // This has the run delivered again, which is how its creator comes to be told.
    const event = stepEvent({ kind: "paused" }, `Paused ${scheduleId}: ${paused}`);
    await annotateRun(transaction, run.id, { ...event, at: new Date(services.now()).toISOString() });
  });
}
