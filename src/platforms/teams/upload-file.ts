import { setTimeout as sleep } from "node:timers/promises";
import type { Sent } from "../../messages/platform.ts";
import { accept, refuse } from "../../core/refusal.ts";
import type { StoredFile } from "../../ledger/files.ts";
import { noAnswer } from "../common/no-answer.ts";
import { LIMITS } from "./limits.ts";

const WAITS_MS = [500, 2_000];

/** Fills a OneDrive upload session, in bounded memory. Its address is its own credential, so no token is sent. */
export async function uploadFile(uploadUrl: string, file: StoredFile): Promise<Sent<null>> {
  let start = 0;
  for await (const fragment of fragmentsOf(file)) {
    const range = `bytes ${start}-${start + fragment.length - 1}/${file.bytes}`;
    let sent = await put(uploadUrl, range, fragment);
    for (const waitMs of WAITS_MS) {
      if (sent.ok || sent.code === "REFUSED") break;
      await sleep(waitMs);
      sent = await put(uploadUrl, range, fragment);
    }
    if (!sent.ok) return sent;
    start += fragment.length;
  }
  return start > 0 ? accept(null) : refuse("REFUSED", "OneDrive takes no empty file.");
}

async function* fragmentsOf(file: StoredFile): AsyncIterable<Buffer> {
  let held = Buffer.alloc(0);
  for await (const chunk of file.read()) {
    held = Buffer.concat([held, chunk]);
    while (held.length >= LIMITS.fragmentBytes) {
      yield held.subarray(0, LIMITS.fragmentBytes);
      held = held.subarray(LIMITS.fragmentBytes);
    }
  }
  if (held.length > 0) yield held;
}

async function put(url: string, range: string, body: Buffer): Promise<Sent<null>> {
  try {
    const response = await fetch(url, {
      method: "PUT",
      headers: { "content-range": range, "content-type": "application/octet-stream" },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(LIMITS.fragmentTimeoutMs),
    });
    await response.body?.cancel();
    if (response.ok) return accept(null);
    const isPassing = response.status === 429 || (response.status >= 500 && response.status !== 507);
    return refuse(isPassing ? "RETRY" : "REFUSED", `OneDrive answered with HTTP status ${response.status}.`);
  } catch (thrown) {
    return noAnswer("OneDrive", thrown);
  }
}
