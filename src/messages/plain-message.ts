import type { Message, Part } from "./message.ts";

/** A message that opens with its summary. */
export function plainMessage(text: string, rest: readonly Part[] = []): Message {
  return { summary: text, parts: [{ kind: "text", text }, ...rest] };
}

export function heading(text: string): Part {
  return { kind: "text", text, heading: true };
}
