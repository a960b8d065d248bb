import type { RequestListener } from "node:http";
import { HTTPReceiver, SocketModeReceiver, type App, type Receiver } from "@slack/bolt";
import type { WebClientOptions } from "@slack/web-api";
import type { Logger } from "pino";
import { getGlobalDispatcher } from "undici";
import { hasProxy } from "../../core/proxy/use-proxies.ts";
import { messageOf } from "../../core/text.ts";
import type { Dispatch } from "./dispatch.ts";
import { LIMITS } from "./limits.ts";
import { sdkLogger } from "./sdk-logger.ts";
import { stayConnected } from "./stay-connected.ts";

export interface Listener {
  /** In HTTP mode, to be mounted at `POST /slack/events` with the body unread. */
  readonly handler: RequestListener | null;
  connected(): boolean;
  /** Takes no more events, and waits for those in hand. */
  close(): Promise<void>;
}

/** Bolt's `App` acknowledges an event before any listener sees it, so its receivers report to `dispatch` instead. */
function attach(receiver: Receiver, dispatch: Dispatch): { readonly closed: AbortSignal; drain(): Promise<void> } {
  const inHand = new Set<Promise<void>>();
  const closing = new AbortController();
  const app: Pick<App, "processEvent"> = {
    async processEvent(event) {
      if (closing.signal.aborted) throw new Error("Footnote is shutting down.");
      const work = dispatch(event);
      inHand.add(work);
      await work.finally(() => inHand.delete(work));
    },
  };
  receiver.init(app as App);
  return {
    closed: closing.signal,
    async drain() {
      closing.abort();
      await Promise.allSettled(inHand);
    },
  };
}

function reportUnacknowledged(log: Logger, error: unknown): void {
  log.error(`A Slack event was left unacknowledged: ${messageOf(error)}`);
}

export function receiveOverHttp(signingSecret: string, dispatch: Dispatch, log: Logger): Listener {
  const receiver = new HTTPReceiver({
    signingSecret,
    bodyLimit: LIMITS.requestBytes,
    logger: sdkLogger(log, "warn"),
    unhandledRequestHandler: () => log.warn("A Slack event has waited over 3 s to be admitted."),
    async processEventErrorHandler({ error, response }) {
      reportUnacknowledged(log, error);
      response.writeHead(503).end();
      // This only stops Bolt's timer.
      return true;
    },
  });
  const intake = attach(receiver, dispatch);
  return {
    handler(request, response) {
      try {
        receiver.requestListener(request, response);
      } catch {
        response.writeHead(404).end();
      }
    },
    connected: () => !intake.closed.aborted,
    close: () => intake.drain(),
  };
}

export async function receiveOverSocket(
  appToken: string,
  clientOptions: WebClientOptions,
  dispatch: Dispatch,
  log: Logger,
): Promise<Listener> {
  const receiver = new SocketModeReceiver({
    appToken,
    // Left alone, the socket has an agent of its own, which knows no proxy.
    ...(hasProxy() && { dispatcher: getGlobalDispatcher() }),
    installerOptions: { clientOptions },
    logger: sdkLogger(log, "debug"),
    autoReconnectEnabled: false,
    async processEventErrorHandler({ error }) {
      reportUnacknowledged(log, error);
      return false;
    },
  });
  const intake = attach(receiver, dispatch);
  return {
    handler: null,
    connected: await stayConnected(receiver.client, intake.closed, log),
    async close() {
      await intake.drain();
      await receiver.client.disconnect();
    },
  };
}
