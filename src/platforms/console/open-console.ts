import { readdir, readFile } from "node:fs/promises";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { LedgerOutage } from "../../ledger/outage.ts";
import type { Outbox } from "../../messages/platform.ts";
import { Rejected, replyJson } from "./exchange.ts";
import { createOutbox } from "./outbox.ts";
import type { Problem } from "./protocol.ts";
import { apiRoutes, type Desk } from "./routes.ts";
import { createStreams } from "./streams.ts";

/** Any port, so that a tunnel may forward another. A rebound DNS name still arrives under its own name. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i;

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "font", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses every way of turning a string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

/** On every reply. */
const PROTECTIVE_HEADERS = new Map([
  ["content-security-policy", POLICY.join("; ")],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
  ["referrer-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
  ["x-frame-options", "DENY"],
  ["cache-control", "no-store"],
]);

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

/** Why a request is not the console's own page's, or a local program's. The console has no other sign-in. */
function whyForeign({ headers, method }: IncomingMessage, path: string): string | null {
  const { host = "", origin, "sec-fetch-site": site = "none", "sec-fetch-dest": destination } = headers;
  if (!LOOPBACK_HOST.test(host)) return "The console answers only at 127.0.0.1 or localhost. Open it there.";
  const followsLink = method === "GET" && path === "/" && destination === "document";
  const isOwnSite = site === "same-origin" || site === "none" || followsLink;
  const isOwnOrigin = origin === undefined || origin === `http://${host}`;
  return isOwnSite && isOwnOrigin ? null : "The console takes requests only from its own page.";
}

interface Asset {
  readonly type: string;
  readonly body: Buffer;
}

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** The page's files by URL path. They are read once, so no request ever names a file on disk. */
async function loadAssets(): Promise<ReadonlyMap<string, Asset>> {
  const require = createRequire(import.meta.url);
  // The page needs no build, so the source and the build both serve it from the package's own folder.
  const page = join(dirname(require.resolve("footnote-bot/package.json")), "src/platforms/console/page");
  const files = new Map(
    (await readdir(page)).map((name) => [name === "index.html" ? "/" : `/${name}`, join(page, name)]),
  );
  files.set("/inter.woff2", require.resolve("inter-ui/variable/InterVariable.woff2"));

  const assets = new Map<string, Asset>();
  for (const [path, file] of files) {
    const type = TYPES[extname(file)];
    if (type) assets.set(path, { type, body: await readFile(file) });
  }
  return assets;
}
