import { hasOtherReaders, linkToThread } from "../../core/abilities.ts";
import { countOf } from "../../core/text.ts";
import { button, LISTINGS, styledButton } from "../../messages/buttons.ts";
import type { Message, Part } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import type { Visit } from "../../messages/platform.ts";
import { nameOf } from "../../messages/wording.ts";
import type { Person, Place } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { openChannels } from "../open-channels.ts";
import { schedulesFor, titleFor } from "./manage.ts";
import { OWNER_LEFT, type Schedule, type StoredSchedule } from "./schedule.ts";
import { slotInWords, timingInWords } from "./timing/in-words.ts";

const MOST_LISTED = 40;
const NONE = plainMessage(
  "You have no schedules. Try “every weekday at 9am: revenue yesterday”, “send the board every Monday at 8” or " +
    "“alert me when weekly revenue drops more than 20%”.",
);

/** The reply to `schedules`, for one person's eyes. Where there are too many, those with no owner come first, and then this channel's. */
export async function schedulesMessage(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger" | "surroundings">,
): Promise<Message> {
  const rows = await schedulesFor(place, person, services);
  if (rows.length === 0) return NONE;
  const isHere = ({ body }: StoredSchedule) => Number(body.place.channel === place.channel);
  const listed = rows
    .toSorted((a, b) => Number(b.ownerLeft) - Number(a.ownerLeft) || isHere(b) - isHere(a))
    .slice(0, MOST_LISTED);
  const rest =
    rows.length > listed.length ? `, of which ${listed.length} are shown. Ask in a channel to see its own first` : "";
  const orphans = rows.filter(({ ownerLeft }) => ownerLeft).length;
  const wanted =
    orphans > 0
      ? ` ${countOf(orphans, "has", "have")} lost ${orphans > 1 ? "their" : "its"} owner, and can be taken over.`
      : "";
  const isOpen = openChannels(services);
  const parts = listed.map(async (row) => {
    const needsLookUp = row.owner !== person.id && !isHere(row) && !row.body.place.direct;
    return scheduleParts(row, { place, person }, LISTINGS.list, needsLookUp && (await isOpen(row.body.place)));
  });
  return plainMessage(`${countOf(rows.length, "schedule")}${rest}.${wanted}`, (await Promise.all(parts)).flat());
}

export function scheduleParts(row: StoredSchedule, reader: Visit, listing: number, isOpen = false): Part[] {
  const { id, body, paused, nextAt, failures, memory, ownerLeft } = row;
  const { timing, content, creator, takeOvers = [] } = body;
  const [first] = takeOvers;
  const last = takeOvers.at(-1);
  const items = [
    `${content.kind === "alert" ? "An alert, checked" : "A digest, sent"} ${timingInWords(timing)}.`,
    `Set up by ${nameOf(first?.from ?? creator)}, for ${readers(body, reader.place)}.`,
    ...(last ? [`Taken over by ${nameOf(creator)} on ${slotInWords(Date.parse(last.at), timing.zone)}.`] : []),
    ...(ownerLeft && paused !== OWNER_LEFT
      ? [`${nameOf(creator)} has left, so it will not run until it is taken over.`]
      : []),
    paused === null ? `Next: ${slotInWords(nextAt.getTime(), timing.zone)}.` : `Paused: ${paused}.`,
    ...(paused === null && failures > 0 ? [`${countOf(failures, "failure")} in a row.`] : []),
    ...(memory?.missing ? ["Its data is missing."] : memory?.holds ? ["Its condition holds."] : []),
  ];
  const buttons = [
    ...(ownerLeft ? [styledButton("take-over", id, "Take over", "primary", listing)] : []),
    paused === null ? button("pause", id, "Pause", listing) : button("resume", id, "Resume", listing),
    button("run-now", id, "Run now", listing),
    styledButton("delete", id, "Delete", "danger", listing),
  ];
  const url = linkToThread(body.place);
  return [
    { kind: "list", title: titleFor(row, reader, isOpen), items },
    ...(url ? [{ kind: "link", label: "Open its thread", url } as const] : []),
    { kind: "buttons", buttons },
  ];
}

function readers({ place, alone, consent }: Schedule, here: Place): string {
  if (alone || !hasOtherReaders(place)) return "nobody else";
  const which = place.channel === here.channel ? "this" : here.direct ? "a" : "another";
  return `${which} channel${consent ? ", with restricted data" : ""}`;
}
