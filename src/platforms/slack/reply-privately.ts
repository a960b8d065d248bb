import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "../../messages/message.ts";
import type { Connection } from "./connection.ts";
import { blockIdNaming, type Incoming } from "./parse-event.ts";
import { paginate, type Content } from "./render.ts";
import { AS_WRITTEN, send } from "./send.ts";

const USUAL_WAIT_MS = 500;
const LONGEST_WAIT_MS = 5_000;
/** A timer can fire just before the pause that it waits for is over. */
const TIMER_MARGIN_MS = 20;

/** No worker stands behind a private reply, so it gets one more try here, and a failure is only logged. */
export async function replyPrivately(connection: Connection, to: Incoming, reply: Message): Promise<void> {
  const { api, log } = connection;
  const { channel, user, thread, openThread } = to;
  const post = ({ text, blocks }: Content) =>
    api.write("chat.postEphemeral", (client) =>
      client.chat.postEphemeral({
        ...AS_WRITTEN,
        channel,
        user,
        thread_ts: openThread ?? undefined,
        text,
        blocks: blocks.map((block, index) =>
          block.type === "actions" && thread ? { ...block, block_id: blockIdNaming(thread, index) } : block,
        ),
      }),
    );

  for (const page of paginate(reply)) {
    let sent = await send(page, post, connection);
    if (!sent.ok && sent.code !== "REFUSED") {
      await sleep(Math.min(sent.retryAfterMs ?? USUAL_WAIT_MS, LONGEST_WAIT_MS) + TIMER_MARGIN_MS);
      sent = await send(page, post, connection);
    }
    if (!sent.ok) return log.warn({ channel }, `A private reply was not delivered. ${sent.message}`);
  }
}
