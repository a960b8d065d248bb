import { finished } from "node:stream/promises";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { rightsOf } from "../access/rights.ts";
import { loadSettings } from "../config/load-settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { serversOf, skillsOf, sourcesOf } from "../platforms/mcp/offer.ts";
import { openMcp } from "../platforms/mcp/open-mcp.ts";
import { inert } from "../platforms/terminal/render.ts";
import { withCurrent } from "../runs/services.ts";
import { interruption, withLifetime } from "./lifetime.ts";
import { startLocalAsker } from "./local-asker.ts";
import { logFor } from "./connect-ledger.ts";
import { openServices } from "./open-services.ts";
import { chooseData, type SourceOptions } from "./pick-source.ts";
import { VERSION } from "./version.ts";

export interface McpCommandOptions extends SourceOptions {
  readonly as?: string;
}

export async function mcp(options: McpCommandOptions): Promise<number> {
  const files = { env: process.env, cwd: process.cwd() };
  const settings = await chooseData(loadSettings(files), options);
  const log = logFor(settings, "error");
  // A client keeps its server for days, and rights that are taken away must not last that long.
  const reload = settings.file !== null && options.db === undefined ? files : undefined;

  return withLifetime(async (lifetime) => {
    const interrupted = interruption(lifetime);
    // Three of the four tools need no model, so a missing key is left for `ask` to report.
    const opened = await openServices(settings, { log, lifetime, callsModels: false, reload });
    // No group can list an empty id.
    const asker = { id: options.as ?? "" };
    const rights = rightsOf(asker, opened.services.settings.groups);
    const only = options.source;
    const sources = sourcesOf(asker, opened.services, only);
    if (sources.length === 0) throw new SetupError("The data is kept to some groups. Pass --as with a member of one.");

    const askAndWait = startLocalAsker(opened, lifetime);
    const inputEnded = finished(process.stdin, { writable: false }).catch(() => {});
    const server = await openMcp(new StdioServerTransport(), {
      version: VERSION,
      asker,
      sources,
      only,
      callsOut: serversOf(asker, opened.services).length > 0,
      skills: () => withCurrent(opened.services, async (current) => skillsOf(asker, current, only)),
      log,
      askAndWait,
    });
    lifetime.onEnd(() => process.stdin.destroy());
    lifetime.onEnd(() => server.close());

    const who = `${options.as ?? "someone"} in ${rights.groups.join(", ") || "no group"}`;
    process.stderr.write(inert(`Serving ${sources.map(({ name }) => name).join(", ")} over MCP, to ${who}.\n`));
    await Promise.race([interrupted, inputEnded, server.closed]);
    return 0;
  });
}
