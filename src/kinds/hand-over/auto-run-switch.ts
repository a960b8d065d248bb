import { rightsOf } from "../../access/rights.ts";
import { HAND_OVER_BOUNDS } from "./bounds.ts";
import { countOf } from "../../core/text.ts";
import { storeAutoRun } from "../../ledger/people.ts";
import { autoRunRefusal } from "../../runs/admission/auto-run.ts";
import { askerKey, type Person, type Place } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { AGENT_READ_LIMITS } from "../../sources/source.ts";
import type { Message } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";

/** Sets auto-run for one person in one channel, and says exactly what that means. */
export async function switchAutoRun(
  on: boolean,
  place: Place,
  person: Person,
  { ledger, settings }: Services<"settings" | "ledger">,
): Promise<Message> {
  const refusal = on ? autoRunRefusal(rightsOf(person, settings.groups), settings) : null;
  if (refusal) return plainMessage(refusal.message);
  await storeAutoRun(ledger, askerKey(place, person), place.channel, on);
  if (!on)
    return plainMessage("Auto-run is off for you here. From your next question, nothing runs in full without a click.");

  const { rows, size, time } = HAND_OVER_BOUNDS;
  const summary = "Auto-run is on for you here, from your next question";
  const items = [
    `What you give up: the click before a statement runs past the ordinary bound of ${countOf(AGENT_READ_LIMITS.rows, "row")} and a few seconds. Each answer then comes with its rows as a file.`,
    `What remains: it is read-only, runs with your own access, and is refused past ${rows}, ${size} or ${time}.`,
    "It runs only a statement that I have just run quickly (or that one without its LIMIT), and whose plan is light. Otherwise I say why, and offer “Run in full”.",
    "It never runs on a source that needs a second approver, nor for a workflow that presents no rows. “auto-run off” ends it.",
  ];
  return { summary, parts: [{ kind: "list", title: summary, items }] };
}
