import { tilesMessage } from "../kinds/board/tile-list.ts";
import { switchAutoRun } from "../kinds/hand-over/auto-run-switch.ts";
import { notesMessage } from "../kinds/note/note-messages.ts";
import { schedulesMessage } from "../kinds/schedule/schedule-list.ts";
import { verifiedMessage, verifyLatest } from "../kinds/verified/verified-messages.ts";
import type { Message } from "../messages/message.ts";
import { retractHere } from "../oversight/retract-here.ts";
import type { Person, Place } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import { helpMessage } from "./help.ts";
import { usageMessage } from "./usage.ts";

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

const LIST = /^(notes|verified)(?: answers)?\s*(?:[.!?]?|:\s*([^]*))$/i;
const VERIFY = /^verify(?: this| that| it)?(?:[.!]?|\s+as\s*:\s*([^]*))$/i;

/** Null where something else was said. */
export function commandIn(text: string): Command | null {
  const said = text.trim();
  const [, list, words] = LIST.exec(said) ?? [];
  const listing = list?.toLowerCase() === "notes" ? notesMessage : verifiedMessage;
  if (list) return (place, person, services) => listing(place, person, services, words);
  const verify = VERIFY.exec(said);
  if (verify) return (place, person, services) => verifyLatest(place, person, services, verify[1]);
  const word = said.toLowerCase().replace(/[.!?]$/, "");
  return COMMANDS.get(word.replace(/^auto[ -]?run\s+/, "auto-run ")) ?? null;
}
