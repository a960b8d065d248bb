import type { Button } from "./message.ts";

const KINDS = [
  "work",
  "stop",
  "up",
  "down",
  "comment",
  "more",
  "ask-team",
  "retract",
  "retract-now",
  "choose",
  "ask-model",
  "download",
  "approve",
  "dismiss",
  "restore",
  "review",
  "share",
  "auto-on",
  "auto-off",
  "pin",
  "schedule",
  "schedule-at",
  "confirm",
  "consent",
  "cancel",
  "verify",
  "verify-alone",
] as const;

/**
 * What a button does. Its id is a released format: buttons stay in chat for years. An id only names a run, and all
 * else is looked up on the ledger, and checked, when it is pressed.
 */
export interface Action {
  readonly kind: (typeof KINDS)[number];
  readonly runId: string;
  /** Which of the run's choices. */
  readonly index?: number;
}

export function button(kind: Action["kind"], runId: string, label: string, index?: number): Button {
  return { id: [kind, runId, ...(index === undefined ? [] : [index])].join(":"), label };
}

export function actionOf(id: string): Action | null {
  const [, word, runId, index] = /^([a-z-]+):(run_[0-9a-f]{16})(?::(\d{1,2}))?$/.exec(id) ?? [];
  const kind = KINDS.find((known) => known === word);
  return kind && runId ? { kind, runId, index: index === undefined ? undefined : Number(index) } : null;
}
