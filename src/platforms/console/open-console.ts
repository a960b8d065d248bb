import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import type { Outbox } from "../../messages/platform.ts";
import { LedgerOutage } from "../../ledger/outage.ts";
import { loadAssets } from "./assets.ts";
import { Rejected, replyJson } from "./exchange.ts";
import { createOutbox } from "./outbox.ts";
import type { Problem } from "./protocol.ts";
import { apiRoutes, type Desk } from "./routes.ts";
import { PROTECTIVE_HEADERS, whyForeign } from "./same-origin.ts";
import { createStreams } from "./streams.ts";

export interface ConsolePlatform {
  readonly outbox: Outbox;
  /** Serves the page and its API. It has no sign-in, so it must be reachable on loopback only. */
  readonly handler: RequestListener;
}

export async function openConsole(desk: Desk): Promise<ConsolePlatform> {
  const { ledger, log } = desk.services;
  const assets = await loadAssets();
  const streams = createStreams();
  const routes = apiRoutes(desk, streams);

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const [name, value] of PROTECTIVE_HEADERS) response.setHeader(name, value);
    const [path = "", search] = (request.url ?? "").split("?");
    const foreign = whyForeign(request, path);
    if (foreign) throw new Rejected(403, foreign);

    const route = routes[`${request.method} ${path}`];
    if (route) return route({ request, response, query: new URLSearchParams(search) });
    const asset = request.method === "GET" || request.method === "HEAD" ? assets.get(path) : undefined;
    if (!asset) throw new Rejected(404, "There is nothing at this address. The console is at /.");
    response.writeHead(200, { "content-type": asset.type }).end(asset.body);
  }

  function rejectionFor(err: unknown): Rejected {
    if (err instanceof Rejected) return err;
    if (err instanceof LedgerOutage) return new Rejected(503, "The ledger is unavailable. Try again in a moment.");
    log.error({ err }, "A console request failed");
    return new Rejected(500, "Something went wrong. The terminal that runs footnote demo has the details.");
  }

  return {
    outbox: createOutbox(ledger, () => streams.wake()),
    handler(request, response) {
      respond(request, response).catch((error: unknown) => {
        if (response.headersSent || response.destroyed) return void response.destroy();
        const { status, message } = rejectionFor(error);
        replyJson(response, { error: message } satisfies Problem, status);
      });
    },
  };
}
