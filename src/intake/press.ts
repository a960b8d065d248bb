import { isWelcome } from "../access/admittance.ts";
import type { Services } from "../runs/services.ts";
import { changeSchedule } from "../kinds/schedule/manage.ts";
import { takeOver } from "../kinds/schedule/take-over.ts";
import { type ItemAction, itemActionOf } from "../messages/item-buttons.ts";
import { unpin } from "../kinds/board/tile-list.ts";
import { knowledgeActionOf } from "../messages/knowledge-buttons.ts";
import { pressKnowledge } from "./commands.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Pressed } from "../messages/platform.ts";
import { pressRun } from "./press-run.ts";

/** Carries out a button press. The reply, if any, is for the presser alone. */
export async function press(pressed: Pressed, services: Services, queue: string): Promise<Message | null> {
  if (!isWelcome(pressed.person, services.settings.allow)) {
    return plainMessage("Only full members of this workspace can use my buttons.");
  }
  const known = knowledgeActionOf(pressed.buttonId);
  if (known) return pressKnowledge(known, pressed, services);
  const item = itemActionOf(pressed.buttonId);
  return item ? pressItem(item, pressed, services) : pressRun(pressed, services, queue);
}

async function pressItem({ kind, id }: ItemAction, pressed: Pressed, services: Services): Promise<Message | null> {
  if (kind === "unpin") return unpin(id, pressed.place, pressed.person, services);
  const changed =
    kind === "take-over"
      ? await takeOver(id, pressed, services)
      : await changeSchedule({ id, kind }, pressed, services);
  return plainMessage(changed.ok ? changed.value : changed.message);
}
