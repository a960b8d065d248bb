import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { createActivities, plain } from "./activities.ts";
import { createConnector } from "./connector.ts";
import { createLogin, type TokenOptions } from "./login.ts";
import { createOneDrive } from "./one-drive.ts";
import { Refused } from "./refused.ts";
import { APP_ID, createTenant, PASSWORD, TENANT } from "./tenant.ts";

const CONVERSATION = "/emea/v3/conversations/([^/]+)";
const ROUTES = {
  metadata: "GET /v1/.well-known/openidconfiguration",
  keys: "GET /v1/.well-known/keys",
  token: "POST /([^/]+)/oauth2/v2.0/token",
  upload: "PUT /drive/([^/]+)",
  download: "GET /drive/([^/]+)",
  openChat: "POST /emea/v3/conversations",
  send: `POST ${CONVERSATION}/activities`,
  sendInChain: `POST ${CONVERSATION}/replyChains/([^/]+)`,
  update: `PUT ${CONVERSATION}/activities/([^/]+)`,
  remove: `DELETE ${CONVERSATION}/activities/([^/]+)`,
  member: `GET ${CONVERSATION}/members/([^/]+)`,
  roster: `GET ${CONVERSATION}/pagedmembers`,
};

interface Fault {
  /** Without one, the call takes effect and then the connection drops. */
  status?: number;
  code?: string;
  message?: string;
  headers?: Record<string, string>;
  /** How many calls it meets. Default 1. */
  times?: number;
  when?: (body: string) => boolean;
}

/** A strict stand-in, on loopback, for the Bot Connector, its login services and OneDrive. Needs no test runner. */
export async function startTeamsServer({ rateLimits = false } = {}) {
  const [tenant, login, drive] = [createTenant(), createLogin(), createOneDrive()];
  const connector = createConnector(tenant, { rateLimits });
  const calls: string[] = [];
  const faults = new Set<Fault & { operation: string; times: number }>();

  function perform(operation: string, ids: string[], { headers, url }: IncomingMessage, body: Buffer) {
    if (operation === "metadata") return { status: 200, body: login.metadata(origin) };
    if (operation === "keys") return { status: 200, body: login.keys() };
    if (operation === "token") return login.grant(ids[0], new URLSearchParams(body.toString()));
    if (operation === "upload") return drive.upload(ids[0], headers, body);
    if (!login.granted.has(headers.authorization?.replace(/^Bearer /, ""))) throw new Refused(401, "Unauthorized");
    if (body.length > 0 && !headers["content-type"]?.startsWith("application/json")) {
      throw new Refused(415, "BadSyntax", "a body that is not JSON");
    }
    const query = new URL(url, origin).searchParams;
    return connector[operation](ids, body.length > 0 ? JSON.parse(body.toString()) : undefined, query);
  }

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const body = await buffer(request);
    const line = `${request.method} ${request.url.split("?")[0]}`;
    const matches = Object.entries(ROUTES).map(([name, route]) => [name, new RegExp(`^${route}$`).exec(line)] as const);
    const [route, match] = matches.find(([, found]) => found) ?? [];
    const operation = route === "send" && JSON.parse(body.toString()).type === "typing" ? "typing" : route;
    if (!operation) throw new Refused(404, "NotFound", `no such route: ${line}`);
    calls.push(operation);

    const fault = [...faults].find((each) => each.operation === operation && (each.when?.(body.toString()) ?? true));
    if (fault && --fault.times === 0) faults.delete(fault);
    if (fault?.status)
      return reply(response, fault.status, { error: { code: fault.code, message: fault.message } }, fault.headers);
    if (operation === "download") return response.end(drive.download(match[1], request.headers));
    const answer = perform(operation, match.slice(1).map(decodeURIComponent), request, body);
    return fault ? response.destroy() : reply(response, answer.status, answer.body);
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((error) => {
      if (!(error instanceof Refused)) {
        if (request.complete) tenant.violations.push(`the stand-in failed on ${request.url}: ${error.stack}`);
        return response.destroy();
      }
      if (error.violation) tenant.violations.push(error.message);
      const headers = error.status === 429 ? { "retry-after": "1" } : {};
      return reply(response, error.status, { error: { code: error.code, message: error.message } }, headers);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    ...tenant,
    ...createActivities(tenant, drive, origin),
    login,
    files: drive.files,
    attach: (name: string, text: string) => drive.attach(origin, name, text),
    /** The operations that were called, in order. */
    calls,
    settings: { appId: APP_ID, password: PASSWORD, tenantId: TENANT, standIn: origin },
    env: { TEAMS_APP_ID: APP_ID, TEAMS_APP_PASSWORD: PASSWORD, TEAMS_TENANT_ID: TENANT, TEAMS_STAND_IN_URL: origin },

    /** Sends an activity, signed, to the bot at `url`. Never retries. A null `authorization` sends none. */
    async deliver(activity, url: string, how: TokenOptions & { authorization?: string | null } = {}) {
      const { authorization = `Bearer ${login.token(activity.serviceUrl, how)}` } = how;
      const response = await fetch(`${url}/api/messages`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(authorization && { authorization }) },
        body: JSON.stringify(activity),
      });
      const text = await response.text();
      if (activity.name === "message/submitAction" && response.ok && text !== "")
        tenant.violations.push("message/submitAction invoke response should be empty");
      return { status: response.status, body: JSON.parse(text || "null") };
    },

    /** The bot's messages in a conversation, or in that of an activity. Oldest first. */
    answers: (where: string | { conversation: { id: string } }) =>
      tenant.messages.filter(
        ({ conversation }) => conversation === (typeof where === "string" ? where : plain(where.conversation.id)),
      ),
    typing: tenant.typing,
    deleteMessage: (message) => void tenant.messages.splice(tenant.messages.indexOf(message), 1),

    /** Makes the next calls of an operation fail. Returns a function that removes the fault. */
    fail(operation: keyof typeof ROUTES, fault: Fault) {
      const entry = { times: 1, ...fault, operation };
      faults.add(entry);
      return () => void faults.delete(entry);
    },

    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function reply(response: ServerResponse, status: number, body?: object, headers = {}) {
  return response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}
