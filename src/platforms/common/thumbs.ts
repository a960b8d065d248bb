import type { Button, Message } from "../../messages/message.ts";

export interface Thumbs {
  readonly up: Button;
  readonly down: Button;
}

/** Takes the pair of thumbs out of a row, for a platform that has its own. */
export function splitThumbs(buttons: readonly Button[]): { thumbs: Thumbs | null; others: readonly Button[] } {
  const [up, down] = (["up", "down"] as const).map((which) => buttons.find(({ thumb }) => thumb === which));
  if (!up || !down) return { thumbs: null, others: buttons };
  return { thumbs: { up, down }, others: buttons.filter((button) => button !== up && button !== down) };
}

export function thumbsOf({ parts }: Message): Thumbs | null {
  return splitThumbs(parts.flatMap((part) => (part.kind === "buttons" ? part.buttons : []))).thumbs;
}
