import { addNotification } from "../ledger/notifications.ts";
import { commandsByAddress } from "../ledger/people.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Services } from "../runs/services.ts";
import type { StoredCommand } from "../runs/stored-command.ts";
import { platformOfId, type WeeklyNotification } from "./notification.ts";
import { dayOf, lastWeek } from "./week.ts";

const HOUR_SENT = 9;

/**
 * Returns a chore that puts each admin's report on the ledger when it falls due. The key is the week and the admin, so
 * it makes no difference how many workers do it, or how late.
 */
export function reportQueuer(platforms: readonly string[]): (services: Services) => Promise<void> {
  let queued = "";
  return async (services) => {
    const { settings, ledger } = services;
    if (!settings.oversight.weeklyReport) return;
    const { from, until } = lastWeek(services.now(), settings);
    const members = adminsIn(settings);
    const week = dayOf(from);
    const occasion = JSON.stringify([week, members]);
    if (occasion === queued || services.now() < until.set({ hour: HOUR_SENT }).toMillis()) return;

    for (const member of members) {
      const ids = await idsOf(member, services.ledger);
      if (ids.length === 0)
        services.log.warn({ member }, "This admin gets no weekly report until they have asked a question");
      for (const admin of ids) {
        const body: WeeklyNotification = { kind: "week", week, admin };
        const [key, platform] = [JSON.stringify(["week", admin, week]), platformOfId(admin)];
        if (platforms.includes(platform)) await addNotification(ledger, { key, platform, runId: null, body });
      }
    }
    queued = occasion;
  };
}

export async function isAdminNow(id: string, services: Services<"settings" | "ledger">): Promise<boolean> {
  return (await adminIds(services)).includes(id);
}

export async function adminIds({ settings, ledger }: Services<"settings" | "ledger">): Promise<string[]> {
  return (await Promise.all(adminsIn(settings).map((member) => idsOf(member, ledger)))).flat();
}

function adminsIn({ groups }: Services["settings"]): string[] {
  return Object.values(groups).flatMap((group) => (group.admin ? group.members : []));
}

/** Teams cannot find a person by their address, so the ledger does, for both platforms. */
async function idsOf(member: string, ledger: Ledger): Promise<string[]> {
  if (!member.includes("@")) return [member];
  const known = (await commandsByAddress<StoredCommand>(ledger, member)).filter(
    ({ asker }) => asker.outsider !== "external",
  );
  return known.map(({ asker }) => asker.id);
}
