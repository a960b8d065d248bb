import { isWelcome } from "../access/admittance.ts";
import { tilesMessage } from "../kinds/board/tile-list.ts";
import { switchAutoRun } from "../kinds/hand-over/auto-run-switch.ts";
import { schedulesMessage } from "../kinds/schedule/schedule-list.ts";
import { noteUserGroupChange } from "../ledger/user-groups.ts";
import type { Message } from "../messages/message.ts";
import type { Inbox } from "../messages/platform.ts";
import { cancelDeleted } from "../oversight/cancel-deleted.ts";
import { retractHere } from "../oversight/retract-here.ts";
import { SHARED_QUEUE } from "../runs/enqueue.ts";
import type { Person, Place } from "../runs/place.ts";
import { type Services, withCurrent } from "../runs/services.ts";
import { knowledgeCommand } from "./commands.ts";
import { helpMessage } from "./help.ts";
import { press } from "./press.ts";
import { stopThread } from "./stop-thread.ts";
import { takeReply } from "./take-reply.ts";
import { submit } from "./submit.ts";
import { usageMessage } from "./usage.ts";
import { suggestionsTo, welcomeOnce } from "./welcome.ts";

type Command = (place: Place, person: Person, services: Services) => Promise<Message>;

/** The first is a mention with no words. */
const CALLS_FOR_HELP = ["", "help", "hi", "hello", "hey", "what can you do", "what can i ask"];
const help: Command = async (place, person, services) => helpMessage(place, person, services);

/** Words that are commands when they are all that is said. Their replies are private, and start no run. */
const COMMANDS = new Map<string, Command>([
  ...CALLS_FOR_HELP.map((words) => [words, help] as const),
  ["usage", usageMessage],
  ["retract", retractHere],
  ["tiles", tilesMessage],
  ["schedules", schedulesMessage],
  ["alerts", schedulesMessage],
  ["auto-run on", (place, person, services) => switchAutoRun(true, place, person, services)],
  ["auto-run off", (place, person, services) => switchAutoRun(false, place, person, services)],
]);

/** What people say and press is handled here, once for all platforms. */
export function openInbox(services: Services, { queue = SHARED_QUEUE } = {}): Inbox {
  // Each event has one version of the settings throughout.
  const current = <Value>(use: (inbox: Inbox) => Promise<Value>) =>
    withCurrent(services, (own) => use(inboxOf(own, queue)));
  return {
    ...inboxOf(services, queue),
    said: (said) => current((inbox) => inbox.said(said)),
    pressed: (pressed) => current((inbox) => inbox.pressed(pressed)),
    stopped: (visit) => current((inbox) => inbox.stopped(visit)),
    joined: (visit) => current((inbox) => inbox.joined(visit)),
    suggestions: (visit) => current((inbox) => inbox.suggestions(visit)),
  };
}

function inboxOf(services: Services, queue: string): Inbox {
  return {
    async said({ place, person, messageId, text }) {
      const command = COMMANDS.get(
        text
          .trim()
          .toLowerCase()
          .replace(/[.!?]$/, "")
          .replace(/^auto[ -]?run\s+/, "auto-run "),
      );
      if (command && isWelcome(person, services.settings.allow)) return command(place, person, services);
      const reply =
        isWelcome(person, services.settings.allow) && knowledgeCommand({ place, person, messageId, text }, services);
      if (reply) return reply;
      await submit({ origin: { kind: "message", messageId }, text, place, asker: person, queue }, services);
      return null;
    },
    deleted: ({ place, messageId }) => cancelDeleted(place, messageId, services),
    pressed: (pressed) => press(pressed, services, queue),
    overheard: (overheard) => takeReply(overheard, services, queue),
    stopped: (visit) => stopThread(visit, services, (pressed) => press(pressed, services, queue)),
    joined: (visit) => welcomeOnce(visit, services),
    suggestions: async (visit) => suggestionsTo(visit, services),
    groupChanged: ({ id, removed }) => noteUserGroupChange(services.ledger, id, removed),
  };
}
