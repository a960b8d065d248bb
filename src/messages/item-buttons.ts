import type { Button } from "./message.ts";

const KINDS = ["unpin", "pause", "resume", "run-now", "delete", "take-over"] as const;

/** A button that names a tile or a schedule rather than a run. Its id is a released format, and grants nothing. */
export interface ItemAction {
  readonly kind: (typeof KINDS)[number];
  readonly id: string;
}

export function itemButton(kind: ItemAction["kind"], id: string, label: string, style?: Button["style"]): Button {
  return { id: `${kind}:${id}`, label, style };
}

export function itemActionOf(buttonId: string): ItemAction | null {
  const [, word, id] = /^([a-z-]+):((?:tile|sch)_[0-9a-f]{16})$/.exec(buttonId) ?? [];
  const kind = KINDS.find((known) => known === word);
  return kind && id ? { kind, id } : null;
}
