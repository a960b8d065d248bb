import { setTimeout as sleep } from "node:timers/promises";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { HttpAddress } from "../config/mcp-servers.ts";

const MOST_BYTES = 4 * 1024 * 1024;
const RATE_LIMIT = { tries: 3, waitMs: 30_000 };

/**
 * The requests of one connection. Log-in follows addresses that the server names, so only the configured origins are
 * reached, and only the server is sent its headers. `onCut` hears of a reply that broke off or outgrew its limit,
 * which the SDK would wait for until it timed out.
 */
export function guardedFetch(address: HttpAddress, identity: string, onCut: (error: unknown) => void): FetchLike {
  const { origin } = new URL(address.url);
  const origins = [origin, ...(address.oauth?.issuer ? [new URL(address.oauth.issuer).origin] : [])];
  const own = Object.entries(address.headers);
  if (address.identityHeader) own.push([address.identityHeader, identity.replace(/[^ -~]+/g, encodeURIComponent)]);

  return async (url, init) => {
    const target = new URL(url).origin;
    if (!origins.includes(target)) throw new Error(`it names ${target} for its log-in, which is not its oauth.issuer`);
    const headers = new Headers(init?.headers);
    if (target === origin) for (const [name, value] of own) headers.set(name, value);
    const response = await pastRateLimits(() => fetch(url, { ...init, headers, redirect: "manual" }), init?.signal);
    return bounded(response, init?.method === "POST" ? onCut : () => {});
  };
}

async function pastRateLimits(send: () => Promise<Response>, signal?: AbortSignal | null): Promise<Response> {
  for (let tries = 1, leftMs = RATE_LIMIT.waitMs; ; tries++) {
    const response = await send();
    const delayMs = response.status === 429 ? delayOf(response.headers.get("retry-after")) : NaN;
    if (!(delayMs <= leftMs) || tries === RATE_LIMIT.tries) return response;
    await response.body?.cancel();
    await sleep(delayMs, null, { signal: signal ?? undefined });
    leftMs -= delayMs;
  }
}

/** Not a number where no delay is named. */
function delayOf(retryAfter: string | null): number {
  if (!retryAfter) return NaN;
  return /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1_000 : Math.max(0, Date.parse(retryAfter) - Date.now());
}

function bounded(response: Response, onCut: (error: unknown) => void): Response {
  const reader: ReadableStreamDefaultReader<Uint8Array> | undefined = response.body?.getReader();
  if (!reader) return response;
  let bytes = 0;
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { value } = await reader.read().catch((error: unknown) => {
        onCut(error);
        throw error;
      });
      if (!value) return controller.close();
      if ((bytes += value.length) <= MOST_BYTES) return controller.enqueue(value);
      const error = new Error(`its reply is over ${MOST_BYTES / 1024 / 1024} MiB`);
      onCut(error);
      controller.error(error);
      await reader.cancel();
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(body, response);
}
