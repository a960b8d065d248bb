// The SDK's own reconnection ends the process with an unhandled rejection when the network is away, so it is off.
import { setTimeout as sleep } from "node:timers/promises";
import type { SocketModeReceiver } from "@slack/bolt";
import type { Logger } from "pino";
import { z } from "zod";
import { backOffMs } from "../../core/back-off.ts";
import { parseJson } from "../../core/json.ts";
import { SetupError } from "../../core/setup-error.ts";
import { faultOf } from "./faults.ts";

type Client = SocketModeReceiver["client"];

const RECONNECT = { firstMs: 250, longestMs: 30_000 };
const Refresh = z.object({ type: z.literal("disconnect"), reason: z.enum(["warning", "refresh_requested"]) });

/** Opens the socket, or throws a `SetupError`, and keeps one open until `closed`. Returns whether one is open now. */
export async function stayConnected(client: Client, closed: AbortSignal, log: Logger): Promise<() => boolean> {
  let connectedAt: number | null = null;
  let isReconnecting = false;

  async function reconnect(firstWaitMs: number): Promise<void> {
    if (isReconnecting) return;
    isReconnecting = true;
    let waitMs = firstWaitMs;
    for (let retries = firstWaitMs > 0 ? 1 : 0; !closed.aborted; retries++) {
      try {
        await sleep(waitMs, undefined, { signal: closed });
        await client.start();
        log.info("Reconnected to Slack.");
        break;
      } catch (error) {
        waitMs = backOffMs(RECONNECT, retries, faultOf(error).retryAfterMs);
        if (!closed.aborted) log.warn(`${socketProblem(error)} Trying again in ${waitMs} ms.`);
      }
    }
    isReconnecting = false;
  }

  client.on("connected", () => (connectedAt = Date.now()));
  client.on("disconnected", () => {
    if (connectedAt === null) return;
    const wasSteady = Date.now() - connectedAt > RECONNECT.longestMs;
    connectedAt = null;
    void reconnect(wasSteady ? 0 : RECONNECT.firstMs);
  });
  onRefresh(client, () => void reconnect(0));

  await client.start().catch((error: unknown) => {
    throw new SetupError(socketProblem(error));
  });
  return () => connectedAt !== null;
}

/**
 * Every few hours Slack gives notice that it will close a socket. The SDK would close it at once, and a press made
 * before the next one opened would fail. So it is not told, and the old socket serves until Slack closes it.
 */
function onRefresh(client: Client, replace: () => void): void {
  const listeners = client.listeners("ws_message");
  const replaced = new WeakSet<object>();
  client.removeAllListeners("ws_message");
  client.on("ws_message", (data: unknown, isBinary: boolean, socket: object) => {
    const isRefresh = typeof data === "string" && Refresh.safeParse(parseJson(data)).success;
    if (!isRefresh) for (const listener of listeners) listener(data, isBinary, socket);
    else if (!replaced.has(socket)) {
      replaced.add(socket);
      replace();
    }
  });
}

function socketProblem(thrown: unknown): string {
  const fault = faultOf(thrown ?? new Error("the socket was closed."));
  if (fault.code !== "REFUSED" || fault.error === undefined) return `Cannot open Socket Mode. ${fault.message}`;
  return (
    `Slack does not accept SLACK_APP_TOKEN (${fault.error}). Turn on Socket Mode, and set it to an app-level ` +
    "token (xapp-…) with the scope connections:write, from Basic Information in the app's settings."
  );
}
