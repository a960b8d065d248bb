import type { Button } from "./message.ts";

const KINDS = ["keep-note", "drop-note", "unverify"] as const;

/** A button that names a note or a verified answer. Its id is a released format, and grants nothing. */
export interface KnowledgeAction {
  readonly kind: (typeof KINDS)[number];
  readonly id: string;
}

export function knowledgeButton(kind: KnowledgeAction["kind"], id: string, label: string): Button {
  return { id: `${kind}:${id}`, label, style: kind === "keep-note" ? "primary" : "danger" };
}

export function knowledgeActionOf(buttonId: string): KnowledgeAction | null {
  const [, word, id] = /^([a-z-]+):((?:note|ver)_[0-9a-f]{16})$/.exec(buttonId) ?? [];
  const kind = KINDS.find((known) => known === word);
  return kind && id ? { kind, id } : null;
}
