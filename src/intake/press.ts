import { isWelcome } from "../access/admittance.ts";
import type { Outcome } from "../core/refusal.ts";
import { unpin } from "../kinds/board/tile-list.ts";
import { decideNote } from "../kinds/note/decide-note.ts";
import { changeSchedule } from "../kinds/schedule/manage.ts";
import { takeOver } from "../kinds/schedule/take-over.ts";
import { unverify } from "../kinds/verified/unverify.ts";
import { actionOf, type ButtonKind, namesRun } from "../messages/buttons.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Pressed } from "../messages/platform.ts";
import type { Services } from "../runs/services.ts";
import { pressRun, UNKNOWN } from "./press-run.ts";

type ItemKind = Exclude<ButtonKind, ButtonKind<"run">>;
type Handler = (id: string, pressed: Pressed, services: Services) => Promise<Message | null>;

const inWords = (outcome: Outcome<string>) => plainMessage(outcome.ok ? outcome.value : outcome.message);

const changing =
  (kind: Exclude<ButtonKind<"sch">, "take-over">): Handler =>
  async (id, pressed, services) =>
    inWords(await changeSchedule({ id, kind }, pressed, services));

/** The buttons that name something other than a run. */
const HANDLERS: Record<ItemKind, Handler> = {
  unpin: (id, { place, person }, services) => unpin(id, place, person, services),
  pause: changing("pause"),
  resume: changing("resume"),
  "run-now": changing("run-now"),
  delete: changing("delete"),
  "take-over": async (id, pressed, services) => inWords(await takeOver(id, pressed, services)),
  "keep-note": async (id, pressed, services) => inWords(await decideNote({ id, keep: true }, pressed, services)),
  "drop-note": async (id, pressed, services) => inWords(await decideNote({ id, keep: false }, pressed, services)),
  async unverify(id, { person }, services) {
    const done = await unverify(id, person, services);
    return plainMessage(done.ok ? "It is no longer verified, so that question is answered afresh." : done.message);
  },
};

/** Carries out a button press. The reply, if any, is for the presser alone. */
export async function press(pressed: Pressed, services: Services, queue: string): Promise<Message | null> {
  if (!isWelcome(pressed.person, services.settings.allow)) {
    return plainMessage("Only full members of this workspace can use my buttons.");
  }
  const action = actionOf(pressed.buttonId);
  if (!action) return UNKNOWN;
  const { kind, id } = action;
  return namesRun(kind)
    ? pressRun({ ...action, kind }, pressed, services, queue)
    : HANDLERS[kind](id, pressed, services);
}
