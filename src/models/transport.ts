import type { Dispatcher } from "undici";
import { z } from "zod";
import { ResponseTooLarge, type Transport } from "./driver.ts";
import type { Usage } from "./model.ts";

export interface OpenTransport extends Transport {
  readonly wentSilent: () => boolean;
  /** Until the request is sent, a cloud's SDK is finding its credentials. */
  readonly wasSent: () => boolean;
  /** Rejects if the call ends before the request is sent: no SDK heeds a signal while it signs in. */
  readonly abandoned: Promise<never>;
  /** The provider accepted the request, so it may bill for it. */
  readonly wasAccepted: () => boolean;
  readonly usage: () => Usage | undefined;
  readonly close: () => void;
}

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
const MAX_TIMER_MS = 2 ** 31 - 1;

// Both SDKs add headers from environment variables, and have no option against it.
const PASSED_HEADERS = ["accept", "content-type", "user-agent", "anthropic-version"];

/**
 * The timeout measures silence, not duration: a long answer that keeps arriving is paid for and worth having.
 * `ownHeaders` take the place of the SDK's. Null leaves the request as the SDK made it, and perhaps signed it.
 */
export function openTransport(
  ownHeaders: Readonly<Record<string, string>> | null,
  timeoutSeconds: number,
  caller: AbortSignal,
): OpenTransport {
  const controller = new AbortController();
  const hangUp = () => controller.abort();
  let silent = false;
  let sent = false;
  let accepted = false;
  let usage: Usage | undefined;

  const abandoned = new Promise<never>((_resolve, reject) => {
    controller.signal.addEventListener("abort", () => sent || reject(new Error("the call was abandoned")));
  });
  abandoned.catch(() => {});

  const watchdog = setTimeout(
    () => {
      silent = true;
      hangUp();
    },
    Math.min(timeoutSeconds * 1000, MAX_TIMER_MS),
  );
  caller.addEventListener("abort", hangUp);
  if (caller.aborted) hangUp();

  return {
    signal: controller.signal,
    async fetch(url, init) {
      sent = true;
      const made = [...new Headers(init?.headers)].filter(([name]) => !ownHeaders || PASSED_HEADERS.includes(name));
      const headers = { ...Object.fromEntries(made), ...ownHeaders, "accept-encoding": "identity" };
      // On a redirect to another host, fetch drops Authorization and would pass on a key in any other header.
      const follows = ownHeaders !== null && Object.keys(ownHeaders).every((it) => it === "authorization");
      const body = init?.body ? withoutLoneSurrogates(z.string().parse(init.body)) : null;
      const call = { method: init?.method, headers, body, signal: controller.signal };
      watchdog.refresh();
      const first = await send(url instanceof Request ? url.url : url, call);
      const reply = follows && first.headers.has("location") && first.status >= 300 ? await fetch(url, call) : first;
      watchdog.refresh();
      const response = new Response(reply.body && watched(reply.body, () => watchdog.refresh()), reply);
      accepted = response.ok && !response.headers.get("content-type")?.includes("text/html");
      return withErrorEnvelope(response);
    },
    noteUsage: (soFar) => void (usage = soFar),
    usage: () => usage,
    abandoned,
    wasSent: () => sent,
    wasAccepted: () => accepted,
    wentSilent: () => silent,
    close() {
      clearTimeout(watchdog);
      caller.removeEventListener("abort", hangUp);
      hangUp();
    },
  };
}

/** By the client beneath `fetch`, whose web streams triple the processor time of a call. It follows no redirect. */
async function send(url: string | URL, call: Partial<Dispatcher.RequestOptions>) {
  const { request } = await import("undici");
  const { statusCode, headers, body } = await request(url, { ...call, headersTimeout: 0, bodyTimeout: 0 }).catch(
    // A proxy's refusal is named AbortError, which the SDKs would take for a time-out unless it is wrapped as by `fetch`.
    (cause: unknown) => Promise.reject(new TypeError("fetch failed", { cause })),
  );
  const pairs = Object.entries(headers).map(([name, value]) => [name, String(value)]);
  return { status: statusCode, headers: new Headers(pairs), body };
}

// JSON.stringify escapes a surrogate only when it stands alone, and providers refuse such a body as invalid JSON.
export function withoutLoneSurrogates(json: string): string {
  return json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (escape) => (escape === "\\\\" ? escape : "\uFFFD"));
}

async function* watched(body: AsyncIterable<Uint8Array>, onBytes: () => void): AsyncIterable<Uint8Array> {
  let received = 0;
  for await (const chunk of body) {
    onBytes();
    received += chunk.length;
    if (received > MAX_RESPONSE_BYTES) throw new ResponseTooLarge("the response is larger than 64 MiB");
    yield chunk;
  }
}

// OpenAI's SDK keeps only a body's `error` key, which vLLM and many gateways do not use.
async function withErrorEnvelope(response: Response): Promise<Response> {
  const { ok, status, headers } = response;
  const isPage = headers.get("content-type")?.includes("text/html");
  if (ok && !isPage) return response;
  if (ok) return Response.json({ error: "the address serves a web page, not an API" }, { status: 404 });
  const text = isPage ? "" : await response.text();
  return Response.json({ error: text }, { status, headers });
}
