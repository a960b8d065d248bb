import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { answerMessage } from "../../src/kinds/question/answer-message.ts";
import { openInbox } from "../../src/intake/inbox.ts";
import { listen } from "../../src/cli/http-server.ts";
import { openServices } from "../../src/cli/open-services.ts";
import { runJson } from "../../src/cli/run-json.ts";
import { startWorkers } from "../../src/cli/start-workers.ts";
import { loadSettings } from "../../src/config/load-settings.ts";
import { createLog } from "../../src/config/log.ts";
import { openSlack } from "../../src/platforms/slack/open-slack.ts";
import { renderForTerminal } from "../../src/platforms/terminal/render.ts";
import { admit } from "../../src/runs/admission/admit.ts";
import { type Observer, withCurrent } from "../../src/runs/services.ts";
import { loadRun } from "../../src/runs/stored-run.ts";
import { startFollowingUserGroups } from "../../workers/user-groups.ts";
import type { Script } from "./model-server/index.ts";
import { createInstallation, type Installation, type InstallationOptions } from "./installation.ts";

/** The bot and the workers of `serve`, wired the same way but inside the test, where the clock can be moved. */
export async function startInProcess(
  installation: Installation,
  { workers = true, reloads = false, observer }: { workers?: boolean; reloads?: boolean; observer?: Observer } = {},
) {
  const { env, folder, slack, model } = installation;
  const closers: (() => unknown)[] = [];
  const logLines: string[] = [];
  const settings = loadSettings({ env, cwd: folder });
  const log = createLog({
    level: "debug",
    secrets: settings.secrets,
    stream: { write: (line) => void logLines.push(line) },
  });
  const base = await openServices(settings, {
    log,
    lifetime: { onEnd: (close) => closers.push(close) },
    callsModels: true,
    observer,
    reload: reloads ? { env, cwd: folder, settleMs: 5 } : undefined,
  });
  const clock = { aheadMs: 0 };
  const services = { ...base.services, now: () => Date.now() + clock.aheadMs };
  const opened = { ...base, services };

  const platform = await openSlack(settings.slack.value, log);
  closers.push(await startFollowingUserGroups(services, platform.userGroups));
  const listener = await platform.listen(openInbox(services));
  const server = await listen(settings.http, { "POST /slack/events": listener.handler });
  closers.push(
    () => server.close(),
    () => listener.close(),
  );
  const outboxes = { slack: platform.outbox };
  function work() {
    const started = startWorkers(opened, { outboxes });
    closers.push(() => started.close());
    return started;
  }
  if (workers) work();

  const question = (text: string, { thread = randomUUID(), as = "U0ASKER", ...rest } = {}) => ({
    origin: { kind: "request", id: randomUUID() },
    text,
    place: { platform: "cli", workspace: "local", channel: "cli", thread, direct: false, shared: false },
    asker: { id: as },
    ...rest,
  });

  async function ended(runId: string) {
    await expect.poll(async () => (await loadRun(services.ledger, runId))?.run.state).toBe("ended");
    const stored = await loadRun(services.ledger, runId);
    const replies = stored.state.events.filter(({ type }) => type === "tool-replied");
    return {
      ...runJson(stored, "chart.png"),
      stored,
      /** As a reader meets it. */
      text: renderForTerminal(answerMessage(stored, null)),
      codes: replies.map(({ code }) => code),
      replies: replies.map(({ content }) => content?.text),
    };
  }

  return {
    ...installation,
    services,
    queues: opened.queues,
    reloadNow: opened.reloadNow,
    outboxes,
    clock,
    logLines,
    work,
    question,
    ended,
    /** Sends a Slack event to the bot, signed. */
    send: (event, how?) => slack.deliver(event, `http://127.0.0.1:${server.port}/slack/events`, how),
    /** Asks as a client would, with the model following `script`, and waits for the run to end. */
    async ask(text: string, script: Script, options = {}) {
      model.setScript(script);
      model.requests.length = 0;
      return ended((await withCurrent(services, (own) => admit(question(text, options), own))).runId);
    },
    /** Waits until every run has ended and every message is final. */
    async settled() {
      const owed = `select id from footnote.runs left join footnote.deliveries on id = run_id where state <> 'ended' or not settled`;
      await expect.poll(() => services.ledger.query(owed)).toEqual([]);
    },
    stop: async () => {
      for (const close of closers.splice(0).toReversed()) await close();
    },
  };
}

export async function startFootnote(options: InstallationOptions & { workers?: boolean; reloads?: boolean } = {}) {
  const footnote = await startInProcess(await createInstallation(options), options);
  return { ...footnote, close: () => footnote.stop().then(footnote.remove) };
}
