import { isWelcome } from "../access/admittance.ts";
import { noteUserGroupChange } from "../ledger/user-groups.ts";
import type { Inbox } from "../messages/platform.ts";
import { cancelDeleted } from "../oversight/cancel-deleted.ts";
import { hasDataFile } from "../runs/attachments/attachment.ts";
import { SHARED_QUEUE } from "../runs/enqueue.ts";
import { type Services, type Surroundings, withCurrent } from "../runs/services.ts";
import { commandIn } from "./commands.ts";
import { homeOf } from "./home.ts";
import { press } from "./press.ts";
import { stopThread } from "./stop-thread.ts";
import { submit } from "./submit.ts";
import { asReply, takeReply } from "./take-reply.ts";
import { suggestionsTo, welcomeOnce } from "./welcome.ts";

/** A question must be acknowledged in 3 s. Its worker waits for the reload, and checks rights again. */
const RELOAD_PATIENCE_MS = 2_000;

/** What people say and press is handled here, once for all platforms. */
export function openInbox(
  services: Services,
  { queue = SHARED_QUEUE, surroundings }: { queue?: string; surroundings?: Surroundings } = {},
): Inbox {
  // Each event has one version of the settings throughout.
  const current = <Value>(use: (inbox: Inbox) => Promise<Value>, patienceMs?: number) =>
    withCurrent(services, (own) => use(inboxOf({ ...own, surroundings }, queue)), patienceMs);
  return {
    ...inboxOf(services, queue),
    said: (said) => current((inbox) => inbox.said(said), RELOAD_PATIENCE_MS),
    pressed: (pressed) => current((inbox) => inbox.pressed(pressed)),
    stopped: (visit) => current((inbox) => inbox.stopped(visit)),
    joined: (visit) => current((inbox) => inbox.joined(visit)),
    suggestions: (visit) => current((inbox) => inbox.suggestions(visit)),
    home: (visit, patient) => current((inbox) => inbox.home(visit, patient)),
  };
}

function inboxOf(services: Services, queue: string): Inbox {
  return {
    async said(said) {
      const { place, person, messageId, text, attachments = [] } = said;
      const isAboutFiles = hasDataFile(attachments) || (attachments.length > 0 && text.trim() === "");
      const command = isWelcome(person, services.settings.allow) && !isAboutFiles ? commandIn(text) : null;
      if (command) return command(place, person, services);
      const question = {
        origin: { kind: "message", messageId },
        text,
        attachments,
        place,
        asker: person,
        queue,
      } as const;
      await submit(await asReply(question, services), services);
      return null;
    },
    deleted: ({ place, messageId }) => cancelDeleted(place, messageId, services),
    pressed: (pressed) => press(pressed, services, queue),
    overheard: (overheard) => takeReply(overheard, services, queue),
    stopped: (visit) => stopThread(visit, services.ledger, (pressed) => press(pressed, services, queue)),
    joined: (visit) => welcomeOnce(visit, services),
    suggestions: async (visit) => suggestionsTo(visit, services),
    home: (visit, patient) => homeOf(visit, services, patient),
    groupChanged: ({ id, removed }) => noteUserGroupChange(services.ledger, id, removed),
  };
}
