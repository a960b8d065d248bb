import { addNotification, reviseNotifications } from "../ledger/notifications.ts";
import type { Owners } from "../ledger/erasure.ts";
import type { Session } from "../ledger/session.ts";
import type { Run } from "../runs/command.ts";
import { dataTeamFor } from "../runs/data-team.ts";
import type { Person } from "../runs/place.ts";
import type { Settings } from "../config/settings.ts";
import { type Escalation, platformOfId } from "./notification.ts";

/** Puts word to the data team on the ledger, once for each person, run and kind. A worker posts it. */
export async function tellDataTeam(
  session: Session,
  { kind, run, person }: { kind: Escalation["kind"]; run: Run; person: Person },
  settings: Settings,
): Promise<"told" | "told-before" | "no-channel"> {
  const channel = dataTeamFor(run.command.place, settings);
  if (!channel) return "no-channel";
  const body: Escalation = { kind, runId: run.id, channel, from: { id: person.id } };
  const key = JSON.stringify([kind, run.id, person.id]);
  const added = await addNotification(session, { key, platform: platformOfId(channel), runId: run.id, body });
  return added ? "told" : "told-before";
}

/** What the data team was told may quote a question or a comment that has just been erased. */
export function reviseNotificationsOf(session: Session, { runs, people }: Owners): Promise<void> {
  return reviseNotifications(session, { runIds: runs, keyEndings: people.map((id) => `,${JSON.stringify(id)}]`) });
}
