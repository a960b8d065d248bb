import { createReadStream } from "node:fs";
import { decoderFor } from "../core/decoder.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { messageOf } from "../core/text.ts";

/** The text of a file, or of standard input for `-`. Throws if it cannot be read. */
export async function readInput(path: string, mostBytes: number): Promise<Outcome<string, "TOO_LARGE" | "NOT_TEXT">> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > mostBytes) return refuse("TOO_LARGE", "It is too large.");
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  try {
    return accept(decoderFor(bytes, { fatal: true }).decode(bytes));
  } catch (error) {
    return refuse("NOT_TEXT", messageOf(error));
  }
}
