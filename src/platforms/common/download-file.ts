import { accept, refuse } from "../../core/refusal.ts";
import { MOST_FILE_BYTES, TOO_LARGE } from "../../files/limits.ts";
import type { Download } from "../../runs/attachments/attachment.ts";
import { tryAgain } from "./try-again.ts";

const TIMEOUT_MS = 60_000;
const MOST_REDIRECTS = 3;
const WAITS_MS = [250, 1_000];

export interface FileHost {
  /** The platform, for messages. */
  readonly name: string;
  /** Nothing is fetched from any other address, so no other sees the headers. */
  has(url: URL): boolean;
  readonly headers?: Readonly<Record<string, string>>;
  /** What to do when it turns Footnote away. */
  readonly remedy: string;
}

/** Fetches an attachment, up to the limit on a file's size. */
export async function downloadFile(address: string, host: FileHost, stop: AbortSignal): Promise<Download> {
  const url = URL.parse(address);
  if (!url || !host.has(url)) return refuse("REFUSED", `It is not kept in ${host.name} itself. Attach a copy instead.`);
  const attempt = () =>
    fetchOnce(url, host, AbortSignal.any([stop, AbortSignal.timeout(TIMEOUT_MS)])).catch(() => {
      stop.throwIfAborted();
      return unanswered(host);
    });
  return tryAgain(WAITS_MS, attempt, (tried) => !tried.ok && tried.code === "RETRY");
}

const unanswered = ({ name }: FileHost) => refuse("RETRY", `${name} did not send it. Attach it again in a moment.`);

async function fetchOnce(url: URL, host: FileHost, signal: AbortSignal, redirects = 0): Promise<Download> {
  const response = await fetch(url, { headers: host.headers, redirect: "manual", signal });
  const { status, headers, body } = response;
  const isTooLarge = Number(headers.get("content-length")) > MOST_FILE_BYTES;
  // A sign-in page comes with status 200.
  const isFile = status === 200 && !headers.get("content-type")?.startsWith("text/html");
  if (isFile && !isTooLarge) return bytesOf(body ?? []);

  await body?.cancel();
  if (isFile) return refuse("REFUSED", TOO_LARGE);
  if (status === 429 || status >= 500) return unanswered(host);
  if (status === 404 || status === 410) return refuse("REFUSED", `${host.name} no longer has it. Attach it again.`);
  const next = headers.has("location") ? URL.parse(headers.get("location") ?? "", url.href) : null;
  if (next && host.has(next) && redirects < MOST_REDIRECTS) return fetchOnce(next, host, signal, redirects + 1);
  return refuse("REFUSED", `${host.name} would not let me fetch it. ${host.remedy}`);
}

async function bytesOf(body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Download> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MOST_FILE_BYTES) return refuse("REFUSED", TOO_LARGE);
    chunks.push(chunk);
  }
  return accept(Buffer.concat(chunks));
}
