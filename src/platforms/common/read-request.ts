import type { IncomingMessage } from "node:http";

/** Null when it is over the limit. The excess is read and dropped, since a sender that is cut off never sees the reply. */
export async function readRequest(request: IncomingMessage, mostBytes: number): Promise<string | null> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes <= mostBytes) chunks.push(chunk);
  }
  return bytes > mostBytes ? null : Buffer.concat(chunks).toString();
}
