import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { deliverOverHttp, serveSocketMode, type Delivery, type DeliveryOptions } from "./deliver.ts";
import { createEvents, type SlackEvent } from "./events.ts";
import { createWebApi } from "./web-api.ts";
import { BOT, createWorkspace, SECRETS, TEAM, type WorkspaceOptions } from "./workspace.ts";

/** A strict stand-in for Slack on loopback: the Web API, Socket Mode and signed deliveries. Needs no test runner. */
export async function startSlackServer({ port = 0, ...options }: WorkspaceOptions & { port?: number } = {}) {
  const workspace = createWorkspace(options);
  const api = createWebApi(workspace);
  const server = createServer((request, response) => {
    api.handle(request, response).catch((error) => {
      if (request.complete) workspace.violations.push(`the stand-in failed on ${request.url}: ${error.stack}`);
      response.destroy();
    });
  });
  const socketMode = serveSocketMode(server);
  await once(server.listen(port, "127.0.0.1"), "listening");
  workspace.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const apiUrl = `${workspace.origin}/api/`;

  /** The replies under `ts`, without their parent, or with null the top level of the channel. Oldest first. */
  const thread = (channel: string, ts: string | null) =>
    workspace.messages.filter((message) => message.channel === channel && (message.threadTs ?? null) === ts);

  return {
    apiUrl,
    ...SECRETS,
    teamId: TEAM,
    botUserId: BOT.user,
    env: (mode: "http" | "socket"): Record<string, string> => ({
      SLACK_API_URL: apiUrl,
      SLACK_BOT_TOKEN: SECRETS.botToken,
      ...(mode === "http" ? { SLACK_SIGNING_SECRET: SECRETS.signingSecret } : { SLACK_APP_TOKEN: SECRETS.appToken }),
    }),

    /** These may be changed at any time. */
    userGroups: workspace.userGroups,
    people: workspace.people,
    channels: workspace.channels,
    scopes: workspace.scopes,
    events: workspace.events,
    settings: workspace.settings,

    ...createEvents(workspace),
    /** Sends an event, signed, to the whole URL of an endpoint, or over a socket. Never throws, and never retries. */
    deliver: async (
      event: Pick<SlackEvent, "type" | "payload">,
      to: string,
      how: DeliveryOptions = {},
    ): Promise<Delivery> => {
      const start = performance.now();
      const result = await (to === "socket" ? socketMode.deliver(event, how) : deliverOverHttp(event, to, how));
      return { ...result, ms: performance.now() - start };
    },
    /** A person's file, as it is listed under `files` in the event of their message. */
    attach(name: string, content: string) {
      const id = `F${String(workspace.attached.size).padStart(9, "A")}`;
      const url = new URL(`/files-pri/${TEAM}-${id}/download/${name}`, apiUrl);
      const file = { id, name, size: Buffer.byteLength(content), url_private_download: url.href };
      workspace.attached.set(url.pathname, { content, file });
      return file;
    },
    connections: socketMode.connections,
    disconnect: socketMode.disconnect,
    deleteMessage: ({ channel, ts }: { channel: string; ts: string }) => {
      const index = workspace.messages.findIndex((message) => message.channel === channel && message.ts === ts);
      if (index >= 0) workspace.messages.splice(index, 1);
    },

    thread,
    /** Footnote's own messages in `thread(channel, ts)`. */
    answers: (channel: string, ts: string | null) => thread(channel, ts).filter((message) => message.user === BOT.user),
    /** What those who follow a thread (or, with null, a channel) were told by Footnote. */
    notifications: (channel: string, ts: string | null) =>
      workspace.notifications
        .filter((each) => each.channel === channel && (each.threadTs ?? null) === ts)
        .map(({ text }) => text),
    messages: workspace.messages,
    prompts: workspace.prompts,
    homes: workspace.homes,
    ephemerals: workspace.ephemerals,
    /** Every upload, finished or not, by its id. */
    uploads: workspace.files,
    /** Finished uploads, with their bytes. */
    files: () => [...workspace.files.values()].filter((file) => file.completedAt),
    /** Everyone whom any version of any message from Footnote would have notified. */
    pings: () =>
      [...workspace.messages, ...workspace.ephemerals].flatMap(({ history }) => history.flatMap(({ pings }) => pings)),
    calls: api.calls,
    /** Calls back as each call takes effect. */
    onCall: api.onCall,
    /** What the caller got wrong. Injected faults, rate limits and files that are not ready yet do not count. */
    violations: workspace.violations,

    /** Makes the next calls of a method, or of "upload", fail. Returns a function that removes the fault. */
    fail: api.fail,

    /** Resolves with the first truthy value of `predicate`. */
    waitFor: async <Value>(predicate: () => Value | Promise<Value>, timeoutMs = 20_000) => {
      for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(10)) {
        const value = await predicate();
        if (value) return value;
      }
      const lastCalls = api.calls.slice(-10).map((call) => `${call.method} ${call.outcome}`);
      const lastMessages = workspace.messages.slice(-3).map((message) => message.reading.slice(0, 500));
      const state = JSON.stringify({ lastCalls, lastMessages, violations: workspace.violations }, null, 2);
      throw new Error(`Waited ${timeoutMs} ms for ${String(predicate)}\n${state}`);
    },

    close: async () => {
      socketMode.close();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
