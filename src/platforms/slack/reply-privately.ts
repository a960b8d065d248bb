import { WebAPIHTTPError } from "@slack/web-api";
import type { Message } from "../../messages/message.ts";
import { tryTwice } from "../common/try-again.ts";
import type { Connection } from "./connection.ts";
import { LIMITS } from "./limits.ts";
import { blockIdNaming, type Incoming } from "./parse-event.ts";
import { paginate, type Content, render } from "./render.ts";
import { AS_WRITTEN, send } from "./send.ts";

/** No worker stands behind a private reply, so a failure is only logged. */
export async function replyPrivately(connection: Connection, to: Incoming, reply: Message): Promise<void> {
  const { api, log } = connection;
  const { channel, user, thread, openThread } = to;
  const inThread = ({ text, blocks }: Content): Content => ({
    text,
    blocks: blocks.map((block, index) =>
      block.type === "actions" && thread ? { ...block, block_id: blockIdNaming(thread, index) } : block,
    ),
  });
  const post = (content: Content) =>
    api.write("chat.postEphemeral", (client) =>
      client.chat.postEphemeral({
        ...AS_WRITTEN,
        channel,
        user,
        thread_ts: openThread ?? undefined,
        ...inThread(content),
      }),
    );

  const pages = paginate(reply);
  const url = reply.replaces && to.kind === "pressed" ? to.replaceAt : undefined;
  const replaced = url && pages[0] && (await replace(url, inThread(render(pages[0], "classic")), connection));
  for (const page of pages.slice(replaced ? 1 : 0)) {
    const sent = await tryTwice(
      () => send(page, post, connection),
      ({ code }) => code !== "REFUSED",
    );
    if (!sent.ok) return log.warn({ channel }, `A private reply was not delivered. ${sent.message}`);
  }
}

/** No method of the API can edit a private reply. Only the address that comes with a press of it can. */
async function replace(url: string, content: Content, { api, log }: Connection): Promise<boolean> {
  const sent = await api.write("response_url", async () => {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ ...AS_WRITTEN, ...content, replace_original: true }),
      redirect: "error",
      signal: AbortSignal.timeout(LIMITS.callTimeoutMs),
    });
    await response.arrayBuffer();
    if (!response.ok) throw new WebAPIHTTPError(response.status, response.statusText, {});
  });
  if (!sent.ok) log.warn(`A private reply could not be replaced, so another follows it. ${sent.message}`);
  return sent.ok;
}
