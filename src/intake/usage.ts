import { isAdmin } from "../access/rights.ts";
import { countOf } from "../core/text.ts";
import { usageInWords, usageReport } from "../oversight/usage.ts";
import { dayOf } from "../runs/daily-spending.ts";
import { askerKey, type Person, type Place, workspaceKey } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import type { Message } from "../messages/message.ts";
import { dollars } from "../messages/wording.ts";

const LOOK_BACK_DAYS = 30;

/** What a person has spent and may still spend. Admins also see the workspace's day. */
export async function usageMessage(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger" | "modelChoice" | "now">,
): Promise<Message> {
  const { ledger, settings, modelChoice } = services;
  const { runUsd, runTokens, userDailyUsd, workspaceDailyUsd } = settings.budget;
  const today = dayOf(new Date(services.now()), settings.timeZone);
  const from = new Date(services.now() - LOOK_BACK_DAYS * 86_400_000);
  const line = async (by: "asker" | "workspace", span: typeof today, cap?: number) => {
    const only = by === "asker" ? { asker: askerKey(place, person) } : { workspace: workspaceKey(place) };
    return usageInWords(await usageReport(ledger, span, only), cap);
  };

  const summary = `Today: ${await line("asker", today, userDailyUsd)}`;
  const items = [summary, `Last ${LOOK_BACK_DAYS} days: ${await line("asker", { ...today, from })}`];
  if (isAdmin(person, services.settings)) {
    items.push(`Whole workspace today: ${await line("workspace", today, workspaceDailyUsd)}`);
  }
  const limit =
    modelChoice && !modelChoice.prices
      ? `The model has no known price, so a question may use ${countOf(runTokens, "token")}.`
      : `A question may cost ${dollars(runUsd)}.`;
  const footer = `${limit} Days end at midnight, ${settings.timeZone}.`;
  return {
    summary,
    parts: [
      { kind: "list", title: "Your usage", items },
      { kind: "footer", text: footer },
    ],
  };
}
