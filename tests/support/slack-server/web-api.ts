import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { METHODS, respond } from "./methods.ts";
import { SECRETS, SlackRefusal, violation, type Workspace } from "./workspace.ts";

export interface Call {
  /** An API method, "upload" for the bytes of a file, or "actions" for a response to a press. */
  method: string;
  args: Record<string, string>;
  at: number;
  /** "ok", the name of the error, "ratelimited", "http 503", "dropped" or "pending". */
  outcome: string;
}

export type Fault = (
  | { kind: "error"; error: string; errors?: unknown[] }
  | { kind: "rate-limit"; seconds: number | null }
  | { kind: "http"; status: number }
  /** Takes effect, then drops the connection. */
  | { kind: "drop" }
  /** Takes no effect and never answers. */
  | { kind: "hang" }
  /** Takes effect after a wait. */
  | { kind: "delay"; ms: number }
) & {
  /** How many calls it meets. Default 1; `Infinity` until it is removed. */
  times?: number;
  when?: (args: Record<string, string>) => boolean;
};

interface Answer {
  outcome: string;
  status?: number;
  headers?: Record<string, string>;
  body: object | string;
}

const POST_BURST = 10;

const limited = (seconds: number | null): Answer => ({
  outcome: "ratelimited",
  status: 429,
  headers: seconds === null ? {} : { "retry-after": String(seconds) },
  body: { ok: false, error: "ratelimited" },
});

export function createWebApi(workspace: Workspace) {
  const calls: Call[] = [];
  const faults = new Set<Fault & { method: string; times: number }>();
  const listeners: ((call: Call) => void)[] = [];
  const recent = new Map<string, number[]>();

  /** Posts are limited for each channel, to one a second with short bursts; other methods by the minute. */
  function secondsToWait({ method, args, at }: Call): number {
    const isPost = method === "chat.postMessage";
    const [most, windowMs] = isPost ? [POST_BURST, POST_BURST * 1_000] : [METHODS[method].perMinute, 60_000];
    const key = isPost ? `${method} ${args.channel}` : method;
    const times = (recent.get(key) ?? []).filter((time) => time > at - windowMs);
    if (times.length >= most) return Math.ceil((times[0] + windowMs - at) / 1_000);
    recent.set(key, [...times, at]);
    return 0;
  }

  function invoke(call: Call, request: IncomingMessage): Answer {
    const method = Object.hasOwn(METHODS, call.method) ? METHODS[call.method] : undefined;
    if (!method) throw violation("unknown_method");
    const token = request.headers.authorization?.replace(/^Bearer /, "") ?? call.args.token;
    const wanted = SECRETS[method.token ?? "botToken"];
    if (!token) throw violation("not_authed");
    if (token !== wanted) {
      throw violation([SECRETS.appToken, SECRETS.botToken].includes(token) ? "not_allowed_token_type" : "invalid_auth");
    }
    if (method.scope && !workspace.scopes.has(method.scope)) throw violation("missing_scope", method.scope);
    const wait = workspace.settings.rateLimits ? secondsToWait(call) : 0;
    if (wait > 0) return limited(wait);
    const result = method.run(workspace, call.args, `http://${request.headers.host}`);
    return {
      outcome: "ok",
      headers: { "x-oauth-scopes": [...workspace.scopes].join() },
      body: { ok: true, ...result },
    };
  }

  async function store(call: Call, request: IncomingMessage, body: Buffer): Promise<Answer> {
    const type = request.headers["content-type"] ?? "";
    const form =
      type.startsWith("multipart/") && (await new Response(body, { headers: { "content-type": type } }).formData());
    const bytes = form ? Buffer.from(await (form.get("body") as Blob).arrayBuffer()) : body;
    const file = workspace.files.get(call.args.file);
    if (file?.length !== bytes.length) {
      workspace.violations.push("upload: an unknown file, or not the length that was announced");
      return { outcome: "http 400", status: 400, body: "Bad Request" };
    }
    file.bytes = bytes;
    return { outcome: "ok", body: `OK - ${bytes.length}` };
  }

  async function answer(call: Call, request: IncomingMessage, body: Buffer, fault?: Fault): Promise<Answer> {
    if (fault?.kind === "rate-limit") return limited(fault.seconds);
    if (fault?.kind === "http") return { outcome: `http ${fault.status}`, status: fault.status, body: "Unavailable" };
    if (fault?.kind === "error")
      return { outcome: fault.error, body: { ok: false, error: fault.error, errors: fault.errors } };
    if (fault?.kind === "delay") await sleep(fault.ms);
    try {
      if (call.method === "actions") {
        respond(workspace, call.args.file, body.toString());
        return { outcome: "ok", body: { ok: true } };
      }
      return call.method === "upload" ? await store(call, request, body) : invoke(call, request);
    } catch (error) {
      if (!(error instanceof SlackRefusal)) throw error;
      const { message, details } = error;
      if (error.violation) workspace.violations.push([call.method, message, ...details].join(": "));
      const response_metadata = { messages: details.map((detail) => `[ERROR] ${detail}`) };
      return { outcome: message, body: { ok: false, error: message, errors: details, response_metadata } };
    }
  }

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const body = await buffer(request);
    const attached = workspace.attached.get(request.url);
    if (attached) {
      // Slack answers a token that will not do with its sign-in page.
      const mayRead =
        request.headers.authorization === `Bearer ${SECRETS.botToken}` && workspace.scopes.has("files:read");
      response.writeHead(200, { "content-type": mayRead ? "text/csv" : "text/html" });
      response.end(mayRead ? attached.content : "<html>Sign in</html>");
      return;
    }
    const [, area, name] = /^\/(api|upload|actions)\/([\w.]+)$/.exec(request.url ?? "") ?? [];
    if (!area) {
      workspace.violations.push(`no such path: ${request.url}`);
      response.writeHead(404).end();
      return;
    }
    const args = area !== "api" ? { file: name } : Object.fromEntries(new URLSearchParams(body.toString()));
    const call: Call = { method: area !== "api" ? area : name, args, at: Date.now(), outcome: "pending" };
    calls.push(call);

    const fault = [...faults].find((each) => each.method === call.method && (each.when?.(args) ?? true));
    if (fault && --fault.times <= 0) faults.delete(fault);
    if (fault?.kind === "hang") return;
    const { outcome, status = 200, headers, body: result } = await answer(call, request, body, fault);
    call.outcome = fault?.kind === "drop" ? "dropped" : outcome;
    for (const listener of listeners) listener(call);
    if (fault?.kind === "drop") response.destroy();
    else if (typeof result === "string") response.writeHead(status, headers).end(result);
    else response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(result));
  }

  return {
    calls,
    handle,
    onCall: (listener: (call: Call) => void) => void listeners.push(listener),
    fail: (method: string, fault: Fault) => {
      const entry = { times: 1, ...fault, method };
      faults.add(entry);
      return () => void faults.delete(entry);
    },
  };
}
