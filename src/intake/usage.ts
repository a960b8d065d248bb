import { isAdmin } from "../access/rights.ts";
import { countOf } from "../core/text.ts";
import type { Message } from "../messages/message.ts";
import { dollars } from "../messages/wording.ts";
import { lastDays, USUAL_DAYS, usageInWords, usageReport } from "../oversight/usage.ts";
import { askerKey, type Person, type Place, workspaceKey } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";

/** What a person has spent and may still spend. */
export async function usageMessage(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger" | "modelChoice" | "now">,
): Promise<Message> {
  const { settings, modelChoice } = services;
  const { runUsd, runTokens } = settings.budget;
  const items = await usageLines(place, person, services);
  const limit =
    modelChoice && !modelChoice.prices
      ? `The model has no known price, so a question may use ${countOf(runTokens, "token")}.`
      : `A question may cost ${dollars(runUsd)}.`;
  return {
    summary: items[0] ?? "",
    parts: [
      { kind: "list", title: "Your usage", items },
      { kind: "footer", text: `${limit} Days end at midnight, ${settings.timeZone}.` },
    ],
  };
}

/** Admins also see the workspace's day. */
export function usageLines(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger" | "now">,
): Promise<string[]> {
  const { userDailyUsd, workspaceDailyUsd } = services.settings.budget;
  const line = async (label: string, days: number, only: { asker?: string; workspace?: string }, cap?: number) =>
    `${label}: ${usageInWords(await usageReport(services.ledger, lastDays(days, services), only), cap)}`;
  const own = { asker: askerKey(place, person) };
  return Promise.all([
    line("Today", 1, own, userDailyUsd),
    line(`Last ${USUAL_DAYS} days`, USUAL_DAYS, own),
    ...(isAdmin(person, services.settings)
      ? [line("Whole workspace today", 1, { workspace: workspaceKey(place) }, workspaceDailyUsd)]
      : []),
  ]);
}
