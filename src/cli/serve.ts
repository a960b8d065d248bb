import type { RequestListener } from "node:http";
import { startFollowingUserGroups } from "../../workers/user-groups.ts";
import { loadSettings } from "../config/load-settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { openInbox } from "../intake/inbox.ts";
import type { Inbox } from "../messages/platform.ts";
import { openSlack } from "../platforms/slack/open-slack.ts";
import { openTeams } from "../platforms/teams/open-teams.ts";
import { createRightOfWay, type RightOfWay } from "../queue/right-of-way.ts";
import { within } from "../queue/within.ts";
import { logFor } from "./connect-ledger.ts";
import { listen, sendJson } from "./http-server.ts";
import { interruption, onHangUp, withLifetime } from "./lifetime.ts";
import { mcpRoutes } from "./mcp-routes.ts";
import { createMetrics } from "./metrics.ts";
import { openServices } from "./open-services.ts";
import { startWorkers } from "./start-workers.ts";
import { surroundingsOf } from "./surroundings.ts";

const CHECK_MS = 2_000;

export function serve({ role }: { role: "all" | "bot" | "worker" }): Promise<number> {
  const settings = loadSettings({ env: process.env, cwd: process.cwd() });
  if (!settings.slack.ok) throw new SetupError(settings.slack.message);
  if (!settings.teams.ok) throw new SetupError(settings.teams.message);
  const [slackSettings, teamsSettings] = [settings.slack.value, settings.teams.value];
  const log = logFor(settings, "info");

  return withLifetime(async (lifetime) => {
    const interrupted = interruption(lifetime);
    const slack = slackSettings && (await openSlack(slackSettings, log));
    const metrics = createMetrics();
    const opened = await openServices(settings, {
      log,
      lifetime,
      callsModels: role !== "bot",
      observer: metrics.observer,
      reload: { env: process.env, cwd: process.cwd() },
    });
    const { services, queues } = opened;
    // Jobs may still get through late, and an installation that has run so must go on starting.
    const checking = queues.assertWakes().catch((err: unknown) => log.error({ err }, "Answers may be late"));
    lifetime.onEnd(() => checking);
    onHangUp(lifetime, () => void opened.reloadNow());
    if (slack) lifetime.onEnd(await startFollowingUserGroups(services, slack.userGroups));
    const teams =
      teamsSettings &&
      (await openTeams(teamsSettings, { ledger: services.ledger, log, publicUrl: settings.http.publicUrl }));
    if (!slack && !teams && Object.keys(settings.mcp.tokens).length === 0)
      log.warn("No chat platform is set up. docs/slack.md and docs/teams.md say how.");
    if (Object.keys(settings.sources).length === 0)
      log.warn("No source is set up. Add one under sources in footnote.yml.");

    const outboxes = { ...(slack && { slack: slack.outbox }), ...(teams && { teams: teams.outbox }) };
    const rightOfWay = createRightOfWay();
    const inbox = goingFirst(openInbox(services, { surroundings: surroundingsOf(outboxes) }), rightOfWay);
    const listener = slack && role !== "worker" ? await slack.listen(inbox) : null;
    lifetime.onEnd(() => listener?.close());
    const teamsListener = teams && role !== "worker" ? teams.listen(inbox) : null;
    lifetime.onEnd(() => teamsListener?.close());
    let draining = false;
    const checks = {
      ledger: () => services.ledger.query("select"),
      queue: () => queues.ping(),
      ...(listener && { slack: () => listener.connected() }),
      ...(teamsListener && { teams: () => teamsListener.connected() }),
      running: () => !draining,
    };
    const server = await listen(settings.http, {
      // A bot admits questions while the queue is away, so a load balancer must go on sending it events.
      ...healthRoutes(checks, role === "worker" ? [] : ["queue"]),
      "GET /metrics": metrics.route(services.ledger),
      ...(listener?.handler && { "POST /slack/events": listener.handler }),
      ...teamsListener?.routes,
      ...(role !== "worker" && mcpRoutes(services, lifetime)),
    });
    lifetime.onEnd(() => server.close());
    const workers = role === "bot" ? null : startWorkers(opened, { outboxes, giveWay: () => rightOfWay.giveWay() });
    log.info(
      { role, port: server.port, model: settings.model.id, queue: settings.redisUrl ? "redis" : "postgres" },
      "Footnote is ready",
    );

    await interrupted;
    draining = true;
    log.info("Shutting down");
    await Promise.all([listener?.close(), teamsListener?.close()]);
    await workers?.close();
    return 0;
  });
}

function goingFirst(inbox: Inbox, rightOfWay: RightOfWay): Inbox {
  return { ...inbox, said: (said) => rightOfWay.goFirst(() => inbox.said(said)) };
}

/**
 * `/healthz` says that the process is alive. `/readyz` says whether each check, which fails by throwing, passes. The
 * process is ready without those that are `dispensable`.
 */
function healthRoutes(
  checks: Readonly<Record<string, () => unknown>>,
  dispensable: readonly string[],
): Record<string, RequestListener> {
  async function readiness() {
    const results = Object.entries(checks).map(async ([name, check]) => {
      const passed = await within(CHECK_MS, Promise.resolve().then(check)).then(
        (value) => value !== false,
        () => false,
      );
      return [name, passed] as const;
    });
    const passed = Object.fromEntries(await Promise.all(results));
    return { ready: Object.entries(passed).every(([name, ok]) => ok || dispensable.includes(name)), checks: passed };
  }
  return {
    "GET /healthz": (_, response) => sendJson(response, 200, { alive: true }),
    "GET /readyz": (_, response) => void readiness().then((body) => sendJson(response, body.ready ? 200 : 503, body)),
  };
}
