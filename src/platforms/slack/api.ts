import { type FetchFunction, WebClient, type WebClientOptions } from "@slack/web-api";
import type { Logger } from "pino";
import { request as send } from "undici";
import { accept, type Accepted } from "../../core/refusal.ts";
import { faultOf, rateLimited, type SlackFault } from "./faults.ts";
import { sdkLogger } from "./sdk-logger.ts";

export type Called<Value> = Accepted<Value> | SlackFault;

type Request<Value> = (client: WebClient) => Promise<Value>;

/**
 * Calls Slack once, and never throws or waits. `bucket` names what Slack's rate limit counts, usually the method:
 * after a 429, calls in that bucket are turned back here until the pause is over.
 */
export interface Api {
  write<Value>(bucket: string, request: Request<Value>): Promise<Called<Value>>;
  /** For a call that is harmless to repeat, so that its outcome is never `UNCERTAIN`. */
  read<Value>(bucket: string, request: Request<Value>): Promise<Called<Value>>;
}

/** The SDK's defaults are no timeout and half an hour of retries, which can post a message twice. */
export function clientOptions(apiUrl: string, timeout: number): WebClientOptions {
  return { slackApiUrl: apiUrl, timeout, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true };
}

/** The SDK needs none of `fetch`'s web streams, which triple the processor time of a call. */
const plainFetch: FetchFunction = async (url, init = {}) => {
  const { method, headers, body, signal } = init;
  if (body instanceof FormData) return fetch(url, init);
  const response = await send(url, { method, headers, body, signal });
  return {
    ok: response.statusCode < 300,
    status: response.statusCode,
    statusText: response.statusText,
    url: String(url),
    headers: new Headers(Object.entries(response.headers).map(([name, value]) => [name, String(value)])),
    arrayBuffer: () => response.body.arrayBuffer(),
    json: () => response.body.json(),
    text: () => response.body.text(),
  };
};

export function createApi(token: string, options: WebClientOptions, log: Logger): Api {
  const client = new WebClient(token, { ...options, fetch: plainFetch, logger: sdkLogger(log, "debug") });
  const pausedUntil = new Map<string, number>();

  async function write<Value>(bucket: string, request: Request<Value>): Promise<Called<Value>> {
    const pauseMs = (pausedUntil.get(bucket) ?? 0) - Date.now();
    if (pauseMs > 0) return rateLimited(pauseMs);
    pausedUntil.delete(bucket);
    try {
      return accept(await request(client));
    } catch (thrown) {
      const fault = faultOf(thrown);
      if (fault.retryAfterMs !== undefined) pausedUntil.set(bucket, Date.now() + fault.retryAfterMs);
      return fault;
    }
  }

  return {
    write,
    async read(bucket, request) {
      const called = await write(bucket, request);
      return !called.ok && called.code === "UNCERTAIN" ? { ...called, code: "RETRY" } : called;
    },
  };
}
