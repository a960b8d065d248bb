import { randomUUID } from "node:crypto";
import { isWelcome } from "../access/admittance.ts";
import { isConfidential } from "../access/audience.ts";
import { keepMemo } from "../ledger/teams-memos.ts";
import type { Message, Part } from "../messages/message.ts";
import type { Visit } from "../messages/platform.ts";
import { sourcesFor, sourcesIn } from "../runs/admission/choose-source.ts";
import type { Person, Place } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import { suggestionsFor } from "./help.ts";

const MOST_EXAMPLES = 3;
/** Everyone in a channel reads its welcome, so it shows what someone in no group may ask. */
const ANYONE: Person = { id: "" };

/** Questions to offer a person in their own chat. */
export function suggestionsTo({ place, person }: Visit, services: Services<"settings" | "sources" | "now">): string[] {
  return isWelcome(person, services.settings.allow) ? suggestionsFor(place, person, services) : [];
}

/** What to say on being added to a place. Null where that has been said, however many processes are told. */
export async function welcomeOnce(
  visit: Visit,
  services: Services<"settings" | "ledger" | "sources" | "now">,
): Promise<Message | null> {
  const { place, person } = visit;
  if (place.direct && !isWelcome(person, services.settings.allow)) return null;
  const [key, claim] = [`welcome ${JSON.stringify([place.platform, place.workspace, place.channel])}`, randomUUID()];
  if ((await keepMemo(services.ledger, key, claim)) !== claim) return null;

  const how = place.direct ? "Ask me" : "Mention me with";
  const summary = `Hello, I am Footnote. ${how} a question about your data, and I will answer it and show my work.`;
  const examples = (place.direct ? suggestionsTo(visit, services) : openExamples(place, services)).slice(
    0,
    MOST_EXAMPLES,
  );
  const hasData = sourcesIn(place, Object.values(services.settings.sources)).length > 0;
  const parts: Part[] = [
    { kind: "text", text: summary },
    ...(examples.length > 0 ? [{ kind: "list", title: "Try", items: examples } as const] : []),
    ...(hasData
      ? []
      : [{ kind: "notice", tone: "warning", text: "No database is set up for this channel yet." } as const]),
    { kind: "footer", text: `I only read data. ${place.direct ? "Say" : "Mention me with"} “help” for more.` },
  ];
  return { summary, parts };
}

function openExamples(place: Place, services: Services<"settings" | "sources" | "now">): string[] {
  const isHidden = sourcesFor(place, ANYONE, services.settings).some((source) => isConfidential(source, place));
  return isHidden ? [] : suggestionsFor(place, ANYONE, services);
}
