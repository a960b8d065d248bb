import type { Outcome } from "../core/refusal.ts";
import { repin, tilesMessage, unpin } from "../kinds/board/tile-list.ts";
import { decideNote, restoreNote } from "../kinds/note/decide-note.ts";
import { notesMessage } from "../kinds/note/note-messages.ts";
import { type Change, changeSchedule } from "../kinds/schedule/manage.ts";
import { schedulesMessage } from "../kinds/schedule/schedule-list.ts";
import { takeOver } from "../kinds/schedule/take-over.ts";
import { reverify, unverify } from "../kinds/verified/unverify.ts";
import { verifiedMessage } from "../kinds/verified/verified-messages.ts";
import { type Action, button, type ButtonKind, LISTINGS } from "../messages/buttons.ts";
import type { Message, Part } from "../messages/message.ts";
import type { Pressed } from "../messages/platform.ts";
import type { Person, Place } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import { homeMessage } from "./home.ts";

type ItemKind = Exclude<ButtonKind, ButtonKind<"run">>;

interface Handler {
  /** The value says what was done, and names the item. */
  readonly act: (id: string, pressed: Pressed, services: Services) => Promise<Outcome<string>>;
  readonly list: (place: Place, person: Person, services: Services) => Promise<Message>;
  readonly undo?: ItemKind;
}

const changing = (kind: Change): Handler => ({
  act: (id, pressed, services) => changeSchedule({ id, kind }, pressed, services),
  list: schedulesMessage,
});

const deciding = (keep: boolean): Handler => ({
  act: (id, pressed, services) => decideNote({ id, keep }, pressed, services),
  list: notesMessage,
});

const HANDLERS: Record<ItemKind, Handler> = {
  unpin: { act: unpin, list: tilesMessage, undo: "repin" },
  repin: { act: repin, list: tilesMessage },
  pause: changing("pause"),
  resume: changing("resume"),
  "run-now": changing("run-now"),
  delete: { ...changing("delete"), undo: "undelete" },
  undelete: changing("undelete"),
  "take-over": { act: takeOver, list: schedulesMessage },
  "keep-note": deciding(true),
  "drop-note": { ...deciding(false), undo: "restore-note" },
  "restore-note": { act: restoreNote, list: notesMessage },
  unverify: {
    act: (id, { person }, services) => unverify(id, person, services),
    list: verifiedMessage,
    undo: "reverify",
  },
  reverify: { act: (id, { person }, services) => reverify(id, person, services), list: verifiedMessage },
};

const UNDOES = new Set(Object.values(HANDLERS).map(({ undo }) => undo));

/** Carries out a press of a button that names something other than a run. A list that it stood in is shown afresh. */
export async function pressItem(
  { kind, id, index }: Action<ItemKind>,
  pressed: Pressed,
  services: Services,
): Promise<Message> {
  const { act, list, undo } = HANDLERS[kind];
  const done = await act(id, pressed, services);
  const summary = done.ok ? done.value : done.message;
  const undoing: Part[] = done.ok && undo ? [{ kind: "buttons", buttons: [button(undo, id, "Undo", index)] }] : [];
  const show = index === LISTINGS.home ? homeMessage : index === LISTINGS.list ? list : null;
  const listing = await show?.(pressed.place, pressed.person, services);
  if (!listing)
    return { summary, parts: [{ kind: "text", text: summary }, ...undoing], replaces: done.ok && UNDOES.has(kind) };
  const said: Part = { kind: "notice", tone: done.ok ? "info" : "warning", text: summary };
  return { summary, parts: [said, ...undoing, ...listing.parts], replaces: true };
}
