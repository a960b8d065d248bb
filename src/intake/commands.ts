import { decideNote } from "../kinds/note/decide-note.ts";
import { unverify } from "../kinds/verified/unverify.ts";
import type { Services } from "../runs/services.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Pressed, Said } from "../messages/platform.ts";
import type { KnowledgeAction } from "../messages/knowledge-buttons.ts";
import { notesMessage } from "../kinds/note/note-messages.ts";
import { verifiedMessage, verifyLatest } from "../kinds/verified/verified-messages.ts";

const LIST = /^(notes|verified)(?: answers)?\s*(?:[.!?]?|:\s*([^]*))$/i;
const VERIFY = /^verify(?: this| that| it)?(?:[.!]?|\s+as\s*:\s*([^]*))$/i;

/** The private reply to `notes`, `verified` or `verify`. Null where something else was said. */
export function knowledgeCommand({ place, person, text }: Said, services: Services): Promise<Message> | null {
  const [, list, words] = LIST.exec(text.trim()) ?? [];
  if (list) return (list.toLowerCase() === "notes" ? notesMessage : verifiedMessage)(place, person, services, words);
  const verify = VERIFY.exec(text.trim());
  return verify && verifyLatest(place, person, services, verify[1]);
}

export async function pressKnowledge(
  { kind, id }: KnowledgeAction,
  pressed: Pressed,
  services: Services,
): Promise<Message> {
  if (kind === "unverify") {
    const done = await unverify(id, pressed.person, services);
    return plainMessage(done.ok ? "It is no longer verified, so that question is answered afresh." : done.message);
  }
  const decided = await decideNote({ id, keep: kind === "keep-note" }, pressed, services);
  return plainMessage(decided.ok ? decided.value : decided.message);
}
