import { isWelcome } from "../access/admittance.ts";
import { actionOf, namesRun } from "../messages/buttons.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Pressed } from "../messages/platform.ts";
import type { Services } from "../runs/services.ts";
import { pressItem } from "./press-item.ts";
import { pressRun, UNKNOWN } from "./press-run.ts";

/** Carries out a button press. The reply, if any, is for the presser alone. */
export async function press(pressed: Pressed, services: Services, queue: string): Promise<Message | null> {
  if (!isWelcome(pressed.person, services.settings.allow)) {
    return plainMessage("Only full members of this workspace can use my buttons.");
  }
  const action = actionOf(pressed.buttonId);
  if (!action) return UNKNOWN;
  const { kind } = action;
  return namesRun(kind)
    ? pressRun({ ...action, kind }, pressed, services, queue)
    : pressItem({ ...action, kind }, pressed, services);
}
