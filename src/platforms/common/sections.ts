import type { Part } from "../../messages/message.ts";

/** Whether a rule goes above this part: it starts something with buttons of its own, such as an offer under an answer. */
export function startsSection(parts: readonly Part[], index: number): boolean {
  const [previous, present] = [parts[index - 1]?.kind, parts[index]?.kind];
  return previous === "buttons" && present !== "buttons" && parts.slice(index).some(({ kind }) => kind === "buttons");
}
