import { createHash, randomUUID } from "node:crypto";
import type { RequestListener } from "node:http";
import { prepareDrawing } from "../../charts/draw-in-thread.ts";
import { loadSettings } from "../config/load-settings.ts";
import type { SourceSettings } from "../config/settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { listOf } from "../core/text.ts";
import { suggestionsFor } from "../intake/help.ts";
import { openInbox } from "../intake/inbox.ts";
import { unfinishedRunsOn } from "../ledger/console.ts";
import { openConsole } from "../platforms/console/open-console.ts";
import type { About } from "../platforms/console/protocol.ts";
import { inert } from "../platforms/terminal/render.ts";
import { handOverQueue } from "../runs/enqueue.ts";
import { endRun } from "../runs/end-run.ts";
import { type CoreServices, withCurrent } from "../runs/services.ts";
import { runsFrom } from "../runs/stored-command.ts";
import { logFor } from "./connect-ledger.ts";
import { type HttpServer, listen } from "./http-server.ts";
import { interruption, withLifetime } from "./lifetime.ts";
import { openServices } from "./open-services.ts";
import { chooseData } from "./pick-source.ts";
import { startWorkers } from "./start-workers.ts";
import { surroundingsOf } from "./surroundings.ts";

/** Whatever HOST says, since the console has no sign-in. */
const LOOPBACK = "127.0.0.1";
const ECHO_MS = 1_000;

export interface DemoOptions {
  readonly db?: string;
  readonly port?: number;
  readonly as?: string;
}

export async function demo(options: DemoOptions): Promise<number> {
  const settings = await chooseData(loadSettings({ env: process.env, cwd: process.cwd() }), options);
  const log = logFor(settings, "error");
  const sources = Object.values(settings.sources);
  // No group can list an empty id.
  const person = options.as ? { id: options.as } : { id: "", name: "you" };

  // SIGHUP is left alone, so that closing the terminal still ends the demo.
  const reload =
    settings.file !== null && options.db === undefined ? { env: process.env, cwd: process.cwd() } : undefined;

  return withLifetime(async (lifetime) => {
    const interrupted = interruption(lifetime);
    ignoreEcho(interrupted);
    const opened = await openServices(settings, { log, lifetime, callsModels: true, reload });
    const { services, queues } = opened;
    const about: About = {
      get sources() {
        return Object.values(services.settings.sources).map(({ name, madeUp = false }) => ({ name, madeUp }));
      },
      get model() {
        return services.settings.model.id;
      },
      user: options.as || null,
    };
    // A queue of its own, so that it takes no run from a `serve` on the same ledger, nor gives it one.
    const queue = `demo-${randomUUID()}`;
    const runQueues = [queue, handOverQueue(queue)];
    lifetime.onEnd(() => Promise.all(runQueues.map((each) => queues.discard(each))));

    const { outbox, handler } = await openConsole({
      services,
      about,
      inbox: openInbox(services, { queue, surroundings: surroundingsOf({}) }),
      seat: { workspace: workspaceOf(sources), person },
      suggest: (place) => withCurrent(services, async (own) => suggestionsFor(place, person, own)),
    });
    const workers = startWorkers(opened, { queue, outboxes: { console: outbox }, workspace: workspaceOf(sources) });
    lifetime.onEnd(() => workers.close());
    lifetime.onEnd(() => Promise.all(runQueues.map((each) => stopUnfinished(each, services))));
    const server = await listenLocally(handler, options.port, settings.http.port);
    lifetime.onEnd(() => server.close());

    process.stdout.write(greeting(`http://${LOOPBACK}:${server.port}`, about));
    // Loaded while the person finds their browser, so that the first chart is as quick as the rest.
    prepareDrawing().catch((err: unknown) => log.debug({ err }));
    await interrupted;
    return 0;
  });
}

/** Under `npm run`, one Ctrl-C can arrive twice: from the terminal, and from npm. The second must not force an exit. */
function ignoreEcho(interrupted: Promise<void>): void {
  const ignore = () => {};
  process.on("SIGINT", ignore);
  void interrupted.then(() => setTimeout(() => process.off("SIGINT", ignore), ECHO_MS).unref());
}

/** The same for the same databases, whatever their passwords, and for the sample shop on any day. */
function workspaceOf(sources: readonly SourceSettings[]): string {
  const identities = sources.map(({ location, madeUp }) => {
    if (madeUp) return "sample";
    if ("path" in location) return location.path;
    const url = URL.parse(location.url);
    if (!url) return location.url;
    url.password = "";
    url.searchParams.delete("password");
    return url.href;
  });
  return createHash("sha256").update(JSON.stringify(identities.toSorted())).digest("hex").slice(0, 16);
}

/** A port that was asked for is taken or refused. The usual one gives way to any that is free. */
async function listenLocally(handler: RequestListener, asked: number | undefined, usual: number): Promise<HttpServer> {
  const on = (port: number) => listen({ port, host: LOOPBACK }, { "*": handler });
  if (asked === undefined) return on(usual).catch(() => on(0));
  return on(asked).catch(() => {
    throw new SetupError(`Port ${asked} is in use, or not allowed. Pass another --port, or leave it out.`);
  });
}

/** No other process works on this queue, so waiting for its runs would only make Ctrl-C slow. */
async function stopUnfinished(queue: string, services: CoreServices): Promise<void> {
  for (const run of await runsFrom(unfinishedRunsOn(services.ledger, queue))) {
    await endRun(run, { reason: "stopped", message: "The demo was closed before this was answered." }, services);
  }
}

function greeting(url: string, { sources, model, user }: About): string {
  const data = sources.map(({ name, madeUp }) => (madeUp ? `${name} (made-up sample data)` : name));
  const lines = [
    `Footnote is ready at ${url}`,
    "",
    `Data   ${listOf(data)}`,
    `Model  ${model ?? "none, so plain questions only. Set ANTHROPIC_API_KEY or OPENAI_API_KEY for the rest."}`,
    ...(user ? [`User   ${user}`] : []),
    "",
    "Press Ctrl-C to stop.",
  ];
  return `\n${inert(lines.join("\n"))}\n`;
}
