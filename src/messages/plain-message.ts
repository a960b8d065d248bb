import type { Message } from "./message.ts";

export function plainMessage(text: string): Message {
  return { summary: text, parts: [{ kind: "text", text }] };
}
