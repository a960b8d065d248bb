import { isDeepStrictEqual } from "node:util";
import type { Message } from "../../messages/message.ts";
import { refuse } from "../../core/refusal.ts";
import { tryAgain } from "../common/try-again.ts";
import type { Called } from "./api.ts";
import type { Connection } from "./connection.ts";
import { LIMITS } from "./limits.ts";
import { isNewBlock } from "./new-blocks.ts";
import { render, type Content } from "./render.ts";

/** Without these, Slack looks for names and addresses in the top-level text. */
export const AS_WRITTEN = { parse: "none", link_names: false } as const;

/** The chart outlasts the newer blocks, since no later edit can bring it in. */
const ATTEMPTS = [
  { form: "rich", pictures: true },
  { form: "classic", pictures: true },
  { form: "rich", pictures: false },
  { form: "classic", pictures: false },
  { form: "simple", pictures: false },
  { form: "text", pictures: false },
] as const;

/** Sends the richest form of a message that Slack takes. A fault that is not about the content ends the attempt. */
export async function send<Value>(
  message: Message,
  call: (content: Content) => Promise<Called<Value>>,
  { newBlocks, log }: Pick<Connection, "newBlocks" | "log">,
): Promise<Called<Value>> {
  const { refusedUntil } = newBlocks;
  const refused: Content[] = [];
  let called: Called<Value> | undefined;
  for (const { form, pictures } of ATTEMPTS) {
    if (form === "rich" && Date.now() < newBlocks.refusedUntil) continue;
    if (pictures && called?.ok === false && called.blames === "file") continue;
    const content = render(message, form, { pictures });
    if (refused.some((earlier) => isDeepStrictEqual(earlier, content))) continue;
    if (called?.ok === false) log.warn({ form, pictures }, `Sending a plainer message. ${called.message}`);

    called = await tryAgain(
      LIMITS.fileWaitsMs,
      () => call(content),
      (tried) => !tried.ok && tried.blames === "file",
    );
    if (called.ok || called.blames === undefined) return called;
    refused.push(content);
    // A refused post counts against the channel's one a second, so trying them each time could starve the fallback.
    if (called.blames === "content" && content.blocks.some(isNewBlock))
      newBlocks.refusedUntil = Date.now() + LIMITS.newBlocksRestMs;
  }
  // Plain text was refused too, so the blocks were not to blame.
  newBlocks.refusedUntil = refusedUntil;
  return called ?? refuse("REFUSED", "Slack took no form of the message.");
}
