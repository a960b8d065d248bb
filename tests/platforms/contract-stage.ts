import { expect } from "vitest";
import { openInbox } from "../../src/intake/inbox.ts";
import { listen } from "../../src/cli/http-server.ts";
import { openServices } from "../../src/cli/open-services.ts";
import { startWorkers } from "../../src/cli/start-workers.ts";
import { surroundingsOf } from "../../src/cli/surroundings.ts";
import { loadSettings } from "../../src/config/load-settings.ts";
import { createLog } from "../../src/config/log.ts";
import { openConsole } from "../../src/platforms/console/open-console.ts";
import { openSlack } from "../../src/platforms/slack/open-slack.ts";
import { openTeams } from "../../src/platforms/teams/open-teams.ts";
import { createInstallation, type InstallationOptions } from "../support/installation.ts";
import { startTeamsServer } from "../support/teams-server/index.ts";

export const SEAT = { workspace: "shop", person: { id: "asker", name: "Asker" } };

/** One Footnote, inside the test, that serves Slack, Teams and the console at once. */
export async function startStage(options: InstallationOptions & { reloads?: boolean } = {}) {
  const teams = await startTeamsServer();
  const installation = await createInstallation({ ...options, env: teams.env });
  const closers: (() => unknown)[] = [() => installation.remove(), () => teams.close()];
  const settings = loadSettings({ env: installation.env, cwd: installation.folder });
  const log = createLog({ level: "silent", secrets: [] });
  const opened = await openServices(settings, {
    log,
    lifetime: { onEnd: (close) => closers.push(close) },
    callsModels: true,
    reload: options.reloads ? { env: installation.env, cwd: installation.folder, settleMs: 5 } : undefined,
  });
  const { services } = opened;

  const outboxes = {};
  const real = openInbox(services, { surroundings: surroundingsOf(outboxes) });
  /** While `down`, the inbox rejects, as it does when the ledger is away. */
  const intake = { down: false };
  const unlessDown = (take) => (item) => (intake.down ? Promise.reject(new Error("The inbox is down.")) : take(item));
  const inbox = {
    ...real,
    said: unlessDown((said) => real.said(said)),
    deleted: unlessDown((deleted) => real.deleted(deleted)),
    pressed: unlessDown((pressed) => real.pressed(pressed)),
  };

  const about = { sources: [], model: null, user: null };
  const adapters = {
    slack: await openSlack(settings.slack.value, log),
    teams: await openTeams(settings.teams.value, { ledger: services.ledger, log }),
    console: await openConsole({ services, inbox, seat: SEAT, about, suggest: async () => [] }),
  };
  const [fromSlack, fromTeams] = [await adapters.slack.listen(inbox), adapters.teams.listen(inbox)];
  const routes = { "POST /slack/events": fromSlack.handler, ...fromTeams.routes, "*": adapters.console.handler };
  const server = await listen(settings.http, routes);
  for (const [name, { outbox }] of Object.entries(adapters)) outboxes[name] = outbox;
  const workers = startWorkers(opened, { outboxes, workspace: SEAT.workspace });
  closers.push(
    () => server.close(),
    () => Promise.all([fromSlack.close(), fromTeams.close(), workers.close()]),
  );

  return {
    ...installation,
    teams,
    services,
    intake,
    outboxes,
    url: `http://127.0.0.1:${server.port}`,
    /** Waits until every run has ended and every message is final. */
    async settled() {
      const owed = `select id from footnote.runs left join footnote.deliveries on id = run_id where state <> 'ended' or not settled`;
      await expect.poll(() => services.ledger.query(owed)).toEqual([]);
    },
    async close() {
      for (const close of closers.toReversed()) await close();
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
