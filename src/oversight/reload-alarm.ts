import { createHash } from "node:crypto";
import { shorten } from "../core/text.ts";
import { addNotification, dropNotifications } from "../ledger/notifications.ts";
import { type Message, warning } from "../messages/message.ts";
import type { Services } from "../runs/services.ts";
import { platformOfId, type ReloadNotification } from "./notification.ts";
import { adminIds } from "./queue-reports.ts";

const MOST_PROBLEMS = 10;
const LONGEST_PROBLEM = 400;

/** `inForce` is the hash of the version that a process is left with, which is the same in all that have the same files. */
const keyStart = (inForce: string) => JSON.stringify(["reload", inForce]).slice(0, -1);

/** Puts word to each admin on the ledger. The key is made of the problems, so all processes together send one. */
export async function tellOfRejection(
  problem: string,
  inForce: string,
  services: Services<"settings" | "ledger">,
): Promise<void> {
  const lines = problem.split("\n");
  const problems = lines.slice(0, MOST_PROBLEMS).map((line) => shorten(line, LONGEST_PROBLEM));
  // Machines may keep the files in different folders.
  const hash = createHash("sha256")
    .update(problem.replaceAll(/\S*[\\/]/g, ""))
    .digest("hex");
  for (const admin of await adminIds(services)) {
    const body: ReloadNotification = { kind: "reload", admin, problems, more: lines.length - problems.length };
    const key = JSON.stringify(["reload", inForce, hash, admin]);
    await addNotification(services.ledger, { key, platform: platformOfId(admin), runId: null, body });
  }
}

/** Once the files are mended, word that is unsent is untrue, and the same mistake made again is news. */
export function forgetRejections(wasInForce: string, { ledger }: Services<"ledger">): Promise<void> {
  return dropNotifications(ledger, keyStart(wasInForce));
}

export function rejectionMessage({ problems, more }: ReloadNotification): Message {
  const summary = "A change to my settings or model files is invalid, so I still answer by the earlier ones.";
  return {
    summary,
    parts: [
      warning(summary),
      { kind: "list", title: "To mend", items: [...problems, ...(more > 0 ? [`… and ${more} more.`] : [])] },
      { kind: "footer", text: "No change takes effect, to access either, until all the files are valid." },
    ],
  };
}
