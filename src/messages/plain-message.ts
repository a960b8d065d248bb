import type { Message, Part } from "./message.ts";

export function plainMessage(text: string): Message {
  return { summary: text, parts: [{ kind: "text", text }] };
}

export function heading(text: string): Part {
  return { kind: "text", text, heading: true };
}
