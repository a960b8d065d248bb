import { pinMeant, tilesMessage } from "../kinds/board/tile-list.ts";
import { switchAutoRun } from "../kinds/hand-over/auto-run-switch.ts";
import { notesMessage } from "../kinds/note/note-messages.ts";
import { schedulesMessage } from "../kinds/schedule/schedule-list.ts";
import { verifiedMessage, verifyLatest } from "../kinds/verified/verified-messages.ts";
import type { Message } from "../messages/message.ts";
import { retractHere } from "../oversight/retract-here.ts";
import type { Person, Place } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import { helpMessage } from "./help.ts";
import { homeMessage } from "./home.ts";
import { usageMessage } from "./usage.ts";

type Command = (place: Place, person: Person, services: Services) => Promise<Message>;

/** The first is a mention with no words. */
const CALLS_FOR_HELP = ["", "help", "hi", "hello", "hey", "what can you do"];
const help: Command = async (place, person, services) => helpMessage(place, person, services);

/** Words that are commands when they are all that is said. Their replies are private, and start no run. */
const COMMANDS = new Map<string, Command>([
  ...CALLS_FOR_HELP.map((words) => [words, help] as const),
  ["home", homeMessage],
  ["usage", usageMessage],
  ["retract", retractHere],
  ["auto-run on", (place, person, services) => switchAutoRun(true, place, person, services)],
  ["auto-run off", (place, person, services) => switchAutoRun(false, place, person, services)],
]);

const SHOW = "(?:(?:show|list|see|view|open|manage|what are|what is|what's)(?: me| us)? )?(?:all )?";
const SCHEDULE = "(?:schedule|digest|alert|reminder|scheduled report)";
const STOP = "(?:stop|cancel|delete|remove|pause|resume|turn off|change|edit)";

/** Ordinary words for a command. A request to change a schedule or a tile gets the list, which has the buttons. */
const WORDINGS: readonly (readonly [string, Command])[] = [
  [`${SHOW}(?:(?:my|our|the) )?${SCHEDULE}s(?: and ${SCHEDULE}s)?`, schedulesMessage],
  [
    `what ${SCHEDULE}s (?:do (?:i|we) have|are (?:there|set up))|what(?: is|'s) scheduled|unsubscribe`,
    schedulesMessage,
  ],
  [String.raw`${STOP} (?:(?:all|my|our|the|this|that) (?:\S+ ){0,4})?${SCHEDULE}s?|stop sending .+`, schedulesMessage],
  [`${SHOW}(?:(?:my|our|the) )?(?:tiles|pins)|what(?: is|'s) pinned|unpin(?: .+)?`, tilesMessage],
  [`${SHOW}my (?:usage|spend(?:ing)?)|how much have i spent`, usageMessage],
  ["pin(?: (?:this|that|it)(?: answer| chart)?)?(?: (?:to|on) the board)?|add (?:this|that|it) to the board", pinMeant],
];

const LIST = new RegExp(
  String.raw`^${SHOW}(?:(?:my|our|the) )?(notes|verified)(?: answers)?\s*(?:[.!?]?|:\s*([^]*))$`,
  "i",
);
const POLITE = /^(?:(?:can|could|would) you )?(?:please )?|(?:,? please)?[.!?]?$/g;
const VERIFY = /^verify(?: this| that| it)?(?:[.!]?|\s+as\s*:\s*([^]*))$/i;

/** Null where something else was said. */
export function commandIn(text: string): Command | null {
  const said = text.trim();
  const [, list, words] = LIST.exec(said) ?? [];
  const listing = list?.toLowerCase() === "notes" ? notesMessage : verifiedMessage;
  if (list) return (place, person, services) => listing(place, person, services, words);
  const verify = VERIFY.exec(said);
  if (verify) return (place, person, services) => verifyLatest(place, person, services, verify[1]);
  const word = said.toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ").replace(POLITE, "");
  const worded = WORDINGS.find(([pattern]) => new RegExp(`^(?:${pattern})$`).test(word));
  return COMMANDS.get(word.replace(/^auto[ -]?run /, "auto-run ")) ?? worded?.[1] ?? null;
}
