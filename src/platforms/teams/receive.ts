import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { z } from "zod";
import { parseJson } from "../../core/json.ts";
import { messageOf } from "../../core/text.ts";
import { readRequest } from "../common/read-request.ts";
import { isServiceUrl } from "./addresses.ts";
import type { Connection } from "./connection.ts";
import type { Sdk } from "./connector.ts";
import type { Dispatch, Respond } from "./dispatch.ts";
import { DOWNLOAD_PATH, serveDownload } from "./download.ts";
import { LIMITS } from "./limits.ts";
import { ACTIVITY, isFromTenant } from "./parse-activity.ts";

export interface Listener {
  /** By `METHOD /path`, to be mounted with the bodies unread. */
  readonly routes: Readonly<Record<string, RequestListener>>;
  connected(): boolean;
  /** Takes no more activities, and waits for those in hand. */
  close(): Promise<void>;
}

const ADDRESSED = z.object({ serviceUrl: z.string().min(1) });

export function receive(connection: Connection, sdk: Sdk, dispatch: Dispatch): Listener {
  const { settings, log } = connection;
  const inHand = new Set<Promise<void>>();
  let closed = false;

  async function take(request: IncomingMessage, respond: Respond): Promise<void> {
    const turnAway = (status: number, error: string) => {
      log.warn({ status }, `A request to /api/messages was turned away. ${error}`);
      respond(status, { error });
    };
    const { authorization } = request.headers;
    if (!authorization) return turnAway(401, "It has no token.");
    // A sender that stalls must not hold up a shutdown.
    const stall = setTimeout(() => request.destroy(), LIMITS.callTimeoutMs);
    const text = await readRequest(request, LIMITS.requestBytes).finally(() => clearTimeout(stall));
    if (text === null) return turnAway(413, "It is over 1 MiB.");
    const body = parseJson(text);
    const serviceUrl = ADDRESSED.safeParse(body).data?.serviceUrl;
    if (!serviceUrl) return turnAway(400, "It is not an activity.");

    const verdict = await sdk.verify(authorization, serviceUrl);
    if (verdict === "keys-unavailable") return turnAway(503, "The Bot Framework's signing keys could not be fetched.");
    if (verdict === "forged") return turnAway(401, "Its token is not valid for this TEAMS_APP_ID and service address.");
    const activity = ACTIVITY.safeParse(body).data;
    if (!activity || !isServiceUrl(serviceUrl, settings)) return turnAway(400, "It is not an activity from Teams.");
    if (!isFromTenant(activity, settings.tenantId))
      return turnAway(403, "It is not from the tenant in TEAMS_TENANT_ID.");
    await dispatch(activity, respond);
  }

  /** Teams sends an activity again when it gets a 5xx. */
  function fail(response: ServerResponse, error: unknown): void {
    log.error(`A Teams request was not handled: ${messageOf(error)}`);
    if (!response.headersSent) response.writeHead(503).end();
    else if (!response.writableEnded) response.destroy();
  }

  return {
    routes: {
      "POST /api/messages"(request, response) {
        const respond: Respond = (status, body) =>
          void response.writeHead(status, body && { "content-type": "application/json" }).end(JSON.stringify(body));
        if (closed) return respond(503);
        const work = take(request, respond)
          .catch((error: unknown) => fail(response, error))
          .finally(() => inHand.delete(work));
        inHand.add(work);
      },
      [`GET ${DOWNLOAD_PATH}`](request, response) {
        serveDownload(connection, request, response).catch((error: unknown) => fail(response, error));
      },
    },
    connected: () => !closed,
    async close() {
      closed = true;
      await Promise.all(inHand);
    },
  };
}
