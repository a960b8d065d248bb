import { nameOf } from "../hand-over/decisions.ts";
import { accept } from "../../core/refusal.ts";
import { moveRunToThread } from "../../ledger/schedules.ts";
import { type Place, threadKey } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { countOutcome, hasFailed } from "./count-outcome.ts";
import { LIMITS } from "./limits.ts";
import type { SlotErrand } from "./schedule.ts";
import { stepsOf } from "./steps.ts";
import { itemButton } from "../../messages/item-buttons.ts";
import type { Message } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import type { Sent } from "../../messages/platform.ts";
import { type Round, tell, threadPost } from "../../delivery/round.ts";
import { sendAnswer } from "../../delivery/send-answer.ts";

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

/** Delivers what a schedule's run owes, which for a quiet alert is nothing, and counts the run. */
export async function sendSlot(round: Round, errand: SlotErrand, services: Services): Promise<Sent<string | null>> {
  const { stored } = round;
  if (errand.orphaned) return tellChannel(round, errand, "orphaned");
  const isQuiet = !hasFailed(stored) && stepsOf(stored.state, "checked")[0]?.panel === null;
  const why = hasFailed(stored) ? FAILED : errand.schedule.consent ? LAPSED : PRIVATE;
  const sent = isQuiet ? accept(null) : await sendAnswer(round, { why, toAskerAlone: hasFailed(stored) });
  if (!sent.ok) return sent;

  const under = hasFailed(stored) ? null : placeUnder(round, errand);
  if (under) await moveRunToThread(services.ledger, stored.run.id, threadKey(under));
  const isPaused = stepsOf(stored.state, "paused").length > 0;
  if (isPaused || isNewlyDiverted(round, errand)) {
    const noted = await tellChannel(round, errand, isPaused ? "failing" : "diverted");
    if (!noted.ok) return noted;
  }
  await countOutcome(errand.scheduleId, stored, sent.value === null, services);
  const told = isPaused ? await tellCreator(round, errand) : sent;
  return told.ok || told.code === "REFUSED" ? sent : told;
}

function isNewlyDiverted({ stored }: Round, { schedule, memory }: SlotErrand): boolean {
  const isPrivate = !hasFailed(stored) && stored.state.ending?.audience === "asker";
  return schedule.content.kind === "alert" && isPrivate && !memory?.diverted;
}

/** Where a reply to the message would be said. A direct chat finds what was sent to it by itself. */
function placeUnder(round: Round, { schedule }: SlotErrand): Place | null {
  const { place } = round.stored.run.command;
  const posted = threadPost(round.delivery());
  if (!posted || place.direct) return null;
  // A chat in which the request had no thread has none at all.
  return place.thread === null && schedule.place.thread !== null ? { ...place, thread: posted } : place;
}

async function tellCreator(round: Round, { scheduleId, schedule }: SlotErrand): Promise<Sent<unknown>> {
  const { place, asker } = round.stored.run.command;
  const chat = await round.outbox.directChat(place, asker.id);
  const summary = `I paused “${schedule.title}”, because it failed ${LIMITS.failuresInARow} times in a row.`;
  const message: Message = {
    summary,
    parts: [
      { kind: "notice", tone: "warning", text: summary },
      {
        kind: "buttons",
        buttons: [itemButton("resume", scheduleId, "Resume"), itemButton("delete", scheduleId, "Delete", "danger")],
      },
    ],
  };
  return chat.ok ? tell(round, "paused", chat.value, message) : chat;
}

/** People who rely on an alert must not take its silence for good news. */
async function tellChannel(
  round: Round,
  { schedule }: SlotErrand,
  why: keyof typeof NOTICES,
): Promise<Sent<string | null>> {
  const { place } = round.stored.run.command;
  if (schedule.alone || place.direct || (why !== "orphaned" && place.platform === "console")) return accept(null);
  const what = `${nameOf(schedule.creator)}'s ${schedule.content.kind === "alert" ? "alert" : "digest"}`;
  // A run that went to its creator has left its place in the channel free, and needs `paused` for telling them.
  const posted = await tell(round, why === "orphaned" ? "paused" : "thread", place, plainMessage(NOTICES[why](what)));
  if (posted.ok) return accept(null);
  return posted.code === "REFUSED" ? accept(posted.message) : posted;
}
