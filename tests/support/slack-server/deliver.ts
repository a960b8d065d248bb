import { createHmac, randomUUID } from "node:crypto";
import type { Server } from "node:http";
import { WebSocketServer } from "ws";
import type { SlackEvent } from "./events.ts";
import { BOT, SECRETS } from "./workspace.ts";

export interface DeliveryOptions {
  /** Marks the delivery as Slack's nth retry. */
  retry?: number;
  /** How long to wait for the acknowledgement. Default 3,000, as in Slack. */
  timeoutMs?: number;
  /** HTTP only: sign with another secret, or at another time. */
  signingSecret?: string;
  signedAt?: Date;
}

export interface Delivery {
  acknowledged: boolean;
  /** Null over the socket, and where no response came. */
  status: number | null;
  body: string;
  ms: number;
}

export async function deliverOverHttp(
  event: Pick<SlackEvent, "type" | "payload">,
  url: string,
  options: DeliveryOptions,
) {
  const { retry, timeoutMs = 3_000, signingSecret = SECRETS.signingSecret, signedAt = new Date() } = options;
  const json = JSON.stringify(event.payload);
  const isForm = event.type === "interactive";
  const body = isForm ? new URLSearchParams({ payload: json }).toString() : json;
  const timestamp = String(Math.floor(signedAt.getTime() / 1_000));
  const headers = {
    "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json",
    "x-slack-request-timestamp": timestamp,
    "x-slack-signature": `v0=${createHmac("sha256", signingSecret).update(`v0:${timestamp}:${body}`).digest("hex")}`,
    ...(retry && { "x-slack-retry-num": String(retry), "x-slack-retry-reason": "http_timeout" }),
  };
  try {
    const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(timeoutMs) });
    return { acknowledged: response.ok, status: response.status, body: await response.text() };
  } catch {
    return { acknowledged: false, status: null, body: "" };
  }
}

const MOST_CONNECTIONS = 10;
const PING_INTERVAL_MS = 10_000;

export function serveSocketMode(server: Server) {
  const sockets = new WebSocketServer({ server, path: "/link" });
  const awaited = new Map<string, () => void>();
  const open = () => [...sockets.clients].filter((socket) => socket.readyState === socket.OPEN);
  const pinger = setInterval(() => open().forEach((socket) => socket.ping()), PING_INTERVAL_MS).unref();
  let turn = 0;

  sockets.on("connection", (socket) => {
    socket.on("error", () => socket.terminate());
    socket.on("message", (data) => awaited.get(JSON.parse(String(data)).envelope_id)?.());
    const connections = open().length;
    if (connections > MOST_CONNECTIONS) socket.close();
    else
      socket.send(
        JSON.stringify({ type: "hello", num_connections: connections, connection_info: { app_id: BOT.app } }),
      );
  });

  async function deliver(
    event: Pick<SlackEvent, "type" | "payload">,
    { retry = 0, timeoutMs = 3_000 }: DeliveryOptions,
  ) {
    const socket = open()[turn++ % open().length];
    if (!socket) return { acknowledged: false, status: null, body: "" };
    const envelope = {
      envelope_id: randomUUID(),
      type: event.type,
      payload: event.payload,
      accepts_response_payload: false,
      retry_attempt: retry,
      retry_reason: retry ? "timeout" : "",
    };
    const acknowledged = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, timeoutMs, false);
      awaited.set(envelope.envelope_id, () => {
        clearTimeout(timer);
        resolve(true);
      });
      socket.send(JSON.stringify(envelope));
    });
    awaited.delete(envelope.envelope_id);
    return { acknowledged, status: null, body: "" };
  }

  /**
   * Gives every client notice, or with "drop" cuts them off without a word. A socket under notice goes on being served
   * until the function that is returned closes it, as Slack does some ten seconds later.
   */
  function disconnect(reason: "warning" | "refresh_requested" | "link_disabled" | "drop") {
    const told = open();
    const tell = (why: string) =>
      told.forEach((socket) => socket.send(JSON.stringify({ type: "disconnect", reason: why })));
    if (reason === "drop") told.forEach((socket) => socket.terminate());
    else tell(reason);
    return () => {
      if (reason === "warning") tell("refresh_requested");
      for (const socket of told) socket.close();
    };
  }

  function close() {
    clearInterval(pinger);
    for (const socket of sockets.clients) socket.terminate();
    sockets.close();
  }

  return { deliver, disconnect, close, connections: () => open().length };
}
